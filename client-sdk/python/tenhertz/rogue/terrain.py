"""The map, and paths across it."""

from __future__ import annotations

import heapq
from functools import cached_property
from typing import Any

from .geometry import Pos

Tile = tuple[int, int]

_VIEW_WIDTH, _VIEW_HEIGHT = 80, 40
_ROCK = {"terrain": "rock", "walkable": False, "solid": True}


class Terrain:
    """The document at `setup.map`, as a grid. Everything off the map is rock."""

    def __init__(self, document: dict[str, Any]) -> None:
        self._rows: list[str] = document["rows"]
        self._legend: dict[str, dict[str, Any]] = document["legend"]
        self._danger: list[str] = document.get("danger", [])
        self.all_in_view: bool = document.get("all_in_view", False)
        """Whether every player sees the whole map."""
        self.width, self.height = len(self._rows[0]), len(self._rows)
        # A byte a tile, inside a border of rock, so that a search never checks the map's edges.
        self._stride = self.width + 2
        flags = {ord(symbol): int(tile["walkable"]) for symbol, tile in self._legend.items()}
        border = "\0" * self._stride
        inside = "".join(f"\0{row.translate(flags)}\0" for row in self._rows)
        self._walkable = (border + inside + border).encode()

    @cached_property
    def loot_spots(self) -> list[Pos]:
        """The tiles on which items appear."""
        return self._marked("loot")

    def window(self, pos: Tile) -> tuple[range, range]:
        """The columns and rows that a player at `pos` sees: all, or 80 by 40 inside the map."""
        if self.all_in_view:
            return range(self.width), range(self.height)
        x = max(min(pos[0] - _VIEW_WIDTH // 2, self.width - _VIEW_WIDTH), 0)
        y = max(min(pos[1] - _VIEW_HEIGHT // 2, self.height - _VIEW_HEIGHT), 0)
        return range(x, x + _VIEW_WIDTH), range(y, y + _VIEW_HEIGHT)

    def kind(self, pos: Tile) -> str:
        """What the tile is made of, such as `grass` or `wall`."""
        return str(self._tile(pos)["terrain"])

    def is_walkable(self, pos: Tile) -> bool:
        """Whether a creature can stand there."""
        return bool(self._tile(pos)["walkable"])

    def danger(self, pos: Tile) -> int:
        """0 in town and in a world without one; otherwise 1 to 9, by the walk from town."""
        return int(self._danger[pos[1]][pos[0]]) if self._danger and self._holds(pos) else 0

    def line_of_sight(self, start: Tile, end: Tile) -> bool:
        """Whether an attack from `start` could reach `end`, range aside."""
        dx, dy = end[0] - start[0], end[1] - start[1]
        steps = max(abs(dx), abs(dy))

        def solid(i: int, bias: int) -> bool:
            x = start[0] + (2 * dx * i + steps - bias) // (2 * steps)
            y = start[1] + (2 * dy * i + steps - bias) // (2 * steps)
            return bool(self._tile((x, y))["solid"])

        # A line that runs exactly between two tiles is blocked only if both are solid.
        return not any(solid(i, 0) and solid(i, 1) for i in range(1, steps))

    def find_path(self, start: Tile, goal: Tile) -> list[Pos] | None:
        """A shortest walk, by A*: the tiles after `start`, up to `goal`. None if there is none."""
        if not self.is_walkable(goal):
            return None
        path = self.find_path_within(start, goal, len(self._walkable))
        return path if (path[-1] if path else start) == goal else None

    def find_path_within(self, start: Tile, goal: Tile, budget: int = 500) -> list[Pos]:
        """Like `find_path`, but looks at no more than `budget` tiles, so its time is bounded.

        When that is too few, or there is no way, it leads to the tile that came nearest.
        """
        if not self._holds(start):
            return []
        stride, walkable = self._stride, self._walkable
        goal_x, goal_y = goal[0] + 1, goal[1] + 1
        origin = nearest = self._index(start)
        least = abs(start[0] - goal[0]) + abs(start[1] - goal[1])
        came_from, costs = {origin: origin}, {origin: 0}
        # Among equal totals the tile nearer the goal goes first, which crosses open ground quickly.
        frontier = [(least, least, origin)]
        while frontier and budget > 0 and least > 0:
            total, left, here = heapq.heappop(frontier)
            if total - left > costs[here]:
                continue  # A shorter way to this tile was found after it was queued.
            budget -= 1
            if left < least:
                nearest, least = here, left
            cost = costs[here] + 1
            for there in (here - stride, here + stride, here + 1, here - 1):
                if walkable[there] and cost < costs.get(there, cost + 1):
                    came_from[there], costs[there] = here, cost
                    left = abs(there % stride - goal_x) + abs(there // stride - goal_y)
                    heapq.heappush(frontier, (cost + left, left, there))

        path = []
        while nearest != origin:
            path.append(Pos(nearest % stride - 1, nearest // stride - 1))
            nearest = came_from[nearest]
        return path[::-1]

    def _marked(self, flag: str) -> list[Pos]:
        """The tiles whose legend entry has `flag`, row by row."""
        text, found = "".join(self._rows), []
        for symbol, tile in self._legend.items():
            at = -1
            while tile.get(flag) and (at := text.find(symbol, at + 1)) >= 0:
                found.append(at)
        return [Pos(at % self.width, at // self.width) for at in sorted(found)]

    def _index(self, pos: Tile) -> int:
        """The place of `pos` in `_walkable`."""
        return (pos[1] + 1) * self._stride + pos[0] + 1

    def _holds(self, pos: Tile) -> bool:
        return 0 <= pos[0] < self.width and 0 <= pos[1] < self.height

    def _tile(self, pos: Tile) -> dict[str, Any]:
        return self._legend[self._rows[pos[1]][pos[0]]] if self._holds(pos) else _ROCK
