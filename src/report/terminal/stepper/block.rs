//! The blocks of a slide as lines of text.

use textwrap::core::display_width;
use unicode_width::UnicodeWidthStr;

use super::super::text::{one_line, wrap};
use super::{Terminal, fitted, grid, lines, marked, padded};
use crate::report::walkthrough::{Bars, Block, Cell, Listing, SourceLine, Table};

/// A paragraph for each block. Neighbouring grids share one where they fit side by side.
pub(super) fn stack(terminal: Terminal, blocks: &[Block]) -> Vec<Vec<String>> {
    const GUTTER: usize = 4;
    let width = |lines: &[String]| {
        lines
            .iter()
            .map(|line| display_width(line))
            .max()
            .unwrap_or(0)
    };
    let mut paragraphs: Vec<Vec<String>> = Vec::new();
    for (at, shown) in blocks.iter().enumerate() {
        let drawn = block(terminal, shown);
        let follows_grid =
            at > 0 && matches!(blocks[at - 1..=at], [Block::Grid(_), Block::Grid(_)]);
        let fits = |left: &&mut Vec<String>| {
            follows_grid && width(left) + GUTTER + width(&drawn) <= terminal.width
        };
        match paragraphs.last_mut().filter(fits) {
            Some(left) => {
                let indent = width(left) + GUTTER;
                left.resize(left.len().max(drawn.len()), String::new());
                for (line, right) in left.iter_mut().zip(&drawn) {
                    *line = padded(line, indent) + right;
                }
            }
            None => paragraphs.push(drawn),
        }
    }
    paragraphs
}

fn block(terminal: Terminal, block: &Block) -> Vec<String> {
    match block {
        Block::Prose(text) => lines(&terminal.markdown(text)),
        Block::Text(text) => lines(&terminal.paragraph(text)),
        Block::Listing(source) => listing(terminal, source),
        Block::Grid(cells) => grid::draw(terminal, cells),
        Block::Table(cells) => table(terminal, cells),
        Block::Bars(chart) => bars(terminal, chart),
        Block::Equation(terms) => lines(&terminal.hanging("    ", &terms.join(" = "))),
        Block::Finding(wording) => lines(&terminal.wording(wording)),
        Block::Badge {
            mark,
            label,
            detail,
        } => lines(&terminal.hanging(
            &marked(terminal, *mark, &format!("{} {label}: ", mark.sign())),
            detail,
        )),
        Block::Command(typed) => typed
            .iter()
            .flat_map(|line| lines(&terminal.hanging("  $ ", line)))
            .collect(),
        Block::Break => Vec::new(),
        Block::Printed(text) => lines(&terminal.hanging("It printed: ", text)),
    }
}

fn listing(terminal: Terminal, listing: &Listing) -> Vec<String> {
    let name = terminal.bold(&fitted(&listing.name, terminal.width));
    [name]
        .into_iter()
        .chain(
            listing
                .lines
                .iter()
                .flat_map(|line| source_line(terminal, line)),
        )
        .collect()
}

/// A long line goes on in the next rows.
pub(super) fn source_line(terminal: Terminal, line: &SourceLine) -> Vec<String> {
    const MOST_ROWS: usize = 3;
    let mark = line.kind.mark();
    let lead = format!("{:>3}{} ", line.label(), line.kind.sign());
    let text = one_line(&line.text);
    let room = terminal.width.saturating_sub(lead.width());
    let indent = " ".repeat((text.len() - text.trim_start().len() + 4).min(room / 2));
    let options = textwrap::Options::new(room).subsequent_indent(&indent);
    let rows = textwrap::wrap(
        &text,
        options.word_splitter(textwrap::WordSplitter::NoHyphenation),
    );
    let row = |(at, row): (usize, &std::borrow::Cow<str>)| {
        let lead = if at == 0 {
            lead.clone()
        } else {
            " ".repeat(lead.width())
        };
        marked(terminal, mark, format!("{lead}{row}").trim_end())
    };
    rows.iter().take(MOST_ROWS).enumerate().map(row).collect()
}

pub(super) fn table(terminal: Terminal, table: &Table) -> Vec<String> {
    const GUTTER: usize = 3;
    // So that a timeline keeps its shape as rows are added.
    let narrowest = if table.timeline { 24 } else { 0 };
    let text = |cell: &Cell| match cell.label.as_str() {
        "" => format!("{} {}", cell.mark.sign(), cell.text)
            .trim()
            .to_owned(),
        label => format!("{} {} ({label})", cell.mark.sign(), cell.text)
            .trim()
            .to_owned(),
    };
    let headings: Vec<Cell> = table.headings.iter().map(Cell::new).collect();
    let rows = || [&headings].into_iter().chain(&table.rows);
    let widest = |column: usize| {
        rows()
            .map(|row| text(&row[column]).width())
            .max()
            .unwrap_or(0)
    };
    let mut widths: Vec<usize> = (0..headings.len())
        .map(|column| widest(column).max(narrowest))
        .collect();
    let room = terminal.width.saturating_sub(GUTTER * widths.len());
    while widths.iter().sum::<usize>() > room {
        widths
            .iter_mut()
            .max()
            .into_iter()
            .for_each(|widest| *widest -= 1);
    }
    let between = if table.timeline { " │ " } else { "   " };
    let draw = |row: &Vec<Cell>| {
        let cells: Vec<_> = row
            .iter()
            .zip(&widths)
            .map(|(cell, &width)| (cell.mark, wrap(&text(cell), width), width))
            .collect();
        let height = cells
            .iter()
            .map(|(_, lines, _)| lines.len())
            .max()
            .unwrap_or(0);
        let line = |at: usize| {
            let parts = cells.iter().map(|(mark, lines, width)| {
                let text = lines
                    .get(at)
                    .map_or(String::new(), |line| fitted(line, *width));
                padded(&marked(terminal, *mark, &text), *width)
            });
            format!("  {}", Vec::from_iter(parts).join(between))
                .trim_end()
                .to_owned()
        };
        Vec::from_iter((0..height).map(line))
    };
    let caption = lines(terminal.paragraph(&table.caption).trim_end());
    let top = caption
        .into_iter()
        .chain(draw(&headings))
        .map(|line| terminal.bold(&line));
    top.chain(table.rows.iter().flat_map(draw)).collect()
}

fn bars(terminal: Terminal, chart: &Bars) -> Vec<String> {
    const LONGEST: f64 = 12.0;
    let widest = chart
        .bars
        .iter()
        .map(|bar| bar.label.width())
        .max()
        .unwrap_or(0)
        .min(terminal.width / 3 + 2);
    let rows = chart.bars.iter().map(|bar| {
        let length = (chart.share(bar) * LONGEST).ceil() as usize;
        let drawn = padded(
            &marked(terminal, bar.mark, &"█".repeat(length)),
            LONGEST as usize,
        );
        let lead = format!("  {} {drawn} ", padded(&fitted(&bar.label, widest), widest));
        terminal.hanging(&lead, format!("{} {}", bar.mark.sign(), bar.text).trim())
    });
    let caption = terminal.bold(&fitted(&chart.caption, terminal.width));
    [caption]
        .into_iter()
        .chain(lines(&String::from_iter(rows)))
        .collect()
}
