//! Why some files are not a bot. A path is quoted with `{:?}`, which escapes what a terminal would obey.

use std::io;

use super::{FILES_MAX, MIB, PATH_BYTES_MAX, Source, UNPACKED_BYTES_MAX, layout::RUST_BUILD};

#[derive(Debug, thiserror::Error)]
pub(crate) enum BadSource {
    #[error("cannot read {0:?}: {1}")]
    Unreadable(String, io::Error),
    #[error("{0:?} is empty")]
    Empty(String),
    #[error(
        "the upload is larger than {} MiB; leave out folders such as .venv, node_modules and target",
        Source::UPLOAD_BYTES_MAX / MIB
    )]
    UploadTooLarge,
    #[error(
        "a bot's files may come to {} MiB when unpacked, and {:?} takes them past that",
        UNPACKED_BYTES_MAX / MIB, .0
    )]
    UnpackedTooLarge(String),
    #[error("there are more than {FILES_MAX} files; give the bot a folder of its own")]
    TooManyFiles,
    #[error("the path that starts with {0:?} is longer than {PATH_BYTES_MAX} bytes")]
    PathTooLong(String),
    #[error("the path {0:?} leads outside the bot's folder; zip the folder itself")]
    PathOutside(String),
    #[error("the path {0:?} has a control character in it; rename the file")]
    ControlCharacter(String),
    #[error("{0:?} is a link or a device; put a copy of the file in its place")]
    NotAFile(String),
    #[error("there are two files named {0:?}; remove one")]
    Duplicate(String),
    #[error("the zip has two files of the same name; make it again")]
    DuplicateInZip,
    #[error("the zip is protected by a password; make it again without one")]
    Encrypted,
    #[error("the zip cannot be read ({0}); make it again, with ordinary (deflate) compression")]
    BadZip(#[from] zip::result::ZipError),
    #[error(
        "there is no bot.py, bot.js or .wasm file; give the bot's main file one of those names"
    )]
    NoBot,
    #[error("{0:?} and {1:?} could each be the bot; remove one, or hand in just one file")]
    TwoBots(String, String),
    #[error(
        "{0:?} ends in .txt, which an editor may have added and Windows may hide; rename the file \
         without it"
    )]
    SavedAsText(String),
    #[error("a Rust bot must be built first; in its folder, run: {RUST_BUILD}")]
    RustNotBuilt,
    #[error("{0:?} has changed since the bot was built; in its folder, run: {RUST_BUILD}")]
    RustOutOfDate(String),
    #[error("{0:?} is not a bot; hand in a folder, a zip, or a .py, .js or .wasm file")]
    UnknownExtension(String),
    #[error(
        "cannot tell which language this file is in; give it a name that ends in .py or .js (in a \
         URL, add name=bot.py or name=bot.js)"
    )]
    UnknownLanguage,
}
