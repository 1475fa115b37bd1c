"""The length of the walk from every tile to the nearest of some places."""

from __future__ import annotations

from collections.abc import Iterable

from .geometry import DIRECTIONS, Direction, Pos
from .terrain import Terrain, Tile


class DistanceField:
    """One search of the whole map, after which every question is a look-up. Make it once a round.

    A source that cannot be walked on is left out.
    """

    def __init__(self, terrain: Terrain, sources: Iterable[Tile]) -> None:
        self._terrain = terrain
        stride, unvisited = terrain._stride, bytearray(terrain._walkable)
        steps: list[int | None] = [None] * len(unvisited)
        frontier = [terrain._index(pos) for pos in sources if terrain.is_walkable(pos)]
        for here in frontier:
            unvisited[here] = False
        walked = 0
        while frontier:
            reached = []
            for here in frontier:
                steps[here] = walked
                for there in (here - stride, here + stride, here + 1, here - 1):
                    if unvisited[there]:
                        unvisited[there] = False
                        reached.append(there)
            frontier, walked = reached, walked + 1
        self._steps = steps

    def steps(self, pos: Tile) -> int | None:
        """The steps from `pos` to the nearest source. None if there is no way."""
        terrain = self._terrain
        return self._steps[terrain._index(pos)] if terrain._holds(pos) else None

    def next_step(self, pos: Tile) -> Direction | None:
        """The direction of the nearest source. None on a source, or if there is no way."""
        steps, here = self.steps(pos), Pos(*pos)
        if not steps:
            return None
        return next(way for way in DIRECTIONS if self.steps(here.step(way)) == steps - 1)
