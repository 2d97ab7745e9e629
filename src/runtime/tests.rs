//! Host programs in miniature.
