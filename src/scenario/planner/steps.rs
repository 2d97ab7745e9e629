//! Steps become commands, which name everything by its index.

use super::{Planner, at_most};
use crate::scenario::names::find;
use crate::scenario::{Action, Call, Command, Error, Step, Transfer};

const MAX_COMMANDS: u64 = 100_000;

impl Planner<'_> {
    pub(super) fn step(&mut self, step: &Step) -> Result<(), Error> {
        let queues = self.plan.queues.iter().map(|queue| &queue.name);
        let queue = step
            .queue
            .as_ref()
            .map_or(Ok(0), |name| find("queue", name, queues))?;
        let waited = match &step.action {
            Action::Wait(events) => events,
            _ => &step.after,
        };
        let earlier = |name: &String| match self.events.get(name) {
            Some(&event) => Ok(event),
            None => find("earlier event", name, self.plan.events.iter()),
        };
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
            if self
                .events
                .insert(name.clone(), self.plan.events.len())
                .is_some()
            {
                return Err(format!("an earlier step has the event `{name}`: rename one").into());
            }
            if let Some(last) = self.plan.commands[first..].last_mut() {
                last.event = Some(self.plan.events.len());
            }
            self.plan.events.push(name.clone());
        }
        Ok(())
    }

    pub(super) fn require_room(&self, more: u64) -> Result<(), Error> {
        let commands = more.saturating_add(self.plan.commands.len() as u64);
        at_most("commands in one scenario", MAX_COMMANDS, commands)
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
        self.require_room(1).map(|()| vec![call])
    }

    pub(super) fn buffer(&self, name: &str) -> Result<usize, Error> {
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
}
