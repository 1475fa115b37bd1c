//! Hosted bots: source that is played in metered WebAssembly, in a process of its own.
//!
//! The match runner holds a [`SandboxedBot`] for each seat. Those of one match share a [`Sandbox`],
//! whose process runs `serve`. `docs/sandbox.md` gives the rules and the limits.

#[cfg_attr(not(feature = "hosting"), allow(dead_code, reason = "`serve` applies the limits"))]
mod bank;
mod bot;
#[cfg(feature = "hosting")]
mod compiler;
mod neutral;
mod process;
mod report;
pub(crate) mod runtimes;
#[cfg(feature = "hosting")]
mod serve;
mod source;
mod wire;

use std::{env, path::PathBuf, sync::Arc, time::Duration};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

pub(crate) use bank::FUEL_PER_TICK;
pub(super) use bot::SandboxedBot;
pub(crate) use process::Sandbox;
pub(crate) use report::{Failure, Report};
#[cfg(feature = "hosting")]
pub(crate) use serve::serve;
pub use source::is_submission;
pub(crate) use source::{BadSource, Language, Source};

/// An interpreter, as a WebAssembly component.
pub(crate) struct Runtime {
    pub hash: String,
    pub data: Vec<u8>,
}

impl Runtime {
    pub fn new(data: Vec<u8>) -> Self {
        Self { hash: hash(&data), data }
    }
}

/// All that is needed to run a bot.
pub(crate) struct Program {
    pub source: Source,
    /// A `.wasm` has none.
    pub runtime: Option<Arc<Runtime>>,
}

impl Program {
    /// What is to be compiled.
    fn wasm(&self) -> &[u8] {
        match &self.runtime {
            Some(runtime) => &runtime.data,
            None => self.source.files.get("bot.wasm").map_or(&[], Vec::as_slice),
        }
    }

    fn hash(&self) -> String {
        self.runtime.as_ref().map_or_else(|| hash(self.wasm()), |runtime| runtime.hash.clone())
    }
}

fn hash(data: &[u8]) -> String {
    hex::encode(Sha256::digest(data))
}

/// How a sandbox process runs. None of it changes a bot's fuel. The default is a server's.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Settings {
    /// Whether it has the lowest priority.
    pub is_background: bool,
    /// The processor time that compiling a `.wasm` may take.
    pub compile_time: Duration,
    /// How much of a bot's output is kept for each match.
    pub output_bytes: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self { is_background: true, compile_time: Duration::from_secs(30), output_bytes: 64 << 10 }
    }
}

#[derive(Debug, thiserror::Error)]
#[error(
    "this build of tenhertz has no sandbox for hosted bots; use the Python wheel or the container \
     image, or build it with `cargo build --release --features hosting`"
)]
pub(crate) struct NotBuiltIn;

pub(crate) fn ensure_built_in() -> Result<(), NotBuiltIn> {
    if cfg!(feature = "hosting") { Ok(()) } else { Err(NotBuiltIn) }
}

#[cfg(not(feature = "hosting"))]
pub(crate) fn serve(_: Settings, _cache: Option<PathBuf>) -> anyhow::Result<()> {
    Err(NotBuiltIn.into())
}

/// The user's own folder for what can be fetched or compiled again. It may not exist yet.
pub(crate) fn cache_folder() -> Option<PathBuf> {
    let folder = |name| env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let caches = folder("XDG_CACHE_HOME").or_else(|| folder("LOCALAPPDATA"));
    Some(caches.or_else(|| Some(folder("HOME")?.join(".cache")))?.join("tenhertz"))
}
