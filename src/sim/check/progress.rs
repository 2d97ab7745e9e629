//! `no-progress`: a loop that cannot end, or that outlasts the step limit.
//!
//! A loop is stuck when a whole turn changes nothing that its branches depend on. If they depend on
//! shared memory, other work-items get to move first, since one of them may change it.

use super::{Key, Kind};
use crate::finding::{Detail, NoProgress, Stall};
use crate::ir::{Op, Operand, pointer};
use crate::sim::lanes::LaneSet;
use crate::sim::machine::{Machine, State, Stop, Versions};
use crate::sim::plan::{Loop, Plan};
use crate::sim::setup::{Allocation, Home};

/// A loop that polls lets others move after so many turns: soon if it seems to wait for them.
const TURNS_WHILE_SPINNING: u64 = 64;
const TURNS_WHILE_POLLING: u64 = 1 << 16;

/// Other loops are compared with their last turn at this turn, and then ever more rarely.
const FIRST_LOOK: u64 = 1 << 10;

#[derive(Clone, Copy, Default)]
struct Turns {
    count: u64,
    /// The turn at which the loop needs attention.
    next_look: u64,
    /// The group's steps at the latest turn.
    latest_step: u64,
    versions: Versions,
    /// The allocation that it was last seen to poll.
    polled: Option<usize>,
}

/// All that decides whether a loop goes on, apart from memory.
#[derive(PartialEq)]
struct Snapshot {
    index: usize,
    lanes: LaneSet,
    values: Vec<u64>,
}

pub struct LoopWatch {
    turns: Vec<Turns>,
    /// Of loops that have not been left since.
    snapshots: Vec<Snapshot>,
}

impl LoopWatch {
    pub fn new(plan: &Plan) -> LoopWatch {
        LoopWatch {
            turns: vec![Turns::default(); plan.loops.len()],
            snapshots: Vec::new(),
        }
    }

    /// Counts a turn, unless it is one at which the loop must be looked at.
    #[inline(always)]
    pub fn count_quiet_turn(&mut self, index: usize, steps: u64) -> bool {
        let turns = &mut self.turns[index];
        let is_quiet = turns.count + 1 < turns.next_look && self.snapshots.is_empty();
        if is_quiet {
            turns.count += 1;
            turns.latest_step = steps;
        }
        is_quiet
    }

    pub fn start_group(&mut self) {
        self.turns.fill(Turns::default());
        self.snapshots.clear();
    }
}

impl Machine<'_, '_> {
    /// The active work-items jump back to `head`. Returns the state in which they must stop, if any.
    #[inline(always)]
    pub fn take_turn(&mut self, head: u32) -> Result<Option<State>, Stop> {
        let Some(index) = self.plan.blocks[head as usize].heads else {
            return Ok(None);
        };
        if self.loops.count_quiet_turn(index, self.steps) {
            return Ok(None);
        }
        self.look_at_loop(index)
    }

    #[inline(never)]
    fn look_at_loop(&mut self, index: usize) -> Result<Option<State>, Stop> {
        let loops = &self.plan.loops;
        let this = &loops[index];
        // A loop can be entered anew only by way of a jump back that lies outside it.
        let holds_this = |outer: &Loop| {
            outer.blocks.contains(this.blocks.start()) && outer.blocks.contains(this.blocks.end())
        };
        self.loops
            .snapshots
            .retain(|snapshot| holds_this(&loops[snapshot.index]));
        let earlier = self
            .loops
            .snapshots
            .extract_if(.., |snapshot| snapshot.index == index)
            .next();
        let turns = &mut self.loops.turns[index];
        (turns.count, turns.latest_step) = (turns.count + 1, self.steps);
        let count = turns.count;
        let due = this.spins || count >= FIRST_LOOK && count.is_power_of_two();
        turns.next_look = if this.spins {
            0
        } else {
            (count + 1).next_power_of_two().max(FIRST_LOOK)
        };
        if this.polled.is_some() {
            turns.next_look = turns
                .next_look
                .min((count + 1).next_multiple_of(TURNS_WHILE_POLLING));
        }
        if due || earlier.is_some() {
            let seen = std::mem::replace(&mut turns.versions, self.versions);
            let changed = this.polled.is_some() && seen.shared != self.versions.shared
                || this.reads_private && seen.private != self.versions.private;
            let alone = self.scheduler.parties.is_empty();
            if !(this.spins && changed) && (alone || !this.meets) {
                let snapshot = self.snapshot(index);
                if !changed && earlier.is_some_and(|earlier| earlier == snapshot) {
                    return self.get_stuck(index).map(Some);
                }
                self.loops.snapshots.extend(due.then_some(snapshot));
            }
        }
        let slice = if this.spins {
            TURNS_WHILE_SPINNING
        } else {
            TURNS_WHILE_POLLING
        };
        let yields = this.polled.is_some()
            && count.is_multiple_of(slice)
            && !self.scheduler.parties.is_empty();
        Ok(yields.then_some(State::Yielded))
    }

