//! Works a [`Scenario`] out into a [`Plan`].

mod growth;
mod launches;
mod sizes;
mod steps;

use std::collections::BTreeMap;

use super::contents::{Filler, announced_bytes};
use super::files::beside;
use super::names::find;
use super::{
    Access, Action, Allocation, Array, Error, Files, Layout, Plan, ProgramSource, Queue, Scenario,
    Scope, Storage, Value, did_you_mean,
};
use crate::ir::Program;
use sizes::interpolate;

const MAX_ALLOCATIONS: u64 = 4096;
const MAX_QUEUES: u64 = 256;

impl Scenario {
    /// Reads the program and the number files, and works out every size and value.
    ///
    /// A program that does not build is no error: that is for a back end to report.
    pub fn plan(&self, files: &dyn Files) -> Result<Plan, Error> {
        let mut plan = self.plan_at_own_sizes(files)?;
        if !self.real_sizes.is_empty() {
            let growth = self
                .growth(files)
                .map_err(|error| error.within("[real_sizes]"))?;
            plan.growth = Some(Box::new(growth));
        }
        Ok(plan)
    }

    fn plan_at_own_sizes(&self, files: &dyn Files) -> Result<Plan, Error> {
        let scope = self.scope()?;
        let options =
            interpolate(&self.options, &scope).map_err(|error| error.within("options"))?;
        let options = format!("{options} {}", self.more_options).trim().to_owned();
        let path = beside(&self.folder, &self.program);
        let (source, program) = ProgramSource::load(&path, options, files)?;
        let mut planner = Planner {
            plan: self.empty_plan(source, &scope)?,
            program: program.ok(),
            filler: Filler::new(files, &self.folder, self.seed),
            scope,
            mapped: Vec::new(),
            events: BTreeMap::new(),
        };
        planner.allocate(self)?;
        for (number, step) in (1..).zip(&self.steps) {
            planner
                .step(step)
                .map_err(|error| error.within(format_args!("step {number}")))?;
        }
        for (name, value) in &self.expect {
            planner
                .expect(name, value)
                .map_err(|error| error.within(format_args!("[expect] {name}")))?;
        }
        planner.plan.notes.extend(planner.filler.notes());
        Ok(planner.plan)
    }

    fn empty_plan(&self, source: ProgramSource, scope: &Scope<'_>) -> Result<Plan, Error> {
        check_tolerance(self.tolerance)?;
        at_most("queues", MAX_QUEUES, self.queues.len() as u64)?;
        let mut plan = Plan {
            requires: self.requires.clone(),
            tolerance: self.tolerance,
            sizes: scope.sizes().to_vec(),
            ..Plan::new(source)
        };
        for (name, queue) in &self.queues {
            let queue = Queue {
                name: name.clone(),
                out_of_order: queue.out_of_order,
            };
            if *name == plan.queues[0].name {
                plan.queues[0] = queue;
            } else {
                plan.queues.push(queue);
            }
        }
        Ok(plan)
    }
}

struct Planner<'a> {
    plan: Plan,
    program: Option<Program>,
    filler: Filler<'a>,
    scope: Scope<'static>,
    /// The arrays that stand for a mapping now.
    mapped: Vec<usize>,
    /// The index of each event so far.
    events: BTreeMap<String, usize>,
}

