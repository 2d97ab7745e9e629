//! Eight lanes at a time, in the widest vector instructions that this processor has.
//!
//! The code is plain Rust over small arrays, compiled twice. Both forms give the same bits.

use std::array::from_fn;

/// Lanes in a [`Chunk`].
pub const WIDTH: usize = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(32))]
pub struct Chunk<T>(pub [T; WIDTH]);

impl<T: Copy> Chunk<T> {
    #[inline(always)]
    pub fn splat(value: T) -> Self {
        Chunk([value; WIDTH])
    }

    #[inline(always)]
    pub fn map<R>(self, f: impl Fn(T) -> R) -> Chunk<R> {
        Chunk::from_fn(
            #[inline(always)]
            |lane| f(self.0[lane]),
        )
    }

    #[inline(always)]
    pub fn zip<U: Copy, R>(self, other: Chunk<U>, f: impl Fn(T, U) -> R) -> Chunk<R> {
        Chunk::from_fn(
            #[inline(always)]
            |lane| f(self.0[lane], other.0[lane]),
        )
    }

    #[inline(always)]
    pub fn reduce(self, join: impl Fn(T, T) -> T) -> T {
        let [a, b, c, d, e, f, g, h] = self.0;
        join(join(join(a, e), join(c, g)), join(join(b, f), join(d, h)))
    }

    /// Takes `self` in the lanes whose bit of `mask` is set, else `other`.
    #[inline(always)]
    pub fn blend(self, mask: u8, other: Self) -> Self {
        let bits: [u32; WIDTH] = from_fn(|lane| 1 << lane);
        Chunk::from_fn(
            #[inline(always)]
            |lane| {
                if u32::from(mask) & bits[lane] != 0 {
                    self.0[lane]
                } else {
                    other.0[lane]
                }
            },
        )
    }
}

impl<T> Chunk<T> {
    /// Spelt out, because `array::from_fn` is not always inlined into a vectorised caller.
    #[inline(always)]
    pub fn from_fn(mut f: impl FnMut(usize) -> T) -> Self {
        Chunk([f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7)])
    }
}

impl Chunk<u32> {
    #[inline(always)]
    pub fn any(self) -> bool {
        let [a, b, c, d, e, f, g, h] = self.0;
        a | b | c | d | e | f | g | h != 0
    }

    /// A bit for each lane that is not zero.
    #[inline(always)]
    pub fn to_mask(self) -> u8 {
        let [a, b, c, d, e, f, g, h] = Chunk::from_fn(
            #[inline(always)]
            |lane| if self.0[lane] != 0 { 1u32 << lane } else { 0 },
        )
        .0;
        (a | b | c | d | e | f | g | h) as u8
    }
}

/// Runs `work`, which must be `#[inline(always)]`, compiled for AVX2 where the processor has it.
#[inline(always)]
pub fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    if has_avx2() {
        #[target_feature(enable = "avx2,fma,bmi1,bmi2,popcnt")]
        fn with_avx2<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: the processor has each of the features that `with_avx2` is compiled for.
        return unsafe { with_avx2(work) };
    }
    #[inline(never)]
    fn portably<R>(work: impl FnOnce() -> R) -> R {
        work()
    }
    portably(work)
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn has_avx2() -> bool {
    #[cfg(test)]
    if PORTABLE.get() {
        return false;
    }
    static FOUND: std::sync::LazyLock<bool> = std::sync::LazyLock::new(|| {
        is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("fma")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("popcnt")
    });
    *FOUND
}

#[cfg(test)]
thread_local! {
    /// Makes this thread take the portable path.
    pub static PORTABLE: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}
