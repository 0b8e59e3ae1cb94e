"""The picture itself: its focus, and the light."""

from __future__ import annotations

import math
from collections.abc import Sequence

import cv2
import numpy as np

from tiddlycam.model.advice import Advice
from tiddlycam.model.frame import Image
from tiddlycam.model.layout import Layout
from tiddlycam.model.lens import Point
from tiddlycam.vision.advice.siting import border_px
from tiddlycam.vision.layout.edges import LINEAR
from tiddlycam.vision.resample import shrunk

VIEW_PX = 480
_MARGIN_PARTS = 5  # with no mat, one such part of the view is left out at each side
_MAT_EROSION_PX = 11  # keeps the mat's own edges out
_MOST_PATCHES = 150  # that are sampled at full resolution
_PATCH_PX = 64

# Focus.
_VIEW_SIGMA_PX = 0.7
_EDGE_PERCENTILE = 99
_LEAST_SLOPE = 1.5  # grey levels for each pixel of the view
_FEWEST_EDGELS = 20  # pixels that must have that slope
_MOST_BLUR_PX = 1.6  # a standard deviation
_MOST_BLUR_MM = 1.0  # a standard deviation
_PATCH_MIDDLE = np.s_[16:48, 16:48]  # clear of the border, which blurring spoils
_FINE_SIGMA_PX = 1.0
_COARSE_SIGMA_PX = 3.0
_FINE_VARIANCE = 1.33  # square pixels: sigma squared, and the third that Sobel's own blur adds
_COARSE_VARIANCE = 9.33  # square pixels, likewise
_LEAST_SLOPE_RATIO = 1.03  # between the two; at 1 the blur would be infinite
_SMEAR_SIGMAS = 2.5  # how wide a blurred edge looks

# The amount of light.
_DARKEST = 55  # grey levels
_BURNT = 250  # grey levels
_MOST_GRAIN = 0.07  # of the mat's level
_GRAIN_PX = 7  # grain is what a blur this wide removes
_MOST_GLARE = 0.004  # the share of the mat that is burnt out
_OVEREXPOSED = 0.3  # the share of the mat that is burnt out
_FEWEST_WASHED_OUT = 2  # winks; one alone may be a coin
_LAMP_RADIUS_MM = 300  # with its shade, and the spread of its reflection
_MOST_UNEVEN = 3.0  # the ratio of the brightest light on the mat to the dimmest
_UNEVEN_PERCENTILES = 3, 97  # which count as the dimmest and the brightest
_WINKS_MEDIAN_PX = 9  # a median filter this wide removes the winks

# Flicker.
_MOST_FLICKER = 0.012  # of the light, from frame to frame
_FLICKER_VIEW_PX = 160
_BLACK_LEVELS = 20  # added before a logarithm, to quieten the shadows


def felt_of(view: Image, layout: Layout | None) -> Image:
    """Which pixels of the view to judge the light by: the mat's, or else the middle of the picture."""
    mask = np.zeros(view.shape[:2], np.uint8)
    if layout is None:
        rows, columns = view.shape[:2]
        top, left = rows // _MARGIN_PARTS, columns // _MARGIN_PARTS
        mask[top : rows - top, left : columns - left] = 1
        return mask > 0
    cv2.fillPoly(mask, [np.rint(border_px(layout) * view.shape[1] / layout.lens.size[0]).astype(np.int32)], (1,))
    return cv2.erode(mask, np.ones((_MAT_EROSION_PX, _MAT_EROSION_PX), np.uint8)) > 0


