"""Learns a table's winks from a picture, and goes on learning them from every sure wink."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import ArrayLike

from tiddlycam.model.errors import Refusal
from tiddlycam.model.frame import Image
from tiddlycam.model.layout import Layout, Mat
from tiddlycam.model.lens import Point
from tiddlycam.model.reading import Reading
from tiddlycam.model.table import Table
from tiddlycam.model.wink_set import WinkSet
from tiddlycam.rules.winks import COLOURS, Colour
from tiddlycam.vision.piles.clutter import depth_inside, fit_disc
from tiddlycam.vision.piles.layers import CB, CR, LUMA, OVAL_X, OVAL_Y, RADIUS, Doubles
from tiddlycam.vision.piles.palette import (
    GAMMA,
    USUAL,
    WHITES,
    Palette,
    Shade,
    body,
    hue,
    hues_apart,
    palette_of,
    shade_of,
    squeezed,
)
from tiddlycam.vision.piles.patch import Patch
from tiddlycam.vision.piles.read import read_view
from tiddlycam.vision.piles.rims import rims
from tiddlycam.vision.piles.view import CIRCLE, View

_LEAST_PX = 11
_DARK_CLOTH = 1.9  # a wink is this much brighter than the mat, in some colour
_ALIKE = "The colours cannot all be told from the mat and each other; use a white or grey cloth."
_RATE = 0.06  # how far one more wink moves what has been learnt


@dataclass(frozen=True)
class Specimen:
    """A round thing lying by itself, measured with no idea of its colour or size."""

    mm: Point
    diameter: float
    shade: Doubles
    softness: float


def learn_set(image: Image, layout: Layout) -> WinkSet:
    """The winks' colours and sizes, and their number if they are in their corners. Otherwise a standard set."""
    view, usual = View(image, (0, 0), layout), WinkSet(dict(USUAL))
    specimens = _specimens(view, usual)
    brightest = np.quantile([one.shade for one in specimens] or [np.ones(3)], 0.87, axis=0)
    headroom = _rounded(0.25 / np.maximum(brightest - 1, 0.25)) if brightest.max() > _DARK_CLOTH else usual.headroom
    specimens = [replace(one, shade=squeezed(one.shade, headroom)) for one in specimens]
    cornered = [one for one in specimens if _in_corner(layout.mat, one.mm)]
    occupied = len({_corner(one.mm) for one in cornered})
    at_home = len(cornered) >= (0.6 if occupied == 4 else 0.9) * len(specimens)
    corners = _by_corner(cornered) if occupied > 1 and at_home else None
    if not corners and occupied > 1 and len(cornered) >= max(8, 0.9 * len(specimens)):
        raise Refusal(_ALIKE)
    groups = corners or _by_hue(specimens)
    chosen = [one for group in groups.values() for one in group]
    if not chosen:
        raise Refusal("No winks can be seen on the mat; set them out in their corners.")
    shades = {
        colour: typical_shade([one.shade for one in groups[colour]], usual) if groups.get(colour) else usual
        for colour, usual in USUAL.items()
    }
    softness = round(float(np.median([one.softness for one in chosen])), 2)
    winks = _sized(
        WinkSet(shades, softness_px=softness, headroom=headroom), [one.diameter for one in chosen], bool(corners)
    )
    winks = winks.with_counts(dict.fromkeys(groups, (winks.large, winks.small)))
    across = winks.small_mm * layout.lens.px_per_mm()
    if across < _LEAST_PX:
        raise Refusal(f"A small wink is {across:.0f} pixels across; it needs 14, so move the camera closer.")
    return _counted(winks, read_view(view, winks), layout.mat) if corners else winks


