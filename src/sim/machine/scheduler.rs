//! Decides which work-items move next. A schedule is nothing but this choice.

use super::{Machine, Stop};
use crate::ir::Reg;
use crate::sim::Schedule;
use crate::sim::lanes::LaneSet;
use crate::sim::registers::Source;
use crate::sim::simd::{Chunk, with_isa};

/// One random pick in so many runs on through [`BURST`] pauses, so that long stretches occur too.
const PICKS_PER_BURST: u32 = 8;
const BURST: u32 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Ready,
    /// At a barrier or a collective.
    Waiting,
    /// It has polled memory for a while, and lets others move.
    Yielded,
    /// Its loop goes nowhere until shared memory differs from this version.
    Stuck(u64),
}

/// Work-items that stand at the start of one block.
pub struct Party {
    pub block: u32,
    pub state: State,
    pub lanes: LaneSet,
    /// The most instructions that one of them has run.
    pub path: u64,
}

pub struct Scheduler {
    /// All but the active work-items, oldest first.
    pub parties: Vec<Party>,
    /// Those that have left the kernel, by their last block. Kept only if the kernel has meetings.
    pub finished: Vec<(u32, LaneSet)>,
    /// The active work-items stop at this block or a later one, so that lock-step reconverges.
    pub(super) horizon: u32,
    /// [`Party::path`] of the active work-items.
    pub(super) path: u64,
    burst: u32,
    random: fastrand::Rng,
}

impl Default for Scheduler {
    fn default() -> Self {
        let random = fastrand::Rng::with_seed(0);
        Scheduler {
            parties: Vec::new(),
            finished: Vec::new(),
            horizon: u32::MAX,
            path: 0,
            burst: 0,
            random,
        }
    }
}

impl Scheduler {
    /// Whether the active work-items go on through a pause.
    pub(super) fn runs_on(&mut self) -> bool {
        self.burst = self.burst.saturating_sub(1);
        self.burst > 0
    }

    fn ready(&self) -> impl Iterator<Item = (usize, &Party)> {
        self.parties
            .iter()
            .enumerate()
            .filter(|(_, party)| party.state == State::Ready)
    }

    fn add(&mut self, new: Party) {
        match self
            .parties
            .iter_mut()
            .find(|party| (party.block, party.state) == (new.block, new.state))
        {
            Some(party) => {
                party.lanes.add(&new.lanes);
                party.path = party.path.max(new.path);
            }
            None => self.parties.push(new),
        }
    }

    /// A ready party, and those of its work-items that move if not all do.
    fn choose(&mut self, schedule: Schedule) -> Option<(usize, Option<LaneSet>)> {
        self.burst = u32::MAX;
        match schedule {
            Schedule::Lockstep | Schedule::Reverse => self
                .ready()
                .min_by_key(|(_, party)| party.block)
                .map(|(index, _)| (index, None)),
            Schedule::Serial => {
                let (index, party) = self.ready().min_by_key(|(_, party)| party.lanes.lowest())?;
                Some((index, Some(party.lanes.only(party.lanes.lowest()?))))
            }
            Schedule::Random(_) => {
                let count = self.ready().count();
                let chosen = self.random.usize(..count.max(1));
                let (index, _) = self.ready().nth(chosen)?;
                self.burst = if self.random.u32(..PICKS_PER_BURST) == 0 {
                    BURST
                } else {
                    0
                };
                let lanes = &self.parties[index].lanes;
                let mut some = lanes.clone();
                some.masks_mut()
                    .iter_mut()
                    .for_each(|mask| *mask &= self.random.u8(..));
                if some.is_empty() {
                    some = lanes.only(lanes.iter().nth(self.random.usize(..lanes.count()))?);
                }
                Some((index, Some(some)))
            }
        }
    }

    /// Readies the party that has waited longest among those that have reason to look again.
    fn wake(&mut self, version: u64) -> bool {
        let may_move = |party: &Party| match party.state {
            State::Yielded => true,
            State::Stuck(seen) => seen != version,
            State::Ready | State::Waiting => false,
        };
        let woken = self.parties.iter_mut().find(|party| may_move(party));
        woken.map(|party| party.state = State::Ready).is_some()
    }
}

