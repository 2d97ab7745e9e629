//! What one trial may cost, in counts and never in seconds.

use super::launches_mut;
use crate::finding::Code;
use crate::runtime::{Profile, largest_group};
use crate::scenario::{Error, Launch, Plan, Scenario, SimulatorRun};

const MAX_LAUNCHES: u64 = 256;
const MAX_WORK_ITEMS: u64 = 1 << 16;
/// So that the few groups that work in a roomy launch are not starved by the idle ones.
const LEAST_STEPS_PER_GROUP: u64 = 25_000;

/// Before planning, which writes every turn out.
pub(super) fn check_turns(host: &mut Scenario) -> Result<(), Error> {
    let scope = host.scope()?;
    let mut turns = 0u64;
    for launch in launches_mut(host) {
        let repeat = launch.repeat.as_ref();
        turns = turns.saturating_add(repeat.map_or(Ok(1), |repeat| scope.count(repeat))?);
    }
    at_most(turns, MAX_LAUNCHES, "launches")
}

/// The groups share the steps evenly, so that launching more of them buys no more time.
pub(super) fn steps_per_group(plan: &Plan, profile: &Profile, steps: u64) -> Result<u64, Error> {
    let samples = plan.growth.iter().flat_map(|growth| &growth.samples);
    for plan in samples.map(|(_, sample)| sample).chain([plan]) {
        let items = plan
            .launches()
            .map(|launch| product(launch.global.iter().copied()));
        at_most(
            items.fold(0, u64::saturating_add),
            MAX_WORK_ITEMS,
            "work-items",
        )?;
    }
    let groups: u64 = plan.launches().map(|launch| groups(launch, profile)).sum();
    Ok((steps / groups.max(1)).max(LEAST_STEPS_PER_GROUP))
}

pub(super) fn check_steps(run: &SimulatorRun, steps: u64) -> Result<(), Error> {
    let taken = run.launches.iter().map(|launch| launch.work.total);
    let was_stopped = run
        .findings
        .iter()
        .any(|finding| finding.code() == Code::NoProgress);
    match was_stopped {
        true => Ok(()),
        false => at_most(taken.sum(), steps, "steps"),
    }
}

fn groups(launch: &Launch, profile: &Profile) -> u64 {
    if launch.global.contains(&0) {
        return 0;
    }
    let chosen = || largest_group(&launch.global, profile.max_group_size, profile);
    let local = launch.local.clone().unwrap_or_else(chosen);
    let sizes = launch.global.iter().zip(local);
    product(sizes.map(|(global, local)| global.div_ceil(local.max(1))))
}

fn product(sizes: impl Iterator<Item = u64>) -> u64 {
    sizes.fold(1, u64::saturating_mul)
}

fn at_most(count: u64, limit: u64, what: &str) -> Result<(), Error> {
    if count > limit {
        return Err(format!("it needs {count} {what}, and the exercise allows {limit}").into());
    }
    Ok(())
}
