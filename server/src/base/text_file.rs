//! Reads a text file as people really save one: in any common encoding, with any line ending.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

/// The text of the file at `path`, with `\n` line ends and no byte order mark.
pub(crate) fn read(path: &Path, bytes_max: u64) -> io::Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(bytes_max + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > bytes_max {
        return Err(io::Error::other(format!("the file is larger than {} KiB", bytes_max / 1024)));
    }
    let text = decode(bytes);
    // DOS programs end a file with Ctrl-Z.
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}');
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

fn decode(bytes: Vec<u8>) -> String {
    let unit = match bytes[..] {
        [0xff, 0xfe, ..] | [1..=255, 0, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] | [0, 1..=255, ..] => u16::from_be_bytes,
        // What is not UTF-8 is most likely Latin-1, or its Windows cousin.
        _ => {
            return String::from_utf8(bytes).unwrap_or_else(|error| {
                error.as_bytes().iter().copied().map(char::from).collect()
            });
        }
    };
    let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(unit).collect();
    String::from_utf16_lossy(&units)
}
