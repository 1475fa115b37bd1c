"""Tiles and directions."""

from __future__ import annotations

from typing import Literal, NamedTuple

Direction = Literal["north", "south", "east", "west"]

_OFFSETS: dict[Direction, tuple[int, int]] = {
    "north": (0, -1),
    "south": (0, 1),
    "east": (1, 0),
    "west": (-1, 0),
}
DIRECTIONS = tuple(_OFFSETS)


class Pos(NamedTuple):
    """A tile. `x` grows eastward and `y` southward."""

    x: int
    y: int

    def distance(self, other: tuple[int, int]) -> int:
        """The Manhattan distance, by which every range and reach is measured."""
        return abs(self.x - other[0]) + abs(self.y - other[1])

    def step(self, direction: Direction) -> Pos:
        """The next tile in `direction`."""
        dx, dy = _OFFSETS[direction]
        return Pos(self.x + dx, self.y + dy)

    def direction_to(self, other: tuple[int, int]) -> Direction | None:
        """The direction of `other`, if it is exactly one step away."""
        return next((way for way in DIRECTIONS if self.step(way) == other), None)
