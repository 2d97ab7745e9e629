//! A shortcut for work-groups of one, where there are no lanes to spread an instruction's cost over.
//!
//! It runs the commonest instructions straight on the registers' single values, and hands back to
//! the machine at the first one that is rare or faulty, having left that one undone.

use std::ops::Range;

use super::bulk::{by_size, read, write};
use super::{Machine, Versions};
use crate::ir::{BinaryOp, Comparison, Op, Operand, Reg, Scalar, pointer};
use crate::sim::Memory;
use crate::sim::alu::Alu;
use crate::sim::check::race::{Claimants, Races, Watch};
use crate::sim::memory::Storage;
use crate::sim::pages::{Cursor, PAGE_BYTES, Page};
use crate::sim::pass::Reach;
use crate::sim::plan::{Block, Code, Exit, Place, Plan, Term, TermKind};
use crate::sim::registers::{Singles, Word};
use crate::sim::setup::{Home, Setup};

/// The result, then the operands.
type Three = [Reg; 3];

enum Step<'a> {
    Move(Three),
    AddInt(Three),
    SubInt(Three),
    MulInt(Three),
    LessInt(Three),
    AddFloat(Three),
    MulFloat(Three),
    /// Any other computation.
    Alu(&'a Alu),
    LoadPrivate(Private),
    StorePrivate(Private),
    Load(&'a Place),
    Store(&'a Place),
    /// The machine must run it.
    Rare,
    Jump(Edge),
    Branch(Reg, Edge, Edge),
}

/// An access to a word of a private object, by indices whose bounds keep it inside.
struct Private {
    own: usize,
    offset: i64,
    terms: [Term; 2],
    value: Reg,
}

#[derive(Clone, Copy)]
struct Edge {
    block: u32,
    step: u32,
    /// The block's instructions, and its steps.
    length: u32,
    steps: u32,
    /// The loop whose turn this takes.
    turns: Option<u32>,
}

/// Each block's code, step for step, and then its exit.
pub struct Solo<'a> {
    steps: Vec<Step<'a>>,
    starts: Vec<u32>,
}

impl<'a> Solo<'a> {
    pub fn new(setup: &Setup<'_>, plan: &'a Plan) -> Solo<'a> {
        let mut starts = vec![0];
        plan.blocks
            .iter()
            .for_each(|block| starts.push(starts[starts.len() - 1] + block.code.len() as u32 + 1));
        let mut steps = Vec::new();
        for (from, block) in (0..).zip(&plan.blocks) {
            steps.extend(block.code.iter().map(|code| decode(setup, plan, code)));
            let edge = |to: u32| {
                let target: &Block = &plan.blocks[to as usize];
                let turns = target
                    .heads
                    .filter(|_| to <= from)
                    .map(|index| index as u32);
                let steps = u32::try_from(target.steps(1))
                    .ok()
                    .filter(|_| target.exit != Exit::Meet)?;
                Some(Edge {
                    block: to,
                    step: starts[to as usize],
                    length: target.length as u32,
                    steps,
                    turns,
                })
            };
            let exit = match block.exit {
                Exit::Jump(to) => edge(to).map(Step::Jump),
                Exit::Branch {
                    condition,
                    then,
                    otherwise,
                } => edge(then)
                    .zip(edge(otherwise))
                    .map(|(then, otherwise)| Step::Branch(condition, then, otherwise)),
                Exit::Return | Exit::Pause | Exit::Meet => None,
            };
            steps.push(exit.unwrap_or(Step::Rare));
        }
        Solo { steps, starts }
    }
}

