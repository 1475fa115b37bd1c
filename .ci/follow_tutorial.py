"""Runs the tutorial's own commands, as a reader in each language would.

The reader has only a server's address. A block is run if its fence says what to expect of it:
`sh ends`, or `sh plays` for a bot that goes on until Ctrl-C. An `ini` block is filled in and typed
into the bot's settings file. The words of the Python column of the tutorial's table are replaced
with those of the reader's language. The server has a free port, and short rounds in lockstep.
"""

from __future__ import annotations

import contextlib
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
import urllib.request
from collections.abc import Iterator
from pathlib import Path

DEFAULT_ADDRESS = "127.0.0.1:29080"
# The first `cargo run` builds the SDK's dependencies.
PATIENCE_SECONDS = 1200
SERVER = "tenhertz --listen 127.0.0.1:0 --pace lockstep --round 60s --pause 5s"
ACCOUNT = {"<your name>": "ada", "<your password>": "correct horse"}


def languages(tutorial: str) -> dict[str, dict[str, str]]:
    """For each column of the table, what stands in place of each of Python's words."""
    table = re.findall(r"(?:^\|.*\n)+", tutorial, re.M)[0]
    head, _, *rows = [line.split("|")[2:-1] for line in table.splitlines()]
    cells = [[cell.strip(" `") for cell in row] for row in rows]
    names = [name.strip().lower() for name in head]
    return {name: {row[0]: row[column] for row in cells} for column, name in enumerate(names)}


@contextlib.contextmanager
def running(script: str, folder: Path, env: dict[str, str]) -> Iterator[subprocess.Popen[str]]:
    """A terminal, in which Ctrl-C is pressed at the end."""
    print(f"$ {script.strip()}", flush=True)
    process = subprocess.Popen(
        ["bash", "-euo", "pipefail", "-c", script],
        cwd=folder,
        env=env,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    )

    def send(number: int) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, number)

    watchdog = threading.Timer(PATIENCE_SECONDS, send, [signal.SIGKILL])
    watchdog.start()
    try:
        yield process
    finally:
        send(signal.SIGTERM)
        process.communicate()
        watchdog.cancel()


def read_until(process: subprocess.Popen[str], pattern: str) -> re.Match[str]:
    output = ""
    for line in process.stdout or ():
        output += line
        if found := re.search(pattern, output, re.DOTALL):
            return found
    sys.exit(f"{output}\nThe command ended without showing {pattern!r}.")


def run(script: str, folder: Path, env: dict[str, str]) -> str:
    with running(script, folder, env) as process:
        output = "".join(process.stdout or ())
        if process.wait() != 0:
            sys.exit(f"{output}\nThe command failed.")
    print(output, flush=True)
    return output


def check_beats_random(table: str, command: str) -> None:
    """`table` is what `tenhertz match` prints."""
    verdict = rf"^{re.escape(command)} beat random .*the difference is real"
    if "forfeit" in table or not re.search(verdict, table, re.M):
        sys.exit("The starter did not beat `random`.")


def fill_in(settings: Path, lines: str) -> None:
    """Each of `lines` takes the place of the file's empty line for the same setting."""
    text = settings.read_text(encoding="utf-8")
    for line in lines.splitlines():
        empty = line.partition("=")[0] + "=\n"
        if empty not in text:
            sys.exit(f"{settings.name} has no line {empty!r} to fill in.")
        text = text.replace(empty, line + "\n")
    settings.write_text(text, encoding="utf-8")


def is_ranked(address: str, name: str) -> bool:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(f"http://{address}/api/leaderboard?game=rogue") as reply:
        entries = json.load(reply)["entries"]
    return any(entry["name"] == name and entry["rating"] is not None for entry in entries)


def follow(tutorial: str, words: dict[str, str], folder: Path) -> None:
    env = {name: value for name, value in os.environ.items() if not name.startswith("TENHERTZ_")}
    env["no_proxy"] = "127.0.0.1"
    blocks = re.findall(r"^```(sh \w+|ini)\n(.*?)^```", tutorial, re.DOTALL | re.M)
    expected, matches = "unrated", 0
    with running(SERVER, folder, env) as server:
        address = read_until(server, r"listening on http://(\S+)\n")[1]
        threading.Thread(target=list, args=[server.stdout], daemon=True).start()
        for kind, script in blocks:
            for written, typed in {**words, **ACCOUNT, DEFAULT_ADDRESS: address}.items():
                script = script.replace(written, typed)
            if kind == "ini":
                fill_in(folder / "tenhertz.env", script)
                expected = "[ (]rated"
            elif kind == "sh plays":
                with running(script, folder, env) as bot:
                    print(read_until(bot, rf"signed in.*{expected}.*rank.*")[0], flush=True)
            else:
                output = run(script, folder, env)
                if changed := re.search(r"^cd (\S+)$", script, re.M):
                    folder /= changed[1]
                if "tenhertz match" in script and "random" in script:
                    check_beats_random(output, words["python3 bot.py"])
                    matches += 1

        if matches == 0 or not is_ranked(address, ACCOUNT["<your name>"]):
            sys.exit("The tutorial ended without a match against `random` and a rated result.")


def main() -> None:
    tutorial = Path(sys.argv[1]).read_text(encoding="utf-8")
    table = languages(tutorial)
    for language in sys.argv[2:] or ["python", "javascript", "rust"]:
        print(f"== {language}", flush=True)
        with tempfile.TemporaryDirectory(prefix="tenhertz tutorial ") as folder:
            follow(tutorial, table[language], Path(folder))


if __name__ == "__main__":
    main()
