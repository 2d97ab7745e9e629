//! Tests that use the product from outside. They are one binary, to link once.

mod corpus;
mod explain;
mod hostile_text;
mod mutants;
#[cfg(unix)]
pub mod pty;
mod race_oracle;
mod built_ins;
mod dead_computation;
mod differential;
mod fuzz;
mod source_files;
pub mod support;
