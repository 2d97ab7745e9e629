//! An index worked out, over a strip of memory.

use std::collections::{BTreeMap, BTreeSet};

use super::{Picture, UNRECORDED, UNWRITTEN, arrows, gap, with_gaps};
use crate::finding::{Access, MisalignedAccess, OutOfBounds, Region, WrongResult};
use crate::ir::Space;
use crate::report::walkthrough::{Block, Cell, Grid, Mark, Row};
use crate::report::wording::phrase;
use crate::sim::{StepKind, Trace};

const CELLS: usize = 8;

/// The arithmetic of an access, above `grid`.
fn worked(access: &Access, grid: Grid) -> Vec<Block> {
    let deed = format!("For {}:", phrase::item(&access.item));
    let equations = access.indices.iter().filter_map(phrase::equal_terms);
    let mut blocks: Vec<Block> = equations.map(Block::Equation).collect();
    if !blocks.is_empty() {
        blocks.insert(0, Block::Text(deed));
    }
    blocks.push(Block::Grid(grid));
    blocks
}

fn visited_by(cell: Cell, access: &Access, names: Vec<String>) -> Cell {
    match access.kind.writes() {
        true => Cell {
            writers: arrows(names),
            ..cell
        },
        false => Cell {
            readers: arrows(names),
            ..cell
        },
    }
}

fn culprit(cell: Cell, access: &Access) -> Cell {
    visited_by(
        cell.marked(Mark::Fault),
        access,
        vec![phrase::id(&access.item.global)],
    )
}

fn this(access: &Access) -> (Mark, String) {
    (
        Mark::Fault,
        format!(
            "the {} by {}",
            phrase::noun(access.kind),
            phrase::item(&access.item)
        ),
    )
}

fn one_row(caption: String, cells: Vec<Cell>) -> Grid {
    Grid::wrapped(caption, &cells, cells.len())
}

/// For each element outside `region`, the work-items that make `access` there.
fn strays(access: &Access, region: &Region, trace: Option<&Trace>) -> BTreeMap<i128, Vec<String>> {
    let mut strays: BTreeMap<i128, Vec<String>> = BTreeMap::new();
    let Some(trace) = trace else { return strays };
    for step in trace
        .steps
        .iter()
        .filter(|step| step.line == access.location.line)
    {
        if let StepKind::Access {
            kind,
            region: at,
            offset,
            in_bounds: false,
            ..
        } = &step.kind
            && (*kind, &trace.regions[*at].region.name) == (access.kind, &region.name)
        {
            let index = offset.div_euclid(region.element_bytes.max(1) as i64);
            let names = strays.entry(index.into()).or_default();
            let name = phrase::id(&trace.items[step.item].global);
            names.extend((!names.contains(&name)).then_some(name));
        }
    }
    strays
}

pub(super) fn out_of_bounds(stray: &OutOfBounds, trace: Option<&Trace>) -> Option<Picture> {
    const OTHER_STRAYS: usize = 2;
    let access = &stray.access;
    let region = access.region.as_ref()?;
    let element = region.element_bytes.max(1);
    let (name, len, target, mut others) =
        match stray.past_array.and_then(|at| access.indices.get(at)) {
            Some(index) => (
                &index.array,
                index.bound?,
                index.value.ty.integer(index.value.bits),
                BTreeMap::new(),
            ),
            None if (0..region.bytes as i64).contains(&access.offset) => {
                return Some(straddling(access, region));
            }
            None => {
                let target = access.offset.div_euclid(element as i64).into();
                (
                    &region.name,
                    region.elements(),
                    target,
                    strays(access, region, trace),
                )
            }
        };
    others.remove(&target);
    let inside = 0..i128::from(len);
    let mut shown: BTreeSet<i128> = [0, 1, inside.end - 2, inside.end - 1].into();
    shown.retain(|at| inside.contains(at));
    shown.extend([target, if target < 0 { -1 } else { inside.end }]);
    shown.extend(others.keys().take(OTHER_STRAYS));
    let cell = |at: i128| match others.get(&at) {
        _ if at == target => culprit(Cell::new(at), access),
        Some(names) => visited_by(Cell::new(at).marked(Mark::Absent), access, names.clone()),
        None if inside.contains(&at) => Cell::new(at),
        None => Cell::new(at).marked(Mark::Absent),
    };
    let caption = format!("`{name}` has {}", phrase::counted(len, "element"));
    let grid = one_row(caption, with_gaps(&shown, cell, gap))
        .with_legend([this(access), (Mark::Absent, format!("no part of `{name}`"))]);
    Some(Picture::new("Where the index lands", worked(access, grid)))
}

/// The bytes from `start` to `end` in equal cells, those of `access` marked.
fn bytes(
    access: &Access,
    start: i64,
    end: i64,
    boundary: u64,
    outside: impl Fn(i64) -> bool,
) -> Vec<Cell> {
    const MOST: usize = 32;
    let unit = 1
        << (access.offset as u64 | access.bytes | boundary)
            .trailing_zeros()
            .min(6);
    let touched = access.offset..access.offset.saturating_add(access.bytes as i64);
    let cell = |at: i64| match Cell::new(at) {
        cell if outside(at) => cell.marked(Mark::Absent),
        cell if at == access.offset => culprit(cell, access),
        cell if touched.contains(&at) => cell.marked(Mark::Fault),
        cell => cell,
    };
    (start..end).step_by(unit).take(MOST).map(cell).collect()
}

