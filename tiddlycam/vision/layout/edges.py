"""The mat's edges to a fraction of a pixel, and the lens that makes them a rectangle."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from tiddlycam.model.frame import Image
from tiddlycam.model.layout import Mat
from tiddlycam.model.lens import Lens, Points
from tiddlycam.vision.layout.robust import robust_fit

STATIONS = 64  # places measured along each side
STRANDS = 12  # lines across the edge that are averaged at each
_STATION_SPAN = 0.012, 0.988  # shares of a side, clear of its corners
_STRAND_SPAN = -0.45, 0.45  # shares of the way to the next station
LINEAR = ((np.arange(256, dtype=np.float32) + 14) / 269) ** 2.4  # blur mixes light, not its coded value
BLACK_LIGHT = 0.02  # added to linear light before dividing by it, so that noise in the dark is no edge

# Fitting the lens.
BEND_SPREAD = np.array([0.2, 0.02])  # k1 and k2 of ordinary lenses; it stops a wavy edge from bending the picture
_CORNER_SPREAD_PX = 100.0
_CLOSING = (1.4, 0.6, 0.2, 0.0)  # shares of the reach beyond which a station is ignored, as the fit closes in
_LEAST_CUTOFF_PX = 0.6
_CLOSE_SHARE = 0.5  # of the reach; once within it, the scatter sets a least cutoff too
_CUTOFF_SIGMAS = 4
_AGREEING_SIGMAS = 3  # how near the fitted edge a station must be to lie on it
_LEAST_AGREEING_PX = 1.0
_AGREEING_PARTS = 3  # but no more than one such part of the reach
_RUN = np.ones((1, 9), np.uint8)  # stations in a row; where there is no edge, a third agree by luck, here and there
_SIGMA_PER_MEDIAN = 1.48  # the standard deviation over the median miss, were the misses normal
_NUDGE = 1e-3  # for derivatives by finite differences
_SCATTER_PX = (0.1, 1.0)  # the least and most that the stations are believed to have
_SHARED_ERROR = 3.0  # neighbouring stations share their errors, so each counts for less than its scatter suggests
_LEAST_FOUND = 0.15  # of each side's stations

# Finding the edge in a profile: the samples across it at one station.
_LEAST_PITCH_PX = 0.5  # between samples
_REACH_SAMPLES = 12  # within one reach
_SPARE_SAMPLES = 4  # taken beyond the reach, at each end
_TRIMMED_SAMPLES = 3  # dropped from each end after smoothing
_PROFILE_KERNEL = (11, 1)  # samples
_PROFILE_SIGMA_PX = 1
_LEAST_SIGMA_SAMPLES = 1.0
_JITTER_PERCENTILE = 35  # of the peak's moves between stations
_MOST_JITTER_SAMPLES = 1  # an edge with more is faint
_FAINT_KERNEL = (5, 9)  # samples and stations
_FAINT_SIGMA_SAMPLES = 1.0
_FAINT_SIGMA_STATIONS = 1.8
_TYPICAL_PERCENTILE = 70  # of a side's slopes, since some of it may be covered
_HALF_SAY_SHARE = 0.3  # of the typical slope, at which a station has half a say in the edge's colour
_ALIKE_STEPS = 0.6  # two edges within this ratio of each other's strength are the two sides of a line
_INNER_SHARE = 0.6  # of the stations, at which the weaker must be the inner one to be taken
_LEAST_STATION_SLOPE = 0.25  # of a side's typical slope, for a station to count
_LEAST_SLOPE = 1e-4  # and at least this share of the light for each sample


@dataclass(frozen=True)
class EdgeFit:
    lens: Lens
    shares: Points  # of each side, in the order of Mat.corners, that lay on the fitted edge


def through(corners_px: Points, mat: Mat, lens: Lens) -> Lens:
    """`lens` with the homography that takes the mat's corners to these undistorted pixels."""
    rows = np.zeros((8, 8))
    mm = np.array(mat.corners)
    rows[:4, :2], rows[:4, 2], rows[4:, 3:5], rows[4:, 5] = mm, 1, mm, 1
    rows[:4, 6:], rows[4:, 6:] = -mm * corners_px[:, :1], -mm * corners_px[:, 1:]
    a, b, c, d, e, f, g, h = np.linalg.solve(rows, corners_px.T.ravel()).tolist()
    return replace(lens, homography=((a, b, c), (d, e, f), (g, h, 1.0)))


def straight_corners(lens: Lens, mat: Mat) -> Points:
    return replace(lens, distortion=(0.0, 0.0)).to_px(mat.corners)


def fit_edges(image: Image, lens: Lens, mat: Mat, reaches: tuple[float, ...], *, bend: bool) -> EdgeFit:
    """Looks for the edges within each of `reaches` pixels in turn. With `bend`, the distortion is fitted too."""
    corners = np.array(mat.corners)
    steps = np.linspace(*_STATION_SPAN, STATIONS)[:, None]
    sides = np.roll(corners, -1, axis=0) - corners
    mm = corners[:, None] + sides[:, None] * steps
    fit = EdgeFit(lens, np.zeros(4))
    for reach in reaches:
        px = fit.lens.to_px(mm)
        tangents = np.gradient(px, axis=1)
        spacing = np.linalg.norm(tangents, axis=-1, keepdims=True)
        outward = (tangents / spacing)[..., ::-1] * (1, -1)
        measured = [_offsets(image, px[side], outward[side], spacing[side].mean(), reach) for side in range(4)]
        offsets = np.array(measured)
        if (np.isfinite(offsets).mean(1) < _LEAST_FOUND).any():
            return EdgeFit(fit.lens, np.zeros(4))
        fit = _solve(fit.lens, mat, mm, outward, offsets, reach, bend)
    return fit


