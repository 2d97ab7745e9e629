//! Columns of text.

use unicode_width::UnicodeWidthStr;

use super::Terminal;
use super::text::one_line;
use crate::report::wording::phrase::shortened;

const WIDEST_CELL: usize = 32;

impl Terminal {
    /// Cells are made printable. Long ones are cut, except in the last column, which wraps.
    pub fn table<const N: usize>(
        self,
        heading: [&str; N],
        rows: impl IntoIterator<Item = [String; N]>,
    ) -> String {
        let rows: Vec<_> = std::iter::once(heading.map(String::from))
            .chain(rows)
            .collect();
        let cell = |text: &str| shortened(&one_line(text), WIDEST_CELL);
        let widest = |column: usize| rows.iter().map(|row| cell(&row[column]).width()).max();
        let widths: Vec<_> = (0..N - 1).filter_map(widest).collect();
        let mut out = String::new();
        for row in &rows {
            let padded = row.iter().zip(&widths).map(|(text, width)| {
                let text = cell(text);
                format!("{text}{:1$}  ", "", width - text.width())
            });
            let line = self.hanging(&format!("  {}", String::from_iter(padded)), &row[N - 1]);
            let line = line.trim_end();
            out += &if out.is_empty() {
                self.bold(line)
            } else {
                line.to_owned()
            };
            out.push('\n');
        }
        out
    }
}
