"""Signing in, failing clearly and reconnecting, against the real server."""

import socket
import subprocess
import sys
import threading
import time

import pytest
from servers import TIMEOUT, FirstFree, in_background

import tenhertz
from tenhertz import _session, minesweeper

ADA = {"name": "ada", "password": "analytical engine"}
ONE_MATCH = {"matches": 1, "opponents": ["random"], "patience": TIMEOUT}


def test_two_bots_meet_and_join_again_after_each_match(serve):
    server = serve()
    other = in_background(tenhertz.play, FirstFree(), server.settings(name="bob"), matches=5)
    ends = tenhertz.play(FirstFree(), server.settings(**ADA), matches=5)
    assert [end.match for end in ends] == [end.match for end in other.result(TIMEOUT)]
    assert len({end.match for end in ends}) == 5
    for end in ends:
        assert end.you.name == "ada"
        # Whoever starts completes the rising diagonal.
        assert [(entry.won, entry.forfeit) for entry in end.standings] == [(1, 0), (0, 0)]


def test_settings_come_from_the_environment_and_a_proxy_does_not(serve, monkeypatch):
    server = serve("--join-code", "sesame")
    variables = {"URL": server.url, "NAME": "ada", "PASSWORD": ADA["password"], "TOKEN": ""}
    for name, value in {**variables, "BOT": "v2", "CODE": "sesame"}.items():
        monkeypatch.setenv(f"TENHERTZ_{name}", value)
    monkeypatch.setenv("http_proxy", "not a proxy")
    [end] = tenhertz.play(FirstFree(), **ONE_MATCH)
    assert end.you.name == "ada/v2"
    assert "analytical" not in repr(tenhertz.Settings())


def test_each_kind_of_mistake_has_its_own_error(serve, monkeypatch):
    server = serve()
    tenhertz.play(FirstFree(), server.settings(**ADA), **ONE_MATCH)
    with pytest.raises(tenhertz.BadCredentialsError):
        tenhertz.play(FirstFree(), server.settings(name="ada", password="difference engine"))
    with pytest.raises(tenhertz.BadCredentialsError):
        tenhertz.play(FirstFree(), server.settings(token="stale"))
    with pytest.raises(tenhertz.BadUrlError, match="404"):
        tenhertz.play(FirstFree(), tenhertz.Settings(url=f"{server.url}/elsewhere"))
    with pytest.raises(tenhertz.RefusedError, match="between 3 and 10") as refused:
        tenhertz.play(FirstFree(), server.settings(), options={"size": 11})
    assert refused.value.code == "bad_options"
    with pytest.raises(TypeError, match="instance"):
        tenhertz.play(FirstFree, server.settings())
    monkeypatch.setattr(_session, "PROTOCOL", 99)
    with pytest.raises(tenhertz.BadVersionError):
        tenhertz.play(FirstFree(), server.settings())


def test_a_script_without_a_server_exits_with_one_line():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"127.0.0.1:{unused.getsockname()[1]}"
        script = (
            "import tenhertz, tenhertz.tictactoe as t\n"
            "class B(t.Bot):\n    def act(self, view, context): pass\n"
            f"tenhertz.run(B(), tenhertz.Settings(url={url!r}))"
        )
        done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 1
    [line] = done.stderr.splitlines()
    assert line.startswith(f"error: cannot reach a server at http://{url}")


def test_a_stale_token_falls_back_to_the_password(serve):
    [end] = tenhertz.play(FirstFree(), serve().settings(token="stale", **ADA), **ONE_MATCH)
    assert end.you.name == "ada"


def test_a_guest_paused_until_the_server_hangs_up_resumes_its_match(serve):
    server = serve("--ping-interval", "200ms", "--idle-timeout", "1s")

    def pause(move):
        def is_connected():
            players = server.json("/api/admin/players")["players"]
            return any(player["connected"] for player in players if player["guest"])

        while move == 2 and is_connected():
            time.sleep(0.05)

    bot = FirstFree(pause)
    [end] = tenhertz.play(bot, server.settings(), **ONE_MATCH)
    assert [start.match for start in bot.starts] == [end.match]
    assert not end.you.forfeit


@pytest.mark.parametrize("database", ["tenhertz.db", "empty.db"])
def test_a_bot_outlives_its_server(serve, database):
    server = serve()
    bot = FirstFree(lambda move: move == 2 and server.restart(database=database))
    [end] = tenhertz.play(bot, server.settings(**ADA), **ONE_MATCH)
    assert (end.you.name, end.you.forfeit, end.stored) == ("ada", False, True)


def test_patience_runs_out(serve):
    server = serve()
    bot = FirstFree(lambda move: server.process.kill())
    with pytest.raises(tenhertz.UnreachableError, match="gave up"):
        tenhertz.play(bot, server.settings(), opponents="random", patience=0.3)


def test_a_replaced_bot_stops_and_its_successor_may_play_another_game(serve):
    class Corner(minesweeper.Bot):
        def act(self, view, context):
            return minesweeper.open_cells(view.cells("#")[0])

    server = serve()
    thinking, replaced = threading.Event(), threading.Event()
    bot = FirstFree(lambda move: (thinking.set(), replaced.wait(TIMEOUT)))
    first = in_background(tenhertz.play, bot, server.settings(**ADA), **ONE_MATCH)
    assert thinking.wait(TIMEOUT)
    [end] = tenhertz.play(Corner(), server.settings(**ADA), matches=1)
    assert server.json(f"/api/matches/{end.match}")["game"] == "minesweeper"
    replaced.set()
    with pytest.raises(tenhertz.ReplacedError):
        first.result(TIMEOUT)


@pytest.mark.parametrize(("verb", "code"), [("kick", "kicked"), ("ban", "banned")])
def test_a_removed_bot_stays_away(serve, verb, code):
    server = serve()
    bot = FirstFree(
        lambda move: move == 1 and server.request(f"/api/admin/{verb}", {"name": "ada"})
    )
    with pytest.raises(tenhertz.RefusedError) as refused:
        tenhertz.play(bot, server.settings(**ADA), opponents=["random"], matches=3)
    assert refused.value.code == code


def test_a_bots_own_exception_is_not_mistaken_for_a_lost_connection(serve):
    def fail(move):
        raise FileNotFoundError("weights.npz")

    with pytest.raises(FileNotFoundError):
        tenhertz.play(FirstFree(fail), serve().settings(), **ONE_MATCH)
