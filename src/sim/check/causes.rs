//! Turns faults into one finding for each cause.
//!
//! Faults that one edit would mend are merged, and those that only follow from another are folded
//! into it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::race::Pair;
use super::{Fault, Faults, Kind};
use crate::finding::{Access, Detail, Finding, UninitializedRead};
use crate::ir::{Reg, Role, Space};
use crate::sim::plan::{Plan, SiteId};
use crate::source::Excerpt;

/// Past so many causes, later faults join an earlier one of their code. It keeps this work linear.
const MAX_CAUSES: usize = 200;

pub struct Cause {
    pub finding: Finding,
    pub pair: Option<Pair>,
    /// The faults of which it is made; the first is the one shown.
    faults: Vec<Fault>,
}

pub fn find(faults: Faults, plan: &Plan) -> Vec<Cause> {
    let mut causes: Vec<Cause> = Vec::new();
    for fault in faults.list {
        let crowded = causes.len() >= MAX_CAUSES;
        let fits = |cause: &Cause| {
            cause.finding.code() == fault.finding.code()
                && (crowded
                    || cause
                        .faults
                        .iter()
                        .take(MAX_CAUSES)
                        .any(|other| share_a_cause(other, &fault)))
        };
        match causes.iter_mut().find(|cause| fits(cause)) {
            Some(cause) => {
                add_occurrences(&mut cause.finding, &fault.finding);
                cause.faults.push(fault);
            }
            None => causes.push(Cause {
                finding: fault.finding.clone(),
                pair: fault.pair,
                faults: vec![fault],
            }),
        }
    }
    fold(&mut causes, plan);
    causes
}

/// Adds a later finding with the same cause to the first.
pub fn add_occurrences(first: &mut Finding, later: &Finding) {
    first.count += later.count;
    match (&mut first.detail, &later.detail) {
        (Detail::OutOfBounds(first), Detail::OutOfBounds(later))
            if first.access.region == later.access.region =>
        {
            first.reach =
                first.reach.start.min(later.reach.start)..first.reach.end.max(later.reach.end);
        }
        (Detail::OutOfBounds(first), Detail::OutOfBounds(later)) => {
            name_other(&mut first.others, &first.access, &later.access)
        }
        (Detail::Race(first), Detail::Race(later)) => {
            first.counted_all &= later.counted_all;
            name_other(&mut first.others, &first.accesses[1], &later.accesses[1]);
        }
        _ => {}
    }
}

fn name_other(others: &mut Vec<String>, shown: &Access, other: &Access) {
    if let Some(region) = other
        .region
        .as_ref()
        .filter(|_| other.region != shown.region)
        && !others.contains(&region.name)
    {
        others.push(region.name.clone());
    }
}

fn same_line(a: &Excerpt, b: &Excerpt) -> bool {
    a.line == b.line && a.file == b.file
}

/// The two have the same code.
fn share_a_cause(a: &Fault, b: &Fault) -> bool {
    let on_one_line = a
        .finding
        .location
        .as_ref()
        .zip(b.finding.location.as_ref())
        .is_some_and(|(a, b)| same_line(a, b));
    match (&a.finding.detail, &b.finding.detail) {
        (Detail::OutOfBounds(a), Detail::OutOfBounds(b)) => {
            let (a, b) = (&a.access, &b.access);
            let values = |access: &Access| {
                access
                    .indices
                    .iter()
                    .map(|index| index.value.to_f64())
                    .collect::<Vec<_>>()
            };
            // One guard is missing for all that a work-item reaches with one index.
            on_one_line && a.region == b.region
                || a.item == b.item && !a.indices.is_empty() && values(a) == values(b)
        }
        (Detail::Race(a), Detail::Race(b)) => a.accesses.iter().any(|a| {
            b.accesses
                .iter()
                .any(|b| same_line(&a.location, &b.location))
        }),
        (Detail::UninitializedRead(a), Detail::UninitializedRead(b)) => origin(a) == origin(b),
        (Detail::ForbiddenAccess(a), Detail::ForbiddenAccess(b)) => a.region == b.region,
        (Detail::AsyncCopy(_), Detail::AsyncCopy(_)) => true,
        _ => on_one_line,
    }
}

fn origin(read: &UninitializedRead) -> Option<&Excerpt> {
    match read {
        UninitializedRead::Memory { access, .. } => {
            access.region.as_ref().map(|region| &region.declared)
        }
        UninitializedRead::Variable { declared, .. } => Some(declared),
        UninitializedRead::Component { loaded, .. } => Some(loaded),
    }
}

