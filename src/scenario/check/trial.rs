//! Runs a guess, and gives its made-up memory as much room as the launch needs.

use super::counters::Counters;
use super::guess::{Guess, LastContents, Made, Pattern, is_real, largest};
use super::{Check, Given, groups};
use crate::finding::{Code, Detail, Finding, NoProgress, Severity, Stall};
use crate::ir::Parameter;
use crate::scenario::contents::{is_local, takes_buffer};
use crate::scenario::simulator::Built;
use crate::scenario::{Argument, Call, Error, Layout, Plan, Simulator, SimulatorRun};
use crate::sim::{DEFAULT_MAX_STEPS, MAX_MEMORY_BYTES, Options, Usage};

/// Made-up whole numbers start no smaller, so that loops turn a few times.
const SMALLEST_SIZE: u64 = 4;
const FIRST_REAL: f64 = 2.0;
/// Elements that a made-up buffer has besides those that it is expected to need.
const SPARE_ELEMENTS: u64 = 256;
/// A buffer starts as large as a square of the made-up size, up to so many bytes.
const SQUARE_BYTES: u64 = 1 << 20;
/// An index that needs a larger buffer than both of these allow has run wild.
const ROOM_BYTES: u64 = 64 << 20;
const ROOM_PER_ITEM: u64 = 64;
/// Indices that depend on data may reach further each time that there is more of it.
const MOST_GROWTHS: usize = 6;

/// A run with findings is replayed to explain them, and takes about so many times as long.
const COST_OF_FINDINGS: u64 = 8;

pub struct Trial {
    pub guess: Guess,
    pub plan: Plan,
    pub run: SimulatorRun,
    /// Steps and bytes, over all the runs that it took.
    pub effort: u64,
}

impl Trial {
    pub fn writers(&self) -> u64 {
        self.run
            .launches
            .first()
            .map_or(0, |launch| launch.work.writers)
    }

    pub fn steps(&self) -> u64 {
        self.run
            .launches
            .first()
            .map_or(0, |launch| launch.work.total)
    }

    pub fn usage(&self) -> &[Usage] {
        self.run
            .launches
            .first()
            .map_or(&[], |launch| &launch.usage)
    }

    /// The findings that other arguments might not draw.
    pub fn faults(&self) -> impl Iterator<Item = &Finding> {
        let depends =
            |code: Code| code.severity() != Severity::Note && code != Code::DeadComputation;
        self.run
            .findings
            .iter()
            .filter(move |finding| depends(finding.code()))
    }

    /// The launch did not run to its end.
    pub fn is_stalled(&self) -> bool {
        let stops = |code: Code| code == Code::NoProgress || code.is_shortcoming();
        self.run.partial
            || self.run.launches.is_empty()
            || self.faults().any(|fault| stops(fault.code()))
    }

    pub fn ran_out_of_steps(&self) -> bool {
        self.faults().any(|fault| {
            matches!(
                fault.detail,
                Detail::NoProgress(NoProgress {
                    cause: Stall::StepLimit { .. },
                    ..
                })
            )
        })
    }

    pub fn is_idle(&self) -> bool {
        self.usage().iter().all(|usage| usage.written.is_none()) && self.run.printed.is_empty()
    }

    /// In elements: how far it reached into a parameter's memory.
    fn reach(&self, index: usize, parameter: &Parameter) -> u64 {
        let usage = self.usage().get(index).into_iter();
        let ends = usage
            .flat_map(|usage| [&usage.read, &usage.written])
            .flatten()
            .map(|bytes| bytes.end);
        elements(ends.max().unwrap_or(0), parameter)
    }

    /// In elements: how far each access in the source overran a parameter's memory.
    fn overruns(&self, index: usize, parameter: &Parameter) -> impl Iterator<Item = u64> {
        self.faults().filter_map(move |fault| match &fault.detail {
            Detail::OutOfBounds(stray)
                if stray.access.region.as_ref()?.parameter == Some(index) =>
            {
                Some(elements(stray.reach.end, parameter))
            }
            _ => None,
        })
    }
}

fn elements(bytes: i64, parameter: &Parameter) -> u64 {
    (bytes.max(1) as u64).div_ceil(parameter.ty.size().max(1))
}

/// One check on one simulator.
pub struct Stage<'a> {
    pub check: &'a Check<'a>,
    simulator: &'a Simulator,
    built: &'a Built,
    local_sizes: Vec<Vec<u64>>,
    /// One for each parameter.
    last_contents: Vec<LastContents>,
}

