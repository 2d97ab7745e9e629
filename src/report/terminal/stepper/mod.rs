//! A walkthrough, one screen at a time. It takes keys and gives lines; the caller owns the terminal.

mod block;
mod grid;
mod replay;
mod scheduler;

use colored::Color;
use unicode_width::UnicodeWidthStr;

use super::Terminal;
use super::text::one_line;
use crate::report::walkthrough::{Block, Body, LineKind, Mark, Question, SourceLine, Walkthrough};
use scheduler::Game;

/// The title and a rule above the slide, and the keys below it.
const FRAME_LINES: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Forward,
    Back,
    NextSlide,
    PreviousSlide,
    First,
    Last,
    Step,
    StepBack,
    /// From 0: a vote, a work-item to move, or one to follow.
    Choose(usize),
    Undo,
    Restart,
}

pub struct Stepper<'a> {
    walkthrough: &'a Walkthrough,
    slide: usize,
    /// For each slide, so that coming back finds it as it was left.
    places: Vec<Place>,
    terminal: Terminal,
    height: usize,
}

/// Where a reader is within a slide.
#[derive(Clone, Default)]
struct Place {
    /// Counts screens, or the frames of a replay.
    at: usize,
    /// The vote, or the work-item that is followed.
    choice: Option<usize>,
    game: Game,
}

impl<'a> Stepper<'a> {
    pub fn new(walkthrough: &'a Walkthrough) -> Stepper<'a> {
        Stepper {
            walkthrough,
            slide: 0,
            places: vec![Place::default(); walkthrough.slides.len()],
            terminal: Terminal::PLAIN,
            height: 24,
        }
    }

    pub fn resize(&mut self, terminal: Terminal, height: usize) {
        (self.terminal, self.height) = (terminal, height);
    }

    fn body(&self) -> &'a Body {
        &self.walkthrough.slides[self.slide].body
    }

    fn room(&self) -> usize {
        self.height.saturating_sub(FRAME_LINES).max(1)
    }

    pub fn press(&mut self, key: Key) {
        let last = self.places.len() - 1;
        self.slide = match key {
            _ if self.press_within(key) => self.slide,
            Key::Forward | Key::NextSlide => last.min(self.slide + 1),
            Key::Back | Key::PreviousSlide => self.slide.saturating_sub(1),
            Key::First => 0,
            Key::Last => last,
            _ => self.slide,
        };
    }

    /// Whether the slide itself had a use for the key.
    fn press_within(&mut self, key: Key) -> bool {
        let (body, (screens, asking)) = (self.body(), self.screens());
        let place = &mut self.places[self.slide];
        let at = match body {
            Body::Replay(_) => place.at,
            _ => place.at.min(screens.len() - 1),
        };
        let to = match (body, key) {
            (Body::Scheduler(game), _) => return place.game.press(game, key),
            (Body::Replay(replay), Key::Forward) => {
                replay.stops.iter().copied().find(|&stop| stop > at)
            }
            (Body::Replay(replay), Key::Back) => {
                replay.stops.iter().copied().rfind(|&stop| stop < at)
            }
            (Body::Replay(replay), Key::Step) => {
                Some(at + 1).filter(|&to| to < replay.frames.len())
            }
            (Body::Replay(replay), Key::Choose(item)) if item < replay.items.len() => {
                place.choice = Some(item).filter(|&item| place.choice != Some(item));
                Some(at)
            }
            (Body::Question(_, question), Key::Choose(vote)) if vote < question.choices.len() => {
                place.choice = Some(vote);
                Some(asking)
            }
            (_, Key::Forward | Key::Step) => Some(at + 1).filter(|&to| to < screens.len()),
            (_, Key::Back | Key::StepBack) => at.checked_sub(1),
            _ => None,
        };
        to.inspect(|&to| place.at = to).is_some()
    }