def _patches(image: Image, view: Image, rows: Image, columns: Image) -> list[Image]:
    """Grey full-resolution patches at some of these places in the view."""
    factor, pick = image.shape[1] / view.shape[1], slice(None, None, 1 + len(rows) // _MOST_PATCHES)
    return [
        cv2.getRectSubPix(image, (_PATCH_PX, _PATCH_PX), ((x + 0.5) * factor // 1 + 0.5, (y + 0.5) * factor // 1 + 0.5))
        .astype(np.float32)
        .mean(-1)
        for y, x in zip(rows[pick].tolist(), columns[pick].tolist(), strict=True)
    ]


def focus(image: Image, view: Image, px_per_mm: float) -> Advice:
    """More blur hardly softens an edge that is soft already, so the loss of slope tells how soft it was."""

    def slope(grey: Image, sigma: float) -> Image:
        smooth = cv2.GaussianBlur(grey, (0, 0), sigma)
        return cv2.magnitude(cv2.Sobel(smooth, -1, 1, 0, scale=1 / 8), cv2.Sobel(smooth, -1, 0, 1, scale=1 / 8))

    coarse = slope(view.astype(np.float32).mean(-1), _VIEW_SIGMA_PX)
    rows, columns = np.nonzero(coarse > max(_LEAST_SLOPE, np.percentile(coarse, _EDGE_PERCENTILE)))
    if len(rows) < _FEWEST_EDGELS:
        return Advice("focus", False, "Nothing in the picture has an edge. Uncover the lens, add light and focus.")
    ratios = [
        slope(patch, _FINE_SIGMA_PX)[_PATCH_MIDDLE].max() / (slope(patch, _COARSE_SIGMA_PX)[_PATCH_MIDDLE].max() + 1e-6)
        for patch in _patches(image, view, rows, columns)
    ]
    square = max(float(np.median(ratios)), _LEAST_SLOPE_RATIO) ** 2
    blur_px = math.sqrt(max((_COARSE_VARIANCE - _FINE_VARIANCE * square) / (square - 1), 0))
    if blur_px > _MOST_BLUR_PX and blur_px / px_per_mm > _MOST_BLUR_MM:
        smear_mm = _SMEAR_SIGMAS * blur_px / px_per_mm
        return Advice("focus", False, f"Edges are smeared over {smear_mm:.0f} mm. Wipe the lens, and focus on the pot.")
    return Advice("focus", True, "Edges are sharp.")


def darkness(image: Image, view: Image, felt: Image) -> Advice:
    level = float(np.median(view.max(-1)[felt]))
    patches = _patches(image, view, *np.nonzero(felt))
    grain = np.median([np.std(patch - cv2.blur(patch, (_GRAIN_PX, _GRAIN_PX))) for patch in patches])
    if level < _DARKEST:
        return Advice(
            "darkness", False, "The picture is too dark to tell the colours apart. Add a lamp over the table."
        )
    # A camera in a dim room turns up its gain, so the picture is bright enough but grainy.
    if grain > _MOST_GRAIN * level:
        return Advice("darkness", False, "The picture is grainy, as it is in dim light. Add a lamp over the table.")
    return Advice("darkness", True, "There is enough light.")


def glare(view: Image, felt: Image, layout: Layout | None, washed_out: Sequence[Point]) -> Advice:
    """`washed_out` are the places of winks that have lost their colour. Felt is matt, and may show no glare."""
    burnt = (view.min(-1) >= _BURNT) & felt
    share = burnt.sum() / felt.sum()
    if share > _OVEREXPOSED:
        return Advice("glare", False, "The mat is burnt out to white. Lower the camera's exposure, or dim the light.")
    if share > _MOST_GLARE:
        found = f"Glare whitens {_place(np.nonzero(burnt), view)}."
    elif layout and len(washed_out) >= _FEWEST_WASHED_OUT:
        x, y = layout.lens.to_px(np.array(washed_out)).T * view.shape[1] / layout.lens.size[0]
        found = f"Glare washes the colour out of {len(washed_out)} winks in {_place((y, x), view)}."
    else:
        return Advice("glare", True, "Nothing is washed out by glare.")
    return Advice("glare", False, f"{found} {_where_the_lamp_goes(layout)} If it is daylight, draw the curtain.")


def _where_the_lamp_goes(layout: Layout | None) -> str:
    """A wink mirrors a lamp at the camera's height if it lies half way between the two, as seen from above."""
    if layout is None:
        return "Move the lamp to one side of the table, or shade it."
    _, aside, height = layout.lens.camera_mm
    mirrored = max(layout.mat.width_mm - abs(aside), abs(aside))
    side = "the long side that is nearer the camera" if abs(aside) > _LAMP_RADIUS_MM else "either long side"
    return (
        f"Put the lamp beyond {side}, at least {(mirrored + _LAMP_RADIUS_MM) / 1000:.1f} m from the mat's middle line "
        f"and at most {height / 1000:.1f} m above it, or point it at the ceiling."
    )


def evenness(view: Image, felt: Image) -> Advice:
    light = cv2.LUT(cv2.medianBlur(view, _WINKS_MEDIAN_PX), LINEAR).mean(-1)
    dim, bright = np.percentile(light[felt], _UNEVEN_PERCENTILES)
    if bright > _MOST_UNEVEN * dim:
        return Advice(
            "shadow",
            False,
            f"The light in {_place(np.nonzero(felt & (light <= dim)), view)} is {bright / dim:.0f} times weaker "
            "than the brightest. Add a lamp there, or draw the curtain.",
        )
    return Advice("shadow", True, "The light is even enough.")


def _place(rows_and_columns: tuple[Image, ...], view: Image) -> str:
    down, across = (min(2, int(3 * np.median(at) / n)) for at, n in zip(rows_and_columns, view.shape[:2], strict=True))
    words = f"{('top', '', 'bottom')[down]} {('left', '', 'right')[across]}".strip()
    return f"the {words or 'middle'} of the picture"


def flicker(frames: Sequence[Image]) -> Advice:
    """Mains flicker pumps the whole picture or rolls bands through it; either way whole rows change together."""
    shades = np.log(np.stack([shrunk(frame, _FLICKER_VIEW_PX).mean(-1) for frame in frames]) + _BLACK_LEVELS)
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
