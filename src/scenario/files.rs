//! Where a scenario's kernels, headers and numbers come from.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::sync::Mutex;

use serde::{Deserialize, Serialize};

use super::Error;
use crate::finding::Finding;
use crate::frontend::{self, BuildOptions, Include, Includes, Target, Unit};
use crate::ir::Program;
use crate::source::decode;

const MAX_FILE_BYTES: u64 = 256 << 20;

/// The disk, or files that are part of the binary.
pub trait Files: Sync {
    fn bytes(&self, path: &str) -> io::Result<Vec<u8>>;

    /// A text file, in whichever encoding it was saved.
    fn text(&self, path: &str) -> Result<String, Error> {
        let bytes = self.bytes(path).map_err(|error| unreadable(path, &error))?;
        Ok(decode(&bytes))
    }
}

/// `name` as seen from `folder`.
pub(super) fn beside(folder: &str, name: &str) -> String {
    let path = std::path::Path::new(folder).join(name);
    path.to_string_lossy().into_owned()
}

pub(super) fn unreadable(path: &str, error: &io::Error) -> Error {
    Error::Invalid(match error.kind() {
        io::ErrorKind::NotFound => format!("cannot read {path}: there is no such file"),
        io::ErrorKind::IsADirectory => format!("cannot read {path}: it is a folder, not a file"),
        _ => format!("cannot read {path}: {error}"),
    })
}

pub struct Disk;

impl Files for Disk {
    fn bytes(&self, path: &str) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let file = std::fs::File::open(path)?;
        file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > MAX_FILE_BYTES {
            let megabytes = MAX_FILE_BYTES >> 20;
            return Err(io::Error::other(format!(
                "it is larger than {megabytes} MiB"
            )));
        }
        Ok(bytes)
    }
}

/// Headers come from the same place as the other files.
impl<F: Files + ?Sized> Includes for &F {
    fn read(&self, path: &str) -> Include {
        use io::ErrorKind::{IsADirectory, NotADirectory, NotFound};
        match self.bytes(path) {
            Ok(bytes) => Include::Found(decode(&bytes)),
            Err(error) if matches!(error.kind(), NotFound | IsADirectory | NotADirectory) => {
                Include::Missing
            }
            Err(error) => Include::Refused(error.to_string()),
        }
    }
}

/// A program's text with every header that it includes, so that each back end builds the same.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ProgramSource {
    /// The file name that findings show.
    pub name: String,
    pub text: String,
    /// As for `clBuildProgram`.
    pub options: String,
    /// The text of each header, or why it was refused, by the path that the front end asked for.
    pub headers: BTreeMap<String, Result<String, String>>,
}

impl ProgramSource {
    /// Reads the program, and builds it once to learn its headers and its kernels.
    pub fn load(
        path: &str,
        options: String,
        files: &dyn Files,
    ) -> Result<(ProgramSource, Result<Program, Vec<Finding>>), Error> {
        let mut source = ProgramSource {
            name: path.to_owned(),
            text: files.text(path)?,
            options,
            headers: BTreeMap::new(),
        };
        let recorder = Recorder {
            files,
            headers: Mutex::default(),
        };
        source.build_options()?;
        let program = source.build_with(&recorder, &Target::default());
        source.headers = recorder.headers.into_inner().unwrap_or_default();
        Ok((source, program))
    }

    pub fn build(&self, target: &Target) -> Result<Program, Vec<Finding>> {
        self.build_with(self, target)
    }

    fn build_with(
        &self,
        includes: &dyn Includes,
        target: &Target,
    ) -> Result<Program, Vec<Finding>> {
        let options = self
            .build_options()
            .map_err(|error| vec![error.into_finding()])?;
        let unit = Unit {
            name: &self.name,
            text: &self.text,
            options: &options,
            includes,
        };
        frontend::build(&[unit], target)
    }

    /// Of a program that builds: it would not without `double`.
    pub(super) fn needs_double(&self) -> bool {
        self.mentions("double")
            && self
                .build(&Target {
                    double: false,
                    ..Target::default()
                })
                .is_err()
    }

    /// The text, a header or the options hold `word`.
    pub fn mentions(&self, word: &str) -> bool {
        let mut texts = [&self.text, &self.options]
            .into_iter()
            .chain(self.headers.values().flatten());
        texts.any(|text| text.contains(word))
    }

    pub fn build_options(&self) -> Result<BuildOptions, Error> {
        BuildOptions::parse(&self.options)
            .map_err(|option| Error::Invalid(format!("`{option}` is not an OpenCL build option")))
    }
}

impl Includes for ProgramSource {
    fn read(&self, path: &str) -> Include {
        let header = self.headers.get(path).cloned();
        header.map_or(Include::Missing, |header| {
            header.map_or_else(Include::Refused, Include::Found)
        })
    }
}

struct Recorder<'a> {
    files: &'a dyn Files,
    headers: Mutex<BTreeMap<String, Result<String, String>>>,
}

impl Includes for Recorder<'_> {
    fn read(&self, path: &str) -> Include {
        let include = Includes::read(&self.files, path);
        let header = match &include {
            Include::Found(text) => Ok(text.clone()),
            Include::Refused(reason) => Err(reason.clone()),
            Include::Missing => return include,
        };
        if let Ok(mut headers) = self.headers.lock() {
            headers.insert(path.to_owned(), header);
        }
        include
    }
}
