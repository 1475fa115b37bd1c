//! The languages that have starters, and what differs between them.

use super::{File, embedded};

const HAND_IN_SOURCE: &str = "Sign in at\n<{{url}}/me>, and choose `{{source}}` there. If you have \
    added files of your own, choose a zip of this folder.";
const HAND_IN_BUILD: &str = "Build `bot.wasm` as\n<{{url}}/docs/hosted-rust> says, sign in at \
    <{{url}}/me>, and choose that file there.";

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, clap::ValueEnum)]
pub(crate) enum Language {
    #[default]
    #[value(alias = "py")]
    Python,
    #[value(alias = "js")]
    Javascript,
    #[value(alias = "rs")]
    Rust,
}

pub(crate) struct Facts {
    /// Its name in a URL, and its folder in `resources/starters`.
    pub name: &'static str,
    pub title: &'static str,
    /// The file that the author edits.
    pub source: &'static str,
    pub needs: &'static str,
    /// Where to get the language.
    pub website: &'static str,
    pub run: &'static str,
    pub run_on_windows: &'static str,
    /// The page of the manual for this language.
    pub manual: &'static str,
    /// What must come before `tenhertz match`, which does not wait long for a bot to connect.
    pub(super) build: &'static str,
    /// The same for `tenhertz submit`.
    pub(super) build_for_server: &'static str,
    /// How to hand it in with a browser.
    pub(super) hand_in: &'static str,
    pub(super) ignored: &'static str,
    /// The variable that names a private certificate authority.
    pub(super) authority: &'static str,
}

impl Language {
    pub fn facts(self) -> Facts {
        match self {
            Self::Python => Facts {
                name: "python",
                title: "Python",
                source: "bot.py",
                needs: "Python 3.9 or newer, and nothing else",
                website: "https://www.python.org/downloads/",
                run: "python3 bot.py",
                run_on_windows: "py bot.py",
                manual: "python",
                build: "",
                build_for_server: "",
                hand_in: HAND_IN_SOURCE,
                ignored: "__pycache__/",
                authority: "SSL_CERT_FILE",
            },
            Self::Javascript => Facts {
                name: "javascript",
                title: "JavaScript",
                source: "bot.js",
                needs: "Node.js 20.17 or newer, and nothing else",
                website: "https://nodejs.org/",
                run: "node bot.js",
                run_on_windows: "node bot.js",
                manual: "javascript",
                build: "",
                build_for_server: "",
                hand_in: HAND_IN_SOURCE,
                ignored: "node_modules/",
                authority: "NODE_EXTRA_CA_CERTS",
            },
            Self::Rust => Facts {
                name: "rust",
                title: "Rust",
                source: "src/main.rs",
                needs: concat!(
                    "Rust ",
                    env!("CARGO_PKG_RUST_VERSION"),
                    " or newer, and a C compiler"
                ),
                website: "https://rustup.rs/",
                run: "cargo run",
                run_on_windows: "cargo run",
                manual: "rust-sdk",
                build: "cargo build; ",
                build_for_server: "cargo build --release --target wasm32-unknown-unknown; ",
                hand_in: HAND_IN_BUILD,
                ignored: "target/",
                authority: "SSL_CERT_FILE",
            },
        }
    }

    /// The files that are copied from the SDK's own source. JavaScript's SDK has no other home than
    /// its starter.
    pub(super) fn sdk(self) -> Vec<File> {
        use tenhertz_sdk::sources::{Python, Rust};
        match self {
            Self::Python => embedded::<Python>("", "tenhertz/"),
            Self::Javascript => Vec::new(),
            Self::Rust => {
                let mut files = embedded::<Rust>("", "tenhertz/sdk/src/");
                files
                    .extend(embedded::<tenhertz_shared::sources::Rust>("", "tenhertz/shared/src/"));
                // Cargo keeps the versions that the SDK was tested with, and prunes the rest.
                files.push(("Cargo.lock".into(), include_bytes!("../../../Cargo.lock").into()));
                files
            }
        }
    }
}