    fn snapshot(&mut self, index: usize) -> Snapshot {
        let mut values = Vec::new();
        for &register in &self.plan.loops[index].deciders {
            values.extend(
                self.active
                    .lanes
                    .iter()
                    .map(|lane| self.registers.get(register, lane)),
            );
        }
        self.steps += 16 + values.len() as u64;
        Snapshot {
            index,
            lanes: self.active.lanes.clone(),
            values,
        }
    }

    fn get_stuck(&mut self, index: usize) -> Result<State, Stop> {
        let polled = self.polled_allocation(&self.plan.loops[index]);
        self.loops.turns[index].polled = polled;
        let never_changes =
            |allocation: &Allocation<'_>| matches!(allocation.home, Home::Frozen(_));
        let this = &self.plan.loops[index];
        let unchanging = !this.spins
            && polled
                .and_then(|index| self.setup.allocation(index))
                .is_some_and(never_changes);
        if this.polled.is_none() || unchanging && self.scheduler.parties.is_empty() {
            return Err(self.halt(index, self.active.lanes.clone(), Stall::Unchanging));
        }
        Ok(State::Stuck(self.versions.shared))
    }

    /// Temporaries share rows, so a pointer that the loop computes afresh is gone by its end.
    fn polled_allocation(&self, this: &Loop) -> Option<usize> {
        let live = &self.plan.blocks[*this.blocks.start() as usize].live;
        let mut base = self
            .setup
            .numbering
            .base(self.plan.site(this.polled?).addresses()[0]?);
        for site in self.plan.sites[..this.polled? as usize].iter().rev() {
            match (base, &site.op) {
                (Operand::Reg(register), _) if live.contains(register.0 as usize) => break,
                (Operand::Reg(register), Op::AddressOf { dst, address }) if *dst == register => {
                    base = self.setup.numbering.base(address);
                }
                _ => {}
            }
        }
        let is_known =
            !matches!(base, Operand::Reg(register) if !live.contains(register.0 as usize));
        is_known.then(|| pointer::allocation(self.registers.get(base, self.active.first)))
    }

    /// Called when nobody can move.
    pub fn check_nobody_is_stuck(&mut self) -> Result<(), Stop> {
        let Some(party) = self
            .scheduler
            .parties
            .iter()
            .find(|party| matches!(party.state, State::Stuck(_)))
        else {
            return Ok(());
        };
        let index = self.plan.blocks[party.block as usize]
            .heads
            .expect("only a loop gets stuck");
        let polled = self.loops.turns[index]
            .polled
            .and_then(|allocation| self.setup.allocation(allocation));
        let others_may_write =
            polled.is_none_or(|allocation| matches!(allocation.home, Home::Paged(_)));
        let later_groups = self.setup.launch.range.group_count() - self.group.place - 1;
        let stall = Stall::Waiting {
            region: polled.map(|allocation| allocation.name.into()),
            groups_not_started: if others_may_write { later_groups } else { 0 },
        };
        Err(self.halt(index, party.lanes.clone(), stall))
    }

    /// Blames the outermost loop that is still turning: those inside it end, and those outside never
    /// get their turn.
    pub fn check_step_limit(&mut self) -> Result<(), Stop> {
        let (limit, turns) = (self.pass.max_steps, &self.loops.turns);
        if self.steps <= limit {
            return Ok(());
        }
        let turning = (0..turns.len())
            .find(|&index| turns[index].count > 1 && turns[index].latest_step > self.steps / 2);
        let hottest = (0..turns.len())
            .filter(|&index| turns[index].count > 0)
            .max_by_key(|&index| turns[index].count);
        let Some(index) = turning.or(hottest) else {
            return Ok(());
        };
        let mut lanes = self.active.lanes.clone();
        let inside = self
            .scheduler
            .parties
            .iter()
            .filter(|party| self.plan.loops[index].blocks.contains(&party.block));
        inside.for_each(|party| lanes.add(&party.lanes));
        Err(self.halt(
            index,
            lanes,
            Stall::StepLimit {
                limit,
                turns: turns[index].count,
            },
        ))
    }

    fn halt(&mut self, index: usize, lanes: LaneSet, cause: Stall) -> Stop {
        let first = lanes.lowest().unwrap_or(0);
        let stall = NoProgress {
            item: self.item(first),
            looping: lanes.count() as u32,
            cause,
        };
        let location = self.setup.excerpt(self.plan.loops[index].span);
        self.report(
            Key {
                site: 0,
                kind: Kind::Halt,
            },
            first,
            |_| Detail::NoProgress(stall),
        )
        .finding
        .location = Some(location);
        Stop::Halted
    }
}
