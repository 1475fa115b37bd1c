"""Makes `os.urandom` come from the bot's seed, and so also `random`, `secrets` and `uuid`."""

from __future__ import annotations

import _random
import sys

_source = _random.Random(0)


def urandom(size: int, /) -> bytes:
    return _source.getrandbits(8 * size).to_bytes(size, "little")


class _Generator(_random.Random):
    """The base of `random.Random`. The usual one asks the system when it is given no seed."""

    def seed(self, n: object = None, /) -> None:
        super().seed(_source.getrandbits(128) if n is None else n)


def replace() -> None:
    vars(_random)["Random"] = _Generator


def seed(number: int) -> None:
    _source.seed(number)
    sys.modules["random"].seed()
