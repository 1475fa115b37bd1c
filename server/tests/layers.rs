//! The import check: each folder of `server/src` may import only the layers before it.

use std::{fs, path::Path};

use proc_macro2::{TokenStream, TokenTree};

/// `docs/architecture.md` says what each is for.
const LAYERS: &[&str] = &[
    "base", "storage", "accounts", "engine", "games", "protocol", "net", "replay", "hub",
    "cluster", "sessions", "legacy", "bots", "matches", "ladder", "contest", "starters", "http",
    "config", "app", "cli",
];

fn may_import(layer: &str, other: &str) -> bool {
    let position = |name| LAYERS.iter().position(|layer| *layer == name);
    let own = position(layer).unwrap_or_else(|| panic!("{layer} is not in the list of layers"));
    let is_earlier = position(other).is_some_and(|other| other < own);
    other == layer || if layer == "engine" { other == "base" } else { is_earlier }
}

/// The top-level modules that `tokens` name, in a module that is `depth` below the crate's root.
fn imports(tokens: TokenStream, depth: usize, found: &mut Vec<String>) {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let word = |index: usize| tokens.get(index).map(ToString::to_string).unwrap_or_default();
    for (index, token) in tokens.iter().enumerate() {
        if let TokenTree::Group(group) = token {
            let is_module = index >= 2 && word(index - 2) == "mod";
            imports(group.stream(), depth + usize::from(is_module), found);
            continue;
        }
        // A path's segments are three tokens apart: a word and two colons.
        let supers = (index..).step_by(3).take_while(|&index| word(index) == "super").count();
        let to_root = if word(index) == "crate" {
            1
        } else if supers == depth {
            supers
        } else {
            continue;
        };
        match tokens.get(index + 3 * to_root).filter(|_| word(index + 3 * to_root - 1) == ":") {
            Some(TokenTree::Group(list)) => {
                let list: Vec<_> =
                    list.stream().into_iter().map(|token| token.to_string()).collect();
                found.extend(list.split(|token| token == ",").filter_map(<[_]>::first).cloned());
            }
            name => found.extend(name.map(ToString::to_string)),
        }
    }
}

/// The imports that are not allowed, in the file at `path` beneath `server/src`.
fn violations(path: &str, source: &str) -> Vec<String> {
    let module: Vec<_> = path.trim_end_matches(".rs").trim_end_matches("/mod").split('/').collect();
    let mut found = Vec::new();
    imports(source.parse().unwrap(), module.len(), &mut found);
    found.retain(|other| !may_import(module[0], other));
    found.iter().map(|other| format!("{path} imports {other}")).collect()
}

#[test]
fn no_layer_imports_a_later_one() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("server/src");
    let (mut paths, mut found, mut files) = (vec![root.clone()], Vec::new(), 0);
    while let Some(path) = paths.pop() {
        let name = path.strip_prefix(&root).unwrap().to_string_lossy().replace('\\', "/");
        if path.is_dir() {
            paths.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        // The engine's tests need real games, which are a later layer.
        } else if name.ends_with(".rs")
            && !["lib.rs", "main.rs", "engine/tests/mod.rs"].contains(&&*name)
        {
            found.extend(violations(&name, &fs::read_to_string(path).unwrap()));
            files += 1;
        }
    }
    assert!(files > 100 && found.is_empty(), "in {files} files: {found:#?}");
}

#[test]
fn an_upward_import_is_found_however_it_is_written() {
    for (path, source) in [
        ("hub/feed.rs", "use crate::http::App;"),
        ("hub/feed.rs", "use crate::{base::{Identity, Limits}, http::App};"),
        ("hub/feed.rs", "fn f() { g(crate::http::routes()) }"),
        ("hub/feed.rs", "use super::super::http;"),
        ("hub/mod.rs", "use super::http;"),
        ("hub/mod.rs", "mod inner { use super::super::http; }"),
    ] {
        assert_eq!(violations(path, source), [format!("{path} imports http")], "{source}");
    }
    assert_eq!(violations("engine/room.rs", "use crate::storage::Store;").len(), 1);
    let allowed = "// crate::http\n pub(crate) use super::Hub; pub(super) use crate::base::Limits;";
    assert_eq!(violations("hub/feed.rs", allowed), [""; 0]);
}
