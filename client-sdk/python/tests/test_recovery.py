"""Faults that a real server cannot be made to show on demand."""

import json

import pytest
from servers import TIMEOUT, FirstFree

import tenhertz

WELCOME = {"type": "welcome", "protocol": 1, "name": "~python", "token": "t", "games": []}
START = {"type": "start", "room": "r1", "game": "tictactoe", "match": "m1", "seat": 0}
START |= {"players": ["~python"], "rated": False, "setup": {}, "added_later": 1}
END = {"type": "end", "match": "m1", "standings": [], "stored": True}


def send(peer, *messages):
    for message in messages:
        peer.send(json.dumps(message))


def expect(peer, kind):
    message = json.loads(peer.recv(TIMEOUT))
    assert message["type"] == kind
    return message


def greet(peer):
    hello = expect(peer, "hello")
    expect(peer, "join")
    send(peer, WELCOME)
    return hello


def finish(peer):
    view = {"board": ["X.O", "...", "..."], "mark": "X"}
    send(peer, START, {"type": "from_a_newer_server"})
    send(peer, {"type": "tick", "tick": 7, "view": view, "your_turn": True})
    act = expect(peer, "act")
    assert act == {"type": "act", "tick": 7, "action": {"do": "mark", "row": 0, "col": 1}}
    send(peer, END)
    expect(peer, "leave")


def resume(peer):
    assert greet(peer) == {"type": "hello", "protocol": 1, "delta": False, "token": "t"}
    finish(peer)


def play(server):
    [end] = tenhertz.play(FirstFree(), tenhertz.Settings(url=server.url), matches=1, patience=30)
    return end.match


def test_a_failed_room_is_joined_again(scripted):
    def script(peer):
        greet(peer)
        send(peer, START | {"match": "m0"}, {"type": "error", "code": "room_failed", "message": ""})
        expect(peer, "join")
        finish(peer)

    assert play(scripted(script)) == "m1"


@pytest.mark.parametrize("code", ["server_full", "shutting_down", "unavailable", "rate_limited"])
def test_a_refused_join_is_tried_again_by_token(scripted, code):
    def refuse(peer):
        greet(peer)
        send(peer, {"type": "error", "code": code, "message": "later"})
        assert list(peer) == []

    assert play(scripted(refuse, resume)) == "m1"


def test_a_delta_without_its_base_brings_a_new_connection(scripted):
    def skip_a_tick(peer):
        greet(peer)
        send(peer, START, {"type": "tick", "tick": 6, "base": 5, "delta": {}})
        assert list(peer) == []

    assert play(scripted(skip_a_tick, resume)) == "m1"


def test_some_other_websocket_service_is_a_wrong_url(scripted):
    with pytest.raises(tenhertz.BadUrlError, match="not a tenhertz server"):
        play(scripted(lambda peer: (peer.send("hello, chat"), list(peer))))
