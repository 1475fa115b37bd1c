"""The starters that need no compiler, through a restart and a mistake, each on its own SDK."""

import os
import subprocess
import sys
import threading

import pytest
from servers import BINARY, TIMEOUT

# With -S, Python finds no installed package: only what the starter carries.
COMMANDS = {"python": [sys.executable, "-S", "bot.py"], "javascript": ["node", "bot.js"]}


@pytest.mark.parametrize("language", COMMANDS)
def test_a_starter_outlives_its_server_and_stops_at_a_wrong_password(language, serve, tmp_path):
    server, folder = serve("--round", "5s"), tmp_path / "bot"
    subprocess.run([BINARY, "new", folder, "--lang", language], check=True)
    env = {**os.environ, "TENHERTZ_URL": server.url, "TENHERTZ_NAME": "ada"}

    def start(password):
        how = {"cwd": folder, "env": {**env, "TENHERTZ_PASSWORD": password}, "text": True}
        return subprocess.Popen(COMMANDS[language], stderr=subprocess.PIPE, **how)

    with start("right") as bot:
        watchdog = threading.Timer(TIMEOUT, bot.kill)
        watchdog.start()
        try:
            assert any("rank 1 of 1" in line for line in bot.stderr)
            server.restart(database="empty.db")
            assert any("signed in" in line for line in bot.stderr)
            assert any("rank 1 of 1" in line for line in bot.stderr)
        finally:
            watchdog.cancel()
            bot.kill()

    with start("wrong") as bot:
        [line] = bot.communicate(timeout=TIMEOUT)[1].splitlines()
    assert bot.returncode == 1
    assert line.startswith("error: wrong password")
