"""Draws a reading on its picture: each wink's name and rim, who is on whom, and what is too close to call."""

from __future__ import annotations

from collections import Counter
from pathlib import Path

import cv2
import numpy as np

from tiddlycam.model.errors import Refusal
from tiddlycam.model.frame import Image
from tiddlycam.model.layout import Layout
from tiddlycam.model.lens import Lens, Points
from tiddlycam.model.reading import Disc, Reading
from tiddlycam.model.wink_set import WinkSet
from tiddlycam.rules.winks import COLOURS, Colour

SUFFIXES = (".png", ".jpg", ".jpeg", ".webp")
_WHITE = (255, 255, 255)
_BLACK = (0, 0, 0)
_DOUBT = (255, 0, 255)  # magenta, which no wink is
_LEAST_WINK_PX = 44  # a smaller wink has no room for its name
_MOST_PX = 6000
_TURN = np.linspace(0, 2 * np.pi, 73)
_CIRCLE = np.column_stack([np.cos(_TURN), np.sin(_TURN)])


def names(reading: Reading, large: int) -> list[str]:
    """B1, B2 and so on, the first `large` numbers of each colour being kept for its large winks."""
    counts: Counter[Colour] = Counter()
    named = {}
    for index, disc in sorted(enumerate(reading.discs), key=lambda item: (item[1].size, item[1].mm)):
        counts[disc.colour] = max(counts[disc.colour], large if disc.size == "small" else 0) + 1
        named[index] = f"{disc.colour.initial}{counts[disc.colour]}"
    return [named[index] for index in range(len(named))]


def in_order(reading: Reading, labels: list[str]) -> list[int]:
    return sorted(range(len(labels)), key=lambda i: (COLOURS.index(reading.discs[i].colour), int(labels[i][1:])))


def annotated(
    image: Image, lens: Lens, winks: WinkSet, reading: Reading, labels: list[str], layout: Layout | None = None
) -> Image:
    """A copy, enlarged if the winks are small. A covered rim is dotted, and a doubtful wink is magenta."""
    wink_px = winks.small_mm * lens.px_per_mm()
    zoom = max(1, min(round(_LEAST_WINK_PX / wink_px + 0.3), _MOST_PX // max(image.shape[:2])))
    canvas = cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
    size = wink_px * zoom / 110
    width = max(1, round(size * 1.6))

    def px(mm: Points, height: float = 0.0) -> Points:
        return (lens.to_px(mm, height) + 0.5) * zoom - 0.5

    if layout:
        corners = np.array(layout.mat.corners)
        for start, end in zip(corners, np.roll(corners, 1, 0), strict=True):
            _line(canvas, px(np.linspace(start, end, 40)), _WHITE, width)
        _line(canvas, px(layout.pot.mm + _CIRCLE * layout.pot.top_mm / 2, layout.pot.height_mm), _WHITE, width)
    doubted = {index for pair in reading.overlaps if reading.in_question(pair) for index in (pair.upper, pair.lower)}
    spots = []
    for index, disc in enumerate(reading.discs):
        radius = _radius(disc, winks)
        rings = disc.mm + np.array((1, 0.6, 0))[:, None, None] * radius * _CIRCLE
        room = np.full(rings.shape[:2], np.inf)
        for upper in (reading.discs[pair.upper] for pair in reading.overlaps if pair.squops and pair.lower == index):
            room = np.minimum(room, np.linalg.norm(rings - upper.mm, axis=2) - _radius(upper, winks))
        rim = px(rings[0], disc.height_mm)
        for at in range(len(rim) - 1):
            if room[0, at] > 0 or at % 4 == 0:
                _line(canvas, rim[at : at + 2], _DOUBT if index in doubted else _WHITE, width)
        spots.append(px(rings[2, 0] if room[2, 0] > 0.3 * radius else rings[1, room[1].argmax()], disc.height_mm))
    for index, spot in enumerate(spots):
        under = [labels[pair.lower] for pair in reading.overlaps if pair.squops and pair.upper == index]
        _text(canvas, labels[index] + "?" * (index in doubted), spot, size)
        if under:
            _text(canvas, "on " + " ".join(under), spot + np.array((0, 26 * size)), size * 0.75)
    return canvas


def save_picture(picture: Image, path: Path) -> None:
    try:
        path.write_bytes(cv2.imencode(path.suffix.lower(), picture)[1].tobytes())
    except OSError as fault:
        raise Refusal(f"The picture cannot be saved as {path}: {fault.strerror}.") from fault


def _radius(disc: Disc, winks: WinkSet) -> float:
    return (disc.diameter_mm or winks.diameter(disc.size)) / 2


def _line(canvas: Image, points: Points, colour: tuple[int, int, int], width: int) -> None:
    cv2.polylines(canvas, [np.rint(points * 16).astype(np.int32)], False, colour, width, cv2.LINE_AA, 4)


def _text(canvas: Image, text: str, centre: Points, size: float) -> None:
    weight = max(1, round(size * 1.8))
    (width, height), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, size, weight)
    left, bottom = round(centre[0] - width / 2), round(centre[1] + height / 2)
    for x, y, colour in [*((x, y, _BLACK) for x in (-weight, weight) for y in (-weight, weight)), (0, 0, _WHITE)]:
        cv2.putText(canvas, text, (left + x, bottom + y), cv2.FONT_HERSHEY_SIMPLEX, size, colour, weight, cv2.LINE_AA)
