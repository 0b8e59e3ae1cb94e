"""Roughly where the mat is: four bent sides, fitted to the pixels that the mat network marks."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from tiddlycam.model.frame import Image
from tiddlycam.model.layout import Mat
from tiddlycam.model.lens import Lens, Points
from tiddlycam.vision.layout.edges import fit_edges, straight_corners, through
from tiddlycam.vision.layout.mat_net import mat_log_odds

_MASK_PX = 576  # the longer side of the copy in which the sides are fitted
_REACHES_PX = 20.0, 8.0, 3.0  # likewise
_DISTORTIONS = (0.0, 0.0), (-0.08, 0.01), (-0.16, 0.04), (-0.23, 0.07), (-0.3, 0.11)  # from which that starts
_LOG_ODDS = 1.25, 0.0, -2.0  # above which a pixel is mat; the surest come first, as a table's edge lies further out
_SPUR_PX = np.ones((11, 11), np.uint8)  # anything narrower is a slip of the network's
_SMALLEST = 0.04  # a share of the picture
_CUT_SHARE = 0.1  # of one of the picture's borders, that a mat which runs out of view lies along
_GUESSED_CAMERA_MM = 0.0, 0.0, 1500.0  # until its place is worked out


@dataclass(frozen=True)
class Outline:
    corners: Points  # clockwise in the picture, in undistorted pixels
    distortion: tuple[float, float]
    cut_by: tuple[str, ...]  # the picture's borders that it reaches


def outlines(image: Image, distortion: tuple[float, float] | None = None) -> Iterator[Outline]:
    """A few to try in turn; none if no mat is in the picture. Without a known `distortion`, that is fitted too."""
    whole = np.array(image.shape[1::-1])
    size = np.maximum(np.rint(whole * _MASK_PX / whole.max()), 1).astype(int).tolist()
    log_odds = cv2.resize(mat_log_odds(image), size, interpolation=cv2.INTER_CUBIC)
    for least in _LOG_ODDS:
        marked = cv2.morphologyEx((log_odds > least).view(np.uint8), cv2.MORPH_OPEN, _SPUR_PX)
        shapes = cv2.findContours(marked, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
        largest = max(shapes, key=cv2.contourArea, default=None)
        if largest is None or cv2.contourArea(largest) < _SMALLEST * marked.size:
            continue
        mask = cv2.fillPoly(np.zeros_like(marked), [largest], (255,))
        borders = {"left": mask[:, 0], "right": mask[:, -1], "top": mask[0], "bottom": mask[-1]}
        cut_by = tuple(name for name, border in borders.items() if (border > 0).mean() > _CUT_SHARE)
        for lens in _round(mask, cv2.convexHull(largest), distortion):
            yield Outline((straight_corners(lens, Mat()) + 0.5) * whole / size - 0.5, lens.distortion, cut_by)


def _round(mask: Image, hull: Image, distortion: tuple[float, float] | None) -> list[Lens]:
    """Lenses that take a standard mat to a mask, the closest first. A body over one side can mislead the fitted one."""
    height, width = mask.shape
    cv2.rectangle(mask, (0, 0), (width - 1, height - 1), (0,), 2)  # so that every side has an edge
    # Straight sides round a bowed outline reach beyond its corners, and its own points fall short of blunt ones.
    around, within = cv2.approxPolyN(hull, 4).reshape(4, 2), _largest_within(hull[:, 0])
    quads = [clockwise(each.astype(float)) for each in (around, within) if len(np.unique(each, axis=0)) == 4]
    plains = [unplaced_lens((width, height), each) for each in ([distortion] if distortion else _DISTORTIONS)]
    guesses = (through(plain.to_mm(corners), Mat(), plain) for corners in quads for plain in plains)
    if (guess := min(guesses, key=lambda lens: _unlike(lens, mask), default=None)) is None:
        return []
    fitted = fit_edges(cv2.merge([mask] * 3), guess, Mat(), _REACHES_PX, bend=distortion is None).lens
    return sorted((fitted, guess), key=lambda lens: _unlike(lens, mask))


def _largest_within(hull: Image) -> Image:
    """The four of a convex outline's points that enclose the most: a diagonal, and the furthest to each side of it."""
    points = hull @ np.array((1, 1j))
    spokes = points - points[:, None]
    areas = (spokes[:, :, None].conj() * spokes[:, None]).imag
    first, second = np.unravel_index(np.ptp(areas, axis=2).argmax(), spokes.shape)
    return np.asarray(hull[[first, areas[first, second].argmax(), second, areas[first, second].argmin()]])


def _unlike(lens: Lens, mask: Image) -> int:
    """In how many pixels its mat differs from the one that is marked."""
    corners = np.array(Mat().corners)
    sides = np.linspace(corners, np.roll(corners, -1, axis=0), 8, endpoint=False).swapaxes(0, 1)
    drawn = cv2.fillPoly(np.zeros_like(mask), [np.rint(lens.to_px(sides.reshape(-1, 2))).astype(np.int32)], (255,))
    return cv2.countNonZero(cv2.absdiff(drawn, mask))


def unplaced_lens(size: tuple[int, int], distortion: tuple[float, float]) -> Lens:
    """One whose millimetres are undistorted pixels."""
    return Lens(size, ((1, 0, 0), (0, 1, 0), (0, 0, 1)), distortion, _GUESSED_CAMERA_MM)


def clockwise(corners: Points) -> Points:
    spokes = corners - corners.mean(0)
    return corners[np.argsort(np.arctan2(spokes[:, 1], spokes[:, 0]))]
