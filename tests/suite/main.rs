//! Tests that use the product from outside. They are one binary, to link once.

pub mod support;