def sample(image: Image, px: Image) -> Image:
    """Bilinear samples at pixels of shape (rows, columns, 2)."""
    x, y = (np.ascontiguousarray(px[..., axis], np.float32) for axis in (0, 1))
    return cv2.remap(image, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def crests(response: Image) -> tuple[Points, Points]:
    """The place and height of each row's peak; the place is NaN where the peak is at an end."""
    best = response.argmax(1)
    at, rows = np.clip(best, 1, response.shape[1] - 2), np.arange(len(response))
    before, here, after = response[rows, at - 1], response[rows, at], response[rows, at + 1]
    place = at + 0.5 * (before - after) / np.minimum(before - 2 * here + after, -1e-12)
    return np.where(best == at, place, np.nan), here


def _offsets(image: Image, px: Points, outward: Points, spacing: float, reach: float) -> Points:
    """How far outside each station the edge lies, or NaN."""
    pitch = max(_LEAST_PITCH_PX, reach / _REACH_SAMPLES)
    count = math.ceil(reach / pitch) + _SPARE_SAMPLES
    across, along = np.arange(-count, count + 1) * pitch, np.linspace(*_STRAND_SPAN, STRANDS) * spacing
    tangents = outward[:, ::-1] * (-1, 1)
    middles = px[:, None] + along[:, None] * tangents[:, None]
    grid = middles[:, :, None] + across[:, None] * outward[:, None, None]
    light = cv2.LUT(sample(image, grid.reshape(-1, len(across), 2)), LINEAR).reshape(STATIONS, STRANDS, -1, 3).mean(1)
    light /= light.mean(1, keepdims=True) + BLACK_LIGHT
    smooth = cv2.GaussianBlur(light, _PROFILE_KERNEL, max(_LEAST_SIGMA_SAMPLES, _PROFILE_SIGMA_PX / pitch))
    slope = np.gradient(smooth, axis=1)[:, _TRIMMED_SAMPLES:-_TRIMMED_SAMPLES]
    if np.percentile(np.abs(np.diff((slope**2).sum(-1).argmax(1))), _JITTER_PERCENTILE) > _MOST_JITTER_SAMPLES:
        # So faint an edge needs its neighbours' help.
        slope = cv2.GaussianBlur(slope, _FAINT_KERNEL, _FAINT_SIGMA_SAMPLES, sigmaY=_FAINT_SIGMA_STATIONS)
    # One side has one kind of edge, so a wink's rim or a sleeve that changes the other way is passed over.
    strongest = slope[np.arange(STATIONS), (slope**2).sum(-1).argmax(1)]
    sizes = np.linalg.norm(strongest, axis=1, keepdims=True)
    strongest /= sizes + _HALF_SAY_SHARE * np.percentile(sizes, _TYPICAL_PERCENTILE) + 1e-9
    response = slope @ np.linalg.eigh(strongest.T @ strongest)[1][:, -1]
    readings = []
    for signed in (response, -response):
        place, height = crests(signed)
        typical = float(np.percentile(height, _TYPICAL_PERCENTILE))
        clear = height > max(_LEAST_STATION_SLOPE * typical, _LEAST_SLOPE)
        readings.append((typical, np.where(clear, (place + _TRIMMED_SAMPLES - count) * pitch, np.nan)))
    (weak, other), (strong, offsets) = sorted(readings, key=lambda reading: reading[0])
    # A drawn line or a strip of tape has two edges, and the playing area ends at the inner one.
    if weak > _ALIKE_STEPS * strong and (other < offsets).mean() > _INNER_SHARE:
        offsets = other
    limit = np.array(image.shape[1::-1]) - 2
    return np.where(((px >= 1) & (px <= limit)).all(1), offsets, np.nan)


def _solve(lens: Lens, mat: Mat, mm: Points, outward: Points, offsets: Points, reach: float, bend: bool) -> EdgeFit:
    """Fits the corners and the distortion, in which the offsets are very nearly linear."""
    start = np.concatenate([straight_corners(lens, mat).ravel(), lens.distortion])

    def moved(change: Points) -> Lens:
        values = start + np.pad(change, (0, 10 - len(change)))
        return through(values[:8].reshape(4, 2), mat, replace(lens, distortion=(float(values[8]), float(values[9]))))

    px, found = lens.to_px(mm), np.isfinite(offsets)
    nudges = np.eye(10 if bend else 8) * _NUDGE
    design = np.stack([((moved(nudge).to_px(mm) - px) * outward).sum(-1)[found] / _NUDGE for nudge in nudges], axis=1)
    usual = np.concatenate([np.zeros(8), -start[8:]])[: len(nudges)]
    firmness = np.concatenate([np.full(8, 1 / _CORNER_SPREAD_PX), 1 / BEND_SPREAD])[: len(nudges)]
    wanted, change, scatter = offsets[found], np.zeros(len(nudges)), reach
    for closing in _CLOSING:
        cutoff = max(closing * reach, _CUTOFF_SIGMAS * scatter if closing < _CLOSE_SHARE else 0, _LEAST_CUTOFF_PX)
        noise = _SHARED_ERROR * float(np.clip(scatter, *_SCATTER_PX))
        change = robust_fit(design, wanted, cutoff, change, (usual, noise * firmness))
        miss = wanted - design @ change
        scatter = _SIGMA_PER_MEDIAN * float(np.median(np.abs(miss)))
    agree = np.zeros(offsets.shape)
    agree[found] = np.abs(miss) < max(_LEAST_AGREEING_PX, min(_AGREEING_SIGMAS * scatter, reach / _AGREEING_PARTS))
    return EdgeFit(moved(change), cv2.morphologyEx(agree, cv2.MORPH_OPEN, _RUN).mean(1))
