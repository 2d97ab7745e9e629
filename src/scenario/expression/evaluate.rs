//! Works expressions out.

use std::cell::Cell;
use std::cmp::Ordering;

use super::{Amount, Expr, Node, Operator};
use crate::scenario::{Array, did_you_mean};

/// A few seconds of work, for all the formulas of one scope.
const MAX_TERMS: u64 = 40_000_000;

/// The names that an expression may use.
#[derive(Clone, Debug, Default)]
pub struct Scope<'a> {
    sizes: Vec<(String, i64)>,
    arrays: Vec<(&'a str, &'a Array)>,
    terms: Cell<u64>,
}

/// Counters in force, innermost last.
type Counters<'e> = Vec<(&'e str, i128)>;

impl<'a> Scope<'a> {
    pub fn new(sizes: impl IntoIterator<Item = (String, i64)>) -> Self {
        Scope {
            sizes: sizes.into_iter().collect(),
            ..Scope::default()
        }
    }

    pub fn sizes(&self) -> &[(String, i64)] {
        &self.sizes
    }

    pub fn size(&self, name: &str) -> Option<i64> {
        let found = self.sizes.iter().rfind(|(known, _)| known == name);
        found.map(|(_, value)| *value)
    }

    pub fn with_size(mut self, name: &str, value: i64) -> Self {
        self.sizes.push((name.to_owned(), value));
        self
    }

    pub fn with_arrays(mut self, arrays: impl IntoIterator<Item = (&'a str, &'a Array)>) -> Self {
        self.arrays.extend(arrays);
        self
    }

    pub fn whole(&self, expr: &Expr) -> Result<i64, String> {
        let amount = self.amount(expr, &[])?;
        let whole = amount.whole().and_then(|whole| whole.try_into().ok());
        whole.ok_or_else(|| format!("`{expr}` is {amount}, but must be a 64-bit whole number"))
    }

    /// A whole number that is not negative.
    pub fn count(&self, expr: &Expr) -> Result<u64, String> {
        let whole = self.whole(expr)?;
        u64::try_from(whole).map_err(|_| format!("`{expr}` is {whole}, but must not be negative"))
    }

    pub(in crate::scenario) fn amount(
        &self,
        expr: &Expr,
        counters: &[(&str, i128)],
    ) -> Result<Amount, String> {
        self.evaluate(&expr.node, &mut counters.to_vec())
            .map_err(|problem| match expr.as_name() {
                Some(_) => problem,
                None => format!("in `{expr}`: {problem}"),
            })
    }

    fn evaluate<'e>(&self, node: &'e Node, counters: &mut Counters<'e>) -> Result<Amount, String> {
        match node {
            Node::Amount(amount) => Ok(*amount),
            Node::Name(name) => self.named(name, counters),
            Node::Index(name, index) => self.element(name, self.evaluate(index, counters)?),
            Node::Binary(operator, operands) => {
                let left = self.evaluate(&operands[0], counters)?;
                match (operator, left.real() != 0.0) {
                    (Operator::And, false) => Ok(Amount::Whole(0)),
                    (Operator::Or, true) => Ok(Amount::Whole(1)),
                    _ => apply(*operator, left, self.evaluate(&operands[1], counters)?),
                }
            }
            Node::If(parts) => {
                let holds = self.evaluate(&parts[0], counters)?.real() != 0.0;
                self.evaluate(&parts[if holds { 1 } else { 2 }], counters)
            }
            Node::Sum(counter, parts) => {
                let bound = self.evaluate(&parts[0], counters)?.real() as u64;
                self.terms.set(self.terms.get().saturating_add(bound));
                if self.terms.get() > MAX_TERMS {
                    return Err(format!("too many terms to add up (over {MAX_TERMS})"));
                }
                (0..bound).try_fold(Amount::Whole(0), |total, turn| {
                    counters.push((counter, turn.into()));
                    let term = self.evaluate(&parts[1], counters);
                    counters.pop();
                    apply(Operator::Add, total, term?)
                })
            }
        }
    }

    fn named(&self, name: &str, counters: &Counters<'_>) -> Result<Amount, String> {
        let counter = counters.iter().rfind(|(known, _)| *known == name);
        let value = counter.map(|(_, value)| *value);
        let value = value.or_else(|| self.size(name).map(i128::from));
        value.map(Amount::Whole).ok_or_else(|| {
            let sizes = self.sizes.iter().map(|(name, _)| name.as_str());
            let known = sizes.chain(counters.iter().map(|(name, _)| *name));
            format!("no size is named `{name}`: {}", did_you_mean(name, known))
        })
    }

    fn element(&self, name: &str, index: Amount) -> Result<Amount, String> {
        let Some((_, array)) = self.arrays.iter().find(|(known, _)| *known == name) else {
            let hint = did_you_mean(name, self.arrays.iter().map(|(name, _)| *name));
            return Err(format!(
                "no array that can be read here is named `{name}`: {hint}"
            ));
        };
        match index.whole().and_then(|index| usize::try_from(index).ok()) {
            Some(index) if index < array.len() => Ok(array.get(index).into()),
            _ => Err(format!(
                "{name}[{index}] is not among its {} values",
                array.len()
            )),
        }
    }
}

