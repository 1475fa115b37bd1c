"""Where a server is, and plain connections to it. No proxy from the environment is used."""

from __future__ import annotations

import json
import socket
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, urlsplit

from .errors import BadUrlError

_SECURE_BY_SCHEME = {"http": False, "ws": False, "https": True, "wss": True}
_FETCH_SECONDS = 20.0
_DOCUMENT_BYTES_MAX = 64 << 20


@dataclass(frozen=True)
class Address:
    """A server's address, with the sub-path under which a proxy serves it."""

    secure: bool
    host: str
    port: int
    prefix: str

    @classmethod
    def parse(cls, url: str) -> Address:
        """Reads the server's home page or its socket's URL, with or without a scheme."""
        url = url.strip()
        try:
            parts = urlsplit(url if "://" in url else f"http://{url}")
            secure = _SECURE_BY_SCHEME[parts.scheme]
            port = parts.port or (443 if secure else 80)
            host = (parts.hostname or "").encode("idna").decode()
        except (KeyError, ValueError):
            host = ""
        if not host or " " in host:
            raise BadUrlError(f"{url!r} is not a URL such as http://127.0.0.1:29080")
        prefix = parts.path.rstrip("/").removesuffix("/api/client")
        return cls(secure, host, port, quote(prefix, safe="/%"))

    @property
    def authority(self) -> str:
        """The value of a `Host` header."""
        host = f"[{self.host}]" if ":" in self.host else self.host
        return host if self.port == (443 if self.secure else 80) else f"{host}:{self.port}"

    def __str__(self) -> str:
        return f"{'https' if self.secure else 'http'}://{self.authority}{self.prefix}"

    def connect(self, timeout: float) -> socket.socket:
        """Opens a connection, with TLS if the URL asked for it."""
        plain = socket.create_connection((self.host, self.port), timeout)
        plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if not self.secure:
            return plain
        from . import _tls

        return _tls.wrap(plain, self.host)

    def would_block(self) -> type[OSError]:
        """What a non-blocking read of such a connection raises when it has nothing to give."""
        if not self.secure:
            return BlockingIOError
        from . import _tls

        return _tls.WouldBlock

    def fetch(self, path: str) -> Any:
        """Gets a JSON document. Any failure is an `OSError`."""
        import http.client  # Slow to import, and only rogue needs it.

        connection = http.client.HTTPConnection(self.host, self.port)
        connection.sock = self.connect(_FETCH_SECONDS)
        try:
            connection.request("GET", self.prefix + path, headers={"Host": self.authority})
            response = connection.getresponse()
            if response.status != 200:
                raise ConnectionError(f"{path} answered HTTP {response.status}")
            return json.loads(response.read(_DOCUMENT_BYTES_MAX))
        except (http.client.HTTPException, ValueError) as error:
            raise ConnectionError(f"cannot read {path}: {error}") from error
        finally:
            connection.close()
