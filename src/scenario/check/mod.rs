//! One launch of a user's kernel, with no host code. What the user leaves out is made up.

mod counters;
mod groups;
mod guess;
mod moves;
mod search;
mod trial;

use std::sync::Arc;

use super::contents::{Filler, takes_buffer};
use super::planner::{kernel_named, parameter_index};
use super::simulator::Built;
use super::{
    Allocation, Argument, Call, Error, Feature, Files, IndexRange, Launch, Layout, Plan,
    ProgramSource, Scope, Simulator, SimulatorRun, Sweep, Value,
};
use crate::frontend::Target;
use crate::ir::{Kernel, Parameter, Program};
use guess::{Guess, Made};

/// What the user gives.
#[derive(Clone, Debug, Default)]
pub struct CheckRequest {
    pub path: String,
    /// As for `clBuildProgram`.
    pub options: String,
    /// Needed only where there are several.
    pub kernel: Option<String>,
    pub global: Vec<u64>,
    pub local: Option<Vec<u64>>,
    pub offset: Option<Vec<u64>>,
    pub arguments: Vec<(String, Value)>,
    pub expectations: Vec<(String, Value)>,
    pub tolerance: Option<f64>,
}

/// A request whose names and values have been worked out.
pub struct Check<'a> {
    files: &'a dyn Files,
    /// It has no buffers and no commands yet.
    base: Plan,
    /// The program for the default target, which most profiles are.
    built: Built,
    /// It has no arguments yet.
    launch: Launch,
    /// Without parameters when the program does not build.
    kernel: Kernel,
    /// One for each parameter; `None` is left out.
    given: Vec<Option<Given>>,
    /// Those that need made-up values to be worked out, by parameter.
    late_expectations: Vec<(usize, Value)>,
}

#[derive(Clone)]
enum Given {
    Plain(Argument),
    Buffer(Allocation),
    /// Left out, but its expected contents give its length. It starts as zeros.
    Expected(Allocation),
}

impl Given {
    fn buffer(&self) -> Option<&Allocation> {
        match self {
            Given::Plain(_) => None,
            Given::Buffer(buffer) | Given::Expected(buffer) => Some(buffer),
        }
    }
}

impl<'a> Check<'a> {
    /// A program that does not build is no error: playing the check reports that.
    pub fn new(request: &CheckRequest, files: &'a dyn Files) -> Result<Self, Error> {
        super::planner::check_tolerance(request.tolerance)?;
        let (source, program) = ProgramSource::load(&request.path, request.options.clone(), files)?;
        let program = program.map(Arc::new);
        let mut check = Check {
            files,
            built: program.clone(),
            base: Plan {
                tolerance: request.tolerance,
                ..Plan::new(source)
            },
            launch: Launch::default(),
            kernel: Kernel::default(),
            given: Vec::new(),
            late_expectations: Vec::new(),
        };
        if let Ok(program) = program {
            check.kernel = chosen_kernel(&program, request)?.clone();
            check.launch = geometry(request, &check.kernel)?;
            check.given = vec![None; check.kernel.parameters.len()];
            check
                .base
                .requires
                .extend(check.base.program.needs_double().then_some(Feature::Double));
            let filler = Filler::new(files, "", 0);
            check.take_arguments(&request.arguments, &filler)?;
            check.take_expectations(&request.expectations, &filler)?;
            check.base.notes = filler.notes();
        }
        Ok(check)
    }

    /// Gives the plan that the made-up arguments led to, with its run.
    pub fn play(&self, simulator: &Simulator) -> Result<(Plan, SimulatorRun), Error> {
        if simulator.profile.target() == Target::default() {
            return self.play_built(simulator, &self.built);
        }
        self.play_built(simulator, &simulator.build(&self.base.program))
    }

    /// Arguments are made up afresh for each setting, whose groups may need other room.
    pub fn sweep(&self, simulator: &Simulator) -> Sweep {
        simulator.sweep_with(&self.base, |simulator, built| {
            match self.play_built(simulator, built) {
                Ok((_, run)) => run,
                Err(error) => SimulatorRun::unplayed(vec![error.into_finding()]),
            }
        })
    }

    fn play_built(
        &self,
        simulator: &Simulator,
        built: &Built,
    ) -> Result<(Plan, SimulatorRun), Error> {
        if built.is_err() {
            return Ok((self.base.clone(), simulator.play_built(&self.base, built)));
        }
        let (trial, notes) = search::settle(trial::Stage::new(self, simulator, built))?;
        let (mut plan, mut run) = (trial.plan, trial.run);
        plan.notes.extend(notes);
        run.made_up = self.made_up(&trial.guess);
        if !run.made_up.is_empty() {
            run.index_ranges = self.index_ranges(&plan, &run);
        }
        Ok((plan, run))
    }

