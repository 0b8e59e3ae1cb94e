"""Roughly where the mat is: four bent sides, fitted to the pixels that the mat network marks."""

from __future__ import annotations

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
_SPUR_PX = np.ones((11, 11), np.uint8)  # anything narrower is a slip of the network's
_SMALLEST = 0.04  # a share of the picture
_CUT_SHARE = 0.1  # of one of the picture's borders, that a mat which runs out of view lies along
_GUESSED_CAMERA_MM = 0.0, 0.0, 1500.0  # until its place is worked out


@dataclass(frozen=True)
class Outline:
    corners: Points  # clockwise in the picture, in undistorted pixels
    distortion: tuple[float, float]
    cut_by: tuple[str, ...]  # the picture's borders that it reaches


def find_outline(image: Image, distortion: tuple[float, float] | None = None) -> Outline | None:
    """None if no mat is in the picture. Without a known `distortion`, that is fitted too."""
    whole = np.array(image.shape[1::-1])
    width, height = np.maximum(np.rint(whole * _MASK_PX / whole.max()), 1).astype(int).tolist()
    marked = (cv2.resize(mat_log_odds(image), (width, height), interpolation=cv2.INTER_CUBIC) > 0).view(np.uint8)
    shapes = cv2.findContours(
        cv2.morphologyEx(marked, cv2.MORPH_OPEN, _SPUR_PX), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )[0]
    largest = max(shapes, key=cv2.contourArea, default=None)
    if largest is None or cv2.contourArea(largest) < _SMALLEST * marked.size:
        return None
    if len(hull := cv2.convexHull(largest)) < 4:
        return None
    mask = cv2.fillPoly(np.zeros_like(marked), [largest], (255,))
    borders = {"left": mask[:, 0], "right": mask[:, -1], "top": mask[0], "bottom": mask[-1]}
    cut_by = tuple(name for name, border in borders.items() if (border > 0).mean() > _CUT_SHARE)
    cv2.rectangle(mask, (0, 0), (width - 1, height - 1), (0,), 2)  # so that every side has an edge
    # Straight sides round a bowed outline reach beyond its corners, and its own points fall short of blunt ones.
    around = cv2.approxPolyN(hull, 4).reshape(4, 2)
    nearest = hull[np.linalg.norm(hull - around, axis=2).argmin(0), 0]
    quads = [clockwise(each.astype(float)) for each in (around, nearest) if len(np.unique(each, axis=0)) == 4]
    plains = [unplaced_lens((width, height), each) for each in ([distortion] if distortion else _DISTORTIONS)]
    guesses = (through(plain.to_mm(corners), Mat(), plain) for corners in quads for plain in plains)
    if (lens := min(guesses, key=lambda guess: _unlike(guess, mask), default=None)) is None:
        return None
    lens = fit_edges(cv2.merge([mask] * 3), lens, Mat(), _REACHES_PX, bend=distortion is None).lens
    return Outline((straight_corners(lens, Mat()) + 0.5) * whole / (width, height) - 0.5, lens.distortion, cut_by)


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
