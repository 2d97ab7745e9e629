//! What `practice` says about one exercise.

use std::io;
use std::path::Path;

use colored::Color;

use super::progress::{Entry, Progress};
use super::workbook::Workbook;
use crate::cli::status::Failure;
use crate::lesson::{Exercise, Grade};
use crate::report::wording::phrase::shell_word;
use crate::report::{Terminal, printable, sections};

/// Of `printf` output; a kernel that prints from every work-item would bury its findings.
const PRINTED_LINES: usize = 40;

pub struct Screens<'a> {
    terminal: Terminal,
    progress: &'a Progress,
    exercise: &'a Exercise,
    entry: Entry,
}

impl<'a> Screens<'a> {
    pub fn new(workbook: &'a Workbook, exercise: &'a Exercise) -> Self {
        Screens {
            terminal: Terminal::of(&io::stdout()),
            progress: &workbook.progress,
            exercise,
            entry: workbook.progress.entry(&exercise.lesson.name),
        }
    }

    /// What matters most comes last, where it stays in view.
    pub fn result(&self, grade: &Grade) -> String {
        let terminal = self.terminal;
        let printed: Vec<&str> = grade.printed.lines().take(PRINTED_LINES).collect();
        let (state, color, prose) = match grade.score() {
            Some(_) if grade.passed() => (
                "passed",
                Color::BrightGreen,
                self.exercise.lesson.takeaway.as_deref(),
            ),
            Some(_) => (
                "not yet",
                Color::BrightRed,
                Some(self.exercise.task.as_str()),
            ),
            None => ("cannot be checked", Color::Yellow, None),
        };
        let status = format!(
            "{}: {} ({})\n",
            terminal.bold(&printable(&self.exercise.file_name())),
            terminal.paint(state, color),
            self.tally()
        );
        sections([
            terminal.printed(&printed.join("\n")),
            terminal.first_loss(grade),
            terminal.markdown(prose.unwrap_or_default()),
            terminal.checklist(grade) + &status,
        ])
    }

    /// For those who work without the keys.
    pub fn next_command(&self, grade: &Grade) -> String {
        let command = match self.progress.exercises.iter().find(|entry| !entry.passed) {
            _ if grade.score().is_none() => return String::new(),
            _ if !grade.passed() => "for a hint: playground practice hint".to_owned(),
            Some(open) => format!("next: playground practice {}", shell_word(&open.name)),
            None => "Every exercise is passed.".to_owned(),
        };
        self.terminal.paragraph(&command)
    }

    /// Those that have been taken.
    pub fn hints(&self) -> String {
        let hints = &self.exercise.hints;
        let taken = (1..).zip(hints).take(self.entry.hints);
        let line = |(number, hint): (usize, &String)| {
            let lead = self
                .terminal
                .bold(&format!("hint {number} of {}: ", hints.len()));
            self.terminal.hanging(&lead, hint.trim())
        };
        taken.map(line).collect()
    }

    /// In two columns, so that a whole course fits one screen.
    pub fn list(&self) -> String {
        let cell = |entry: &Entry| {
            let pointer = if entry.name == self.entry.name {
                '>'
            } else {
                ' '
            };
            let tick = if entry.passed { 'x' } else { ' ' };
            format!("{pointer} [{tick}] {}", printable(&entry.name))
        };
        let cells: Vec<String> = self.progress.exercises.iter().map(cell).collect();
        let (left, right) = cells.split_at(cells.len().div_ceil(2));
        let width = left.iter().map(String::len).max().unwrap_or(0);
        let row = |(at, first): (usize, &String)| {
            let second = right.get(at).map_or("", String::as_str);
            format!("{first:width$}    {second}").trim_end().to_owned() + "\n"
        };
        sections([
            left.iter().enumerate().map(row).collect(),
            self.tally() + "\n",
        ])
    }

    pub fn solution(&self) -> Result<String, Failure> {
        if !self.entry.passed {
            let name = &self.entry.name;
            return Err(format!("the solution of {name} shows after a pass: try a hint").into());
        }
        let fix = self.exercise.fix();
        Ok(sections([
            self.terminal
                .hanging(&self.terminal.bold("solution: "), &fix.title),
            printable(&self.exercise.file_of(fix)?),
            self.terminal.markdown(&fix.why),
        ]))
    }

    pub fn reset_question(&self) -> String {
        let file = printable(&self.exercise.file_name());
        format!("Start {file} again? A copy of your work is kept. (y/n) ")
    }

    pub fn was_reset(&self, backup: Option<&Path>) -> String {
        let mut text = format!("{} is as it was at the start.", self.exercise.file_name());
        text.extend(backup.map(|path| format!(" Your work is in {}", path.display())));
        self.terminal.paragraph(&text)
    }

    pub fn keys(&self) -> String {
        let help = if self.entry.passed {
            ("s", "solution")
        } else {
            ("h", "hint")
        };
        let keys = [
            help,
            ("n", "next"),
            ("p", "previous"),
            ("l", "list"),
            ("r", "reset"),
            ("q", "quit"),
        ];
        let keys = keys.map(|(key, meaning)| format!("{}:{meaning}", self.terminal.bold(key)));
        format!("Save to check again.  {} ", keys.join("  "))
    }

    fn tally(&self) -> String {
        format!(
            "{} of {} done",
            self.progress.passed(),
            self.progress.exercises.len()
        )
    }
}
