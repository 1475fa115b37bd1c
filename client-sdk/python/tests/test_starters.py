"""The starters that need no compiler, through a restart and a mistake, each on its own SDK."""

import threading

import pytest
import starters
from servers import TIMEOUT


@pytest.mark.parametrize("language", starters.COMMANDS)
def test_a_starter_outlives_its_server_and_stops_at_a_wrong_password(language, serve, tmp_path):
    server, folder = serve("--round", "5s"), starters.write(language, tmp_path / "bot")

    def start(password):
        account = {"TENHERTZ_NAME": "ada", "TENHERTZ_PASSWORD": password}
        return starters.running(language, folder, server.url, **account)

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

    with start("wrong") as bot:
        [line] = bot.communicate(timeout=TIMEOUT)[1].splitlines()
    assert bot.returncode == 1
    assert line.startswith("error: wrong password")
