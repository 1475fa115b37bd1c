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
EXAMPLES = re.findall(r"^```python\n(.*?)^```", SDK + TRAINING, re.DOTALL | re.MULTILINE)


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


def test_the_tables_give_the_real_shapes_and_numbers():
    observations, _ = rogue.RogueEnv().reset()
    array = observations["player_0"]["observation"]
    assert f"| {len(array)} `float32`" in TRAINING
    for name, part in rogue.split(array).items():
        assert re.search(rf"\| `{name}` \| {part.shape[0]} . {part.shape[1]} \|", TRAINING)
    for name, numbers in rogue.ACTIONS.items():
        span = f"{numbers[0]}-{numbers[-1]}" if len(numbers) > 1 else numbers[0]
        assert re.search(rf"^\|.*`{name}`.*\|.* {span}[, ]", TRAINING, re.MULTILINE)
