//! Runs a bot as metered WebAssembly. No other crate knows wasmtime.
