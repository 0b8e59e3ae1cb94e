"""Text in video. The font comes with the package, and has Latin with every accent, Greek, Cyrillic and more.

Chinese, Japanese and Korean would add 20 MB to it, so a name borrows those letters from the system.
"""

from __future__ import annotations

import io
import itertools
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, lru_cache

import numpy as np
import pymupdf_fonts
from PIL import Image as Pillow
from PIL import ImageDraw, ImageFont

from tiddlycam.model.frame import Image
from tiddlycam.rules import Colour

Ink = tuple[int, int, int]  # B, G, R; Pillow is given them in that order too, and never knows

WHITE = (245, 245, 245)
GREY = (175, 168, 164)
BLACK = (30, 26, 24)
INKS = {
    Colour.BLUE: (255, 140, 50),
    Colour.GREEN: (90, 195, 40),
    Colour.RED: (75, 75, 250),
    Colour.YELLOW: (20, 205, 250),
}
# Pillow looks for these among the fonts of Windows and macOS, which have no fontconfig to ask.
_SYSTEM_FONTS = (
    "msyh.ttc",
    "YuGothM.ttc",
    "malgun.ttf",
    "Hiragino Sans GB.ttc",
    "AppleSDGothicNeo.ttc",
    "Arial Unicode.ttf",
)
_NO_LETTER = "\uffff"


@cache
def font(size: int, *, bold: bool = False) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(io.BytesIO(pymupdf_fonts.myfont("figbo" if bold else "figo")), size)


def fitted(text: str, face: ImageFont.FreeTypeFont, width: float) -> str:
    while len(text) > 1 and face.getlength(text) > width:
        text = text[:-2].rstrip() + "…"
    return text


def write_name(
    draw: ImageDraw.ImageDraw, name: str, start: tuple[float, float], ink: Ink, size: int, width: float
) -> None:
    """From `start`, on its baseline, with each letter in a font that has it."""
    while len(name) > 1 and sum(face.getlength(run) for face, run in _runs(name, size)) > width:
        name = name[:-2].rstrip() + "…"
    x, y = start
    for face, run in _runs(name, size):
        draw.text((x, y), run, ink, face, anchor="ls")
        x += face.getlength(run)


def _runs(text: str, size: int) -> Iterator[tuple[ImageFont.FreeTypeFont, str]]:
    return ((face, "".join(run)) for face, run in itertools.groupby(text, lambda letter: font_with(letter, size)))


@lru_cache(1024)
def font_with(letter: str, size: int) -> ImageFont.FreeTypeFont:
    """Our own if it has the letter, or if no other has."""
    faces = itertools.chain([font(size)], (_system_font(*place, size) for place in _system_fonts(letter)))
    return next((face for face in faces if face and _has(face, letter)), font(size))


def _has(face: ImageFont.FreeTypeFont, letter: str) -> bool:
    return bytes(face.getmask(letter)) != bytes(face.getmask(_NO_LETTER))


def _system_fonts(letter: str) -> Iterator[tuple[str, int]]:
    """Files that may have it, each with the number of a font in it."""
    with suppress(OSError, ValueError, subprocess.SubprocessError):
        asking = ["fc-match", "--format=%{index} %{file}", f"sans:charset={ord(letter):x}"]
        index, path = subprocess.run(asking, capture_output=True, text=True, timeout=30, check=True).stdout.split(
            " ", 1
        )
        yield path, int(index)
    yield from ((name, 0) for name in _SYSTEM_FONTS)


@cache
def _system_font(path: str, index: int, size: int) -> ImageFont.FreeTypeFont | None:
    try:
        return ImageFont.truetype(path, size, index)
    except OSError:
        return None


def write(layer: Image, words: Sequence[tuple[str, Ink]], centre: tuple[float, float]) -> None:
    """A small label on a dark ground, kept inside a four-channel `layer`."""
    face = font(12, bold=True)
    width = min(round(face.getlength(" ".join(word for word, _ in words))) + 8, layer.shape[1])
    label = Pillow.new("RGBA", (width, 16))
    draw = ImageDraw.Draw(label)
    draw.rounded_rectangle((0, 0, width - 1, 15), 4, (*BLACK, 220))
    x = 4.0
    for word, ink in words:
        draw.text((x, 8), word, (*ink, 255), face, anchor="lm")
        x += face.getlength(f"{word} ")
    left = round(min(max(centre[0] - width / 2, 0), layer.shape[1] - width))
    top = round(min(max(centre[1] - 8, 0), layer.shape[0] - 16))
    layer[top : top + 16, left : left + width] = np.asarray(label)
