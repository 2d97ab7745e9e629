//! The built-in functions.

use super::builder::Builder;
use super::call::Call;
use super::error::{Error, Result};
use super::value::Value;

/// Whether a built-in has this name, in any language version, be it supported or not.
pub fn exists(name: &str) -> bool {
    names().iter().any(|known| known == name)
}

/// The names to suggest for a misspelt one.
pub fn names() -> Vec<String> {
    Vec::new()
}

/// Checks the arguments of a call and emits its instructions.
pub fn lower(_builder: &mut Builder, call: &Call<'_>) -> Result<Value> {
    Err(Error::unsupported(call.span, format!("`{}`", call.name)))
}
