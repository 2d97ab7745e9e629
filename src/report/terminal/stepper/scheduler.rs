//! Be the scheduler, in a terminal.

use std::collections::BTreeSet;

use super::super::text::NO_BREAK_SPACE;
use super::{Key, Terminal, block, fitted, lines, marked};
use crate::report::walkthrough::{Cell, Mark, Move, Position, Scheduler, Table};

const SIDES: [Mark; 2] = [Mark::Focus, Mark::Other];

#[derive(Clone, Default)]
pub(super) struct Game {
    /// Who moved, and how.
    history: Vec<(usize, Move)>,
    /// Indexes [`Scheduler::results`].
    found: BTreeSet<usize>,
}

impl Game {
    fn position<'a>(&self, rules: &'a Scheduler) -> &'a Position {
        &rules.states[self.history.last().map_or(0, |(_, made)| made.to)]
    }

    /// Whether the key is one of the game's.
    pub(super) fn press(&mut self, rules: &Scheduler, key: Key) -> bool {
        match key {
            Key::Choose(side) => {
                let offered = self.position(rules).moves.get(side).cloned().flatten();
                self.history.extend(offered.map(|made| (side, made)));
            }
            Key::Undo => drop(self.history.pop()),
            Key::Restart => self.history.clear(),
            _ => return false,
        }
        self.found.extend(self.position(rules).result);
        true
    }

    pub(super) fn draw(&self, terminal: Terminal, room: usize, rules: &Scheduler) -> Vec<String> {
        let mut top = lines(&terminal.paragraph(&rules.goal));
        top.extend(
            rules
                .source
                .lines
                .iter()
                .flat_map(|line| block::source_line(terminal, line)),
        );
        top.push(String::new());
        let bottom = self.status(terminal, rules);
        let mut history = block::table(terminal, &self.table(rules));
        let excess = (top.len() + history.len() + bottom.len()).saturating_sub(room);
        history.drain(1..history.len().min(1 + excess));
        [top, history, bottom].concat()
    }

    fn table(&self, rules: &Scheduler) -> Table {
        let start = vec![
            Cell::default(),
            Cell::new(&rules.states[0].value),
            Cell::default(),
        ];
        let rows = self.history.iter().map(|(side, made)| {
            let mut row = vec![
                Cell::default(),
                Cell::new(&rules.states[made.to].value),
                Cell::default(),
            ];
            row[2 * side] = Cell::new(&made.deed).marked(SIDES[*side]);
            row
        });
        let [first, second] = rules.players.clone();
        Table {
            headings: vec![first, rules.element.clone(), second],
            rows: [start].into_iter().chain(rows).collect(),
            timeline: true,
            ..Table::default()
        }
    }

    /// The moves on offer, and the results so far.
    fn status(&self, terminal: Terminal, rules: &Scheduler) -> Vec<String> {
        let position = self.position(rules);
        let mut out = vec![String::new()];
        for (side, offered) in position.moves.iter().enumerate() {
            let offer = offered.as_ref().map_or("finished".into(), |next| {
                format!("{} (line {})", next.offer, next.line)
            });
            let line = format!("  {}  {}: {offer}", side + 1, rules.players[side]);
            out.push(marked(
                terminal,
                SIDES[side],
                &fitted(&line, terminal.width),
            ));
        }
        let results = rules.results.iter().enumerate();
        let results = results.map(|(at, result)| {
            let tick = if self.found.contains(&at) { "✓" } else { " " };
            format!("[{tick}] {result}").replace(' ', NO_BREAK_SPACE)
        });
        out.push(String::new());
        out.extend(lines(&terminal.hanging(
            "Can you get each? ",
            &Vec::from_iter(results).join("   "),
        )));
        if let Some(result) = position.result {
            let outlook = match rules.results.len() - self.found.len() {
                0 => rules.moral.clone(),
                missing => format!("Undo or start again, to find {missing} more."),
            };
            let verdict = terminal.paragraph(&format!(
                "This order gives {}. {outlook}",
                rules.results[result]
            ));
            out.extend(verdict.lines().map(|line| terminal.bold(line)));
        }
        out
    }
}
