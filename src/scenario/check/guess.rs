//! Values for the arguments that the user left out.

use std::cell::RefCell;

use super::Given;
use crate::ir::{Parameter, Scalar};
use crate::scenario::contents::Filler;
use crate::scenario::expression::Amount;
use crate::scenario::{Access, Allocation, Argument, Array, Error, Layout};

/// One entry for each parameter; `None` for those that were given.
#[derive(Clone, Debug, PartialEq)]
pub struct Guess(pub Vec<Option<Made>>);

impl Guess {
    pub fn of(&self, parameter: usize) -> Option<Made> {
        self.0[parameter]
    }

    pub fn made(&self) -> impl Iterator<Item = (usize, Made)> + '_ {
        (0..self.0.len()).filter_map(|index| Some((index, self.of(index)?)))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Made {
    /// For every component of a vector, and every field of a struct.
    Whole(u64),
    Real(f64),
    /// Lengths are in elements.
    Buffer {
        len: u64,
        pattern: Pattern,
    },
    Local {
        len: u64,
    },
}

/// The `i`th scalar of a buffer, whatever the buffer's length.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pattern {
    /// `i * step % period + first`
    Steps { first: u64, step: u64, period: u64 },
    /// From 0 up to 1, for floats.
    Fractions,
}

const FRACTIONS: u64 = 64;

impl Pattern {
    pub const ZEROS: Pattern = Pattern::steps(0, 0, 1);

    pub const fn counting_from(first: u64) -> Pattern {
        Pattern::steps(first, 1, u64::MAX)
    }

    pub const fn steps(first: u64, step: u64, period: u64) -> Pattern {
        Pattern::Steps {
            first,
            step,
            period,
        }
    }

    /// Starts again where the type would overflow.
    fn within(self, layout: &Layout) -> Pattern {
        let Pattern::Steps {
            first,
            step,
            period,
        } = self
        else {
            return self;
        };
        let first = first.min(largest(layout) / 2);
        Pattern::steps(first, step, period.min(largest(layout) - first.max(1) + 1))
    }

    fn bits(self, index: u64, ty: Scalar) -> u64 {
        let Pattern::Steps {
            first,
            step,
            period,
        } = self
        else {
            return Amount::Real((index % FRACTIONS) as f64 / FRACTIONS as f64).wrapped(ty);
        };
        let stepped = index.wrapping_mul(step);
        let value = first
            + if stepped < period {
                stepped
            } else {
                stepped % period
            };
        if ty.is_float() {
            Amount::Real(value as f64).wrapped(ty)
        } else {
            value
        }
    }

    fn formula(self, scalars: u64) -> String {
        let Pattern::Steps {
            first,
            step,
            period,
        } = self
        else {
            return format!("i % {FRACTIONS} / {FRACTIONS}.0");
        };
        let term = |needed: bool, sign: char, number: u64| {
            if needed {
                format!(" {sign} {number}")
            } else {
                String::new()
            }
        };
        let repeats = step.saturating_mul(scalars - 1) >= period;
        match step {
            0 => first.to_string(),
            _ => format!(
                "i{}{}{}",
                term(step > 1, '*', step),
                term(repeats, '%', period),
                term(first > 0, '+', first)
            ),
        }
    }
}

/// The largest whole number up to which every scalar of the layout counts exactly.
pub fn largest(layout: &Layout) -> u64 {
    let of = |ty: Scalar| match ty {
        Scalar::F16 => 1 << half::f16::MANTISSA_DIGITS,
        Scalar::F32 => 1 << f32::MANTISSA_DIGITS,
        Scalar::F64 => 1 << f64::MANTISSA_DIGITS,
        _ => ty.truncate(u64::MAX) >> u32::from(ty.is_signed()),
    };
    layout
        .scalars
        .iter()
        .map(|&(_, ty)| of(ty))
        .min()
        .unwrap_or(1)
}

pub fn is_real(layout: &Layout) -> bool {
    layout.scalars.iter().all(|(_, ty)| ty.is_float())
}

/// What one parameter's buffer was last filled with. A search changes one argument at a time, and
/// would spend most of its time on filling the others again.
#[derive(Clone, Default)]
pub struct LastContents(RefCell<Option<(Pattern, Array)>>);

impl LastContents {
    fn or_filled(&self, pattern: Pattern, blank: Array) -> Array {
        let pattern = pattern.within(&blank.layout);
        let mut last = self.0.borrow_mut();
        if let Some((known, contents)) = &*last
            && *known == pattern
            && contents.len() >= blank.len()
        {
            let mut start = contents.clone();
            start.truncate(blank.bytes.len());
            return start;
        }
        *last = None;
        let contents = blank.filled(|index, ty| pattern.bits(index as u64, ty));
        *last = Some((pattern, contents.clone()));
        contents
    }
}

impl Made {
    pub fn len_mut(&mut self) -> Option<&mut u64> {
        match self {
            Made::Buffer { len, .. } | Made::Local { len } => Some(len),
            Made::Whole(_) | Made::Real(_) => None,
        }
    }

    pub(super) fn realise(
        self,
        parameter: &Parameter,
        filler: &Filler<'_>,
        last: &LastContents,
    ) -> Result<Given, Error> {
        let layout = Layout::of(&parameter.ty);
        let plain = |amount: Amount| {
            let value = filler
                .zeros(layout.clone(), 1)?
                .filled(|_, ty| amount.wrapped(ty));
            Ok(Given::Plain(Argument::Value(value)))
        };
        match self {
            Made::Whole(value) => plain(Amount::Whole(value.into())),
            Made::Real(value) => plain(Amount::Real(value)),
            Made::Local { len } => Ok(Given::Plain(Argument::Local(len * layout.stride as u64))),
            Made::Buffer { len, pattern } => Ok(Given::Buffer(Allocation {
                name: parameter.name.clone(),
                initial: last.or_filled(pattern, filler.zeros(layout, len)?),
                initialized: true,
                access: Access::ReadWrite,
                columns: None,
                expected: None,
            })),
        }
    }

    /// As `--arg` would give it again.
    pub fn text(self, parameter: &Parameter) -> String {
        match self {
            Made::Whole(value) => value.to_string(),
            Made::Real(value) => value.to_string(),
            Made::Local { len } => format!("local:{len}"),
            Made::Buffer { len, pattern } => {
                let layout = Layout::of(&parameter.ty);
                let scalars = len * layout.scalars.len() as u64;
                match pattern {
                    Pattern::ZEROS => format!("zeros:{len}"),
                    _ => format!(
                        "each:{scalars}: {}",
                        pattern.within(&layout).formula(scalars)
                    ),
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;

    #[test]
    fn contents_are_filled_again_only_for_more_or_other_values() {
        let last = LastContents::default();
        let bytes = |first, len| {
            let blank = Array::zeros(Layout::scalar(Scalar::U8), len);
            last.or_filled(Pattern::counting_from(first), blank).bytes
        };
        let three = bytes(1, 3);
        assert_eq!(*bytes(1, 2), [1, 2]);
        assert!(Arc::ptr_eq(&three, &bytes(1, 3)));
        assert_eq!(*bytes(1, 4), [1, 2, 3, 4]);
        assert_eq!(*bytes(5, 2), [5, 6]);
    }
}
