//! The instructions that a build for any x86-64 processor leaves unused.
#![allow(unsafe_code)]

use super::bits::Bits;
use super::board::Board;
use super::search::{Unwind, Worker};
use super::side::Side;

/// [`Worker::expand`], with instructions that count bits if the processor has them.
#[inline(always)]
pub fn expand<B: Bits, S: Side>(worker: &mut Worker<B>, board: &Board<B>) -> Result<Option<u32>, Unwind> {
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "popcnt,bmi1,bmi2,avx2")]
        fn fast<B: Bits, S: Side>(worker: &mut Worker<B>, board: &Board<B>) -> Result<Option<u32>, Unwind> {
            worker.expand::<S>(board)
        }
        use std::arch::is_x86_feature_detected as has;
        if has!("popcnt") && has!("bmi1") && has!("bmi2") && has!("avx2") {
            // SAFETY: the processor has every feature that `fast` is compiled for.
            return unsafe { fast::<B, S>(worker, board) };
        }
    }
    portable::<B, S>(worker, board)
}

#[inline(never)]
fn portable<B: Bits, S: Side>(worker: &mut Worker<B>, board: &Board<B>) -> Result<Option<u32>, Unwind> {
    worker.expand::<S>(board)
}
