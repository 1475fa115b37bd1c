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


def first_lines(language, folder, url, count, **env):
    with starters.running(language, folder, url, **env) as bot:
        watchdog = threading.Timer(TIMEOUT, bot.kill)
        watchdog.start()
        try:
            return "".join(bot.stderr.readline() for _ in range(count))
        finally:
            watchdog.cancel()


@pytest.mark.parametrize("language", starters.COMMANDS)
def test_the_settings_file_gives_what_the_environment_does_not(language, serve, tmp_path):
    server, folder = serve(), starters.write(language, tmp_path / "bot")
    password = "' é=b #$c\\d '"
    with (folder / "tenhertz.env").open("a", encoding="utf-8") as file:
        file.write(f'TENHERTZ_NAME = ada\nTENHERTZ_PASSWORD="{password}"\nTENHERTZ_BOT=v1\n')

    assert first_lines(language, folder, server.url, 1).endswith("as ada/v1\n")
    env = {"TENHERTZ_PASSWORD": password, "TENHERTZ_BOT": "v2", "TENHERTZ_ROOM": "lunch"}
    said = first_lines(language, folder, server.url, 2, **env)
    assert "as ada/v2\nplaying rogue in room lunch" in said


@pytest.mark.parametrize("language", starters.COMMANDS)
@pytest.mark.parametrize(
    ("content", "error"),
    [
        (b"# Mine\nTENHERTZ_PASWORD=hunter2\n", "error: line 2 of tenhertz.env must be NAME=value"),
        ("TENHERTZ_PASSWORD=hunter2".encode("utf-16"), "error: cannot read tenhertz.env as UTF-8"),
    ],
)
def test_a_bad_settings_file_is_named_but_not_shown(language, content, error, serve, tmp_path):
    folder = starters.write(language, tmp_path / "bot")
    (folder / "tenhertz.env").write_bytes(content)
    said = first_lines(language, folder, serve().url, 2)
    assert said.startswith(error)
    assert "hunter2" not in said
