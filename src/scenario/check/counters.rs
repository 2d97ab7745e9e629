//! Finds the buffers that a kernel uses atomically: its counters, flags and locks.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Address, Base, Kernel, Op, Operand, Parameter, Passing, Reg};

/// The registers from which the pointer of an atomic operation may come.
pub struct Counters(FxHashSet<Reg>);

impl Counters {
    pub fn of(kernel: &Kernel) -> Counters {
        let mut origins = FxHashMap::<Reg, Vec<Operand>>::default();
        let mut pending = Vec::new();
        for instruction in kernel.blocks.iter().flat_map(|block| &block.instructions) {
            match &instruction.op {
                Op::Atomic(atomic) => pending.extend(base(&atomic.address)),
                Op::AddressOf { dst, address } => {
                    origins.entry(*dst).or_default().extend(base(address))
                }
                Op::Move { dst, src } => origins.entry(*dst).or_default().push(*src),
                Op::Select {
                    dst,
                    then,
                    otherwise,
                    ..
                } => origins.entry(*dst).or_default().extend([then, otherwise]),
                _ => {}
            }
        }
        let mut sources = FxHashSet::default();
        while let Some(operand) = pending.pop() {
            if let Operand::Reg(register) = operand {
                sources.insert(register);
                pending.extend(origins.remove(&register).unwrap_or_default());
            }
        }
        Counters(sources)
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
