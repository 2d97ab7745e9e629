//! A file that is written whole before it gets its name.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::{Builder, TempPath};

/// Dropping it leaves nothing. Where the system has files without names, neither does a kill.
pub struct Draft {
    pub file: File,
    /// The name that it has meanwhile, if it needs one.
    temporary: Option<TempPath>,
    path: PathBuf,
}

impl Draft {
    pub fn new(path: &Path, contents: &[u8]) -> io::Result<Draft> {
        let path = std::path::absolute(path)?;
        let (mut file, temporary) = match nameless::open(folder_of(&path)) {
            Some(file) => (file, None),
            None => {
                let named = Builder::new().make_in(folder_of(&path), |it| File::create_new(it))?;
                let (file, name) = named.into_parts();
                (file, Some(name))
            }
        };
        file.write_all(contents)?;
        file.sync_all()?;
        Ok(Draft {
            file,
            temporary,
            path,
        })
    }

    /// Fails with `AlreadyExists` if the name is taken.
    pub fn create(self) -> io::Result<()> {
        match self.temporary {
            Some(name) => Ok(name.persist_noclobber(&self.path)?),
            None => nameless::link(&self.file, &self.path),
        }
    }

    pub fn replace(self) -> io::Result<()> {
        // Only a rename replaces a file in one step.
        let link = |name: &Path| nameless::link(&self.file, name);
        let name = match self.temporary {
            Some(name) => name,
            None => (Builder::new().make_in(folder_of(&self.path), link)?).into_temp_path(),
        };
        Ok(name.persist(&self.path)?)
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

#[cfg(target_os = "linux")]
mod nameless {
    use std::ffi::CString;
    use std::os::fd::AsRawFd;
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::OpenOptionsExt;

    use libc::{AT_FDCWD, AT_SYMLINK_FOLLOW, O_TMPFILE};

    use super::{File, Path, io};

    fn descriptor(file: &File) -> String {
        format!("/proc/self/fd/{}", file.as_raw_fd())
    }

    /// `None` on a file system that has no such files, such as NFS, and without `/proc`.
    pub fn open(folder: &Path) -> Option<File> {
        let mut options = File::options();
        let file = options
            .write(true)
            .custom_flags(O_TMPFILE)
            .open(folder)
            .ok();
        file.filter(|file| Path::new(&descriptor(file)).exists())
    }

    pub fn link(file: &File, path: &Path) -> io::Result<()> {
        let from = CString::new(descriptor(file))?;
        let to = CString::new(path.as_os_str().as_bytes())?;
        let (from, to) = (from.as_ptr(), to.as_ptr());
        // SAFETY: both paths are C strings that outlive the call.
        match unsafe { libc::linkat(AT_FDCWD, from, AT_FDCWD, to, AT_SYMLINK_FOLLOW) } {
            0 => Ok(()),
            _ => Err(io::Error::last_os_error()),
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod nameless {
    use super::{File, Path, io};

    pub fn open(_: &Path) -> Option<File> {
        None
    }

    pub fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
