"""What can go wrong between a bot and its server. Each message says what to change."""

from __future__ import annotations


class TenhertzError(Exception):
    """The base of every error that this package raises."""


class BadUrlError(TenhertzError):
    """The URL is malformed, or what answers there is not a tenhertz server."""


class CertificateError(BadUrlError):
    """The server's TLS certificate was not accepted."""


class UnreachableError(TenhertzError):
    """Nothing answers at the URL, or it has stopped answering."""


class RefusedError(TenhertzError):
    """The server sent an `error` that trying again would not mend."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(f"{message} ({code})")
        self.code = code
        """The error's code on the wire, such as `bad_options`."""


class BadCredentialsError(RefusedError):
    """A wrong password, token or join code, or a guest where accounts are demanded."""


class BadVersionError(RefusedError):
    """The server speaks another version of the protocol."""


class ReplacedError(RefusedError):
    """A newer connection has taken over this player."""


_BY_CODE = {
    "bad_credentials": BadCredentialsError,
    "bad_protocol": BadVersionError,
    "replaced": ReplacedError,
}


def _refusal(code: str, message: str) -> RefusedError:
    return _BY_CODE.get(code, RefusedError)(code, message)
