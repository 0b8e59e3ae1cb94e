"""Watches the pot: whether it has been nudged, and whether anything has dropped in."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from tiddlycam.model.frame import Box, Image
from tiddlycam.model.layout import Layout, Pot
from tiddlycam.model.observation import HINT, Evidence, PotDrop
from tiddlycam.model.table import Table
from tiddlycam.rules import Colour
from tiddlycam.vision.boxes import part
from tiddlycam.vision.layout import find_pot
from tiddlycam.vision.piles import read_pot
from tiddlycam.vision.track.background import Background
from tiddlycam.vision.watch.rectifier import Crop
from tiddlycam.vision.watch.sampler import pot_box

_FAINTEST = 0.02  # a chance of a drop that is not worth reporting
_SLIDE_MM, _NUDGED_SHARE = 1.5, 0.25  # a pot that has moved further, changing this much of its rim, is found again
_LATELY = 0.45  # seconds
_A_WINK_MM2 = 45.0  # this much change is a wink, even one mostly hidden by the wall


@dataclass(frozen=True)
class PotReading:
    since: float  # the look before this one
    drop: PotDrop | None = None
    evidence: Evidence | None = None
    moved_to: Pot | None = None


class PotMonitor:
    def __init__(self, layout: Layout) -> None:
        self._layout, self._seen_at = layout, -math.inf
        pot, lens = layout.pot, layout.lens
        self.box = pot_box(layout, pot, 6)
        self._mouth = self.outline(self.box, -2.5, with_wall=False)
        self._floor = self._mouth & self._mask(self.box, [(pot.base_mm / 2, 0.0), (pot.base_mm / 2, pot.height_mm / 3)])
        self._rim = self.outline(self.box, 1.5, with_wall=False) & ~self._mouth
        self._mm2 = 1 / lens.px_per_mm(pot.mm) ** 2

    def showing(self, background: Background, table: Table) -> dict[Colour, float]:
        return read_pot(background.recall(self.box), self.box[:2], table)

    def look(
        self, t: float, crop: Crop, box: Box, ignore: Image | None, background: Background, table: Table
    ) -> PotReading:
        """`box` is the part of `crop` to compare, and `ignore` marks any hand in it."""
        since, self._seen_at, pixels = self._seen_at, t, crop.pixels(box)
        strength = background.strength(box, pixels, ignore)[part(self.box, box)]
        if (strength > 1).any() and any(shift := background.slide(box, pixels, ignore, _SLIDE_MM)):
            pixels = crop.pixels(box, shift)
            strength = background.strength(box, pixels, ignore)[part(self.box, box)]
        chance, moved_to = self._stirred(strength), None
        if (strength[self._rim] > 1).mean() > _NUDGED_SHARE:
            found = find_pot(crop.pixels(crop.box), crop.box[:2], self._layout)
            if found and math.dist(found.mm, self._layout.pot.mm) > _SLIDE_MM:
                chance, moved_to = 0.5, found
        evidence = Evidence(box, background.as_lit(box, pixels), pixels.copy()) if chance >= HINT else None
        background.keep(
            box,
            pixels,
            PotMonitor(replace(self._layout, pot=moved_to)).outline(box, 0.5) if moved_to else self.outline(box, 0.5),
        )
        if chance < _FAINTEST:
            return PotReading(since)
        at = max(since, t - _LATELY) if chance > HINT and not moved_to else None
        showing = self.showing(background, table) if chance > HINT / 2 and not moved_to else {}
        return PotReading(since, PotDrop(chance, at, showing), evidence, moved_to)

    def outline(self, box: Box, margin_mm: float = 0.0, *, with_wall: bool = True) -> Image:
        """The pixels of `box` that show the pot."""
        pot = self._layout.pot
        rim, base = (pot.top_mm / 2 + margin_mm, pot.height_mm), (pot.base_mm / 2 + margin_mm, 0.0)
        return self._mask(box, [rim, base] if with_wall else [rim])

    def _mask(self, box: Box, rings: list[tuple[float, float]]) -> Image:
        """The hull of circles about the pot's axis, each given by its radius and height."""
        pot, lens = self._layout.pot, self._layout.lens
        turn = np.linspace(0, 2 * math.pi, 32, endpoint=False)
        circle = np.stack([np.cos(turn), np.sin(turn)], axis=1)
        px = np.concatenate([lens.to_px(pot.mm + circle * radius, up) for radius, up in rings])
        mask = np.zeros((box.bottom - box.top, box.right - box.left), np.uint8)
        cv2.fillConvexPoly(mask, cv2.convexHull(np.round((px - box[:2]) * 16).astype(np.int32)), 1, shift=4)
        return mask.view(bool)

    def _stirred(self, strength: Image) -> float:
        """The chance that the contents changed, from the strength of change over `box`."""
        plain, faint = (float(np.clip(strength[self._floor] - least, 0, 1).sum()) * self._mm2 for least in (1.3, 0.6))
        # A wink on one of its own colour is as faint as the noise of compression, so it is only a hint.
        return max(min(plain / _A_WINK_MM2, 1.0) ** 2, HINT * min(faint / _A_WINK_MM2, 1.0) ** 2)
