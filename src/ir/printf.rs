//! The meaning of `printf` formats.

use super::Number;

/// What one work-item passes for a conversion.
#[derive(Clone, Debug)]
pub enum Value<'a> {
    Numbers(Vec<Number>),
    Text(&'a str),
}

/// Appends what `printf` prints.
pub fn format(_format: &str, _values: &[Value<'_>], _output: &mut String) {
    unimplemented!()
}
