"""Reads a photograph of a few winks, with no mat to give the scale."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np

from tiddlycam.model.errors import Refusal
from tiddlycam.model.frame import Image
from tiddlycam.model.lens import Lens, Points
from tiddlycam.model.reading import Reading
from tiddlycam.model.wink_set import WinkSet
from tiddlycam.vision.piles import colours, estimators, pile
from tiddlycam.vision.piles.layers import CLEAR_VIEW
from tiddlycam.vision.piles.learn import WHOLE_VISIBLE_SHARE, two_sizes
from tiddlycam.vision.piles.network import SMALL_MM
from tiddlycam.vision.piles.patch import Mask, RectifiedPatch
from tiddlycam.vision.piles.read import likely, read_patches
from tiddlycam.vision.piles.size_search import Oval, find_ovals, halvings, oval_of, plain_view
from tiddlycam.vision.piles.slant import flattened, slant
from tiddlycam.vision.piles.view import PlacedPicture, WinkScale

_PLAN_PX_PER_MM = 1.6
_MARGIN_MM = 60.0  # round the winks that were first found, for those that were not
_WIDEST_PLAN_PX = 3600
_MOST_CUBIC_PX = _WIDEST_PLAN_PX**2 / 8  # a larger plan is warped linearly, for speed
_MOST_PX = 350_000  # of patches
_MOST_PLANS = 3
_ROUND_ENOUGH = 0.008  # the mean oval, as a share of the radius
_LEAST_WINK_PX = 11
_STEEPEST_DEGREES = 62
_SAME_SIZE = 0.07  # a share of a diameter: a wink on a pile is nearer the camera
_SAME_SIZE_SIGMAS = 3  # and this many of the disc's own errors
_LEAST_CHANCE = 0.6  # for a disc to shape the next plan
_SMALL_QUANTILE = 0.25  # of the radii: a typical small wink
_NO_WINK = "No whole wink can be seen; photograph the pile from above, with some plain table all round it."
_NOT_WINKS = "The round things in this picture do not look like winks, which are flat, and blue, green, red or yellow."


class CloseUp(NamedTuple):
    """Millimetres take a small wink to be 16 mm."""

    lens: Lens
    winks: WinkSet
    reading: Reading


@dataclass(frozen=True, eq=False)
class PlanView:
    """The table near the winks, as if from straight above."""

    view: PlacedPicture
    beyond: Mask  # what the photograph does not show
    homography: Points  # millimetres to the photograph's pixels
    camera: Points
    places: Points  # of the winks that it was made from, in its own pixels

    def patches(self, scale: WinkScale) -> list[RectifiedPatch]:
        return list(
            self.view.patches(self.beyond, self.view.blobs(self.beyond, scale.unit, self.places), scale, _MOST_PX)
        )

    def ovals(self, patches: list[RectifiedPatch]) -> list[Oval]:
        """Every disc after the layered fit, in the photograph's pixels."""
        found = []
        for patch in patches:
            for disc in pile.fit_patch(patch, estimators.shipped()).discs(estimators.shipped()):
                mm = self.view.locate(oval_of(patch, disc).outline)
                found.append(Oval(disc, flattened(np.asarray(np.linalg.inv(self.homography), float), mm)))
        return [oval for oval in found if oval.disc.chance > _LEAST_CHANCE]


def read_close_up(image: Image) -> CloseUp:
    """Refuses a picture that is not of winks, or is too small or too slanted to judge."""
    pyramid, rough = halvings(image), WinkScale(1.0)
    ovals = find_ovals(pyramid) if min(image.shape[:2]) > _LEAST_WINK_PX else []
    for _ in range(_MOST_PLANS):  # outlines are measured better once they are nearly round
        plan = _plan(pyramid, ovals)
        patches = plan.patches(rough)
        ovals = plan.ovals(patches)
        oblong = [oval.disc.oval / oval.disc.radius for oval in ovals if oval.disc.visible > CLEAR_VIEW]
        if abs(np.mean(oblong or [0])) < _ROUND_ENOUGH:
            break
    groups = colours.named([oval.disc for oval in ovals])
    if not groups:
        raise Refusal(_NOT_WINKS if ovals else _NO_WINK)
    discs = [disc for group in groups.values() for disc in group]
    sizes = two_sizes(
        [2 * disc.radius for disc in [disc for disc in discs if disc.visible > WHOLE_VISIBLE_SHARE] or discs]
    )
    doubts = [(2 * disc.radius, _SAME_SIZE * 2 * disc.radius + _SAME_SIZE_SIGMAS * disc.sigma) for disc in discs]
    if strays := [own for own, doubt in doubts if abs(np.subtract(sizes, own)).min() > doubt]:
        sizes = sizes if len(sizes) > 1 else tuple(sorted((*sizes, float(np.median(strays)))))
        strays = [own for own, doubt in doubts if abs(np.subtract(sizes, own)).min() > doubt]
    winks = WinkSet(colours.shades_of(groups), small_mm=sizes[0], large_mm=sizes[-1])
    winks = winks.with_counts(dict.fromkeys(groups, (len(discs) * (len(sizes) > 1), len(discs))))
    # Knowing the sizes helps to part a heap, but only if every wink has one of them.
    scale = rough if strays else WinkScale.of(winks)
    strangers = [oval.disc.shade for oval in ovals if oval.disc not in discs]
    patches = patches if strays else plan.patches(scale)
    reading = likely(read_patches(plan.view, patches, winks, scale, strangers=strangers))
    if not reading.discs:
        raise Refusal(_NOT_WINKS)
    counts = {colour: [disc.size for disc in reading.discs if disc.colour is colour] for colour in groups}
    winks = winks.with_counts({colour: (own.count("large"), own.count("small")) for colour, own in counts.items()})
    return _rescaled(CloseUp(plain_view(image, plan.homography, plan.camera).layout.lens, winks, reading), plan)


