//! One frame of a replay: the source line, the work-items, the variables and the memory.

use std::collections::{BTreeMap, BTreeSet};

use unicode_width::UnicodeWidthStr;

use super::block::source_line;
use super::{Terminal, fitted, marked, padded};
use crate::report::walkthrough::{Act, LineKind, Mark, Memory, Progress, Replay, SourceLine};
use crate::report::wording::phrase;

const FEWEST_SOURCE_LINES: usize = 3;

/// `followed` is the work-item whose variables are wanted; otherwise they are those of who moves.
pub(super) fn draw(
    terminal: Terminal,
    room: usize,
    replay: &Replay,
    at: usize,
    followed: Option<usize>,
) -> Vec<String> {
    let past: Vec<&Act> = replay.frames[..=at]
        .iter()
        .flat_map(|frame| &frame.acts)
        .collect();
    let now = &replay.frames[at].acts;
    let wanted = followed.or(now.first().map(|act| act.item)).unwrap_or(0);
    let act = now.iter().rfind(|act| act.item == wanted).or(now.first());
    let narration = act.map_or("Nothing has run yet.".into(), |act| {
        format!("work-item {} {}", replay.items[act.item], act.says)
    });
    let cut = if replay.cut { " of an excerpt" } else { "" };
    let narration = format!("step {at}/{}{cut}: {narration}", replay.frames.len() - 1);
    let mut state = vec![
        String::new(),
        terminal.bold(&fitted(&narration, terminal.width)),
    ];
    state.push(fitted(&variables(replay, &past, wanted), terminal.width));
    state.push(String::new());
    state.extend(work_items(terminal, replay, &past, now));
    state.push("▶ moves   … waits   ✓ done   (read)   [written]".into());
    state.push(String::new());
    let names = replay.memories.iter().map(|memory| memory.name.width());
    let name_width = names.max().unwrap_or(0).min(terminal.width / 3);
    for (index, memory) in replay.memories.iter().enumerate() {
        let name = padded(&fitted(&memory.name, name_width), name_width);
        let values = contents(
            terminal,
            terminal.width - name_width - 1,
            (index, memory),
            &past,
            now,
        );
        state.push(format!("{name} {values}"));
    }
    let mut lines = source(
        terminal,
        room.saturating_sub(state.len()).max(FEWEST_SOURCE_LINES),
        replay,
        at,
    );
    lines.append(&mut state);
    lines
}

/// `height` rows around the line of the frame.
fn source(terminal: Terminal, height: usize, replay: &Replay, at: usize) -> Vec<String> {
    let frame = &replay.frames[at.max(1)];
    let (mut rows, mut current) = (Vec::new(), 0);
    for line in &replay.files[frame.file].lines {
        let is_current = line.number == frame.line;
        if is_current {
            current = rows.len();
        }
        let kind = if is_current && at > 0 {
            LineKind::Pointed
        } else {
            line.kind
        };
        rows.extend(source_line(
            terminal,
            &SourceLine {
                kind,
                ..line.clone()
            },
        ));
    }
    let first = current
        .saturating_sub(height / 2)
        .min(rows.len().saturating_sub(height));
    rows.into_iter().skip(first).take(height).collect()
}

fn variables(replay: &Replay, past: &[&Act], item: usize) -> String {
    let mut values: Vec<&(String, String)> = Vec::new();
    for assigned in past
        .iter()
        .filter(|act| act.item == item)
        .flat_map(|act| &act.assigns)
    {
        match values.iter_mut().find(|known| known.0 == assigned.0) {
            Some(known) => *known = assigned,
            None => values.push(assigned),
        }
    }
    let values = values
        .into_iter()
        .chain(&replay.arguments)
        .map(|(name, value)| format!("{name} = {value}"));
    format!(
        "{} has {}",
        replay.items[item],
        phrase::joined(values, ", ")
    )
}

fn work_items(terminal: Terminal, replay: &Replay, past: &[&Act], now: &[Act]) -> Vec<String> {
    let movers: BTreeSet<usize> = now.iter().map(|act| act.item).collect();
    let statuses: BTreeMap<usize, Progress> =
        past.iter().map(|act| (act.item, act.status)).collect();
    let width = replay.items.iter().map(String::len).max().unwrap_or(0) + 3;
    let tile = |(item, name): (usize, &String)| {
        let (sign, mark) = match statuses.get(&item) {
            Some(Progress::Done) => ("✓", Mark::Good),
            Some(Progress::Waits) => ("…", Mark::Other),
            _ if movers.contains(&item) => ("▶", Mark::Focus),
            _ => (" ", Mark::Plain),
        };
        padded(&marked(terminal, mark, &format!("{sign}{name}")), width)
    };
    let tiles: Vec<String> = replay.items.iter().enumerate().map(tile).collect();
    tiles
        .chunks((terminal.width / width).max(1))
        .map(|row| row.concat().trim_end().to_owned())
        .collect()
}

/// As many cells as fit in `room` columns, with the first that is touched now among them.
fn contents(
    terminal: Terminal,
    room: usize,
    (index, memory): (usize, &Memory),
    past: &[&Act],
    now: &[Act],
) -> String {
    let mut values: Vec<&str> = memory
        .cells
        .iter()
        .map(|(_, value)| value.as_str())
        .collect();
    for touch in past
        .iter()
        .flat_map(|act| &act.touches)
        .filter(|touch| touch.memory == index)
    {
        values[touch.cell] = &touch.value;
    }
    let touches = now
        .iter()
        .flat_map(|act| &act.touches)
        .filter(|touch| touch.memory == index);
    let touched: BTreeMap<usize, bool> = touches.map(|touch| (touch.cell, touch.writes)).collect();
    let width = values.iter().map(|value| value.width()).max().unwrap_or(0);
    let fitting = (room.saturating_sub("from 1000000: …".len()) / (width + 2)).max(1);
    let first = touched
        .keys()
        .next()
        .map_or(0, |cell| cell / fitting * fitting);
    let cells = values
        .iter()
        .enumerate()
        .skip(first)
        .take(fitting)
        .map(|(cell, value)| match touched.get(&cell) {
            Some(true) => marked(terminal, Mark::Focus, &format!("[{value:>width$}]")),
            Some(false) => marked(terminal, Mark::Other, &format!("({value:>width$})")),
            None => format!(" {value:>width$} "),
        });
    let start = match memory.cells[first].0 {
        0 => String::new(),
        index => format!("from {index}:"),
    };
    let more = if first + fitting < values.len() {
        "…"
    } else {
        ""
    };
    format!("{start}{}{more}", String::from_iter(cells))
        .trim_end()
        .to_owned()
}
