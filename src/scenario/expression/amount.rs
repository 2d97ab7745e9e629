//! A number that has no OpenCL type yet.

use std::fmt;

use crate::ir::{Number, Scalar, eval};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Amount {
    Whole(i128),
    Real(f64),
}

impl Amount {
    /// Reads `-7`, `0x1f`, `1.5e3`, `2.5f`, `inf` or `nan`.
    pub fn parse(text: &str) -> Option<Amount> {
        let (sign, digits) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
        if let Some(hex) = digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
            let magnitude = u64::from_str_radix(hex, 16).ok()?;
            return Some(Amount::Whole(sign * i128::from(magnitude)));
        }
        let real = || {
            text.parse()
                .or(text.strip_suffix('f').unwrap_or(text).parse())
        };
        let whole = text.parse().map(Amount::Whole);
        whole.ok().or_else(|| real().map(Amount::Real).ok())
    }

    /// As a condition.
    pub fn holds(self) -> bool {
        match self {
            Amount::Whole(value) => value != 0,
            Amount::Real(value) => value != 0.0,
        }
    }

    pub fn real(self) -> f64 {
        match self {
            Amount::Whole(value) => value as f64,
            Amount::Real(value) => value,
        }
    }

    pub fn whole(self) -> Option<i128> {
        match self {
            Amount::Whole(value) => Some(value),
            Amount::Real(value) => (value.fract() == 0.0).then_some(value as i128),
        }
    }

    /// Floats round, and integers wrap.
    pub fn wrapped(self, ty: Scalar) -> u64 {
        match ty {
            _ if ty.is_float() => eval::nearest(ty, self.real()),
            _ => ty.truncate(self.whole().unwrap_or(0) as u64),
        }
    }

    /// Floats round, but not to infinity. An integer type must hold the amount exactly.
    pub fn bits_as(self, ty: Scalar) -> Result<u64, String> {
        let (bits, name) = (self.wrapped(ty), ty.name());
        let fits = if ty.is_float() {
            Number { ty, bits }.to_f64().is_finite() || !self.real().is_finite()
        } else {
            let whole = self
                .whole()
                .ok_or_else(|| format!("{self} is no whole number, as `{name}` needs"))?;
            ty.integer(bits) == whole
        };
        fits.then_some(bits)
            .ok_or_else(|| format!("{self} does not fit the type `{name}`"))
    }
}

impl From<Number> for Amount {
    fn from(number: Number) -> Amount {
        if number.ty.is_float() {
            Amount::Real(number.to_f64())
        } else {
            Amount::Whole(number.ty.integer(number.bits))
        }
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Amount::Whole(value) => value.fmt(f),
            Amount::Real(value) => write!(f, "{value:?}"),
        }
    }
}
