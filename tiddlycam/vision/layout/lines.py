"""The long straight lines of a picture, found in a small copy with the lens's bend taken out."""

from __future__ import annotations

import math
from dataclasses import dataclass

import cv2
import numpy as np

from tiddlycam.model.frame import Image
from tiddlycam.model.lens import Points

SMALL_COPY_PX = 720  # the longer side of the small copy
COARSE_COPY_PX = 300  # of a smaller one, in which faint edges rise above noise and wood grain
BENDS = (0.0, -0.03, 0.03, -0.06, 0.06, -0.09, -0.12, -0.15, -0.18, -0.21)
ANGLES = 360
MOST_LINES = 40
MOST_EDGELS = 48000

# The lens's bend.
_BEND_EDGELS = 4000  # how many judge the bend
_BEND_STEP = 0.01  # of the distortion coefficient
_PEAK_POWER = 3  # of the votes, so that a few sharp peaks outscore many blunt ones
_TYPICAL_RADIUS_SQUARED = 0.4  # of an edgel, in half diagonals
_UNDISTORT_STEPS = 6
_LEAST_STRETCH = 0.7  # a ratio; keeps a strong bend from folding the corners over

# Edgels.
_EDGEL_SIGMA_PX = 0.8
_CALM_PERCENTILE = 25
_NOISE_STRIDE_PX = 4  # between the samples for the noise
_LEAST_SLOPE = 0.0015  # of the shade's logarithm, for each pixel
_ABOVE_NOISE = 1.8  # times the calmest quarter's slope
_COHERENT = 0.7  # the share of the slopes round an edgel that must run one way
_COHERENCE_PX = 5  # the side of the square in which they must
_BORDER_PX = 2  # the margin that it needs
_HALF_VOTE_FLOORS = 2  # an edgel this many times the least slope has half a vote

# The Hough table, and the lines traced from it.
_MOST_OFFSET = 1.5  # in half diagonals, with room for straightening
_VOTE_ANGLES = np.arange(-5, 6)  # rows round an edgel's own direction
_VOTE_BLUR = np.array([[0.6, 1, 0.6]], np.float32)  # over offsets
_PEAK_WINDOW = np.ones((5, 3), np.uint8)  # angles by offsets
_PEAKS_PER_LINE = 8
_REFITS = 4
_LEAST_VOTES = 0.04  # for a peak, as a share of half the diagonal
_SHORTEST = 0.1  # a line, as a share of half the diagonal
_NEAR_PX = 6.0  # from a peak's line
_ON_LINE_PX = 1.3  # from the fitted line
_ALONG = 0.97  # the cosine between an edgel and its line
_PARALLEL = 0.9  # the cosine between two lines
_MOST_PARALLEL = 0.6  # of the lines
_CLOSING_PX = 5  # a shorter gap in a line is filled
_STEP_PX = (4, 9)  # wood grain has a step at the first distance, but loses it by the second
_STEP_STRIDE = 4  # edgels between the places where that is measured

LOG = np.log(np.arange(256, dtype=np.float32) + 20)  # the offset keeps noise in the shadows from looking like contrast


@dataclass(frozen=True)
class Lines:
    """Lines n . p = offset, in straightened small pixels from the picture's centre."""

    normals: Points
    offsets: Points
    seen: Points  # for each line and each pixel along it: 1 where an edge lies on it
    steps: Points  # for each line: how much the shade differs between its two sides
    slopes: Points  # for each line: how sharply the shade changes across it
    bend: float  # k1, as in Lens
    shrink: float  # full pixels to one small pixel
    half: Points  # half the small copy's width and height


