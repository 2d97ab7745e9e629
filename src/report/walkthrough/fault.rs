//! The slides that take one finding apart, for a lesson's bug and for a user's alike.

use super::scheduler::opened_update;
use super::{Block, Body, Evidence, LineKind, Listing, Scheduler, Slide, picture};
use crate::finding::{Access, Detail, Finding, Race, UninitializedRead, WorkItem};
use crate::report::Wording;
use crate::report::wording::phrase;

/// The accesses to memory that a finding names.
pub(super) fn accesses(finding: &Finding) -> Vec<&Access> {
    match &finding.detail {
        Detail::Race(race) => race.accesses.iter().collect(),
        Detail::OutOfBounds(stray) => vec![&stray.access],
        Detail::UninitializedRead(read) => match &**read {
            UninitializedRead::Memory { access, .. } => vec![access],
            _ => Vec::new(),
        },
        Detail::MisalignedAccess(misaligned) => vec![&misaligned.access],
        Detail::ForbiddenAccess(access) => vec![access],
        _ => Vec::new(),
    }
}

/// The work-items that a finding names.
pub(super) fn culprits(finding: &Finding) -> Vec<&WorkItem> {
    match &finding.detail {
        Detail::UninitializedRead(read) => vec![match &**read {
            UninitializedRead::Memory { access, .. } => &access.item,
            UninitializedRead::Variable { item, .. }
            | UninitializedRead::Component { item, .. } => item,
        }],
        Detail::BarrierDivergence(split) | Detail::DivergentCollective(split) => split
            .parties
            .iter()
            .take(2)
            .map(|party| &party.first)
            .collect(),
        Detail::UndefinedBroadcast(broadcast) => vec![&broadcast.item],
        Detail::DivisionByZero(operation) | Detail::SignedOverflow(operation) => {
            vec![&operation.item]
        }
        Detail::NoProgress(stuck) => vec![&stuck.item],
        _ => accesses(finding)
            .into_iter()
            .map(|access| &access.item)
            .collect(),
    }
}

/// The finding's picture beside its source, and for a race the game.
pub(super) fn slides(finding: &Finding, evidence: &Evidence) -> Vec<Slide> {
    let wording = Wording::of(finding);
    let mut slides = Vec::new();
    if let Some(drawn) = picture::of(finding, evidence) {
        let source = match finding.detail {
            Detail::Host(_) if !evidence.host.is_empty() => {
                vec![Block::Listing(Listing::host(evidence.host))]
            }
            _ => evidence.source_blocks(&wording),
        };
        let body = Body::Columns(source, drawn.blocks);
        slides.push(Slide::new("The picture", drawn.title, body));
    }
    if let Detail::Race(race) = &finding.detail {
        slides.extend(race_slides(race, &wording, evidence));
    }
    slides
}

fn race_slides(race: &Race, wording: &Wording, evidence: &Evidence) -> Vec<Slide> {
    let Some(duel) = race.duel.as_ref().filter(|duel| !duel.states.is_empty()) else {
        return Vec::new();
    };
    let mut slides = Vec::new();
    if let Some(table) = opened_update(duel) {
        let mut worked = race
            .accesses
            .each_ref()
            .map(|access| phrase::worked(&access.indices))
            .to_vec();
        worked.retain(|index| !index.is_empty());
        worked.dedup();
        let mut source = evidence.source_blocks(wording);
        if !worked.is_empty() {
            let indices = phrase::list(worked.iter().map(|index| format!("`{index}`")));
            source.push(Block::Text(format!(
                "Both arrive at the same element: {indices}."
            )));
        }
        let warning = "Nothing keeps one work-item from moving between two steps of the other.";
        let steps = vec![Block::Table(table), Block::Text(warning.into())];
        let title = format!("One update of `{}` is three steps", duel.element);
        slides.push(Slide::new(
            "Three steps",
            title,
            Body::Columns(source, steps),
        ));
    }
    let mut source = evidence.source_of(wording).unwrap_or_default();
    source.lines.retain(|line| line.kind == LineKind::Pointed);
    let game = Body::Scheduler(Scheduler::new(duel, source));
    slides.push(Slide::new(
        "Be the scheduler",
        "You are the scheduler",
        game,
    ));
    slides
}

/// The finding in words. Its character picture is left out where a slide draws a better one.
pub(super) fn card(finding: &Finding, evidence: &Evidence) -> Block {
    let mut wording = Wording::of(finding);
    if picture::of(finding, evidence).is_some() {
        wording.picture.clear();
    }
    Block::Finding(Box::new(wording))
}
