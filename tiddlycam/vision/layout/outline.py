"""Which four lines bound the mat, among those of the table, the floor, creases and arms."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from tiddlycam.model.frame import Image
from tiddlycam.model.lens import Points
from tiddlycam.vision.layout.lines import Lines

BORDERS = ("left", "right", "top", "bottom")
SMALLEST = 0.05  # of the picture's area
LEAST_SIDE = 0.3  # the share of each side that must be in view; a player may be leaning over the rest
LEAST_OUTLINE = 0.62
MOST_WEIGHED = 3000  # outlines
_MOST_KEPT = 200  # outlines
_SLACK_PX = 2.5  # of the small copy
_LEAST_SLACK_PX = 4.0  # of the full picture
_OPPOSITE = 0.5  # the least cosine between opposite sides
_ADJACENT = 0.7  # the greatest cosine between neighbours
_NARROWEST = 0.15  # a share of half the picture
_MOST_OBLONG = 4.5  # the longest side over the shortest
_FEWEST_REAL_SIDES = 2  # the picture's borders may stand in for the rest
_BORDER_RADIUS_SQUARED = 0.7  # in half diagonals: where the bend is taken to move a border

_BOLD_STEP = 0.02  # of the shade's logarithm
_BOLD_SLOPE = 0.03  # of the shade's logarithm
_CREASE_STEP = 0.03  # of the shade's logarithm
_FAINT_STEP_SHARE = 0.6  # of a bold step, which counts for nothing
_RUNS_ON = 0.7  # the share of edge beyond a corner
_JUST_PAST_PX = 12
_WELL_PAST = 0.2  # a share of a side
_CORNER_PX = 3  # of that, what still belongs to the corner

# An outline's merit is the share of it that is seen, and these for each unit of:
_BOLDNESS_MERIT = 0.5
_CREASE_MERIT = -0.5
_BORDER_MERIT = -0.22
_OFF_CENTRE_MERIT = -0.3
_LOG_AREA_MERIT = 0.05
_CLUTTER_MERIT = -2.5
_MERIT_OFFSET = 0.4  # taken off, so that four clear edges score about 1
_LEAST_MERIT = 1e-3  # of any outline that could be a mat

# Clutter: lines within an outline.
_BASELINE_SHARE = 0.6  # of a line across a corner, that is seen
_SHORT_LINE = 0.05  # a share of the perimeter
_INSET_PX = 1.5  # how far within the sides a line is inside
_OVERRUN_PX = 6  # how far beyond that it is outside
_OUTSIDE_WEIGHT = 2  # each pixel outside excuses this many inside


@dataclass(frozen=True)
class Outline:
    corners: Points  # clockwise in the picture, in undistorted full pixels
    cut_by: tuple[str, ...]  # the picture's borders that stand in for sides
    bend: float  # the k1 that was taken out
    slack_px: float  # how far the true edges may be from it
    merit: float  # about 1 for four clear edges round one surface


def outlines(lines: Lines, size: tuple[int, int]) -> list[Outline]:
    """Well-supported quadrilaterals, the likeliest mat first."""
    crossings = _Crossings(lines)
    sides = crossings.foursomes()
    for side in range(4):
        line, start, end = sides[:, side], sides[:, side - 1], sides[:, (side + 1) % 4]
        sides = sides[crossings.share(line, crossings.along[line, start], crossings.along[line, end]) >= LEAST_SIDE]
    merits = _edge_merits(crossings, sides)
    keep = np.argsort(-merits)[: min(MOST_WEIGHED, int((merits > 0).sum()))]
    sides, merits = sides[keep], merits[keep] + _CLUTTER_MERIT * _clutter(crossings, sides[keep])
    found = []
    for n in np.argsort(-merits)[:_MOST_KEPT]:
        corners = crossings.corners(sides[n : n + 1])
        found.append(
            Outline(
                corners[0, :: 1 if _turns(corners)[0, 0] > 0 else -1] * lines.shrink + (np.array(size) - 1) / 2,
                tuple(BORDERS[line - crossings.count] for line in sorted(sides[n]) if line >= crossings.count),
                lines.bend,
                max(_LEAST_SLACK_PX, _SLACK_PX * lines.shrink),
                float(merits[n]),
            )
        )
    return found


class _Crossings:
    """The lines, then the picture's four borders, and where they all cross."""

    def __init__(self, lines: Lines) -> None:
        self.count, self.half = len(lines.offsets), lines.half
        self.normals = np.vstack([lines.normals, [(-1, 0), (1, 0), (0, -1), (0, 1)]])
        self.offsets = np.concatenate(
            [lines.offsets, np.repeat(lines.half, 2) / (1 + lines.bend * _BORDER_RADIUS_SQUARED)]
        )
        self.tangents = self.normals[:, ::-1] * (-1, 1)
        self.running = np.cumsum(np.vstack([lines.seen, np.ones((4, lines.seen.shape[1]))]), axis=1)
        self.steps = np.append(lines.steps, np.zeros(4))
        # A boundary is a change of surface or a boldly drawn line; creases and wood grain are neither.
        boldness = np.maximum(lines.steps / _BOLD_STEP - _FAINT_STEP_SHARE, lines.slopes / _BOLD_SLOPE - 1)
        self.boldness = np.append(np.clip(boldness, 0, 1), [0] * 4)
        homogeneous = np.column_stack([self.normals, -self.offsets])
        meeting = np.cross(homogeneous[:, None], homogeneous[None])
        self.crossing = meeting[..., :2] / np.where(np.abs(meeting[..., 2:]) < 1e-6, 1e-6, meeting[..., 2:])
        self.along = (self.crossing * self.tangents[:, None]).sum(-1)

    def foursomes(self) -> Image:
        """Rows of four lines in order round a quadrilateral: two roughly parallel pairs that cross."""
        agree = self.normals @ self.normals.T
        gap = np.abs(self.offsets[:, None] - np.sign(agree) * self.offsets)
        one, other = np.nonzero(np.triu((np.abs(agree) > _OPPOSITE) & (gap > _NARROWEST * self.half.min())))
        across = np.abs(agree) < _ADJACENT
        first, second = np.nonzero(
            np.triu(across[one][:, one] & across[one][:, other] & across[other][:, one] & across[other][:, other])
        )
        return np.stack([one[first], one[second], other[first], other[second]], axis=1)

    def corners(self, sides: Image) -> Points:
        corners: Points = self.crossing[sides, np.roll(sides, 1, axis=1)]
        return corners

    def seen(self, line: Image, start: Points, end: Points) -> Points:
        """How many pixels of edge lie on the line between two places along it."""
        length = self.running.shape[1]
        first, last = (np.clip(at + length / 2, 0, length - 1).astype(int) for at in (start, end))
        seen: Points = np.abs(self.running[line, last] - self.running[line, first])
        return seen

    def share(self, line: Image, start: Points, end: Points) -> Points:
        return self.seen(line, start, end) / np.maximum(np.abs(end - start), 1)


