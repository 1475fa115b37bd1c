//! This crate's own source, which `tenhertz new` copies into a starter. Not a public interface.
//!
//! Only a crate itself is sure to find its files, in a checkout and in a package alike.

/// The files of `src`.
#[derive(rust_embed::Embed)]
#[folder = "src"]
pub struct Rust;
