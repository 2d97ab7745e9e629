//! What the simulator and the device made of a variant, without what the lesson has already shown.

use super::Terminal;
use crate::finding::{Code, Finding, Severity};
use crate::lesson::{PlayedVariant, Role};
use crate::report::Wording;
use crate::report::wording::lesson::unusual_setting;
use crate::report::wording::verdict;
use crate::scenario::{DeviceRun, Output, Verdict};

const ANY_LUCK: &str = "The fault is still there. Another device, size or run may show it.";

impl Terminal {
    pub(super) fn on_simulator(self, played: &PlayedVariant) -> String {
        let run = &played.simulator;
        let setting = unusual_setting(&run.setting).map(|setting| format!(" ({setting})"));
        let meaning = verdict::meaning(run.verdict, &run.findings);
        let verdict = self.verdict_name(run.verdict);
        let lead = format!("{} {verdict}: ", self.bold("simulator:"));
        let mut out = self.hanging(&lead, &(meaning + &setting.unwrap_or_default()));
        if let Some(feature) = played.lacks {
            let text = format!("this variant requires {feature}, which this setting lacks");
            out += &self.hanging("  ", &text);
        }
        out.extend(run.printed.lines().map(|line| self.hanging("  | ", line)));
        out + &self.outputs(&judged(&run.outputs))
    }

    pub(super) fn on_device(self, played: &PlayedVariant, earlier: &[PlayedVariant]) -> String {
        let Some(run) = &played.device else {
            return String::new();
        };
        let earlier_runs = || earlier.iter().flat_map(|played| &played.device);
        if run.name.is_empty() && earlier_runs().any(|other| other.reason == run.reason) {
            return format!("{} none, as above\n", self.bold("device:"));
        }
        let mut brief = without_known_outputs(run, &judged(&played.simulator.outputs));
        brief.notes.retain(|note| {
            let said = |other: &DeviceRun| other.name == run.name && other.notes.contains(note);
            !earlier_runs().any(said)
        });
        self.device(&brief) + &self.luck(played, earlier)
    }

    fn luck(self, played: &PlayedVariant, earlier: &[PlayedVariant]) -> String {
        let luck = &played.variant.luck;
        let verdict = played.device.as_ref().and_then(|run| run.verdict);
        let fallback = (verdict == Some(Verdict::RightByLuck)).then_some(ANY_LUCK);
        let reason = luck.as_deref().or(fallback);
        let Some(reason) = reason.filter(|_| played.device_was_lucky()) else {
            return String::new();
        };
        let said = |other: &PlayedVariant| other.device_was_lucky() && other.variant.luck == *luck;
        let text = match earlier.iter().any(said) {
            true => self.labelled("That is luck,", "for the same reason as before."),
            false => self.labelled("That is luck.", reason),
        };
        format!("\n{text}")
    }

    /// A finding is shown whole where its code is new, and after that by its headline. The stars
    /// in the output stand for `wrong-result`, unless there is no other finding to explain them.
    pub(super) fn diagnosis(self, played: &PlayedVariant, earlier: &[PlayedVariant]) -> String {
        let findings = &played.simulator.findings;
        let is_error = |finding: &&Finding| finding.code().severity() == Severity::Error;
        let is_cause = |finding: &&Finding| finding.code() != Code::WrongResult;
        let explained = findings.iter().filter(is_cause).any(|it| is_error(&it));
        let is_new = |finding: &Finding| {
            let mut shown = earlier.iter().flat_map(|played| &played.simulator.findings);
            let opens_a_story = played.variant.role == Role::Buggy && played.variant.base.is_none();
            opens_a_story || !shown.any(|other| other.code() == finding.code())
        };
        let shown = findings.iter().filter(|it| is_cause(it) || !explained);
        let (whole, brief): (Vec<_>, Vec<_>) = shown.partition(|it| is_new(it) && is_cause(it));
        let mut sections = Vec::from_iter(whole.into_iter().map(|it| self.finding(it)));
        sections.push(brief.into_iter().map(|it| self.in_brief(it)).collect());
        sections.push(self.costs(played.simulator.costs()));
        sections.retain(|section| !section.is_empty());
        sections.join("\n")
    }

    fn in_brief(self, finding: &Finding) -> String {
        let line = finding.location.as_ref().map(|place| place.line);
        let line = line.map_or_else(String::new, |line| format!(" (line {line})"));
        self.headline(finding.code(), &(Wording::of(finding).headline + &line))
    }
}

/// The outputs of which something is expected; or else every result.
fn judged(outputs: &[Output]) -> Vec<Output> {
    let any_expected = outputs.iter().any(|output| output.expected.is_some());
    let matters = |output: &&Output| output.expected.is_some() || !any_expected;
    outputs.iter().filter(matters).cloned().collect()
}

/// The expected values stand just above, so only what differs from them is worth printing.
fn without_known_outputs(run: &DeviceRun, simulated: &[Output]) -> DeviceRun {
    let mut run = run.clone();
    for entry in &mut run.tally {
        entry.outputs.retain(|output| {
            let is_shown = simulated.iter().any(|other| other.name == output.name);
            is_shown && (output.expected.is_none() || output.difference().is_some())
        });
    }
    run
}
