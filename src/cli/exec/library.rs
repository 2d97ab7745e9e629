//! The platform's shared library, and the files in memory through which programs reach `exec`.

use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd};
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::cli::status::Failure;

/// A file that other processes open through `/proc`. It ends with this process, however that ends,
/// and needs no folder that is writable, executable or has room.
pub struct MemoryFile {
    pub file: File,
    pub path: PathBuf,
}

impl MemoryFile {
    pub fn new() -> Result<MemoryFile, Failure> {
        MemoryFile::create().map_err(|error| {
            format!("cannot share a file with the program: {error}; `exec` needs /proc").into()
        })
    }

    fn create() -> io::Result<MemoryFile> {
        // SAFETY: the name is a C string.
        let file = match unsafe { libc::memfd_create(c"playground".as_ptr(), libc::MFD_CLOEXEC) } {
            -1 => return Err(io::Error::last_os_error()),
            // SAFETY: the descriptor is new, so nothing else owns it.
            descriptor => unsafe { File::from_raw_fd(descriptor) },
        };
        let process = Path::new("/proc/self").canonicalize()?;
        let path = process.join(format!("fd/{}", file.as_raw_fd()));
        Ok(MemoryFile { file, path })
    }
}

pub struct Library {
    path: PathBuf,
    _file: Option<File>,
}

impl Library {
    #[cfg(embedded_platform)]
    pub fn provide() -> Result<Library, Failure> {
        let MemoryFile { mut file, path } = MemoryFile::new()?;
        io::Write::write_all(&mut file, include_bytes!(env!("PLATFORM_LIBRARY")))
            .map_err(|error| format!("cannot unpack the OpenCL platform: {error}"))?;
        let _file = Some(file);
        Ok(Library { path, _file })
    }

    /// `cargo test` refreshes only the copy in `deps`.
    #[cfg(not(embedded_platform))]
    pub fn provide() -> Result<Library, Failure> {
        let binary = std::env::current_exe()?;
        let places = ["deps/libplayground.so", "libplayground.so"];
        let mut paths = places.iter().map(|place| binary.with_file_name(place));
        let path = paths.find(|path| path.is_file()).ok_or(
            "this build needs libplayground.so beside it: use a release build, which embeds it",
        )?;
        Ok(Library { path, _file: None })
    }

    pub fn make_only_platform(&self, command: &mut Command) {
        // ocl-icd takes a library in the first variable. The Khronos loader takes one in the
        // second, and finds no other driver, since the first names no folder.
        command.env("OCL_ICD_VENDORS", &self.path);
        command.env("OCL_ICD_FILENAMES", &self.path);
        // These choose among platforms that are now out of sight.
        command.env_remove("OCL_ICD_DEFAULT_PLATFORM");
        command.env_remove("PYOPENCL_TEST").env("PYOPENCL_CTX", "0");
    }
}
