//! Turns messages into the bytes of WebSocket messages and back: JSON, each in a zlib stream.
//!
//! A compressor takes a third of a megabyte, and keeps nothing from one message to the next. So
//! each thread has one, and no connection does.

use std::{cell::RefCell, io::Write};

use flate2::{Compress, Compression, Decompress, FlushCompress, FlushDecompress, Status};
use tenhertz_shared::game::write_json;
use tenhertz_shared::wire::ErrorCode;

use super::wire::{ClientMessage, ServerMessage};
use crate::{
    base::{Limits, telemetry},
    net::{CloseReason, Incoming},
};

/// What a message may inflate to, unless the size limit is lower still. A real one is under 2 KiB,
/// and a larger cap would let a few bytes sent buy much parsing.
const INFLATED_MAX: usize = 8 << 10;

/// A message up to this long is sent as it is. Compressing it would save a hundred bytes or so, and
/// starts with clearing a table of 128 KiB.
const STORED_MAX: u16 = 512;

thread_local! {
    static DEFLATER: RefCell<(Compress, Vec<u8>)> =
        RefCell::new((Compress::new(Compression::fast(), true), Vec::new()));
    static INFLATER: RefCell<(Decompress, Vec<u8>)> =
        RefCell::new((Decompress::new(true), Vec::new()));
}

/// Why a client's message could not be read. It never quotes the message, which may be a password.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Unreadable {
    #[error("the message is not one whole zlib stream")]
    NotZlib,
    #[error("the message inflates to more than the size limit")]
    TooLarge,
    #[error("the message is not one of protocol 19.4")]
    Unknown,
}

/// Reads a binary message that inflates to at most `limit` bytes.
pub(super) fn decode(payload: &[u8], limit: usize) -> Result<ClientMessage, Unreadable> {
    inflate(payload, limit, parse)?
}

/// Reads a message that was sent as plain JSON.
pub(super) fn parse(json: &[u8]) -> Result<ClientMessage, Unreadable> {
    serde_json::from_slice(json).map_err(|_| Unreadable::Unknown)
}

/// Inflates `payload` and lends the result to `read`.
pub(super) fn inflate<T>(
    payload: &[u8],
    limit: usize,
    read: impl FnOnce(&[u8]) -> T,
) -> Result<T, Unreadable> {
    INFLATER.with_borrow_mut(|(inflater, json)| {
        inflater.reset(true);
        // The extra byte tells a message that is too large from one that just fits.
        json.resize(limit + 1, 0);
        let status = inflater.decompress(payload, json, FlushDecompress::Finish);
        match (status, inflater.total_out() as usize) {
            (_, length) if length > limit => Err(Unreadable::TooLarge),
            (Ok(Status::StreamEnd), length) => Ok(read(&json[..length])),
            _ => Err(Unreadable::NotZlib),
        }
    })
}

/// Appends the payload of a binary message.
pub(super) fn encode(message: &ServerMessage, out: &mut Vec<u8>) {
    DEFLATER.with_borrow_mut(|(deflater, json)| {
        json.clear();
        write_json(message, json);
        if !json.is_ascii() {
            *json = escape_non_ascii(&String::from_utf8_lossy(json));
        }
        match u16::try_from(json.len()) {
            Ok(length) if length <= STORED_MAX => store(length, json, out),
            _ => deflate(deflater, json, out),
        }
    });
}

/// A zlib stream (RFC 1950) of one block that is not compressed (RFC 1951, section 3.2.4).
fn store(length: u16, json: &[u8], out: &mut Vec<u8>) {
    let (zlib_header, last_stored_block) = ([0x78, 0x01], 1);
    out.extend(zlib_header);
    out.push(last_stored_block);
    out.extend([length, !length].into_iter().flat_map(u16::to_le_bytes));
    out.extend_from_slice(json);
    out.extend(zlib_rs::adler32::adler32(1, json).to_be_bytes());
}

fn deflate(deflater: &mut Compress, json: &[u8], out: &mut Vec<u8>) {
    deflater.reset();
    out.reserve(zlib_rs::compress_bound(json.len()));
    let status = deflater.compress_vec(json, out, FlushCompress::Finish);
    assert!(matches!(status, Ok(Status::StreamEnd)), "any input fits within its bound");
}

/// The client decodes with its platform's charset, and ASCII is all that those agree on. JSON has
/// other characters only inside strings, where an escape means the same.
fn escape_non_ascii(json: &str) -> Vec<u8> {
    let mut ascii = Vec::with_capacity(json.len());
    for unit in json.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte) if byte.is_ascii() => ascii.push(byte),
            _ => write!(ascii, "\\u{unit:04x}").expect("a Vec takes every write"),
        }
    }
    ascii
}

