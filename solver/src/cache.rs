//! Hints that shorten the wait for memory, which is most of the time spent in a large table.
#![allow(unsafe_code)]

/// Starts to bring a value into the processor's cache.
#[inline(always)]
pub fn prefetch<T>(_value: &T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch changes nothing that a program can see.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(_value).cast());
    }
}

/// An empty vector with room for `len` items, on huge pages if the kernel has them. `None` if the system
/// refuses the memory.
pub fn table<T>(len: usize) -> Option<Vec<T>> {
    let mut items = Vec::<T>::new();
    items.try_reserve_exact(len).ok()?;
    #[cfg(target_os = "linux")]
    {
        use nix::sys::mman::{MmapAdvise, madvise};
        const HUGE_PAGE: usize = 2 << 20;
        let first = items.as_mut_ptr().cast::<u8>();
        let skipped = first.addr().next_multiple_of(HUGE_PAGE) - first.addr();
        let bytes = (len * size_of::<T>()).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
        if let Some(start) = std::ptr::NonNull::new(first.wrapping_add(skipped)).filter(|_| bytes > 0) {
            // SAFETY: the range lies within the vector's buffer, and this advice leaves its contents alone.
            // A kernel without huge pages refuses it, which costs only time.
            let _ = unsafe { madvise(start.cast(), bytes, MmapAdvise::MADV_HUGEPAGE) };
        }
    }
    Some(items)
}
