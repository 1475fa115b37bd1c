//! Tests of hosted bots. They need the feature `hosting`, and most need the runtimes' tools.

mod bots;
#[allow(dead_code, unused_imports, reason = "these tests use a part")]
#[path = "../harness/mod.rs"]
mod harness;
mod site;
mod support;
mod wat;

mod javascript;
mod python;
mod repeatable;
mod runtimes;
mod shrines;
mod stages;
mod submitting;
mod wasm;
#[cfg(unix)]
mod workers;
