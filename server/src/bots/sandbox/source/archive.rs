//! A bot as a zip. Nothing in it is ever written to a disk.

use std::{
    collections::BTreeMap,
    io::{Cursor, Write},
};

use zip::{DateTime, ZipArchive, ZipWriter, result::ZipResult, write::SimpleFileOptions};

use super::{
    BadSource, Builder, Source,
    layout::{self, shortened},
};

pub(super) fn is_zip(file_name: Option<&str>, bytes: &[u8]) -> bool {
    // A zip starts with its first file, or with its last record if it has no files.
    bytes.starts_with(b"PK\x03\x04")
        || bytes.starts_with(b"PK\x05\x06")
        || file_name.is_some_and(|name| name.to_ascii_lowercase().ends_with(".zip"))
}

pub(super) fn read(bytes: &[u8]) -> Result<Source, BadSource> {
    let mut zip = ZipArchive::new(Cursor::new(bytes))?;
    if zip.has_duplicate_names() {
        return Err(BadSource::DuplicateInZip);
    }
    let (mut entries, mut paths) = (Vec::new(), Vec::new());
    for index in 0..zip.len() {
        if let Some(path) = file_path(&zip.by_index_data(index)?.name()?)? {
            entries.push(index);
            paths.push(path);
        }
    }
    let layout = layout::choose(&paths)?;
    let mut builder = Builder::new(layout.language);
    for (place, path) in layout.files {
        let entry = zip.by_index_data(entries[place])?;
        if entry.encrypted() {
            return Err(BadSource::Encrypted);
        }
        if entry.is_symlink() {
            return Err(BadSource::NotAFile(path));
        }
        builder.add(path, zip.by_index(entries[place])?)?;
    }
    builder.finish()
}

/// An entry's name with `/` between folders, or `None` if the entry is itself a folder.
fn file_path(name: &str) -> Result<Option<String>, BadSource> {
    const SEPARATORS: [char; 2] = ['/', '\\'];
    let parts: Vec<_> = name.split(SEPARATORS).filter(|part| !matches!(*part, "" | ".")).collect();
    let Some(first) = parts.first() else { return Ok(None) };
    let has_drive = first.as_bytes().get(1) == Some(&b':');
    if name.starts_with(SEPARATORS) || has_drive || parts.contains(&"..") {
        return Err(BadSource::PathOutside(shortened(name)));
    }
    Ok((!name.ends_with(SEPARATORS)).then(|| parts.join("/")))
}

pub(super) fn write(files: &BTreeMap<String, Vec<u8>>) -> ZipResult<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().last_modified_time(DateTime::default());
    for (path, bytes) in files {
        zip.start_file(path, options)?;
        zip.write_all(bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}
