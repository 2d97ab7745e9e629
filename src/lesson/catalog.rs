//! Finding lessons: the built-in ones, and a teacher's own.

use std::path::Path;

use super::{Folder, LESSON_FILE, Lesson};
use crate::scenario::{Error, did_you_mean};

/// In teaching order.
pub fn built_in() -> Result<Vec<Lesson>, Error> {
    let names = Folder::built_in_names().into_iter();
    let lessons = names.map(|name| Lesson::load(Folder::BuiltIn(name.to_owned())));
    let mut lessons = lessons.collect::<Result<Vec<_>, _>>()?;
    lessons.sort_by_key(|lesson| lesson.order);
    Ok(lessons)
}

/// The one that follows a built-in lesson.
pub fn after(lesson: &Lesson) -> Result<Option<Lesson>, Error> {
    let lessons = built_in()?.into_iter();
    Ok(lessons.skip_while(|it| it.folder != lesson.folder).nth(1))
}

/// A built-in lesson by its name or its number in the list, or else a teacher's by its folder or its `lesson.toml`.
pub fn find(name: &str) -> Result<Lesson, Error> {
    let names = Folder::built_in_names();
    let path = Path::new(name);
    if names.contains(name) {
        Lesson::load(Folder::BuiltIn(name.to_owned()))
    } else if path.is_dir() {
        Lesson::load(Folder::Disk(path.to_owned()))
    } else if path.ends_with(LESSON_FILE) && path.is_file() {
        let folder = path.parent().filter(|folder| *folder != Path::new(""));
        Lesson::load(Folder::Disk(folder.unwrap_or(Path::new(".")).to_owned()))
    } else if let Some(number) = name.parse().ok().filter(|n| (1..=names.len()).contains(n)) {
        Ok(built_in()?.swap_remove(number - 1))
    } else {
        let hint = did_you_mean(name, names);
        Err(format!("`{name}` is neither a lesson nor a folder: {hint}").into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_built_in_lesson_has_its_own_place() {
        let lessons = built_in().unwrap();
        assert!(!lessons.is_empty());
        assert!(lessons.is_sorted_by(|earlier, later| earlier.order < later.order));
    }
}
