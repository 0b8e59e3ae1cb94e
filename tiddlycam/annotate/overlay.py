"""What is drawn over a picture of the table, and the table drawn in place of a picture."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

import cv2
import numpy as np

from tiddlycam.annotate.lettering import INKS, WHITE, Ink, write
from tiddlycam.model.frame import Image
from tiddlycam.model.layout import Layout, Mat, Pot
from tiddlycam.model.lens import Lens, Point, Points
from tiddlycam.model.table import Table
from tiddlycam.record.match.fold import Step
from tiddlycam.rules import Fate, Position, Wink

_SUBPIXEL_BITS = 4  # OpenCV draws at a sixteenth of a pixel
_FURTHEST_PX = 1 << 14  # pixels; keeps a wild place within OpenCV's integers
_CIRCLE = np.stack([np.cos(turn := np.linspace(0, 2 * math.pi, 49)), np.sin(turn)], axis=1)
_DARK = (24, 24, 24)


@dataclass(frozen=True)
class Projection:
    """Where the mat lies in a picture that is the camera's, scaled, moved and perhaps laid on its side."""

    table: Table
    matrix: Points  # 2 x 3, from the camera's pixels

    def px(self, mm: Points | Point, height: float = 0.0) -> Points:
        with np.errstate(all="ignore"):
            px = self.table.layout.lens.to_px(mm, height) @ self.matrix[:, :2].T + self.matrix[:, 2]
        return np.asarray(np.nan_to_num(px).clip(-_FURTHEST_PX, _FURTHEST_PX))

    def rim(self, wink: Wink, mm: Point, margin_px: float = 0.0) -> Points:
        winks = self.table.winks
        radius = winks.diameter("large" if wink.number <= winks.large else "small") / 2
        centre, rim = self.px(mm, winks.thickness_mm), self.px(mm + radius * _CIRCLE, winks.thickness_mm)
        return np.asarray(centre + (rim - centre) * (1 + margin_px / max(math.dist(centre, rim[0]), 1)))


def from_above(
    table: Table, size: tuple[int, int], scale: float | None = None, centre: Point = (0.0, 0.0)
) -> Projection:
    """A plan of the table. By default the mat fills the picture."""
    mat = table.layout.mat
    scale = scale or 0.96 * min(size[0] / mat.length_mm, size[1] / mat.width_mm)
    homography = (
        (scale, 0.0, size[0] / 2 - scale * centre[0]),
        (0.0, -scale, size[1] / 2 + scale * centre[1]),
        (0, 0, 1),
    )
    lens = Lens(size, homography, (0.0, 0.0), (0.0, 0.0, 1e9))
    return Projection(Table(Layout(lens, mat, table.layout.pot), table.winks), np.eye(2, 3))


def drawn_table(view: Projection, step: Step | None) -> Image:
    layout = view.table.layout
    picture = np.full((*layout.lens.size[::-1], 3), (52, 46, 42), np.uint8)
    _fill(picture, view.px(np.array(layout.mat.corners)), (218, 226, 230))
    for baseline in _baselines(layout.mat):
        _stroke(picture, [view.px(baseline)], (140, 145, 150), 1)
    _draw_pot(picture, view, layout.pot)
    for wink, mm in _lying(step).items() if step else ():
        _fill(picture, view.rim(wink, mm), INKS[wink.colour])
        _stroke(picture, [view.rim(wink, mm)], _DARK, 1)
    return picture


