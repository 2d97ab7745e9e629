//! What must never be sent to a GPU, where a hang or a stray store can take the display down.

use super::padding::MAX_REACH;
use crate::finding::{Code, Detail, Finding, HostFault, OutOfBounds};
use crate::ir::Space;
use crate::scenario::SimulatorRun;

/// Why the plan of this run is unsafe on a device that killing a process may not stop.
pub fn of(run: &SimulatorRun) -> Option<&'static str> {
    if run.partial {
        return Some("the simulator did not finish checking it");
    }
    // A finding shows only one of the stray accesses that share its cause.
    let mut strays = run.launches.iter().flat_map(|launch| &launch.strays);
    let escape = (!strays.all(is_covered)).then_some("it strays where no padding can catch it");
    run.findings.iter().find_map(of_finding).or(escape)
}

pub fn may_hang(run: &SimulatorRun) -> bool {
    run.findings
        .iter()
        .any(|finding| finding.code() == Code::NoProgress)
}

fn of_finding(finding: &Finding) -> Option<&'static str> {
    let mut codes = finding.folded.iter().copied().chain([finding.code()]);
    codes.find_map(of_code).or(match &finding.detail {
        Detail::Host(fault) => match &**fault {
            HostFault::LongRunning(long) if !long.extrapolated => Some("it may outlast a watchdog"),
            _ => None,
        },
        _ => None,
    })
}

fn of_code(code: Code) -> Option<&'static str> {
    match code {
        Code::NoProgress => Some("it may never end"),
        Code::BarrierDivergence | Code::DivergentCollective => {
            Some("its work-items may wait for each other for ever")
        }
        Code::MisalignedAccess => Some("its misaligned access may fault a GPU"),
        _ if code.is_shortcoming() => Some("the simulator could not check it"),
        _ => None,
    }
}

/// The accesses stay inside their own allocation, or inside the padding of a buffer.
fn is_covered(stray: &OutOfBounds) -> bool {
    stray.access.region.as_ref().is_some_and(|region| {
        let is_buffer =
            region.parameter.is_some() && matches!(region.space, Space::Global | Space::Constant);
        let slack = if is_buffer { MAX_REACH } else { 0 };
        stray.reach.start >= -slack && stray.reach.end <= region.bytes as i64 + slack
    })
}
