//! Installing runtimes, serving them, and finding one for a match at home.

use std::{fs, process::Command};

use sha2::{Digest, Sha256};
use tempfile::TempDir;

use crate::{
    harness::{Server, tenhertz},
    python::bot,
    support::{match_command, play, runtimes_database},
};

/// What a command that must fail has said.
fn refusal(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(!output.status.success());
    String::from_utf8_lossy(&output.stderr).into_owned()
}

#[test]
fn a_missing_tool_is_named_and_the_settings_file_gives_the_database() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("tenhertz.toml"), "database = \"course.db\"").unwrap();
    let runtimes = |words: &[&str]| {
        let mut command = tenhertz();
        command.current_dir(&folder).env("PATH", folder.path()).arg("runtimes").args(words);
        command
    };
    assert!(refusal(&mut runtimes(&["list"])).contains("course.db does not exist"));
    let said = refusal(&mut runtimes(&["install", "Python"]));
    assert!(said.contains("was not found. This needs Python"), "{said}");
    assert!(runtimes(&["list"]).output().unwrap().stdout.starts_with(b"there are no runtimes"));
}

#[test]
fn a_match_at_home_fetches_the_servers_runtime_once_and_keeps_it() {
    let home = TempDir::new().unwrap();
    let database = home.path().join("server.db");
    fs::copy(runtimes_database(), &database).unwrap();
    let mut server = Server::start(&["--database", database.to_str().unwrap()]);
    let list = server.get("/api/runtimes").json();
    let mut runtimes = list["runtimes"].as_array().unwrap().iter();
    let hash = runtimes.find(|it| it["language"] == "python").unwrap()["hash"].as_str().unwrap();
    let download = server.get(&format!("/api/runtimes/{hash}")).bytes;
    assert_eq!(hex::encode(Sha256::digest(&download)), hash);
    assert_eq!(server.get("/api/runtimes/0").status, 404);

    // The user's compiled code is borrowed, since compiling again would take most of a minute.
    let cache = home.path().join("cache/tenhertz");
    fs::create_dir_all(&cache).unwrap();
    #[cfg(unix)]
    {
        let usual = std::env::home_dir().unwrap().join(".cache");
        let real = std::env::var_os("XDG_CACHE_HOME").map_or(usual, Into::into).join("tenhertz");
        for name in ["compiled", "locks"] {
            fs::create_dir_all(real.join(name)).unwrap();
            std::os::unix::fs::symlink(real.join(name), cache.join(name)).unwrap();
        }
    }
    fs::create_dir(home.path().join("mine")).unwrap();
    fs::write(home.path().join("mine/bot.py"), bot("pass")).unwrap();
    let command = || {
        let mut command = match_command(home.path());
        command.args(["rogue", "sandbox:mine", "--options", "round_ticks=10"]);
        command.env("XDG_CACHE_HOME", home.path().join("cache"));
        command
    };
    assert!(refusal(&mut command()).contains("`tenhertz runtimes install python`"));
    assert!(!home.path().join("tenhertz.db").exists());

    let settings = format!("TENHERTZ_URL={}\r\n", server.url(""));
    fs::write(home.path().join("mine/tenhertz.env"), settings).unwrap();
    let said = refusal(command().args(["--runtime", &"0".repeat(64)]));
    assert!(said.contains("has no python runtime 0000"), "{said}");
    let cached = cache.join(format!("runtimes/python-{hash}.wasm"));
    fs::create_dir(cached.parent().unwrap()).unwrap();
    fs::write(&cached, "damaged").unwrap();
    assert!(play(&mut command()).stderr.contains("fetching the python runtime"));
    assert!(!play(command().args(["--runtime", hash])).stderr.contains("fetching"));

    server.kill();
    assert!(play(&mut command()).stderr.contains("using a python runtime from this computer"));
}
