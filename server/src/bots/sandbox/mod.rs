//! Hosted bots, which run as metered WebAssembly in a process of their own.

mod source;

pub(crate) use source::{BadSource, Language, Source};
