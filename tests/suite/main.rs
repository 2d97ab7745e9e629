//! Tests that use the product from outside. They are one binary, to link once.

#[cfg(unix)]
pub mod pty;
pub mod support;
