//! Lessons as data: a bug, its wrong fixes and its fixes. No code here knows a lesson by name.

mod catalog;
mod folder;
mod format;
mod model;
mod played;

pub use catalog::{built_in, find};
pub use folder::Folder;
pub use format::LESSON_FILE;
pub use model::{Conditions, Lesson, Question, Role, Variant};
pub use played::{Change, DiffLine, LineKind, Played, PlayedVariant, Surprise};
