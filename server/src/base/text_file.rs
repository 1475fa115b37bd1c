//! Reads a text file as people really save one: in any common encoding, with any line ending.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;

/// The detector favours the encoding of the country that a page comes from. A few accented letters
/// fit many encodings, and this makes them Latin-1.
const WESTERN_DOMAIN: &[u8] = b"fr";

pub(crate) struct Decoded {
    /// With `\n` line ends and no byte order mark.
    pub text: String,
    /// Any but UTF-8 and UTF-16 is a guess.
    pub encoding: &'static Encoding,
    /// Whether NUL characters were left out. UTF-16 without a byte order mark is full of them.
    pub had_nul: bool,
}

pub(crate) fn read(path: &Path, bytes_max: u64) -> io::Result<Decoded> {
    Ok(decode(&read_bytes(path, bytes_max)?))
}

pub(crate) fn read_bytes(path: &Path, bytes_max: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(bytes_max + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > bytes_max {
        return Err(io::Error::other(format!("the file is larger than {} KiB", bytes_max / 1024)));
    }
    Ok(bytes)
}

pub(crate) fn decode(bytes: &[u8]) -> Decoded {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    let (text, encoding, _) =
        detector.guess(Some(WESTERN_DOMAIN), Utf8Detection::Allow).decode(bytes);
    let had_nul = text.contains('\0');
    // NUL is never text, and DOS programs end a file with Ctrl-Z.
    let text = text.replace('\0', "").replace("\r\n", "\n").replace('\r', "\n");
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}').into();
    Decoded { text, encoding, had_nul }
}
