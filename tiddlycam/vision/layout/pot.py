"""Finds the pot's rim, with the cup network. `cup.py` then measures the rest of it, which it does better.

The network is shown a *plan*: the picture as it seems to lie on the mat, turned so that x points away from the camera.
There a cup's rim is a circle, and its foot another, nearer the camera by the parallax of its height. Each cell says
whether it lies over the middle of a rim, and votes for that cup's place and size.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from tiddlycam.model.frame import Image
from tiddlycam.model.layout import Layout, Pot
from tiddlycam.model.lens import Lens, Points
from tiddlycam.vision.inference import Floats, infer, unload
from tiddlycam.vision.light import LOG
from tiddlycam.vision.resample import resampled

NUDGE_MM = 55.0

# What the network is shown, and what it says. Any change here needs it fitted again.
RIM_PX = 16  # the radius at which it measures best
SIDE_PX = 96  # of a plan of one pot
CELL_PX = 8
IS_CUP, TO_X, TO_Y, LOG_RADIUS, HEIGHT, FOOT = range(6)  # a logit, cells, over RIM_PX; two in radii, only taught
_CONTRAST_GAIN = 8  # a white pot on white felt is faint

_RADII = 0.013, 0.021, 0.034, 0.055  # that are looked for, as shares of the mat's length
_OFF_CENTRE = 0.1  # the furthest that a pot stands from the middle, likewise
_SAME_SIZE = 0.15  # a share of a diameter


@dataclass(frozen=True)
class SeenCup:
    """As it lies in the plan, in millimetres."""

    rim: complex
    radius: float
    log_odds: float

    def pot(self, lens: Lens, height_mm: float) -> Pot:
        """A straight-sided one of this height."""
        below, nearer = complex(*lens.camera_mm[:2]), 1 - height_mm / lens.camera_mm[2]
        place, top = below + (self.rim - below) * nearer, self.radius * nearer
        return Pot((place.real, place.imag), 2 * top, 2 * top, height_mm)


def search_pot(image: Image, lens: Lens, length_mm: float) -> Pot | None:
    """A pot of any size near the middle of a mat. Only its rim is where the picture has it."""
    reach = _OFF_CENTRE * length_mm
    found = (_near(image, (0, 0), lens, 0j, share * length_mm, reach) for share in _RADII)
    best = max(filter(None, found), key=lambda cup: cup.log_odds - (abs(cup.rim) / reach) ** 2, default=None)
    unload("cup")
    return best.pot(lens, best.radius) if best else None


def find_pot(crop: Image, origin: tuple[int, int], layout: Layout, within_mm: float = NUDGE_MM) -> Pot | None:
    """The known pot near where it was, in a crop whose top-left pixel is `origin`; None if it is hidden or gone."""
    lens, pot = layout.lens, layout.pot
    rim = complex(*lens.to_mm(lens.to_px(pot.mm, pot.height_mm)))
    cup = _near(crop, origin, lens, rim, pot.top_mm / 2, within_mm)
    seen = cup and cup.pot(lens, pot.height_mm)
    return replace(pot, mm=seen.mm) if seen and abs(seen.top_mm / pot.top_mm - 1) < _SAME_SIZE else None


def planes(plans: Image, slants: Points) -> Floats:
    """The network's input, for plans of shape (n, rows, columns, 3) in 8 bits."""
    logs = LOG[plans]
    felt = np.median(logs[:, ::CELL_PX, ::CELL_PX], axis=(1, 2), keepdims=True)
    slant = np.broadcast_to(np.reshape(slants, (-1, 1, 1, 1)), (*plans.shape[:3], 1))
    stack = np.concatenate([np.arcsinh(_CONTRAST_GAIN * (logs - felt)), slant], -1, dtype=np.float32)
    return np.asarray(stack.transpose(0, 3, 1, 2))


def cell_middles(side_px: int) -> Image:
    """As x + iy, in pixels from the middle of a plan."""
    along = (np.arange(side_px // CELL_PX) + 0.5) * CELL_PX - side_px / 2
    return np.asarray(along + 1j * along[:, None])


def _near(
    image: Image, origin: tuple[int, int], lens: Lens, rim: complex, radius: float, reach: float
) -> SeenCup | None:
    """The likeliest cup whose rim is within `reach` of this one, measured once it has been brought to the middle."""
    cup = _look(image, origin, lens, rim, radius, reach)
    for _ in range(2):
        cup = cup and _look(image, origin, lens, cup.rim, cup.radius, 0.0)
    return cup


def _look(
    image: Image, origin: tuple[int, int], lens: Lens, rim: complex, radius: float, reach: float
) -> SeenCup | None:
    away = rim - complex(*lens.camera_mm[:2])
    slant, pitch = abs(away) / lens.camera_mm[2], radius / RIM_PX
    step = pitch * (away / abs(away) if away else 1)  # in millimetres, for a pixel along x
    side = SIDE_PX + 2 * CELL_PX * math.ceil(reach / pitch / CELL_PX)
    middle = rim - step * RIM_PX * slant / 2  # which leaves room for the foot
    jacobian = lens.jacobian((middle.real, middle.imag)) @ np.array([(step.real, -step.imag), (step.imag, step.real)])
    first = lens.to_px((middle.real, middle.imag)) - origin - jacobian.sum(1) * (side - 1) / 2
    plan = cv2.convertScaleAbs(resampled(image, np.column_stack([jacobian, first]), (side, side)).clip(0))
    shown = planes(plan[None], np.array([slant]))
    said = infer("cup", picture=shown)[0].astype(float)
    if not reach:  # its mirror image errs differently
        mirrored = infer("cup", picture=shown[:, :, ::-1])[0, :, ::-1]
        mirrored[TO_Y] *= -1
        said = (said + mirrored) / 2
    votes = cell_middles(side) + CELL_PX * (said[TO_X] + 1j * said[TO_Y])
    logits = np.where(abs(middle + votes * step - rim) < reach + radius / 2, said[IS_CUP], -np.inf)
    if logits.max() <= 0:
        return None
    agreeing = (logits > 0) & (abs(votes - votes.flat[logits.argmax()]) < CELL_PX / 2)
    vote, wider = votes[agreeing].mean(), math.exp(said[LOG_RADIUS, agreeing].mean())
    # The plan is flat and the lens is not, so the place is taken back through the picture.
    x, y = lens.to_mm(first + origin + jacobian @ (np.array((vote.real, vote.imag)) + (side - 1) / 2)).tolist()
    return SeenCup(complex(x, y), radius * wider, float(logits.max()))