fn decode<'a>(setup: &Setup<'_>, plan: &'a Plan, code: &'a Code) -> Step<'a> {
    match code {
        Code::Alu(alu) => {
            let three = [alu.dst, alu.inputs[0], alu.inputs[1]];
            match plan.site(alu.site).op {
                Op::Move { .. } | Op::Unset { .. } => Step::Move(three),
                Op::Binary {
                    op: BinaryOp::Add,
                    ty: Scalar::I32,
                    ..
                } => Step::AddInt(three),
                Op::Binary {
                    op: BinaryOp::Sub,
                    ty: Scalar::I32,
                    ..
                } => Step::SubInt(three),
                Op::Binary {
                    op: BinaryOp::Mul,
                    ty: Scalar::I32,
                    ..
                } => Step::MulInt(three),
                Op::Binary {
                    op: BinaryOp::Add,
                    ty: Scalar::F32,
                    ..
                } => Step::AddFloat(three),
                Op::Binary {
                    op: BinaryOp::Mul,
                    ty: Scalar::F32,
                    ..
                } => Step::MulFloat(three),
                Op::Compare {
                    op: Comparison::Lt | Comparison::Gt,
                    ty: Scalar::I32,
                    ..
                } => Step::LessInt(three),
                _ => Step::Alu(alu),
            }
        }
        Code::Load(place) => {
            private(setup, plan, place).map_or(Step::Load(place), Step::LoadPrivate)
        }
        Code::Store(place) => {
            private(setup, plan, place).map_or(Step::Store(place), Step::StorePrivate)
        }
        Code::Atomic(_) | Code::Guard(_) | Code::Other(_) | Code::Meet(_) => Step::Rare,
    }
}

fn private(setup: &Setup<'_>, plan: &Plan, place: &Place) -> Option<Private> {
    let address = plan
        .site(place.site)
        .addresses()
        .into_iter()
        .flatten()
        .next()?;
    let Operand::Const(base) = setup.numbering.base(address) else {
        return None;
    };
    let allocation = setup.allocation(pointer::allocation(base))?;
    let (Home::Private(own), &[value], 4) = (allocation.home, &place.values[..], place.bytes)
    else {
        return None;
    };
    let offset = place.offset + pointer::offset(base);
    let unused = Term {
        register: place.base,
        kind: TermKind::Wide,
        stride: 0,
        least: 0,
        most: i64::MAX,
    };
    let terms = std::array::from_fn(|at| place.terms.get(at).copied().unwrap_or(unused));
    let is_aligned =
        terms.iter().fold(offset, |bits, term| bits | term.stride) & (place.align - 1) == 0;
    (is_aligned && place.terms.len() <= terms.len()).then_some(Private {
        own,
        offset,
        terms,
        value,
    })
}

impl Private {
    /// The memory holds this object alone, so its own bounds are the object's.
    #[inline(always)]
    fn range(&self, registers: Singles<'_>, memory: &Memory) -> Option<Range<usize>> {
        let [first, second] = &self.terms;
        let offset = self.offset
            + first.distance(registers.get(first.register))?
            + second.distance(registers.get(second.register))?;
        (offset >= 0 && offset + 4 <= memory.bytes().len() as i64)
            .then_some(offset as usize..offset as usize + 4)
    }
}

/// All memory, as one work-item sees it.
struct Memories<'a, 'm> {
    setup: &'a Setup<'m>,
    own: &'a mut [Memory],
    races: &'a Races,
    reach: &'a mut [[Reach; 2]],
    versions: &'a mut Versions,
    writers: &'a mut usize,
    /// It keeps its page between accesses, and gives it up before taking another.
    cursor: Option<(usize, Cursor<'a, 'm>)>,
}

