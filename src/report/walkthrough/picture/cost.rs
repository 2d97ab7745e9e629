//! What accesses cost: by source line, and lane by lane in the costliest request.

use std::collections::{BTreeMap, BTreeSet};

use super::Picture;
use crate::finding::CostlyAccess;
use crate::ir::Space;
use crate::report::walkthrough::{Bar, Bars, Block, Cell, Grid, Mark, Row};
use crate::report::wording::phrase;

const SECTOR_BYTES: u64 = 32;
const WORD_BYTES: u64 = 4;
const BANKS: u64 = 32;
const BANKS_SHOWN: u64 = 8;
const MOST_ROWS: usize = 6;

pub fn per_line(costs: &[&CostlyAccess]) -> Option<Bars> {
    const MOST_BARS: usize = 8;
    let mut sums: BTreeMap<_, (u64, u64)> = BTreeMap::new();
    for access in costs {
        let key = (
            access.location.line,
            access.kind,
            &access.region,
            access.space == Space::Local,
        );
        let (cost, ideal) = sums.entry(key).or_default();
        (*cost, *ideal) = (*cost + access.cost, *ideal + access.ideal);
    }
    let mut sums: Vec<_> = sums.into_iter().collect();
    sums.sort_by_key(|(_, (cost, _))| std::cmp::Reverse(*cost));
    let caption = if sums.len() > MOST_BARS {
        "The costliest accesses"
    } else {
        "The cost of each access"
    };
    sums.truncate(MOST_BARS);
    sums.sort();
    let bars = sums
        .into_iter()
        .map(|((line, kind, region, is_local), (cost, ideal))| {
            let spent = phrase::counted(cost, if is_local { "pass" } else { "transaction" });
            Bar {
                label: format!("line {line}, {} of `{region}`", phrase::noun(kind)),
                value: cost as f64,
                text: if cost > ideal {
                    format!("{spent}; {} at best", phrase::grouped(ideal))
                } else {
                    spent
                },
                mark: if cost > ideal {
                    Mark::Other
                } else {
                    Mark::Good
                },
            }
        });
    (!costs.is_empty()).then(|| Bars {
        caption: caption.into(),
        bars: bars.collect(),
    })
}

/// For each word that the costliest request touches, the first lane that does.
fn words(access: &CostlyAccess) -> BTreeMap<u64, usize> {
    let lanes = access.worst_offsets.iter().enumerate().rev();
    let touched = lanes.flat_map(|(lane, offset)| {
        let last = (offset + access.bytes.max(1) - 1) / WORD_BYTES;
        (offset / WORD_BYTES..=last).map(move |word| (word, lane))
    });
    touched.collect()
}

fn lane_cell(lane: Option<&usize>) -> Cell {
    lane.map_or_else(Cell::default, |lane| Cell::new(lane).marked(Mark::Focus))
}

fn request(title: &str, access: &CostlyAccess, mut rows: Vec<Row>, unit: &str) -> Picture {
    let caption = format!(
        "One request to `{}` takes {}",
        access.region,
        phrase::counted(rows.len() as u64, unit)
    );
    if rows.len() > MOST_ROWS {
        rows.splice(MOST_ROWS - 2..rows.len() - 1, [Row::gap()]);
    }
    let grid = Grid {
        caption,
        rows,
        ..Grid::default()
    };
    let grid = grid.with_legend([(
        Mark::Focus,
        "a 4-byte word, and the lane that wants it".into(),
    )]);
    let total = per_line(&[access]).map(|bars| Bars {
        caption: "Over the launch".into(),
        ..bars
    });
    Picture::new(
        title,
        [Block::Grid(grid)]
            .into_iter()
            .chain(total.map(Block::Bars)),
    )
}

pub(super) fn sectors(access: &CostlyAccess) -> Picture {
    const WORDS: u64 = SECTOR_BYTES / WORD_BYTES;
    let words = words(access);
    let sectors: BTreeSet<u64> = words.keys().map(|word| word / WORDS).collect();
    let row = |sector: &u64| {
        let cells = (sector * WORDS..(sector + 1) * WORDS).map(|word| lane_cell(words.get(&word)));
        Row::new(format!("sector {sector}"), cells.collect())
    };
    request(
        "Whole sectors move, used or not",
        access,
        sectors.iter().map(row).collect(),
        "transaction",
    )
}

pub(super) fn banks(access: &CostlyAccess) -> Picture {
    let mut queues = vec![Vec::new(); BANKS as usize];
    for (word, lane) in words(access) {
        queues[(word % BANKS) as usize].push(lane);
    }
    let busiest = (0..BANKS)
        .rev()
        .max_by_key(|&bank| queues[bank as usize].len())
        .unwrap_or(0);
    let first = busiest / BANKS_SHOWN * BANKS_SHOWN;
    let passes = queues[busiest as usize].len();
    let row = |pass: usize| {
        let cell = |bank: u64| {
            let label = if pass + 1 == passes {
                format!("bank {bank}")
            } else {
                String::new()
            };
            lane_cell(queues[bank as usize].get(pass)).labelled(label)
        };
        Row::new(
            format!("pass {}", pass + 1),
            (first..first + BANKS_SHOWN).map(cell).collect(),
        )
    };
    request(
        "A bank serves one word at a time",
        access,
        (0..passes).map(row).collect(),
        "pass",
    )
}