impl<'a> Stage<'a> {
    pub fn new(check: &'a Check<'a>, simulator: &'a Simulator, built: &'a Built) -> Self {
        let local_sizes = groups::to_try(&check.launch, &simulator.profile);
        Stage {
            check,
            simulator,
            built,
            local_sizes,
            last_contents: vec![LastContents::default(); check.kernel.parameters.len()],
        }
    }

    pub fn items(&self) -> u64 {
        self.check
            .launch
            .global
            .iter()
            .copied()
            .fold(1, u64::saturating_mul)
    }

    pub fn local(&self) -> &[u64] {
        self.local_sizes
            .first()
            .or(self.check.launch.local.as_ref())
            .map_or(&[], Vec::as_slice)
    }

    pub fn group_size(&self) -> u64 {
        self.local()
            .iter()
            .copied()
            .fold(1, u64::saturating_mul)
            .max(1)
    }

    /// The length of each buffer that the user gave or expects.
    pub fn given_lengths(&self) -> impl Iterator<Item = u64> {
        let buffers = self.check.given.iter().flatten().filter_map(Given::buffer);
        buffers.map(|buffer| buffer.initial.elements() as u64)
    }

    /// What a whole scalar most likely is: the buffers' length, or else the range's longest side.
    /// That lets every work-item past a guard, and as a row's stride it keeps the rows apart.
    pub fn natural_size(&self) -> u64 {
        let launch = &self.check.launch;
        let offsets = launch
            .offset
            .iter()
            .flatten()
            .copied()
            .chain(std::iter::repeat(0));
        let ends = launch
            .global
            .iter()
            .zip(offsets)
            .map(|(size, offset)| size.saturating_add(offset));
        match self.given_lengths().min() {
            Some(len)
                if launch.global.len() == 1
                    && len > 1
                    && self.given_lengths().all(|other| other == len) =>
            {
                len
            }
            _ => ends.fold(SMALLEST_SIZE, u64::max),
        }
    }

    pub fn first_guess(&self) -> Guess {
        let counters = Counters::of(&self.check.kernel);
        let natural = self.natural_size();
        let mut buffers = 0;
        let made = |(parameter, given): (&Parameter, &Option<Given>)| {
            let layout = Layout::of(&parameter.ty);
            Some(match given {
                Some(_) => return None,
                None if is_local(parameter) => Made::Local {
                    len: self.group_size().min(self.room(parameter)),
                },
                None if takes_buffer(parameter) => {
                    buffers += 1;
                    let square = natural
                        .saturating_mul(natural)
                        .min(SQUARE_BYTES / layout.stride as u64);
                    // Distinct within a buffer and from the next one's, and never a zero divisor.
                    let counting = Pattern::counting_from(buffers);
                    Made::Buffer {
                        len: self.items().max(square).saturating_add(SPARE_ELEMENTS),
                        pattern: if counters.contains(parameter) {
                            Pattern::ZEROS
                        } else {
                            counting
                        },
                    }
                }
                None if is_real(&layout) => Made::Real(FIRST_REAL),
                None => Made::Whole(natural.min(largest(&layout))),
            })
        };
        Guess(
            self.check
                .kernel
                .parameters
                .iter()
                .zip(&self.check.given)
                .map(made)
                .collect(),
        )
    }

    /// The most elements that are made up for a pointer.
    fn room(&self, parameter: &Parameter) -> u64 {
        let stride = parameter.ty.size().max(1);
        if !is_local(parameter) {
            let for_items = self.items().saturating_mul(ROOM_PER_ITEM);
            return (ROOM_BYTES / stride)
                .max(for_items)
                .min(MAX_MEMORY_BYTES / stride);
        }
        let mut free = self
            .simulator
            .profile
            .local_memory
            .saturating_sub(self.check.kernel.local_bytes());
        let mut sharing = 0;
        for (other, given) in self.check.kernel.parameters.iter().zip(&self.check.given) {
            match given {
                Some(Given::Plain(Argument::Local(bytes))) => free = free.saturating_sub(*bytes),
                None if is_local(other) => sharing += other.ty.size().max(1),
                _ => {}
            }
        }
        (free / sharing).max(1)
    }