/// The protocol has no error message. As in the original, JSON that is not understood is dropped.
pub(super) fn read(
    limits: &Limits,
    incoming: Incoming,
) -> Result<Option<ClientMessage>, CloseReason> {
    let limit = limits.max_message_bytes.min(INFLATED_MAX);
    let message = match incoming {
        Incoming::Binary(payload) => decode(&payload, limit),
        Incoming::Text(text) => parse(text.as_bytes()),
        Incoming::TooFast(warning) => {
            telemetry::count_refusal(warning.code);
            return Ok(None);
        }
    };
    match message {
        Ok(message) => Ok(Some(message)),
        Err(Unreadable::Unknown) => {
            telemetry::count_refusal(ErrorCode::BadMessage);
            Ok(None)
        }
        Err(why @ Unreadable::NotZlib) => {
            Err(ErrorCode::BadMessage.because(why.to_string()).into())
        }
        Err(why @ Unreadable::TooLarge) => Err(ErrorCode::TooLarge.because(why.to_string()).into()),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::{Value, json};

    use super::*;
    use crate::legacy::wire::{Action, Position, UiUpdate};

    const LIMIT: usize = 4096;
    const CONNECT: &str = r#"{"type":"ClientConnect","uuid":"u","username":"ada","password":"p"}"#;

    fn zlib(json: impl AsRef<[u8]>) -> Vec<u8> {
        let mut payload = Vec::new();
        deflate(&mut Compress::new(Compression::best(), true), json.as_ref(), &mut payload);
        payload
    }

    fn action() -> impl Strategy<Value = Action> {
        prop_oneof![
            any::<(i32, i32)>().prop_map(|(x, y)| Action::Step { destination: Position { x, y } }),
            any::<i64>().prop_map(|target_creature_id| Action::Attack { target_creature_id }),
            any::<(i64, bool)>()
                .prop_map(|(object_id, drop_item)| Action::MoveItem { object_id, drop_item }),
            any::<i64>().prop_map(|object_id| Action::Equip { object_id }),
            any::<i64>().prop_map(|id| Action::Drink { id }),
            Just(Action::Null),
        ]
    }

    #[test]
    fn the_limit_is_on_the_inflated_size() {
        let padded = |length: usize| zlib(format!("{CONNECT:length$}"));
        assert!(decode(&padded(LIMIT), LIMIT).is_ok());
        assert_eq!(decode(&padded(LIMIT + 1), LIMIT).err(), Some(Unreadable::TooLarge));

        let bomb = zlib(vec![b' '; 500 * LIMIT]);
        assert!(bomb.len() < LIMIT);
        assert_eq!(decode(&bomb, LIMIT).err(), Some(Unreadable::TooLarge));
    }

    #[test]
    fn a_stored_stream_is_what_zlib_itself_writes_at_level_0() {
        let mut payload = Vec::new();
        store(2, b"{}", &mut payload);
        assert_eq!(payload, [120, 1, 1, 2, 0, 253, 255, 123, 125, 1, 117, 0, 249]);
    }

    #[test]
    fn only_an_action_may_have_unknown_fields() {
        let read = |message: Value| parse(message.to_string().as_bytes()).is_ok();
        let rest = json!({"type": "JsonNullAction", "why": "rest"});
        assert!(read(json!({"type": "JsonActionMessage", "action": rest})));
        assert!(!read(json!({"type": "JsonActionMessage", "action": rest, "why": "rest"})));
        assert!(!read(json!({"type": "ClientConnect", "why": "rest"})));
    }

    proptest! {
        #[test]
        fn every_action_decodes_to_itself(message_id: i64, action in action()) {
            let message = ClientMessage::Action { message_id, action };
            let payload = zlib(serde_json::to_vec(&message).unwrap());
            prop_assert!(decode(&payload, LIMIT) == Ok(message));
        }

        #[test]
        fn a_cut_stream_is_refused_and_spoils_no_other(cut: prop::sample::Index) {
            let payload = zlib(CONNECT);
            let start = &payload[..cut.index(payload.len())];
            prop_assert_eq!(decode(start, LIMIT).err(), Some(Unreadable::NotZlib));
            prop_assert!(decode(&payload, LIMIT).is_ok());
        }

        #[test]
        fn a_damaged_stream_never_becomes_another_message(at: prop::sample::Index, byte: u8) {
            let mut payload = zlib(CONNECT);
            *at.get_mut(&mut payload) = byte;
            let decoded = decode(&payload, LIMIT);
            prop_assert!(decoded.is_err() || decoded == parse(CONNECT.as_bytes()));
        }

        #[test]
        fn any_text_is_sent_as_ascii(lines in prop::collection::vec(any::<String>(), 0..30)) {
            let update = UiUpdate { new_event_html: Some(lines.clone()), ..UiUpdate::default() };
            let mut payload = Vec::new();
            encode(&ServerMessage::Ui(update), &mut payload);
            let json = inflate(&payload, 1 << 17, <[u8]>::to_vec).unwrap();
            prop_assert!(json.is_ascii());
            let sent: Value = serde_json::from_slice(&json).unwrap();
            prop_assert_eq!(&sent["newEventHtml"], &json!(lines));
        }
    }
}
