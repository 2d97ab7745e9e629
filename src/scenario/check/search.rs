//! Chooses made-up arguments that exercise the kernel, and that are not themselves at fault.
//!
//! The first guess is the likeliest one. If it draws findings, others are tried, and one of them is
//! taken if it draws fewer while the kernel does as much as before. If it draws none, two guesses
//! that provoke the usual faults around barriers are tried too.

use super::guess::Guess;
use super::moves::{self, Excuse, Kind, Move};
use super::trial::{Stage, Trial};
use crate::finding::{Code, Detail, Finding, Severity};
use crate::ir::{Op, Space};
use crate::scenario::Error;

/// The search ends after so many probes, or once it has made the least and spent the effort.
const MOST_PROBES: usize = 200;
const LEAST_PROBES: usize = 2;
const EFFORT: u64 = 1_000_000_000;

/// The steps after which a guess counts as too large.
struct StepLimit {
    launch: u64,
    /// The least and the most for each work-item.
    item: (u64, u64),
    group: u64,
}

/// Gives up within a moment, since a smaller guess may do as well.
const HASTY: StepLimit = StepLimit {
    launch: 200_000_000,
    item: (5_000, 200_000),
    group: 20_000_000,
};
/// For a first guess that no smaller one can stand in for.
const PATIENT: StepLimit = StepLimit {
    launch: 2_000_000_000,
    item: (20_000, 2_000_000),
    group: 200_000_000,
};

/// A launch that costs more is not provoked.
const PROVOKED_EFFORT: u64 = 100_000_000;

const NEEDS_DISTINCT_VALUES: &str = "the made-up buffers hold distinct values; with equal ones there is a data-race. \
    If the real input can repeat a value, give such an input with --arg";

/// Gives the trial to report, and notes on what other guesses drew.
pub fn settle(stage: Stage<'_>) -> Result<(Trial, Vec<String>), Error> {
    let guess = stage.first_guess();
    if guess.made().next().is_none() {
        return Ok((stage.perform(guess)?, Vec::new()));
    }
    let mut search = Search {
        stage,
        limit: &HASTY,
        probes: 0,
        effort: 0,
    };
    let first = search.probe(guess.clone())?;
    let (was_too_large, mut excused) = (first.ran_out_of_steps(), errors(&first));
    let mut trial = search.climb(first);
    if was_too_large {
        excused.clear();
    }
    if was_too_large && trial.writers() < search.stage.items() && !trial.run.partial {
        search = Search {
            limit: &PATIENT,
            probes: 0,
            effort: 0,
            ..search
        };
        let first = search.probe(guess)?;
        if !first.ran_out_of_steps() {
            excused = errors(&first);
            trial = search.climb(first);
        }
    }
    if trial.ran_out_of_steps() {
        trial = search.stage.fit(trial.guess, None)?;
    }
    let remaining = errors(&trial);
    excused.retain(|code| !remaining.contains(code) && !trial.run.partial);
    let mut notes = Vec::from_iter(note(&excused));
    if remaining.is_empty() && !trial.is_stalled() && trial.effort <= PROVOKED_EFFORT {
        trial = search.provoke(&trial).unwrap_or(trial);
        notes.extend(
            search
                .needs_distinct_values(&trial)
                .then(|| NEEDS_DISTINCT_VALUES.to_owned()),
        );
    }
    Ok((search.stage.conclude(trial)?, notes))
}

fn errors(trial: &Trial) -> Vec<Code> {
    let mut codes = Vec::from_iter(
        trial
            .faults()
            .map(Finding::code)
            .filter(|code| code.severity() == Severity::Error),
    );
    codes.sort();
    codes.dedup();
    codes
}

fn note(excused: &[Code]) -> Option<String> {
    let codes = Vec::from_iter(excused.iter().map(Code::to_string)).join(" and ");
    (!excused.is_empty()).then(|| format!("other made-up arguments drew {codes}: give the real ones with --arg, to be sure of those"))
}

struct Search<'a> {
    stage: Stage<'a>,
    limit: &'static StepLimit,
    probes: usize,
    effort: u64,
}

