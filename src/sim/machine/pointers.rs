//! Pointer arithmetic.

use super::Machine;
use crate::ir::{Address, Index, Operand, Reg, Scalar, pointer};
use crate::sim::registers::{Source, Word};
use crate::sim::simd::{Chunk, with_isa};

/// A step of a 32-bit index times so many bytes, plus so large an offset, fits an `i64` with ease.
const NEAR: u64 = 1 << 28;

impl Machine<'_, '_> {
    pub(super) fn address_of(&self, dst: Reg, address: &Address) {
        let (registers, active) = (&self.registers, &self.active);
        let base = self.setup.numbering.base(address);
        let varies = |index: &Index| !registers.is_uniform(index.value);
        let is_near = |index: &Index| {
            index
                .stride
                .unsigned_abs()
                .max(address.offset.unsigned_abs())
                < NEAR
        };
        match &address.indices[..] {
            indices if !indices.iter().any(varies) && registers.is_uniform(base) => {
                registers.set(dst, active, self.evaluate(address, active.first).0);
            }
            indices if !indices.iter().any(varies) => {
                let distance = self.distance(address, active.first).0;
                self.move_pointers(
                    dst,
                    base,
                    Source::Uniform(0u32),
                    #[inline(always)]
                    |_| distance,
                );
            }
            &[
                ref index @ Index {
                    value: Operand::Reg(value),
                    ty: Scalar::I32,
                    stride,
                    ..
                },
            ] if is_near(index) => {
                let distance = |steps: u32| address.offset + i64::from(steps as i32) * stride;
                self.move_pointers(dst, base, registers.source(value, active), distance);
            }
            _ => registers.set_each(dst, active, |lane| self.evaluate(address, lane).0),
        }
    }

    #[inline(always)]
    fn move_pointers<T: Word>(
        &self,
        dst: Reg,
        base: Operand,
        steps: Source<'_, T>,
        distance: impl Fn(T) -> i64,
    ) {
        let (registers, active) = (&self.registers, &self.active);
        let bases = match base {
            Operand::Reg(register) => registers.source(register, active),
            Operand::Const(bits) => Source::Uniform(bits),
        };
        with_isa(
            #[inline(always)]
            |_| {
                registers.write::<u64, ()>(
                    dst,
                    active,
                    #[inline(always)]
                    |row| {
                        for (index, out) in row.iter().enumerate() {
                            let bases = bases.chunk(index);
                            let distances = steps.chunk(index).map(&distance);
                            let moved = bases.zip(distances, u64::wrapping_add_signed);
                            let left = bases.zip(
                                moved,
                                #[inline(always)]
                                |base, moved| pointer::allocation(base ^ moved) as u32,
                            );
                            out.set(if left.any() {
                                at_the_edge(bases, distances)
                            } else {
                                moved
                            });
                        }
                    },
                );
            },
        );
    }
}

#[cold]
fn at_the_edge(bases: Chunk<u64>, distances: Chunk<i64>) -> Chunk<u64> {
    bases.zip(distances, pointer::add)
}
