//! Translation units, and the platform's program binaries, which are made of them.

use std::collections::BTreeMap;
use std::io::{ErrorKind, Read};
use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use crate::frontend::{BuildOptions, Include, Includes, Unit};
use crate::source::decode;

const MAGIC: &[u8] = b"playground program, version 1\n";
const MAX_HEADER_BYTES: u64 = 64 << 20;

/// A text with all that its build depends on, so that it can be built again anywhere.
#[derive(Debug, Serialize, Deserialize)]
pub struct Source {
    pub name: String,
    pub text: String,
    pub options: String,
    /// By path: those that the program gave, and those that have been read from the disk.
    pub headers: Mutex<BTreeMap<String, String>>,
}

impl Source {
    pub fn unit<'a>(&'a self, options: &'a BuildOptions) -> Unit<'a> {
        Unit {
            name: &self.name,
            text: &self.text,
            options,
            includes: self,
        }
    }
}

impl Includes for Source {
    fn read(&self, path: &str) -> Include {
        let mut headers = self.headers.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(text) = headers.get(path.trim_start_matches("./")) {
            return Include::Found(text.clone());
        }
        // To open a pipe may take for ever.
        if std::fs::metadata(path).is_ok_and(|about| !about.is_file()) {
            return Include::Missing;
        }
        let mut bytes = Vec::new();
        let file = std::fs::File::open(path);
        match file.and_then(|file| file.take(MAX_HEADER_BYTES + 1).read_to_end(&mut bytes)) {
            Ok(len) if len as u64 > MAX_HEADER_BYTES => {
                Include::Refused(format!("it is larger than {} MiB", MAX_HEADER_BYTES >> 20))
            }
            Ok(_) => {
                let text = decode(&bytes);
                headers.insert(path.trim_start_matches("./").to_owned(), text.clone());
                Include::Found(text)
            }
            Err(error) => match error.kind() {
                ErrorKind::NotFound | ErrorKind::NotADirectory => Include::Missing,
                _ => Include::Refused(error.to_string()),
            },
        }
    }
}

/// It keeps the sources, so findings show their lines even for a program from a cache.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Binary {
    /// A `cl_program_binary_type`.
    pub kind: u32,
    pub sources: Vec<std::sync::Arc<Source>>,
}

impl Binary {
    /// Empty when there is none.
    pub fn to_bytes(&self) -> Vec<u8> {
        match serde_json::to_vec(self) {
            Ok(json) if !self.sources.is_empty() => [MAGIC, &json].concat(),
            _ => Vec::new(),
        }
    }

    /// Padding at the end is ignored, since programs often store a binary as a string.
    pub fn from_bytes(bytes: &[u8]) -> Option<Binary> {
        let json = serde_json::Deserializer::from_slice(bytes.strip_prefix(MAGIC)?);
        json.into_iter().next()?.ok()
    }
}
