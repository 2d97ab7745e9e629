//! A trace as frames to step through, forward and back.

mod view;

use std::collections::BTreeSet;

use serde::Serialize;

use super::{Cell, Evidence, Grid, Listing, Row, picture};
use crate::finding::{Finding, WorkItem};
use crate::ir::{Number, Space};
use crate::report::wording::phrase;
use crate::sim::{Step, StepKind, Trace};
use view::{View, vector};

const MOST_ITEMS: usize = 32;
const MOST_FRAMES: usize = 1500;
/// The main key pauses at no more frames than this.
const MOST_STOPS: usize = 8;

#[derive(Clone, Debug, Serialize)]
pub struct Replay {
    #[serde(skip)]
    pub files: Vec<Listing>,
    pub items: Vec<String>,
    #[serde(skip)]
    pub item_columns: usize,
    /// The scalar arguments, which every work-item sees.
    #[serde(skip)]
    pub arguments: Vec<(String, String)>,
    pub memories: Vec<Memory>,
    /// The first is empty: nothing has run.
    pub frames: Vec<Frame>,
    /// The frames that a presenter pauses at, in order, from the first to the last.
    pub stops: Vec<usize>,
    /// Work-items or steps were left out.
    #[serde(skip)]
    pub cut: bool,
}

/// The cells of one allocation that are in view.
#[derive(Clone, Debug, Serialize)]
pub struct Memory {
    pub name: String,
    pub columns: usize,
    /// The index and the first contents of each.
    pub cells: Vec<(i64, String)>,
}

impl Memory {
    /// The cells as they are before the launch.
    pub fn grid(&self) -> Grid {
        let in_a_run = self.cells.windows(2).all(|pair| pair[0].0 + 1 == pair[1].0);
        let cell = |(index, value): &(i64, String)| match in_a_run {
            true => Cell::new(value),
            false => Cell::new(value).labelled(index),
        };
        let row = |cells: &[(i64, String)]| {
            let start = if in_a_run {
                format!("[{}]", cells[0].0)
            } else {
                String::new()
            };
            Row::new(start, cells.iter().map(cell).collect())
        };
        Grid {
            caption: self.name.clone(),
            rows: self.cells.chunks(self.columns).map(row).collect(),
            ..Grid::default()
        }
    }
}

/// What some work-items do together.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Frame {
    /// Indexes [`Replay::files`].
    pub file: usize,
    pub line: u32,
    pub acts: Vec<Act>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Act {
    /// Indexes [`Replay::items`].
    pub item: usize,
    /// "reads left[0]: 1"
    pub says: String,
    pub status: Progress,
    pub assigns: Option<(String, String)>,
    pub touches: Vec<Touch>,
}

/// Where a work-item stands after an act.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Progress {
    #[default]
    Runs,
    Waits,
    Done,
}

#[derive(Clone, Debug, Serialize)]
pub struct Touch {
    pub memory: usize,
    pub cell: usize,
    /// What the cell holds afterwards.
    pub value: String,
    pub writes: bool,
}

impl Replay {
    /// `None` when the trace holds no step. The findings say which work-items and lines matter most.
    pub fn new(trace: &Trace, evidence: &Evidence) -> Option<Replay> {
        let findings = evidence.findings;
        let shown = shown_items(trace, findings);
        let steps: Vec<&Step> = (trace.steps.iter())
            .filter(|step| shown.contains(&step.item))
            .collect();
        let together = |a: &&Step, b: &&Step| (a.tick, a.file, a.line) == (b.tick, b.file, b.line);
        let mut ticks: Vec<&[&Step]> = steps.chunk_by(together).collect();
        drop_idle_starts(&mut ticks);
        let cut = trace.cut || shown.len() < trace.items.len() || ticks.len() > MOST_FRAMES;
        ticks.truncate(MOST_FRAMES);
        ticks.first()?;

        let view = View::new(trace, shown, &ticks);
        let frames = ticks.iter().map(|tick| Frame {
            file: tick[0].file,
            line: tick[0].line,
            acts: tick.iter().map(|step| view.act(step)).collect(),
        });
        let frames: Vec<Frame> = std::iter::once(Frame::default()).chain(frames).collect();
        let argument = |(name, values): &(String, Vec<Number>)| (name.clone(), vector(values));
        Some(Replay {
            files: visited_source(trace, &frames),
            items: view
                .shown
                .iter()
                .map(|&at| phrase::id(&trace.items[at].global))
                .collect(),
            item_columns: picture::item_columns(&trace.range),
            arguments: trace.scalars.iter().map(argument).collect(),
            memories: view.memories(evidence),
            stops: stops(&ticks, findings),
            frames,
            cut,
        })
    }
}

