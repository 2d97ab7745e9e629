//! The pure scalar functions behind the built-ins.

use super::Scalar;

/// A function of up to three scalars. Unless it says otherwise, they and its result are of the
/// call's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Function {
    /// Integers only.
    Min,
    /// Integers only.
    Max,
    /// `if b < a || a.is_nan() { b } else { a }`
    Fmin,
    /// `if b > a || a.is_nan() { b } else { a }`
    Fmax,
    Fabs,
    Sqrt,
    Floor,
    /// `a * b + c`, rounded once.
    Fma,
}

/// Computes a function on bits. Arguments that it does not take are ignored.
pub type Implementation = fn([u64; 3]) -> u64;

impl Function {
    /// `None` when the function does not exist for this type.
    pub fn implementation(self, _ty: Scalar) -> Option<Implementation> {
        None
    }
}
