"""The picture itself: its focus, and the light."""

from __future__ import annotations

import math
from collections.abc import Sequence

import cv2
import numpy as np

from tiddlycam.model.advice import Advice
from tiddlycam.model.frame import Image
from tiddlycam.model.layout import Layout
from tiddlycam.vision.advice.siting import border_px
from tiddlycam.vision.layout.edges import LINEAR
from tiddlycam.vision.layout.lines import shrunk

VIEW_PX = 480
_MOST_PATCHES = 150
_LEAST_SLOPE, _FEWEST_EDGELS = 1.5, 20  # grey levels for each pixel of the view; how many pixels must have it
_MOST_BLUR_PX, _MOST_BLUR_MM = 1.6, 1.0  # standard deviations
_DARKEST, _BURNT = 55, 250  # grey levels
_MOST_GRAIN = 0.07  # of the mat's level
_MOST_GLARE, _OVEREXPOSED = 0.004, 0.3  # shares of the mat that are burnt out
_MOST_UNEVEN = 3.0  # the ratio of the brightest light on the mat to the dimmest
_MOST_FLICKER = 0.012  # of the light, from frame to frame


def felt_of(view: Image, layout: Layout | None) -> Image:
    """Which pixels of the view to judge the light by: the mat's, or else the middle of the picture."""
    mask = np.zeros(view.shape[:2], np.uint8)
    if layout is None:
        rows, columns = view.shape[:2]
        mask[rows // 5 : rows - rows // 5, columns // 5 : columns - columns // 5] = 1
        return mask > 0
    cv2.fillPoly(mask, [np.rint(border_px(layout) * view.shape[1] / layout.lens.size[0]).astype(np.int32)], (1,))
    return cv2.erode(mask, np.ones((11, 11), np.uint8)) > 0


def _patches(image: Image, view: Image, rows: Image, columns: Image) -> list[Image]:
    """Grey full-resolution patches at some of these places in the view."""
    factor, pick = image.shape[1] / view.shape[1], slice(None, None, 1 + len(rows) // _MOST_PATCHES)
    return [
        cv2.getRectSubPix(image, (64, 64), ((x + 0.5) * factor // 1 + 0.5, (y + 0.5) * factor // 1 + 0.5))
        .astype(np.float32)
        .mean(-1)
        for y, x in zip(rows[pick].tolist(), columns[pick].tolist(), strict=True)
    ]


def focus(image: Image, view: Image, px_per_mm: float) -> Advice:
    """More blur hardly softens an edge that is soft already, so the loss of slope tells how soft it was."""

    def slope(grey: Image, sigma: float) -> Image:
        smooth = cv2.GaussianBlur(grey, (0, 0), sigma)
        return cv2.magnitude(cv2.Sobel(smooth, -1, 1, 0, scale=1 / 8), cv2.Sobel(smooth, -1, 0, 1, scale=1 / 8))

    coarse = slope(view.astype(np.float32).mean(-1), 0.7)
    rows, columns = np.nonzero(coarse > max(_LEAST_SLOPE, np.percentile(coarse, 99)))
    if len(rows) < _FEWEST_EDGELS:
        return Advice("focus", False, "Nothing in the picture has an edge. Uncover the lens, add light and focus.")
    ratios = [
        slope(patch, 1.0)[16:48, 16:48].max() / (slope(patch, 3.0)[16:48, 16:48].max() + 1e-6)
        for patch in _patches(image, view, rows, columns)
    ]
    square = max(float(np.median(ratios)), 1.03) ** 2
    blur_px = math.sqrt(max((9.33 - 1.33 * square) / (square - 1), 0))  # Sobel's own blur adds a third to each variance
    if blur_px > _MOST_BLUR_PX and blur_px / px_per_mm > _MOST_BLUR_MM:
        return Advice(
            "focus",
            False,
            f"Edges are smeared over {2.5 * blur_px / px_per_mm:.0f} mm. Wipe the lens, and focus on the pot.",
        )
    return Advice("focus", True, "Edges are sharp.")


def darkness(image: Image, view: Image, felt: Image) -> Advice:
    level = float(np.median(view.max(-1)[felt]))
    grain = np.median([np.std(p - cv2.blur(p, (7, 7))) for p in _patches(image, view, *np.nonzero(felt))])
    if level < _DARKEST:
        return Advice(
            "darkness", False, "The picture is too dark to tell the colours apart. Add a lamp over the table."
        )
    # A camera in a dim room turns up its gain, so the picture is bright enough but grainy.
    if grain > _MOST_GRAIN * level:
        return Advice("darkness", False, "The picture is grainy, as it is in dim light. Add a lamp over the table.")
    return Advice("darkness", True, "There is enough light.")


def glare(view: Image, felt: Image) -> Advice:
    burnt = (view.min(-1) >= _BURNT) & felt
    share = burnt.sum() / felt.sum()
    if share > _OVEREXPOSED:
        return Advice("glare", False, "The mat is burnt out to white. Lower the camera's exposure, or dim the light.")
    if share > _MOST_GLARE:
        return Advice(
            "glare",
            False,
            f"Glare whitens {_place(burnt)}. Move or shade the lamp that causes it, or draw the curtain.",
        )
    return Advice("glare", True, "Nothing is burnt out by glare.")


def evenness(view: Image, felt: Image) -> Advice:
    light = cv2.LUT(cv2.medianBlur(view, 9), LINEAR).mean(-1)
    dim, bright = np.percentile(light[felt], (3, 97))
    if bright > _MOST_UNEVEN * dim:
        return Advice(
            "shadow",
            False,
            f"The light in {_place(felt & (light <= dim))} is {bright / dim:.0f} times weaker than the brightest. "
            "Add a lamp there, or draw the curtain.",
        )
    return Advice("shadow", True, "The light is even enough.")


def _place(mask: Image) -> str:
    down, across = (min(2, int(3 * np.median(at) / n)) for at, n in zip(np.nonzero(mask), mask.shape, strict=True))
    words = f"{('top', '', 'bottom')[down]} {('left', '', 'right')[across]}".strip()
    return f"the {words or 'middle'} of the picture"


def flicker(frames: Sequence[Image]) -> Advice:
    """Mains flicker pumps the whole picture or rolls bands through it; either way whole rows change together."""
    shades = np.log(np.stack([shrunk(frame, 160).mean(-1) for frame in frames]) + 20)
    # The second difference ignores an exposure that is still settling, and the median ignores a hand.
    wobble = np.diff(shades, 2, axis=0)
    swing = max(np.median(np.sqrt((np.median(wobble, axis=axis) ** 2).mean(1))) for axis in (1, 2))
    if swing > _MOST_FLICKER:
        return Advice(
            "flicker",
            False,
            "The light flickers. Set the camera's anti-flicker to the mains (50 or 60 Hz), or turn dimmers fully up.",
        )
    return Advice("flicker", True, "The light is steady.")
