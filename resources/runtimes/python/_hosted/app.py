"""Prepares the interpreter when it is imported, and exports the WIT world's `run`."""

from __future__ import annotations

import atexit
import builtins
import gc
import sys
import types

from . import system

# The library keeps references to the system's functions, so they are replaced first.
system.replace()

import wit_world  # noqa: E402
from componentize_py_types import Err  # noqa: E402
from wit_world.imports import host  # noqa: E402

from . import chance, clock, failure, files, imports, library, sdk, session  # noqa: E402

MAIN = f"{files.ROOT}/bot.py"
# Freed when a bot fails, so that one which has used up its memory can still be told where.
_SPARE_BYTES = 512 << 10


class WitWorld(wit_world.WitWorld):
    def run(self, source: list[wit_world.File]) -> None:
        spare = bytes(_SPARE_BYTES)
        submitted = {file.path: file.data for file in source}
        try:
            _start(submitted)
            _run_main()
        except BaseException as error:
            del spare
            if not (isinstance(error, SystemExit) and session.progress.has_ended):
                raise Err(failure.report(error, sdk.authors_own(submitted))) from None
        if not session.progress.has_ended:
            raise Err(wit_world.Failure(session.why_no_match(), "bot.py", None))


def _start(submitted: dict[str, bytes]) -> None:
    system.connect_output(host.log)
    clock.connect(host.clock)
    chance.seed(host.seed())
    files.mount(sdk.choose(submitted))
    imports.prefer(submitted)
    sys.argv = [MAIN]


def _run_main() -> None:
    loader = imports.Loader("__main__", MAIN)
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    vars(main).update(__file__=MAIN, __loader__=loader, __builtins__=builtins)
    loader.exec_module(main)
    atexit._run_exitfuncs()


library.load()
sdk.read()
imports.seal()
sdk.load()
# The collector writes to each object that it visits, which would give every bot a copy of them all.
gc.collect()
gc.freeze()
