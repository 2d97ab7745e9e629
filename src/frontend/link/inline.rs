//! Copies a kernel and all that it calls into one graph of blocks.
//!
//! Each call gets new registers. The objects of a function are shared by all its calls, since
//! without recursion a work-item is in only one of them at a time.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Linker;
use crate::frontend::builder::start_of;
use crate::frontend::draft::{CallSite, DraftBlock, FunctionId, Passed, Slot, Step};
use crate::frontend::module::Definition;
use crate::ir::{
    Address, Base, Block, BlockId, Instruction, Kernel, ObjectId, Op, Operand, Passing, Reg, Space,
    Terminator,
};
use crate::source::Span;

/// Fills in the code of `header`.
pub fn kernel(linker: &Linker<'_>, id: FunctionId, header: &Kernel) -> Kernel {
    let mut inliner = Inliner {
        linker,
        kernel: header.clone(),
        objects: FxHashMap::default(),
        places: Vec::new(),
        pending: Vec::new(),
    };
    let Some(mut instance) = inliner.instance(id) else {
        return inliner.kernel;
    };
    let mut parameters = std::mem::take(&mut inliner.kernel.parameters);
    for parameter in &mut parameters {
        match &mut parameter.passing {
            Passing::Registers(registers) => registers
                .iter_mut()
                .for_each(|register| inliner.rename(&mut instance, register)),
            Passing::Pointer { register, .. } => inliner.rename(&mut instance, register),
            Passing::Object(object) => *object = inliner.object(&instance, *object),
        }
    }
    inliner.kernel.parameters = parameters;
    inliner.body(&mut instance, None);
    inliner.finish()
}

struct Inliner<'a> {
    linker: &'a Linker<'a>,
    /// Until the end, its terminators name entries of `places`.
    kernel: Kernel,
    objects: FxHashMap<(FunctionId, ObjectId), ObjectId>,
    /// Where each block that can be jumped to has come to stand.
    places: Vec<BlockId>,
    /// The instructions of the block being written.
    pending: Vec<Instruction>,
}

/// One inlined copy of a function.
struct Instance<'a> {
    id: FunctionId,
    definition: &'a Definition,
    /// What each of the function's registers has become.
    registers: Vec<Option<Operand>>,
    /// The caller's object for a struct that is returned.
    result: Option<ObjectId>,
}

