//! Findings and runs, put into words and shown: on a terminal, as JSON and as pages.

pub mod explain;
pub mod grade;
pub mod html;
pub mod json;
pub mod terminal;
pub mod walkthrough;
pub mod wording;

pub use terminal::{Terminal, printable, sections};
pub use wording::{Labelled, Wording};
