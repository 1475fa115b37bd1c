"""Replaces the functions with which Python calls the operating system."""

from __future__ import annotations

import builtins
import errno
import importlib
import io
import os
import posix
import sys
import time
from collections.abc import Callable
from typing import Any, NoReturn

from . import chance, clock, files

# The functions of `posix` that only compute.
_HARMLESS = {"_path_normpath", "_path_splitroot_ex", "fspath", "getpid", "strerror", "uname"}


class _Output(io.RawIOBase):
    """Where standard output and standard error go. It drops what is written before a bot starts."""

    log: Callable[[str], None] | None = None

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        if self.log:
            self.log(str(data, "utf-8", "replace"))
        return len(data)


_output = _Output()


def replace() -> None:
    """Everything but `posix` itself, through which `import` still reads the standard library."""
    clock.replace()
    chance.replace()
    builtins.open = io.open = files.open  # type: ignore[assignment]
    vars(io).update(FileIO=files.open_raw, open_code=files.open_raw)
    vars(os).update({name: new for name, new in _POSIX.items() if hasattr(os, name)})
    os.environ.clear()
    # A queue waits with `Condition.wait`, once its C half is out of the way.
    sys.modules["_queue"] = None  # type: ignore[assignment]
    importlib.import_module("threading").Condition.wait = _wait
    sys.stdin = io.TextIOWrapper(io.BytesIO(), "utf-8")
    # Nothing is held back, since a bot that runs out of fuel has no chance to flush.
    sys.stdout, sys.stderr = (
        io.TextIOWrapper(_output, "utf-8", "backslashreplace", write_through=True)  # type: ignore[type-var]
        for _ in range(2)
    )
    vars(sys).update(__stdin__=sys.stdin, __stdout__=sys.stdout, __stderr__=sys.stderr)


def replace_posix() -> None:
    """From now on, `import` too sees only the submitted files."""
    vars(posix).update(_POSIX, environ={})
    vars(sys.modules["_io"]).update(open=files.open, open_code=files.open_raw)
    sys.addaudithook(_refuse_open)


def _refuse_open(event: str, _: object) -> None:
    """Stops CPython's own C code from opening a file, as it tries to after a syntax error."""
    if event == "open":
        raise PermissionError(errno.EPERM, "a hosted bot can open files only with open()")


def connect_output(log: Callable[[str], None]) -> None:
    _output.log = log


def _wait(_: object, timeout: float | None = None) -> bool:
    if timeout is None:
        raise RuntimeError("this would wait for ever, since the queue is empty or full")
    time.sleep(timeout)
    return False


def _refusal(name: str) -> Callable[..., NoReturn]:
    def refuse(*_: object, **__: object) -> NoReturn:
        raise PermissionError(errno.EPERM, f"a hosted bot cannot use os.{name}")

    return refuse


_POSIX: dict[str, Callable[..., Any]] = {
    **{
        name: _refusal(name)
        for name, value in vars(posix).items()
        if isinstance(value, type(len)) and name not in _HARMLESS
    },
    "_exit": sys.exit,
    "access": files.access,
    "chdir": files.chdir,
    "cpu_count": lambda: 1,
    "getcwd": files.getcwd,
    "isatty": lambda _: False,
    "listdir": files.listdir,
    "lstat": files.stat,
    "putenv": lambda *_: None,
    "scandir": files.Scan,
    "stat": files.stat,
    "unsetenv": lambda _: None,
    "urandom": chance.urandom,
}
