//! Lessons, practice and grading.