def _rescaled(read: CloseUp, plan: PlanView) -> CloseUp:
    """So that a small wink is just 16 mm."""
    by = SMALL_MM / read.winks.small_mm
    lens = plain_view(np.empty((*read.lens.size[::-1], 0), np.uint8), plan.homography / (by, by, 1), plan.camera * by)
    discs = (
        replace(
            one,
            mm=(one.mm[0] * by, one.mm[1] * by),
            height_mm=one.height_mm * by,
            sigma_mm=one.sigma_mm * by,
            diameter_mm=one.diameter_mm * by,
        )
        for one in read.reading.discs
    )
    pairs = (replace(pair, gap_mm=pair.gap_mm * by, sigma_mm=pair.sigma_mm * by) for pair in read.reading.overlaps)
    winks = replace(read.winks, small_mm=SMALL_MM, large_mm=read.winks.large_mm * by)
    return CloseUp(lens.layout.lens, winks, Reading(tuple(discs), tuple(pairs)))


def _plan(pyramid: list[Image], ovals: list[Oval]) -> PlanView:
    if not ovals:
        raise Refusal(_NO_WINK)
    winks = [oval for oval in ovals if oval.disc.coloured] or ovals
    across = 2 * float(np.quantile([oval.radius for oval in winks], _SMALL_QUANTILE))
    if across < _LEAST_WINK_PX:
        raise Refusal(f"A wink is only {across:.0f} pixels across in this picture; take it from closer.")
    outlines = np.array([oval.outline for oval in winks])
    trust = np.array([oval.disc.visible**2 * (oval.disc.visible > CLEAR_VIEW) for oval in winks])
    homography, camera = slant(outlines, trust, (pyramid[0].shape[1], pyramid[0].shape[0]))
    flat = flattened(homography, outlines)
    if math.degrees(math.atan2(math.dist(np.median(flat, (0, 1)), camera[:2]), camera[2])) > _STEEPEST_DEGREES:
        raise Refusal("The picture is taken from too low to judge; hold the camera above the winks.")
    diameters = 2 * np.linalg.norm(flat - flat.mean(1, keepdims=True), axis=2).mean(1)
    unit = two_sizes(diameters.tolist())[0] / SMALL_MM
    homography, camera, flat = homography * (unit, unit, 1), camera / unit, flat / unit
    low, high = flat.min((0, 1)) - _MARGIN_MM, flat.max((0, 1)) + _MARGIN_MM
    to_plan = np.array([(1, 0, -low[0]), (0, -1, high[1]), (0, 0, 1 / _PLAN_PX_PER_MM)]) * _PLAN_PX_PER_MM
    size = ((high - low) * _PLAN_PX_PER_MM).astype(int).clip(1, _WIDEST_PLAN_PX).tolist()
    shrink = across / SMALL_MM / _PLAN_PX_PER_MM
    level = min(max(int(math.log2(shrink)), 0), len(pyramid) - 1)
    image, zoom = pyramid[level], 2**level
    warp = (
        to_plan
        @ np.linalg.inv(homography)
        @ np.array([(zoom, 0, (zoom - 1) / 2), (0, zoom, (zoom - 1) / 2), (0, 0, 1)])
    )
    how = cv2.INTER_CUBIC if size[0] * size[1] < _MOST_CUBIC_PX else cv2.INTER_LINEAR
    picture = cv2.warpPerspective(image, warp, size, flags=how, borderMode=cv2.BORDER_REPLICATE)
    beyond = cv2.warpPerspective(np.ones(image.shape[:2], np.uint8), warp, size, flags=cv2.INTER_NEAREST) == 0
    view = plain_view(picture, to_plan, camera)
    return PlanView(view, beyond, homography, camera, view.to_px(flat.mean(1)))
