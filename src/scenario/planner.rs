//! Works a [`Scenario`] out into a [`Plan`].

use std::collections::BTreeMap;

use super::contents::{Filler, takes_buffer};
use super::files::beside;
use super::{
    Action, Allocation, Argument, Call, Command, Error, Expr, Files, Growth, Launch, LaunchStep,
    Layout, Plan, ProgramSource, Queue, Scenario, Scope, Step, Storage, Transfer, Value,
    did_you_mean,
};
use crate::ir::{Kernel, Parameter, Program};

const MAX_SIZES: u64 = 256;
const MAX_COMMANDS: u64 = 100_000;

/// The scales, besides 1, at which work is counted for an estimate. Powers of two stay so.
const SAMPLE_SCALES: [f64; 2] = [2.0, 4.0];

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

    /// The value of every size.
    pub fn scope(&self) -> Result<Scope<'static>, Error> {
        let sizes = self.sizes.len() as u64;
        if sizes > MAX_SIZES {
            return Err(Error::limit("named sizes", MAX_SIZES, Some(sizes)));
        }
        let mut scope = Scope::default();
        let mut pending: Vec<_> = self.sizes.iter().collect();
        while let Some(&(first, formula)) = pending.first() {
            let worked =
                |(at, (_, size)): (usize, &(_, &Expr))| Some((at, scope.whole(size).ok()?));
            let Some((at, value)) = pending.iter().enumerate().find_map(worked) else {
                // With the other sizes given a value, what remains is this one's own fault.
                let others = pending.iter().map(|(name, _)| ((*name).clone(), 1));
                let lenient = Scope::new(others.chain(scope.sizes().iter().cloned()));
                let fault = pending
                    .iter()
                    .find_map(|(name, size)| Some((*name, lenient.whole(size).err()?)));
                let circle = || (first, format!("`{formula}` leads back to itself"));
                let (name, problem) = fault.unwrap_or_else(circle);
                return Err(format!("the size `{name}`: {problem}").into());
            };
            scope = scope.with_size(pending.remove(at).0, value);
        }
        Ok(scope)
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
        planner.plan.notes = planner.filler.notes();
        Ok(planner.plan)
    }

    fn empty_plan(&self, source: ProgramSource, scope: &Scope<'_>) -> Result<Plan, Error> {
        check_tolerance(self.tolerance)?;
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

    fn growth(&self, files: &dyn Files) -> Result<Growth, Error> {
        let small = self.scope()?;
        let mut real = self.clone();
        let mut spans = Vec::new();
        for (name, size) in &self.real_sizes {
            let to = small.whole(size)?;
            real.set_size(name, to)?;
            let from = small.size(name).filter(|from| (1..to).contains(from));
            let from =
                from.ok_or_else(|| format!("`{name}` must be larger here than in [sizes]"))?;
            spans.push((name, from as f64, to as f64));
        }
        let real_scale = spans
            .iter()
            .map(|(_, from, to)| to / from)
            .fold(1.0, f64::max);
        let sample = |scale: f64| {
            let mut scenario = self.clone();
            scenario.expect.clear();
            for (name, from, to) in &spans {
                let size = from + (to - from) * (scale - 1.0) / (real_scale - 1.0);
                scenario.set_size(name, size.round() as i64)?;
            }
            Ok((scale, scenario.plan_at_own_sizes(files)?))
        };
        let scope = real.scope()?.with_size("turn", 0);
        let launches = self.steps.iter().filter_map(|step| match &step.action {
            Action::Launch(launch) => Some(geometry(launch, &scope)),
            _ => None,
        });
        Ok(Growth {
            samples: SAMPLE_SCALES
                .into_iter()
                .map(sample)
                .collect::<Result<_, Error>>()?,
            real_scale,
            real_sizes: spans
                .iter()
                .map(|(name, _, to)| ((*name).clone(), *to as i64))
                .collect(),
            real_launches: launches.collect::<Result<_, _>>()?,
        })
    }
}

struct Planner<'a> {
    plan: Plan,
    program: Option<Program>,
    filler: Filler<'a>,
    scope: Scope<'static>,
    /// The arrays that stand for a mapping now.
    mapped: Vec<usize>,
}