def keep_learning(table: Table, crop: Image, origin: tuple[int, int], reading: Reading) -> Table:
    """Moves each colour a little towards the sure, uncovered winks of `reading`."""
    view, shades = View(crop, origin, table.layout), dict(table.winks.shades)
    crowded = {index for pair in reading.overlaps for index in (pair.upper, pair.lower)}
    for index, disc in enumerate(reading.discs):
        if index in crowded or disc.chance < 0.99 or disc.visible < 0.95:
            continue
        radius = table.winks.diameter(disc.size) / 2
        rings = np.array((0.3 * radius, 0.6 * radius, radius + 5))[:, None, None] * CIRCLE
        px = np.rint(view.to_px(disc.mm + rings, disc.height_mm)).astype(int)
        if (px < 0).any() or (px >= crop.shape[1::-1]).any() or table.layout.mat.inside_edge(disc.mm) < radius + 6:
            continue
        seen = crop[px[..., 1], px[..., 0]]
        shade = np.median(seen[:2], axis=(0, 1)) / np.maximum(np.median(seen[2], axis=0), 1)
        shade, old = squeezed(shade, table.winks.headroom), shades[disc.colour]
        if hues_apart(hue(shade), hue(old)) < 0.7 and seen[:2].max() < 250 and shade.min() < 0.55:  # little glare
            shades[disc.colour] = _shade((1 - _RATE) * body(old) + _RATE * body(shade))
    return replace(table, winks=replace(table.winks, shades=shades))


def _specimens(view: View, winks: WinkSet) -> list[Specimen]:
    palette, hidden = palette_of(winks), view.hidden()
    found = view.survey(hidden, palette, np.zeros((0, 2)))
    patches = view.patches(hidden, found, palette, winks.softness_px) if found else ()
    specimens = []
    for patch in patches:
        for row, blur in _round_things(patch, palette):
            (x, y), shade = view.locate(patch.to_px(row[None, :2]), 1.0)[0], shade_of(row[[LUMA, CB, CR]])
            specimens.append(Specimen((x, y), 2 * row[RADIUS], shade, winks.softness_px * blur))
    return specimens


def _round_things(patch: Patch, palette: Palette) -> Iterator[tuple[Doubles, float]]:
    """The fitted row and the relative blur of each round blob, whatever its colour."""
    colourful = cv2.GaussianBlur(np.hypot(patch.tones[..., 1], patch.tones[..., 2]), (5, 5), 0) * patch.mine
    solid = (colourful > 0.03) & (colourful > 0.45 * cv2.dilate(colourful, np.ones((9, 9), np.uint8)))
    depth = depth_inside(solid, patch.scale)
    for _ in range(12):
        _, reach, _, (x, y) = cv2.minMaxLoc(depth)
        circle = x / patch.scale, y / patch.scale, reach
        if not 3.5 < reach < 30:
            return
        depth[patch.inside(np.array([circle]))[0] > -2] = 0
        if reach < 16:
            stack = fit_disc(patch, palette, circle)
            row, whole = stack.winks[0], 2 * np.pi * stack.winks[0, RADIUS]
            if rims(patch, stack.winks).found[0] > 0.65 * whole and abs(row[OVAL_X : OVAL_Y + 1]).max() < 0.01 * whole:
                yield row, math.exp(stack.blur[0])


def _in_corner(mat: Mat, mm: Point) -> bool:
    return mat.behind_baseline(mm) > -0.03 * mat.length_mm


def _corner(mm: Point) -> tuple[bool, bool]:
    return mm[0] > 0, mm[1] > 0


def typical_shade(shades: ArrayLike, usual: Shade) -> Shade:
    """The middling colour less its glare, whose own tint is taken to be whatever leaves the likeliest hue."""
    linear = np.maximum(shades, 0) ** GAMMA
    guesses = []
    for share in np.linspace(-0.6, 1.3, 11):
        white = WHITES[0] + share * (WHITES[1] - WHITES[0])
        plastic = np.median(linear - (linear / white).min(1, keepdims=True) * white, axis=0)
        shade = _shade(plastic)
        guesses.append((float(hues_apart(hue(shade), hue(usual))) + 0.15 * abs(share), shade))
    plastic, expected = body(min(guesses)[1]), body(usual)
    glare = float(np.median(linear.min(1)))
    doubt = 0.7 * glare / (glare + plastic.max() + 1e-6)  # little of a bleached wink's own colour is left to measure
    plastic += doubt * (expected * plastic.max() / expected.max() - plastic)
    return _shade(plastic)


