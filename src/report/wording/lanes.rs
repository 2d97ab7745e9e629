//! Pictures of a work-group, a character for each work-item, that stay small for any group.

use std::ops::Range;

use super::phrase::{counted, id, joined, size};
use crate::finding::LaneMap;

/// A group of up to so many rows is drawn whole.
const ROWS_SHOWN: usize = 6;
const LANES_IN_A_ROW: u32 = 32;

pub(super) fn group_size(map: &LaneMap) -> u32 {
    map.local_size.iter().product::<u64>() as u32
}

/// `work-group 1: 9 work-items`
pub(super) fn title(map: &LaneMap) -> String {
    let items = counted(group_size(map).into(), "work-item");
    let shape = match map.local_size.len() {
        1 => String::new(),
        _ => format!(" ({})", size(&map.local_size)),
    };
    let short = match map.local_size == map.enqueued_local_size {
        true => String::new(),
        false => format!(
            ", where a full group has {}",
            size(&map.enqueued_local_size)
        ),
    };
    format!("work-group {} has {items}{shape}{short}", id(&map.group))
}

/// A row for each sub-group. `mark` gives the character of a linear local ID; `remark` may add to
/// the end of the row of a sub-group, which is then never left out.
pub(super) fn by_sub_group(
    map: &LaneMap,
    mark: impl Fn(u32) -> char,
    remark: impl Fn(&Range<u32>) -> String,
) -> Vec<String> {
    let rows = chunks(group_size(map), map.sub_group_size)
        .enumerate()
        .map(|(number, lanes)| Row {
            name: format!("sub-group {number}"),
            remark: remark(&lanes),
            cells: cells(lanes, &mark),
        });
    draw(rows.collect())
}

/// For what concerns the whole work-group: its own rows if they fit, else linear local IDs.
pub(super) fn by_id(map: &LaneMap, mark: impl Fn(u32) -> char) -> Vec<String> {
    let width = match *map.local_size.as_slice() {
        [width @ 2..=32, height] if height > 1 => Some(width as u32),
        _ => None,
    };
    let rows = chunks(group_size(map), width.unwrap_or(LANES_IN_A_ROW)).map(|lanes| Row {
        name: match width {
            Some(width) => format!("local IDs (*,{})", lanes.start / width),
            None => format!("local IDs {}-{}", lanes.start, lanes.end - 1),
        },
        remark: String::new(),
        cells: cells(lanes, &mark),
    });
    draw(rows.collect())
}

fn chunks(total: u32, each: u32) -> impl Iterator<Item = Range<u32>> {
    let each = each.max(1);
    (0..total)
        .step_by(each as usize)
        .map(move |start| start..total.min(start + each))
}

/// Spaced out where there is room, and in eights where there is not.
fn cells(lanes: Range<u32>, mark: impl Fn(u32) -> char) -> String {
    let marks: Vec<char> = lanes.map(mark).collect();
    match marks.len() {
        0..=32 => joined(marks.chunks(8).map(String::from_iter), " "),
        _ => {
            let runs = marks.chunk_by(|a, b| a == b);
            let mut runs: Vec<_> = runs
                .map(|run| format!("{} x{}", run[0], run.len()))
                .collect();
            if runs.len() > 5 {
                runs.truncate(5);
                runs.push("...".to_owned());
            }
            runs.join(", ")
        }
    }
}

struct Row {
    name: String,
    cells: String,
    remark: String,
}

/// Of a long map, keeps the rows that differ from the one above, as far as there is room.
fn draw(rows: Vec<Row>) -> Vec<String> {
    let name_width = rows.iter().map(|row| row.name.len()).max().unwrap_or(0);
    let mut lines = Vec::new();
    let (mut shown, mut skipped) = (0, 0);
    for (at, row) in rows.iter().enumerate() {
        let is_new = at == 0 || row.cells != rows[at - 1].cells;
        let is_needed = rows.len() <= ROWS_SHOWN || at + 1 == rows.len() || !row.remark.is_empty();
        if !(is_needed || is_new && shown + 1 < ROWS_SHOWN) {
            skipped += 1;
            continue;
        }
        if skipped > 0 {
            let alike = rows[at - skipped - 1..at]
                .windows(2)
                .all(|pair| pair[0].cells == pair[1].cells);
            let more = counted(skipped as u64, "more row");
            lines.push(format!(
                "  ... {more}{}",
                if alike { " like that" } else { "" }
            ));
        }
        let line = format!("  {:name_width$}  [{}] {}", row.name, row.cells, row.remark);
        lines.push(line.trim_end().to_owned());
        (shown, skipped) = (shown + 1, 0);
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::super::PICTURE_WIDTH;
    use super::*;

    fn map(items: u64, sub_group_size: u32) -> LaneMap {
        LaneMap {
            group: vec![0],
            local_size: vec![items],
            enqueued_local_size: vec![items],
            sub_group_size,
        }
    }

    #[test]
    fn a_large_group_keeps_the_row_where_it_splits() {
        let picture = by_id(&map(1024, 8), |lane| if lane < 500 { 'A' } else { '.' });
        assert!(picture.len() <= 8, "{picture:#?}");
        assert!(
            picture
                .iter()
                .any(|line| line.contains("480-511") && line.contains("AAAA...."))
        );
    }

    #[test]
    fn any_pattern_fits_a_screen() {
        for sub_group_size in [1, 8, 32, 64] {
            let mark = |lane: u32| if lane.is_multiple_of(3) { 'A' } else { '.' };
            let picture = by_sub_group(&map(8192, sub_group_size), mark, |_| String::new());
            assert!(picture.len() <= 2 * ROWS_SHOWN);
            assert!(
                picture.iter().all(|line| line.len() <= PICTURE_WIDTH),
                "{picture:#?}"
            );
        }
    }
}
