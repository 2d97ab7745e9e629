//! Tests that use the product from outside. They are one binary, to link once.

mod corpus;
mod explain;
mod hostile_text;
mod mutants;
#[cfg(unix)]
pub mod pty;
mod race_oracle;
pub mod support;
