"""The servers behind the fixtures, and a few bots to send to them."""

import gzip
import json
import subprocess
import threading
import urllib.request
from concurrent.futures import Future
from pathlib import Path

from websockets.sync.server import serve

import tenhertz
from tenhertz import tictactoe

BINARY = Path(__file__).parents[3] / "target" / "debug" / "tenhertz"
TIMEOUT = 60
ADMIN_TOKEN = "the-admin-token-of-the-tests"
_NO_PROXY = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Server:
    def __init__(self, folder, *flags):
        self.folder, self.flags = folder, flags
        self.start("127.0.0.1:0")

    def start(self, address, database="tenhertz.db"):
        flags = {"--listen": address, "--database": database, "--admin-token": ADMIN_TOKEN}
        flags |= {"--house-bots": "0", "--pace": "lockstep", "--pause": "100ms", "--seed": "1"}
        flags |= {"--lockstep-deadline": "60s", **dict(zip(self.flags[::2], self.flags[1::2]))}
        command = [BINARY, "serve", *(word for pair in flags.items() for word in pair)]
        self.process = subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE, text=True)
        self.url = self.process.stdout.readline().removeprefix("listening on ").strip()
        assert self.url.startswith("http://")

    def restart(self, **how):
        self.close()
        self.start(self.url.removeprefix("http://"), **how)

    def close(self):
        self.process.kill()
        self.process.communicate()

    def settings(self, **fields):
        return tenhertz.Settings(url=self.url, **fields)

    def request(self, path, body=None):
        data = None if body is None else json.dumps(body).encode()
        headers = {"Authorization": f"Bearer {ADMIN_TOKEN}", "Content-Type": "application/json"}
        request = urllib.request.Request(self.url + path, data, headers)
        with _NO_PROXY.open(request, timeout=TIMEOUT) as response:
            return response.read()

    def json(self, path, body=None):
        return json.loads(self.request(path, body))

    def replay(self, match):
        text = gzip.decompress(self.request(f"/api/matches/{match}/replay"))
        return [json.loads(line) for line in text.splitlines()]


class ScriptedServer:
    """Built on the `websockets` library, which also checks our framing against another's."""

    def __init__(self, scripts, **options):
        self._scripts = iter(scripts)
        self._outcomes = []
        self._server = serve(self._handle, "127.0.0.1", 0, max_size=None, **options)
        scheme = "https" if "ssl" in options else "http"
        self.url = f"{scheme}://127.0.0.1:{self._server.socket.getsockname()[1]}"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def _handle(self, socket):
        self._outcomes.append(outcome := Future())
        _settle(outcome, lambda: next(self._scripts)(socket))

    def close(self):
        try:
            for outcome in self._outcomes:
                outcome.result(TIMEOUT)
            assert next(self._scripts, None) is None, "a connection never came"
        finally:
            self._server.shutdown()


def in_background(function, *args, **options):
    future = Future()
    work = (future, lambda: function(*args, **options))
    threading.Thread(target=_settle, args=work, daemon=True).start()
    return future


def _settle(future, function):
    try:
        future.set_result(function())
    except BaseException as error:
        future.set_exception(error)


class FirstFree(tictactoe.Bot):
    """Takes the first free cell, after calling `before_move` with the number of its move."""

    def __init__(self, before_move=lambda number: None):
        self.before_move, self.moves, self.starts = before_move, 0, []

    def start(self, start):
        self.starts.append(start)

    def act(self, view, context):
        self.moves += 1
        self.before_move(self.moves)
        return view.free_cells()[0]
