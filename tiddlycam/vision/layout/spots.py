"""The lone winks on a mat whose size and shape are still guesses, as round spots of any colour.

They give the scale, and where the players start. They also give the mat's shape: seen from the middle of one side, a
narrow mat through a wide lens looks just like a wide mat through a narrow one, but for the winks being round.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import cv2
import numpy as np

from tiddlycam.model.frame import Image
from tiddlycam.model.layout import Mat
from tiddlycam.model.lens import Lens, Point
from tiddlycam.vision.layout.edges import LINEAR, sample
from tiddlycam.vision.light import LOG

_COLUMNS = 1600  # pixels along the flattened mat
_CELL_PX = 16  # between the points that are projected exactly
_ACROSS_PX = (9, 100)  # from a small wink on a full mat to a large one on a tray
_LEAST_CHANGE = 0.15  # of the logarithm of the colour, from the felt's
_NOISE_MEDIANS = 4  # and at least this many times the median change
_NOISE_STRIDE_PX = 8  # between the samples for the noise
_FELT_CELLS = 15  # the side of the median filter that gives the bare felt
_SMOOTHING_PX = 3
_OPENING = np.ones((5, 5), np.uint8)  # pixels; anything thinner is a line or noise
_MOST_OBLONG = 1.5
_LEAST_FILL = 0.95  # of the upright ellipse with the same moments, which only such an ellipse fills
_MARGIN_PX = 4
_RIM_KERNEL = np.ones((5, 5), np.uint8)  # pixels; spans a blurred rim
_COVER_GAIN = 2.5  # with the offset, a cover of 0.3 counts as none, and one of 0.7 as whole
_COVER_OFFSET = 0.75  # a share
_SIDE_SEEN = 0.05  # a wink's thickness as a share of its width, less what its rounded rim does not show
_SIZE_RANGE = (0.6, 1.65)  # of the middling spot: beyond are crumbs, and squidgers
_LEAST_DETAIL = 0.7  # of the nearest spot's pixels to the millimetre
FEWEST_SPOTS = 4

# Two axes of hue, which a shadow does not change because it darkens all three channels alike, and then brightness.
_HUES = np.array([(0.7, 0, -0.7), (-0.4, 0.8, -0.4), (0.17, 0.17, 0.17)], np.float32)


@dataclass(frozen=True)
class WinkSpot:
    """In shares of the mat, so that it holds whatever size and shape the mat turns out to be."""

    place: Point  # from the centre, as shares of the length and of the width
    extent: Point  # likewise

    def mm(self, mat: Mat) -> Point:
        return self.place[0] * mat.length_mm, self.place[1] * mat.width_mm

    def diameter(self, mat: Mat) -> float:
        """The narrower way, since a camera at a slant sees the side of a wink as well as its face."""
        return min(self.extent[0] * mat.length_mm, self.extent[1] * mat.width_mm)


def find_spots(image: Image, lens: Lens, mat: Mat) -> list[WinkSpot]:
    cells = np.array((_COLUMNS // _CELL_PX, round(_COLUMNS / _CELL_PX * mat.width_mm / mat.length_mm)))
    grid = np.stack(np.meshgrid(*((np.arange(n) + 0.5) / n - 0.5 for n in cells)), axis=-1)
    px = lens.to_px(grid * (mat.length_mm, mat.width_mm)).astype(np.float32)
    # Enlarging would repeat the outermost points, so the grid is first carried on by one cell.
    px = np.pad(px, ((1, 1), (1, 1), (0, 0)), "reflect", reflect_type="odd")
    flat = sample(image, cv2.resize(px, None, fx=_CELL_PX, fy=_CELL_PX)[_CELL_PX:-_CELL_PX, _CELL_PX:-_CELL_PX])
    pad = _FELT_CELLS // 2
    felt = np.pad(
        flat[_CELL_PX // 2 :: _CELL_PX, _CELL_PX // 2 :: _CELL_PX], ((pad, pad), (pad, pad), (0, 0)), "reflect"
    )
    felt = cv2.resize(cv2.medianBlur(felt, _FELT_CELLS)[pad:-pad, pad:-pad], None, fx=_CELL_PX, fy=_CELL_PX)
    smooth = cv2.blur(flat, (_SMOOTHING_PX, _SMOOTHING_PX))
    one, other, brighter = cv2.split(cv2.transform(cv2.LUT(smooth, LOG) - cv2.LUT(felt, LOG), _HUES))
    change = cv2.max(cv2.magnitude(one, other), brighter)
    noise = float(np.median(change[::_NOISE_STRIDE_PX, ::_NOISE_STRIDE_PX]))
    unlike = (change > max(_LEAST_CHANGE, _NOISE_MEDIANS * noise)).astype(np.uint8)
    unlike = cv2.morphologyEx(unlike, cv2.MORPH_OPEN, _OPENING).astype(np.uint8)
    spots = []
    for outline in cv2.findContours(unlike, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        left, top, width, height = cv2.boundingRect(outline)
        narrow, wide = sorted((width, height))
        if narrow >= _ACROSS_PX[0] and wide <= min(_ACROSS_PX[1], _MOST_OBLONG * narrow):
            corner = np.maximum((left - _MARGIN_PX, top - _MARGIN_PX), 0)
            window = np.s_[corner[1] : top + height + _MARGIN_PX, corner[0] : left + width + _MARGIN_PX]
            if ellipse := _ellipse(flat[window], felt[top, left], outline - corner):
                place, extent = (ellipse[0] + corner + 0.5, ellipse[1]) / (cells * _CELL_PX)
                spots.append(
                    WinkSpot((float(place[0] - 0.5), float(place[1] - 0.5)), (float(extent[0]), float(extent[1])))
                )
    middling = np.median([spot.extent[0] for spot in spots] or [0])
    return [spot for spot in spots if _SIZE_RANGE[0] < spot.extent[0] / middling < _SIZE_RANGE[1]]


def sharpest(spots: list[WinkSpot], lens: Lens, mat: Mat) -> list[WinkSpot]:
    """Those that the camera sees best. Blur changes the size and the shape of a far one."""
    detail = [float(np.linalg.norm(lens.jacobian(spot.mm(mat)), -2)) for spot in spots]
    least = min(_LEAST_DETAIL * max(detail), sorted(detail)[-FEWEST_SPOTS]) if len(spots) >= FEWEST_SPOTS else 0
    return [spot for spot, px_per_mm in zip(spots, detail, strict=True) if px_per_mm >= least]


def round_aspect(spots: list[WinkSpot], lens: Lens, mat: Mat) -> float | None:
    """The length over width at which the spots are circles; None if there are too few of them."""
    aspects = []
    for spot in spots:
        x, y = (np.array(spot.mm(mat)) - lens.camera_mm[:2]) / lens.camera_mm[2]
        side_in_view = _SIDE_SEEN * (x * x - y * y) / max(math.hypot(x, y), 1e-6)
        aspects.append(spot.extent[1] / spot.extent[0] * math.exp(side_in_view))
    return float(np.median(aspects)) if len(aspects) >= FEWEST_SPOTS else None


def _ellipse(patch: Image, felt: Image, outline: Image) -> tuple[Image, Image] | None:
    """The centre and the two widths of what lies within `outline`, if it is an upright ellipse."""
    within = cv2.fillPoly(np.zeros(patch.shape[:2], np.uint8), [outline.astype(np.int32)], (1,))
    light, cloth = cv2.LUT(patch, LINEAR), LINEAR[felt]
    face = cv2.erode(within, _RIM_KERNEL) > 0
    if not face.any():
        return None
    way = np.median(light[face], axis=0) - cloth
    # Blur mixes light, so a rim is where half of the wink's has gone. The felt in shadow must not count as any of it.
    along_cloth = float(way @ cloth / (cloth @ cloth))
    tell = way - min(along_cloth, 0) * cloth
    cover = (light - cloth) @ tell / max(float(way @ tell), 1e-9)
    moments = cv2.moments(np.clip(_COVER_GAIN * cover - _COVER_OFFSET, 0, 1) * cv2.dilate(within, _RIM_KERNEL))
    area, squares = moments["m00"], np.array((moments["mu20"], moments["mu02"]))
    if not area**2 > _LEAST_FILL * 4 * math.pi * math.sqrt(max(squares.prod(), 0)) > 0:
        return None
    return np.array((moments["m10"], moments["m01"])) / area, 4 * np.sqrt(squares / area)
