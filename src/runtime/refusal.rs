//! Calls that OpenCL refuses.

use std::fmt::Display;

use super::{Host, Runtime};
use crate::finding::{ClError, Detail, Finding, HostFault, InvalidCall};
use crate::source::Excerpt;

/// A broken rule, not yet tied to the call that broke it.
#[derive(Clone, Debug, PartialEq)]
pub struct Refusal {
    pub error: ClError,
    rule: &'static str,
    values: Vec<(String, String)>,
    location: Option<Box<Excerpt>>,
}

impl Refusal {
    /// `rule` says what OpenCL demands, as a clause.
    pub fn new(error: ClError, rule: &'static str) -> Refusal {
        Refusal {
            error,
            rule,
            values: Vec::new(),
            location: None,
        }
    }

    pub fn with(mut self, name: &str, value: impl Display) -> Refusal {
        self.values.push((name.to_owned(), value.to_string()));
        self
    }

    pub fn with_error(self, error: ClError) -> Refusal {
        Refusal { error, ..self }
    }

    pub fn at(mut self, location: Excerpt) -> Refusal {
        self.location = Some(Box::new(location));
        self
    }
}

/// Refuses unless the rule holds. The values are formatted only on refusal.
pub fn require(
    holds: bool,
    error: ClError,
    rule: &'static str,
    values: &[(&str, &dyn Display)],
) -> Result<(), Refusal> {
    if holds {
        return Ok(());
    }
    let with = |refusal: Refusal, &(name, value)| refusal.with(name, value);
    Err(values.iter().fold(Refusal::new(error, rule), with))
}

impl<H: Host> Runtime<H> {
    /// Records an `invalid-api-call`.
    pub fn refuse(&mut self, call: &str, refusal: Refusal) -> ClError {
        let fault = HostFault::InvalidCall(InvalidCall {
            call: call.to_owned(),
            error: refusal.error,
            rule: refusal.rule.to_owned(),
            values: refusal.values,
        });
        let location = refusal.location.map(|location| *location);
        self.report(Finding::new(Detail::Host(Box::new(fault)), location));
        refusal.error
    }
}
