//! What a supervisor learns about a confined program, and the referee could not see from outside.

use std::io::{PipeReader, PipeWriter, Read, Write};
use std::time::Duration;

/// As many notices as a pipe holds are read at a time, since a program can cause ever more.
const PIPE_BYTES: usize = 64 << 10;
const NOTICE_BYTES: usize = 16;

#[derive(Clone, Copy)]
pub enum Notice {
    /// The length of a new shared mapping.
    SharedMapping(u64),
    /// The CPU time of all processes that have ended so far.
    EndedCpu(Duration),
}

impl Notice {
    /// False if the pipe, which never blocks, is full.
    pub fn send(self, mut pipe: &PipeWriter) -> bool {
        let (kind, value) = match self {
            Self::SharedMapping(length) => (0u128, length),
            Self::EndedCpu(time) => (1, time.as_nanos() as u64),
        };
        pipe.write_all(&(kind << 64 | u128::from(value)).to_ne_bytes()).is_ok()
    }

    /// Those that have come.
    pub fn receive(pipe: &PipeReader) -> Vec<Self> {
        let mut bytes = Vec::new();
        // It stops with an error when the pipe is empty.
        let _ = pipe.take(PIPE_BYTES as u64).read_to_end(&mut bytes);
        let notice = |number: u128| match number >> 64 {
            0 => Self::SharedMapping(number as u64),
            _ => Self::EndedCpu(Duration::from_nanos(number as u64)),
        };
        bytes.as_chunks::<NOTICE_BYTES>().0.iter().map(|&bytes| notice(u128::from_ne_bytes(bytes))).collect()
    }
}
