//! A starter as a zip file.

use std::{
    io::{Cursor, Write},
    sync::LazyLock,
};

use dashmap::DashMap;
use zip::{DateTime, ZipWriter, result::ZipResult, write::SimpleFileOptions};

use super::{File, Language, Starter};

type Writer = ZipWriter<Cursor<Vec<u8>>>;

/// Anyone may ask for a starter, and most of it is the SDK. So each SDK is compressed only once.
static SDKS: LazyLock<DashMap<Language, Vec<u8>>> = LazyLock::new(DashMap::new);

impl Starter {
    /// It has no enclosing folder, since Windows and macOS make one when they unpack it.
    pub fn zip(&self) -> ZipResult<Vec<u8>> {
        let compress = || finish(Writer::new(Cursor::default()), self.language.sdk());
        let sdk = SDKS.entry(self.language).or_try_insert_with(compress)?.clone();
        finish(Writer::new_append(Cursor::new(sdk))?, self.own_files())
    }
}

fn finish(mut zip: Writer, files: Vec<File>) -> ZipResult<Vec<u8>> {
    // The default is 1980, and cargo would take such files for older than an earlier build. A zip's
    // times have no zone, so in the reader's this may be some hours early or late.
    let now = DateTime::try_from(jiff::ZonedDateTime::now().datetime());
    let options = SimpleFileOptions::default().last_modified_time(now.unwrap_or_default());
    for (path, bytes) in files {
        zip.start_file(path, options)?;
        zip.write_all(&bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}
