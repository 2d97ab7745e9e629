//! The line of the host program that made a call, if the program was built with debug information.

use std::backtrace::Backtrace;
use std::path::Path;

use crate::source::{Excerpt, decode};

/// Slow, since it reads the debug information. Frames of libraries and system headers are skipped.
pub fn line_of(stack: &Backtrace) -> Option<Excerpt> {
    // The standard library gives frames only as text, with places as `at FILE:LINE[:COLUMN]`.
    let frames = format!("{stack:#}");
    let places = frames
        .lines()
        .filter_map(|line| line.trim_start().strip_prefix("at "));
    places.filter(|place| is_users(place)).find_map(excerpt)
}

fn is_users(place: &str) -> bool {
    !place.starts_with("/usr/include/") && !place.contains("/CL/") && !place.contains(".rs:")
}

fn excerpt(place: &str) -> Option<Excerpt> {
    let mut parts = place.split(':');
    let (path, line) = (Path::new(parts.next()?), parts.next()?.parse::<u32>().ok()?);
    let source = decode(&std::fs::read(path).ok()?);
    let text = source
        .lines()
        .nth(line.checked_sub(1)? as usize)?
        .trim_end();
    let folder = std::env::current_dir().unwrap_or_default();
    Some(Excerpt {
        file: path
            .strip_prefix(folder)
            .unwrap_or(path)
            .display()
            .to_string(),
        line,
        text: text.to_owned(),
        highlight: text.len() - text.trim_start().len()..text.len(),
        ..Excerpt::default()
    })
}
