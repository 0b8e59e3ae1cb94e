"""What can be seen inside the pot."""

from __future__ import annotations

import cv2
import numpy as np

from tiddlycam.model.frame import Image
from tiddlycam.model.table import Table
from tiddlycam.rules.winks import COLOURS, Colour
from tiddlycam.vision.piles.palette import Mask, palette_of
from tiddlycam.vision.piles.view import CIRCLE, View, fill


def read_pot(crop: Image, origin: tuple[int, int], table: Table) -> dict[Colour, float]:
    """For each colour, how many small winks' worth shows in the pot. The pot's own colour counts for nothing."""
    view, pot, palette = View(crop, origin, table.layout), table.layout.pot, palette_of(table.winks)

    def disc(radius: float, height: float) -> Mask:
        mask = np.zeros(crop.shape[:2], np.uint8)
        fill(mask, view.to_px(pot.mm + CIRCLE * radius, height), 1)
        return mask.view(bool)

    mouth = disc(pot.top_mm / 2 - 2, pot.height_mm)
    floor = disc(pot.base_mm / 2 - 5, 5) & mouth
    wall = mouth & ~disc(pot.top_mm / 2 - 7, pot.height_mm)
    around = disc(pot.top_mm, 0) & ~view.hidden()
    if not (floor.any() and wall.any() and around.any()):
        return dict.fromkeys(COLOURS, 0.0)
    smooth = np.asarray(cv2.GaussianBlur(crop, (3, 3), 0), np.float32)
    mat = np.maximum(np.median(smooth[around], axis=0), 1)
    areas = palette.shares(palette.tones(smooth[floor], mat))[:-1].sum(1) / table.layout.lens.px_per_mm(pot.mm) ** 2
    own = palette.shares(palette.tones(smooth[wall], mat))[:-1].mean(1)
    areas[(own > 0.25) & (own == own.max())] = 0
    worth = areas / (np.pi * table.winks.small_mm**2 / 4)
    return {
        colour: round(float(count), 2) * (colour in table.winks.colours)
        for colour, count in zip(COLOURS, worth, strict=True)
    }
