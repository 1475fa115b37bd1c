"""Colours and images, and how to save one as a PNG."""

import struct
import zlib

SIZE = 16

Colour = tuple[int, ...]
Image = list[list[Colour]]

CLEAR: Colour = (0, 0, 0, 0)


def colour(hexadecimal: str) -> Colour:
    return (*bytes.fromhex(hexadecimal), 255)


def shade(base: Colour, amount: float) -> Colour:
    """Lighter above 0 and darker below. Light is warm and shadow is cool, as they are outdoors."""
    towards = colour("fffbe6" if amount > 0 else "141028")
    return tuple(round(old + (new - old) * abs(amount)) for old, new in zip(base, towards))


def filled(fill: Colour, width: int = SIZE, height: int = SIZE) -> Image:
    return [[fill] * width for _ in range(height)]


def box(image: Image, left: int, top: int, width: int, height: int, fill: Colour) -> None:
    """Paints a rectangle. It wraps round the edges, so that textures tile without a seam."""
    for y in range(top, top + height):
        for x in range(left, left + width):
            image[y % SIZE][x % SIZE] = fill


def png(image: Image) -> bytes:
    def chunk(kind: bytes, data: bytes) -> bytes:
        checksum = zlib.crc32(kind + data)
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", checksum)

    header = struct.pack(">IIBBBBB", len(image[0]), len(image), 8, 6, 0, 0, 0)  # 8-bit RGBA
    rows = b"".join(b"\0" + bytes(part for pixel in row for part in pixel) for row in image)
    chunks = chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows, 9)) + chunk(b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + chunks
