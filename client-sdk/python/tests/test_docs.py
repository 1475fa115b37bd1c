"""The examples in docs/python.md and docs/training.md run as they are written."""

import functools
import re
from pathlib import Path

import pytest

import tenhertz
from tenhertz_train import rogue

DOCS = Path(__file__).parents[3] / "docs"
SDK = (DOCS / "python.md").read_text(encoding="utf-8")
TRAINING = (DOCS / "training.md").read_text(encoding="utf-8")
BLOCKS = re.findall(r"^```python\n(.*?)^```", SDK + TRAINING, re.DOTALL | re.MULTILINE)
EXAMPLES = [block for block in BLOCKS if "tenhertz.run(" in block]
OFFLINE_EXAMPLES = [block for block in BLOCKS if block not in EXAMPLES]


@pytest.mark.parametrize("example", EXAMPLES, ids=range(len(EXAMPLES)))
def test_an_example_plays_a_match(example, serve, monkeypatch):
    server, ends = serve("--round", "20s"), []
    monkeypatch.setenv("TENHERTZ_URL", server.url)
    play_once = functools.partial(tenhertz.play, matches=1)
    monkeypatch.setattr(tenhertz, "run", lambda bot, **how: ends.extend(play_once(bot, **how)))
    exec(example, {})
    [end] = ends
    assert end.you.score > 0
    assert not end.you.forfeit


@pytest.mark.parametrize("example", OFFLINE_EXAMPLES, ids=range(len(OFFLINE_EXAMPLES)))
def test_an_example_without_a_server_saves_its_file(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(example, {})
    [file] = tmp_path.iterdir()
    assert f'"{file.name}"' in example


def test_the_tables_give_the_real_shapes_and_numbers():
    for rules in ["classic", "shrines"]:
        array, _ = rogue.RogueSingleEnv(rules=rules).reset()
        assert f"{len(array)} in {rules}" in TRAINING
    for name, part in rogue.split(array).items():
        assert re.search(rf"\| `{name}` \| {part.shape[0]} . {part.shape[1]} \|", TRAINING)
    for name, numbers in rogue.ACTIONS.items():
        span = f"{numbers[0]}-{numbers[-1]}" if len(numbers) > 1 else numbers[0]
        assert re.search(rf"^\|.*`{name}`.*\|.* {span}[, ]", TRAINING, re.MULTILINE)
