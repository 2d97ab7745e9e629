//! `division-by-zero` and `signed-overflow`.

use super::{Key, Kind};
use crate::finding::{Arithmetic, Detail};
use crate::ir::{BinaryOp, Number, Op, Scalar, eval};
use crate::sim::machine::Machine;
use crate::sim::plan::SiteId;

fn divides_by_zero(op: BinaryOp, ty: Scalar, divisor: u64) -> bool {
    matches!(op, BinaryOp::Div | BinaryOp::Rem) && !ty.is_float() && divisor == 0
}

/// Whether an operation has no defined result.
pub fn is_undefined(op: BinaryOp, ty: Scalar, [left, right]: [u64; 2]) -> bool {
    if divides_by_zero(op, ty, right) {
        return true;
    }
    if !matches!(ty, Scalar::I32 | Scalar::I64) {
        return false;
    }
    let (left, right) = (ty.integer(left), ty.integer(right));
    let exact = match op {
        BinaryOp::Add => left + right,
        BinaryOp::Sub => left - right,
        BinaryOp::Mul => left * right,
        BinaryOp::Div => left / right,
        _ => return false,
    };
    ty.integer(ty.truncate(exact as u64)) != exact
}

impl Machine<'_, '_> {
    /// Reports what the instruction has left in the registers' list of undefined results.
    #[cold]
    pub fn report_undefined_results(&mut self, site: SiteId) {
        let Op::Binary { op, ty, .. } = self.plan.site(site).op else {
            return;
        };
        let mut results = self.registers.undefined_results.take();
        for (lane, [left, right]) in results.drain(..) {
            let by_zero = divides_by_zero(op, ty, right);
            // A value shuffled from an absent lane is our own pattern, which may overflow freely.
            if !by_zero
                && self
                    .plan
                    .site(site)
                    .guards
                    .iter()
                    .any(|&flag| self.registers.get(flag, lane) != 0)
            {
                continue;
            }
            let kind = if by_zero {
                Kind::DivisionByZero
            } else {
                Kind::Overflow
            };
            self.report(Key { site, kind }, lane, |machine| {
                let [left, right, result] = [left, right, eval::binary(op, ty, left, right)]
                    .map(|bits| Number { ty, bits });
                let arithmetic = Arithmetic {
                    item: machine.item(lane),
                    op,
                    left,
                    right,
                    result,
                };
                if by_zero {
                    Detail::DivisionByZero(arithmetic)
                } else {
                    Detail::SignedOverflow(arithmetic)
                }
            });
        }
        self.registers.undefined_results.replace(results);
    }
}
