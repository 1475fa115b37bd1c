"""Runs the starters that need no compiler, and the Rust SDK by way of `tenhertz bot`."""

import contextlib
import os
import subprocess
import sys

from servers import BINARY

# With -S, Python finds no installed package: only what the starter carries.
COMMANDS = {"python": [sys.executable, "-S", "bot.py"], "javascript": ["node", "bot.js"]}
SDKS = {**COMMANDS, "rust": [BINARY, "bot", "simple", "--seed", "1"]}


def write(language, folder, source=None):
    """Writes a starter, with `source` in place of its bot if that is given."""
    subprocess.run([BINARY, "new", folder, "--lang", language], check=True, capture_output=True)
    if source:
        (folder / COMMANDS[language][-1]).write_text(source)
    return folder


@contextlib.contextmanager
def running(language, folder, url, **env):
    how = {"cwd": folder, "env": {**os.environ, "TENHERTZ_URL": url, **env}, "text": True}
    with subprocess.Popen(SDKS[language], stderr=subprocess.PIPE, **how) as bot:
        try:
            yield bot
        finally:
            bot.kill()
