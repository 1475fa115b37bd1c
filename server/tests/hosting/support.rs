//! What the tests of hosted bots share: the runtimes, and `tenhertz match`.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    process::Command,
    sync::LazyLock,
};

use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::harness::tenhertz;

/// What goes into a runtime, and into the database that holds it.
const RUNTIME_SOURCES: [&str; 5] = [
    "server/src/storage/migrations",
    "resources/runtimes",
    "client-sdk/python/tenhertz",
    "server/sandbox/wit",
    "server/src/bots/sandbox/runtimes",
];

/// A SQLite file with every runtime installed. Copy it before writing to it.
///
/// Making runtimes takes a minute, so the file stays in `target/` until their sources change.
pub fn runtimes_database() -> &'static Path {
    static PATH: LazyLock<PathBuf> = LazyLock::new(|| {
        let mut hash = Sha256::new();
        for source in RUNTIME_SOURCES {
            hash_files(&Path::new(env!("CARGO_MANIFEST_DIR")).join(source), &mut hash);
        }
        let (hash, folder) =
            (hash.finalize(), Path::new(env!("CARGO_TARGET_TMPDIR")).join("runtimes"));
        fs::create_dir_all(&folder).unwrap();
        // Some test runners give each test a process of its own.
        let lock = File::create(folder.join("lock")).unwrap();
        lock.lock().unwrap();
        let (path, made_from) = (folder.join("tenhertz.db"), folder.join("made-from"));
        if !fs::read(&made_from).is_ok_and(|it| it == hash[..]) {
            _ = fs::remove_file(&path);
            let mut install = tenhertz();
            install.args(["runtimes", "install", "--database"]).arg(&path);
            let output = install.output().unwrap();
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            fs::write(made_from, hash).unwrap();
        }
        path
    });
    &PATH
}

fn hash_files(path: &Path, hash: &mut Sha256) {
    if path.is_file() {
        hash.update(fs::read(path).unwrap());
    } else if path.is_dir() && !path.ends_with("__pycache__") && !path.ends_with("node_modules") {
        let mut entries: Vec<_> = path.read_dir().unwrap().map(|it| it.unwrap().path()).collect();
        entries.sort();
        entries.iter().for_each(|entry| hash_files(entry, hash));
    }
}

/// What a run of `tenhertz match` printed.
pub struct Played {
    pub results: Value,
    pub stderr: String,
}

/// `tenhertz match` in `folder`, for one game with a fixed seed. Add the game and the bots.
pub fn match_command(folder: &Path) -> Command {
    let mut command = tenhertz();
    command.current_dir(folder).args(["match", "--games", "1", "--seed", "1", "--json"]);
    command
}

/// Runs a [`match_command`], which must succeed.
pub fn play(command: &mut Command) -> Played {
    let output = command.output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
    assert!(output.status.success(), "{stderr}");
    Played { results: serde_json::from_slice(&output.stdout).unwrap(), stderr }
}
