//! The three pipes to a child. No call here blocks, and no buffer grows without bound.

use std::io::{self, ErrorKind, PipeReader, PipeWriter, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};

use nix::fcntl::{FcntlArg, OFlag, fcntl};

/// The greatest length of a line from a bot.
pub const MAX_LINE: usize = 1 << 20;
const CHUNK: usize = 1 << 16;

pub(super) fn never_block(end: impl AsFd) -> io::Result<()> {
    fcntl(end, FcntlArg::F_SETFL(OFlag::O_NONBLOCK))?;
    Ok(())
}

/// The child's stdin.
pub struct Outbox {
    pipe: Option<PipeWriter>,
    queued: Vec<u8>,
    sent: usize,
}

impl Outbox {
    /// Our end, and the child's.
    pub fn new() -> io::Result<(Self, PipeReader)> {
        let (theirs, ours) = io::pipe()?;
        never_block(&ours)?;
        Ok((Self { pipe: Some(ours), queued: Vec::new(), sent: 0 }, theirs))
    }

    pub fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.queued.extend_from_slice(bytes);
        self.flush()
    }

    /// Writes what the pipe has room for. What a child will never read is dropped.
    pub fn flush(&mut self) -> io::Result<()> {
        while let Some(pipe) = self.pipe.as_mut().filter(|_| self.sent < self.queued.len()) {
            match pipe.write(&self.queued[self.sent..]) {
                Ok(written) => self.sent += written,
                Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(()),
                Err(error) if error.kind() == ErrorKind::BrokenPipe => self.pipe = None,
                Err(error) => return Err(error),
            }
        }
        self.queued.clear();
        self.sent = 0;
        Ok(())
    }

    /// The pipe, while something waits for room in it.
    pub fn blocked(&self) -> Option<BorrowedFd<'_>> {
        self.pipe.as_ref().filter(|_| !self.queued.is_empty()).map(AsFd::as_fd)
    }

    pub fn close(&mut self) {
        self.pipe = None;
    }
}

/// The child's stdout or stderr. Its reader takes lines or bytes before it is filled again.
pub struct Inbox {
    pipe: Option<PipeReader>,
    /// `buffer[taken..filled]` is unread, and has no newline before `searched`.
    buffer: Vec<u8>,
    taken: usize,
    searched: usize,
    filled: usize,
}

impl Inbox {
    /// Our end, and the child's.
    pub fn new() -> io::Result<(Self, PipeWriter)> {
        let (ours, theirs) = io::pipe()?;
        never_block(&ours)?;
        Ok((Self { pipe: Some(ours), buffer: Vec::new(), taken: 0, searched: 0, filled: 0 }, theirs))
    }

    /// The pipe, until it has ended.
    pub fn open(&self) -> Option<BorrowedFd<'_>> {
        self.pipe.as_ref().map(AsFd::as_fd)
    }

    /// Reads once, and says whether anything came.
    pub fn fill(&mut self) -> io::Result<bool> {
        let Some(pipe) = &mut self.pipe else { return Ok(false) };
        if self.taken > 0 {
            self.buffer.copy_within(self.taken..self.filled, 0);
            self.searched -= self.taken;
            self.filled -= self.taken;
            self.taken = 0;
        }
        if self.buffer.len() < self.filled + CHUNK {
            self.buffer.resize(self.filled + CHUNK, 0);
        }
        match pipe.read(&mut self.buffer[self.filled..]) {
            Ok(0) => self.pipe = None,
            Ok(read) => {
                self.filled += read;
                return Ok(true);
            }
            Err(error) if error.kind() == ErrorKind::WouldBlock => {}
            Err(error) => return Err(error),
        }
        Ok(false)
    }

    /// The next line without its newline. One that is longer than `most` is given unfinished.
    pub fn take_line(&mut self, most: usize) -> Option<&[u8]> {
        let newline = memchr::memchr(b'\n', &self.buffer[self.searched..self.filled]);
        let Some(end) = newline.map(|at| self.searched + at) else {
            self.searched = self.filled;
            return (self.filled - self.taken > most).then(|| self.take_all());
        };
        let start = std::mem::replace(&mut self.taken, end + 1);
        self.searched = self.taken;
        Some(&self.buffer[start..end])
    }

    pub fn take_all(&mut self) -> &[u8] {
        self.searched = self.filled;
        &self.buffer[std::mem::replace(&mut self.taken, self.filled)..self.filled]
    }
}
