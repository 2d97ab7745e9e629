//! The contents of a buffer, cut to fit.

use colored::Color;
use unicode_width::UnicodeWidthStr;

use super::Terminal;
use super::text::one_line;
use crate::report::wording::phrase::{counted, shortened};
use crate::scenario::{Array, Output};

const MATRIX_ROWS: usize = 8;
const LIST_ROWS: usize = 3;
const EXPECTED: &str = "expected";
/// No row that fits a terminal has more cells.
const MOST_COLUMNS: usize = 64;

impl Terminal {
    /// The results among `outputs`. Where one is wrong, its wrong values are starred, and the
    /// expected ones follow.
    pub fn outputs(self, outputs: &[Output]) -> String {
        let results = outputs.iter().filter(|output| output.is_result);
        results.map(|output| self.output(output)).collect()
    }

    pub fn output(self, output: &Output) -> String {
        let name = shortened(&one_line(&output.name), 24);
        let expected = output
            .expected
            .as_ref()
            .filter(|_| output.difference().is_some());
        let name_width = name.width().max(expected.map_or(0, |_| EXPECTED.len()));
        let grid = Grid::new(output, self.width.saturating_sub(name_width + 4));
        let lead = |name: &str| format!("  {name}{:1$} ", "", name_width - name.width());
        let Some(expected) = expected else {
            return grid.draw(self, &lead(&name), &output.values, &[]);
        };
        let wrong = output
            .values
            .mismatches(expected, output.tolerance)
            .map(|wrong| wrong.index as usize);
        let wrong: Vec<_> = wrong.take_while(|&index| index < grid.end()).collect();
        grid.draw(self, &lead(&name), &output.values, &wrong)
            + &grid.draw(self, &lead(EXPECTED), expected, &[])
    }
}

/// Which values are shown, and where.
struct Grid {
    rows: usize,
    columns: usize,
    /// Values from the start of one row to the next; more than `columns` in a matrix that is cut.
    stride: usize,
    cell_width: usize,
}

impl Grid {
    fn new(output: &Output, room: usize) -> Grid {
        let stride = output.columns.map(|columns| columns.max(1) as usize);
        let mut grid = Grid {
            rows: stride.map_or(LIST_ROWS, |_| MATRIX_ROWS),
            columns: stride.map_or(MOST_COLUMNS, |stride| stride.min(MOST_COLUMNS)),
            stride: stride.unwrap_or(MOST_COLUMNS),
            cell_width: 0,
        };
        loop {
            let arrays = std::iter::once(&output.values).chain(&output.expected);
            grid.cell_width = arrays.map(|array| grid.widest(array)).max().unwrap_or(1);
            let cut = if grid.columns < grid.stride {
                " ...".len()
            } else {
                0
            };
            if grid.columns == 1 || grid.columns * (grid.cell_width + 2) + cut <= room {
                return grid;
            }
            // A list breaks at a power of two, where vectors and groups tend to end too.
            grid.columns = stride.map_or(grid.columns / 2, |_| grid.columns - 1);
            grid.stride = stride.unwrap_or(grid.columns);
        }
    }

    fn end(&self) -> usize {
        self.rows.saturating_mul(self.stride)
    }

    fn rows(&self, len: usize) -> impl Iterator<Item = std::ops::Range<usize>> {
        let starts = (0..self.end().min(len)).step_by(self.stride);
        starts.map(move |start| start..len.min(start + self.columns))
    }

    fn widest(&self, array: &Array) -> usize {
        let shown = self.rows(array.len()).flatten();
        shown
            .map(|index| array.get(index).to_string().len())
            .max()
            .unwrap_or(1)
    }

    fn draw(&self, terminal: Terminal, lead: &str, array: &Array, wrong: &[usize]) -> String {
        let cell = |index: usize| {
            let text = format!(" {:>1$}", array.get(index).to_string(), self.cell_width);
            match wrong.binary_search(&index) {
                Ok(_) => terminal.paint(&format!("{text}*"), Color::BrightRed),
                Err(_) => text + " ",
            }
        };
        let cut = if self.columns < self.stride {
            " ..."
        } else {
            ""
        };
        let rows = self
            .rows(array.len())
            .map(|row| String::from_iter(row.map(cell)) + cut);
        let mut lines: Vec<_> = rows.map(|row| row.trim_end().to_owned()).collect();
        if array.len() > self.end() || !cut.is_empty() || array.is_empty() {
            let all = counted(array.len() as u64, "value");
            lines.push(format!(" ({all} in all; --json gives every one)"));
        }
        format!(
            "{lead}{}\n",
            lines.join(&format!("\n{:1$}", "", lead.width()))
        )
    }
}
