"""Real servers for the tests: the `tenhertz` binary, and a scripted one for rare errors."""

import contextlib
import os

import pytest
from servers import ScriptedServer, Server


@pytest.fixture(autouse=True)
def _no_settings_from_outside(monkeypatch):
    for name in [name for name in os.environ if name.startswith("TENHERTZ_")]:
        monkeypatch.delenv(name)


@pytest.fixture
def stack():
    with contextlib.ExitStack() as stack:
        yield stack


@pytest.fixture
def serve(stack, tmp_path):
    """Starts a lockstep server with these further flags."""
    return lambda *flags: stack.enter_context(contextlib.closing(Server(tmp_path, *flags)))


@pytest.fixture
def scripted(stack):
    """Starts a server that hands each connection to the next of these functions."""
    return lambda *scripts, **options: stack.enter_context(
        contextlib.closing(ScriptedServer(scripts, **options))
    )