/// An access that starts inside its region and ends outside.
fn straddling(access: &Access, region: &Region) -> Picture {
    let size = access.bytes as i64;
    let start = if access.offset >= size {
        access.offset - size
    } else {
        access.offset
    };
    let cells = bytes(access, start, access.offset + size, region.bytes, |at| {
        at >= region.bytes as i64
    });
    let caption = format!(
        "The last of the {} bytes of `{}`",
        phrase::grouped(region.bytes),
        region.name
    );
    let grid = Grid::wrapped(caption, &cells, CELLS).with_legend([
        (
            Mark::Fault,
            format!("this {} starts inside", phrase::noun(access.kind)),
        ),
        (Mark::Absent, "and ends outside".into()),
    ]);
    Picture::new("Where the access ends", worked(access, grid))
}

pub(super) fn misaligned(MisalignedAccess { access, alignment }: &MisalignedAccess) -> Picture {
    let step = (*alignment).max(1) as i64;
    let start = access.offset - access.offset.rem_euclid(step);
    let cells = bytes(
        access,
        start,
        start.saturating_add(2 * step),
        *alignment,
        |_| false,
    );
    let caption = format!("Bytes, {alignment} to a row");
    let mut grid = Grid::wrapped(caption, &cells, cells.len().div_ceil(2));
    grid.legend = vec![this(access)];
    grid.note = Some(format!("Its address must be a multiple of {alignment}."));
    Picture::new("Where the access starts", worked(access, grid))
}

/// A few indices of `len`, with `target` among them.
fn near(target: i64, len: u64) -> std::ops::Range<i64> {
    let start = target - target.rem_euclid(CELLS as i64);
    start..(len as i64).clamp(target + 1, start + CELLS as i64)
}

pub(super) fn forbidden(access: &Access) -> Option<Picture> {
    let region = access.region.as_ref()?;
    let element = region.element_bytes.max(1);
    let target = access.offset / element as i64;
    let cell = |at: i64| {
        if at == target {
            culprit(Cell::new(at), access)
        } else {
            Cell::new(at)
        }
    };
    let allowed = if access.kind.writes() {
        "read"
    } else {
        "write"
    };
    let caption = format!("A kernel may only {allowed} `{}`", region.name);
    let grid = one_row(caption, near(target, region.elements()).map(cell).collect());
    Some(Picture::new(
        "Which way the data goes",
        worked(access, grid),
    ))
}

/// What each scalar of the region holds just before `access`, as far as the trace tells, and the
/// size of a scalar.
fn contents_before(
    access: &Access,
    region: &Region,
    trace: &Trace,
) -> Option<(BTreeMap<i64, String>, u64)> {
    let own = trace
        .regions
        .iter()
        .position(|traced| traced.region == *region)?;
    let initial = (0..).zip(&trace.regions[own].initial);
    let text = |value: &Option<_>| value.as_ref().map_or(UNWRITTEN.into(), ToString::to_string);
    let mut held: BTreeMap<i64, String> = initial.map(|(at, value)| (at, text(value))).collect();
    for step in &trace.steps {
        let StepKind::Access {
            kind,
            region: at,
            offset,
            values,
            ..
        } = &step.kind
        else {
            continue;
        };
        let item = &trace.items[step.item];
        let same_copy = match region.space {
            Space::Private => *item == access.item,
            Space::Local => item.group == access.item.group,
            _ => true,
        };
        if *at != own || !same_copy {
            continue;
        }
        // The copy of a struct has no values, and leaves the contents unknown.
        let size = values.first()?.ty.size();
        if (item, *kind, *offset, step.line)
            == (
                &access.item,
                access.kind,
                access.offset,
                access.location.line,
            )
        {
            return Some((held, size));
        }
        if kind.writes() {
            held.extend((offset / size as i64..).zip(values.iter().map(ToString::to_string)));
        }
    }
    None
}

pub(super) fn unwritten(
    access: &Access,
    wholly_unwritten: bool,
    trace: Option<&Trace>,
) -> Option<Picture> {
    let region = access.region.as_ref()?;
    let whole_trace = trace.filter(|trace| !trace.cut);
    let contents = whole_trace.and_then(|trace| contents_before(access, region, trace));
    let starts_empty = matches!(region.space, Space::Private | Space::Local);
    let otherwise = match wholly_unwritten || starts_empty && contents.is_some() {
        true => UNWRITTEN,
        false => UNRECORDED,
    };
    let (held, size) = contents.unwrap_or((BTreeMap::new(), access.bytes.max(1)));
    let target = access.offset / size as i64;
    let cell = |at: i64| {
        let cell = match held.get(&at).map_or(otherwise, String::as_str) {
            _ if at == target && !held.contains_key(&at) => Cell::new(UNWRITTEN),
            UNWRITTEN => Cell::new(UNWRITTEN).marked(Mark::Absent),
            text => Cell::new(text),
        };
        if at == target {
            culprit(cell, access)
        } else {
            cell
        }
        .labelled(at)
    };
    let cells = near(target, region.bytes / size).map(cell).collect();
    let grid = one_row(
        format!("`{}`, at the moment of the read", region.name),
        cells,
    )
    .with_legend([this(access), (Mark::Absent, "never written".into())]);
    Some(Picture::new("What the read finds", worked(access, grid)))
}

pub(super) fn mismatches(result: &WrongResult) -> Picture {
    let examples = || result.examples.iter().take(CELLS / 2);
    let wanted = examples().map(|wrong| Cell::new(wrong.expected));
    let got = examples().map(|wrong| {
        Cell::new(wrong.got)
            .marked(Mark::Fault)
            .labelled(wrong.index)
    });
    let (wrong, len) = (phrase::grouped(result.wrong), phrase::grouped(result.len));
    let grid = Grid {
        caption: format!("`{}`: {wrong} of {len} are wrong", result.buffer),
        rows: vec![
            Row::new("wanted", wanted.collect()),
            Row::new("got", got.collect()),
        ],
        ..Grid::default()
    };
    Picture::new("Where the output differs", [Block::Grid(grid)])
}
