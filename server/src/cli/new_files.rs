//! Fills a folder for `new` and `init`, without ever overwriting a file.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, bail};

pub(super) struct NewFile {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    /// Whether only its owner may read it, on Unix.
    pub is_secret: bool,
}

impl NewFile {
    pub fn new(path: PathBuf, bytes: impl Into<Vec<u8>>) -> Self {
        Self { path, bytes: bytes.into(), is_secret: false }
    }

    fn create(&self) -> io::Result<()> {
        if let Some(folder) = self.path.parent() {
            fs::create_dir_all(folder)?;
        }
        let mut options = File::options();
        if self.is_secret {
            #[cfg(unix)]
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        }
        options.write(true).create_new(true).open(&self.path)?.write_all(&self.bytes)
    }
}

/// A link to a file that has gone also counts.
pub(super) fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// Writes nothing if any of them exists.
pub(super) fn write_all(files: &[NewFile]) -> anyhow::Result<()> {
    if let Some(NewFile { path, .. }) = files.iter().find(|file| exists(&file.path)) {
        bail!("{} exists already, so nothing was written; name another folder", path.display());
    }
    let write = |file: &NewFile| {
        file.create().with_context(|| format!("cannot write {}", file.path.display()))
    };
    files.iter().try_for_each(write)
}