    /// Scalars come first, so that the other values can use them: `n=8`, `a=range:n*n`.
    fn take_arguments(
        &mut self,
        arguments: &[(String, Value)],
        filler: &Filler<'_>,
    ) -> Result<(), Error> {
        let mut arguments = self.by_parameter("--arg", arguments)?;
        arguments.sort_by_key(|&(index, _)| self.kernel.parameters[index].space().is_some());
        for (index, value) in arguments {
            let (parameter, scope) = (&self.kernel.parameters[index], self.scope(&self.given));
            let given = match takes_buffer(parameter) {
                true => filler
                    .allocation(&parameter.name, value, Layout::of(&parameter.ty), &scope)
                    .map(Given::Buffer),
                false => filler.argument(parameter, value, &scope).map(Given::Plain),
            };
            self.given[index] = Some(
                given.map_err(|error| error.within(format_args!("--arg {}", parameter.name)))?,
            );
        }
        Ok(())
    }

    fn take_expectations(
        &mut self,
        expectations: &[(String, Value)],
        filler: &Filler<'_>,
    ) -> Result<(), Error> {
        for (index, value) in self.by_parameter("--expect", expectations)? {
            let parameter = &self.kernel.parameters[index];
            let located = |error: Error| error.within(format_args!("--expect {}", parameter.name));
            if !takes_buffer(parameter) {
                return Err(located(
                    "it is no buffer, so the kernel cannot change it for the host"
                        .to_owned()
                        .into(),
                ));
            }
            if self.given[index].is_none() {
                let blank = blank_like(parameter, value, filler, &self.scope(&self.given));
                self.given[index] = Some(Given::Expected(blank.map_err(located)?));
            }
            let mut given = std::mem::take(&mut self.given);
            let outcome = self.expect(&mut given, index, value, filler);
            self.given = given;
            match outcome {
                Err(_)
                    if matches!(value, Value::Each { .. })
                        && self.given.iter().any(Option::is_none) =>
                {
                    self.late_expectations.push((index, value.clone()));
                }
                outcome => outcome?,
            }
        }
        Ok(())
    }

    fn expect(
        &self,
        given: &mut [Option<Given>],
        index: usize,
        value: &Value,
        filler: &Filler<'_>,
    ) -> Result<(), Error> {
        let target = given[index].as_ref().and_then(Given::buffer);
        let expected = target.map(|target| {
            let expected = filler.matching(target, value, &self.scope(given));
            expected.map_err(|error| error.within(format_args!("--expect {}", target.name)))
        });
        let expected = expected.transpose()?;
        if let Some(Given::Buffer(target) | Given::Expected(target)) = &mut given[index] {
            target.expected = expected;
        }
        Ok(())
    }

