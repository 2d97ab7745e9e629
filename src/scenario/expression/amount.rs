//! A number that has no OpenCL type yet.

use std::fmt;

use crate::ir::{Number, Scalar};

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
        let real = || text.parse().or(text.trim_end_matches('f').parse());
        let whole = text.parse().map(Amount::Whole);
        whole.ok().or_else(|| real().map(Amount::Real).ok())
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
            Scalar::F16 => half::f16::from_f64(self.real()).to_bits().into(),
            Scalar::F32 => (self.real() as f32).to_bits().into(),
            Scalar::F64 => self.real().to_bits(),
            _ => ty.truncate(self.whole().unwrap_or(0) as u64),
        }
    }

    /// Floats round. An integer type must hold the amount exactly.
    pub fn bits_as(self, ty: Scalar) -> Result<u64, String> {
        let (bits, name) = (self.wrapped(ty), ty.name());
        match self.whole() {
            _ if ty.is_float() => Ok(bits),
            Some(whole) if ty.integer(bits) == whole => Ok(bits),
            Some(_) => Err(format!("{self} does not fit the type `{name}`")),
            None => Err(format!("{self} is no whole number, as `{name}` needs")),
        }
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
