"""Makes `time` and `datetime` tell game time, which comes from fuel and ticks."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable
from typing import Any

# Every bot starts at midnight on 1 January 2000, UTC.
_START_NS = 946_684_800 * 10**9

_host_clock: Callable[[], int] = int  # Until a bot starts, the time is 0.
_slept_ns = 0


def connect(host_clock: Callable[[], int]) -> None:
    global _host_clock
    _host_clock = host_clock


def replace() -> None:
    for name in ("monotonic", "perf_counter", "process_time", "thread_time"):
        vars(time).update({name: _elapsed, f"{name}_ns": _elapsed_ns})
    vars(time).update(
        time=_now,
        time_ns=_now_ns,
        sleep=_sleep,
        gmtime=_by_default(time.gmtime, _now),
        localtime=_by_default(time.gmtime, _now),
        ctime=lambda seconds=None: time.asctime(time.gmtime(seconds)),
        asctime=_by_default(time.asctime, lambda: time.gmtime()),
        strftime=_strftime,
    )
    # Windows lacks most of these too, so portable code does without them.
    for name in ("clock_getres", "clock_gettime", "clock_gettime_ns", "get_clock_info"):
        delattr(time, name)
    # The C half of `datetime` reads the system's clock. Without it, the Python half asks `time`.
    sys.modules["_datetime"] = None  # type: ignore[assignment]


def _elapsed_ns() -> int:
    return _host_clock() + _slept_ns


def _elapsed() -> float:
    return _elapsed_ns() / 1e9


def _now_ns() -> int:
    return _START_NS + _elapsed_ns()


def _now() -> float:
    return _now_ns() / 1e9


def _sleep(seconds: float) -> None:
    """Moves the bot's clock on, and returns at once."""
    global _slept_ns
    if seconds < 0:
        raise ValueError("sleep length must be non-negative")
    _slept_ns += round(seconds * 1e9)


class _by_default:  # noqa: N801
    """A `function` whose argument comes from `default` if it is left out.

    Unlike a Python function, it does not become a method when a class holds it.
    """

    def __init__(self, function: Callable[[Any], Any], default: Callable[[], Any]) -> None:
        self._function, self._default = function, default

    def __call__(self, value: Any = None, /) -> Any:
        return self._function(self._default() if value is None else value)


_real_strftime = time.strftime


def _strftime(pattern: str, moment: Any = None, /) -> str:
    return _real_strftime(pattern, time.gmtime() if moment is None else moment)