impl<'a> Inliner<'a> {
    fn instance(&self, id: FunctionId) -> Option<Instance<'a>> {
        let (id, definition) = self.linker.resolve(id)?;
        let registers = vec![None; definition.body.registers.len()];
        Some(Instance {
            id,
            definition,
            registers,
            result: None,
        })
    }

    fn finish(mut self) -> Kernel {
        let place = |target: &mut BlockId| *target = self.places[target.0 as usize];
        for block in &mut self.kernel.blocks {
            match &mut block.terminator {
                Terminator::Jump(target) => place(target),
                Terminator::Branch {
                    then, otherwise, ..
                } => {
                    place(then);
                    place(otherwise);
                }
                Terminator::Return => {}
            }
        }
        self.kernel
    }

    /// Reserves `count` entries of `places`, and gives the first.
    fn reserve(&mut self, count: usize) -> u32 {
        let first = self.places.len();
        self.places.resize(first + count, BlockId(0));
        first as u32
    }

    fn start(&mut self, place: u32) {
        self.places[place as usize] = BlockId(self.kernel.blocks.len() as u32);
    }

    fn end(&mut self, terminator: Terminator, span: Span) {
        let instructions = std::mem::take(&mut self.pending);
        self.kernel.blocks.push(Block {
            instructions,
            terminator,
            span,
        });
    }

    /// The first block goes on where the caller stopped. A `return` jumps to `after`, if given.
    fn body(&mut self, instance: &mut Instance<'a>, after: Option<u32>) {
        let body = &instance.definition.body;
        let first = self.reserve(body.blocks.len());
        let returns = |block: &DraftBlock| matches!(block.terminator, Terminator::Return);
        let runs_on = after.is_some()
            && body.blocks_in_order().position(returns) == Some(body.order.len() - 1);
        for (id, block) in body.order.iter().zip(body.blocks_in_order()) {
            self.start(first + id.0);
            for step in &block.steps {
                match step {
                    Step::Do(instruction) => self.instruction(instance, instruction.clone()),
                    Step::Call(call) => self.call(instance, call),
                }
            }
            let moved = |target: BlockId| BlockId(first + target.0);
            let terminator = match block.terminator {
                Terminator::Return if runs_on => return,
                Terminator::Return => {
                    after.map_or(Terminator::Return, |after| Terminator::Jump(BlockId(after)))
                }
                Terminator::Jump(target) => Terminator::Jump(moved(target)),
                Terminator::Branch {
                    condition,
                    then,
                    otherwise,
                } => Terminator::Branch {
                    condition: self.operand(instance, condition),
                    then: moved(then),
                    otherwise: moved(otherwise),
                },
            };
            self.end(terminator, block.span);
        }
        if let Some(after) = after {
            self.start(after);
        }
    }

    fn call(&mut self, caller: &mut Instance<'a>, call: &CallSite) {
        let Some(mut callee) = self.instance(call.callee) else {
            return;
        };
        let definition = callee.definition;
        match (&definition.result, &call.result) {
            (Slot::Registers(inner), Slot::Registers(outer)) => {
                for (inner, &outer) in inner.iter().zip(outer) {
                    callee.registers[inner.0 as usize] = Some(self.operand(caller, outer.into()));
                }
            }
            (_, &Slot::Object(outer)) => callee.result = Some(self.object(caller, outer)),
            _ => {}
        }
        let assigned = assigned_registers(definition);
        for (slot, argument) in definition.parameters.iter().zip(&call.arguments) {
            match (slot, argument) {
                (Slot::Registers(registers), Passed::Operands(operands)) => {
                    for (&(mut dst), &src) in registers.iter().zip(operands) {
                        let src = self.operand(caller, src);
                        if assigned.contains(&dst) {
                            self.rename(&mut callee, &mut dst);
                            self.pending.push(Instruction {
                                op: Op::Move { dst, src },
                                span: call.span,
                            });
                        } else {
                            callee.registers[dst.0 as usize] = Some(src);
                        }
                    }
                }
                (&Slot::Object(object), Passed::Memory(from, span)) => {
                    let object = self.object(&callee, object);
                    self.pass_struct(caller, from.clone(), object, *span);
                }
                _ => {}
            }
        }
        let after = self.reserve(1);
        self.body(&mut callee, Some(after));
    }

    fn pass_struct(
        &mut self,
        caller: &mut Instance<'a>,
        mut from: Address,
        to: ObjectId,
        span: Span,
    ) {
        from.operands_mut(&mut |operand, _| *operand = self.operand(caller, *operand));
        self.rebase(caller, &mut from);
        let bytes = self.kernel.objects[to.0 as usize].ty.size();
        let to = start_of(Base::Object(to), Space::Private).into();
        self.pending.push(Instruction {
            op: Op::Copy {
                to,
                from: from.into(),
                bytes,
            },
            span,
        });
    }

    fn instruction(&mut self, instance: &mut Instance<'a>, mut instruction: Instruction) {
        let op = &mut instruction.op;
        op.operands_mut(&mut |operand, _| *operand = self.operand(instance, *operand));
        op.results_mut(&mut |register| self.rename(instance, register));
        op.addresses_mut(|address| self.rebase(instance, address));
        if let Op::Declare { object, .. } = op {
            *object = self.object(instance, *object);
        }
        self.pending.push(instruction);
    }

    fn operand(&mut self, instance: &mut Instance<'a>, operand: Operand) -> Operand {
        let Operand::Reg(Reg(register)) = operand else {
            return operand;
        };
        *instance.registers[register as usize].get_or_insert_with(|| {
            self.kernel
                .registers
                .push(instance.definition.body.registers[register as usize]);
            Reg(self.kernel.registers.len() as u32 - 1).into()
        })
    }

    /// For a register that is written, which never becomes a constant.
    fn rename(&mut self, instance: &mut Instance<'a>, register: &mut Reg) {
        if let Operand::Reg(renamed) = self.operand(instance, (*register).into()) {
            *register = renamed;
        }
    }

    fn rebase(&mut self, instance: &Instance<'a>, address: &mut Address) {
        if let Base::Object(object) = &mut address.base {
            *object = self.object(instance, *object);
        }
    }

    fn object(&mut self, instance: &Instance<'a>, object: ObjectId) -> ObjectId {
        match (&instance.definition.result, instance.result) {
            (&Slot::Object(result), Some(outer)) if result == object => outer,
            _ => *self
                .objects
                .entry((instance.id, object))
                .or_insert_with(|| {
                    self.kernel
                        .objects
                        .push(instance.definition.body.objects[object.0 as usize].clone());
                    ObjectId(self.kernel.objects.len() as u32 - 1)
                }),
        }
    }
}

/// A parameter that is not among these can simply stand for its argument.
fn assigned_registers(definition: &Definition) -> FxHashSet<Reg> {
    let mut assigned = FxHashSet::default();
    for step in definition.body.steps() {
        if let Step::Do(Instruction {
            op: Op::Move { dst, .. },
            ..
        }) = step
        {
            assigned.insert(*dst);
        }
    }
    assigned
}
