//! Reading and writing users' files.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use super::status::Failure;
use crate::scenario::{Disk, Files};

/// A text file, in whichever encoding it was saved. `&Disk` also reads headers for the front end.
pub fn read_text(path: &Path) -> Result<String, Failure> {
    Ok(Disk.text(&path.to_string_lossy())?)
}

/// Replaces a file whole or not at all, so that a kill or a full disk leaves no half of one.
pub fn write_atomically(path: &Path, contents: impl AsRef<[u8]>) -> Result<(), Failure> {
    replace(path, contents.as_ref()).map_err(|error| {
        let cause = match error.kind() {
            io::ErrorKind::NotFound => "its folder does not exist".to_owned(),
            kind => kind.to_string(),
        };
        Failure(format!("cannot write {}: {cause}", path.display()))
    })
}

fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    if existing
        .as_ref()
        .is_some_and(|existing| !existing.is_file())
    {
        // A pipe or a device, such as /dev/stdout, cannot be replaced.
        return fs::write(path, contents);
    }
    // Following a link keeps the link.
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut file = builder.tempfile_in(path.parent().unwrap_or(&path))?;
    if let Some(existing) = existing {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.write_all(contents)?;
    file.as_file().sync_all()?;
    file.persist(&path).map(drop).map_err(|error| error.error)
}