fn fold(causes: &mut Vec<Cause>, plan: &Plan) {
    if causes.len() < 2 {
        return;
    }
    let flow = Flow::new(plan);
    for index in (0..causes.len()).rev() {
        let leader_of = |fault: &Fault| {
            let sources = fault
                .after_made_up_value
                .then(|| flow.sources(fault))
                .unwrap_or_default();
            let leads = |at: usize, leader: &Fault| {
                at < index
                    && leader.key.kind.makes_up_a_value()
                    && sources.contains(&leader.key.site)
                    || follows(fault, leader)
            };
            (0..causes.len()).find(|&at| {
                at != index
                    && causes[at]
                        .faults
                        .iter()
                        .take(MAX_CAUSES)
                        .any(|leader| leads(at, leader))
            })
        };
        let leaders: Option<Vec<usize>> = causes[index]
            .faults
            .iter()
            .take(MAX_CAUSES)
            .map(leader_of)
            .collect();
        let Some(&leader) = leaders.as_ref().and_then(|leaders| leaders.first()) else {
            continue;
        };
        let follower = causes.remove(index).finding;
        let leader = &mut causes[leader - usize::from(leader > index)].finding;
        for code in std::iter::once(follower.code()).chain(follower.folded) {
            if code != leader.code() && !leader.folded.contains(&code) {
                leader.folded.push(code);
            }
        }
    }
}

/// Whether a fault is only a sign of another, although no value passes between them.
fn follows(fault: &Fault, leader: &Fault) -> bool {
    let is_local = || {
        matches!(&fault.finding.detail, Detail::UninitializedRead(read)
        if matches!(&**read, UninitializedRead::Memory { access, .. }
            if access.region.as_ref().is_some_and(|region| region.space == Space::Local)))
    };
    match (fault.key.kind, leader.key.kind) {
        // The write that was meant for these bytes went astray.
        (Kind::Unwritten { allocation }, Kind::OutOfBounds { allocation: missed }) => {
            let is_write = matches!(&leader.finding.detail, Detail::OutOfBounds(stray) if stray.access.kind.writes());
            allocation == missed && is_write && is_local()
        }
        (Kind::Divergence, Kind::Divergence) => fault.after_divergence && !leader.after_divergence,
        (
            Kind::Race {
                within_group: true, ..
            }
            | Kind::AsyncCopy,
            Kind::Divergence,
        ) => fault.in_diverged_group,
        (Kind::Unwritten { .. }, Kind::Divergence) => fault.in_diverged_group && is_local(),
        (
            Kind::Unwritten { allocation },
            Kind::Race {
                allocation: raced,
                other,
                same_value: false,
                ..
            },
        ) => {
            // Of two updates of unwritten memory neither would have found a value, in any order.
            let is_update = matches!(&leader.finding.detail, Detail::Race(race)
                if race.accesses[0].location == race.accesses[1].location);
            allocation == raced && !is_update && [leader.key.site, other].contains(&fault.key.site)
        }
        (
            Kind::Race {
                allocation,
                other,
                same_value: true,
                ..
            },
            Kind::Race {
                allocation: raced,
                other: rival,
                same_value: false,
                ..
            },
        ) => {
            allocation == raced
                && [fault.key.site, other]
                    .iter()
                    .any(|site| [leader.key.site, rival].contains(site))
        }
        _ => false,
    }
}

/// Which instructions a register's value may come from.
struct Flow<'a> {
    plan: &'a Plan,
    definitions: FxHashMap<Reg, Vec<SiteId>>,
}

impl<'a> Flow<'a> {
    fn new(plan: &'a Plan) -> Flow<'a> {
        let mut definitions: FxHashMap<Reg, Vec<SiteId>> = FxHashMap::default();
        for (id, site) in (0..).zip(&plan.sites) {
            site.op
                .results(&mut |result| definitions.entry(*result).or_default().push(id));
        }
        Flow { plan, definitions }
    }

    /// The instructions whose results decide whether a fault occurs.
    fn sources(&self, fault: &Fault) -> FxHashSet<SiteId> {
        let (mut found, mut pending) = (FxHashSet::default(), Vec::new());
        let deciding = match fault.key.kind {
            Kind::DivisionByZero | Kind::Overflow => Role::Data,
            Kind::OutOfBounds { .. }
            | Kind::Misaligned
            | Kind::Unwritten { .. }
            | Kind::Race { .. }
            | Kind::Broadcast => Role::Control,
            _ => return found,
        };
        let site = self.plan.site(fault.key.site);
        site.op
            .reads(|register, role| pending.extend((role == deciding).then_some(register)));
        if !site.guards.is_empty() {
            found.insert(fault.key.site);
        }
        while let Some(register) = pending.pop() {
            for &source in self.definitions.get(&register).into_iter().flatten() {
                if found.insert(source) {
                    self.plan.site(source).op.reads(|register, role| {
                        pending.extend((role != Role::Shown).then_some(register))
                    });
                }
            }
        }
        found
    }
}