    /// The screens of the slide, and how many of them come before the answer to a question.
    fn screens(&self) -> (Vec<Vec<String>>, usize) {
        let (terminal, room, place) = (self.terminal, self.room(), &self.places[self.slide]);
        let drawn = |blocks: &[Block]| block::stack(terminal, blocks);
        match self.body() {
            Body::Columns(left, right) => (closely_paged(terminal, [left, right], room), 0),
            Body::Question(context, question) => {
                let mut screens = paged(
                    [drawn(context), vec![ballot(terminal, question)]].concat(),
                    room,
                );
                let asking = screens.len();
                let outcome = vec![count_of_votes(terminal, question, place.choice)];
                screens.extend(paged([outcome, drawn(&question.answer)].concat(), room));
                (screens, asking)
            }
            Body::Replay(replay) => (
                vec![replay::draw(terminal, room, replay, place.at, place.choice)],
                0,
            ),
            Body::Scheduler(game) => (vec![place.game.draw(terminal, room, game)], 0),
        }
    }

    /// As many lines as the terminal has rows.
    pub fn lines(&self) -> Vec<String> {
        let (terminal, slide) = (self.terminal, &self.walkthrough.slides[self.slide]);
        let (mut screens, asking) = self.screens();
        let count = screens.len();
        let at = self.places[self.slide].at.min(screens.len() - 1);
        let chapters = self.walkthrough.chapters();
        let chapter = chapters
            .iter()
            .filter(|(_, first)| *first <= self.slide)
            .count();
        let route = format!(" {chapter}/{} {} ", chapters.len(), slide.chapter);
        let rule = "─".repeat(terminal.width.saturating_sub(route.width() + 2));
        let mut lines = vec![
            terminal.bold(&fitted(&slide.title, terminal.width)),
            fitted(&format!("{rule}{route}──"), terminal.width),
        ];
        lines.append(&mut screens[at]);
        lines.resize(self.room() + FRAME_LINES - 1, String::new());
        let keys = match &slide.body {
            Body::Question(_, question) if at + 1 == asking => {
                format!("1-{} vote  → reveal", question.choices.len())
            }
            Body::Replay(_) => "↓ ↑ one step  1-9 follow a work-item  → run on".into(),
            Body::Scheduler(_) => "1 2 move  u undo  r start again  → next".into(),
            _ if at + 1 < count => "→ more".into(),
            _ if self.slide + 1 < self.places.len() => "→ next".into(),
            _ => "the end".into(),
        };
        lines.push(terminal.paint(
            &fitted(&format!("{keys}  ← back  q quit"), terminal.width),
            Color::Cyan,
        ));
        lines
    }
}

/// Source gives up the lines around its marked ones, if that keeps it on one screen with its picture.
fn closely_paged(
    terminal: Terminal,
    [left, right]: [&[Block]; 2],
    room: usize,
) -> Vec<Vec<String>> {
    let is_pointed = |line: &SourceLine| line.kind == LineKind::Pointed;
    let with_context = |context: usize| {
        let cut = |block: &Block| match block {
            Block::Listing(source) if source.lines.iter().any(is_pointed) => {
                Block::Listing(source.around(context, is_pointed))
            }
            other => other.clone(),
        };
        let left = Vec::from_iter(left.iter().map(cut));
        paged(
            [block::stack(terminal, &left), block::stack(terminal, right)].concat(),
            room,
        )
    };
    let mut tries = [room, 4, 2, 1, 0].into_iter().map(with_context);
    tries
        .find(|screens| screens.len() == 1)
        .unwrap_or_else(|| with_context(room))
}

/// Breaks between paragraphs where it can. There is always one screen.
fn paged(paragraphs: Vec<Vec<String>>, room: usize) -> Vec<Vec<String>> {
    let mut screens: Vec<Vec<String>> = Vec::new();
    for part in paragraphs
        .iter()
        .flat_map(|paragraph| paragraph.chunks(room))
    {
        match screens
            .last_mut()
            .filter(|screen| screen.len() + part.len() < room)
        {
            Some(screen) => screen.extend([String::new()].iter().chain(part).cloned()),
            None => screens.push(part.to_vec()),
        }
    }
    screens.resize(screens.len().max(1), Vec::new());
    screens
}

