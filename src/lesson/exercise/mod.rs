//! A lesson's exercise: one kernel file to mend. docs/exercise-format.md describes `exercise.toml`.
//!
//! An exercise has no kernels of its own. The lesson's bug is what a student starts from, and its
//! first fix is the solution.

mod host_lines;
mod render;

use std::collections::BTreeMap;

use serde::Deserialize;

use super::grade::Criterion;
use super::{Lesson, Role, Variant};
use crate::scenario::{
    Action, Error, Expr, Files, LaunchStep, Scenario, Value, check_version, did_you_mean,
    parse_toml,
};
use host_lines::Line;

pub const EXERCISE_FILE: &str = "exercise.toml";
/// The newest version of the format.
const VERSION: i64 = 1;
/// Far more than small cases need, and soon over for an endless loop.
const DEFAULT_MAX_STEPS: u64 = 5_000_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Keys {
    #[serde(rename = "version")]
    _version: i64,
    task: String,
    hints: Vec<String>,
    cases: Vec<BTreeMap<String, i64>>,
    #[serde(default)]
    lines: Vec<String>,
    #[serde(default)]
    skip: Vec<String>,
    #[serde(default)]
    one_work_item: bool,
    max_steps: Option<u64>,
    options: Option<String>,
    #[serde(default)]
    sizes: BTreeMap<String, Expr>,
    #[serde(default)]
    data: BTreeMap<String, Value>,
    #[serde(default)]
    expect: BTreeMap<String, Value>,
    #[serde(default)]
    points: BTreeMap<Criterion, u32>,
}

#[derive(Clone, Debug)]
pub struct Exercise {
    pub lesson: Lesson,
    /// Markdown, as are the hints.
    pub task: String,
    /// From a nudge to nearly the answer.
    pub hints: Vec<String>,
    /// The bug's host program, with the lesson's own sizes and data.
    pub(super) host: Scenario,
    /// The host lines that the starting file shows.
    lines: Vec<Line>,
    /// The sizes of each unseen case.
    pub(super) cases: Vec<BTreeMap<String, i64>>,
    /// What buffers and host arrays hold in the unseen cases.
    data: BTreeMap<String, Value>,
    /// Variants that one file cannot express.
    skip: Vec<String>,
    pub(super) one_work_item: bool,
    pub(super) max_steps: u64,
    pub(super) points: BTreeMap<Criterion, u32>,
}

impl Exercise {
    pub fn of(lesson: Lesson) -> Result<Exercise, Error> {
        let place = lesson.folder.argument();
        if !lesson.folder.has(EXERCISE_FILE) {
            let next = "docs/exercise-format.md says how to write one";
            return Err(format!("{place} has no {EXERCISE_FILE}: {next}").into());
        }
        read(lesson).map_err(|error| error.within(place))
    }

    /// The name of the file that a student edits.
    pub fn file_name(&self) -> String {
        format!("{}.cl", self.lesson.name)
    }

    /// The variants that a submission could be: first the bug, and at least one fix.
    pub fn variants(&self) -> impl Iterator<Item = &Variant> {
        let variants = self.lesson.variants.iter();
        variants.filter(|variant| !self.skip.contains(&variant.name))
    }

    pub fn bug(&self) -> &Variant {
        &self.lesson.variants[0]
    }

    pub fn fix(&self) -> &Variant {
        let fix = self.variants().find(|variant| variant.role == Role::Fixed);
        fix.expect("loading checked that a fix remains")
    }

    /// Gives `host` the sizes and the data of an unseen case.
    pub(super) fn disguise(&self, host: &mut Scenario, case: usize) -> Result<(), Error> {
        host.real_sizes.clear();
        for (name, size) in &self.cases[case] {
            host.set_size(name, *size)?;
        }
        for (name, storage) in host.buffers.iter_mut().chain(&mut host.arrays) {
            if let Some(value) = self.data.get(name) {
                storage.value = value.clone();
            }
        }
        Ok(())
    }

    fn check(&self) -> Result<(), Error> {
        let variants = || self.lesson.variants.iter().map(|variant| &variant.name);
        known("skip", &self.skip, variants().skip(1))?;
        let storage = self.host.buffers.keys().chain(self.host.arrays.keys());
        known("[data]", self.data.keys(), storage)?;
        let sizes = self.cases.iter().flat_map(BTreeMap::keys);
        known("cases", sizes, self.host.sizes.keys())?;
        let launch_lines = self.lines.iter().any(Line::is_about_the_launch);
        let problem = if self.hints.is_empty() {
            "`hints` needs at least one hint"
        } else if self.cases.is_empty() || self.data.is_empty() {
            "give `cases` and [data], or a stored answer would pass"
        } else if self.host.expect.is_empty() {
            "the scenario expects no output: add [expect]"
        } else if !self.variants().any(|variant| variant.role == Role::Fixed) {
            "`skip` leaves no fix to be the solution"
        } else if launch_lines && self.lines.contains(&Line::Step) {
            "`step` lines hold their own launches: remove the other launch lines from `lines`"
        } else {
            return Ok(());
        };
        Err(problem.to_owned().into())
    }
}

fn read(lesson: Lesson) -> Result<Exercise, Error> {
    let text = lesson.folder.text(EXERCISE_FILE)?;
    check_version(EXERCISE_FILE, &text, VERSION)?;
    let keys: Keys = parse_toml(EXERCISE_FILE, &text)?;
    resolve(keys, lesson).map_err(|error| error.within(EXERCISE_FILE))
}

fn resolve(keys: Keys, lesson: Lesson) -> Result<Exercise, Error> {
    let mut host = lesson.variants[0].scenario.clone();
    host.options = keys.options.unwrap_or(host.options);
    host.sizes.extend(keys.sizes);
    host.expect.extend(keys.expect);
    let lines = keys.lines.iter().map(|name| Line::named(name, &host));
    let exercise = Exercise {
        lines: lines.collect::<Result<_, _>>()?,
        lesson,
        task: keys.task,
        hints: keys.hints,
        host,
        cases: keys.cases,
        data: keys.data,
        skip: keys.skip,
        one_work_item: keys.one_work_item,
        max_steps: keys.max_steps.unwrap_or(DEFAULT_MAX_STEPS),
        points: keys.points,
    };
    exercise.check()?;
    Ok(exercise)
}

fn known<'a>(
    key: &str,
    given: impl IntoIterator<Item = &'a String>,
    names: impl Iterator<Item = &'a String>,
) -> Result<(), String> {
    let names: Vec<&str> = names.map(String::as_str).collect();
    let unknown = |name: &&String| !names.contains(&name.as_str());
    given.into_iter().find(unknown).map_or(Ok(()), |name| {
        let hint = did_you_mean(name, names);
        Err(format!("{key}: `{name}` is unknown: {hint}"))
    })
}

pub(super) fn launches(host: &Scenario) -> impl Iterator<Item = &LaunchStep> {
    host.steps.iter().filter_map(|step| match &step.action {
        Action::Launch(launch) => Some(launch),
        _ => None,
    })
}

pub(super) fn launches_mut(host: &mut Scenario) -> impl Iterator<Item = &mut LaunchStep> {
    let actions = host.steps.iter_mut().map(|step| &mut step.action);
    actions.filter_map(|action| match action {
        Action::Launch(launch) => Some(launch),
        _ => None,
    })
}