class Marks:
    """Drawn once for each position, and laid over every frame until the next."""

    def __init__(self, view: Projection, step: Step, size: tuple[int, int], *, outlines: bool) -> None:
        layer = np.zeros((size[1], size[0], 4), np.uint8)
        lying, position = _lying(step), step.after.position
        _halo(layer, view, step)
        for wink, mm in lying.items() if outlines else ():
            for ring in (view.rim(wink, mm, margin) for margin in (2.5, 3.2)):  # OpenCV's next width is too heavy
                arcs = [ring[i : i + 4] for i in range(0, 48, 8)] if wink in position.squopped else [ring]
                _stroke(layer, arcs, INKS[wink.colour], 1)
        for pile in _piles(position, lying):
            _mark_pile(layer, view, position, {wink: lying[wink] for wink in pile})
        self._where = np.flatnonzero(layer[..., 3])
        drawn = layer.reshape(-1, 4)[self._where].astype(np.uint16)
        self._ink, self._through = drawn[:, :3], 255 - drawn[:, 3:]  # drawing on nothing leaves ink premultiplied

    def lay_on(self, picture: Image) -> None:
        pixels = picture.reshape(-1, 3)
        pixels[self._where] = np.minimum(self._ink + pixels[self._where] * self._through // 255, 255)


def _lying(step: Step) -> dict[Wink, Point]:
    """The winks on the mat whose places are known, lowest first."""
    position = step.after.position
    winks = [wink for wink in position.winks() if str(wink) in step.places and wink not in position.potted]
    try:
        order = list(TopologicalSorter({wink: position.under(wink) for wink in winks}).static_order())
    except CycleError:
        order = winks
    return {wink: step.places[str(wink)] for wink in order if wink in winks}


def _piles(position: Position, lying: dict[Wink, Point]) -> list[set[Wink]]:
    piles: list[set[Wink]] = []
    for pair in sorted(position.squops):
        if all(wink in lying for wink in pair):
            touching = [pile for pile in piles if not pile.isdisjoint(pair)]
            piles = [*(pile for pile in piles if pile not in touching), set(pair).union(*touching)]
    return piles


def _mark_pile(layer: Image, view: Projection, position: Position, pile: dict[Wink, Point]) -> None:
    rims = np.concatenate([view.rim(wink, mm, margin_px=7) for wink, mm in pile.items()])
    tops = sorted(wink for wink in pile if wink not in position.squopped)
    under = sorted(wink for wink in pile if wink in position.squopped)
    words = [(str(wink), INKS[wink.colour]) for wink in (*tops, *under)]
    words.insert(len(tops), ("on" if tops else "ring", WHITE))
    (left, top), (right, bottom) = rims.min(axis=0), rims.max(axis=0)
    pot_is_above = view.px(view.table.layout.pot.mm)[1] < (top + bottom) / 2  # play gathers round it, so keep away
    write(layer, words, (float(left + right) / 2, float(bottom + 13 if pot_is_above else top - 13)))


def _halo(layer: Image, view: Projection, step: Step) -> None:
    """Round where the wink that was played ended."""
    if step.shot:
        played = step.shot.changes[0]
        if played.fate is Fate.POT:
            pot = view.table.layout.pot
            halo = view.px(pot.mm + (pot.top_mm / 2 + 8) * _CIRCLE, pot.height_mm)
        elif str(played.wink) in step.places:
            halo = view.rim(played.wink, step.places[str(played.wink)], margin_px=12)
        else:
            return
        _stroke(layer, [halo], WHITE, 2)
        _stroke(layer, [halo], _DARK, 1)


def _baselines(mat: Mat) -> list[Points]:
    x, y = mat.length_mm / 2, mat.width_mm / 2
    reach = mat.baseline_mm * math.hypot(x, y)
    ends = np.array([(x, (reach - x * x) / y), ((reach - y * y) / x, y)])
    return [ends * np.sign(corner) for corner in mat.corners]


def _draw_pot(picture: Image, view: Projection, pot: Pot) -> None:
    _fill(picture, view.px(pot.mm + pot.top_mm / 2 * _CIRCLE), (60, 50, 170))
    _fill(picture, view.px(pot.mm + pot.base_mm / 2 * _CIRCLE), (40, 32, 120))


def _fixed(points: Points) -> Image:
    return np.rint(points * (1 << _SUBPIXEL_BITS)).astype(np.int32)


def _fill(picture: Image, outline: Points, ink: Ink) -> None:
    cv2.fillPoly(picture, [_fixed(outline)], (*ink, 255), cv2.LINE_AA, _SUBPIXEL_BITS)


def _stroke(picture: Image, lines: Iterable[Points], ink: Ink, width: int) -> None:
    cv2.polylines(picture, [_fixed(line) for line in lines], False, (*ink, 255), width, cv2.LINE_AA, _SUBPIXEL_BITS)
