//! Reading bots as people really hand them in.

use std::{
    fs::{self, File},
    io::{Cursor, Write},
    time::{Duration, SystemTime},
};

use proptest::prelude::*;
use tempfile::TempDir;
use zip::{ZipWriter, write::SimpleFileOptions};

use super::*;

const CODE: &str = "import tenhertz\n";
const BUILT: &str = "target/wasm32-unknown-unknown/release/bot.wasm";

fn zip_with(fill: impl FnOnce(&mut ZipWriter<Cursor<Vec<u8>>>)) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::default());
    fill(&mut zip);
    zip.finish().unwrap().into_inner()
}

fn add(zip: &mut ZipWriter<Cursor<Vec<u8>>>, path: &str, bytes: &[u8]) {
    zip.start_file(path, SimpleFileOptions::default()).unwrap();
    zip.write_all(bytes).unwrap();
}

fn zip_of(paths: &[&str]) -> Vec<u8> {
    zip_with(|zip| paths.iter().for_each(|path| add(zip, path, CODE.as_bytes())))
}

fn folder_of(paths: &[&str]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for path in paths.iter().map(|path| folder.path().join(path)) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, CODE).unwrap();
    }
    folder
}

/// The paths that are kept, or else the refusal.
fn outcome(read: Result<Source, BadSource>) -> String {
    read.map_or_else(|error| error.to_string(), |it| Vec::from_iter(it.files.into_keys()).join(" "))
}

fn unzipped(zip: &[u8]) -> String {
    outcome(Source::from_upload(None, zip))
}

/// The outcome for these files, which must be the same in a folder and in a zip.
fn read(paths: &[&str]) -> String {
    let zipped = unzipped(&zip_of(paths));
    assert_eq!(outcome(Source::from_path(folder_of(paths).path())), zipped);
    zipped
}

/// Overwrites the bytes at `offset` in the last entry of a zip's directory.
fn patch_directory(zip: &mut [u8], offset: usize, bytes: &[u8]) {
    let entry = zip.windows(4).rposition(|it| it == b"PK\x01\x02").unwrap();
    zip[entry + offset..][..bytes.len()].copy_from_slice(bytes);
}

#[test]
fn only_the_bots_own_files_are_kept() {
    let clutter = [
        "tenhertz.env",
        "tenhertz - Copy.env",
        "Tenhertz.env.txt",
        "tenhertz.toml",
        "tenhertz.db-wal",
        "older.zip",
        "replays/m1.jsonl.gz",
        ".DS_Store",
        ".git/config",
        ".venv/lib/bot.py",
        "venv/lib/a.py",
        "my-env/pyvenv.cfg",
        "my-env/lib/a.py",
        "node_modules/a/bot.js",
        "brain/__pycache__/a.pyc",
        "target/debug/bot",
    ];
    let own = ["Bot.py", "brain/bot.py", "data/weights.json"];
    let kept = "bot.py brain/bot.py data/weights.json";
    assert_eq!(read(&[&clutter[..], &own].concat()), kept);

    let enclosed = Vec::from_iter(clutter.iter().chain(&own).map(|path| format!("my bot/{path}")));
    let mut enclosed = Vec::from_iter(enclosed.iter().map(String::as_str));
    enclosed.extend(["__MACOSX/my bot/._Bot.py", "__MACOSX/bot.py", "essay.pdf"]);
    assert_eq!(read(&enclosed), kept);
}

