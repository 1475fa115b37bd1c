"""Each SDK's WebSocket client, against a server that writes its frames byte by byte."""

import base64
import hashlib
import json
import re
import resource
import socket

import pytest
import starters
from servers import TIMEOUT, FirstFree
from test_recovery import WELCOME, finish, greet

import tenhertz

TEXT, CLOSE, PING, PONG, FINAL = 0x1, 0x8, 0x9, 0xA, 0x80
KICKED = json.dumps({"type": "error", "code": "kicked", "message": "adiós"}, ensure_ascii=False)


def frame(first_byte, payload=b""):
    assert len(payload) < 126
    return bytes([first_byte, len(payload)]) + payload


def message(fields):
    return frame(FINAL | TEXT, json.dumps(fields).encode())


class Peer:
    """Accepts a connection, and sends `first` in the same write as the handshake."""

    def __init__(self, stack, listener, first):
        self.socket = stack.enter_context(listener.accept()[0])
        self.socket.settimeout(TIMEOUT)
        self.file = stack.enter_context(self.socket.makefile("rb"))
        head = b"".join(iter(self.file.readline, b"\r\n"))
        key = re.search(rb"(?i)sec-websocket-key: (\S+)", head)[1]
        accept = hashlib.sha1(key + b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11").digest()
        answer = (
            b"HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
        )
        answer += b"Sec-WebSocket-Accept: " + base64.b64encode(accept) + b"\r\n\r\n"
        self.socket.sendall(answer + first)

    def payload_of_next(self, opcode):
        while True:
            first_byte, size = self.file.read(2)
            mask, masked = self.file.read(4), self.file.read(size & 0x7F)
            if first_byte == FINAL | opcode:
                return bytes(byte ^ mask[i % 4] for i, byte in enumerate(masked))


@pytest.fixture(params=starters.SDKS)
def bot(request, stack, tmp_path):
    """A running bot, with `accept`, which takes its next connection."""
    listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
    listener.settimeout(TIMEOUT)
    url = f"127.0.0.1:{listener.getsockname()[1]}"
    bot = stack.enter_context(
        starters.running(request.param, starters.write(request.param, tmp_path), url)
    )
    bot.accept = lambda first: Peer(stack, listener, first)
    return bot


def test_a_refusal_that_comes_with_the_handshake_is_read(bot):
    full = message({"type": "error", "code": "server_full", "message": "try later"})
    bot.accept(full + frame(FINAL | CLOSE, b"\x03\xf5")).socket.shutdown(socket.SHUT_WR)
    bot.accept(frame(FINAL | TEXT, KICKED.encode()))
    said = bot.communicate(timeout=TIMEOUT)[1]
    assert "try later (server_full)" in said
    assert said.endswith("error: adiós (kicked)\n")


@pytest.mark.parametrize("before", [b"", message(WELCOME)], ids=["at once", "after welcome"])
def test_a_close_is_answered(bot, before):
    peer = bot.accept(before + frame(FINAL | CLOSE, b"\x03\xe8"))
    assert peer.payload_of_next(CLOSE)[:2] == b"\x03\xe8"


def test_a_message_may_be_split_inside_a_character_and_around_a_ping(bot):
    text = KICKED.encode()
    cut = text.index(b"\xb3")
    peer = bot.accept(frame(TEXT, text[:cut]) + frame(0) + frame(FINAL | PING, b"there?"))
    assert peer.payload_of_next(PONG) == b"there?"
    peer.socket.sendall(frame(FINAL, text[cut:]))
    assert bot.communicate(timeout=TIMEOUT)[1].endswith("error: adiós (kicked)\n")


INVALID = {
    "reserved bit": frame(FINAL | 0x40 | TEXT, b"{}"),
    "unknown opcode": frame(FINAL | 0x3, b"{}"),
    "nothing to continue": frame(FINAL, b"{}"),
    "text inside text": frame(TEXT, b"{") + frame(FINAL | TEXT, b"}"),
    "not UTF-8": frame(FINAL | TEXT, b'"\xff"'),
    "split ping": frame(PING),
}


def test_an_invalid_frame_brings_a_new_connection(bot):
    for invalid in INVALID.values():
        peer = bot.accept(message(WELCOME))
        assert any("signed in" in line for line in bot.stderr)
        peer.socket.sendall(invalid + frame(FINAL | TEXT, KICKED.encode()))
    bot.accept(message(WELCOME))
    assert bot.poll() is None


def test_python_plays_with_over_1024_files_open(stack, scripted):
    server = scripted(lambda peer: (greet(peer), finish(peer)))
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(limits[0], 2048), limits[1]))
    stack.callback(resource.setrlimit, resource.RLIMIT_NOFILE, limits)
    while stack.enter_context(socket.socket()).fileno() < 1024:
        pass
    [end] = tenhertz.play(FirstFree(), tenhertz.Settings(url=server.url), matches=1)
    assert end.match == "m1"