def _turns(corners: Points) -> Points:
    edges = np.roll(corners, -1, axis=1) - corners
    onward = np.roll(edges, -1, axis=1)
    return edges[..., 0] * onward[..., 1] - edges[..., 1] * onward[..., 0]


def _edge_merits(crossings: _Crossings, sides: Image) -> Points:
    """How well each foursome's own sides suit a mat; zero if it cannot be one."""
    start, end = (crossings.along[sides, np.roll(sides, way, axis=1)] for way in (1, -1))
    real, lengths, shares = sides < crossings.count, np.abs(end - start), crossings.share(sides, start, end)
    support = (shares * lengths * real).sum(1) / np.maximum((lengths * real).sum(1), 1)
    corners = crossings.corners(sides)
    turns = _turns(corners)
    filled = np.abs(turns.sum(1)) / (16 * crossings.half.prod())

    def crossbar(far: Points | float) -> Image:
        """Sides whose two neighbours both run on past them, as they do past a crease."""
        way = np.sign(end - start)
        past_end = (crossings.share(sides, end + way * _CORNER_PX, end + way * far) > _RUNS_ON) & real
        past_start = (crossings.share(sides, start - way * _CORNER_PX, start - way * far) > _RUNS_ON) & real
        barred: Image = np.roll(past_end, 1, axis=1) & np.roll(past_start, -1, axis=1) & real
        return barred

    creased = (crossbar(_JUST_PAST_PX) & (crossings.steps[sides] < _CREASE_STEP)) | crossbar(_WELL_PAST * lengths)
    merits = (
        support
        + _BOLDNESS_MERIT * np.where(real, crossings.boldness[sides], 1).min(1)
        + _CREASE_MERIT * creased.any(1)
        + _BORDER_MERIT * (~real).sum(1)
        + _OFF_CENTRE_MERIT * np.linalg.norm(corners.mean(1) / crossings.half, axis=1)
        + _LOG_AREA_MERIT * np.log(np.maximum(filled, 1e-9))
    )
    possible = (
        (np.abs(np.sign(turns).sum(1)) == 4)
        & (filled > SMALLEST)
        & (lengths.max(1) < _MOST_OBLONG * lengths.min(1))
        & (real.sum(1) >= _FEWEST_REAL_SIDES)
        & (support >= LEAST_OUTLINE)
    )
    return np.where(possible, np.maximum(merits - _MERIT_OFFSET, _LEAST_MERIT), 0)


def _clutter(crossings: _Crossings, sides: Image) -> Points:
    """The length, in perimeters, of bold lines within a foursome, as the mat's edges lie within the table's."""
    corners = crossings.corners(sides)
    facing = np.sign(crossings.offsets[sides] - (crossings.normals[sides] * corners.mean(1, keepdims=True)).sum(-1))
    outward, limit = crossings.normals[sides] * facing[..., None], crossings.offsets[sides] * facing - _INSET_PX
    rate = outward @ crossings.tangents.T
    rate[np.abs(rate) < 1e-9] = 1e-9
    leaves = (limit[..., None] - outward @ crossings.normals.T * crossings.offsets) / rate
    entries, exits = np.where(rate < 0, leaves, -np.inf), np.where(rate > 0, leaves, np.inf)
    start, end = entries.max(1), exits.min(1)
    line = np.arange(len(crossings.offsets))
    inside = np.where(end > start, crossings.seen(line, start, end), 0)
    baseline = ((entries.argmax(1) + exits.argmin(1)) % 2 == 1) & (inside > _BASELINE_SHARE * (end - start))
    inside[baseline] = 0
    # An arm, a shadow or the grain runs on beyond the outline.
    outside = crossings.running[:, -1] - crossings.seen(line, start - _OVERRUN_PX, end + _OVERRUN_PX)
    perimeter = np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=-1).sum(1, keepdims=True)
    long = np.maximum(inside - _OUTSIDE_WEIGHT * outside - _SHORT_LINE * perimeter, 0) * crossings.boldness / perimeter
    clutter: Points = long.sum(1)
    return clutter
