//! A lesson's variant, written as the one file of its exercise.

use std::fmt::Display;
use std::path::Path;

use textwrap::{Options, WordSplitter};

use super::host_lines::Line;
use super::{Exercise, launches};
use crate::lesson::Variant;
use crate::lesson::host::commas;
use crate::scenario::{Action, Error, Files, LaunchStep, Scenario, Step, Value};

const COMMENT_WIDTH: usize = 76;
const MAX_INCLUDE_DEPTH: usize = 8;

impl Exercise {
    /// What a student starts from: the bug, and under it the task.
    pub fn starting_file(&self) -> Result<String, Error> {
        let task = self.task.split_whitespace().collect::<Vec<_>>().join(" ");
        let paragraphs = [task, self.about_the_host()];
        let text = paragraphs.join("\n\n").replace("*/", "* /");
        // A student may have to type a name such as `non-uniform-groups`.
        let whole_words = Options::new(COMMENT_WIDTH).word_splitter(WordSplitter::NoHyphenation);
        let comment = textwrap::indent(&textwrap::fill(text.trim(), whole_words), "   ");
        Ok(format!(
            "{}\n/*\n{comment}\n*/\n",
            self.file_of(self.bug())?
        ))
    }

    /// Its host lines, then its kernel with the lesson's headers written out.
    pub fn file_of(&self, variant: &Variant) -> Result<String, Error> {
        let host = &variant.scenario;
        let mut out = String::new();
        for line in &self.lines {
            for value in self.values(line, host) {
                out += format!("// {}: {value}", line.name()).trim_end();
                out.push('\n');
            }
        }
        Ok(out + &self.expanded(&Path::new(&host.folder).join(&host.program), 0)?)
    }

    fn about_the_host(&self) -> String {
        let sizes = self.host.scope().map(|scope| scope.sizes().to_vec());
        let sizes = sizes.unwrap_or_default();
        let sizes = commas(sizes.iter().map(|(name, size)| format!("{name} = {size}")));
        let mut text = match sizes.as_str() {
            "" => "It is checked with several inputs.".to_owned(),
            _ => format!("It is checked with {sizes}, and with other sizes and inputs."),
        };
        let owns = |line: &Line| line.is_about_the_launch() || *line == Line::Step;
        if let Some(launch) = launches(&self.host).next() {
            if self.lines.iter().any(owns) {
                text += " The host reads the comment lines at the top of this file.";
            } else {
                text += &format!(
                    " The launch is fixed: global size {}",
                    commas(&launch.global)
                );
                text.extend(
                    launch
                        .local
                        .iter()
                        .map(|local| format!("; local size {}", commas(local))),
                );
                text.push('.');
            }
        }
        text
    }

    fn values(&self, line: &Line, host: &Scenario) -> Vec<String> {
        let launch = launches(host).next().cloned().unwrap_or_default();
        vec![match line {
            Line::Step => return host.steps.iter().filter_map(step_keys).collect(),
            Line::Global => commas(launch.global),
            Line::Local => commas(launch.local.unwrap_or_default()),
            Line::Offset => commas(launch.offset.unwrap_or_default()),
            Line::Repeat => commas(launch.repeat),
            Line::Options => host.options.clone(),
            Line::Requires => commas(&host.requires),
            Line::Size(name) => commas(host.sizes.get(name).or(self.host.sizes.get(name))),
        }]
    }

    fn expanded(&self, path: &Path, depth: usize) -> Result<String, Error> {
        let folder = &self.lesson.folder;
        let mut out = String::new();
        for line in folder.text(&path.to_string_lossy())?.lines() {
            let name = line
                .trim()
                .strip_prefix("#include")
                .and_then(|rest| rest.split('"').nth(1));
            let header = name.map(|name| path.with_file_name(name));
            let is_ours = |header: &std::path::PathBuf| folder.has(&header.to_string_lossy());
            match header.filter(is_ours).filter(|_| depth < MAX_INCLUDE_DEPTH) {
                Some(header) => out += &self.expanded(&header, depth + 1)?,
                None => out += &format!("{line}\n"),
            }
        }
        Ok(out)
    }
}

fn quoted(text: impl Display) -> String {
    let text = text.to_string();
    match text.parse::<i64>() {
        Ok(_) => text,
        Err(_) => format!("{text:?}"),
    }
}

fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    format!("[{}]", commas(items.into_iter().map(quoted)))
}

/// A step as the keys of an inline table; `None` for one that a host line cannot hold.
fn step_keys(step: &Step) -> Option<String> {
    let queue = quoted(step.queue.as_deref().unwrap_or("main"));
    let transfer = |verb, from, to, blocking: &bool| {
        let mut keys = vec![(verb, quoted(from)), ("to", quoted(to))];
        keys.extend((!blocking).then(|| ("blocking", "false".to_owned())));
        keys
    };
    let mut keys = match &step.action {
        Action::Launch(launch) => {
            let mut keys = vec![
                ("launch", quoted(&launch.kernel)),
                ("global", list(&launch.global)),
            ];
            keys.extend(launch.local.iter().map(|sizes| ("local", list(sizes))));
            keys.extend(launch.offset.iter().map(|sizes| ("offset", list(sizes))));
            keys.extend(launch.repeat.iter().map(|turns| ("repeat", quoted(turns))));
            keys.extend(arguments(launch).map(|arguments| ("args", arguments)));
            keys
        }
        Action::Upload {
            array,
            buffer,
            blocking,
        } => transfer("upload", array, buffer, blocking),
        Action::Read {
            buffer,
            array,
            blocking,
        } => transfer("read", buffer, array, blocking),
        Action::Map {
            buffer,
            array,
            blocking,
            write,
        } => {
            let mut keys = transfer("map", buffer, array, blocking);
            keys.extend(write.then(|| ("write", "true".to_owned())));
            keys
        }
        Action::Unmap(array) => vec![("unmap", quoted(array))],
        Action::Barrier => vec![("barrier", queue.clone())],
        Action::Flush => vec![("flush", queue.clone())],
        Action::Finish => vec![("finish", queue.clone())],
        Action::Wait(events) => vec![("wait", list(events))],
        Action::Use(array) => vec![("use", quoted(array))],
        Action::Set(..) => return None,
    };
    let names_queue = matches!(
        step.action,
        Action::Barrier | Action::Flush | Action::Finish
    );
    keys.extend((step.queue.is_some() && !names_queue).then_some(("queue", queue)));
    keys.extend(step.event.iter().map(|event| ("event", quoted(event))));
    keys.extend((!step.after.is_empty()).then(|| ("after", list(&step.after))));
    Some(commas(
        keys.iter().map(|(key, value)| format!("{key} = {value}")),
    ))
}

/// A list where the launch has one, and otherwise a table.
fn arguments(launch: &LaunchStep) -> Option<String> {
    if !launch.positional.is_empty() {
        return Some(list(launch.positional.iter().filter_map(argument)));
    }
    let named = launch.args.iter();
    let named =
        named.filter_map(|(name, value)| Some(format!("{name} = {}", quoted(argument(value)?))));
    let named = commas(named);
    (!named.is_empty()).then(|| format!("{{ {named} }}"))
}

fn argument(value: &Value) -> Option<String> {
    match value {
        Value::List(numbers) => Some(commas(numbers)),
        Value::Local(count) => Some(format!("local:{count}")),
        _ => None,
    }
}