impl Planner<'_> {
    fn allocate(&mut self, scenario: &Scenario) -> Result<(), Error> {
        if let Some(name) = scenario
            .arrays
            .keys()
            .find(|name| scenario.buffers.contains_key(*name))
        {
            return Err(format!("`{name}` is both a buffer and a host array: rename one").into());
        }
        let all = |table: &str, entries: &BTreeMap<String, Storage>| {
            let one = |(name, storage): (&String, _)| {
                self.allocation(name, storage)
                    .map_err(|error| error.within(format_args!("[{table}] {name}")))
            };
            entries.iter().map(one).collect::<Result<Vec<_>, _>>()
        };
        let (mut buffers, arrays) = (
            all("buffers", &scenario.buffers)?,
            all("arrays", &scenario.arrays)?,
        );
        // Readers know the buffers in the order of the kernel's parameters.
        let kernels = self.program.iter().flat_map(|program| &program.kernels);
        let parameters: Vec<_> = kernels.flat_map(|kernel| &kernel.parameters).collect();
        buffers.sort_by_key(|buffer| {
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

    fn contents(&self, target: &Allocation, value: &Value) -> Result<super::Array, Error> {
        let arrays = self
            .plan
            .allocations()
            .map(|array| (array.name.as_str(), &array.initial));
        self.filler
            .matching(target, value, &self.scope.clone().with_arrays(arrays))
    }

    fn step(&mut self, step: &Step) -> Result<(), Error> {
        let queues = self.plan.queues.iter().map(|queue| &queue.name);
        let queue = step
            .queue
            .as_ref()
            .map_or(Ok(0), |name| find("queue", name, queues))?;
        let waited = match &step.action {
            Action::Wait(events) => events,
            _ => &step.after,
        };
        let earlier = |name: &String| find("earlier event", name, self.plan.events.iter());
        let after = waited.iter().map(earlier).collect::<Result<Vec<_>, _>>()?;
        let calls = self.calls(&step.action)?;
        let first = self.plan.commands.len();
        self.plan
            .commands
            .extend(calls.into_iter().map(|call| Command {
                call,
                queue,
                event: None,
                after: after.clone(),
            }));
        if let Some(name) = &step.event {
            if self.plan.events.contains(name) {
                return Err(format!("an earlier step has the event `{name}`: rename one").into());
            }
            if let Some(last) = self.plan.commands[first..].last_mut() {
                last.event = Some(self.plan.events.len());
            }
            self.plan.events.push(name.clone());
        }
        Ok(())
    }

    fn calls(&mut self, action: &Action) -> Result<Vec<Call>, Error> {
        let call = match action {
            Action::Launch(launch) => return self.launches(launch),
            Action::Upload {
                array,
                buffer,
                blocking,
            } => Call::Upload(self.transfer(buffer, array, *blocking)?),
            Action::Read {
                buffer,
                array,
                blocking,
            } => Call::Read(self.transfer(buffer, array, *blocking)?),
            Action::Map {
                buffer,
                array,
                blocking,
                write,
            } => {
                let transfer = self.transfer(buffer, array, *blocking)?;
                self.mapped.push(transfer.array);
                Call::Map {
                    transfer,
                    write: *write,
                }
            }
            Action::Unmap(name) => {
                let array = self.array(name)?;
                let at = self.mapped.iter().position(|mapped| *mapped == array);
                self.mapped.remove(
                    at.ok_or_else(|| format!("no earlier step maps a buffer to `{name}`"))?,
                );
                Call::Unmap { array }
            }
            Action::Barrier => Call::Barrier,
            Action::Flush => Call::Flush,
            Action::Finish => Call::Finish,
            Action::Wait(_) => Call::Wait,
            Action::Use(name) => Call::Use {
                array: self.array(name)?,
            },
            Action::Set(name, value) => {
                let array = self.array(name)?;
                let contents = self.contents(&self.plan.arrays[array], value)?;
                Call::Set { array, contents }
            }
        };
        Ok(vec![call])
    }

    fn buffer(&self, name: &str) -> Result<usize, Error> {
        find(
            "buffer",
            name,
            self.plan.buffers.iter().map(|buffer| &buffer.name),
        )
    }

    fn array(&self, name: &str) -> Result<usize, Error> {
        find(
            "host array",
            name,
            self.plan.arrays.iter().map(|array| &array.name),
        )
    }

    fn transfer(&self, buffer: &str, array_name: &str, blocking: bool) -> Result<Transfer, Error> {
        let (buffer, array) = (self.buffer(buffer)?, self.array(array_name)?);
        if self.mapped.contains(&array) {
            return Err(format!("`{array_name}` stands for a mapping here: unmap it first").into());
        }
        Ok(Transfer {
            buffer,
            array,
            blocking,
        })
    }

    fn launches(&self, step: &LaunchStep) -> Result<Vec<Call>, Error> {
        let turns = step
            .repeat
            .as_ref()
            .map_or(Ok(1), |repeat| self.scope.count(repeat))?;
        let commands = turns.saturating_add(self.plan.commands.len() as u64);
        if commands > MAX_COMMANDS {
            return Err(Error::limit(
                "commands in one scenario",
                MAX_COMMANDS,
                Some(commands),
            ));
        }
        let kernel = self
            .program
            .as_ref()
            .map(|program| kernel_named(program, &step.kernel));
        let kernel = kernel.transpose()?;
        let launch = |turn| {
            let scope = self.scope.clone().with_size("turn", turn as i64);
            let arguments = kernel.map(|kernel| self.arguments(step, kernel, &scope));
            Ok(Call::Launch(Launch {
                arguments: arguments.transpose()?.unwrap_or_default(),
                repeats: turn > 0,
                ..geometry(step, &scope)?
            }))
        };
        (0..turns).map(launch).collect()
    }

    fn arguments(
        &self,
        step: &LaunchStep,
        kernel: &Kernel,
        scope: &Scope<'_>,
    ) -> Result<Vec<Argument>, Error> {
        for name in step.args.keys() {
            parameter_index(kernel, name)?;
        }
        let (given, taken) = (step.positional.len(), kernel.parameters.len());
        if given > taken {
            return Err(format!("`{}` takes {taken} arguments, not {given}", kernel.name).into());
        }
        let argument = |(index, parameter): (usize, &Parameter)| {
            let value = step
                .args
                .get(&parameter.name)
                .or(step.positional.get(index));
            self.argument(parameter, value, scope)
                .map_err(|error| error.within(format_args!("the parameter `{}`", parameter.name)))
        };
        kernel.parameters.iter().enumerate().map(argument).collect()
    }

    fn argument(
        &self,
        parameter: &Parameter,
        value: Option<&Value>,
        scope: &Scope<'_>,
    ) -> Result<Argument, Error> {
        let name = &parameter.name;
        if takes_buffer(parameter) {
            let buffer = match value {
                None => Some(name.as_str()),
                Some(Value::List(list)) if list.len() == 1 => list[0].as_name(),
                Some(_) => None,
            };
            let buffer = buffer.ok_or_else(|| "it takes the name of a buffer".to_owned())?;
            return self.buffer(buffer).map(Argument::Buffer);
        }
        match (value, scope.size(name)) {
            (Some(value), _) => self.filler.argument(parameter, value, scope),
            (None, Some(size)) => {
                self.filler
                    .argument(parameter, &Value::List(vec![size.into()]), scope)
            }
            (None, None) => {
                Err(format!("it has no value: add `args = {{ {name} = … }}` to the step").into())
            }
        }
    }
}

pub(super) fn check_tolerance(tolerance: Option<f64>) -> Result<(), String> {
    match tolerance.is_none_or(|tolerance| (0.0..f64::INFINITY).contains(&tolerance)) {
        true => Ok(()),
        false => Err("the tolerance must be zero or a positive number, such as 1e-3".to_owned()),
    }
}

/// A launch without its arguments.
fn geometry(step: &LaunchStep, scope: &Scope<'_>) -> Result<Launch, Error> {
    let counts = |sizes: &Vec<Expr>| sizes.iter().map(|size| scope.count(size)).collect();
    let global: Result<_, String> = counts(&step.global);
    Ok(Launch {
        kernel: step.kernel.clone(),
        global: global?,
        local: step.local.as_ref().map(counts).transpose()?,
        offset: step.offset.as_ref().map(counts).transpose()?,
        ..Launch::default()
    })
}

fn interpolate(options: &str, scope: &Scope<'_>) -> Result<String, Error> {
    let mut pieces = options.split('{');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let parts = piece.split_once('}');
        let (formula, rest) = parts.ok_or_else(|| "a `{` is never closed".to_owned())?;
        text += &format!("{}{rest}", scope.whole(&formula.parse()?)?);
    }
    Ok(text)
}

fn find<'a>(
    kind: &str,
    name: &str,
    names: impl Iterator<Item = &'a String>,
) -> Result<usize, Error> {
    let names: Vec<_> = names.map(String::as_str).collect();
    let position = names.iter().position(|known| *known == name);
    position
        .ok_or_else(|| format!("no {kind} is named `{name}`: {}", did_you_mean(name, names)).into())
}

pub(super) fn kernel_named<'p>(program: &'p Program, name: &str) -> Result<&'p Kernel, Error> {
    let names = program.kernels.iter().map(|kernel| &kernel.name);
    Ok(&program.kernels[find("kernel", name, names)?])
}

pub(super) fn parameter_index(kernel: &Kernel, name: &str) -> Result<usize, Error> {
    let names = kernel.parameters.iter().map(|parameter| &parameter.name);
    find(&format!("parameter of `{}`", kernel.name), name, names)
}