def _shade(plastic: Doubles) -> Shade:
    """With the little glare that any wink has."""
    return _rounded((np.maximum(plastic, 0) + 0.03) ** (1 / GAMMA))


def _rounded(shade: Doubles) -> Shade:
    blue, green, red = (round(float(value), 3) for value in shade)
    return blue, green, red


def _by_corner(specimens: list[Specimen]) -> dict[Colour, list[Specimen]] | None:
    """Names the corners' colours all at once, so that an odd blue is still the bluest. None if two are alike."""
    groups = [[one for one in specimens if _corner(one.mm) == corner] for corner in {_corner(s.mm) for s in specimens}]
    hues = hue([np.median([one.shade for one in group], axis=0) for group in groups])
    if min(hues_apart(a, b) for a, b in itertools.combinations(hues, 2)) < 0.2:
        return None
    usual = hue([USUAL[colour] for colour in COLOURS])
    names = min(
        itertools.permutations(range(len(COLOURS)), len(groups)),
        key=lambda names: (hues_apart(hues, usual[list(names)]) ** 2).sum(),
    )
    return {
        COLOURS[name]: [one for one in group if hues_apart(hue(one.shade), own) < 0.6]
        for name, group, own in zip(names, groups, hues, strict=True)
    }


def _by_hue(specimens: list[Specimen]) -> dict[Colour, list[Specimen]]:
    hues = hue([USUAL[colour] for colour in COLOURS])
    groups: dict[Colour, list[Specimen]] = {colour: [] for colour in COLOURS}
    for one in specimens:
        apart = hues_apart(hues, hue(one.shade))
        colour = COLOURS[int(apart.argmin())]
        # A stain is faint, and a squidger is wide.
        if apart.min() < 0.8 and body(one.shade).max() > 0.3 * body(USUAL[colour]).max() and one.diameter < 24:
            groups[colour].append(one)
    return groups


def _sized(winks: WinkSet, diameters: list[float], opening: bool) -> WinkSet:
    sizes, standard = np.sort(diameters), np.array((winks.large_mm, winks.small_mm))
    if opening and len(sizes) >= 4:
        split = min(
            range(1, len(sizes)),
            key=lambda at: sum(abs(part - np.median(part)).sum() for part in np.split(sizes, [at])),
        )
        measured = np.array([np.median(sizes[split:]), np.median(sizes[:split])])
        if measured[0] < 1.12 * measured[1]:
            only = round(float(np.median(sizes)), 2)
            return replace(winks, large=0, small=6, large_mm=only, small_mm=only)
    else:
        groups = [sizes[abs(sizes / usual - 1) < 0.12] for usual in standard]
        measured = np.array(
            [np.median(own) if len(own) else usual for own, usual in zip(groups, standard, strict=True)]
        )
    return replace(winks, large_mm=round(float(measured[0]), 2), small_mm=round(float(measured[1]), 2))


def _counted(winks: WinkSet, reading: Reading, mat: Mat) -> WinkSet:
    """Once play has begun, a wink may be buried or potted, so every colour is taken to be complete."""
    discs = [disc for disc in reading.discs if disc.chance > 0.5]
    seen = Counter((disc.colour, disc.size) for disc in discs)
    counted = winks.with_counts({colour: (seen[colour, "large"], seen[colour, "small"]) for colour in winks.colours})
    if all(_in_corner(mat, disc.mm) for disc in discs if disc.chance > 0.9):
        if len(counted.colours) < 2:
            raise Refusal(_ALIKE)
        return counted
    return winks