    fn by_parameter<'v>(
        &self,
        flag: &str,
        values: &'v [(String, Value)],
    ) -> Result<Vec<(usize, &'v Value)>, Error> {
        let mut found: Vec<(usize, &Value)> = Vec::new();
        for (name, value) in values {
            let index = parameter_index(&self.kernel, name).map_err(|error| error.within(flag))?;
            if found.iter().any(|&(earlier, _)| earlier == index) {
                return Err(format!("{flag} {name} is given twice: remove one").into());
            }
            found.push((index, value));
        }
        Ok(found)
    }

    /// Whole scalars are sizes, and buffers are arrays, under their parameters' names.
    fn scope<'g>(&self, given: &'g [Option<Given>]) -> Scope<'g> {
        let size = |(parameter, given): (&Parameter, &Option<Given>)| match given {
            Some(Given::Plain(Argument::Value(value)))
                if value.len() == 1 && !value.get(0).ty.is_float() =>
            {
                let number = value.get(0);
                Some((
                    parameter.name.clone(),
                    number.ty.integer(number.bits).try_into().ok()?,
                ))
            }
            _ => None,
        };
        let buffers = given.iter().flatten().filter_map(Given::buffer);
        Scope::new(self.kernel.parameters.iter().zip(given).filter_map(size))
            .with_arrays(buffers.map(|buffer| (buffer.name.as_str(), &buffer.initial)))
    }

    /// A plan that is not `is_final` lacks the late expectations.
    fn plan(&self, guess: &Guess, is_final: bool) -> Result<Plan, Error> {
        let filler = Filler::new(self.files, "", 0);
        let mut given = self.given.clone();
        for (index, made) in guess.made() {
            given[index] = Some(made.realise(&self.kernel.parameters[index], &filler)?);
        }
        for (index, value) in self.late_expectations.iter().filter(|_| is_final) {
            self.expect(&mut given, *index, value, &filler)?;
        }
        let (mut plan, mut launch) = (self.base.clone(), self.launch.clone());
        for given in given.into_iter().flatten() {
            launch.arguments.push(match given {
                Given::Plain(argument) => argument,
                Given::Buffer(buffer) | Given::Expected(buffer) => {
                    plan.buffers.push(buffer);
                    Argument::Buffer(plan.buffers.len() - 1)
                }
            });
        }
        plan.commands.push(Call::Launch(launch).into());
        Ok(plan)
    }

    fn made_up(&self, guess: &Guess) -> Vec<super::MadeUp> {
        let describe = |(index, parameter): (usize, &Parameter)| {
            let value = match &self.given[index] {
                Some(Given::Expected(buffer)) => format!("zeros:{}", buffer.initial.elements()),
                _ => Made::text(guess.of(index)?, parameter),
            };
            Some(super::MadeUp {
                name: parameter.name.clone(),
                value,
            })
        };
        self.kernel
            .parameters
            .iter()
            .enumerate()
            .filter_map(describe)
            .collect()
    }

    fn index_ranges(&self, plan: &Plan, run: &SimulatorRun) -> Vec<IndexRange> {
        let arguments = plan.launches().flat_map(|launch| &launch.arguments);
        let usage = run.launches.iter().flat_map(|launch| &launch.usage);
        let range =
            |((parameter, argument), usage): ((&Parameter, &Argument), &crate::sim::Usage)| {
                let stride = parameter.ty.size().max(1);
                let bytes = match argument {
                    Argument::Buffer(buffer) => plan.buffers[*buffer].initial.bytes.len() as u64,
                    Argument::Local(bytes) => *bytes,
                    Argument::Value(_) | Argument::Null => return None,
                };
                let index = |byte: i64| byte.div_euclid(stride as i64);
                let indices =
                    |bytes: &std::ops::Range<i64>| index(bytes.start)..=index(bytes.end - 1);
                Some(IndexRange {
                    name: parameter.name.clone(),
                    len: bytes / stride,
                    read: usage.read.as_ref().map(indices),
                    written: usage.written.as_ref().map(indices),
                })
            };
        self.kernel
            .parameters
            .iter()
            .zip(arguments)
            .zip(usage)
            .filter_map(range)
            .collect()
    }
}

fn chosen_kernel<'p>(program: &'p Program, request: &CheckRequest) -> Result<&'p Kernel, Error> {
    let path = &request.path;
    match (&request.kernel, program.kernels.as_slice()) {
        (_, []) => {
            Err(format!("{path} has no kernel: one starts like `kernel void NAME(...)`").into())
        }
        (Some(name), _) => kernel_named(program, name).map_err(|error| error.within(path)),
        (None, [only]) => Ok(only),
        (None, several) => {
            let names =
                Vec::from_iter(several.iter().map(|kernel| kernel.name.as_str())).join(", ");
            Err(
                format!("{path} has several kernels: choose one of {names} with --kernel NAME")
                    .into(),
            )
        }
    }
}

fn geometry(request: &CheckRequest, kernel: &Kernel) -> Result<Launch, Error> {
    let dimensions = request.global.len();
    if dimensions == 0 {
        let name = &kernel.name;
        return Err(format!(
            "say how many work-items run `{name}`, such as --global 64 or --global 16,16"
        )
        .into());
    }
    if request.global.contains(&0) {
        return Err(
            "with a global size of 0 nothing runs, so nothing would be checked"
                .to_owned()
                .into(),
        );
    }
    let required = kernel
        .required_group_size
        .map(|sizes| sizes.into_iter().take(dimensions).collect());
    Ok(Launch {
        kernel: kernel.name.clone(),
        global: request.global.clone(),
        local: request.local.clone().or(required),
        offset: request.offset.clone(),
        ..Launch::default()
    })
}

/// A buffer of zeros with the length and the shape that `value` has.
fn blank_like(
    parameter: &Parameter,
    value: &Value,
    filler: &Filler<'_>,
    scope: &Scope<'_>,
) -> Result<Allocation, Error> {
    let mut value = value.clone();
    if let Value::Each { formula, .. } = &mut value {
        *formula = 0.into();
    }
    let mut blank = filler.allocation(&parameter.name, &value, Layout::of(&parameter.ty), scope)?;
    blank.initial.bytes.fill(0);
    Ok(blank)
}
