"""Describes the exception that has ended a bot."""

from __future__ import annotations

import linecache
import os
import sys
import traceback
from collections.abc import Collection

from wit_world import Failure

from . import files
from .session import CannotPlayError, why_no_match

# The innermost calls that a traceback shows. Endless recursion makes a thousand.
_CALLS_SHOWN = 40
_CAUSE_CHARACTERS_MAX = 500
# Calls in the runner, and in the machinery of `import`, would tell an author nothing.
_HIDDEN = (os.path.dirname(__file__), "<frozen importlib")


def report(error: BaseException, own_files: Collection[str]) -> Failure:
    """Prints the traceback, and returns the cause with the innermost place in `own_files`."""
    if isinstance(error, CannotPlayError):
        return Failure(str(error), "bot.py", None)
    places = [(it.f_code.co_filename, line) for it, line in traceback.walk_tb(error.__traceback__)]
    if isinstance(error, SyntaxError) and error.filename:
        places.append((error.filename, error.lineno or 1))
        if error.text is None:
            error.text = linecache.getline(*places[-1])
    places = [(os.path.relpath(path, files.ROOT), line) for path, line in places[-_CALLS_SHOWN:]]
    file, line = next((it for it in reversed(places) if it[0] in own_files), (None, None))

    details = traceback.TracebackException.from_exception(error, limit=-_CALLS_SHOWN)
    _hide_runner(details)
    details.print(file=sys.__stderr__)
    cause = _cause(error, details)[:_CAUSE_CHARACTERS_MAX]
    return Failure(cause.encode(errors="backslashreplace").decode(), file, line)


def _hide_runner(details: traceback.TracebackException | None) -> None:
    while details:
        details.stack[:] = [it for it in details.stack if not it.filename.startswith(_HIDDEN)]
        details = details.__cause__ or details.__context__


def _cause(error: BaseException, details: traceback.TracebackException) -> str:
    name = type(error).__name__
    if isinstance(error, SystemExit):
        return f"bot.py exited: {error.code}" if error.code else why_no_match()
    if isinstance(error, SyntaxError):
        return f"{name}: {error.msg}"
    # Unlike the error's own text, this has Python's "Did you mean" hints, and cannot raise.
    return f"{name}: {details}" if str(details) else name