def find_lines(
    small: Image, size: tuple[int, int], distortion: tuple[float, float] | None = None, side: int = SMALL_COPY_PX
) -> Lines:
    """`small` is a picture of `size`, shrunk to SMALL_COPY_PX. Without a known `distortion`, takes the straightest."""
    shade = cv2.LUT(small, LOG)
    if side < SMALL_COPY_PX:
        shade = cv2.resize(shade, None, fx=side / SMALL_COPY_PX, fy=side / SMALL_COPY_PX, interpolation=cv2.INTER_AREA)
    half = np.array(shade.shape[1::-1]) / 2
    reach = math.hypot(*half)
    points, normals, slopes, floor = _edgels(shade)
    strength = slopes / (slopes + _HALF_VOTE_FLOORS * floor)
    centred = points - (half - 0.5)
    if distortion is None:
        few = slice(None, None, max(1, len(points) // _BEND_EDGELS))

        def straightness(bend: float) -> float:
            straight, facing = _straighten(centred[few], normals[few], (bend, 0.0), reach)
            votes = _votes(straight / _growth(bend), facing, strength[few], reach)
            return float((votes**_PEAK_POWER).sum())

        best = max(BENDS, key=straightness)
        distortion = (max((best, best - _BEND_STEP, best + _BEND_STEP), key=straightness), 0.0)
    straight, facing = _straighten(centred, normals, distortion, reach)
    found = _trace(straight, facing, strength, reach)
    length = 2 * round(_MOST_OFFSET * reach)
    seen, steps = np.zeros((len(found), length), np.uint8), np.zeros(len(found))
    for row, (normal, _, members) in enumerate(found):
        along = straight[members] @ (-normal[1], normal[0])
        seen[row, np.clip(np.rint(along).astype(int) + length // 2, 0, length - 1)] = 1
        steps[row] = _step(shade, points[members], normal)
    if found:
        seen = cv2.morphologyEx(seen, cv2.MORPH_CLOSE, np.ones((1, _CLOSING_PX), np.uint8)).astype(np.uint8)
    return Lines(
        np.array([line[0] for line in found]).reshape(-1, 2),
        np.array([line[1] for line in found]),
        seen.astype(float),
        steps,
        np.array([np.median(slopes[line[2]]) for line in found]),
        distortion[0],
        max(size) / max(shade.shape[:2]),
        half,
    )


def shrunk(image: Image, side: int) -> Image:
    """Halving is several times faster than averaging by any other factor, so it does most of the work."""
    factor = side / max(image.shape[:2])
    size = (max(1, round(image.shape[1] * factor)), max(1, round(image.shape[0] * factor)))
    while image.shape[1] >= 2 * size[0] and image.shape[0] >= 2 * size[1]:
        image = cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2), interpolation=cv2.INTER_LINEAR)
    return cv2.resize(image, size, interpolation=cv2.INTER_LINEAR)


def structure(shade: Image) -> tuple[Image, Image, Image]:
    """The products xx, xy and yy of the slopes, summed over the channels, so that a change of hue is an edge too."""
    dx = cv2.Sobel(shade, cv2.CV_32F, 1, 0, scale=1 / 8)
    dy = cv2.Sobel(shade, cv2.CV_32F, 0, 1, scale=1 / 8)
    mean = np.full((1, 3), 1 / 3, np.float32)
    return cv2.transform(dx * dx, mean), cv2.transform(dx * dy, mean), cv2.transform(dy * dy, mean)


def _edgels(shade: Image) -> tuple[Points, Points, Points, float]:
    """Crests of the slope that keep one direction for a while: their places, normals and slopes, and the noise."""
    xx, xy, yy = structure(cv2.GaussianBlur(shade, (0, 0), _EDGEL_SIGMA_PX))
    slope = cv2.sqrt(xx + yy)
    noise = float(np.percentile(slope[::_NOISE_STRIDE_PX, ::_NOISE_STRIDE_PX], _CALM_PERCENTILE))
    floor = max(_LEAST_SLOPE, _ABOVE_NOISE * noise)
    xx, xy, yy = (cv2.blur(part, (_COHERENCE_PX, _COHERENCE_PX)) for part in (xx, xy, yy))
    coherent = cv2.magnitude(xx - yy, 2 * xy) > _COHERENT * (xx + yy)
    rows, columns = np.nonzero((coherent & (slope > floor))[_BORDER_PX:-_BORDER_PX, _BORDER_PX:-_BORDER_PX])
    rows, columns = rows + _BORDER_PX, columns + _BORDER_PX
    angle = 0.5 * np.arctan2(2 * xy[rows, columns], xx[rows, columns] - yy[rows, columns])
    normals = np.stack([np.cos(angle), np.sin(angle)], axis=1)
    across = np.abs(normals[:, 0]) > np.abs(normals[:, 1])
    right, down = across.astype(int), (~across).astype(int)
    before, here, after = slope[rows - down, columns - right], slope[rows, columns], slope[rows + down, columns + right]
    crest = np.flatnonzero((here > before) & (here >= after))
    crest = crest[:: 1 + len(crest) // MOST_EDGELS]
    before, here, after = before[crest], here[crest], after[crest]
    nudge = 0.5 * (before - after) / np.minimum(before - 2 * here + after, -1e-9)
    points = np.stack([columns[crest] + nudge * right[crest], rows[crest] + nudge * down[crest]], axis=1)
    return points, normals[crest].astype(float), here.astype(float), floor


def _growth(bend: float) -> float:
    """Straightening enlarges the picture, which must not count for or against a bend."""
    return 1 / (1 + _TYPICAL_RADIUS_SQUARED * bend)


def _straighten(points: Points, normals: Points, bend: tuple[float, float], reach: float) -> tuple[Points, Points]:
    seen = (points**2).sum(1) / reach**2
    square = seen
    for _ in range(_UNDISTORT_STEPS):
        stretch = np.maximum(1 + square * (bend[0] + square * bend[1]), _LEAST_STRETCH)
        square = seen / stretch**2
    straight = points / stretch[:, None]
    # A normal is carried by the transpose of the distortion's Jacobian.
    radial = 2 * (bend[0] + 2 * bend[1] * square) * (straight * normals).sum(1) / reach**2
    facing = normals * stretch[:, None] + straight * radial[:, None]
    return straight, facing / np.hypot(facing[:, 0], facing[:, 1])[:, None]


def _votes(points: Points, normals: Points, weights: Points, reach: float) -> Image:
    """A Hough table of angle by offset, in which each edgel votes only near its own direction."""
    width = 2 * round(_MOST_OFFSET * reach)
    own = np.rint(np.arctan2(normals[:, 1], normals[:, 0]) * ANGLES / np.pi).astype(int)
    rows = (own[:, None] + _VOTE_ANGLES) % ANGLES
    angles = np.arange(ANGLES) * np.pi / ANGLES
    offsets = points[:, :1] * np.cos(angles)[rows] + points[:, 1:] * np.sin(angles)[rows]
    cells = rows * width + np.clip((offsets + width / 2 + 0.5).astype(int), 0, width - 1)
    votes = np.bincount(cells.ravel(), np.repeat(weights, rows.shape[1]), ANGLES * width).astype(np.float32)
    return cv2.filter2D(votes.reshape(ANGLES, width), -1, _VOTE_BLUR)


def _trace(points: Points, normals: Points, weights: Points, reach: float) -> list[tuple[Points, float, Image]]:
    """Takes the Hough peaks in turn; each claims its edgels, so that no line is found twice."""
    votes = _votes(points, normals, weights, reach)
    rows, columns = np.nonzero((votes >= cv2.dilate(votes, _PEAK_WINDOW)) & (votes > _LEAST_VOTES * reach))
    free = np.ones(len(points), bool)
    found: list[tuple[Points, float, Image]] = []
    for peak in np.argsort(-votes[rows, columns])[: _PEAKS_PER_LINE * MOST_LINES]:
        angle = rows[peak] * np.pi / ANGLES
        normal, offset = np.array([math.cos(angle), math.sin(angle)]), columns[peak] - votes.shape[1] / 2
        # Floorboards and wood grain must not crowd out the lines that cross them.
        if sum(abs(normal @ other[0]) > _PARALLEL for other in found) >= MOST_LINES * _MOST_PARALLEL:
            continue
        near = np.flatnonzero((np.abs(points @ normal - offset) < _NEAR_PX) & free)
        near = near[np.abs(normals[near] @ normal) > _ALONG]
        for _ in range(_REFITS):
            members = near[np.abs(points[near] @ normal - offset) < _ON_LINE_PX]
            if len(members) < _SHORTEST * reach:
                break
            middle = points[members].mean(0)
            spread = points[members] - middle
            normal = np.linalg.eigh(spread.T @ spread)[1][:, 0]
            offset = normal @ middle
        else:
            free[members] = False
            found.append((normal, float(offset), members))
            if len(found) == MOST_LINES:
                break
    return found


def _step(shade: Image, points: Points, normal: Points) -> float:
    """Large for an edge between two surfaces; small for a crease or a drawn line, which has the same on both sides."""
    limit = np.array(shade.shape[1::-1]) - 1
    sampled, changes = points[::_STEP_STRIDE], []
    for apart in _STEP_PX:
        one, other = (np.clip(np.rint(sampled + way * normal), 0, limit).astype(int) for way in (-apart, apart))
        changes.append(np.median(shade[one[:, 1], one[:, 0]] - shade[other[:, 1], other[:, 0]], axis=0))
    return float(np.sqrt((np.array(changes) ** 2).mean(1).min()))
