"""A quick, coarse look at a picture: what the bare mat looks like at each place, and where something lies on it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from tiddlycam.model.frame import Image
from tiddlycam.model.lens import Points
from tiddlycam.vision.inference import Floats
from tiddlycam.vision.piles import network
from tiddlycam.vision.piles.patch import Mask

_SQUARE_MM = 2.2
_MARGIN_MM = 4.5  # round whatever is found
_TILE_MM = 130.0  # wider than any pile, so that most of a tile is mat
_TILE_SAMPLES = 150
_SAME_CLOTH = 0.07  # between logarithms of colours
_PASSES = (0.07, 16.0), (0.045, 7.0)  # the tint that bare mat may have, and how far it is averaged in millimetres
_LEAST_TINT = 0.075  # of a wink, as a share of the mat's brightness
_SHADOWED = 0.62  # a share of the mat's light; its own colour this dark may be a wink too
_GLARING = 1.25  # and so may its own colour this bright
_DIM = 20.0  # grey levels; on a darker mat, tint is mostly noise
_WIDEST_MM = 240.0  # a wider group is a pattern, a shadow or a sleeve, with perhaps some winks in it
_SIFTING_PX_PER_MM = 0.8  # the coarsest at which the network sees a small wink
_MOST_SIFTED_PX = 1_500_000
_LEAST_SQUARES = 3  # along each side of a picture
_OPENING = np.ones((2, 2), np.uint8)  # squares; anything thinner is noise
_NEIGHBOURS = np.ones((3, 3), np.uint8)

# Estimating the bare mat.
_LEAST_TILE_SHARE = 0.1  # a tile that shows less takes its neighbour's colour
_BLACK_LEVELS = 4  # added before a logarithm, to quieten dark channels
_BRIGHTNESS_DISCOUNT = 0.7  # the share that is ignored: a shadow leaves the mat much the same colour
_SAMPLE_STRIDE = 4  # a typical colour needs only one sample in so many
_BOX_REACH_SHARE = 0.8  # the half-width of a box filter that is run twice
_GUESS_WEIGHT = 0.02  # against 1 for a box that is all bare
_DARKEST_MAT_LEVELS = 2  # it is divided by


@dataclass(frozen=True, eq=False)
class Blobs:
    """Arrays are in squares of `step` pixels."""

    step: int
    mat: Floats  # B, G, R of the mat, as if nothing lay on it
    groups: NDArray[np.int32]  # things close enough to be read together share a number, from 1
    boxes: NDArray[np.int32]  # left, top, width, height of each group
    promise: Points  # how strongly each group differs from the mat

    def to_px(self, squares: Points) -> Points:
        return (squares + 0.5) * self.step - 0.5

    def to_squares(self, px: Points) -> Points:
        return (px + 0.5) / self.step - 0.5

    def meeting(self, px: Points) -> Mask:
        """Which groups reach into any of these boxes, of shape (n, 2, 2): top left, and bottom right."""
        first, last = self.to_squares(px).transpose(1, 0, 2)[:, :, None]
        return np.asarray(
            ((self.boxes[:, :2] <= last + 1) & (self.boxes[:, :2] + self.boxes[:, 2:] >= first - 1)).all(2).any(0)
        )


def find_blobs(image: Image, hidden: Mask, px_per_mm: float, expected: Points, sift: bool = True) -> Blobs | None:
    """None when no mat is in view. `expected` gives pixels at which to look closely even if little shows.

    Without `sift`, groups that are too wide are dropped instead of being searched.
    """
    step = max(1, round(px_per_mm * _SQUARE_MM))
    rows, columns, square_mm = hidden.shape[0] // step, hidden.shape[1] // step, step / px_per_mm
    corners = [hidden[y::step, x::step][:rows, :columns] for y in (0, step - 1) for x in (0, step - 1)]
    usable = ~(corners[0] | corners[1] | corners[2] | corners[3])
    if min(rows, columns) < _LEAST_SQUARES or not usable.any():
        return None
    image = image[: rows * step, : columns * step]
    small = cv2.resize(image, (columns, rows), interpolation=cv2.INTER_AREA)
    # A channel at a time and in place, because a whole 4K picture is when `score` needs the most memory.
    channels, cloth = cv2.split(small), _commonest(small, usable, _TILE_MM / square_mm)
    for tolerance, reach in _PASSES:
        plain = _against(channels, cloth, tolerance)[0] & usable
        _spread(channels, cv2.erode(plain.view(np.uint8), _NEIGHBOURS), cloth, reach / square_mm)
    plain, tint = _against(channels, cloth, _LEAST_TINT)
    odd, mat = ~plain & usable, np.moveaxis(cloth, 0, 2)
    seeds = cv2.morphologyEx(odd.view(np.uint8), cv2.MORPH_OPEN, _OPENING, anchor=(0, 0))
    seeds = np.roll(seeds, (1, 1), (0, 1))  # an even kernel shifts what it opens
    for x, y in np.rint((expected + 0.5) / step - 0.5).astype(int).tolist():
        cv2.circle(seeds, (x, y), round(_MARGIN_MM / square_mm), (1,), -1)
    groups, boxes = _grouped(seeds, square_mm)
    for group in np.flatnonzero(boxes[:, 2:].max(1, initial=0) * square_mm > _WIDEST_MM):
        left, top, width, height = boxes[group].tolist()
        window = np.s_[top : top + height, left : left + width]
        part = image[top * step : (top + height) * step, left * step : (left + width) * step]
        sampled = mat[window][::_SAMPLE_STRIDE, ::_SAMPLE_STRIDE]
        winks = _sifted(part, np.median(sampled, (0, 1)), px_per_mm, (width, height)) if sift else 0
        seeds[window] = np.where(groups[window] == group + 1, winks & usable[window], seeds[window])
    groups, boxes = _grouped(seeds, square_mm)
    promise = np.bincount(groups[seeds > 0], tint[seeds > 0], len(boxes) + 1)[1:] / boxes[:, 2:].prod(1)
    return Blobs(step, mat, groups, boxes, promise)


def _against(channels: Sequence[Image], cloth: Floats, tolerance: float) -> tuple[Mask, Floats]:
    """Which squares could be mat in some usual light, and how far each one's colour is from the mat's in any."""
    along, square, across = np.zeros_like(cloth)
    for channel, plane in zip(channels, cloth, strict=True):
        along += channel * plane
        cv2.accumulateSquare(plane, square)
        cv2.accumulateSquare(channel, across)
    light = along / square
    usual = (light > _SHADOWED) & (light < _GLARING)
    across -= np.multiply(along, light, out=along)
    tint = np.sqrt(np.maximum(across, 0, out=across), out=light)
    square /= 3
    tint /= np.add(np.sqrt(square, out=square), _DIM, out=square)
    return usual & (tint < tolerance), tint


def _grouped(seeds: Image, square_mm: float) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    reach = 2 * round(_MARGIN_MM / square_mm) + 1
    grown = cv2.dilate(seeds, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (reach, reach)))
    _, groups, stats, _ = cv2.connectedComponentsWithStats(grown, connectivity=4)
    return np.asarray(groups, np.int32), np.asarray(stats[1:, :4], np.int32)


def _sifted(part: Image, mat: Floats, px_per_mm: float, squares: tuple[int, int]) -> Mask:
    """The squares in which the network sees a wink."""
    zoom = min(_SIFTING_PX_PER_MM / px_per_mm, (_MOST_SIFTED_PX * 3 / part.size) ** 0.5)
    size = [network.whole_side(side * zoom) for side in part.shape[1::-1]]
    picture = network.contrast(cv2.resize(part, size, interpolation=cv2.INTER_AREA), mat)
    logits = network.run("piles", picture, network.pile_context(mat, 0j, ()))[network.KIND]
    return np.asarray(cv2.resize(logits[:-1].max(0) - logits[-1], squares, interpolation=cv2.INTER_AREA) > 0)


def _commonest(small: Image, usable: Mask, tile: float) -> Floats:
    """The commonest colour of each tile, blended smoothly, as three planes."""
    rows, columns = usable.shape
    down, across = max(1, round(rows / tile)), max(1, round(columns / tile))
    tiles, missing = np.ones((down, across, 3), np.float32), np.ones((down, across), bool)
    for row, column in np.ndindex(down, across):
        window = np.s_[
            row * rows // down : (row + 1) * rows // down, column * columns // across : (column + 1) * columns // across
        ]
        seen = small[window][usable[window]]
        if len(seen) < (_LEAST_TILE_SHARE * usable[window].size if down * across > 1 else 1):
            continue
        seen = seen[:: len(seen) // _TILE_SAMPLES + 1].astype(np.float32)
        logs = np.log(seen + _BLACK_LEVELS)
        logs -= _BRIGHTNESS_DISCOUNT * logs.mean(1, keepdims=True)
        square = (logs**2).sum(1)
        alike = square[::_SAMPLE_STRIDE, None] + square - 2 * logs[::_SAMPLE_STRIDE] @ logs.T < _SAME_CLOTH**2
        tiles[row, column] = np.exp(np.log(seen[alike[alike.sum(1).argmax()]] + 1).mean(0))
        missing[row, column] = False
    if missing.any() and not missing.all():
        have = np.argwhere(~missing)
        nearest = have[((np.argwhere(missing)[:, None] - have) ** 2).sum(2).argmin(1)]
        tiles[missing] = tiles[nearest[:, 0], nearest[:, 1]]
    cloth = np.empty((3, rows, columns), np.float32)
    for coarse, plane in zip(cv2.split(tiles), cloth, strict=True):
        cv2.resize(coarse, (columns, rows), plane)
    return cloth


def _spread(channels: Sequence[Image], bare: Image, cloth: Floats, reach: float) -> None:
    """Makes `cloth` the average of the bare mat near each square, leaning on what it was where there is none."""
    box = (2 * round(reach * _BOX_REACH_SHARE) + 1,) * 2

    def averaged(values: Image) -> Image:
        once = cv2.boxFilter(values, cv2.CV_32F, box)
        return cv2.blur(once, box, once)

    weight = averaged(bare)
    weight += _GUESS_WEIGHT
    for channel, plane in zip(channels, cloth, strict=True):
        cv2.scaleAdd(plane, _GUESS_WEIGHT, averaged(channel * bare), plane)
        plane /= weight
    np.maximum(cloth, _DARKEST_MAT_LEVELS, out=cloth)
