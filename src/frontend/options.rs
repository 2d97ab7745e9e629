//! What a build depends on besides its text.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standard {
    Cl10,
    Cl11,
    #[default]
    Cl12,
    Cl20,
    Cl30,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct BuildOptions {
    pub standard: Standard,
    /// Each as it follows `-D`: `NAME`, `NAME=VALUE` or `F(x)=x`.
    pub defines: Vec<String>,
    pub include_folders: Vec<String>,
    pub uniform_work_group_size: bool,
    pub single_precision_constant: bool,
    pub fast_relaxed_math: bool,
}

impl BuildOptions {
    /// Reads the option string of `clBuildProgram`. The error is the option that is not valid.
    pub fn parse(_text: &str) -> Result<BuildOptions, String> {
        unimplemented!()
    }
}

/// What the simulated device offers to the language.
#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    pub double: bool,
    pub non_uniform_groups: bool,
}

impl Default for Target {
    fn default() -> Self {
        Target {
            double: true,
            non_uniform_groups: true,
        }
    }
}

/// What reading a header gave.
pub enum Include {
    Found(String),
    Missing,
    /// It exists but cannot be used, for this reason.
    Refused(String),
}

/// Reads headers, so that the front end itself does no I/O.
pub trait Includes: Sync {
    /// `path` is the name in the directive, joined to the including file's folder or to a `-I` one.
    fn read(&self, path: &str) -> Include;
}

/// For a program that has no headers.
pub struct NoIncludes;

impl Includes for NoIncludes {
    fn read(&self, _path: &str) -> Include {
        Include::Missing
    }
}
