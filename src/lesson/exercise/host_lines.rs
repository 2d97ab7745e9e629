//! The comments by which a kernel file changes its host, such as `// global: rows, cols`.

use serde::Deserialize;

use super::{Exercise, launches_mut};
use crate::scenario::{
    Action, Expr, Feature, LaunchStep, Scenario, Step, Value, did_you_mean, parse_toml,
};

const MAX_LINES: usize = 64;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Line {
    Global,
    Local,
    Offset,
    Repeat,
    Options,
    Requires,
    Step,
    Size(String),
}

const LAUNCH: [Line; 4] = [Line::Global, Line::Local, Line::Offset, Line::Repeat];

impl Line {
    pub fn named(name: &str, host: &Scenario) -> Result<Line, String> {
        let others = [Line::Options, Line::Requires, Line::Step];
        let sizes = host.sizes.keys().cloned().map(Line::Size);
        let all: Vec<Line> = LAUNCH.into_iter().chain(others).chain(sizes).collect();
        let found = all.iter().find(|line| line.name() == name).cloned();
        found.ok_or_else(|| {
            let hint = did_you_mean(name, all.iter().map(Line::name));
            format!("lines: `{name}` is unknown: {hint}")
        })
    }

    pub fn name(&self) -> &str {
        match self {
            Line::Global => "global",
            Line::Local => "local",
            Line::Offset => "offset",
            Line::Repeat => "repeat",
            Line::Options => "options",
            Line::Requires => "requires",
            Line::Step => "step",
            Line::Size(name) => name,
        }
    }

    pub fn is_about_the_launch(&self) -> bool {
        LAUNCH.contains(self)
    }
}

/// What one line says.
enum Change {
    Global(Vec<Expr>),
    Local(Option<Vec<Expr>>),
    Offset(Option<Vec<Expr>>),
    Repeat(Option<Expr>),
    Options(String),
    Requires(Vec<Feature>),
    Step(Box<Step>),
    Size(String, Expr),
}

impl Exercise {
    /// The host program that a file asks for. What it does not mention stays as in the starting file.
    pub(in crate::lesson) fn host_for(&self, name: &str, text: &str) -> Result<Scenario, String> {
        let mut changes = Vec::new();
        for (number, key, value) in comments(text) {
            let Some(line) = self.honoured(key) else {
                continue;
            };
            match read(&line, value) {
                Ok(change) => changes.push(change),
                Err(_) if self.is_prose(&line, value) => {}
                Err(problem) => return Err(format!("{name}:{number}: `{key}`: {problem}")),
            }
        }
        if changes.len() > MAX_LINES {
            return Err(format!("{name} has more than {MAX_LINES} host lines"));
        }
        Ok(self.changed_by(changes))
    }

    /// Whoever may change a part of the launch may change all of it, and anyone may add options.
    fn honoured(&self, key: &str) -> Option<Line> {
        let owns_launch = self.lines.iter().any(Line::is_about_the_launch);
        let launch = LAUNCH.into_iter().filter(|_| owns_launch);
        let shown = self.lines.iter().cloned();
        let mut lines = shown.chain(launch).chain([Line::Options]);
        lines.find(|line| line.name().eq_ignore_ascii_case(key))
    }

    /// An ordinary comment may start with a key too: `// local: one tile of each input`.
    fn is_prose(&self, line: &Line, value: &str) -> bool {
        let is_word = |word: &str| word.chars().all(|c| c.is_alphabetic() || ",.-".contains(c));
        let is_size = |word: &str| self.host.sizes.contains_key(word.trim_end_matches(','));
        let words = Vec::from_iter(value.split_whitespace().take(3));
        let is_phrase = match words[..] {
            // A list of two, one of them misspelt, is no phrase.
            [first, _] if first.ends_with(',') => false,
            [first, _, ..] => !is_size(first) && words.iter().all(|word| is_word(word)),
            _ => false,
        };
        *line == Line::Options || is_phrase
    }

    fn changed_by(&self, changes: Vec<Change>) -> Scenario {
        let mut host = self.host.clone();
        let says_launch = changes
            .iter()
            .any(|change| matches!(change, Change::Global(_)));
        if self.lines.iter().any(Line::is_about_the_launch) {
            let stays = |line| !says_launch && self.lines.contains(&line);
            for launch in launches_mut(&mut host) {
                launch.local.take_if(|_| !stays(Line::Local));
                launch.offset.take_if(|_| !stays(Line::Offset));
                launch.repeat.take_if(|_| !stays(Line::Repeat));
            }
        }
        if self.lines.contains(&Line::Options) {
            host.options.clear();
        }
        if self.lines.contains(&Line::Requires) {
            host.requires.clear();
        }
        let mut steps = Vec::new();
        for change in changes {
            let mut each = |edit: &dyn Fn(&mut LaunchStep)| launches_mut(&mut host).for_each(edit);
            match change {
                Change::Global(sizes) => each(&|launch| launch.global = sizes.clone()),
                Change::Local(sizes) => each(&|launch| launch.local = sizes.clone()),
                Change::Offset(sizes) => each(&|launch| launch.offset = sizes.clone()),
                Change::Repeat(turns) => each(&|launch| launch.repeat = turns.clone()),
                Change::Options(options) => host.options += &format!(" {options}"),
                Change::Requires(features) => host.requires.extend(features),
                Change::Size(name, size) => drop(host.sizes.insert(name, size)),
                Change::Step(step) => steps.push(*step),
            }
        }
        if !steps.is_empty() {
            // A host that never looks at its result would never look too early.
            let mut uses = std::mem::take(&mut host.steps);
            uses.retain(|step| matches!(step.action, Action::Use(_)) && !steps.contains(step));
            host.steps = [steps, uses].concat();
        }
        host
    }
}

