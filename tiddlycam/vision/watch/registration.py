"""Where the table lies in each frame, as a homography from the key frame.

A *probe* is a short line across an edge of the key frame: the mat's edge, a baseline, the pot, a wink. Each is slid
along itself until it correlates with the new frame, which no change of light upsets. That gives one equation,
`normal · (step(point) - point) = offset`, and the eight parameters of the step are fitted robustly to all of them.
Everything here is in pixels of the small view.
"""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from tiddlycam.model.frame import Image
from tiddlycam.model.lens import Points

_TILE_PX = 18  # one probe to a tile
_MOST_PROBES = 150
_FEWEST_PROBES = 12
_HALF_PROFILE_PX = 4
_SEARCH_PX = 4
_ACROSS_PX = np.arange(-_HALF_PROFILE_PX - _SEARCH_PX, _HALF_PROFILE_PX + _SEARCH_PX + 1)
_WINDOWS = np.add.outer(np.arange(2 * _SEARCH_PX + 1), np.arange(2 * _HALF_PROFILE_PX))  # of a gradient, at each slide
_ALONG_PX = np.array([-1.5, 0.0, 1.5])
_FAINTEST_EDGE = 2.0  # grey levels a pixel
_LEAST_CORRELATION = 0.75
_SCALES_PX = (2.0, 0.8, 0.3, 0.2)  # of the robust loss, in successive rounds
_INLIER_PX = 0.7
_CONVERGED_PX = 0.25
_MOST_PASSES = 4
_JITTER_PX = 0.07  # a step this small is noise, and following it would only blur the crops
_DAMPING = np.diag([0.002, 0.002, 0.01, 0.01, 0.01, 0.01, 0.03, 0.03])  # in probes: what none can see stays as it was
_LEAST_SUPPORT = 0.22  # the share of probes that must agree, to carry on
_CONVINCING_SUPPORT = 0.5  # and to believe a jump
_PROBE_FADING_RATE = 0.01  # a frame; a probe on a wink that has been played fades away
_SEARCH_EVERY = 0.4  # seconds between searches of the whole picture
_CORNERS = 80
_CORNER_QUALITY = 0.005  # a share of the best corner's strength
_CORNERS_APART_PX = 12
_ORB = {"nlevels": 4, "edgeThreshold": 15, "fastThreshold": 6}  # for a small, flat picture
_MOST_ZOOM = 2.0  # a ratio
_NOISE_MEDIANS = 3.0  # an edge is this much stronger than the usual gradient
_GOLDEN_FRACTION = 0.618
_DIRECTIONS = np.array([(np.cos(turn), np.sin(turn)) for turn in np.arange(4) * np.pi / 4])


@dataclass(frozen=True, eq=False)
class Alignment:
    homography: Points  # from the key frame to this one
    support: float  # the share of probes that agree, in the direction in which fewest do
    sharpness: float  # of the edges, with the key frame's as 1

    @property
    def holds(self) -> bool:
        return self.support >= _LEAST_SUPPORT


