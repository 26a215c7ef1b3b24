//! Runs hot code with instructions that a portable x86-64 build may not assume.

/// Calls `work`, compiled a second time for processors that count bits and have wide vectors.
/// That reaches only what is inlined, so `work` and all that it calls are `#[inline(always)]`.
#[inline(always)]
#[allow(unsafe_code)]
pub fn natively<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "popcnt,bmi1,bmi2,avx2")]
        fn with_bit_instructions<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        use std::arch::is_x86_feature_detected as has;
        static HAS_ALL: std::sync::LazyLock<bool> =
            std::sync::LazyLock::new(|| has!("popcnt") && has!("bmi1") && has!("bmi2") && has!("avx2"));
        if *HAS_ALL {
            // SAFETY: the processor has every feature that the function was compiled for.
            return unsafe { with_bit_instructions(work) };
        }
    }
    work()
}
