"""TLS. It is imported only when a URL asks for it, since `ssl` is a quarter of a bot's start-up."""

from __future__ import annotations

import functools
import socket
import ssl

from .errors import BadUrlError, CertificateError

WouldBlock = ssl.SSLWantReadError

# By OpenSSL's code for the fault.
_REMEDIES = {
    **dict.fromkeys((9, 10), "check this computer's clock, or have the certificate renewed"),
    **dict.fromkeys((62, 64), "use the host name that it was issued for"),
}
_TRUST_REMEDY = "set SSL_CERT_FILE to its authority's PEM file, or add that to the system's store"


def wrap(plain: socket.socket, host: str) -> socket.socket:
    """Shakes hands, and checks the server's certificate."""
    try:
        return _context().wrap_socket(plain, server_hostname=host)
    except ssl.SSLEOFError:
        raise  # A dropped connection, which says nothing about the URL.
    except ssl.SSLCertVerificationError as error:
        fault = error.verify_message.rstrip(".")
        remedy = _REMEDIES.get(error.verify_code, _TRUST_REMEDY)
        raise CertificateError(f"the certificate of {host} is refused: {fault}; {remedy}") from None
    except ssl.SSLError as error:
        raise BadUrlError(f"no TLS connection to {host}: {error}") from None


@functools.cache
def _context() -> ssl.SSLContext:
    return ssl.create_default_context()
