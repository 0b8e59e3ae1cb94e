"""The shape of a cup whose rim has been found: how high it is, how wide its foot, and so where it stands.

A plan shows everything where it seems to lie on the mat. There a cup is three circles: its rim; its foot, nearer the
camera by the parallax of its height; and its floor, a wall's thickness within the foot. Two tangents join the rim to
the foot. The shape chosen is the one whose visible lines lie along the picture's edges.
"""

from __future__ import annotations

import cv2
import numpy as np
from scipy.optimize import minimize

from tiddlycam.model.frame import Image
from tiddlycam.model.layout import Pot
from tiddlycam.model.lens import Lens, Points
from tiddlycam.vision.layout.edges import sample

_RIM_PX = 32  # the rim's radius in the plan, which is the unit of every length below
_HALF_PX = 144
_PLAN_SIGMA_PX = 0.8
_FELT_STRIDE_PX = 8  # between the samples for a median
_NOISE_STRIDE_PX = 4  # between the samples for the noise

# The cup's shape, and what is usual.
_STATIONS = 48  # round each circle
_TANGENT_STATIONS = np.linspace(0.1, 0.9, 8)  # shares of the way from rim to foot
_WALL = 0.075  # its thickness
_WAIST = 0.13  # by which a flared pot's floor is narrower still
_FLOOR_HEIGHT = 0.08
_HEIGHTS = np.linspace(0.5, 2.3, 31)  # radii of the rim
_FEET = np.linspace(0.55, 1.0, 16)  # radii of the rim
_USUAL_HEIGHT = 1.2  # radii of the rim
_HEIGHT_SPREAD = 0.45  # radii of the rim
_USUAL_FOOT = 0.78  # radii of the rim
_FOOT_SPREAD = 0.12  # radii of the rim
_RIM_SPREAD = 0.06  # by which the rim as first found may be out
_PRIOR_WEIGHT = 0.07  # the length of clear edge that is worth one spread, squared
_INNER_WEIGHT = 0.5  # of lines within the outline, since a real pot's floor may curve up into its wall
_LEAST_SLANT = 0.12  # the tangent of the angle below which parallax says little, since the camera's place is unsure
_OVERHEAD_SPREAD_SHARE = 0.1  # of the height's spread, that is left with no slant at all

# Edges.
_SHADE_WEIGHT = 0.25  # of a mere darkening of the felt against a change of hue, because shadows have edges too
_FAINTEST_EDGE = 0.003  # the least slope that is an edge, as a share of the brightness for each pixel of the plan
_CLEAR_EDGE_TIMES = 5.0  # how many times steeper a clear edge is than the faintest
_CHANCE_EDGE = 0.12  # what any line scores by luck, so that a longer one has no advantage
_BLACK_LEVELS = 20  # added to the brightness, so that noise in the dark is no edge
_NOISE_MEDIANS = 3  # an edge is at least this many times the median slope
_RIM_BAND_PX = np.arange(-2, 3)  # where the rim's own slope is looked for

# The Nelder-Mead search.
_FIRST_STEPS = 0.03, 0.03, 0.03, 0.1, 0.04  # the rim's x, y and radius, the height, the foot's radius
_SETTLED_STEP = 0.004  # a smaller step ends the fit
_SETTLED_COST = 0.002  # and so does a smaller gain

_TURN = np.arange(_STATIONS) * 2 * np.pi / _STATIONS
_NORMALS = np.column_stack([np.cos(_TURN), np.sin(_TURN)])  # x points away from the camera


def fit_cup(image: Image, lens: Lens, pot: Pot) -> Pot:
    """`pot` need only have its rim in the right place in the picture."""
    below, lift = np.array(lens.camera_mm[:2]), lens.camera_mm[2]
    enlarged = lift / (lift - pot.height_mm)
    rim, radius = below + (pot.mm - below) * enlarged, pot.top_mm / 2 * enlarged
    aside = float(np.linalg.norm(rim - below))
    x, y = (rim - below) / aside if aside else (1.0, 0.0)
    axes = radius * np.array([(x, y), (-y, x)])
    plan, slant = _plan(image, lens, rim, axes), aside / lift
    felt = np.median(plan[::_FELT_STRIDE_PX, ::_FELT_STRIDE_PX], axis=(0, 1)) + 1
    unshaded = np.eye(3) - (1 - _SHADE_WEIGHT) * np.outer(felt, felt) / (felt @ felt)
    edges = _edges(plan, unshaded), _edges(plan, np.eye(3))

    grid = np.array([(0, 0, 1, height, foot) for height in _HEIGHTS for foot in _FEET])
    start = grid[_costs(grid, edges, slant).argmin()]
    simplex = start + np.vstack([np.zeros(len(start)), np.diag(_FIRST_STEPS)])
    options = {"initial_simplex": simplex, "xatol": _SETTLED_STEP, "fatol": _SETTLED_COST}
    fit = minimize(lambda cup: _costs(cup[None], edges, slant)[0], start, method="Nelder-Mead", options=options)
    top, height, foot = (fit.x[2:] * radius).tolist()
    shrunk = (lift - height) / lift
    along, across = (below + (rim + fit.x[:2] @ axes - below) * shrunk).tolist()
    return Pot((along, across), 2 * top * shrunk, 2 * min(foot, top * shrunk), height)


