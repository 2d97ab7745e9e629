//! A student's folder: one file for each exercise, and a hidden folder with the rest.

use std::fs;
use std::path::{Path, PathBuf};

use super::progress::{PROGRESS_FILE, Progress};
use crate::cli::files::{write_atomically, write_new};
use crate::cli::status::Failure;
use crate::lesson::{self, Exercise, Folder, Grade, Grader, Lesson, Submission};
use crate::scenario::did_you_mean;

const STATE: &str = ".playground";
/// In `STATE`: copies of a teacher's own lessons, so that the folder can be handed out whole.
const LESSONS: &str = "lessons";
/// In `STATE`: what `reset` replaced.
const BACKUPS: &str = "backups";

/// The one in the current folder.
pub struct Workbook {
    /// As it was last read or written. It has at least one exercise.
    pub progress: Progress,
}

impl Workbook {
    /// Writes the files that are missing, and counts them. It replaces none.
    pub fn init(root: &Path, exercises: &[Exercise]) -> Result<usize, Failure> {
        let state = root.join(STATE);
        create_folder(&state)?;
        Progress::read(&state)?;
        let mut written = 0;
        for exercise in exercises {
            if let folder @ Folder::Disk(_) = &exercise.lesson.folder {
                let copy = state.join(LESSONS).join(&exercise.lesson.name);
                create_folder(&copy)?;
                for (name, bytes) in lesson::scaffold(Some(folder))? {
                    write_atomically(&copy.join(name), bytes)?;
                }
            }
            let path = root.join(exercise.file_name());
            written += usize::from(write_new(&path, exercise.starting_file()?.as_bytes())?);
        }
        Progress::update(&state, |progress| {
            for exercise in exercises {
                progress.entry_mut(&exercise.lesson.name);
            }
        })?;
        Ok(written)
    }

    pub fn open() -> Result<Workbook, Failure> {
        let progress = Progress::read(Path::new(STATE))?;
        if progress.exercises.is_empty() {
            let next = "run `playground practice init DIR`, and then `cd DIR`";
            return Err(format!("this folder has no {STATE}/{PROGRESS_FILE}: {next}").into());
        }
        Ok(Workbook { progress })
    }

    /// The one that is named, or else the one that was open last, or the first that is not passed.
    pub fn exercise(&self, name: Option<&str>) -> Result<Exercise, Failure> {
        let entries = &self.progress.exercises;
        let open = entries
            .iter()
            .find(|entry| !entry.passed)
            .or(entries.first());
        let name = name.or(self.progress.current.as_deref());
        let name = name
            .or(open.map(|entry| entry.name.as_str()))
            .unwrap_or_default();
        let name = name.strip_suffix(".cl").unwrap_or(name);
        if self.progress.position(name).is_none() {
            let hint = did_you_mean(name, entries.iter().map(|entry| entry.name.as_str()));
            return Err(format!("this folder has no exercise `{name}`: {hint}").into());
        }
        let copy = Path::new(STATE).join(LESSONS).join(name);
        let lesson = if copy.is_dir() {
            Lesson::load(Folder::Disk(copy))
        } else {
            lesson::find(name)
        };
        Ok(Exercise::of(lesson?)?)
    }

    /// Makes it the one that commands without a name mean.
    pub fn select(&mut self, exercise: &Exercise) -> Result<(), Failure> {
        self.update(|progress| progress.current = Some(exercise.lesson.name.clone()))
    }

    /// A pass stays, whatever becomes of the file later.
    pub fn check(&mut self, exercise: &Exercise) -> Result<Grade, Failure> {
        let grade = Grader::new(exercise, 0)?.grade(&Submission::at(&path_of(exercise)));
        self.update(|progress| progress.entry_mut(&exercise.lesson.name).passed |= grade.passed())?;
        Ok(grade)
    }

    pub fn take_hint(&mut self, exercise: &Exercise) -> Result<(), Failure> {
        self.update(|progress| {
            let entry = progress.entry_mut(&exercise.lesson.name);
            entry.hints = exercise.hints.len().min(entry.hints.saturating_add(1));
        })
    }

    /// Whether `reset` would replace something that the student wrote.
    pub fn has_work(&self, exercise: &Exercise) -> Result<bool, Failure> {
        let path = path_of(exercise);
        let start = exercise.starting_file()?;
        Ok(path.exists() && fs::read(path).map_or(true, |bytes| bytes != start.as_bytes()))
    }

    /// Writes the starting file again, and tells where the student's work was put.
    pub fn reset(&mut self, exercise: &Exercise) -> Result<Option<PathBuf>, Failure> {
        let backup = self
            .has_work(exercise)?
            .then(|| self.back_up(exercise))
            .transpose()?;
        write_atomically(&path_of(exercise), exercise.starting_file()?)?;
        self.update(|progress| {
            let entry = progress.entry_mut(&exercise.lesson.name);
            (entry.passed, entry.hints) = (false, 0);
        })?;
        Ok(backup)
    }

    fn back_up(&self, exercise: &Exercise) -> Result<PathBuf, Failure> {
        let (path, folder) = (path_of(exercise), Path::new(STATE).join(BACKUPS));
        let work =
            fs::read(&path).map_err(|error| format!("cannot read {}: {error}", path.display()))?;
        create_folder(&folder)?;
        let mut number = 1;
        loop {
            let backup = folder.join(format!("{}-{number}.cl", exercise.lesson.name));
            if write_new(&backup, &work)? {
                return Ok(backup);
            }
            number += 1;
        }
    }

    fn update(&mut self, change: impl FnOnce(&mut Progress)) -> Result<(), Failure> {
        self.progress = Progress::update(Path::new(STATE), change)?;
        Ok(())
    }
}

pub fn path_of(exercise: &Exercise) -> PathBuf {
    exercise.file_name().into()
}

fn create_folder(path: &Path) -> Result<(), Failure> {
    fs::create_dir_all(path)
        .map_err(|error| format!("cannot make the folder {}: {error}", path.display()).into())
}
