//! `--html FILE` and `--step`, and writing pages without harm to a user's own files.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::status::{Failure, Status};
use super::{console, files, stepper};
use crate::lesson::{Played, Player};
use crate::report::walkthrough::Walkthrough;
use crate::report::{html, printable};
use crate::scenario::Backend;
use crate::sim::Schedule;

#[derive(clap::Args)]
#[command(next_help_heading = "Walkthrough")]
pub struct WalkthroughFlags {
    #[command(flatten)]
    page: PageFlag,
    /// Go through the walkthrough in this terminal, one key at a time
    #[arg(long, conflicts_with = "json")]
    pub step: bool,
}

impl WalkthroughFlags {
    /// See [`PageFlag::is_wanted`].
    pub fn is_wanted(&self) -> Result<bool, Failure> {
        if self.step {
            stepper::require_terminal()?;
        }
        Ok(self.page.is_wanted()? || self.step)
    }

    /// The status tells only whether the reader interrupted it.
    pub fn present(&self, walkthrough: &Walkthrough) -> Result<Status, Failure> {
        self.page.write(walkthrough)?;
        match self.step {
            true => stepper::show(walkthrough),
            false => Ok(Status::Clean),
        }
    }
}

#[derive(clap::Args)]
pub struct PageFlag {
    /// Also write a walkthrough: one page that works offline
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

impl PageFlag {
    /// Asked before the run, which then needs a trace, so that a bad path costs no waiting.
    pub fn is_wanted(&self) -> Result<bool, Failure> {
        self.html
            .as_deref()
            .map(ensure_free)
            .transpose()
            .map(|checked| checked.is_some())
    }

    pub fn write(&self, walkthrough: &Walkthrough) -> Result<(), Failure> {
        if let Some(path) = &self.html {
            files::write_atomically(path, html::page(walkthrough))?;
            console::eprint(&printable(&format!(
                "wrote {}: open it in a browser\n",
                path.display()
            )));
        }
        Ok(())
    }
}

/// Plays the first bug once more, with each work-item running alone.
pub fn of_lesson(player: &Player, played: &Played) -> Result<Walkthrough, Failure> {
    let bug = &played.variants[0];
    let mut serial = player.simulator(&bug.variant.conditions)?;
    serial.options.schedule = Schedule::Serial;
    Ok(Walkthrough::of_lesson(played, || serial.play(&bug.plan)))
}

/// A page replaces only an earlier page: `--html kernel.cl` must not cost the kernel.
pub fn ensure_free(path: &Path) -> Result<(), Failure> {
    const HEAD_BYTES: u64 = 512;
    let name = path.display();
    if path.is_dir() {
        return Err(format!("{name} is a folder: name a file, such as page.html").into());
    }
    if path
        .parent()
        .is_some_and(|folder| folder != Path::new("") && !folder.is_dir())
    {
        return Err(format!("cannot write {name}: its folder does not exist").into());
    }
    let mut head = Vec::new();
    if path.is_file() {
        let read = File::open(path).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head));
        read.map_err(|error| format!("cannot replace {name}: {}", error.kind()))?;
    }
    match head.is_empty() || String::from_utf8_lossy(&head).contains(html::SIGNATURE) {
        true => Ok(()),
        false => Err(format!(
            "{name} exists, and playground did not write it: remove it, or choose another name"
        )
        .into()),
    }
}
