//! The integer types of OpenCL C, scalar and vector.

use std::fmt;

use fastrand::Rng;

#[derive(Clone, Copy, PartialEq)]
pub struct Type {
    pub bits: u32,
    pub signed: bool,
    pub width: usize,
}

pub const UINT: Type = Type {
    bits: 32,
    signed: false,
    width: 1,
};

impl Type {
    pub fn scalar(rng: &mut Rng) -> Type {
        Type {
            bits: pick(rng, &[8, 16, 32, 32, 64]),
            signed: rng.bool(),
            width: 1,
        }
    }

    pub fn any(rng: &mut Rng) -> Type {
        let width = match rng.u8(..40) {
            0 => 16,
            1 => 8,
            2..14 => rng.usize(2..=4),
            _ => 1,
        };
        Type::scalar(rng).wide(width)
    }

    pub fn wide(self, width: usize) -> Type {
        Type { width, ..self }
    }

    pub fn element(self) -> Type {
        self.wide(1)
    }

    pub fn with_sign(self, signed: bool) -> Type {
        Type { signed, ..self }
    }

    pub fn unsigned(self) -> Type {
        self.with_sign(false)
    }

    /// What follows the name of a vector type or function: `4`, or nothing for a scalar.
    pub fn suffix(self) -> String {
        match self.width {
            1 => String::new(),
            width => width.to_string(),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = ["char", "short", "int", "long"][self.bits.ilog2() as usize - 3];
        let sign = if self.signed { "" } else { "u" };
        write!(f, "{sign}{name}{}", self.suffix())
    }
}

pub fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}

/// Bits that are often at the edge of a type's range.
pub fn awkward(rng: &mut Rng, bits: u32) -> u64 {
    let value = match rng.u8(..6) {
        0 => rng.u64(..10),
        1 => rng.u64(..4).wrapping_neg(),
        2 => (1u64 << (bits - 1)) - rng.u64(..2),
        3 => 1 << rng.u32(..bits),
        _ => rng.u64(..),
    };
    value & (u64::MAX >> (64 - bits))
}
