//! A variant's outputs. Small ones are shown whole, and large ones by where they are wrong.

use super::Terminal;
use crate::report::wording::phrase::{agreeing, grouped, joined, span};
use crate::scenario::Output;

const MOST_VALUES: usize = 36;
const MOST_COLUMNS: u64 = 12;
const MOST_INLINE: usize = 4;
const MAP_COLUMNS: usize = 56;
const MAP_LINES: usize = 8;

impl Terminal {
    pub(super) fn result(self, output: &Output) -> String {
        let len = output.values.len();
        let is_small = len <= MOST_VALUES && output.columns.is_none_or(|n| n <= MOST_COLUMNS);
        if is_small || output.expected.is_none() {
            return self.output(output);
        }
        let (name, all) = (&output.name, grouped(len as u64));
        let Some(difference) = output.difference() else {
            return self.hanging("  ", &format!("all {all} values of `{name}` are right"));
        };
        let (wrong, first) = (difference.wrong, &difference.examples[0]);
        let (index, got, expected) = (first.index, first.got, first.expected);
        let example = match output.values.numbers().all(|value| value == got) {
            true => format!("every value is {got}"),
            false => format!("{name}[{index}] is {got}, not {expected}"),
        };
        let (wrong, are) = (grouped(wrong), agreeing(wrong, "is", "are"));
        let text = format!("{wrong} of the {all} values of `{name}` {are} wrong: {example}");
        self.hanging("  ", &text) + &map(output).unwrap_or_default()
    }
}

/// The outputs of which something is expected; or else every result.
pub(super) fn judged(outputs: &[Output]) -> Vec<&Output> {
    let any_expected = outputs.iter().any(|output| output.expected.is_some());
    let matters = |output: &&Output| match any_expected {
        true => output.expected.is_some(),
        false => output.is_result,
    };
    outputs.iter().filter(matters).collect()
}

pub(super) fn alike(some: &[&Output], others: &[&Output]) -> bool {
    let same = |(a, b): (&&Output, &&Output)| a.name == b.name && a.values == b.values;
    !some.is_empty() && some.len() == others.len() && some.iter().zip(others).all(same)
}

/// `c = 48 54 60`, where that is all there is.
pub(super) fn inline(outputs: &[&Output]) -> Option<String> {
    let [Output { name, values, .. }] = outputs else {
        return None;
    };
    (values.len() <= MOST_INLINE).then(|| format!("{name} = {}", joined(values.numbers(), " ")))
}

/// One sign for each cell, with rows that look alike drawn once.
fn map(output: &Output) -> Option<String> {
    let len = output.values.len();
    let columns = output.columns.map_or(len, |n| n.max(1) as usize);
    if columns > MAP_COLUMNS {
        return None;
    }
    let mut cells = vec!['.'; len];
    let expected = output.expected.as_ref()?;
    for mismatch in output.values.mismatches(expected, output.tolerance) {
        cells[mismatch.index as usize] = 'x';
    }
    let rows = Vec::from_iter((0..).zip(cells.chunks(columns)));
    let line = |alike: &[(i64, &[char])]| {
        let (first, last) = (alike[0].0, alike[alike.len() - 1].0);
        let noun = agreeing(alike.len() as u64, "row", "rows");
        let label = match output.columns {
            Some(_) => format!("{noun} {}", span(first, last)),
            None => "x is wrong".to_owned(),
        };
        format!("    {}  {label}\n", String::from_iter(alike[0].1))
    };
    let lines = Vec::from_iter(rows.chunk_by(|a, b| a.1 == b.1).map(line));
    let key = output.columns.map(|_| "    x is a wrong cell\n");
    (lines.len() <= MAP_LINES && cells.contains(&'.'))
        .then(|| lines.concat() + key.unwrap_or_default())
}