    /// Runs a guess again and again, until its memory is roomy enough.
    pub fn fit(&self, guess: Guess, max_steps: Option<u64>) -> Result<Trial, Error> {
        let options = &self.simulator.options;
        let simulator = Simulator {
            profile: self.simulator.profile.clone(),
            options: Options {
                max_steps: max_steps.into_iter().chain(options.max_steps).min(),
                cost: false,
                trace: false,
                ..options.clone()
            },
        };
        let mut trial = self.play(&simulator, guess, false)?;
        for _ in 0..MOST_GROWTHS {
            let Some(roomier) = self.grown(&trial) else {
                break;
            };
            let (earlier, was_endless) = (trial.effort, trial.ran_out_of_steps());
            trial = self.play(&simulator, roomier, false)?;
            trial.effort = trial.effort.saturating_add(earlier);
            if was_endless && trial.ran_out_of_steps() {
                break;
            }
        }
        Ok(trial)
    }

    /// The trial's guess with no more memory than it used, besides `spare` elements.
    fn trimmed(&self, trial: &Trial, spare: u64) -> Guess {
        let mut guess = trial.guess.clone();
        for (index, parameter, len) in self.lengths(&mut guess).filter(|_| !trial.is_stalled()) {
            *len = trial
                .reach(index, parameter)
                .saturating_add(spare)
                .min(*len);
        }
        guess
    }

    /// What other guesses are made from.
    pub fn starting_point(&self, trial: &Trial) -> Guess {
        self.trimmed(trial, SPARE_ELEMENTS.max(self.items()))
    }

    fn grown(&self, trial: &Trial) -> Option<Guess> {
        let mut guess = trial.guess.clone();
        for (index, parameter, len) in self.lengths(&mut guess) {
            let room = self.room(parameter);
            let reaches = trial
                .overruns(index, parameter)
                .chain([trial.reach(index, parameter)]);
            if let Some(needed) = reaches.filter(|&reach| *len < reach && reach <= room).max() {
                *len = (needed + needed / 8).min(room);
            }
        }
        (guess != trial.guess && !trial.run.partial).then_some(guess)
    }

    fn lengths<'g>(
        &self,
        guess: &'g mut Guess,
    ) -> impl Iterator<Item = (usize, &'a Parameter, &'g mut u64)> {
        let pairs = self
            .check
            .kernel
            .parameters
            .iter()
            .zip(&mut guess.0)
            .enumerate();
        pairs.filter_map(|(index, (parameter, made))| {
            Some((index, parameter, made.as_mut()?.len_mut()?))
        })
    }

    /// The run that is reported: with the user's own options, and no more memory than was used.
    pub fn conclude(&self, mut trial: Trial) -> Result<Trial, Error> {
        if trial.run.partial || trial.ran_out_of_steps() {
            return Ok(trial);
        }
        let mut guess = self.trimmed(&trial, 0);
        let options = &self.simulator.options;
        let names_a_length = trial
            .faults()
            .any(|fault| fault.code() == Code::OutOfBounds);
        if options.cost
            || options.trace
            || names_a_length
            || !self.check.late_expectations.is_empty()
        {
            return self.perform(guess);
        }
        // Memory that nothing touched can be cut off without running again.
        let Call::Launch(launch) = &mut trial.plan.commands[0].call else {
            return self.perform(guess);
        };
        for (index, parameter, len) in self.lengths(&mut guess) {
            let kept = *len * parameter.ty.size().max(1);
            match &mut launch.arguments[index] {
                Argument::Local(bytes) => *bytes = kept,
                Argument::Buffer(buffer) => {
                    trial.plan.buffers[*buffer].initial.truncate(kept as usize);
                    trial.run.outputs[*buffer].values.truncate(kept as usize);
                }
                Argument::Value(_) | Argument::Null => {}
            }
        }
        Ok(Trial { guess, ..trial })
    }

    pub fn perform(&self, guess: Guess) -> Result<Trial, Error> {
        self.play(self.simulator, guess, true)
    }

    fn play(&self, simulator: &Simulator, guess: Guess, is_final: bool) -> Result<Trial, Error> {
        let mut plan = self.check.plan(&guess, &self.last_contents, is_final)?;
        let run = groups::play(simulator, self.built, &mut plan, &self.local_sizes);
        let bytes: usize = plan
            .buffers
            .iter()
            .map(|buffer| buffer.initial.bytes.len())
            .sum();
        let mut trial = Trial {
            guess,
            plan,
            run,
            effort: 0,
        };
        let steps = if trial.ran_out_of_steps() {
            simulator.options.max_steps.unwrap_or(DEFAULT_MAX_STEPS)
        } else if trial.faults().next().is_some() {
            trial.steps().saturating_mul(COST_OF_FINDINGS)
        } else {
            trial.steps()
        };
        trial.effort = steps
            .saturating_add(bytes as u64)
            .saturating_mul(self.local_sizes.len().max(1) as u64);
        Ok(trial)
    }
}
