//! `tenhertz new` and `/start`. `.ci/suites/starters` goes on to run what they give.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    io::{self, Cursor},
    path::Path,
    process::Output,
};

use tempfile::TempDir;
use zip::ZipArchive;

use crate::harness::{Reply, Server, request, tenhertz};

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

/// The text of each file in a downloaded starter.
fn unzip(reply: Reply) -> BTreeMap<String, String> {
    assert_eq!(reply.headers["content-type"], "application/zip", "{}", reply.text());
    assert_eq!(reply.headers["cache-control"], "no-store");
    let mut zip = ZipArchive::new(Cursor::new(reply.bytes)).unwrap();
    let count = zip.len();
    let entry = |index| {
        let file = zip.by_index(index).unwrap();
        (file.name().unwrap().to_string(), io::read_to_string(file).unwrap())
    };
    (0..count).map(entry).collect()
}

#[test]
fn each_download_is_what_new_writes_and_holds_no_secret() {
    let server = Server::start(&["--join-code", "open-sesame"]);
    let url = server.url("");
    for game in ["rogue", "tictactoe", "minesweeper"] {
        for (lang, source) in
            [("python", "bot.py"), ("javascript", "bot.js"), ("rust", "src/main.rs")]
        {
            let files = unzip(server.get(&format!("/start/{lang}.zip?game={game}")));
            let folder = TempDir::new().unwrap();
            let flags = ["new", ".", "--lang", lang, "--game", game, "--url", &url];
            assert!(tenhertz().args(flags).current_dir(&folder).output().unwrap().status.success());
            for (name, text) in &files {
                // On Windows, `new` words its notes for Windows.
                if cfg!(unix) || !name.ends_with(".md") {
                    assert_eq!(*text, read(folder.path().join(name)), "{name}");
                }
                assert!(!text.contains("open-sesame"), "{name}");
            }
            assert!(files[source].contains(game) && files[".gitignore"].contains("tenhertz.env"));

            let settings = files["tenhertz.env"].lines().filter(|line| line.starts_with('T'));
            let given: Vec<_> = settings.filter(|line| !line.ends_with('=')).collect();
            assert_eq!(given, [format!("TENHERTZ_URL={url}")]);

            assert!(files["AGENTS.md"].contains(&format!("<{url}/docs/{game}.md>")));
            let notes = format!("{}{}", files["README.md"], files["AGENTS.md"]);
            assert!(!notes.contains("{{"), "{notes}");
            for link in notes.split(&format!("<{url}")).skip(1) {
                let path = link.split(['>', '#']).next().unwrap();
                assert_eq!(server.get(path).status, 200, "{path}");
            }
        }
    }
}

#[test]
fn a_forged_address_puts_no_code_into_a_starter() {
    let server = Server::start(&[]);
    let download = |host: &str, prefix: &str| {
        let proxy =
            [("host", host), ("x-forwarded-proto", "https"), ("x-forwarded-prefix", prefix)];
        unzip(request("GET", &server.url("/start/python.zip"), &proxy, &[]))
    };
    let honest = download("arena.test", "/~prof/arena");
    assert!(honest["tenhertz.env"].contains("\nTENHERTZ_URL=https://arena.test/~prof/arena\n"));
    for forged in ["/$(forged)", "/`forged`", "/\";forged", "/a forged", "/{{forged}}", "/a&forged"]
    {
        for files in [download("arena.test", forged), download(&format!("a{forged}"), "")] {
            assert!(files.values().all(|text| !text.contains("forged")), "{forged}");
        }
    }
}

#[test]
fn an_unknown_language_or_game_is_answered_with_the_real_ones() {
    let server = Server::start(&[]);
    for (path, real) in [
        ("/start/cobol.zip", "python.zip, javascript.zip, rust.zip"),
        ("/start/python/bot.py", "python.zip, javascript.zip, rust.zip"),
        ("/start?language=cobol", "python, javascript, rust"),
        ("/start/python.zip?game=chess", "rogue, tictactoe, minesweeper"),
        ("/start?game=chess", "rogue, tictactoe, minesweeper"),
    ] {
        let reply = server.get(path);
        assert!(reply.status == 404 && reply.text().contains(real), "{path}: {}", reply.text());
    }
    let output = tenhertz().args(["new", "bot", "--game", "chess"]).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("rogue, tictactoe, minesweeper"));
}

#[test]
fn the_pages_say_how_to_get_in_and_offer_only_what_works() {
    let open = Server::start(&["--watch", "public"]);
    let page = open.get("/start").text();
    assert!(page.contains("plays as a guest") && page.contains("A match lasts 5 minutes"));
    assert!(open.get("/").text().contains("Watch live"));

    let coded = Server::start(&["--join-code", "open-sesame"]);
    let page = coded.get("/start").text();
    assert!(page.contains("join code") && !page.contains("open-sesame"));
    assert!(!page.contains("plays as a guest") && !coded.get("/").text().contains("Watch live"));

    let closed = Server::start(&["--registration", "closed", "--guests", "false"]);
    let page = closed.get("/start").text();
    assert!(page.contains("the organiser hands out logins") && !page.contains("Create an account"));
    assert!(closed.get("/").text().contains(r#"hello["password"] = "", """#));
}

/// The dependencies in a manifest that are not optional, each with the heading of its table.
fn dependencies(manifest: &str) -> BTreeSet<(&str, &str)> {
    let tables = manifest.split("\n[").filter_map(|table| table.split_once("]\n"));
    let tables = tables.filter(|(heading, _)| heading.rsplit('.').next() == Some("dependencies"));
    let lines = tables.flat_map(|(heading, body)| body.lines().map(move |line| (heading, line)));
    let needed = lines.filter(|(_, line)| line.contains('=') && !line.contains("optional"));
    needed.filter_map(|(heading, line)| Some((heading, line.split(['.', ' ']).next()?))).collect()
}

/// The SDK is published alone, and is copied into starters, so it cannot share the sandbox's file.
#[test]
fn the_rust_sdk_has_the_sandboxs_wit() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let original = read(root.join("server/sandbox/wit/bot.wit"));
    assert_eq!(read(root.join("client-sdk/src/hosted/bot.wit")), original);
}

#[test]
fn the_rust_starters_manifests_list_what_the_real_crates_need() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    for (copy, original) in [("sdk", "client-sdk"), ("shared", "shared")] {
        let copy =
            read(root.join(format!("resources/starters/rust/tenhertz/{copy}/Cargo.toml.in")));
        let original = read(root.join(original).join("Cargo.toml"));
        assert!(dependencies(&copy).contains(&("dependencies", "serde")));
        assert_eq!(dependencies(&copy), dependencies(&original));
    }
}
