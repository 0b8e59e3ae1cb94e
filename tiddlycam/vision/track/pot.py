"""Watches the pot: whether it has been nudged, and whether anything has dropped in."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from tiddlycam.model.frame import Box, Image
from tiddlycam.model.layout import Layout, Pot
from tiddlycam.model.observation import LIKELY_DROP, Evidence, PotDrop
from tiddlycam.model.table import Table
from tiddlycam.vision.boxes import part
from tiddlycam.vision.layout import find_pot
from tiddlycam.vision.piles import pot_change, washout
from tiddlycam.vision.track.background import Background
from tiddlycam.vision.watch.rectifier import Crop
from tiddlycam.vision.watch.sampler import POT_MARGIN_MM, pot_box

_CANNOT_TELL = 0.5  # the chance of a drop
_KEPT_MM = 0.5  # round the pot, in the remembered picture
_RIM_MM = -2.5, 1.5  # from the outer edge of its mouth
_SLIDE_MM = 1.5  # a pot that has moved further is found again
_NUDGED_SHARE = 0.25  # of its rim, that must have changed
_SAME_POT = 0.8  # the least correlation
_COLOURLESS = 0.2  # the chroma of a white or glass pot is less
_MAT_STRIDE_PX = 11
_DROP_LAG = 0.45  # seconds


@dataclass(frozen=True)
class PotReading:
    since: float  # the look before this one
    drop: PotDrop
    evidence: Evidence | None
    moved_to: Pot | None


class PotMonitor:
    def __init__(self, layout: Layout) -> None:
        self._most_colourful = 0.0  # that its rim has been
        self.vivid = 1.0  # the share of that which glare left, at the last look
        self._layout, self._seen_at = layout, -math.inf
        self.box = pot_box(layout, layout.pot, POT_MARGIN_MM)
        inner, outer = (self.outline(self.box, margin, with_wall=False) for margin in _RIM_MM)
        self._rim = outer & ~inner

    def look(
        self, t: float, crop: Crop, box: Box, ignore: Image | None, background: Background, table: Table
    ) -> PotReading:
        """`box` is the part of `crop` to compare, and `ignore` marks any hand in it."""
        since, self._seen_at, pixels = self._seen_at, t, crop.pixels(box)
        strength = background.strength(box, pixels, ignore)[part(self.box, box)]
        if (strength > 1).any() and any(shift := background.slide(box, pixels, ignore, _SLIDE_MM)):
            pixels = crop.pixels(box, shift)
            strength = background.strength(box, pixels, ignore)[part(self.box, box)]
        before, moved_to = background.as_lit(box, pixels), self._nudged(crop, strength, background)
        if moved_to:
            drop, monitor = PotDrop(_CANNOT_TELL), PotMonitor(replace(self._layout, pot=moved_to))
        elif self._glare_changed(box, before, pixels):
            drop, monitor = PotDrop(_CANNOT_TELL), self
            background.keep_whole(box, pixels, self.outline(box, _KEPT_MM))
        else:
            change, monitor = pot_change(before, pixels, box[:2], table, self.vivid), self
            at = max(since, t - _DROP_LAG) if change.chance > LIKELY_DROP else None
            drop = PotDrop(change.chance, at, change.colours)
        background.keep(box, pixels, monitor.outline(box, _KEPT_MM))
        evidence = Evidence(box, before, pixels.copy()) if drop.chance >= _CANNOT_TELL else None
        return PotReading(since, drop, evidence, moved_to)

    def _glare_changed(self, box: Box, before: Image, after: Image) -> bool:
        """Glare that comes or goes changes the inside of the pot as much as a wink does. Its rim gives it away."""
        within, bare = part(self.box, box), ~self.outline(box, POT_MARGIN_MM)
        then, now = (
            washout.colourfulness(each[within][self._rim], np.median(each[bare][::_MAT_STRIDE_PX], axis=0))
            for each in (before, after)
        )
        self._most_colourful = max(self._most_colourful, then, now)
        if self._most_colourful < _COLOURLESS:
            return False
        self.vivid = max(now / self._most_colourful, washout.FAINTEST)
        return min(then, now) < washout.PALE * max(then, now)

    def _nudged(self, crop: Crop, strength: Image, background: Background) -> Pot | None:
        if (strength[self._rim] > 1).mean() <= _NUDGED_SHARE:
            return None
        pixels, pot, lens = crop.pixels(crop.box), self._layout.pot, self._layout.lens
        # Its own picture finds it best, unless it has been turned or has changed its contents too.
        likenesses = cv2.matchTemplate(pixels, background.recall(self.box), cv2.TM_CCOEFF_NORMED)
        _, likeness, _, corner = cv2.minMaxLoc(likenesses)
        rim_px = lens.to_px(pot.mm, pot.height_mm) + corner + crop.box[:2] - self.box[:2]
        x, y = lens.to_mm(rim_px, pot.height_mm).tolist()
        found = replace(pot, mm=(x, y)) if likeness > _SAME_POT else find_pot(pixels, crop.box[:2], self._layout)
        return found if found and math.dist(found.mm, self._layout.pot.mm) > _SLIDE_MM else None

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