/// The line number, key and value of each `// KEY: VALUE` that is alone on a line outside functions.
/// One inside a longer `/* */` has been commented out.
fn comments(text: &str) -> Vec<(usize, &str, &str)> {
    let mut place = Place::default();
    let mut found = Vec::new();
    for (number, line) in (1..).zip(text.lines().map(str::trim)) {
        let comment = line.strip_prefix("//").or(line.strip_prefix("/*"));
        let comment = comment.filter(|_| place.depth == 0 && !place.in_comment);
        if let Some((key, value)) = comment.and_then(|comment| comment.split_once(':')) {
            let key = key.trim_start_matches(['/', '*']).trim();
            found.push((number, key, without_comment(value).trim()));
        }
        place.pass(line);
    }
    found
}

/// What is open at the start of a line.
#[derive(Default)]
struct Place {
    /// Of braces.
    depth: usize,
    in_comment: bool,
}

impl Place {
    fn pass(&mut self, line: &str) {
        let mut quote = None;
        let mut characters = line.chars().peekable();
        while let Some(character) = characters.next() {
            let mut is_before = |next: char| characters.next_if_eq(&next).is_some();
            match character {
                _ if self.in_comment => self.in_comment = !(character == '*' && is_before('/')),
                '\\' => drop(characters.next()),
                _ if quote.is_some() => quote = quote.filter(|&open| open != character),
                '"' | '\'' => quote = Some(character),
                '/' if is_before('/') => return,
                '/' => self.in_comment = is_before('*'),
                '{' => self.depth += 1,
                '}' => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
        }
    }
}

fn without_comment(text: &str) -> &str {
    let starts = ["//", "/*", "*/"].map(|sign| text.find(sign));
    &text[..starts.into_iter().flatten().min().unwrap_or(text.len())]
}

fn read(line: &Line, value: &str) -> Result<Change, String> {
    if value.replace(char::is_whitespace, "").contains("sum(") {
        return Err("`sum` is not for host lines".to_owned());
    }
    let given = Some(value).filter(|value| !matches!(*value, "" | "none" | "NULL" | "None"));
    Ok(match line {
        Line::Global => Change::Global(sizes(value)?),
        Line::Local => Change::Local(given.map(sizes).transpose()?),
        Line::Offset => Change::Offset(given.map(sizes).transpose()?),
        Line::Repeat => Change::Repeat(given.map(str::parse).transpose()?),
        Line::Options if value.starts_with('-') => Change::Options(value.to_owned()),
        Line::Options => return Err("an option starts with `-`".to_owned()),
        Line::Requires => {
            let names = given.into_iter().flat_map(|names| names.split(','));
            let features = names.map(|name| Feature::try_from(name.trim().to_owned()));
            Change::Requires(features.collect::<Result<_, _>>()?)
        }
        Line::Step => Change::Step(Box::new(step(value)?)),
        Line::Size(name) => Change::Size(name.clone(), value.parse()?),
    })
}

/// Also as C writes them, `{8, 8};`, and as reports do, `8x8`.
fn sizes(text: &str) -> Result<Vec<Expr>, String> {
    let text = text.trim_end_matches(';');
    let braced = text
        .strip_prefix('{')
        .and_then(|rest| rest.strip_suffix('}'));
    let is_count = |side: &str| side.trim().parse::<u64>().is_ok_and(|count| count > 0);
    match text.split(['x', '×']).all(is_count) {
        true => Expr::parse_list(&text.replace(['x', '×'], ",")),
        false => Expr::parse_list(braced.unwrap_or(text)),
    }
}

fn step(keys: &str) -> Result<Step, String> {
    #[derive(Deserialize)]
    struct Document {
        step: Step,
    }
    let document = parse_toml::<Document>("", &format!("step = {{ {keys} }}"));
    let step = document
        .map_err(|error| without_place(&error.to_string()))?
        .step;
    let is_plain = |value: &Value| matches!(value, Value::List(_) | Value::Local(_));
    match &step.action {
        Action::Set(..) => Err("`set` would let the host write the answer".to_owned()),
        Action::Launch(launch) if !launch.args.values().chain(&launch.positional).all(is_plain) => {
            Err("an argument is a buffer's name, a number or `local:N`".to_owned())
        }
        _ => Ok(step),
    }
}

/// A TOML error starts with its place and ends with its line, and neither is the student's.
fn without_place(error: &str) -> String {
    let first = error.lines().next().unwrap_or_default();
    first
        .split_once(": ")
        .map_or(first, |(_, problem)| problem)
        .to_owned()
}
