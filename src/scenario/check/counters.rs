//! Finds the buffers that a kernel uses atomically: its counters, flags and locks.

use rustc_hash::FxHashSet;

use crate::ir::{Address, Base, Kernel, Op, Operand, Parameter, Passing, Reg};

/// The registers from which the pointer of an atomic operation may come.
pub struct Counters(FxHashSet<Reg>);

impl Counters {
    pub fn of(kernel: &Kernel) -> Counters {
        let ops = || {
            kernel
                .blocks
                .iter()
                .rev()
                .flat_map(|block| block.instructions.iter().rev())
                .map(|instruction| &instruction.op)
        };
        let mut sources = FxHashSet::default();
        loop {
            let known = sources.len();
            for op in ops() {
                let operands = match op {
                    Op::Atomic(atomic) => [base(&atomic.address), None],
                    Op::AddressOf { dst, address, .. } if sources.contains(dst) => {
                        [base(address), None]
                    }
                    Op::Move { dst, src } if sources.contains(dst) => [Some(*src), None],
                    Op::Select {
                        dst,
                        then,
                        otherwise,
                        ..
                    } if sources.contains(dst) => [Some(*then), Some(*otherwise)],
                    _ => continue,
                };
                sources.extend(operands.into_iter().filter_map(|operand| match operand? {
                    Operand::Reg(register) => Some(register),
                    _ => None,
                }));
            }
            if sources.len() == known {
                return Counters(sources);
            }
        }
    }

    pub fn contains(&self, parameter: &Parameter) -> bool {
        matches!(parameter.passing, Passing::Pointer { register, .. } if self.0.contains(&register))
    }
}

fn base(address: &Address) -> Option<Operand> {
    match address.base {
        Base::Pointer(pointer) => Some(pointer),
        Base::Object(_) | Base::Static(_) => None,
    }
}
