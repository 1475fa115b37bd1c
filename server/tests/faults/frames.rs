//! What RFC 6455 demands for a broken frame or handshake.

use std::io::Write;

use tokio_tungstenite::tungstenite::Message;

use super::{GoodBot, limits::raw};
use crate::harness::{Client, Server};

/// A frame with this first byte, masked with zeros.
fn frame(first: u8, payload: &[u8]) -> Vec<u8> {
    let length = match u8::try_from(payload.len()) {
        Ok(length @ ..126) => vec![0x80 | length],
        _ => [&[0xfe][..], &(payload.len() as u16).to_be_bytes()].concat(),
    };
    [&[first][..], &length, &[0; 4], payload].concat()
}

fn close_code_after(mut client: Client, bytes: &[u8]) -> Option<u16> {
    client.socket.get_mut().write_all(bytes).unwrap();
    loop {
        if let Message::Close(frame) = client.socket.read().unwrap() {
            return frame.map(|frame| frame.code.into());
        }
    }
}

#[test]
fn each_kind_of_broken_frame_is_closed_with_its_code() {
    let server = Server::start(&[]);
    let good = GoodBot::start(server.guest("good"));
    let cases = [
        ("a reserved bit", frame(0xc1, b"{}"), 1002),
        ("a reserved opcode", frame(0x83, b""), 1002),
        ("a long ping", frame(0x89, &[0; 126]), 1002),
        ("a ping in fragments", frame(0x09, b"a"), 1002),
        ("a continuation of nothing", frame(0x80, b"{}"), 1002),
        ("a message inside another", [frame(0x01, b"{"), frame(0x81, b"{}")].concat(), 1002),
        ("no mask", vec![0x81, 2, b'{', b'}'], 1002),
        ("half a close code", frame(0x88, &[3]), 1002),
        ("a close code that may not be sent", frame(0x88, &1005_u16.to_be_bytes()), 1002),
        ("text that is not UTF-8", frame(0x81, b"\xc0\xaf"), 1007),
        ("a close reason that is not UTF-8", frame(0x88, b"\x03\xe8\xc0\xaf"), 1007),
        ("a proper close", frame(0x88, &3000_u16.to_be_bytes()), 3000),
    ];
    for (case, bytes, code) in cases {
        for client in [server.connect(), server.guest("bad"), server.watch("")] {
            assert_eq!(close_code_after(client, &bytes), Some(code), "{case}");
        }
    }
    good.was_unharmed();
}

#[test]
fn a_demand_for_an_upgrade_names_the_protocol_and_its_version() {
    let server = Server::start(&["--keep-alive", "1s", "--header-timeout", "1s"]);
    let old = "connection: upgrade\r\nupgrade: websocket\r\nsec-websocket-version: 8\r\n";
    for headers in ["", old] {
        let answer = raw(&server, format!("GET /api/client HTTP/1.1\r\n{headers}\r\n").as_bytes());
        for line in ["HTTP/1.1 426", "upgrade: websocket\r\n", "sec-websocket-version: 13\r\n"] {
            assert!(answer.contains(line), "{answer}");
        }
    }
}
