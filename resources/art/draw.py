"""Draws the tiles of tiles.txt into resources/web/tiles: `python3 resources/art/draw.py`.

It writes NUMBER.png for each number, tiles.json with each tile's number and name, and atlas.png,
a strip of all tiles in that order, which the pages load in one request.
"""

import json
from pathlib import Path
from random import Random

from ground import TEXTURES
from pixels import CLEAR, SIZE, Colour, Image, colour, filled, png, shade

ART = Path(__file__).parent
OUT = ART.parent / "web" / "tiles"

OUTLINE = colour("1a1528")
PALETTE = {
    "k": "1a1528", "w": "ffffff", "g": "c3cad9", "G": "596078", "n": "eadfc0",
    "r": "f03e46", "o": "ff9a2e", "y": "ffd84a", "Y": "c2912a", "p": "f5a3b0",
    "b": "96622f", "B": "5e3c22", "s": "f0b98d", "S": "c98c62",
    "E": "2c6b3a", "u": "4a7fd9", "c": "7ff5ff", "v": "b580ff",
}  # fmt: skip


def lines(name: str) -> list[str]:
    text = (ART / name).read_text(encoding="utf-8")
    return [line for line in text.splitlines() if line and not line.startswith("#")]


def read_shapes() -> dict[str, list[str]]:
    shapes: dict[str, list[str]] = {}
    rows: list[str] = []
    for line in lines("shapes.txt"):
        if line.endswith(":"):
            rows = shapes[line[:-1]] = []
        elif len(line) in (SIZE // 2, SIZE):
            rows.append(line if len(line) == SIZE else line + line[::-1])
        else:
            raise ValueError(f"shapes.txt: {line!r} is neither 8 nor 16 wide")
    return shapes


def sprite(rows: list[str], base: Colour) -> Image:
    """The shape, standing one pixel above the bottom edge, with an outline."""
    inks = {letter: colour(value) for letter, value in PALETTE.items()}
    inks |= {".": CLEAR, "1": base, "2": shade(base, -0.35), "3": shade(base, 0.4)}
    rows = ["." * SIZE] * (SIZE - 1 - len(rows)) + rows + ["." * SIZE]
    solid = {(x, y) for y, row in enumerate(rows) for x, ink in enumerate(row) if ink != "."}

    def pixel(x: int, y: int) -> Colour:
        touches = solid & {(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)}
        return OUTLINE if touches and (x, y) not in solid else inks[rows[y][x]]

    return [[pixel(x, y) for x in range(SIZE)] for y in range(SIZE)]


def texture(name: str, drawing: str, base: Colour) -> Image:
    image = filled(base)
    TEXTURES[drawing](image, base, Random(name))
    return image


def main() -> None:
    shapes = read_shapes()
    OUT.mkdir(exist_ok=True)
    for stale in OUT.glob("*.png"):
        stale.unlink()
    manifest = []
    atlas = filled(CLEAR, width=0)
    for number, name, drawing, tint in map(str.split, lines("tiles.txt")):
        base = colour(tint)
        tile = sprite(shapes[drawing], base) if drawing in shapes else texture(name, drawing, base)
        manifest.append(json.dumps([int(number), name]))
        atlas = [left + right for left, right in zip(atlas, tile)]
        file = OUT / f"{number}.png"
        if not file.exists():
            file.write_bytes(png(tile))
    (OUT / "atlas.png").write_bytes(png(atlas))
    (OUT / "tiles.json").write_text("[\n" + ",\n".join(manifest) + "\n]\n", encoding="utf-8")


if __name__ == "__main__":
    main()