class Registrar:
    def __init__(self, key: Image, trust: Image | None = None) -> None:
        """`trust` weighs each pixel of `key`, from 0 to 1, by how surely it moves with the mat."""
        self._key = _grey(key)
        self._trust = np.ones(self._key.shape, np.float32) if trust is None else trust
        points, self._normals, self._weights = _probes(self._key, self._trust)
        self._first_weights = self._weights.copy()
        tangents = self._normals[:, ::-1] * (1, -1)
        lines = points[:, None, None] + _ACROSS_PX[:, None, None] * self._normals[:, None, None]
        self._lattice = (lines + _ALONG_PX[:, None] * tangents[:, None, None]).astype(np.float32).reshape(-1, 1, 2)
        height, width = self._key.shape
        self._reach = max(width, height) / 2
        self._to_unit = np.array([[1, 0, -width / 2], [0, 1, -height / 2], [0, 0, self._reach]]) / self._reach
        (x, y), (a, b) = ((points - (width / 2, height / 2)) / self._reach).T, self._normals.T
        outward = a * x + b * y
        self._jacobian = np.column_stack([a, b, a * x, a * y, b * x, b * y, -outward * x, -outward * y])
        self.homography: Points = np.eye(3)
        self._searched_at = -np.inf
        if self.is_usable:
            slopes = self._slopes(self._key, self.homography)
            template = slopes[:, _SEARCH_PX:-_SEARCH_PX]
            self._template = template / (np.linalg.norm(template, axis=1, keepdims=True) + 1e-6)
            self._bias, self._crispness = self._offsets(slopes)[0], _crispness(template)

    @property
    def is_usable(self) -> bool:
        return len(self._weights) >= _FEWEST_PROBES

    @property
    def wear(self) -> float:
        """The share of the key frame's edges that are no longer there."""
        return 1 - float(self._weights.sum() / self._first_weights.sum())

    def align(self, t: float, small: Image) -> Alignment:
        """Starts from the last alignment that held."""
        if not self.is_usable or small.shape[:2] != self._key.shape:
            return Alignment(self.homography, 0.0, 1.0)
        grey = _grey(small)
        best, agreeing = self._refined(grey, self.homography)
        due = t - self._searched_at >= _SEARCH_EVERY
        if best.support < _CONVINCING_SUPPORT and (due or not best.holds):
            self._searched_at = t if due else self._searched_at
            for guess_from in (self._by_flow, self._by_features)[: 1 + (due and not best.holds)]:
                if (guess := guess_from(grey)) is not None:
                    other, its_probes = self._refined(grey, guess)
                    if other.support >= _CONVINCING_SUPPORT:
                        best, agreeing = other, its_probes
                        break
        if best.holds:
            self.homography = best.homography
        if best.support >= _CONVINCING_SUPPORT:
            self._weights += _PROBE_FADING_RATE * (agreeing * self._first_weights - self._weights)
        return best

    def _refined(self, grey: Image, homography: Points) -> tuple[Alignment, Image]:
        for _ in range(_MOST_PASSES):
            slopes = self._slopes(grey, homography)
            offsets, matched = self._offsets(slopes)
            offsets = offsets - self._bias
            step, residuals = self._fitted(offsets, self._weights * matched)
            moved = float(np.abs(offsets - residuals).max())
            if moved > _JITTER_PX:
                homography = homography @ self._as_homography(step)
            if moved < _CONVERGED_PX:
                break
        agreeing = matched & (np.abs(residuals) < _INLIER_PX)
        crisp = (_crispness(slopes[:, _SEARCH_PX:-_SEARCH_PX]) / self._crispness)[agreeing]
        sharpness = float(np.sort(crisp)[len(crisp) // 2]) if len(crisp) else 0.0
        support = self._support(agreeing) if moved < 1 else 0.0
        return Alignment(homography / homography[2, 2], support, sharpness), agreeing

    def _slopes(self, grey: Image, homography: Points) -> Image:
        """The gradient along each probe, of shape (probes, steps)."""
        places = cv2.perspectiveTransform(self._lattice, homography).reshape(len(self._weights), -1, 2)
        seen = cv2.remap(grey, places[..., 0], places[..., 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        profiles = seen.reshape(len(seen), -1, len(_ALONG_PX)) @ np.ones(len(_ALONG_PX), np.float32)
        return np.asarray(profiles[:, 1:] - profiles[:, :-1])

    def _offsets(self, slopes: Image) -> tuple[Points, Image]:
        """How far each probe has slid, and whether it was found at all."""
        windows = slopes.take(_WINDOWS, axis=1)
        response = np.einsum("psw,pw->ps", windows, self._template)
        each, best = np.arange(len(slopes)), response[:, 1:-1].argmax(axis=1) + 1
        before, peak, after = response[each, best - 1], response[each, best], response[each, best + 1]
        fraction = np.clip((after - before) / (2 * np.maximum(2 * peak - before - after, 1e-6)), -1, 1)
        energy = np.sqrt(np.square(windows[each, best]).sum(axis=1)) + 1
        return best - _SEARCH_PX + fraction, peak > _LEAST_CORRELATION * energy

    def _fitted(self, offsets: Points, weights: Points) -> tuple[Points, Points]:
        """Reweighted least squares with a Cauchy loss. SciPy's takes longer than a whole frame is allowed."""
        step, residuals = np.zeros(8), offsets
        for scale in _SCALES_PX:
            weighted = self._jacobian.T * (weights / (1 + np.square(residuals / scale)))
            step = cv2.solve(weighted @ self._jacobian + _DAMPING, weighted @ offsets[:, None])[1].ravel()
            residuals = offsets - self._jacobian @ step
        return step, residuals

    def _as_homography(self, step: Points) -> Points:
        change = np.append(step, 0)[[2, 3, 0, 4, 5, 1, 6, 7, 8]].reshape(3, 3) / self._reach
        return np.asarray(np.linalg.inv(self._to_unit) @ (np.eye(3) + change) @ self._to_unit)

    def _support(self, agreeing: Image) -> float:
        """A mat that slides along its length keeps its long edges, so every direction must be vouched for."""
        shares = self._weights * np.square(_DIRECTIONS @ self._normals.T)
        return float((shares @ agreeing / (shares.sum(axis=1) + 0.5)).min())

    def _by_flow(self, grey: Image) -> Points | None:
        """For a jolt of up to a twentieth of the picture."""
        size = self._key.shape[::-1]
        now = cv2.warpPerspective(grey, self.homography, size, flags=cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR)
        now = cv2.convertScaleAbs(now, alpha=(cv2.mean(self._key)[0] + 1) / (cv2.mean(now)[0] + 1))
        trusted = (self._trust > 0).view(np.uint8)
        corners = cv2.goodFeaturesToTrack(self._key, _CORNERS, _CORNER_QUALITY, _CORNERS_APART_PX, mask=trusted)
        if corners is None:
            return None
        found, kept, _ = cv2.calcOpticalFlowPyrLK(self._key, now, corners, corners.copy(), maxLevel=3)
        step = _consensus(corners[kept > 0], found[kept > 0])
        return None if step is None else self.homography @ step

    def _by_features(self, grey: Image) -> Points | None:
        """For a camera that has been turned, raised or moved by any amount."""
        finder = cv2.ORB.create(**_ORB)
        (then, theirs), (now, ours) = (finder.detectAndCompute(each, np.ones_like(each)) for each in (self._key, grey))
        if len(then) < _FEWEST_PROBES or len(now) < _FEWEST_PROBES:
            return None
        pairs = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(theirs, ours)
        return _consensus(np.array([then[p.queryIdx].pt for p in pairs]), np.array([now[p.trainIdx].pt for p in pairs]))


def _consensus(then: Image, now: Image) -> Points | None:
    if len(then) < 4:
        return None
    similarity = cv2.estimateAffinePartial2D(then, now)[0]
    if similarity is None or not 1 / _MOST_ZOOM < np.hypot(*similarity[0, :2]) < _MOST_ZOOM:
        return None
    return np.vstack([similarity, (0, 0, 1)])


def _grey(small: Image) -> Image:
    return cv2.cvtColor(small, cv2.COLOR_BGR2GRAY)


def _crispness(slopes: Image) -> Image:
    """How much of each gradient is gathered in one place."""
    return np.asarray(np.sqrt(np.square(slopes).sum(axis=1)) / (np.abs(slopes).sum(axis=1) + 1e-3))


def _probes(grey: Image, trust: Image) -> tuple[Points, Points, Points]:
    """The strongest edge of each tile: its place, its normal and its weight."""
    smooth = cv2.GaussianBlur(grey.astype(np.float32), (0, 0), 1.0)
    dx, dy = (cv2.Sobel(smooth, -1, x, 1 - x, scale=1 / 8) for x in (1, 0))
    strength, border = cv2.magnitude(dx, dy), len(_ACROSS_PX) // 2
    faintest = max(_FAINTEST_EDGE, _NOISE_MEDIANS * float(np.median(strength[trust > 0])) if trust.any() else 0)
    merit = np.zeros_like(strength)
    inner = np.s_[border:-border, border:-border]
    merit[inner] = (np.sqrt(strength) * trust * (strength > faintest))[inner]
    rows, columns = (side // _TILE_PX for side in grey.shape)
    tiles = merit[: rows * _TILE_PX, : columns * _TILE_PX].reshape(rows, _TILE_PX, columns, _TILE_PX).swapaxes(1, 2)
    row, column = np.indices((rows, columns)).reshape(2, -1)
    down, across = np.divmod(tiles.reshape(rows * columns, _TILE_PX**2).argmax(axis=1), _TILE_PX)
    y, x = row * _TILE_PX + down, column * _TILE_PX + across
    chosen = np.argsort(-merit[y, x], kind="stable")[:_MOST_PROBES]
    y, x = (each[chosen[merit[y, x][chosen] > 0]] for each in (y, x))
    normals = np.column_stack([dx[y, x], dy[y, x]]) / strength[y, x, None]
    # At every phase between pixels, so that no shift makes the picture seem sharper than another.
    phases = (np.arange(len(x))[:, None] * _GOLDEN_FRACTION % 1 - 0.5) * normals
    return np.column_stack([x, y]) + phases, normals.astype(float), trust[y, x].astype(float)
