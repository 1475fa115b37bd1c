//! `tenhertz new`: writes a starter bot, with a copy of the SDK that it needs.
//!
//! The starters are in `resources/starters`. A file there whose name ends in `.in` has its
//! `{{placeholders}}` filled in. That also hides a manifest from `cargo package`, which would drop
//! the whole folder around it.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, bail};
use rust_embed::Embed;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The folder to write it in. No file is ever overwritten.
    dir: PathBuf,
    /// Its language.
    #[arg(long, value_enum, ignore_case = true, default_value_t = Language::Python)]
    lang: Language,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Language {
    #[value(alias = "py")]
    Python,
    #[value(alias = "rs")]
    Rust,
    #[value(alias = "js")]
    Javascript,
}

#[derive(Embed)]
#[folder = "resources/starters"]
struct Starters;

/// A path within the new folder, and the bytes to write there.
type NewFile = (String, Vec<u8>);

/// What differs between the starters, besides their files.
struct Starter {
    folder: &'static str,
    source: &'static str,
    needs: &'static str,
    run: &'static str,
    /// What must come before `tenhertz match`, which does not wait long for a bot to connect.
    build: &'static str,
    ignored: &'static str,
    /// The variable that names a private certificate authority.
    authority: &'static str,
}

impl Language {
    fn starter(self) -> Starter {
        match self {
            Self::Python => Starter {
                folder: "python/",
                source: "bot.py",
                needs: "Python 3.9 or newer, and nothing else",
                run: if cfg!(windows) { "py bot.py" } else { "python3 bot.py" },
                build: "",
                ignored: "__pycache__/\n",
                authority: "SSL_CERT_FILE",
            },
            Self::Rust => Starter {
                folder: "rust/",
                source: "src/main.rs",
                needs: concat!("Rust ", env!("CARGO_PKG_RUST_VERSION"), " or newer"),
                run: "cargo run",
                build: "cargo build && ",
                ignored: "target/\n",
                authority: "SSL_CERT_FILE",
            },
            Self::Javascript => Starter {
                folder: "javascript/",
                source: "bot.js",
                needs: "Node.js 20.17 or newer, and nothing else",
                run: "node bot.js",
                build: "",
                ignored: "node_modules/\n",
                authority: "NODE_EXTRA_CA_CERTS",
            },
        }
    }

    fn sdk(self) -> Vec<NewFile> {
        use tenhertz_sdk::sources::{Python, Rust};
        match self {
            Self::Python => embedded::<Python>("", "tenhertz/"),
            Self::Rust => {
                let mut files = embedded::<Rust>("", "tenhertz/sdk/src/");
                files
                    .extend(embedded::<tenhertz_shared::sources::Rust>("", "tenhertz/shared/src/"));
                // Cargo keeps the versions that the SDK was tested with, and prunes the rest.
                files.push(("Cargo.lock".into(), include_bytes!("../../../Cargo.lock").into()));
                files
            }
            Self::Javascript => Vec::new(),
        }
    }

    fn files(self) -> Vec<NewFile> {
        let starter = self.starter();
        let mut files = embedded::<Starters>(starter.folder, "");
        files.extend(embedded::<Starters>("common/", ""));
        let mut files: Vec<_> = files.into_iter().map(|file| starter.fill_in(file)).collect();
        files.push((".gitignore".into(), starter.ignored.into()));
        files.extend(self.sdk());
        files
    }
}

impl Starter {
    fn fill_in(&self, (path, bytes): NewFile) -> NewFile {
        let Some(path) = path.strip_suffix(".in") else { return (path, bytes) };
        let text = String::from_utf8_lossy(&bytes)
            .replace("{{version}}", env!("CARGO_PKG_VERSION"))
            .replace("{{source}}", self.source)
            .replace("{{needs}}", self.needs)
            .replace("{{authority}}", self.authority)
            .replace("{{run}}", self.run)
            .replace("{{build}}", self.build);
        (path.into(), text.into())
    }
}

/// The files of `E` beneath `from`, moved beneath `to`.
fn embedded<E: Embed>(from: &str, to: &str) -> Vec<NewFile> {
    let sources = E::iter().filter(|path| !path.contains("__pycache__"));
    let moved =
        |path: &str| Some((format!("{to}{}", path.strip_prefix(from)?), E::get(path)?.data));
    sources.filter_map(|path| moved(&path)).map(|(path, data)| (path, data.into_owned())).collect()
}

pub(super) fn run(Args { dir, lang }: Args) -> anyhow::Result<()> {
    let mut files = lang.files();
    let exists = |name: &str| dir.join(name).symlink_metadata().is_ok();
    // A fresh repository often has one already.
    files.retain(|(name, _)| name != ".gitignore" || !exists(name));
    if let Some((name, _)) = files.iter().find(|(name, _)| exists(name)) {
        bail!(
            "{} exists already, so nothing was written; name another folder",
            dir.join(name).display()
        );
    }
    for (name, bytes) in &files {
        let path = dir.join(name);
        create(&path, bytes).with_context(|| format!("cannot write {}", path.display()))?;
    }

    let Starter { source, run, .. } = lang.starter();
    let (source, dir) = (dir.join(source), dir.to_string_lossy());
    // The files are written, so a closed pipe is no failure.
    let _ = writeln!(
        io::stdout(),
        "Your bot is {}. With a server running (`tenhertz`):\n\n    cd {}\n    {run}\n\n\
         README.md says how to test it and have it ranked.",
        source.display(),
        shell_words::quote(&dir),
    );
    Ok(())
}

fn create(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    File::create_new(path)?.write_all(bytes)
}
