"""The client's half of RFC 6455: text messages over a blocking socket.

It is here, instead of a dependency, so that a starter bot runs with nothing installed. It uses no
thread and no event loop, so a move costs one write and one read, and a debugger stops all of it.
"""

from __future__ import annotations

import base64
import hashlib
import os
import socket
import struct

from ._address import Address
from .errors import BadUrlError

_CONTINUATION, _TEXT, _BINARY, _CLOSE, _PING, _PONG = 0x0, 0x1, 0x2, 0x8, 0x9, 0xA
_FINAL = _MASKED = 0x80
_NORMAL_CLOSURE, _PROTOCOL_ERROR, _INVALID_TEXT = 1000, 1002, 1007
_ACCEPT_SUFFIX = b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11"

_MESSAGE_BYTES_MAX = 16 << 20
_HEAD_BYTES_MAX = 64 << 10
# What a server or its proxy answers while it restarts or is overloaded.
_PASSING_STATUSES = {b"408", b"429", b"500", b"502", b"503", b"504"}

QUIET_SECONDS = 20.0
"""After this long without a byte we ping, and after as long again we take the peer for dead."""


class WebSocket:
    """One open connection. Every way of losing it is an `OSError`."""

    def __init__(self, address: Address) -> None:
        self._buffer = bytearray()
        self._close_code = _NORMAL_CLOSURE
        self._would_block = address.would_block()
        self._socket = address.connect(QUIET_SECONDS)
        try:
            self._shake_hands(address)
        except BaseException:
            self._socket.close()
            raise

    def send(self, *texts: str) -> None:
        """Sends the messages in one write."""
        self._socket.sendall(b"".join(_frame(_TEXT, text.encode()) for text in texts))

    def receive(self) -> bytes:
        """Waits for the next message."""
        while (message := self.poll()) is None:
            self._read_or_ping()
        return message

    def poll(self) -> bytes | None:
        """The next message, if the whole of it has been read from the socket already."""
        parts: list[bytes] = []
        start = 0
        while (frame := _parse(self._buffer, start)) is not None:
            first_byte, payload, end = frame
            # The reserved bits stay in, so that a frame which sets one has no known opcode.
            opcode, is_final = first_byte & ~_FINAL, bool(first_byte & _FINAL)
            if self._buffer[start + 1] & _MASKED or not (
                opcode in ((_CONTINUATION,) if parts else (_TEXT, _BINARY))
                or (is_final and _is_valid_control(opcode, payload))
            ):
                self._close_code = _PROTOCOL_ERROR
                raise ConnectionError("the server broke the WebSocket protocol")
            if opcode >= _CLOSE:
                del self._buffer[start:end]
                self._control(opcode, payload)
                continue
            parts.append(payload)
            start = end
            if is_final:
                del self._buffer[:end]
                return self._checked(b"".join(parts))
        return None

    def receive_now(self) -> bytes | None:
        """The next message, if it has arrived."""
        while (message := self.poll()) is None:
            if not self._read_now():
                return None
        return message

    def close(self) -> None:
        """Says goodbye, if the peer is still there to hear it."""
        with self._socket:
            self._socket.setblocking(False)
            self._send_control(_CLOSE, struct.pack("!H", self._close_code))

    def _checked(self, text: bytes) -> bytes:
        try:
            text.decode()
        except UnicodeDecodeError:
            self._close_code = _INVALID_TEXT
            raise ConnectionError("the server sent text that is not UTF-8") from None
        return text

    def _control(self, opcode: int, payload: bytes) -> None:
        if opcode == _CLOSE:
            self._checked(payload[2:])
            raise ConnectionError("the server closed the connection")
        if opcode == _PING:
            self._send_control(_PONG, payload)

    def _send_control(self, opcode: int, payload: bytes) -> None:
        # A failure shows on a later read, after any `error` that explains it has been read.
        try:
            self._socket.sendall(_frame(opcode, payload))
        except OSError:
            return

    def _read(self) -> None:
        if len(self._buffer) > _MESSAGE_BYTES_MAX:
            raise ConnectionError(f"a message is over {_MESSAGE_BYTES_MAX} bytes")
        data = self._socket.recv(1 << 16)
        if not data:
            raise ConnectionError("the connection was closed")
        self._buffer += data

    def _read_or_ping(self) -> None:
        try:
            self._read()
        except socket.timeout:
            self._send_control(_PING, b"")
            self._read()

    def _read_now(self) -> bool:
        self._socket.setblocking(False)
        try:
            self._read()
        except self._would_block:
            return False
        finally:
            self._socket.settimeout(QUIET_SECONDS)
        return True

    def _shake_hands(self, address: Address) -> None:
        key = base64.b64encode(os.urandom(16))
        request = (
            f"GET {address.prefix}/api/client HTTP/1.1\r\nHost: {address.authority}\r\n"
            "Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
            f"Sec-WebSocket-Key: {key.decode()}\r\n\r\n"
        )
        self._socket.sendall(request.encode())
        while (end := self._buffer.find(b"\r\n\r\n")) < 0:
            is_http = b"HTTP/".startswith(self._buffer[:5])
            if not is_http or len(self._buffer) > _HEAD_BYTES_MAX:
                raise BadUrlError(f"{address} does not speak HTTP; check the port and the scheme")
            self._read()
        head = bytes(self._buffer[:end])
        del self._buffer[: end + 4]

        status = head[9:12]
        answer = f"HTTP {status.decode() if status.isdigit() else '?'}"
        if status in _PASSING_STATUSES:
            raise ConnectionError(f"the server answered {answer}")
        accept = base64.b64encode(hashlib.sha1(key + _ACCEPT_SUFFIX).digest())
        if status != b"101" or accept not in head:
            raise BadUrlError(
                f"{address} is not a tenhertz server: {address.prefix}/api/client answered {answer}"
            )


def _is_valid_control(opcode: int, payload: bytes) -> bool:
    if opcode == _CLOSE and payload:
        code = int.from_bytes(payload[:2], "big")
        if not (1000 <= code <= 1003 or 1007 <= code <= 1014 or 3000 <= code <= 4999):
            return False
    return opcode in (_CLOSE, _PING, _PONG) and len(payload) < 126


def _frame(opcode: int, payload: bytes) -> bytes:
    size = len(payload)
    if size < 126:
        head = struct.pack("!BB", _FINAL | opcode, _MASKED | size)
    elif size < 1 << 16:
        head = struct.pack("!BBH", _FINAL | opcode, _MASKED | 126, size)
    else:
        head = struct.pack("!BBQ", _FINAL | opcode, _MASKED | 127, size)
    mask = os.urandom(4)
    # One XOR of two long integers is far quicker than a loop over the bytes.
    repeated = (mask * (size // 4 + 1))[:size]
    masked = int.from_bytes(payload, "big") ^ int.from_bytes(repeated, "big")
    return head + mask + masked.to_bytes(size, "big")


def _parse(buffer: bytearray, start: int) -> tuple[int, bytes, int] | None:
    """The first byte, the payload and the end of the frame at `start`, if it is all there."""
    body = start + 2
    if len(buffer) < body:
        return None
    size = buffer[start + 1] & 0x7F
    if size >= 126:
        width = 2 if size == 126 else 8
        size = int.from_bytes(buffer[body : body + width], "big")
        body += width
    end = body + size
    if len(buffer) < end:
        return None
    return buffer[start], bytes(buffer[body:end]), end
