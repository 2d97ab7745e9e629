//! A function as it is lowered once, before its calls are inlined.

use crate::ir::{
    Address, BlockId, Instruction, Object, ObjectId, Operand, Reg, Scalar, Terminator,
};
use crate::source::Span;

/// Indexes the functions of a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FunctionId(pub usize);

#[derive(Default)]
pub struct Body {
    pub registers: Vec<Scalar>,
    pub objects: Vec<Object>,
    pub blocks: Vec<DraftBlock>,
    /// The blocks in source order. Nothing jumps to the first.
    pub order: Vec<BlockId>,
}

impl Body {
    /// Takes the blocks that nothing leads to out of `order`.
    pub fn prune(&mut self) {
        let mut is_reached = vec![false; self.blocks.len()];
        let mut pending = vec![self.order[0]];
        while let Some(BlockId(block)) = pending.pop() {
            if !std::mem::replace(&mut is_reached[block as usize], true) {
                pending.extend(self.blocks[block as usize].terminator.successors());
            }
        }
        self.order.retain(|block| is_reached[block.0 as usize]);
    }

    pub fn blocks_in_order(&self) -> impl DoubleEndedIterator<Item = &DraftBlock> {
        self.order
            .iter()
            .map(|block| &self.blocks[block.0 as usize])
    }

    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.blocks_in_order().flat_map(|block| &block.steps)
    }
}

pub struct DraftBlock {
    pub steps: Vec<Step>,
    pub terminator: Terminator,
    pub span: Span,
}

impl Default for DraftBlock {
    fn default() -> Self {
        DraftBlock {
            steps: Vec::new(),
            terminator: Terminator::Return,
            span: Span::default(),
        }
    }
}

pub enum Step {
    Do(Instruction),
    Call(Box<CallSite>),
}

pub struct CallSite {
    pub callee: FunctionId,
    pub span: Span,
    pub arguments: Vec<Passed>,
    /// New storage of the caller's, which the callee writes.
    pub result: Slot,
}

pub enum Passed {
    Operands(Vec<Operand>),
    /// A struct or a union, to be copied.
    Memory(Address, Span),
}

/// Where a function keeps a parameter or its result.
#[derive(Clone, Debug)]
pub enum Slot {
    /// None for `void`.
    Registers(Vec<Reg>),
    Object(ObjectId),
}
