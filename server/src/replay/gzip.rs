//! Writes many gzip files at once with one compressor.
//!
//! A compressor's state is some 300 KB, too much to keep for each of thousands of rooms. Deflate
//! lets pieces that were compressed apart follow each other, as long as each ends on a byte, so a
//! file need keep only its checksum. The result is one gzip member (RFC 1952), as browsers require.

use flate2::{Compress, Compression, Crc, FlushCompress, Status};

/// Deflate, no name, no time, the fastest level, an unknown system.
const HEADER: [u8; 10] = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 4, 255];
pub(super) const MAGIC: [u8; 2] = [HEADER[0], HEADER[1]];

pub(super) struct Compressor(Compress);

impl Default for Compressor {
    fn default() -> Self {
        Self(Compress::new(Compression::fast(), false))
    }
}

/// A file that is being written.
#[derive(Default)]
pub(super) struct Gzip {
    crc: Crc,
    begun: bool,
}

impl Gzip {
    /// The bytes that add `text` to the file, and end it if this piece is the `last`.
    pub fn piece(&mut self, text: &[u8], last: bool, compressor: &mut Compressor) -> Vec<u8> {
        let mut out = Vec::new();
        if !std::mem::replace(&mut self.begun, true) {
            out.extend(HEADER);
        }
        let Compressor(deflate) = compressor;
        deflate.reset();
        let flush = if last { FlushCompress::Finish } else { FlushCompress::Sync };
        loop {
            out.reserve(text.len() / 4 + 256);
            let rest = &text[deflate.total_in() as usize..];
            let status =
                deflate.compress_vec(rest, &mut out, flush).expect("deflate takes any bytes");
            // A flush is complete when it stops short of the room that it was given.
            if status == Status::StreamEnd || !last && out.len() < out.capacity() {
                break;
            }
        }
        self.crc.update(text);
        if last {
            out.extend(self.crc.sum().to_le_bytes());
            out.extend(self.crc.amount().to_le_bytes());
        }
        out
    }
}
