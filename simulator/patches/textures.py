"""What the winks lie on, and what is printed, scratched or left lying about."""

from __future__ import annotations

import math
from functools import cache
from random import Random

import cv2
import numpy as np

from simulator.patches import paints
from simulator.patches.paints import Plane, paint

_NOISE_PX = 512
DECAL_PX = 64
_LETTERS = "AKQJ0123456789TWSOG&*"


@cache
def _noise_sheet(grain_px: float) -> Plane:
    white = np.random.default_rng(round(grain_px * 10)).standard_normal((_NOISE_PX,) * 2, np.float32)
    sheet = cv2.GaussianBlur(white, (0, 0), grain_px) if grain_px else white
    return np.asarray(sheet / sheet.std(), np.float32)


def noise(rng: Random, shape: tuple[int, ...], grain_px: float = 0) -> Plane:
    """With a standard deviation of 1."""
    top, left = (rng.randrange(_NOISE_PX - side) for side in shape)
    return _noise_sheet(grain_px)[top : top + shape[0], left : left + shape[1]]


def cloth(rng: Random, side: int, colour: Plane, wooden: bool) -> Plane:
    """(3, side, side): felt, wood or a patterned cloth, with stains, chalk and drawn lines."""
    shape = side, side
    grain = rng.uniform(0.005, 0.06) * noise(rng, shape, rng.choice((0, 0.8, 1.5))) + 0.015 * noise(rng, shape, 8)
    ground = colour[:, None, None] * (1 + grain)
    if wooden:
        turn = np.diag((rng.uniform(0.03, 0.2), rng.uniform(0.4, 1.5))) @ _rotation(rng.uniform(0, math.pi))
        along = np.column_stack([turn, (rng.uniform(200, 300), rng.uniform(200, 300))])
        streaks = cv2.warpAffine(_noise_sheet(1.5), along, shape, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
        by_channel = np.array((1.4, 1, 0.7), np.float32)[:, None, None]
        ground *= np.exp(np.float32(rng.uniform(0.02, 0.16)) * streaks * by_channel)
    elif rng.random() < 0.08:
        _lay(ground, _pattern(rng, side) * rng.uniform(0.2, 0.9), paint(rng, paints.ANY_CLOTH))
    for _ in range(rng.choice((0, 0, 0, 1, 1, 2))):
        mark, at, to = np.zeros(shape, np.uint8), _place(rng, side), _place(rng, side)
        if rng.random() < 0.4:
            cv2.line(mark, at, (3 * to[0] - side, 3 * to[1] - side), (255,), rng.randint(1, 5))
        else:
            axes = (size := rng.randint(6, 90)), round(size * rng.uniform(0.5, 1))
            cv2.ellipse(mark, at, axes, rng.uniform(0, 180), 0, 360, (255,), rng.choice((-1, -1, 3, 7)))
        soft = cv2.blur(mark, (rng.choice((2, 3, 7, 13)),) * 2).astype(np.float32) / np.float32(255)
        dye = rng.choice(
            (colour * paint(rng, paints.WOOD), colour * 0.2, colour * 0 + 0.9, paint(rng, paints.ANY_PAINT))
        )
        _lay(ground, soft * rng.uniform(0.1, 0.65), dye)
    return np.asarray(ground, np.float32)


def stain(rng: Random, ground: Plane, px_per_mm: float) -> None:
    """Darkens the ground with a blot of beer, tea, wine or ink, of about a wink's size."""
    side, turn = ground.shape[1], np.linspace(0, math.tau, 48, endpoint=False)
    ripples = sum(rng.gauss(0, 0.12 / lobes**0.5) * np.cos(lobes * turn + rng.uniform(0, 7)) for lobes in (2, 3, 4, 5))
    outline = rng.uniform(4, 15) * px_per_mm * (1 + rng.uniform(0.2, 1.2) * ripples) * np.exp(1j * turn)
    outline += complex(*(rng.uniform(0.3, 0.7) * side for _ in "xy"))
    blot = cv2.fillPoly(np.zeros((side, side), np.uint8), [outline.view(float).reshape(-1, 2).astype(np.int32)], (255,))
    soft = cv2.GaussianBlur(blot.astype(np.float32) / 255, (0, 0), rng.uniform(0.2, 1.2) * px_per_mm)
    dye = paint(rng, rng.choice((*(paints.TEA,) * 3, paints.WINE, paints.ANY_PAINT)))
    ground *= 1 + soft * np.float32(rng.uniform(0.2, 0.65)) * (dye[:, None, None] - 1)


def litter(rng: Random, side: int) -> tuple[Plane, Plane]:
    """The colours (3, side, side) and the cover of a card, a pen, fingers, a scrap or the table beyond the mat."""
    shape, kind = (side, side), rng.choice(("card", "card", "edge", "edge", "pen", "fingers", "scrap"))
    cover, colour = np.zeros(shape, np.uint8), paint(rng, paints.ANY_PAINT)
    way, middle = _rotation(rng.uniform(0, math.tau)), np.array((side / 2, side / 2))
    start = middle + way[0] * rng.uniform(0, 0.45) * side
    if kind in ("card", "edge"):
        near = -3.0 if kind == "edge" else rng.uniform(-0.5, 0.2)
        corners = start + np.array([(0, near), (0, 3), (3, 3), (3, near)]) * side @ way
        cv2.fillConvexPoly(cover, corners.astype(np.int32), (1,))
        colour = paint(
            rng, rng.choice((paints.PALE_CLOTH, paints.WOOD if kind == "edge" else paints.OTHER_SWATCHES[0]))
        )
    elif kind == "scrap":
        for _ in range(rng.randint(1, 3)):
            corners = _place(rng, side) + np.array([(rng.gauss(0, 18), rng.gauss(0, 18)) for _ in range(5)])
            cv2.fillPoly(cover, [corners.astype(np.int32)], (1,))
    else:
        width = rng.randint(10, 26) if kind == "pen" else rng.randint(30, 50)
        colour = colour if kind == "pen" else paint(rng, paints.SKIN)
        for finger in range(1 if kind == "pen" else rng.randint(1, 3)):
            tip = start + way[1] * finger * width * rng.uniform(1, 1.4) + way[0] * rng.gauss(0, 12)
            end = tip + (way[0] + way[1] * rng.gauss(0, 0.2)) * 2 * side
            cv2.line(cover, tip.astype(int).tolist(), end.astype(int).tolist(), (1,), width)
    colours = colour[:, None, None] * (1 + 0.05 * noise(rng, shape, 3))
    if kind == "card":
        ink = paint(rng, rng.choice((*(rng.choice(each) for each in paints.WINK_SWATCHES), paints.OTHER_SWATCHES[2])))
        _lay(colours, _pattern(rng, side) if rng.random() < 0.5 else _print(rng, side), ink)
    elif kind in ("pen", "fingers"):
        colours *= 0.25 + 0.75 * cv2.blur(cover.astype(np.float32), (17, 17)) ** 2
    return np.asarray(colours, np.float32), cover.astype(np.float32)


@cache
def decal(number: int) -> Plane:
    """Ink for a wink's face, which fills the square: spots round the edge, a ring, a letter or scratches."""
    rng, ink, half = Random(f"decal {number}"), np.zeros((DECAL_PX,) * 2, np.uint8), DECAL_PX // 2
    kind = number % 4
    if kind == 0:
        count, out, size = rng.choice((4, 6, 8, 8, 12)), rng.uniform(0.72, 0.98) * half, rng.randint(2, 4)
        for angle in rng.random() + np.arange(count) * math.tau / count:
            cv2.circle(
                ink, (round(half + out * math.cos(angle)), round(half + out * math.sin(angle))), size, (255,), -1
            )
    elif kind == 1:
        cv2.circle(ink, (half, half), rng.randint(5, 27), (rng.randint(60, 255),), rng.randint(1, 3))
    elif kind == 2:
        cv2.putText(ink, rng.choice(_LETTERS), (half - 12, half + 12), 0, rng.uniform(0.7, 1.3), (255,), 3)
    else:
        for _ in range(rng.randint(2, 14)):
            cv2.line(ink, _place(rng, DECAL_PX), _place(rng, DECAL_PX), (rng.randint(15, 90),), 1)
    return np.asarray(cv2.blur(ink, (2, 2)), np.float32) / np.float32(255)


def _pattern(rng: Random, side: int) -> Plane:
    """Stripes, checks or a floral blotch."""
    if rng.random() < 0.3:
        return (noise(rng, (side, side), rng.choice((1.5, 3, 8))) > rng.uniform(0, 1)).astype(np.float32)
    way, along = _rotation(rng.uniform(0, math.pi)) * math.tau / rng.uniform(5, 50), np.arange(side, dtype=np.float32)
    first, second = (np.sin(x * along + y * along[:, None]) > 0 for x, y in way.tolist())
    return np.asarray(rng.choice((first, first ^ second, first | second, 0.5 * first + 0.5 * second)), np.float32)


def _print(rng: Random, side: int) -> Plane:
    """Letters, hearts and diamonds."""
    ink = np.zeros((side, side), np.uint8)
    for _ in range(rng.randint(3, 9)):
        (x, y), size = _place(rng, side), rng.randint(3, 13)
        if rng.random() < 0.4:
            cv2.putText(ink, rng.choice(_LETTERS), (x, y), 0, size / 6, (1,), 1 + size // 3)
            continue
        cv2.fillConvexPoly(ink, np.array([(-2, 0), (0, 3), (2, 0), (0, -1)], np.int32) * size + (x, y), (1,))
        for lobe in (-size, size)[: rng.choice((0, 2, 2))]:
            cv2.circle(ink, (x + lobe, y - size // 2), size + 1, (1,), -1)
    return np.rot90(ink, rng.randrange(4)).astype(np.float32)


def _lay(colours: Plane, cover: Plane, colour: Plane) -> None:
    colours += cover * (colour[:, None, None] - colours)


def _place(rng: Random, side: int) -> tuple[int, int]:
    return rng.randrange(side), rng.randrange(side)


def _rotation(angle: float) -> np.ndarray[tuple[int, ...], np.dtype[np.float64]]:
    return np.array([(math.cos(angle), math.sin(angle)), (-math.sin(angle), math.cos(angle))])