def _plan(image: Image, lens: Lens, rim: Points, axes: Points) -> Image:
    steps = (np.arange(4 * _HALF_PX + 2) - 2 * _HALF_PX - 0.5) / (2 * _RIM_PX)
    ends = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32) * (len(steps) - 1)
    px = lens.to_px(rim + steps[ends.astype(int)] @ axes).astype(np.float32)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    warp = cv2.getPerspectiveTransform(ends, px)
    # The lens bends the corners of so wide a plan, and it is the middle that must be right.
    middle = cv2.perspectiveTransform(ends.mean(0)[None, None], warp)[0, 0]
    warp = cv2.getPerspectiveTransform(ends, (px + lens.to_px(rim) - middle).astype(np.float32))
    plan = cv2.warpPerspective(image, warp, (len(steps),) * 2, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return cv2.GaussianBlur(cv2.resize(plan, None, fx=0.5, fy=0.5).astype(np.float32), (0, 0), _PLAN_SIGMA_PX)


def _edges(plan: Image, mixing: Points) -> Image:
    """The slopes as the products xx, xy and yy, scaled so that an edge as clear as the rim is about 1."""
    level = plan.mean(-1, keepdims=True) + _BLACK_LEVELS
    dx, dy = (cv2.transform(cv2.Sobel(plan, -1, *way, scale=1 / 8), mixing) / level for way in ((1, 0), (0, 1)))
    products = cv2.merge([cv2.transform(product, np.ones((1, 3))) for product in (dx * dx, dx * dy, dy * dy)])
    slope = np.sqrt(products[..., 0] + products[..., 2]) + 1e-6
    rim = sample(slope, _HALF_PX + _NORMALS[:, None] * (_RIM_PX + _RIM_BAND_PX)[:, None]).max(1)
    noise = float(np.median(slope[::_NOISE_STRIDE_PX, ::_NOISE_STRIDE_PX]))
    faint = max(_FAINTEST_EDGE, _NOISE_MEDIANS * noise, float(np.median(rim)) / _CLEAR_EDGE_TIMES)
    edges: Image = products * (np.log1p((slope / faint) ** 2) / np.log1p(_CLEAR_EDGE_TIMES**2) / slope**2)[..., None]
    return edges


def _costs(cups: Points, edges: tuple[Image, Image], slant: float) -> Points:
    """For rows of the rim's x, y and radius, the height and the foot's radius: less for a likelier cup."""
    centre, (top, height, foot) = cups[:, None, :2], cups[:, 2:].T[..., None]
    slide, arc = height * slant, 2 * np.pi / _STATIONS

    def moved(by: Points) -> Points:
        place: Points = centre - by[..., None] * (1, 0)
        return place

    def clearness(points: Points, normals: Points = _NORMALS, *, inner: bool = False) -> Points:
        xx, xy, yy = np.moveaxis(sample(edges[inner], points * _RIM_PX + _HALF_PX), -1, 0)
        x, y = normals[..., 0], normals[..., 1]
        across = (xx - yy) * (x * x - y * y) + 4 * xy * x * y  # less what runs along the line
        clear: Points = np.maximum(across, 0) - _CHANCE_EDGE
        return clear

    def circle(middle: Points, radius: Points) -> Points:
        points: Points = middle + radius[..., None] * _NORMALS
        return points

    # The outline is the rim's as far round as the tangents, and then the foot's.
    parting = np.clip((foot - top) / np.maximum(slide, 1e-6), -1, 1)
    of_foot = np.clip((parting - _NORMALS[:, 0]) / arc + 0.5, 0, 1) * (parting > -1)
    near = sum(clearness(circle(centre, radius), inner=True) for radius in (top, top - _WALL)) / 2
    near *= np.clip((foot - slide * _NORMALS[:, 0] - top) / _WALL - 1, 0, 1)  # or one edge would count as both
    score = (top * (clearness(circle(centre, top)) * (1 - of_foot) + _INNER_WEIGHT * near)).sum(1) * arc
    score += (foot * clearness(circle(moved(slide), foot)) * of_foot).sum(1) * arc
    floors = []
    for radius in (foot - _WALL, foot - _WALL - _WAIST):
        floor = circle(moved(slide - _FLOOR_HEIGHT * slant), radius)
        in_view = np.clip((top - 2 * _WALL - np.linalg.norm(floor - centre, axis=-1)) / _WALL + 0.5, 0, 1)
        floors.append((radius * clearness(floor, inner=True) * in_view).sum(1) * arc)
    score += _INNER_WEIGHT * np.maximum(*floors)
    for side in (-1, 1):
        normal = np.stack([parting, side * np.sqrt(1 - parting**2)], axis=-1)
        start, end = centre + top[..., None] * normal, moved(slide) + foot[..., None] * normal
        line = start + (end - start) * _TANGENT_STATIONS[:, None]
        score += clearness(line, normal).mean(1) * np.linalg.norm(end - start, axis=-1)[:, 0] * (parting > -1)[:, 0]
    unusual = ((centre[:, 0] ** 2).sum(1) + (top[:, 0] - 1) ** 2) / _RIM_SPREAD**2
    height_spread = _HEIGHT_SPREAD * min(slant / _LEAST_SLANT + _OVERHEAD_SPREAD_SHARE, 1)
    unusual += ((height / top - _USUAL_HEIGHT)[:, 0] / height_spread) ** 2
    unusual += ((foot / top - _USUAL_FOOT)[:, 0] / _FOOT_SPREAD) ** 2
    costs: Points = _PRIOR_WEIGHT * unusual - score
    return costs