#[test]
fn paths_are_read_as_each_system_writes_them() {
    assert_eq!(unzipped(&zip_of(&[r"a\", r"a\bot.js", r"a\lib\b.js"])), "bot.js lib/b.js");
    assert_eq!(unzipped(&zip_of(&["./bot.py", "./cafe\u{301}.txt"])), "bot.py caf\u{e9}.txt");
}

#[test]
fn a_folder_without_exactly_one_bot_is_told_why() {
    assert!(read(&["bot.js", "bot.py"]).starts_with(r#""bot.js" and "bot.py" could each be"#));
    assert!(read(&["a/bot.py", "b/bot.py"]).contains("could each be"));
    assert!(read(&["bot.py.txt", "a.py"]).starts_with(r#""bot.py.txt" ends in .txt"#));
    assert!(read(&["main.py"]).starts_with("there is no bot.py"));
    assert!(unzipped(&zip_of(&[])).starts_with("there is no bot.py"));
    assert_eq!(read(&["mine.wasm", "notes.txt"]), "bot.wasm");
}

#[test]
fn a_rust_folder_means_its_latest_build() {
    assert!(read(&["Cargo.toml", "src/main.rs"]).ends_with("--target wasm32-unknown-unknown"));
    let paths = ["Cargo.toml", "src/main.rs", "sdk/Cargo.toml", BUILT];
    assert_eq!(read(&paths), "bot.wasm");

    let folder = folder_of(&paths);
    let built = File::options().write(true).open(folder.path().join(BUILT)).unwrap();
    built.set_modified(SystemTime::now() - Duration::from_secs(60)).unwrap();
    assert!(outcome(Source::from_path(folder.path())).starts_with(r#""src/main.rs" has changed"#));
}

#[test]
fn one_file_is_known_by_its_extension_or_else_its_content() {
    let one = |name, text: &str| outcome(Source::from_upload(name, text.as_bytes()));
    assert_eq!(one(Some("Final (2).PY"), "x = 1"), "bot.py");
    assert_eq!(one(Some("a.mjs"), CODE), "bot.js");
    assert_eq!(one(None, "\0asm\r\0\x01\0"), "bot.wasm");
    for game in ["rogue", "tictactoe", "minesweeper"] {
        for (folder, extension) in [("python", "py"), ("javascript", "js")] {
            let path = format!("resources/starters/{folder}/{game}.{extension}");
            assert_eq!(one(None, &fs::read_to_string(path).unwrap()), format!("bot.{extension}"));
        }
    }
    for unclear in ["x = 1", "import a\nimport b from 'c'", "TENHERTZ_PASSWORD=a"] {
        assert!(one(None, unclear).starts_with("cannot tell which language"), "{unclear}");
    }
    assert!(one(Some("tenhertz.env"), CODE).contains("is not a bot"));
    assert!(one(Some("bot.py.txt"), CODE).contains("ends in .txt"));
    assert!(one(Some("bot.zip"), CODE).starts_with("the zip cannot be read"));
    assert_eq!(one(Some("bot.py"), ""), r#""bot.py" is empty"#);
}

#[test]
fn code_reads_the_same_however_it_was_saved_and_data_is_untouched() {
    let windows = "\u{feff}import tenhertz\r\n";
    let utf16 = Vec::from_iter(windows.encode_utf16().flat_map(u16::to_le_bytes));
    for saved in [windows.as_bytes(), &utf16] {
        assert_eq!(Source::from_upload(None, saved).unwrap().code(), Some(CODE));
        let zip = zip_with(|zip| ["bot.py", "a.txt"].iter().for_each(|it| add(zip, it, saved)));
        let source = Source::from_upload(None, &zip).unwrap();
        assert_eq!((source.code(), &*source.files["a.txt"]), (Some(CODE), saved));
    }
}

#[test]
fn a_path_may_not_leave_the_folder_or_come_twice() {
    for path in ["../a.py", r"b\..\..\a.py", "/etc/a", r"C:\a.py", ".git/../../a"] {
        assert!(unzipped(&zip_of(&["bot.py", path])).contains("leads outside"), "{path}");
    }
    assert!(unzipped(&zip_of(&["bot.py", "a/b", r"a\b"])).contains(r#"two files named "a/b""#));
    assert!(unzipped(&zip_of(&["bot.py", "a\x1b[2J"])).contains(r"a\u{1b}[2J"));

    let mut twice = zip_of(&["bot.py", "bot.pz"]);
    patch_directory(&mut twice, 46, b"bot.py");
    assert!(unzipped(&twice).contains("two files of the same name"));
}

#[test]
fn links_and_passwords_are_refused() {
    let linked = zip_with(|zip| {
        add(zip, "bot.py", CODE.as_bytes());
        zip.add_symlink("a.txt", "tenhertz.env", SimpleFileOptions::default()).unwrap();
    });
    assert!(unzipped(&linked).starts_with(r#""a.txt" is a link"#));
    #[cfg(unix)]
    {
        let folder = folder_of(&["bot.py", "tenhertz.env"]);
        std::os::unix::fs::symlink("tenhertz.env", folder.path().join("a.txt")).unwrap();
        assert_eq!(outcome(Source::from_path(folder.path())), unzipped(&linked));
    }
    let mut encrypted = zip_of(&["bot.py"]);
    patch_directory(&mut encrypted, 8, &[1]);
    assert!(unzipped(&encrypted).contains("protected by a password"));
}

#[test]
fn each_limit_admits_its_last_value() {
    let with_files = |count: usize| {
        let names = Vec::from_iter((1..count).map(|number| number.to_string()));
        unzipped(&zip_of(&Vec::from_iter(names.iter().map(String::as_str).chain(["bot.py"]))))
    };
    assert!(with_files(FILES_MAX).ends_with(" bot.py"));
    assert!(with_files(FILES_MAX + 1).contains("more than 500 files"));

    let with_path = |bytes| unzipped(&zip_of(&["bot.py", &"a".repeat(bytes)]));
    assert!(with_path(PATH_BYTES_MAX).ends_with(" bot.py"));
    assert!(with_path(PATH_BYTES_MAX + 1).contains("longer than 200 bytes"));

    let of_size = |bytes| outcome(Source::from_upload(Some("a.wasm"), &vec![0; bytes]));
    assert_eq!(of_size(UNPACKED_BYTES_MAX), "bot.wasm");
    assert!(of_size(UNPACKED_BYTES_MAX + 1).contains("8 MiB when unpacked"));
    assert!(of_size(Source::UPLOAD_BYTES_MAX + 1).contains("larger than 16 MiB"));
}

#[test]
fn unpacking_stops_at_the_limit_whatever_size_is_declared() {
    let endless = Builder::new(Language::Python).add("a".into(), io::repeat(0));
    assert!(matches!(endless, Err(BadSource::UnpackedTooLarge(_))));

    let mut zip = zip_with(|zip| {
        add(zip, "bot.py", CODE.as_bytes());
        ["a", "b"].iter().for_each(|path| add(zip, path, &vec![0; UNPACKED_BYTES_MAX / 2]));
    });
    assert!(unzipped(&zip).ends_with(r#""b" takes them past that"#));
    for declared in [10, u32::MAX - 1] {
        patch_directory(&mut zip, 24, &declared.to_le_bytes());
        assert!(Source::from_upload(None, &zip).is_err(), "{declared}");
    }
}

proptest! {
    #[test]
    fn a_damaged_zip_is_refused_or_else_can_be_stored(damage: Vec<(prop::sample::Index, u8)>) {
        let mut zip = zip_of(&["a/Bot.py", "a/b/c.js", "a/.d"]);
        prop_assert!(is_submission(&zip));
        for (index, byte) in damage.into_iter().take(3) {
            *index.get_mut(&mut zip) = byte;
            is_submission(&zip);
        }
    }
}
