//! What a hosted bot is written in, and how to tell that from one file.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use super::BadSource;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Language {
    Python,
    Javascript,
    /// Compiled to WebAssembly from any language.
    Wasm,
}

impl Language {
    const ALL: [Self; 3] = [Self::Python, Self::Javascript, Self::Wasm];

    pub fn name(self) -> &'static str {
        match self {
            Self::Python => "python",
            Self::Javascript => "javascript",
            Self::Wasm => "wasm",
        }
    }

    /// The file with which a bot starts.
    pub fn main_file(self) -> &'static str {
        match self {
            Self::Python => "bot.py",
            Self::Javascript => "bot.js",
            Self::Wasm => "bot.wasm",
        }
    }

    pub(super) fn of_main_file(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|language| language.main_file().eq_ignore_ascii_case(name))
    }

    pub(super) fn of_extension(name: &str) -> Option<Self> {
        match name.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
            "py" => Some(Self::Python),
            "js" | "mjs" => Some(Self::Javascript),
            "wasm" => Some(Self::Wasm),
            _ => None,
        }
    }

    /// Whether a file of this name is text that an interpreter reads.
    pub(super) fn is_code(name: &str) -> bool {
        matches!(Self::of_extension(name), Some(Self::Python | Self::Javascript))
    }

    /// The language of a bot that is one file. Its extension decides, if it has one.
    pub(super) fn of_file(name: Option<&str>, bytes: &[u8]) -> Result<Self, BadSource> {
        let Some(name) = name.filter(|name| name.contains('.')) else {
            return Self::of_content(bytes).ok_or(BadSource::UnknownLanguage);
        };
        let lower = name.to_ascii_lowercase();
        Self::of_extension(name).ok_or_else(|| {
            if lower.strip_suffix(".txt").is_some_and(Self::is_code) {
                BadSource::SavedAsText(name.into())
            } else if lower.ends_with(".rs") {
                BadSource::RustNotBuilt
            } else {
                BadSource::UnknownExtension(name.into())
            }
        })
    }

    /// It is `None` unless some lines can only be one language, and none can only be the other.
    fn of_content(bytes: &[u8]) -> Option<Self> {
        if bytes.starts_with(b"\0asm") {
            return Some(Self::Wasm);
        }
        let (text, _, _) = encoding_rs::UTF_8.decode(bytes);
        let mut signs = text.split(['\r', '\n']).filter_map(Self::of_line);
        let first = signs.next()?;
        signs.all(|sign| sign == first).then_some(first)
    }

    /// Only a statement that is not indented counts.
    fn of_line(line: &str) -> Option<Self> {
        let (keyword, rest) = line.split_once(' ')?;
        let code = rest.split('#').next().unwrap_or(rest).trim_end();
        let is_module = |c: char| c.is_alphanumeric() || "_., ".contains(c);
        match keyword {
            "import" if code.contains(['"', '\'', '{']) => Some(Self::Javascript),
            "import" if code.chars().all(is_module) => Some(Self::Python),
            "from" if code.contains(" import ") => Some(Self::Python),
            "def" | "class" if code.ends_with(':') => Some(Self::Python),
            "function" if code.ends_with('{') => Some(Self::Javascript),
            _ => None,
        }
    }
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{0:?} is not python, javascript or wasm")]
pub(crate) struct NoSuchLanguage(String);

impl FromStr for Language {
    type Err = NoSuchLanguage;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let named = Self::ALL.into_iter().find(|known| known.name().eq_ignore_ascii_case(name));
        named.ok_or_else(|| NoSuchLanguage(name.into()))
    }
}
