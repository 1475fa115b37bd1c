"""Textures that fill a whole tile. They are quiet, so that whatever stands on them stands out."""

from collections.abc import Callable, Iterator
from random import Random

from pixels import SIZE, Colour, Image, box, colour, shade


def spots(chance: Random, count: int) -> Iterator[tuple[int, int]]:
    for _ in range(count):
        yield int(chance.random() * SIZE), int(chance.random() * SIZE)


def grit(image: Image, base: Colour, chance: Random) -> None:
    for amount in (-0.08, 0.09):
        for x, y in spots(chance, 7):
            box(image, x, y, 1 + x % 2, 1, shade(base, amount))


def tufts(image: Image, base: Colour, chance: Random) -> None:
    for amount in (-0.09, 0.08):
        for x, y in spots(chance, 2):
            for right, down in ((0, 0), (1, 1), (2, 0)):
                box(image, x + right, y + down, 1, 1, shade(base, amount))


def flowers(image: Image, base: Colour, chance: Random) -> None:
    tufts(image, base, chance)
    for x, y, petals in ((3, 3, "f4f0e0"), (11, 6, "f2a0c0"), (6, 11, "f5d860")):
        box(image, x, y + 1, 1, 2, shade(base, -0.25))
        box(image, x - 1, y, 3, 1, colour(petals))
        box(image, x, y - 1, 1, 3, colour(petals))
        box(image, x, y, 1, 1, colour("d89028"))


def crops(image: Image, base: Colour, _: Random) -> None:
    for y in (1, 9):
        box(image, 0, y + 5, SIZE, 1, shade(base, -0.25))
        for x in range(1, SIZE, 4):
            box(image, x, y + 2, 1, 3, colour("a8a040"))
            box(image, x, y, 2, 3, colour("e2c258"))


def ferns(image: Image, base: Colour, chance: Random) -> None:
    for amount in (-0.18, 0.1):
        for x, y in spots(chance, 3):
            for right, down in ((0, 0), (1, 1), (2, 1), (2, 2), (3, 1), (4, 0)):
                box(image, x + right, y + down, 1, 1, shade(base, amount))


def puddles(image: Image, base: Colour, chance: Random) -> None:
    grit(image, base, chance)
    for x, y in ((2, 3), (9, 11)):
        box(image, x, y, 5, 2, colour("3d5c5a"))
        box(image, x + 1, y + 2, 3, 1, colour("3d5c5a"))
        box(image, x + 5, y - 2, 1, 3, shade(base, 0.2))


def ripples(image: Image, base: Colour, chance: Random) -> None:
    for amount in (-0.08, 0.2):
        for x, y in spots(chance, 2):
            box(image, x, y, 3, 1, shade(base, amount))
            box(image, x + 3, y + 1, 2, 1, shade(base, amount))


def lava(image: Image, base: Colour, chance: Random) -> None:
    for fill in (shade(base, -0.3), colour("ff9a2e"), colour("ffd24a")):
        for x, y in spots(chance, 3):
            box(image, x, y, 3, 1, fill)
            box(image, x + 1, y + 1, 3, 1, fill)


def courses(image: Image, base: Colour, chance: Random, width: int, joint: float) -> None:
    """Staggered rows of blocks."""
    box(image, 0, 0, SIZE, SIZE, shade(base, joint))
    for row, y in enumerate(range(0, SIZE, 4)):
        for x in range(row % 2 * width // 2, SIZE, width):
            box(image, x, y, width - 1, 3, shade(base, chance.random() * 0.12 - 0.06))


def cobbles(image: Image, base: Colour, chance: Random) -> None:
    courses(image, base, chance, 4, -0.12)


def planks(image: Image, base: Colour, chance: Random) -> None:
    courses(image, base, chance, SIZE, -0.16)


def bricks(image: Image, base: Colour, chance: Random) -> None:
    courses(image, base, chance, 8, -0.4)
    box(image, 0, 0, SIZE, 5, colour("4a4570"))
    box(image, 0, 5, SIZE, 1, shade(base, 0.3))


def door(image: Image, base: Colour, chance: Random) -> None:
    bricks(image, colour("857f92"), chance)
    box(image, 2, 3, 12, 13, shade(base, -0.6))
    for x in range(3, 13, 2):
        box(image, x, 4, 2, 12, shade(base, 0.15 if x % 4 == 3 else 0))
    box(image, 10, 10, 2, 2, colour("ffd24a"))


TEXTURES: dict[str, Callable[[Image, Colour, Random], None]] = {
    texture.__name__: texture
    for texture in (
        grit, tufts, flowers, crops, ferns, puddles, ripples, lava, cobbles, planks, bricks, door
    )
}  # fmt: skip
