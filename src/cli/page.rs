//! `--html FILE`, and writing pages without harm to a user's own files.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::status::Failure;
use super::{console, files};
use crate::report::walkthrough::Walkthrough;
use crate::report::{html, printable};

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

    pub fn write(&self, walkthrough: impl FnOnce() -> Walkthrough) -> Result<(), Failure> {
        if let Some(path) = &self.html {
            files::write_atomically(path, html::page(&walkthrough()))?;
            console::eprint(&printable(&format!(
                "wrote {}: open it in a browser\n",
                path.display()
            )));
        }
        Ok(())
    }
}

/// A page replaces only an earlier page: `--html kernel.cl` must not cost the kernel.
pub fn ensure_free(path: &Path) -> Result<(), Failure> {
    const HEAD_BYTES: u64 = 512;
    let name = path.display();
    if path.is_dir() {
        return Err(format!("{name} is a folder: name a file, such as page.html").into());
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