impl Machine<'_, '_> {
    pub(super) fn start_schedule(&mut self, lanes: LaneSet) {
        let scheduler = &mut self.scheduler;
        scheduler.parties.clear();
        scheduler.finished.clear();
        if let Schedule::Random(seed) = self.pass.schedule {
            scheduler
                .random
                .seed(seed ^ self.group.linear.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        }
        scheduler.add(Party {
            block: 0,
            state: State::Ready,
            lanes,
            path: 0,
        });
        self.pick_ready();
    }

    /// Activates some work-items, and returns their block; `None` when all have finished.
    pub(super) fn pick(&mut self) -> Result<Option<u32>, Stop> {
        while !self.scheduler.parties.is_empty() {
            if self.hold_complete_meeting()? {
                continue;
            }
            if let Some(block) = self.pick_ready() {
                return Ok(Some(block));
            }
            if !self.scheduler.wake(self.versions.shared) && !self.hold_partial_shuffle()? {
                self.check_nobody_is_stuck()?;
                self.hold_divergent_meeting()?;
            }
        }
        Ok(None)
    }

    fn pick_ready(&mut self) -> Option<u32> {
        let (index, lanes) = self.scheduler.choose(self.pass.schedule)?;
        Some(self.activate(index, lanes))
    }

    /// Takes a party, or some of its work-items, from among those that stand still.
    pub fn activate(&mut self, index: usize, lanes: Option<LaneSet>) -> u32 {
        let scheduler = &mut self.scheduler;
        let party = &mut scheduler.parties[index];
        let block = party.block;
        scheduler.path = party.path;
        match lanes.filter(|lanes| *lanes != party.lanes) {
            Some(lanes) => {
                party.lanes.remove(&lanes);
                self.active.set(lanes);
            }
            None => self.active.set(scheduler.parties.remove(index).lanes),
        }
        self.active.protected.clear();
        scheduler.horizon = u32::MAX;
        for index in 0..scheduler.parties.len() {
            let Party { block, state, .. } = self.scheduler.parties[index];
            self.mind(block, state);
        }
        block
    }

    /// Makes the active work-items leave alone what a party at `block` needs.
    #[inline(always)]
    fn mind(&mut self, block: u32, state: State) {
        self.active
            .protected
            .union_with(&self.plan.blocks[block as usize].live);
        if state == State::Ready
            && matches!(self.pass.schedule, Schedule::Lockstep | Schedule::Reverse)
        {
            self.scheduler.horizon = self.scheduler.horizon.min(block);
        }
    }

    pub fn park_active(&mut self, block: u32, state: State) {
        let party = Party {
            block,
            state,
            lanes: self.active.lanes.clone(),
            path: self.scheduler.path,
        };
        self.scheduler.add(party);
    }

    pub(super) fn finish_active(&mut self, block: u32) {
        let work = &mut self.harvest.work;
        work.longest = work.longest.max(self.scheduler.path);
        if self.plan.traits.meets && !self.scheduler.parties.is_empty() {
            match self
                .scheduler
                .finished
                .iter_mut()
                .find(|(last, _)| *last == block)
            {
                Some((_, lanes)) => lanes.add(&self.active.lanes),
                None => self
                    .scheduler
                    .finished
                    .push((block, self.active.lanes.clone())),
            }
        }
    }

    /// Returns the block at which the active work-items go on. If they disagree, those bound for the
    /// later block are left there.
    pub(super) fn branch(&mut self, condition: Reg, then: u32, otherwise: u32) -> u32 {
        let (taken, count) = self.where_set(condition);
        if count == 0 {
            return otherwise;
        }
        if count == self.active.count || then == otherwise {
            return then;
        }
        let mut others = std::mem::take(&mut self.active.lanes);
        others.remove(&taken);
        let (going, staying) = if then < otherwise {
            (taken, others)
        } else {
            (others, taken)
        };
        let block = then.max(otherwise);
        self.scheduler.add(Party {
            block,
            state: State::Ready,
            lanes: staying,
            path: self.scheduler.path,
        });
        self.mind(block, State::Ready);
        self.active.set(going);
        then.min(otherwise)
    }

    /// The active work-items in which a 32-bit register is not zero, and their number.
    #[inline(always)]
    pub fn where_set(&self, register: Reg) -> (LaneSet, usize) {
        let mut lanes = self.active.lanes.clone();
        let count = match self.registers.source::<u32>(register, &self.active) {
            Source::Uniform(0) => {
                lanes.clear();
                0
            }
            Source::Uniform(_) => self.active.count,
            Source::Varying(row) => with_isa(
                #[inline(always)]
                |isa| {
                    for (mask, chunk) in lanes.masks_mut()[self.active.chunks.clone()]
                        .iter_mut()
                        .zip(row)
                    {
                        *mask &= isa.differing(chunk.get(), Chunk::splat(0));
                    }
                    lanes.count()
                },
            ),
        };
        (lanes, count)
    }

    /// The active work-items in the order in which their accesses take effect.
    pub fn lanes_in_order(&self) -> Vec<usize> {
        let mut lanes = Vec::with_capacity(self.active.count);
        lanes.extend(self.active.lanes.iter());
        if self.pass.schedule == Schedule::Reverse {
            lanes.reverse();
        }
        lanes
    }
}