impl<'m> Memories<'_, 'm> {
    #[inline(always)]
    fn locate(
        &mut self,
        registers: Singles<'_>,
        place: &Place,
        writes: bool,
    ) -> Option<(usize, Home, Range<usize>)> {
        let base = registers.get(place.base);
        let mut offset = place.offset + pointer::offset(base);
        for term in &place.terms {
            offset += term.distance(registers.get(term.register))?;
        }
        let (index, end) = (pointer::allocation(base), offset + place.bytes as i64);
        let allocation = self.setup.allocations.get(index)?;
        let allowed = if writes {
            allocation.writable
        } else {
            allocation.readable
        };
        if !allowed || offset < 0 || end > allocation.len as i64 || offset & (place.align - 1) != 0
        {
            return None;
        }
        self.reach[index][usize::from(writes)].extend(offset, end);
        Some((
            index,
            allocation.home,
            allocation.start + offset as usize..allocation.start + end as usize,
        ))
    }

    /// The page that holds all of a range, once the race filter has let the access pass.
    #[inline(always)]
    fn page(
        &mut self,
        allocation: usize,
        paged: usize,
        range: Range<usize>,
        writes: bool,
    ) -> Option<(&mut Page<'m>, Range<usize>)> {
        let within = range.start % PAGE_BYTES..range.start % PAGE_BYTES + range.len();
        self.cursor.take_if(|(held, _)| *held != paged);
        let cursor = &mut self
            .cursor
            .get_or_insert_with(|| (paged, self.setup.paged[paged].cursor()))
            .1;
        let page = cursor.page(range.start / PAGE_BYTES);
        match self.races.watch[allocation] {
            _ if within.end > PAGE_BYTES => return None,
            Watch::Off => {}
            Watch::Filter => {
                let who = Claimants::Consecutive {
                    first: 0,
                    each: range.len(),
                    skipped: 0,
                };
                let claim = self.races.plain_claim(Home::Paged(paged), writes);
                page.filter
                    .claim(PAGE_BYTES, within.clone(), who, &claim)
                    .ok()?;
            }
            Watch::Exact(_) => return None,
        }
        Some((page, within))
    }

    #[inline(never)]
    fn load(&mut self, registers: Singles<'_>, place: &Place) -> Option<()> {
        match self.locate(registers, place, false)? {
            (_, Home::Frozen(frozen), range) => {
                take(registers, place, &*self.setup.frozen[frozen], range)
            }
            (_, Home::Local(own) | Home::Private(own), range) => {
                take(registers, place, &self.own[own], range)
            }
            (allocation, Home::Paged(paged), range) => {
                let (page, range) = self.page(allocation, paged, range, false)?;
                take(registers, place, page.part(), range)
            }
            (_, Home::Nowhere, _) => None,
        }
    }

    #[inline(never)]
    fn store(&mut self, registers: Singles<'_>, place: &Place) -> Option<()> {
        place
            .flags
            .iter()
            .all(|&flag| registers.get(flag) == 0)
            .then_some(())?;
        let (allocation, home, range) = self.locate(registers, place, true)?;
        let bytes = match home {
            Home::Local(own) | Home::Private(own) => self.own[own].write(range),
            Home::Paged(paged) => {
                let (page, range) = self.page(allocation, paged, range, true)?;
                page.part_mut().write(range)
            }
            Home::Frozen(_) | Home::Nowhere => return None,
        };
        for (part, &value) in place.values.iter().enumerate() {
            by_size!(
                place.part,
                write(
                    bytes,
                    part * place.part,
                    Word::from_bits(registers.get(value))
                )
            );
        }
        self.versions.note_write(home);
        *self.writers |= usize::from(matches!(home, Home::Paged(_)));
        Some(())
    }
}

#[inline(always)]
fn take<B: Storage<u8>, W: Storage<u64>>(
    registers: Singles<'_>,
    place: &Place,
    memory: &Memory<B, W>,
    range: Range<usize>,
) -> Option<()> {
    #[inline(always)]
    fn bits<T: Word, const N: usize>(bytes: &[u8], at: usize) -> u64 {
        read::<T, N>(bytes, at).bits()
    }
    memory.is_written(range.clone()).then_some(())?;
    for (part, &value) in place.values.iter().enumerate() {
        registers.set(
            value,
            by_size!(
                place.part,
                bits(memory.bytes(), range.start + part * place.part)
            ),
        );
    }
    place.flags.iter().for_each(|&flag| registers.set(flag, 0));
    Some(())
}

#[inline(always)]
fn integers(
    registers: Singles<'_>,
    &[dst, left, right]: &Three,
    op: impl Fn(i32, i32) -> Option<i32>,
) -> Option<()> {
    let result = op(registers.get(left) as i32, registers.get(right) as i32)?;
    registers.set(dst, u64::from(result as u32));
    Some(())
}

