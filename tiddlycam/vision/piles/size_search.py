"""Finds winks of unknown size in a photograph, by looking for them at one scale after another."""

from __future__ import annotations

import math
from dataclasses import dataclass

import cv2
import numpy as np

from tiddlycam.model.frame import Image
from tiddlycam.model.layout import Layout, Mat, Pot
from tiddlycam.model.lens import Lens, Points
from tiddlycam.vision.inference import Floats
from tiddlycam.vision.piles import estimators, pile
from tiddlycam.vision.piles.network import PX_PER_MM
from tiddlycam.vision.piles.patch import RectifiedPatch
from tiddlycam.vision.piles.view import CIRCLE, PlacedPicture, WinkScale, fill
from tiddlycam.vision.piles.votes import Candidate, candidates

_SIDES_PX = 56, 112, 224, 448, 896, 1792, 3584  # the picture's longer side, at each scale
_WHOLE_PX = 448  # up to here the network reads all of the picture, and beyond it only what stands out
_MOST_PX = 220_000  # at one such scale
_MOST_ZOOM = 3.0  # enough to find winks that are then refused as too small
_RADII_MM = 4.8, 13.5  # that the network measures well; a little more than the step between scales
_ONE_SET = 1.9  # the widest ratio of radii among winks that are read together
_SIZE_WEIGHT = 0.7  # a power of the radius: print and pips are small and many
_NO_WINK_WEIGHT = 0.4
_ENOUGH_WINKS = 3  # winks found, for an empty scale to end the search
_LEAST_CHANCE = 0.8  # of a disc that counts as found
_LEAST_VISIBLE_SHARE = 0.35
_MASKING_VISIBLE_SHARE = 0.5  # of one whose face is hidden from the finer scales
_FAR_MM = 1e6  # as good as infinite
_BORDER_SAMPLES = 300
_SAME_TABLE = 20  # grey levels
_WAYS = CIRCLE @ (1, 1j)


@dataclass(frozen=True, eq=False)
class Oval:
    disc: Candidate
    outline: Points  # (points, 2), in the photograph's pixels

    @property
    def radius(self) -> float:
        return float(np.linalg.norm(self.outline - self.outline.mean(0), axis=1).mean())


def oval_of(patch: RectifiedPatch, disc: Candidate) -> Oval:
    """In the pixels that the patch was cut from."""
    return Oval(disc, patch.to_px(disc.centre + (disc.due + disc.swell) * _WAYS + disc.oval * _WAYS.conj()))


def background(image: Image) -> Floats:
    """The commonest colour round the picture's border."""
    border = np.vstack([image[0], image[-1], image[:, 0], image[:, -1]]).astype(np.float32)
    border = border[:: len(border) // _BORDER_SAMPLES + 1]
    alike = abs(border[:, None] - border).max(2) < _SAME_TABLE
    return np.asarray(np.median(border[alike[alike.sum(1).argmax()]], axis=0).clip(1), np.float32)


def halvings(image: Image) -> list[Image]:
    """The picture, then at half its size, and so on. Pixel (x, y) of each is (2x + 0.5, 2y + 0.5) of the one before."""
    pyramid = [image]
    while max(image.shape[:2]) >= 2 * _SIDES_PX[0] and min(image.shape[:2]) >= 2:
        rows, columns = image.shape[0] // 2, image.shape[1] // 2
        pyramid.append(
            image := cv2.resize(image[: 2 * rows, : 2 * columns], (columns, rows), interpolation=cv2.INTER_AREA)
        )
    return pyramid


def find_ovals(pyramid: list[Image]) -> list[Oval]:
    """The discs, winks or not, of the range of sizes that explains most of the picture."""
    found: list[Oval] = []
    longest = max(pyramid[0].shape[:2])
    for side in (side for side in _SIDES_PX if side <= _MOST_ZOOM * longest):
        new = _at_scale(pyramid, longest / side, side <= _WHOLE_PX, found)
        if not any(oval.disc.coloured for oval in new) and sum(oval.disc.coloured for oval in found) >= _ENOUGH_WINKS:
            break
        found += new

    def band(least: Oval) -> list[Oval]:
        return [oval for oval in found if 1 <= oval.radius / least.radius < _ONE_SET]

    def worth(ovals: list[Oval]) -> float:
        return sum(
            o.disc.chance * o.disc.visible * o.radius**_SIZE_WEIGHT * (o.disc.coloured or _NO_WINK_WEIGHT)
            for o in ovals
        )

    return max(map(band, found), key=worth, default=[])


def plain_view(image: Image, homography: Points, camera: Points) -> PlacedPicture:
    """Of a table with no edge and no pot."""
    first, second, third, place = ((a, b, c) for a, b, c in np.vstack([homography, camera]).tolist())
    lens = Lens((image.shape[1], image.shape[0]), (first, second, third), (0.0, 0.0), place)
    return PlacedPicture(image, (0, 0), Layout(lens, Mat(_FAR_MM, _FAR_MM), Pot((_FAR_MM, _FAR_MM))))


def _at_scale(pyramid: list[Image], shrink: float, whole: bool, coarser: list[Oval]) -> list[Oval]:
    """`shrink` is the photograph's pixels to one of the network's. What lies within a larger disc is its print."""
    level = min(max(int(math.log2(shrink)), 0), len(pyramid) - 1)
    image, zoom = pyramid[level], 2**level
    px_per_mm = PX_PER_MM * shrink / zoom
    view = plain_view(image, np.diag((px_per_mm, px_per_mm, 1)), np.array((0, 0, _FAR_MM)))
    mask = np.zeros(image.shape[:2], np.uint8)
    for oval in coarser:
        if oval.disc.visible > _MASKING_VISIBLE_SHARE:
            fill(mask, (oval.outline + 0.5) / zoom - 0.5, 1)
    hidden, scale = mask.view(bool), WinkScale(1.0)
    if whole:
        patches = [view.patch(np.array([(0, 0), image.shape[1::-1]], float), background(image), hidden, scale)]
    else:
        patches = list(view.patches(hidden, view.blobs(hidden, 1.0, sift=False), scale, _MOST_PX))
    return [
        Oval(disc, (oval_of(patch, disc).outline + 0.5) * zoom - 0.5)
        for patch in patches
        for disc in pile.real_discs(patch, candidates(patch), estimators.shipped())
        if disc.chance > _LEAST_CHANCE
        and disc.visible > _LEAST_VISIBLE_SHARE
        and _RADII_MM[0] < disc.radius < _RADII_MM[1]
    ]
