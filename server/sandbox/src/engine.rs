//! Compiles WebAssembly so that it runs in the same way every time.

use std::{fmt, path::Path};

use wasmparser::{CanonicalFunction, Parser, Payload};
use wasmtime::{
    Cache, CacheConfig, Config, OperatorCost,
    component::{Component, InstancePre, Linker, types::ComponentItem},
};

use crate::{
    guest::{HOST_STACK_BYTES, STACK_BYTES},
    host::{self, Host},
    memory::MEMORY_BYTES,
    wrap,
};

/// Why something cannot be compiled, for its author to read.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub(crate) String);

impl Error {
    pub(crate) fn invalid(error: impl fmt::Display) -> Self {
        Self(format!("the .wasm file is not a valid bot: {error:#}"))
    }

    /// Names the first few `imports`, if there are any.
    pub(crate) fn refuse_imports(imports: &[String]) -> Result<(), Self> {
        let names: Vec<_> = imports.iter().take(5).map(|name| format!("`{name:.80}`")).collect();
        let more = if imports.len() > names.len() { " and more" } else { "" };
        match names.is_empty() {
            true => Ok(()),
            false => Err(Self(format!(
                "the .wasm file imports {}{more}, but a hosted bot has only the functions of `{}`",
                names.join(", "),
                host::INTERFACE
            ))),
        }
    }
}

/// A compiler, and the functions that guests may import.
pub struct Engine {
    linker: Linker<Host>,
}

/// A bot or an interpreter as machine code. Its guests share that code, and each page of its
/// starting memory until they write to it.
#[derive(Clone)]
pub struct Compiled(pub(crate) InstancePre<Host>);

impl Engine {
    /// An engine that keeps machine code in the folder `cache`, if it can write there. Whoever can
    /// write to that folder can run code in this process.
    pub fn new(cache: Option<&Path>) -> Result<Self, Error> {
        let mut config = Config::new();
        config
            .consume_fuel(true)
            .operator_cost(operator_cost())
            .cranelift_nan_canonicalization(true)
            .relaxed_simd_deterministic(true)
            .max_wasm_stack(STACK_BYTES)
            .async_stack_size(STACK_BYTES + HOST_STACK_BYTES)
            // Otherwise a large interpreter's memory would be copied for each guest.
            .memory_guaranteed_dense_image_size(MEMORY_BYTES as u64)
            // No one reads a guest's backtrace, and the tables for it take megabytes.
            .wasm_backtrace_max_frames(None)
            .generate_address_map(false)
            .cache(cache.and_then(open_cache));
        let linker = wasmtime::Engine::new(&config).and_then(|engine| host::linker(&engine));
        linker.map(|linker| Self { linker }).map_err(|error| Error(format!("{error:#}")))
    }

    /// Compiles a component, or a core module, for one of our worlds. This has no limit on time or
    /// memory, and cannot be interrupted.
    pub fn compile(&self, wasm: &[u8]) -> Result<Compiled, Error> {
        let engine = self.linker.engine();
        let wasm = wrap::component(wasm)?;
        if makes_resources(&wasm) {
            return Err(Error::invalid("it defines a resource type"));
        }
        let component = Component::new(engine, wasm).map_err(Error::invalid)?;
        let kind = component.component_type();
        // The types that a world names are imports too.
        let unknown = kind.imports(engine).filter(|(name, import)| {
            let is_type = matches!(import.ty, ComponentItem::Type(_));
            *name != host::INTERFACE && !is_type
        });
        Error::refuse_imports(&unknown.map(|(name, _)| name.to_owned()).collect::<Vec<_>>())?;
        self.linker.instantiate_pre(&component).map(Compiled).map_err(Error::invalid)
    }
}

/// Most instructions cost 1. These call into wasmtime, and take far longer.
fn operator_cost() -> OperatorCost {
    OperatorCost { MemoryGrow: 250, TableGrow: 250, RefFunc: 50, ..OperatorCost::new() }
}

/// The handles of resources would take memory that no limit covers. Our worlds have none.
fn makes_resources(component: &[u8]) -> bool {
    Parser::new(0).parse_all(component).map_while(Result::ok).any(|payload| {
        let Payload::ComponentCanonicalSection(functions) = payload else { return false };
        let mut functions = functions.into_iter().map_while(Result::ok);
        functions.any(|function| matches!(function, CanonicalFunction::ResourceNew { .. }))
    })
}

fn open_cache(folder: &Path) -> Option<Cache> {
    let mut config = CacheConfig::new();
    // Compressing a much-used entry harder would take more time than it saves.
    config.with_directory(folder).with_optimized_compression_usage_counter_threshold(u64::MAX);
    Cache::new(config).ok()
}
