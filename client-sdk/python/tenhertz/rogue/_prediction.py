"""The view as it will be once the actions in flight have been played.

Your own actions are played forward by the rules, one a tick. An attack deals its mean damage, and
a monster that is chasing or running takes its likeliest step. All else stays as last reported.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from ._tracking import Track
from .geometry import DIRECTIONS, Pos
from .setup import Armour, Potion, Setup
from .terrain import Terrain
from .view import View


def predict(
    view: View, actions: Sequence[Any], tracks: dict[int, Track], setup: Setup, terrain: Terrain
) -> View:
    """`view` after `actions`, one a tick. An action that would be refused changes nothing."""
    if not actions or view.json["you"]["hp"] <= 0:
        return view
    prediction = _Prediction(view.json, tracks, setup, terrain)
    for action in actions:
        if isinstance(action, dict):
            prediction.play(action)
        prediction.move_monsters()
        prediction.apply_effects()
    you, creatures = prediction.you, list(prediction.creatures.values())
    changed = {"you": you, "creatures": creatures, "items": prediction.items}
    if "piles" in view.json:
        changed["piles"] = prediction.piles
    return View(view.json | changed)


class _Prediction:
    """It replaces lists and objects instead of changing them, since the view shares them."""

    def __init__(
        self, view: dict[str, Any], tracks: dict[int, Track], setup: Setup, terrain: Terrain
    ) -> None:
        self.you: dict[str, Any] = dict(view["you"])
        self.items: list[dict[str, Any]] = view["items"]
        self.piles: list[dict[str, Any]] = view.get("piles", [])
        self.creatures: dict[int, dict[str, Any]] = {it["id"]: it for it in view["creatures"]}
        self._tracks, self._setup, self._terrain = dict(tracks), setup, terrain

    def play(self, action: dict[str, Any]) -> None:
        do, here = action.get("do"), Pos(self.you["x"], self.you["y"])
        if do == "step" and action.get("dir") in DIRECTIONS:
            there = here.step(action["dir"])
            if self._terrain.is_walkable(there):
                self.you.update(x=there.x, y=there.y)
                self._take_piles(there)
        elif do == "attack" and (victim := _find(self.creatures.values(), action.get("target"))):
            self._attack(victim, here)
        elif do == "pick_up" and (item := _find(self.items, action.get("item"))):
            self._pick_up(item, here)
        elif item := _find(self.you["inventory"], action.get("item")):
            if do == "drop":
                self._take_out(item)
                dropped = item | {"x": here.x, "y": here.y}
                self.items = sorted([*self.items, dropped], key=lambda other: other["id"])
            elif do == "equip":
                self._equip(item)
            elif do == "drink":
                self._drink(item)

    def move_monsters(self) -> None:
        here = Pos(self.you["x"], self.you["y"])
        for key, track in self._tracks.items():
            if track.steps_in and self.creatures[key]["hp"] > 0:
                reach = self._setup.weapon(self.creatures[key]["weapon"]).range
                moved = track.advanced(here, reach, self._setup.leash, self._terrain)
                self._tracks[key] = moved
                self.creatures[key] = self.creatures[key] | moved.pos._asdict()

    def apply_effects(self) -> None:
        you, effects = self.you, self.you["effects"]
        healed = sum(effect["magnitude"] for effect in effects if effect["effect"] == "heal")
        you["hp"] = min(you["hp"] + healed, you["max_hp"])
        you["effects"] = [it | {"ticks": it["ticks"] - 1} for it in effects if it["ticks"] > 1]

    def _attack(self, victim: dict[str, Any], here: Pos) -> None:
        weapon, there = self._setup.weapon(self.you["weapon"]), (victim["x"], victim["y"])
        in_reach = here.distance(there) <= weapon.range and self._terrain.line_of_sight(here, there)
        if in_reach and not victim.get("protected"):
            chance = weapon.hit_chance(victim.get("defence", 0))
            damage = int(chance * weapon.mean_damage(self.you["level"]))
            self.creatures[victim["id"]] = victim | {"hp": max(victim["hp"] - damage, 0)}
            if track := self._tracks.get(victim["id"]):
                self._tracks[victim["id"]] = track.provoked()

    def _pick_up(self, item: dict[str, Any], here: Pos) -> None:
        carried = self.you["inventory"]
        has_room = len(carried) < self._setup.inventory_limit
        if has_room and here.distance((item["x"], item["y"])) <= self._setup.pick_up_range:
            self.items = [other for other in self.items if other is not item]
            self.you["inventory"] = [*carried, {"id": item["id"], "kind": item["kind"]}]

    def _take_piles(self, here: Pos) -> None:
        for pile in self.piles:
            if (pile["x"], pile["y"]) == here:
                self.you["load"] = self.you.get("load", 0) + pile["points"]
                self.piles = [other for other in self.piles if other is not pile]

    def _equip(self, item: dict[str, Any]) -> None:
        you, kind = self.you, self._setup.items.get(item["kind"])
        if kind is None or isinstance(kind, Potion):
            return
        self._take_out(item)
        if replaced := you["equipment"].get(kind.slot):
            you["inventory"] = [*you["inventory"], replaced]
        you["equipment"] = you["equipment"] | {kind.slot: item}
        if isinstance(kind, Armour):
            worn = (self._setup.items.get(it["kind"]) for it in you["equipment"].values())
            you["defence"] = sum(it.defence for it in worn if isinstance(it, Armour))
        else:
            you["weapon"] = item["kind"]

    def _drink(self, item: dict[str, Any]) -> None:
        potion = self._setup.items.get(item["kind"])
        if isinstance(potion, Potion):
            self._take_out(item)
            effect = {"effect": potion.effect, "magnitude": potion.magnitude, "ticks": potion.ticks}
            self.you["effects"] = [*self.you["effects"], effect][-self._setup.max_effects :]

    def _take_out(self, item: dict[str, Any]) -> None:
        self.you["inventory"] = [other for other in self.you["inventory"] if other is not item]


def _find(things: Iterable[dict[str, Any]], wanted: object) -> dict[str, Any] | None:
    return next((thing for thing in things if thing["id"] == wanted), None)
