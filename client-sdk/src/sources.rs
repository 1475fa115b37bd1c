//! The SDKs' own source, which the server copies into a starter. Not a public interface.

/// The files of `src`.
#[derive(rust_embed::Embed)]
#[folder = "src"]
pub struct Rust;

/// The files of the Python package.
#[derive(rust_embed::Embed)]
#[folder = "python/tenhertz"]
pub struct Python;
