//! `division-by-zero` and `signed-overflow`.

use super::{Key, Kind};
use crate::finding::{Arithmetic, Detail};
use crate::ir::{BinaryOp, Number, Op, Scalar, eval};
use crate::sim::lanes::LaneSet;
use crate::sim::machine::Machine;
use crate::sim::plan::SiteId;
use crate::sim::simd::WIDTH;

const KINDS: [Kind; 2] = [Kind::DivisionByZero, Kind::Overflow];

/// The work-items in which the running instruction has no defined result.
#[derive(Clone)]
pub struct UndefinedResults {
    /// One for each of [`KINDS`].
    lanes: [LaneSet; 2],
    /// By linear local ID. The instruction may have overwritten its registers.
    operands: Vec<[u64; 2]>,
}

impl UndefinedResults {
    pub fn new(capacity: usize) -> UndefinedResults {
        UndefinedResults {
            lanes: KINDS.map(|_| LaneSet::none(capacity)),
            operands: vec![[0; 2]; capacity],
        }
    }

    /// Looks at the lanes of a chunk that are in `mask`, and returns whether any has no result.
    #[inline(always)]
    pub fn note(
        &mut self,
        op: BinaryOp,
        ty: Scalar,
        chunk: usize,
        mask: u8,
        operands: impl Fn(usize) -> [u64; 2],
    ) -> bool {
        let mut masks = [0; 2];
        for lane in (0..WIDTH).filter(|lane| mask >> lane & 1 != 0) {
            let [left, right] = operands(lane);
            self.operands[chunk * WIDTH + lane] = [left, right];
            let by_zero =
                matches!(op, BinaryOp::Div | BinaryOp::Rem) && !ty.is_float() && right == 0;
            masks[0] |= u8::from(by_zero) << lane;
            masks[1] |= u8::from(!by_zero && overflows(op, ty, left, right)) << lane;
        }
        self.lanes
            .iter_mut()
            .zip(masks)
            .for_each(|(lanes, mask)| lanes.masks_mut()[chunk] = mask);
        masks != [0; 2]
    }
}

#[inline(always)]
fn overflows(op: BinaryOp, ty: Scalar, left: u64, right: u64) -> bool {
    let (left, right) = match ty {
        Scalar::I32 => (i64::from(left as i32), i64::from(right as i32)),
        Scalar::I64 => (left as i64, right as i64),
        _ => return false,
    };
    let (result, wrapped) = match op {
        BinaryOp::Add => left.overflowing_add(right),
        BinaryOp::Sub => left.overflowing_sub(right),
        BinaryOp::Mul => left.overflowing_mul(right),
        BinaryOp::Div => left.overflowing_div(right),
        _ => return false,
    };
    wrapped | (ty == Scalar::I32) & (result != i64::from(result as i32))
}

impl Machine<'_, '_> {
    /// Reports what an instruction has noted in the registers.
    #[cold]
    pub fn report_undefined_results(&mut self, site: SiteId) {
        let Op::Binary { op, ty, .. } = self.plan.site(site).op else {
            return;
        };
        for (index, kind) in KINDS.into_iter().enumerate() {
            let none = LaneSet::none(self.setup.capacity);
            let mut lanes = std::mem::replace(
                &mut self.registers.undefined_results.get_mut().lanes[index],
                none,
            );
            // An undefined operand is our own pattern, which may overflow freely.
            for &flag in self
                .plan
                .site(site)
                .guards
                .iter()
                .filter(|_| kind == Kind::Overflow)
            {
                lanes.remove(&self.where_set(flag).0);
            }
            let Some(first) = lanes.lowest() else {
                continue;
            };
            self.report(Key { site, kind }, first, |machine| {
                let [left, right] = machine.registers.undefined_results.borrow().operands[first];
                let [left, right, result] = [left, right, eval::binary(op, ty, left, right)]
                    .map(|bits| Number { ty, bits });
                let arithmetic = Arithmetic {
                    item: machine.item(first),
                    op,
                    left,
                    right,
                    result,
                };
                if kind == Kind::Overflow {
                    Detail::SignedOverflow(arithmetic)
                } else {
                    Detail::DivisionByZero(arithmetic)
                }
            });
            lanes.remove(&lanes.only(first));
            self.repeat(Key { site, kind }, &lanes);
        }
    }
}
