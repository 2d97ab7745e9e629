//! Boxes in rows, with their arrows, as lines of text.

use unicode_width::UnicodeWidthStr;

use super::super::text::one_line;
use super::{Terminal, fitted, lines, marked};
use crate::report::walkthrough::{Cell, Grid, Mark, Row};

/// From the top: the writers, the box, its label and the readers.
fn tiers(cell: &Cell) -> [String; 4] {
    let arrows = |names: &[String], draw: fn(&String) -> String| {
        Vec::from_iter(names.iter().map(draw)).join(" ")
    };
    let text = if cell.text.is_empty() && cell.mark == Mark::Plain {
        "."
    } else {
        &cell.text
    };
    [
        arrows(&cell.writers, |name| format!("{name}↓")),
        format!("{text}{}", cell.mark.sign()),
        cell.label.clone(),
        arrows(&cell.readers, |name| format!("↳{name}")),
    ]
    .map(|tier| one_line(&tier))
}

pub(super) fn draw(terminal: Terminal, grid: &Grid) -> Vec<String> {
    let label_width = grid
        .rows
        .iter()
        .map(|row| row.label.width())
        .max()
        .unwrap_or(0);
    let room = terminal.width.saturating_sub(label_width + 2);
    let widest = grid.cells().flat_map(tiers).map(|tier| tier.width()).max();
    let width = widest.unwrap_or(1).min(room).max(1);
    let mut out = vec![terminal.bold(&fitted(&grid.caption, terminal.width))];
    for Row { label, cells } in &grid.rows {
        if cells.is_empty() {
            out.push(format!("{label:>label_width$}"));
        }
        for part in cells.chunks((room / (width + 2)).max(1)) {
            out.extend(row(
                terminal,
                &format!("{label:>label_width$}"),
                part,
                width,
            ));
        }
    }
    let legend = grid.legend.iter().map(|(mark, meaning)| {
        terminal.hanging(
            &marked(terminal, *mark, &format!("{} ", mark.sign())),
            meaning,
        )
    });
    let note = grid.note.iter().map(|note| terminal.paragraph(note));
    out.extend(lines(&String::from_iter(legend.chain(note))));
    out
}

fn row(terminal: Terminal, label: &str, cells: &[Cell], width: usize) -> Vec<String> {
    const BOXES: usize = 1;
    let texts: Vec<[String; 4]> = cells.iter().map(tiers).collect();
    let has_arrows = cells
        .iter()
        .any(|cell| cell.writers.len() + cell.readers.len() > 0);
    let tier = |at: usize| {
        let parts = cells.iter().zip(&texts).map(|(cell, texts)| {
            let text = fitted(&texts[at], width);
            let text = if has_arrows {
                format!("  {text:^width$}")
            } else {
                format!("  {text:>width$}")
            };
            marked(
                terminal,
                if at == BOXES { cell.mark } else { Mark::Plain },
                &text,
            )
        });
        let lead = if at == BOXES {
            label.to_owned()
        } else {
            " ".repeat(label.width())
        };
        (lead + &String::from_iter(parts)).trim_end().to_owned()
    };
    (0..4)
        .filter(|&at| texts.iter().any(|texts| !texts[at].is_empty()))
        .map(tier)
        .collect()
}