impl Planner<'_> {
    /// Holds the memory to its limits before any is filled.
    fn admit(&self, scenario: &Scenario) -> Result<(), Error> {
        let all = scenario.buffers.iter().chain(&scenario.arrays);
        at_most(
            "buffers and host arrays",
            MAX_ALLOCATIONS,
            all.clone().count() as u64,
        )?;
        let expected = all
            .clone()
            .filter(|(name, _)| scenario.expect.contains_key(*name));
        let set = scenario.steps.iter().filter_map(|step| match &step.action {
            Action::Set(name, _) => scenario.arrays.get_key_value(name),
            _ => None,
        });
        let sizes = all.chain(expected).chain(set).filter_map(|(_, storage)| {
            Some(announced_bytes(
                &storage.value,
                &Layout::named(&storage.type_name)?,
                &self.scope,
            ))
        });
        self.filler.admit(sizes).map(drop)
    }

    fn allocate(&mut self, scenario: &Scenario) -> Result<(), Error> {
        self.admit(scenario)?;
        if let Some(name) = scenario
            .arrays
            .keys()
            .find(|name| scenario.buffers.contains_key(*name))
        {
            return Err(format!("`{name}` is both a buffer and a host array: rename one").into());
        }
        let restricted = |(_, array): &(_, &Storage)| array.access != Access::ReadWrite;
        if let Some((name, _)) = scenario.arrays.iter().find(restricted) {
            let problem = "`access` is for buffers only, so it would change nothing here";
            self.plan.notes.push(format!("[arrays] {name}: {problem}"));
        }
        let all = |table: &str, entries: &BTreeMap<String, Storage>| {
            let one = |(name, storage): (&String, _)| {
                self.allocation(name, storage)
                    .map_err(|error| error.within(format_args!("[{table}] {name}")))
            };
            entries.iter().map(one).collect::<Result<Vec<_>, _>>()
        };
        let mut buffers = all("buffers", &scenario.buffers)?;
        let arrays = all("arrays", &scenario.arrays)?;
        // Readers know the buffers in the order of the kernel's parameters.
        let kernels = self.program.iter().flat_map(|program| &program.kernels);
        let parameters: Vec<_> = kernels.flat_map(|kernel| &kernel.parameters).collect();
        buffers.sort_by_cached_key(|buffer| {
            let position = parameters
                .iter()
                .position(|parameter| parameter.name == buffer.name);
            position.unwrap_or(usize::MAX)
        });
        (self.plan.buffers, self.plan.arrays) = (buffers, arrays);
        Ok(())
    }

    fn allocation(&self, name: &str, storage: &Storage) -> Result<Allocation, Error> {
        let layout = Layout::named(&storage.type_name).ok_or_else(|| {
            let hint = did_you_mean(
                &storage.type_name,
                crate::ir::Scalar::ALL.map(|ty| ty.name()),
            );
            format!("unknown type `{}`: {hint}", storage.type_name)
        })?;
        let mut allocation = self
            .filler
            .allocation(name, &storage.value, layout, &self.scope)?;
        allocation.access = storage.access;
        if let Some(columns) = &storage.columns {
            allocation.columns = Some(self.scope.count(columns)?.max(1));
        }
        Ok(allocation)
    }

    fn expect(&mut self, name: &str, value: &Value) -> Result<(), Error> {
        let names = self.plan.allocations().map(|allocation| &allocation.name);
        let index = find("buffer or host array", name, names)?;
        let target = self.plan.allocations().nth(index).into_iter();
        let expected = target
            .map(|target| self.contents(target, value))
            .next()
            .transpose()?;
        let targets = self.plan.buffers.iter_mut().chain(&mut self.plan.arrays);
        if let Some(target) = targets.into_iter().nth(index) {
            target.expected = expected;
        }
        Ok(())
    }

    fn contents(&self, target: &Allocation, value: &Value) -> Result<Array, Error> {
        let arrays = self
            .plan
            .allocations()
            .map(|array| (array.name.as_str(), &array.initial));
        self.filler
            .matching(target, value, &self.scope.clone().with_arrays(arrays))
    }
}

fn at_most(what: &str, limit: u64, needed: u64) -> Result<(), Error> {
    if needed > limit {
        return Err(Error::limit(what, limit, Some(needed)));
    }
    Ok(())
}

pub(super) fn check_tolerance(tolerance: Option<f64>) -> Result<(), String> {
    match tolerance.is_none_or(|tolerance| (0.0..f64::INFINITY).contains(&tolerance)) {
        true => Ok(()),
        false => Err("the tolerance must be zero or a positive number, such as 1e-3".to_owned()),
    }
}