#[inline(always)]
fn floats(registers: Singles<'_>, three: &Three, op: impl Fn(f32, f32) -> f32) -> Option<()> {
    integers(registers, three, |a, b| {
        Some(op(f32::from_bits(a as u32), f32::from_bits(b as u32)).to_bits() as i32)
    })
}

impl Machine<'_, '_> {
    /// Goes on from an instruction of a block that has been counted. Returns the same of where it stops.
    #[inline(never)]
    pub(super) fn run_alone(&mut self, mut block: u32, code: usize) -> (u32, usize) {
        let Some(solo) = self
            .solo
            .as_ref()
            .filter(|_| self.probe.is_none() && self.in_flight.is_empty())
        else {
            return (block, code);
        };
        let registers = self.registers.singles();
        let mut memories = Memories {
            setup: self.setup,
            own: &mut self.own,
            races: &self.races,
            reach: &mut self.harvest.reach,
            versions: &mut self.versions,
            writers: &mut self.writers,
            cursor: None,
        };
        let mut at = solo.starts[block as usize] as usize + code;
        let (mut steps, mut length, mut undefined) = (self.steps, 0, None);
        loop {
            let done = match &solo.steps[at] {
                &Step::Move([dst, src, _]) => {
                    registers.set(dst, registers.get(src));
                    Some(())
                }
                Step::AddInt(three) => integers(registers, three, i32::checked_add),
                Step::SubInt(three) => integers(registers, three, i32::checked_sub),
                Step::MulInt(three) => integers(registers, three, i32::checked_mul),
                Step::LessInt(three) => integers(registers, three, |a, b| Some((a < b).into())),
                Step::AddFloat(three) => floats(registers, three, |a, b| a + b),
                Step::MulFloat(three) => floats(registers, three, |a, b| a * b),
                Step::Alu(alu) if (alu.run)(&self.registers, &self.active, alu) => {
                    (undefined, at) = (Some(alu.site), at + 1);
                    None
                }
                Step::Alu(_) => Some(()),
                Step::LoadPrivate(private) => {
                    let memory = &memories.own[private.own];
                    let range = private
                        .range(registers, memory)
                        .filter(|range| memory.is_written(range.clone()));
                    range.map(|range| {
                        registers.set(
                            private.value,
                            read::<u32, 4>(memory.bytes(), range.start).into(),
                        )
                    })
                }
                Step::StorePrivate(private) => {
                    let memory = &mut memories.own[private.own];
                    private.range(registers, memory).map(|range| {
                        memories.versions.private += 1;
                        write::<u32, 4>(
                            memory.write(range),
                            0,
                            registers.get(private.value) as u32,
                        );
                    })
                }
                Step::Load(place) => memories.load(registers, place),
                Step::Store(place) => memories.store(registers, place),
                Step::Rare => None,
                exit @ (Step::Jump(edge) | Step::Branch(_, edge, _)) => {
                    let edge = match exit {
                        // A real branch, which the processor can predict and run ahead of.
                        Step::Branch(condition, _, otherwise) if registers.get(*condition) == 0 => {
                            std::hint::black_box(otherwise)
                        }
                        _ => edge,
                    };
                    if edge.turns.is_some_and(|index| {
                        steps >= self.next_check
                            || !self.loops.count_quiet_turn(index as usize, steps)
                    }) {
                        break;
                    }
                    (block, at) = (edge.block, edge.step as usize);
                    steps += u64::from(edge.steps);
                    length += u64::from(edge.length);
                    continue;
                }
            };
            if done.is_none() {
                break;
            }
            at += 1;
        }
        drop(memories);
        let code = at - solo.starts[block as usize] as usize;
        self.steps = steps;
        self.harvest.work.total += length;
        self.scheduler.path += length;
        if let Some(site) = undefined {
            self.report_undefined_results(site);
        }
        (block, code)
    }
}
