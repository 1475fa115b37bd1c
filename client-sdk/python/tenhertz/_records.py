"""Turns JSON objects into dataclasses, ignoring the fields that a newer server has added."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar

T = TypeVar("T")


def read(kind: type[T], fields: Mapping[str, Any], **overrides: Any) -> T:
    """A `kind` from `fields`, with `overrides` for those that are not plain JSON."""
    known = kind.__dataclass_fields__  # type: ignore[attr-defined]
    if not overrides and fields.keys() <= known.keys():
        return kind(**fields)  # The usual case. A rogue bot reads dozens of these on each tick.
    return kind(**{key: value for key, value in fields.items() if key in known} | overrides)