fn ballot(terminal: Terminal, question: &Question) -> Vec<String> {
    let prompt = lines(&terminal.paragraph(&question.prompt));
    let choices = (1..)
        .zip(&question.choices)
        .map(|(number, choice)| terminal.hanging(&format!("  {number}  "), choice));
    prompt
        .iter()
        .map(|line| terminal.bold(line))
        .chain(lines(&String::from_iter(choices)))
        .collect()
}

fn count_of_votes(terminal: Terminal, question: &Question, vote: Option<usize>) -> Vec<String> {
    let said = |lead: &str, mark: Mark, choice: usize| {
        terminal.hanging(
            &marked(terminal, mark, &format!("{} {lead}: ", mark.sign())),
            &question.choices[choice],
        )
    };
    let answer = match vote {
        Some(vote) if vote == question.right => said("Your vote is right", Mark::Good, vote),
        Some(vote) => {
            said("Your vote", Mark::Fault, vote) + &said("The answer", Mark::Good, question.right)
        }
        None => said("The answer", Mark::Good, question.right),
    };
    lines(&(terminal.paragraph(&question.prompt) + &answer))
}

fn lines(text: &str) -> Vec<String> {
    text.lines().map(String::from).collect()
}

/// Printable, on one line, and at most `width` columns.
fn fitted(text: &str, width: usize) -> String {
    let mut text = one_line(text);
    if text.width() > width {
        text = text.chars().take(width).collect();
        while text.width() >= width && text.pop().is_some() {}
        text.push('…');
    }
    text
}

/// In the colour of a mark. The caller shows its sign.
fn marked(terminal: Terminal, mark: Mark, text: &str) -> String {
    match mark {
        Mark::Plain | Mark::Gap => text.to_owned(),
        Mark::Good => terminal.paint(text, Color::Green),
        Mark::Fault | Mark::Absent => terminal.paint(text, Color::BrightRed),
        Mark::Focus => terminal.paint(text, Color::BrightBlue),
        Mark::Other => terminal.paint(text, Color::Yellow),
    }
}

/// `text`, which may be coloured, with spaces after it up to `width` columns.
fn padded(text: &str, width: usize) -> String {
    let spaces = width.saturating_sub(textwrap::core::display_width(text));
    format!("{text}{:spaces$}", "")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_paragraph_is_split_only_when_it_outgrows_the_screen() {
        let screens = paged(
            vec![
                lines("a\nb"),
                lines("c"),
                lines("d\ne"),
                lines("1\n2\n3\n4\n5"),
            ],
            4,
        );
        let screens: Vec<_> = screens.iter().map(|screen| screen.join(",")).collect();
        assert_eq!(screens, ["a,b,,c", "d,e", "1,2,3,4", "5"]);
    }

    #[test]
    fn every_screen_of_every_lesson_fits_80_by_24() {
        let mut player = crate::lesson::Player::default();
        player.options.trace = true;
        for lesson in crate::lesson::built_in().unwrap() {
            let played = player.play(lesson).unwrap();
            let walkthrough =
                Walkthrough::of_lesson(&played, || played.variants[0].simulator.clone());
            let mut stepper = Stepper::new(&walkthrough);
            let mut seen = Vec::new();
            while seen != stepper.lines() {
                seen = stepper.lines();
                let fits = stepper
                    .screens()
                    .0
                    .iter()
                    .all(|screen| screen.len() <= stepper.room());
                assert!(
                    fits && seen.iter().all(|line| line.width() <= 80),
                    "{}",
                    seen.join("\n")
                );
                stepper.press(Key::Forward);
            }
            assert!(seen[23].starts_with("the end"), "{}", seen.join("\n"));
        }
    }

    #[test]
    fn wide_characters_are_cut_by_their_columns() {
        assert_eq!(fitted("行列の積\x1b", 6), "行列…");
    }
}