fn apply(operator: Operator, left: Amount, right: Amount) -> Result<Amount, String> {
    let order = || match (left, right) {
        (Amount::Whole(left), Amount::Whole(right)) => Some(left.cmp(&right)),
        _ => left.real().partial_cmp(&right.real()),
    };
    let holds = match operator {
        Operator::Less => order().is_some_and(Ordering::is_lt),
        Operator::LessOrEqual => order().is_some_and(Ordering::is_le),
        Operator::Greater => order().is_some_and(Ordering::is_gt),
        Operator::GreaterOrEqual => order().is_some_and(Ordering::is_ge),
        Operator::Equal => order().is_some_and(Ordering::is_eq),
        Operator::NotEqual => !order().is_some_and(Ordering::is_eq),
        Operator::And | Operator::Or => right.real() != 0.0,
        Operator::Min => {
            return Ok(if order() == Some(Ordering::Greater) {
                right
            } else {
                left
            });
        }
        Operator::Max => {
            return Ok(if order() == Some(Ordering::Less) {
                right
            } else {
                left
            });
        }
        _ => {
            return match (left, right) {
                (Amount::Whole(left), Amount::Whole(right)) => whole(operator, left, right),
                _ => Ok(Amount::Real(real(operator, left.real(), right.real()))),
            };
        }
    };
    Ok(Amount::Whole(holds.into()))
}

fn whole(operator: Operator, left: i128, right: i128) -> Result<Amount, String> {
    let ceiling = || left.checked_neg()?.checked_div_euclid(right)?.checked_neg();
    let result = match operator {
        Operator::Add => left.checked_add(right),
        Operator::Subtract => left.checked_sub(right),
        Operator::Multiply => left.checked_mul(right),
        Operator::Distance => left.checked_sub(right).and_then(i128::checked_abs),
        _ if right == 0 => return Err("it divides by zero".to_owned()),
        Operator::Divide => left.checked_div(right),
        Operator::Remainder => left.checked_rem(right),
        Operator::CeilDiv => ceiling(),
        _ => ceiling().and_then(|times| times.checked_mul(right)),
    };
    result
        .map(Amount::Whole)
        .ok_or_else(|| "the result is too large".to_owned())
}

fn real(operator: Operator, left: f64, right: f64) -> f64 {
    match operator {
        Operator::Add => left + right,
        Operator::Subtract => left - right,
        Operator::Multiply => left * right,
        Operator::Distance => (left - right).abs(),
        Operator::Divide => left / right,
        Operator::Remainder => left % right,
        Operator::CeilDiv => (left / right).ceil(),
        _ => (left / right).ceil() * right,
    }
}
