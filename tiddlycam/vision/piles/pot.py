"""What can be seen inside the pot, and whether a wink has dropped in."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from tiddlycam.model.frame import Image
from tiddlycam.model.lens import Points
from tiddlycam.model.table import Table
from tiddlycam.rules.winks import COLOURS, Colour
from tiddlycam.vision.inference import Floats
from tiddlycam.vision.piles import network, washout
from tiddlycam.vision.piles.colours import log_shades
from tiddlycam.vision.piles.doubt import widening
from tiddlycam.vision.piles.estimators import MOST_LOG_ODDS
from tiddlycam.vision.piles.network import POT_PX
from tiddlycam.vision.piles.patch import Mask
from tiddlycam.vision.piles.view import CIRCLE, PlacedPicture, WinkScale, fill
from tiddlycam.vision.resample import resampled

_WALL_MM = 2.0
_FLOOR_MARGIN_MM = 5.0
_HEAP_MM = 5.0
_SAME_HUE = 0.85  # the cosine between two tints
_FAINTEST_TINT = 0.4  # a tint's strength, as a share of a wink's
_OWN_COLOUR = 0.25  # the share of the wall that has it
_PALEST_CAST = 0.55  # a mat any more coloured than this owes it to dye, not to the lamp
_SUREST = 0.998
_CORNER_PX = 0, 1, 2, -3, -2, -1  # the rows and columns of the network's picture that show only mat
_SMOOTHING_PX = 3


@dataclass(frozen=True)
class PotChange:
    chance: float  # that a wink has dropped in, from even odds: near a half where the camera cannot tell
    colours: dict[Colour, float]  # of each colour, if one has


def pot_change(before: Image, after: Image, origin: tuple[int, int], table: Table, vivid: float = 1.0) -> PotChange:
    """For two registered crops of the whole pot and some mat round it, each with its first pixel at `origin`.

    `vivid` is the share of the pot's colour that glare leaves, in both.
    """
    view, pot, unit = PlacedPicture(before, origin, table.layout), table.layout.pot, WinkScale.of(table.winks).unit
    jacobian, base = table.layout.lens.jacobian(pot.mm, pot.height_mm / 2), view.to_px(pot.mm)
    rise = np.linalg.solve(jacobian, view.to_px(pot.mm, pot.height_mm) - base)
    slant = float(np.hypot(*rise)) / max(pot.height_mm, 1)
    x, y = rise / np.hypot(*rise) if slant else (0.0, 1.0)
    sizes = pot.top_mm / 2 / unit, pot.base_mm / 2 / unit, pot.height_mm / unit
    step = jacobian @ np.array([(y, x), (-x, y)]) * (2 * network.pot_reach(sizes[0], sizes[2], slant) * unit / POT_PX)
    to_px = np.column_stack([step, base + jacobian @ rise / 2 - step.sum(1) * (POT_PX - 1) / 2])
    first, second = (resampled(crop, to_px, (POT_PX, POT_PX)) for crop in (before, after))
    mat = np.median(first[np.ix_(_CORNER_PX, _CORNER_PX)], (0, 1)).clip(1)
    if vivid < washout.PALE:
        first, second = (washout.restored(each, mat, vivid) for each in (first, second))
    context = network.pot_context(mat, log_shades(table.winks).astype(np.float32), *sizes, slant)
    logits = network.run("pot", network.pot_planes(first, second, mat), context).ravel().astype(float)
    logits /= widening(table.winks.small_mm * table.layout.lens.px_per_mm(pot.mm), vivid)
    present = np.array([colour in table.winks.colours for colour in COLOURS])
    # Each colour was an eighth of the examples; here the colours present share a half.
    odds = (
        np.exp((logits[:-1] - logits[-1]).clip(-MOST_LOG_ODDS, MOST_LOG_ODDS)) * present * len(COLOURS) / present.sum()
    )
    chance = min(max(float(odds.sum() / (1 + odds.sum())), 1 - _SUREST), _SUREST)
    return PotChange(chance, dict(zip(COLOURS, (odds / odds.sum()).tolist(), strict=True)))


def read_pot(crop: Image, origin: tuple[int, int], table: Table) -> dict[Colour, float]:
    """For each colour, how many small winks' worth shows in the pot. The pot's own colour counts for nothing."""
    view, pot = PlacedPicture(crop, origin, table.layout), table.layout.pot

    def disc(radius: float, height: float) -> Mask:
        mask = np.zeros(crop.shape[:2], np.uint8)
        fill(mask, view.to_px(pot.mm + CIRCLE * radius, height), 1)
        return mask.view(bool)

    mouth = disc(pot.top_mm / 2 - _WALL_MM, pot.height_mm)
    floor = disc(pot.base_mm / 2 - _FLOOR_MARGIN_MM, _HEAP_MM) & mouth
    wall = mouth & ~disc(pot.top_mm / 2 - _WALL_MM - _FLOOR_MARGIN_MM, pot.height_mm)
    around = disc(pot.top_mm, 0) & ~view.hidden()
    if not (floor.any() and wall.any() and around.any()):
        return dict.fromkeys(COLOURS, 0.0)
    smooth = np.asarray(cv2.GaussianBlur(crop, (_SMOOTHING_PX, _SMOOTHING_PX), 0), np.float32)
    mat = np.median(smooth[around], axis=0)
    white = np.maximum(mat, _PALEST_CAST * mat.max())
    shades = log_shades(table.winks) + network.log_shade(mat, white)
    areas = (
        _of_each_colour(network.log_shade(smooth[floor], white), shades).sum(0)
        / table.layout.lens.px_per_mm(pot.mm) ** 2
    )
    own = _of_each_colour(network.log_shade(smooth[wall], white), shades).mean(0)
    areas[(own > _OWN_COLOUR) & (own == own.max())] = 0
    worth = areas / (np.pi * table.winks.small_mm**2 / 4)
    return {
        colour: round(count, 2) * (colour in table.winks.colours)
        for colour, count in zip(COLOURS, worth.tolist(), strict=True)
    }


def _of_each_colour(pixels: Floats, shades: Points) -> Mask:
    """(pixels, 4), for logarithms of shades."""
    tints, usual = pixels - pixels.mean(1, keepdims=True), shades - shades.mean(1, keepdims=True)
    strength, strengths = np.linalg.norm(tints, axis=1, keepdims=True) + 1e-6, np.linalg.norm(usual, axis=1) + 1e-6
    alike = tints @ usual.T / strength / strengths
    return np.asarray(
        (alike == alike.max(1, keepdims=True)) & (alike > _SAME_HUE) & (strength > _FAINTEST_TINT * strengths)
    )
