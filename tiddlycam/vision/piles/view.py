"""A picture, or a crop of one, together with where it is on the table; and the patches that are cut from it."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from tiddlycam.model.frame import Image
from tiddlycam.model.layout import Layout
from tiddlycam.model.lens import Point, Points
from tiddlycam.model.wink_set import Size, WinkSet
from tiddlycam.vision.inference import Floats
from tiddlycam.vision.piles.blobs import Blobs, find_blobs
from tiddlycam.vision.piles.network import FINE, PX_PER_MM, SMALL_MM, whole_side
from tiddlycam.vision.piles.patch import Mask, RectifiedPatch
from tiddlycam.vision.resample import enlarged, resampled

_TURN = np.linspace(0, 2 * np.pi, 32, endpoint=False)
CIRCLE = np.column_stack([np.cos(_TURN), np.sin(_TURN)])
NOWHERE = np.zeros((0, 2))
_FRINGE_MM = 1.6  # of the pot and the mat's edge
_CONTEXT_MM = 2.0  # round a group, beside its own margin
_MOST_PX = 700_000  # of patches from one picture, so that clutter cannot take for ever
_PATCH_COST_PX = 2500  # what each patch costs beside its area
_RESAMPLING_BLUR_MM = 0.16
_BEYOND = 2  # marks what the picture does not show
_EDGE_POINTS = 24  # along each side of the mat, which the lens may bend
_FARTHEST_PX = 3e4  # keeps an outline within the range of OpenCV's fixed point


@dataclass(frozen=True)
class WinkScale:
    """How large the winks to be looked for are."""

    unit: float  # the table's millimetres to one of the network's
    radii: tuple[float, ...] = ()  # in the network's millimetres, smallest first; none if only roughly known
    sizes: tuple[Size, ...] = ()
    softness_px: float = WinkSet.softness_px

    @classmethod
    def of(cls, winks: WinkSet) -> WinkScale:
        sizes = winks.sizes[::-1] or ("small",)
        unit = winks.diameter(sizes[0]) / SMALL_MM
        return cls(unit, tuple(winks.diameter(size) / 2 / unit for size in sizes), sizes, winks.softness_px)


def edge_blur(softness_mm: float) -> float:
    return math.hypot(softness_mm, _RESAMPLING_BLUR_MM)


@dataclass(frozen=True, eq=False)
class PlacedPicture:
    image: Image
    origin: tuple[float, float]
    layout: Layout

    def to_px(self, mm: Points | Point, height: float = 0.0) -> Points:
        return self.layout.lens.to_px(mm, height) - self.origin

    def to_px_each(self, mm: Points, heights: Points) -> Points:
        """For points of shape (n, 2), each at its own height."""
        below, lift = np.array(self.layout.lens.camera_mm[:2]), self.layout.lens.camera_mm[2]
        return self.to_px(below + (mm - below) / (1 - heights[:, None] / lift))

    def locate(self, px: Points, heights: Points | float = 0.0) -> Points:
        """Millimetres for pixels of shape (n, 2), each at its own height."""
        lens = self.layout.lens
        below, lift = np.array(lens.camera_mm[:2]), lens.camera_mm[2]
        return np.asarray(below + (lens.to_mm(px + self.origin) - below) * (1 - np.reshape(heights, (-1, 1)) / lift))

    def hidden(self, ignore: Mask | None = None) -> Mask:
        """The pixels that cannot show a wink on the mat."""
        mat, pot = self.layout.mat, self.layout.pot
        corners = np.array(mat.corners) - _FRINGE_MM * np.sign(mat.corners)
        along = np.linspace(0, 1, _EDGE_POINTS, endpoint=False)[:, None]
        edge = corners[:, None] * (1 - along) + np.roll(corners, -1, 0)[:, None] * along
        mask = np.ones(self.image.shape[:2], np.uint8)
        fill(mask, self.to_px(edge.reshape(-1, 2)), 0)
        base = self.to_px(pot.mm + CIRCLE * (pot.base_mm / 2 + _FRINGE_MM))
        hull = cv2.convexHull(np.vstack([base, self.round_the_pot()]).astype(np.float32))
        fill(mask, np.asarray(hull[:, 0], float), 1)
        return mask.view(bool) if ignore is None else mask.view(bool) | ignore

    def round_the_pot(self) -> Points:
        """Pixels just outside its rim, as the camera sees it."""
        pot = self.layout.pot
        return self.to_px(pot.mm + CIRCLE * (pot.top_mm / 2 + _FRINGE_MM), pot.height_mm)

    def blobs(self, hidden: Mask, unit: float, expected: Points = NOWHERE, sift: bool = True) -> Blobs | None:
        x, y = self.locate(np.array([self.image.shape[1::-1]]) / 2)[0].tolist()
        middle = (x, y) if self.layout.mat.inside_edge((x, y)) > 0 else (0.0, 0.0)
        return find_blobs(self.image, hidden, self.layout.lens.px_per_mm(middle) * unit, expected, sift)

    def patches(
        self, hidden: Mask, blobs: Blobs | None, scale: WinkScale, most_px: int = _MOST_PX, within: Points = NOWHERE
    ) -> Iterator[RectifiedPatch]:
        """One for each group, the most promising first. Given boxes `within`, only for those that reach one."""
        if blobs is None:
            return
        groups = blobs.groups.astype(np.float32)
        order = np.argsort(-blobs.promise, kind="stable")
        for group in (order[blobs.meeting(within)[order]] if len(within) else order).tolist():
            left, top, width, height = blobs.boxes[group].tolist()
            corners = blobs.to_px(
                np.array([(0, 0), (width, 0), (0, height), (width, height)]) + np.array((left, top)) - 0.5
            )
            mat = blobs.mat[top : top + height, left : left + width].mean((0, 1))
            patch = self.patch(corners, mat, hidden, scale)
            most_px -= patch.seen.size + _PATCH_COST_PX
            if most_px < 0:
                return
            to_squares = np.column_stack(
                [patch.affine[:, :2] / PX_PER_MM / blobs.step, blobs.to_squares(patch.affine[:, 2])]
            )
            owners = _nearest(groups, to_squares, patch.seen.shape[::-1], 0)
            patch.seen[(owners != 0) & (owners != group + 1)] = False
            yield patch

    def patch(self, corners: Points, mat: Floats, hidden: Mask, scale: WinkScale) -> RectifiedPatch:
        """The least that holds these pixels, which have shape (n, 2)."""
        lens, (x, y) = self.layout.lens, self.locate(corners.mean(0)[None])[0].tolist()
        jacobian = lens.jacobian((x, y))
        values, vectors = np.linalg.eigh(jacobian @ jacobian.T)
        stretch = (
            vectors * np.sqrt(values) @ vectors.T * scale.unit
        )  # straightens without turning, so pixels stay crisp
        inverse = np.linalg.inv(stretch)
        places = corners @ inverse.T
        width, height = (whole_side((side + 2 * _CONTEXT_MM) * PX_PER_MM) for side in np.ptp(places, axis=0))
        first = (places.min(0) + places.max(0) - np.array((width - 1, height - 1)) / PX_PER_MM) / 2
        affine = np.column_stack([stretch, stretch @ first])
        to_px = affine / (PX_PER_MM, PX_PER_MM, 1)
        shown = _nearest(hidden.view(np.uint8), to_px, (width, height), _BEYOND)
        picture = resampled(self.image, to_px, (width, height))
        picture[shown == _BEYOND] = mat
        fine = resampled(self.image, enlarged(to_px, FINE), (width * FINE, height * FINE))
        slant = complex(inverse @ (lens.to_px((x, y), 1.0) - lens.to_px((x, y))) @ (1, 1j)) * scale.unit
        blur = edge_blur(scale.softness_px / math.sqrt(np.linalg.det(stretch)))
        return RectifiedPatch(picture, fine, mat, shown == 0, slant if scale.radii else 0j, scale.radii, blur, affine)


def fill(mask: Image, outline: Points, value: int) -> None:
    cv2.fillPoly(
        mask, [np.rint(np.clip(outline, -_FARTHEST_PX, _FARTHEST_PX) * 16).astype(np.int32)], (value,), shift=4
    )


def _nearest(source: Image | Floats, to_source: Points, size: tuple[int, ...], beyond: int) -> Floats:
    flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpAffine(source, to_source, size, flags=flags, borderValue=(beyond,)))
