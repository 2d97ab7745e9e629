//! A function as it is lowered once, before its calls are inlined.

use crate::ir::{
    Address, BlockId, Index, Instruction, Object, ObjectId, Op, Operand, PrintArgument, Reg,
    Scalar, Terminator,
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
    /// The instructions that its steps and objects count as, pruned ones too.
    pub content_weight: usize,
}

/// Names, formats and formulas count as one more instruction for each so many bytes.
pub const BYTES_PER_INSTRUCTION: usize = 512;

impl Body {
    /// What a copy of it costs in time and memory, counted in instructions.
    pub fn weight(&self) -> usize {
        (self.content_weight + self.blocks.len()).max(self.registers.len())
    }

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

impl Step {
    /// Roughly, the bytes of those of its parts that grow with the source text.
    pub fn text_bytes(&self) -> usize {
        let of_address = |address: &Address| -> usize {
            let of_index = |Index { array, formula, .. }: &Index| {
                size_of::<Index>()
                    + array.len()
                    + 2 * formula.text.len()
                    + size_of_val(&formula.pieces[..])
            };
            address.indices.iter().map(of_index).sum()
        };
        let op = match self {
            Step::Do(instruction) => &instruction.op,
            Step::Call(call) => {
                let of_argument = |argument: &Passed| match argument {
                    Passed::Operands(operands) => size_of_val(&operands[..]),
                    Passed::Memory(address, _) => BYTES_PER_INSTRUCTION + of_address(address),
                };
                return call.arguments.iter().map(of_argument).sum();
            }
        };
        match op {
            Op::Unset { name, .. } | Op::Assigned { name, .. } => name.len(),
            Op::Print { format, arguments } => {
                let of_argument = |argument: &PrintArgument| match argument {
                    PrintArgument::Numbers { values, .. } => size_of_val(&values[..]),
                    PrintArgument::Text(text) => text.len(),
                };
                format.len()
                    + size_of_val(&arguments[..])
                    + arguments.iter().map(of_argument).sum::<usize>()
            }
            _ => {
                let mut bytes = 0;
                op.addresses(|address| bytes += of_address(address));
                bytes
            }
        }
    }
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
