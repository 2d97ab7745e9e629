//! Reads what the platform reports from inside the program's processes.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressStyle};

use super::library::MemoryFile;
use crate::cli::status::Failure;
use crate::finding::{CostlyAccess, Finding};
use crate::platform::protocol::{Entry, MOST_TRACES, Message};
use crate::sim::Trace;

pub struct Collector {
    path: PathBuf,
    log: BufReader<File>,
    /// The start of a line whose end has not been written yet.
    line: Vec<u8>,
    findings: Vec<Finding>,
    /// For each process, the places in `findings` of its own.
    places: HashMap<u32, HashMap<usize, usize>>,
    bar: Option<ProgressBar>,
    pub was_loaded: bool,
    pub launches: u64,
    /// Added up over the launches.
    pub costs: Vec<CostlyAccess>,
    /// Those of faulty launches come first.
    pub traces: Vec<(bool, Trace)>,
}

impl Collector {
    pub fn new() -> Result<Collector, Failure> {
        let MemoryFile { file, path } = MemoryFile::new()?;
        Ok(Collector {
            path,
            log: BufReader::new(file),
            line: Vec::new(),
            findings: Vec::new(),
            places: HashMap::new(),
            bar: None,
            was_loaded: false,
            launches: 0,
            costs: Vec::new(),
            traces: Vec::new(),
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Takes in what has been written since the last call.
    pub fn read(&mut self) {
        while self.log.read_until(b'\n', &mut self.line).is_ok() && self.line.ends_with(b"\n") {
            if let Ok(entry) = serde_json::from_slice(&std::mem::take(&mut self.line)) {
                self.take(entry);
            }
        }
    }

    fn take(&mut self, Entry { process, message }: Entry) {
        let places = self.places.entry(process).or_default();
        match message {
            Message::Loaded => {
                places.clear();
                self.was_loaded = true;
            }
            Message::Found(index, finding) => {
                let place = *places.entry(index).or_insert(self.findings.len());
                match self.findings.get_mut(place) {
                    Some(known) => *known = *finding,
                    None => self.findings.push(*finding),
                }
            }
            Message::Counted(index, count) => {
                if let Some(&place) = places.get(&index) {
                    self.findings[place].count = count;
                }
            }
            Message::Progress {
                kernel,
                groups_done,
                groups,
            } => {
                let bar = self.bar.get_or_insert_with(new_bar);
                bar.set_length(groups);
                bar.set_position(groups_done);
                bar.set_message(format!("{kernel:.24}"));
            }
            Message::Idle => self.wipe_bar(),
            Message::Traced { trace, faulty } => {
                let place = self
                    .traces
                    .partition_point(|(earlier, _)| *earlier >= faulty);
                self.traces.insert(place, (faulty, *trace));
                self.traces.truncate(MOST_TRACES);
            }
            Message::Launched(costs) => {
                self.launches += 1;
                self.costs = CostlyAccess::added_up(self.costs.iter().chain(&costs));
            }
        }
    }

    fn wipe_bar(&mut self) {
        if let Some(bar) = self.bar.take() {
            bar.finish_and_clear();
        }
    }

    /// One finding for each cause, whichever processes met it.
    pub fn finish(&mut self) -> Vec<Finding> {
        self.read();
        self.wipe_bar();
        let mut merged: Vec<Finding> = Vec::new();
        let mut places = HashMap::new();
        for finding in std::mem::take(&mut self.findings) {
            let place = *places.entry(finding.cause()).or_insert(merged.len());
            match merged.get_mut(place) {
                Some(known) => known.count = known.count.saturating_add(finding.count),
                None => merged.push(finding),
            }
        }
        merged
    }
}

fn new_bar() -> ProgressBar {
    // Narrow, so that the terminal's echo of Ctrl-C does not wrap the line, which could not be wiped.
    let template = "checking {msg} [{bar:20}] {percent}%; Ctrl-C stops";
    let style = ProgressStyle::with_template(template);
    let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::no_length().with_style(style.progress_chars("=> "))
}