impl Search<'_> {
    fn probe(&self, guess: Guess) -> Result<Trial, Error> {
        let StepLimit {
            launch,
            item: (least, most),
            group,
        } = *self.limit;
        let for_item = (launch / self.stage.items()).clamp(least, most);
        self.stage.fit(
            guess,
            Some(for_item.saturating_mul(self.stage.group_size()).min(group)),
        )
    }

    fn climb(&mut self, mut trial: Trial) -> Trial {
        while let Some(better) = self.improve(&trial) {
            trial = better;
        }
        trial
    }

    fn is_spent(&self) -> bool {
        self.probes >= MOST_PROBES || self.probes >= LEAST_PROBES && self.effort > EFFORT
    }

    /// The first better trial in which as many work-items take part, or else the one with the most.
    fn improve(&mut self, current: &Trial) -> Option<Trial> {
        let enough = match current.is_stalled() || current.is_idle() {
            true => self.stage.items(),
            false => current.writers(),
        };
        let mut best: Option<Trial> = None;
        for Move { kind, guess } in self.promising(current) {
            if self.is_spent() {
                break;
            }
            self.probes += 1;
            // A guess whose memory passes a limit is merely no better.
            let Ok(other) = self.probe(guess) else {
                continue;
            };
            self.effort = self.effort.saturating_add(other.effort);
            if other.run.partial {
                return Some(other);
            }
            if is_better(current, &other, kind) {
                if other.writers() >= enough {
                    return Some(other);
                }
                best = best
                    .filter(|best| best.writers() >= other.writers())
                    .or(Some(other));
            }
        }
        best
    }

    fn promising(&self, current: &Trial) -> Vec<Move> {
        if current.run.partial || current.run.launches.is_empty() {
            return Vec::new();
        }
        let start = self.stage.starting_point(current);
        let mut moves = moves::from(&self.stage, &start);
        // The contents of a buffer that nothing reads change nothing.
        let is_read = |index: usize| {
            current.is_stalled()
                || current
                    .usage()
                    .get(index)
                    .is_none_or(|usage| usage.read.is_some())
        };
        let matters = |(index, made)| {
            start.of(index) != Some(made)
                && (is_read(index) || self.stage.check.kernel.parameters[index].space().is_none())
        };
        moves.retain(|change| change.guess.made().any(matters));
        if current.faults().next().is_some() {
            moves.retain(|change| {
                current
                    .faults()
                    .any(|fault| change.kind.excuses(fault).is_some())
            });
        } else if !current.is_idle() {
            // A guard may compare with the count of all work-items, and not with a side's length.
            let counting_all = moves::resized(&self.stage, &start, self.stage.items());
            let is_sparse = current.writers() <= self.stage.natural_size();
            moves.retain(|change| {
                is_sparse && change.kind == Kind::Wider && change.guess == counting_all
            });
        }
        moves
    }

    /// A histogram without atomics does, and so does a sound scatter by a permutation.
    fn needs_distinct_values(&self, current: &Trial) -> bool {
        let start = self.stage.starting_point(current);
        let equal = moves::with_equal_keys(&self.stage, &start, current.usage());
        let races = |trial: Trial| errors(&trial).contains(&Code::DataRace);
        equal != start && errors(current).is_empty() && self.probe(equal).is_ok_and(races)
    }

    /// A guard before a barrier bites only when the size is no multiple of the group's, and a
    /// missing second barrier only from the second tile on.
    fn provoke(&self, current: &Trial) -> Option<Trial> {
        let mut instructions = self
            .stage
            .check
            .kernel
            .blocks
            .iter()
            .flat_map(|block| &block.instructions);
        let meets = instructions
            .any(|instruction| matches!(instruction.op, Op::Barrier { .. } | Op::Collective(_)));
        if !meets {
            return None;
        }
        let start = self.stage.starting_point(current);
        let natural = self.stage.natural_size();
        let with_size = |size: u64| {
            let guess = moves::resized(&self.stage, &start, size);
            (guess != start).then(|| self.probe(guess).ok())?
        };
        let draws_only = |trial: &Trial, wanted: fn(&Finding) -> bool| {
            trial.run.partial || trial.faults().next().is_some() && trial.faults().all(wanted)
        };
        let ragged = with_size(natural - 1).filter(|trial| draws_only(trial, is_divergence));
        ragged.or_else(|| {
            with_size(natural.saturating_mul(2)).filter(|trial| draws_only(trial, is_local_race))
        })
    }
}

fn is_divergence(finding: &Finding) -> bool {
    matches!(
        finding.code(),
        Code::BarrierDivergence | Code::DivergentCollective
    )
}

fn is_local_race(finding: &Finding) -> bool {
    let Detail::Race(race) = &finding.detail else {
        return false;
    };
    race.accesses[0]
        .region
        .as_ref()
        .is_some_and(|region| region.space == Space::Local)
}

fn is_better(current: &Trial, other: &Trial, kind: Kind) -> bool {
    if other.is_stalled() || other.is_idle() {
        return false;
    }
    if current.is_stalled() || current.is_idle() && current.faults().next().is_none() {
        // With a zero, a kernel does something, but seldom what it is for.
        return kind != Kind::Narrower(0);
    }
    let only_in = |one: &'_ Trial, another: &Trial| {
        let causes = Vec::from_iter(another.faults().map(Finding::cause));
        Vec::from_iter(
            one.faults()
                .filter(|fault| !causes.contains(&fault.cause()))
                .cloned(),
        )
    };
    let (gone, new) = (only_in(current, other), only_in(other, current));
    if current.faults().next().is_none() {
        return new.is_empty() && other.writers() > current.writers();
    }
    let is_excused = |fault: &Finding| match kind.excuses(fault) {
        Some(Excuse::Freely) => true,
        Some(Excuse::AtFullStrength) => other.writers() >= current.writers(),
        None => false,
    };
    // Values that must index a small table cannot be distinct, so a race on it is the kernel's.
    let uncovers_race = kind == Kind::Data
        && gone.iter().any(overruns_table)
        && new
            .iter()
            .all(|fault| matches!(fault.detail, Detail::Race(_)));
    !gone.is_empty()
        && gone.iter().all(is_excused)
        && (new.is_empty() || uncovers_race)
        && does_as_much(current, other, kind)
}

fn overruns_table(finding: &Finding) -> bool {
    matches!(&finding.detail, Detail::OutOfBounds(stray) if stray.access.region.as_ref().is_some_and(|region| region.parameter.is_none()))
}

/// It still reads and writes each argument that `current` does. A zero must leave the loops alone.
fn does_as_much(current: &Trial, other: &Trial, kind: Kind) -> bool {
    let mut pairs = current.usage().iter().zip(other.usage());
    let touches = pairs.all(|(before, after)| {
        (before.read.is_none() || after.read.is_some())
            && (before.written.is_none() || after.written.is_some())
    });
    touches && (kind != Kind::Narrower(0) || other.steps() >= current.steps())
}
