//! The vector instructions of the matrix product. Left to itself, the compiler finds them only at times.
#![allow(unsafe_code)]

/// A set of instructions. A value of the type is proof that the processor has them.
pub trait Instructions: Copy {
    type Vector: Copy;
    /// The numbers in a vector.
    const WIDTH: usize;

    fn splat(self, number: f32) -> Self::Vector;

    /// The first numbers of the slice.
    fn load(self, numbers: &[f32]) -> Self::Vector;

    fn store(self, vector: Self::Vector, numbers: &mut [f32]);

    /// `a * b + sum`.
    fn multiply_add(self, a: Self::Vector, b: Self::Vector, sum: Self::Vector) -> Self::Vector;
}

/// Plain arithmetic on `N` numbers, for any processor.
#[derive(Clone, Copy)]
pub struct Portable<const N: usize>;

impl<const N: usize> Instructions for Portable<N> {
    type Vector = [f32; N];
    const WIDTH: usize = N;

    #[inline(always)]
    fn splat(self, number: f32) -> [f32; N] {
        [number; N]
    }

    #[inline(always)]
    fn load(self, numbers: &[f32]) -> [f32; N] {
        *numbers.first_chunk().expect("a whole vector")
    }

    #[inline(always)]
    fn store(self, vector: [f32; N], numbers: &mut [f32]) {
        numbers[..N].copy_from_slice(&vector);
    }

    #[inline(always)]
    fn multiply_add(self, a: [f32; N], b: [f32; N], mut sum: [f32; N]) -> [f32; N] {
        for lane in 0..N {
            sum[lane] += a[lane] * b[lane];
        }
        sum
    }
}

#[cfg(target_arch = "x86_64")]
pub mod x86 {
    use std::arch::x86_64::*;

    macro_rules! instructions {
        ($name:ident, $($feature:tt)and+, $vector:ty, $splat:ident, $load:ident, $store:ident, $fused:ident) => {
            #[derive(Clone, Copy)]
            pub struct $name(());

            impl $name {
                pub fn detect() -> Option<Self> {
                    ($(is_x86_feature_detected!($feature))&&+).then_some(Self(()))
                }
            }

            impl super::Instructions for $name {
                type Vector = $vector;
                const WIDTH: usize = size_of::<$vector>() / size_of::<f32>();

                #[inline(always)]
                fn splat(self, number: f32) -> $vector {
                    // SAFETY: only `detect` makes a `self`, so the processor has the instruction.
                    unsafe { $splat(number) }
                }

                #[inline(always)]
                fn load(self, numbers: &[f32]) -> $vector {
                    // SAFETY: as in `splat`; and it reads just the slice, which need not be aligned.
                    unsafe { $load(numbers[..Self::WIDTH].as_ptr()) }
                }

                #[inline(always)]
                fn store(self, vector: $vector, numbers: &mut [f32]) {
                    // SAFETY: as in `splat`; and it writes just the slice, which need not be aligned.
                    unsafe { $store(numbers[..Self::WIDTH].as_mut_ptr(), vector) }
                }

                #[inline(always)]
                fn multiply_add(self, a: $vector, b: $vector, sum: $vector) -> $vector {
                    // SAFETY: as in `splat`.
                    unsafe { $fused(a, b, sum) }
                }
            }
        };
    }

    instructions!(Avx2, "avx2" and "fma", __m256, _mm256_set1_ps, _mm256_loadu_ps, _mm256_storeu_ps, _mm256_fmadd_ps);
    instructions!(
        Avx512,
        "avx512f",
        __m512,
        _mm512_set1_ps,
        _mm512_loadu_ps,
        _mm512_storeu_ps,
        _mm512_fmadd_ps
    );
}
