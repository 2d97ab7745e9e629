//! Proves that an exercise tells its lesson's fixes from its bugs.

use super::{Grade, Grader, Submission};
use crate::lesson::{Role, Variant};
use crate::scenario::Error;

impl<'a> Grader<'a> {
    /// Grades each variant as a submission, and returns those whose grade does not fit their role.
    pub(in crate::lesson) fn misjudged(&self) -> Result<Vec<(&'a Variant, Grade)>, Error> {
        let mut misjudged = Vec::new();
        for variant in self.exercise.variants() {
            let text = match variant.name == self.exercise.bug().name {
                true => self.exercise.starting_file()?,
                false => self.exercise.file_of(variant)?,
            };
            let grade = self.grade(&Submission::of_text(self.exercise.file_name(), text));
            if grade.score().is_none() || grade.passed() != (variant.role == Role::Fixed) {
                misjudged.push((variant, grade));
            }
        }
        Ok(misjudged)
    }
}