/// Indexes into the trace's items: those of the findings first, then their neighbours.
fn shown_items(trace: &Trace, findings: &[Finding]) -> Vec<usize> {
    let involved: Vec<&WorkItem> = findings.iter().flat_map(super::fault::culprits).collect();
    let mut shown: Vec<usize> = (0..trace.items.len()).collect();
    shown.sort_by_key(|&at| {
        let item = &trace.items[at];
        let same_group = involved.iter().filter(|other| other.group == item.group);
        let distance = same_group.map(|other| other.lane.abs_diff(item.lane)).min();
        distance.unwrap_or(u32::MAX)
    });
    // Each group has its own local memory, and there is no room for every copy.
    if trace
        .regions
        .iter()
        .any(|traced| traced.region.space == Space::Local)
    {
        let first = shown.first().map(|&at| &trace.items[at]);
        let hosts: Vec<&WorkItem> = involved.iter().copied().take(2).chain(first).collect();
        shown.retain(|&at| hosts.iter().any(|host| host.group == trace.items[at].group));
    }
    shown.truncate(MOST_ITEMS);
    shown.sort_by_key(|&at| trace.items[at].global.iter().rev().collect::<Vec<_>>());
    shown
}

/// The start of a statement needs no frame of its own when the next frame is on its line.
fn drop_idle_starts(ticks: &mut Vec<&[&Step]>) {
    ticks.dedup_by(|next, start| {
        let idle = start.iter().all(|step| step.kind == StepKind::Statement);
        let place = |step: &Step| (step.item, step.file, step.line);
        let redundant = idle && place(start[0]) == place(next[0]);
        if redundant {
            *start = next;
        }
        redundant
    });
}

/// Pauses where a faulty line first touches memory, at barriers, and where work-items finish.
fn stops(ticks: &[&[&Step]], findings: &[Finding]) -> Vec<usize> {
    let places = findings.iter().filter_map(|found| found.location.as_ref());
    let mut faulty_lines: BTreeSet<u32> = places.map(|place| place.line).collect();
    let mut stops = vec![0];
    for (frame, tick) in (1..).zip(ticks) {
        let pauses = tick.iter().any(|step| match step.kind {
            StepKind::Access {
                kind, in_bounds, ..
            } => (kind.writes() || !in_bounds) && faulty_lines.remove(&step.line),
            StepKind::Arrived { .. } | StepKind::Finished => true,
            _ => false,
        });
        if pauses && stops.len() < MOST_STOPS && frame < ticks.len() {
            stops.push(frame);
        }
    }
    stops.push(ticks.len());
    stops
}

/// Each file, cut to the stretches that the frames visit.
fn visited_source(trace: &Trace, frames: &[Frame]) -> Vec<Listing> {
    const CONTEXT: usize = 6;
    let visited: BTreeSet<_> = frames[1..].iter().map(|f| (f.file, f.line)).collect();
    let files = trace.files.iter().enumerate();
    let listings = files.map(|(index, file)| {
        let whole = Listing::whole(&file.name, &file.text);
        whole.around(CONTEXT, |line| visited.contains(&(index, line.number)))
    });
    listings.collect()
}
