//! `tenhertz new`. `.ci/suites/tutorial` goes on to run what it writes.

use std::{collections::BTreeSet, fs, path::Path, process::Output};

use tempfile::TempDir;

use crate::harness::tenhertz;

fn new(dir: &Path, lang: &str) -> Output {
    tenhertz().arg("new").arg(dir).args(["--lang", lang]).output().unwrap()
}

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(&path).unwrap_or_else(|error| panic!("{:?}: {error}", path.as_ref()))
}

#[test]
fn each_starter_carries_its_sdk_and_a_filled_in_readme() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let folder = TempDir::new().unwrap();
    for (lang, source, copy, original) in [
        (
            "python",
            "bot.py",
            "tenhertz/rogue/world.py",
            "client-sdk/python/tenhertz/rogue/world.py",
        ),
        ("Rust", "src/main.rs", "tenhertz/shared/src/wire/mod.rs", "shared/src/wire/mod.rs"),
        ("rs", "src/main.rs", "tenhertz/sdk/src/lib.rs", "client-sdk/src/lib.rs"),
        ("javascript", "bot.js", "tenhertz.js", "resources/starters/javascript/tenhertz.js"),
    ] {
        let dir = folder.path().join("my bots").join(lang);
        let output = new(&dir, lang);
        assert!(output.status.success(), "{output:?}");
        assert!(dir.join(source).is_file());
        assert_eq!(read(dir.join(copy)), read(root.join(original)));
        let readme = read(dir.join("README.md"));
        assert!(readme.contains(source) && !readme.contains("{{"), "{readme}");
    }
}

#[test]
fn a_file_in_the_way_stops_all_writing() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("bot.py"), "mine").unwrap();
    let output = new(folder.path(), "python");
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("bot.py exists already"));
    assert_eq!(read(folder.path().join("bot.py")), "mine");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);

    fs::write(folder.path().join(".gitignore"), "mine").unwrap();
    assert!(new(folder.path(), "javascript").status.success());
    assert_eq!(read(folder.path().join(".gitignore")), "mine");
}

/// The names in a manifest's `[dependencies]` that are not optional.
fn dependencies(manifest: &str) -> BTreeSet<&str> {
    let table = manifest.lines().skip_while(|line| *line != "[dependencies]").skip(1);
    let lines = table.take_while(|line| !line.starts_with('['));
    let needed = lines.filter(|line| line.contains('=') && !line.contains("optional"));
    needed.filter_map(|line| line.split(['.', ' ']).next()).collect()
}

#[test]
fn the_rust_starters_manifests_list_what_the_real_crates_need() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    for (copy, original) in [("sdk", "client-sdk"), ("shared", "shared")] {
        let copy =
            read(root.join(format!("resources/starters/rust/tenhertz/{copy}/Cargo.toml.in")));
        let original = read(root.join(original).join("Cargo.toml"));
        assert!(dependencies(&copy).contains("serde"));
        assert_eq!(dependencies(&copy), dependencies(&original));
    }
}
