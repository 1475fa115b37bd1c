//! Makes a component of a core module, so that a bot's author needs no tool but a compiler.

use std::{borrow::Cow, panic};

use wasmparser::{Parser, Payload};
use wit_component::{ComponentEncoder, StringEncoding, embed_component_metadata, metadata};
use wit_parser::Resolve;

use crate::{Error, WIT, host::INTERFACE};

/// `wasm` as a component.
pub(crate) fn component(wasm: &[u8]) -> Result<Cow<'_, [u8]>, Error> {
    if !Parser::is_core_wasm(wasm) {
        return Ok(wasm.into());
    }
    // wit-component asserts that a module's bindings are as a generator would have written them.
    let wrapped = panic::catch_unwind(|| wrap(wasm)).map_err(|_| {
        Error::invalid("it cannot be made a component; is its `component-type` section damaged?")
    });
    wrapped?.map(Cow::Owned)
}

fn wrap(wasm: &[u8]) -> Result<Vec<u8>, Error> {
    let mut resolve = Resolve::new();
    let package = resolve.push_str("bot.wit", WIT).expect("our WIT is valid");
    let package = &resolve.packages[package];
    let offered = &resolve.interfaces[package.interfaces["host"]].functions;

    let Names { imports, exports } = names(wasm).map_err(Error::invalid)?;
    let unknown =
        imports.iter().filter(|(from, name)| *from != INTERFACE || !offered.contains_key(*name));
    let unknown: Vec<_> = unknown.map(|(from, name)| format!("{from}.{name}")).collect();
    Error::refuse_imports(&unknown)?;

    let mut module = wasm.to_vec();
    // A bindings generator leaves a section that says what the module exports.
    let (_, declared) = metadata::decode(wasm).map_err(Error::invalid)?;
    if declared.resolve.worlds[declared.world].exports.is_empty() {
        let world = match (exports.contains(&"run"), exports.contains(&"main")) {
            (true, _) => package.worlds["bot"],
            (_, true) => package.worlds["program"],
            _ => return Err(Error::invalid("it exports neither `main` nor `run`")),
        };
        embed_component_metadata(&mut module, &resolve, world, StringEncoding::UTF8)
            .map_err(Error::invalid)?;
    }
    let encoder = ComponentEncoder::default().module(&module);
    encoder.and_then(|mut encoder| encoder.encode()).map_err(Error::invalid)
}

#[derive(Default)]
struct Names<'a> {
    /// Each with the module that it is to come from.
    imports: Vec<(&'a str, &'a str)>,
    exports: Vec<&'a str>,
}

fn names(module: &[u8]) -> wasmparser::Result<Names<'_>> {
    let mut names = Names::default();
    for payload in Parser::new(0).parse_all(module) {
        match payload? {
            Payload::ImportSection(section) => {
                for import in section.into_imports() {
                    names.imports.push(import.map(|import| (import.module, import.name))?);
                }
            }
            Payload::ExportSection(section) => {
                for export in section {
                    names.exports.push(export?.name);
                }
            }
            _ => {}
        }
    }
    Ok(names)
}
