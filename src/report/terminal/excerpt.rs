//! A source line with its highlights underlined and labelled.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use colored::Color;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::text::{one_line, wrap};
use super::{Terminal, severity_color};
use crate::finding::Severity;
use crate::report::Labelled;

pub(super) const GUTTER_COLOR: Color = Color::BrightBlue;
const CUT: &str = "...";

/// Draws the excerpts of one finding, beside a gutter for line numbers.
pub(super) struct Margin {
    pub terminal: Terminal,
    pub severity: Severity,
    pub digits: usize,
}

impl Margin {
    /// `  |`, `  =` or ` -->`
    pub fn sign(&self, sign: &str) -> String {
        let indent = self.digits + usize::from(sign.len() == 1);
        format!("{:indent$}{}", "", self.terminal.paint(sign, GUTTER_COLOR))
    }

    fn room(&self) -> usize {
        self.terminal.width.saturating_sub(self.digits + 3)
    }

    /// Draws excerpts of one source line, each with whether it is the finding's own place. The
    /// line is repeated only where it has to be cut differently.
    pub fn line(&self, excerpts: &[(&Labelled, bool)]) -> String {
        let mut out = String::new();
        let mut shown = None;
        for &(labelled, is_primary) in excerpts {
            let excerpt = &labelled.excerpt;
            let (text, highlight) = fit(&excerpt.text, excerpt.highlight.clone(), self.room());
            let (source, underline) = self.underlined(excerpt.line, &text, &highlight, is_primary);
            if shown.as_ref() != Some(&text) {
                out += &format!("{source}\n");
            }
            let color = if is_primary {
                severity_color(self.severity)
            } else {
                GUTTER_COLOR
            };
            let columns = text[..highlight.start].width()..text[..highlight.end].width();
            out += &self.labelled(underline, columns, &labelled.label, color);
            shown = Some(text);
        }
        out
    }

    /// The numbered line, and the line of marks beneath it.
    fn underlined(
        &self,
        line: u32,
        text: &str,
        highlight: &Range<usize>,
        is_primary: bool,
    ) -> (String, String) {
        let kind = if is_primary {
            AnnotationKind::Primary
        } else {
            AnnotationKind::Context
        };
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        // The space gives an empty line, or a highlight at the end of one, a column to point at.
        let snippet = Snippet::source(format!("{text} "))
            .line_start(line as usize)
            .annotation(kind.span(highlight.clone()));
        let renderer = if self.terminal.color {
            Renderer::styled()
        } else {
            Renderer::plain()
        };
        let drawn = renderer.render(&[Group::with_level(level).element(snippet)]);
        let indent = self.digits - line.to_string().len();
        let mut lines = drawn
            .lines()
            .rev()
            .map(|row| format!("{:indent$}{}", "", row.trim_end()));
        let underline = lines.next().unwrap_or_default();
        (lines.next().unwrap_or_default(), underline)
    }

    /// Puts a label beside its underline, or beneath it when there is no room.
    fn labelled(
        &self,
        underline: String,
        columns: Range<usize>,
        label: &str,
        color: Color,
    ) -> String {
        let paint = |text: &str| self.terminal.paint(text, color);
        if label.is_empty() {
            return underline + "\n";
        }
        if columns.end.max(columns.start + 1) + 1 + label.width() <= self.room() {
            return format!("{underline} {}\n", paint(&one_line(label)));
        }
        let indent = columns
            .start
            .min(self.room().saturating_sub(label.width()).max(4));
        let lines = wrap(label, self.room().saturating_sub(indent)).into_iter();
        let lines =
            lines.map(|line| format!("{} {:indent$}{}\n", self.sign("|"), "", paint(&line)));
        underline + "\n" + &lines.collect::<String>()
    }
}

/// A line made printable and cut round its highlight to `room` columns, with the new highlight.
fn fit(text: &str, highlight: Range<usize>, room: usize) -> (String, Range<usize>) {
    /// annotate-snippets would cut a deeper indentation itself, and so move the columns.
    const DEEPEST_INDENT: usize = 20;
    let part = |range: Range<usize>| one_line(text.get(range).unwrap_or_default());
    let mut before = part(0..highlight.start);
    let marked = part(highlight.clone());
    let after = part(highlight.end..text.len());
    let after = after.trim_end();

    let indent = before.len() - before.trim_start_matches(' ').len();
    let excess = (before.width() + marked.width() + after.width()).saturating_sub(room);
    before.drain(
        ..excess
            .max(indent.saturating_sub(DEEPEST_INDENT))
            .min(indent),
    );

    let marked = keep_start(&marked, room.saturating_sub(2 * CUT.len()));
    let spare = room.saturating_sub(marked.width());
    let before = keep_end(&before, spare - after.width().min(spare / 2));
    let after = keep_start(after, spare.saturating_sub(before.width()));
    let highlight = before.len()..before.len() + marked.len();
    (before + &marked + &after, highlight)
}

fn keep_start(text: &str, room: usize) -> String {
    match text.width() <= room {
        true => text.to_owned(),
        false => String::from_iter(within(text.chars(), room)) + CUT,
    }
}

fn keep_end(text: &str, room: usize) -> String {
    match text.width() <= room {
        true => text.to_owned(),
        false => CUT
            .chars()
            .chain(within(text.chars().rev(), room).into_iter().rev())
            .collect(),
    }
}

/// As many characters as fit `room` beside the sign of a cut.
fn within(characters: impl Iterator<Item = char>, room: usize) -> Vec<char> {
    let mut used = CUT.len();
    let fits = |character: &char| {
        used += character.width().unwrap_or(0);
        used <= room
    };
    characters.take_while(fits).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::source::Excerpt;

    #[test]
    fn a_long_line_is_cut_round_its_highlight() {
        let text = format!("{}a[i]{}", "x + ".repeat(100), " + y".repeat(100));
        let (cut, highlight) = fit(&text, 400..404, 26);
        assert_eq!(cut, "...x + x + a[i] + y + y...");
        assert_eq!(&cut[highlight], "a[i]");
    }

    proptest! {
        #[test]
        fn any_line_fits_and_holds_no_control_character(
            parts in ["[ \ta-z\x1b\ré漢]{0,90}", "[ a-z\x07漢]{0,90}", "[ \ta-z漢]{0,90}"],
            label in "[ a-z\x1b]{0,120}",
        ) {
            let excerpt = Excerpt {
                line: 7,
                text: parts.concat(),
                highlight: parts[0].len()..parts[0].len() + parts[1].len(),
                ..Excerpt::default()
            };
            let margin = Margin { terminal: Terminal::PLAIN, severity: Severity::Error, digits: 2 };
            let drawn = margin.line(&[(&Labelled { excerpt, label }, true)]);
            prop_assert!(drawn.starts_with(" 7 |") && drawn.contains('^'), "{drawn}");
            for line in drawn.lines() {
                prop_assert!(line.width() <= 81 && !line.contains(char::is_control), "{drawn}");
            }
        }
    }
}
