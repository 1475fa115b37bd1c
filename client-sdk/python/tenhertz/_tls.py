"""TLS. It is imported only when a URL asks for it, since `ssl` is a quarter of a bot's start-up."""

from __future__ import annotations

import functools
import socket
import ssl

from .errors import BadUrlError

WouldBlock = ssl.SSLWantReadError


def wrap(plain: socket.socket, host: str) -> socket.socket:
    """Shakes hands, and checks the server's certificate."""
    try:
        return _context().wrap_socket(plain, server_hostname=host)
    except ssl.SSLEOFError:
        raise  # A dropped connection, which says nothing about the URL.
    except ssl.SSLError as error:
        raise BadUrlError(f"no TLS connection to {host}: {error}") from None


@functools.cache
def _context() -> ssl.SSLContext:
    return ssl.create_default_context()
