"""Draws a pile as layered, soft-edged discs, and moves them until the drawing matches the pixels.

The model, for n discs (top first) and m pixels. At a pixel at distance d and angle a from disc k's centre:

    depth_k   = radius_k + swell_k + oval_x_k cos 2a + oval_y_k sin 2a - d      (n, m), in millimetres
    opacity_k = logistic(depth_k / blur)                                        (n, m)
    through_k = product over j < k of (1 - opacity_j)                           (n + 1, m); the last row is the mat's
    luma^2    = sum_k opacity_k through_k face_k + through_n mat + edges        (m,)
    chroma    = the same sum, with a wider blur and one tint for each disc      (2, about m / 2)

`swell` and `oval` are what tilt and a slanted view do to a circle. A face is a level, a gradient and a darker or
lighter rim. `edges` are a line along every outline, and shadows that fall to one side. Luma is squared so that, as in
linear light, an edge lies half way up its slope.

Faces, tints and edges are linear, and are solved outright for any geometry (variable projection). The geometry (5, n)
and the two blurs take Gauss-Newton steps, held to the network's votes by their errors. Weights are Cauchy's, so print,
stains and glints pull little. SciPy's `least_squares` takes the same steps, but factorises the whole Jacobian for each.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from tiddlycam.model.lens import Points
from tiddlycam.vision.inference import Floats
from tiddlycam.vision.piles.network import CELL_PX, PX_PER_MM
from tiddlycam.vision.piles.patch import Mask, RectifiedPatch
from tiddlycam.vision.piles.votes import Candidate

_STEPS = 2  # the votes start within a third of a millimetre
_UNSIZED_STEPS = 4  # but know little of a slant
_LEAST_STEP = 0.1  # millimetres, or the logarithm of a blur
_LONGEST_STEP = 0.6  # likewise
_INSIDE_MM = 3.5  # of the band along the outlines that is fitted
_OUTSIDE_MM = 3.0
_JOIN_MM = 6.0  # round where two discs meet
_OUTLIER = 6.0  # squared standard deviations at which a pixel starts to count for less
_CORRELATION = 6.0  # neighbouring pixels err together: this many square millimetres make one measurement
_SHADOW_MM = 3.6  # how fast the far shadow fades; the near one fades three times as fast
_CHROMA_BLUR = 1.9  # as a multiple of luma's
_CHROMA_BLEED = 0.25  # chroma is not linear in light, which draws an edge inwards by this many blurs
_SHADOW_REACH_MM = 12  # beyond this it fades no further
_REWEIGHTINGS = 2  # passes of a robust linear fit
_RIM_MEAN = 0.2  # of the rim's profile over a face, taken off so that it leaves the level alone
_RIM_PEAK = 1 - _RIM_MEAN  # what is left at the outline
_OPACITY_SWING = 0.499  # a share of the light, about a half
_LEAST_THROUGH = 1e-4  # the share of the light that passes through a pile

# Standard deviations of the priors. Shades are shares of the mat's.
_RADIUS_SIGMA_MM = 0.15
_OVAL_SIGMA_MM = 0.15
_BLUR_SIGMA = 0.3  # of its logarithm
_UNSIZED_OVAL_SIGMA_MM = 0.7  # for a disc in clear view, in a picture that may not have been straightened
CLEAR_VIEW = 0.7
_FACE_SIGMA = np.array((0.3, 0.05, 0.05, 0.07))  # level, gradient along x and y, rim
_TINT_SIGMA = 0.1
_MAT_TINT_SIGMA = 0.005
_FADE_SIGMA = 0.01
_HIDDEN_FACE_PX = 0.1  # added to a face's pixels, in case none shows
_HIDDEN_FACE_LUMA = 0.05  # and to their sum
_DARKEST_FACE = 0.06  # squared luma; a darker face is held no tighter
_PLAIN_FACE_POWER = 4  # of how much of a face shows at a pixel, so that its edges do not set its level
# The mat's level, the line along outlines, then near shadows, far shadows and bevels: all round, along x, along y.
_SCENE = np.array((1, -0.05, -0.05, 0, 0, 0, 0, 0, -0.05, 0, 0))
_SCENE_SIGMA = np.array((0.02, 0.015, 0.03, 0.08, 0.08, 0.03, 0.06, 0.06, 0.04, 0.05, 0.05))

# Standard deviations of a pixel: a floor, a share of its value, a share of its change over a millimetre.
_LUMA_ERROR = (0.018, 0.033, 0.15)
_CHROMA_ERROR = (0.018, 0.07, 0.2)
_SHADOW_ERROR = 0.5  # a share of its depth: a pile's shadow has no simple shape
_SHADOW_BELOW = 0.92  # luma, as a share of the mat's
_SHADOW_BARE_POWER = 4  # of the chance of bare mat, so that a dark wink is no shadow
_SHADOW_CHROMA_SHARE = 0.5  # of the error that a shadow gives luma
_DARKEST_LUMA = 0.25  # as a share of the mat's; a darker pixel is no surer
_TO_TONE = np.array([(0.114, 0.587, 0.299), (0.5, -0.331, -0.169), (-0.081, -0.419, 0.5)], np.float32)
_MAT_REACH_PX = 21
_PATCH_MAT_WEIGHT = 0.02  # of the patch's one mat colour, against 1 for clear mat all round
_NEAR_DISC_PX = 7  # the side of the square by which discs are grown
_BRIGHTEST_BLUR_PX = 5  # so that a glint is not taken for the brightest wink
_NEIGHBOURS = np.ones((3, 3), np.uint8)
_DARKEST_MAT = 0.55  # as a share of the brightest wink; a ratio to anything darker is mostly noise


@dataclass(frozen=True, eq=False)
class PixelSamples:
    """The first `chroma.shape[1]` of the m pixels, a chequerboard, also give their chroma."""

    places: Floats  # (2, m)
    luma: Floats  # (1, m), squared
    chroma: Floats  # (2, about m / 2)
    luma_weight: Floats  # one over the variance
    chroma_weight: Floats

    def within(self, keep: Mask) -> PixelSamples:
        half = keep[: len(self.chroma_weight)]
        return PixelSamples(
            self.places[:, keep],
            self.luma[:, keep],
            self.chroma[:, half],
            self.luma_weight[keep],
            self.chroma_weight[half],
        )


def pixel_samples(patch: RectifiedPatch) -> PixelSamples:
    """Every pixel on or near a disc, as luma and chroma relative to the mat around it."""
    bare = cv2.resize(patch.kinds[-1], None, fx=CELL_PX, fy=CELL_PX, interpolation=cv2.INTER_LINEAR)
    near = cv2.dilate((bare < 0.5).view(np.uint8), np.ones((_NEAR_DISC_PX, _NEAR_DISC_PX), np.uint8)) > 0
    clear = (~near & patch.seen).astype(np.float32)
    sums = cv2.blur(np.dstack([patch.picture * clear[..., None], clear]), (_MAT_REACH_PX,) * 2)
    mat = (sums[..., :3] + _PATCH_MAT_WEIGHT * patch.mat) / (sums[..., 3:] + _PATCH_MAT_WEIGHT)
    floor = _DARKEST_MAT * float(cv2.blur(patch.picture, (_BRIGHTEST_BLUR_PX, _BRIGHTEST_BLUR_PX))[near].max(initial=1))
    tones: Floats = np.asarray(cv2.transform(1 + (patch.picture - mat) / np.maximum(mat, floor), _TO_TONE))
    steep = sum(cv2.Sobel(tones, -1, *way, scale=PX_PER_MM / 8) ** 2 for way in ((1, 0), (0, 1)))
    rows, columns = np.nonzero(near & patch.seen)
    order = np.argsort((rows + columns) % 2, kind="stable")
    rows, columns, half = rows[order], columns[order], int(((rows + columns) % 2 == 0).sum())
    tone, slope = tones[rows, columns].T, np.asarray(steep)[rows, columns].T
    level = np.maximum(tone[0], _DARKEST_LUMA)
    darkening = np.maximum(_SHADOW_BELOW - cv2.dilate(tones[..., 0], _NEIGHBOURS)[rows, columns], 0)
    shadow = _SHADOW_ERROR * bare[rows, columns] ** _SHADOW_BARE_POWER * darkening
    luma = np.square(_LUMA_ERROR) @ np.stack([np.ones_like(level), level**2, slope[0]]) + shadow**2
    chroma = np.square(_CHROMA_ERROR) @ np.stack([np.ones_like(level), (tone[1:] ** 2).sum(0), slope[1:].sum(0)])
    return PixelSamples(
        (np.stack([columns, rows]) / PX_PER_MM).astype(np.float32),
        np.maximum(tone[:1], 0) ** 2,
        tone[1:, :half],
        (1 / (luma * (2 * level) ** 2)).astype(np.float32),
        (1 / (chroma + (shadow * _SHADOW_CHROMA_SHARE) ** 2)[:half]).astype(np.float32),
    )


def fitted(samples: PixelSamples, pile: list[Candidate], blur_mm: float) -> tuple[list[Candidate], float]:
    """The discs of one pile, top first, moved to fit; and the blur that fits them."""
    start, swell = _geometry(pile)
    depth = (start[2] + swell)[:, None] - np.hypot(*(samples.places[:, None] - start[:2, :, None]))
    samples = samples.within((depth > -_OUTSIDE_MM).any(0) & (abs(depth) < _INSIDE_MM).any(0))
    hold = np.append(np.array([_sigmas(one) for one in pile]).T, (_BLUR_SIGMA,) * 2) ** -2.0
    prior = np.append(start, np.log(blur_mm * np.array((1, _CHROMA_BLUR))))
    now = prior.copy()
    steps = _UNSIZED_STEPS if all(one.size is None for one in pile) else _STEPS
    for _ in range(steps if len(samples.chroma_weight) else 0):
        curve, slope = Drawing(samples, now[:-2].reshape(start.shape), swell, np.exp(now[-2:])).normal_equations()
        step = np.linalg.solve(curve + np.diag(hold), slope + hold * (prior - now))
        now += step.clip(-_LONGEST_STEP, _LONGEST_STEP)
        if abs(step).max() < _LEAST_STEP:
            break
    moved = [
        replace(
            one, centre=complex(x, y), radius=radius, due=radius if one.size is None else one.due, oval=complex(*oval)
        )
        for one, (x, y, radius, *oval) in zip(pile, now[:-2].reshape(start.shape).T.tolist(), strict=True)
    ]
    return moved, float(np.exp(now[-2]))


def cost_of_turning_over(
    samples: PixelSamples, pile: list[Candidate], blur_mm: float, upper: int, lower: int
) -> tuple[float, float]:
    """How much worse luma and chroma fit if `lower` is drawn above `upper`. Both index the pile, top first."""
    near = [abs(_places(samples) - pile[k].centre) - pile[k].due for k in (upper, lower)]
    samples = samples.within(np.maximum(*near) < _JOIN_MM)
    if len(samples.chroma_weight) == 0:
        return 0.0, 0.0
    here = [k for k, one in enumerate(pile) if (abs(_places(samples) - one.centre) < one.due + _INSIDE_MM).any()]
    blurs, misfits = blur_mm * np.array((1, _CHROMA_BLUR)), []
    for top, bottom in ((upper, lower), (lower, upper)):
        order = sorted({*here, top, bottom}, key=lambda k: (min(top, bottom) if k == top else k, k != top))
        misfits.append(Drawing(samples, *_geometry([pile[k] for k in order]), blurs).misfits())
    luma, chroma = np.subtract(misfits[1], misfits[0]).tolist()
    return luma, chroma


def misfit(samples: PixelSamples, pile: list[Candidate], blur_mm: float, centre: complex, radius: float) -> float:
    """Of the pile as it is, top first, within one circle."""
    samples = samples.within(abs(_places(samples) - centre) < radius)
    blurs = blur_mm * np.array((1, _CHROMA_BLUR))
    return sum(Drawing(samples, *_geometry(pile), blurs).misfits()) if len(samples.chroma_weight) else 0.0


def _places(samples: PixelSamples) -> NDArray[np.complex64]:
    return np.asarray(samples.places[0] + 1j * samples.places[1], np.complex64)


def _geometry(pile: list[Candidate]) -> tuple[Points, Points]:
    """Of shape (5, n), and each disc's swell."""
    rows = [(one.centre.real, one.centre.imag, one.due, one.oval.real, one.oval.imag) for one in pile]
    return np.array(rows).T, np.array([one.swell for one in pile])


def _sigmas(one: Candidate) -> tuple[float, ...]:
    if one.size is not None:
        return one.sigma, one.sigma, _RADIUS_SIGMA_MM, _OVAL_SIGMA_MM, _OVAL_SIGMA_MM
    oval = _UNSIZED_OVAL_SIGMA_MM if one.visible > CLEAR_VIEW else _OVAL_SIGMA_MM
    return one.sigma, one.sigma, max(_RADIUS_SIGMA_MM, one.sigma), oval, oval


class LinearFit:
    """Robustly, values (k, channels) such that values.T @ basis (k, m) is the data (channels, m)."""

    def __init__(self, basis: Floats, data: Floats, weight: Floats, prior: Points, sigma: Points) -> None:
        hold, self.weight = sigma**-2.0, weight / PX_PER_MM**2
        for _ in range(_REWEIGHTINGS):
            self._weighted = basis * self.weight
            self._inverse = np.linalg.inv(self._weighted @ basis.T + np.diag(hold))
            self.values = (self._inverse @ (self._weighted @ data.T + hold[:, None] * prior)).astype(np.float32)
            self._miss, self._used = data - self.values.T @ basis, self.weight
            self.surprise = (self._miss**2).sum(0) * weight / _OUTLIER
            self.weight = weight / PX_PER_MM**2 / (1 + self.surprise)

    def normal_equations(self, moves: Floats) -> tuple[Points, Points]:
        """For derivatives (channels, p, m), given that the values follow: curvature (p, p) and downward slope (p,)."""
        weighted, coupling = moves * self._used, moves @ self._weighted.T
        curve = weighted @ moves.transpose(0, 2, 1) - coupling @ self._inverse @ coupling.transpose(0, 2, 1)
        return curve.sum(0), (weighted @ self._miss[..., None]).sum(0)[:, 0]


class Drawing:
    """A geometry (5, n) of x, y, radius, oval_x and oval_y, drawn over the samples."""

    def __init__(self, samples: PixelSamples, geometry: Points, swell: Points, blurs: Points) -> None:
        self.samples, self.blurs, self.count = samples, blurs.tolist(), len(swell)
        shape = geometry.astype(np.float32)[..., None]
        self.normal = samples.places[:, None] - shape[:2]
        distance = np.sqrt((self.normal**2).sum(0) + np.float32(1e-4))
        self.normal /= distance
        nx, ny = self.normal
        self.ways = np.stack([nx, ny, np.ones_like(nx), 2 * nx * nx - 1, 2 * nx * ny])  # depth's derivatives
        self.depth = shape[2] + swell.astype(np.float32)[:, None] + (shape[3:] * self.ways[3:]).sum(0) - distance
        self.out = np.minimum(1 - self.depth / shape[2], 1)  # from 0 at the centre to 1 at the rim
        self.opacity, self.through = _cover(self.depth, self.blurs[0])
        shown = self.opacity * self.through[:-1]
        rim = np.square(np.square(np.square(self.out))) - np.float32(_RIM_MEAN)
        self.faces = np.stack([shown, *(shown * self.out * self.normal), shown * rim])  # (4, n, m)
        self.below = (np.arange(self.count + 1) > np.arange(self.count)[:, None]).astype(np.float32)

    def normal_equations(self) -> tuple[Points, Points]:
        """Over the flattened geometry and the logarithms of the two blurs."""
        size = 5 * self.count
        curve, slope = np.zeros((size + 2, size + 2)), np.zeros(size + 2)
        for blur, (part, push) in enumerate((self._luma(), self._chroma())):
            pixels, rows = push.shape[-1], np.append(np.arange(size), size + blur)
            by_shape = (push[:, None] * self.ways[..., :pixels]).reshape(len(push), size, pixels)
            by_blur = -(push * self.depth[:, :pixels]).sum(1, keepdims=True)
            own_curve, own_slope = part.normal_equations(np.concatenate([by_shape, by_blur], 1))
            curve[rows[:, None], rows] += own_curve
            slope[rows] += own_slope
        return curve / _CORRELATION, slope / _CORRELATION

    def misfits(self) -> list[float]:
        """Cauchy's loss, for luma and for chroma."""
        return [float(np.log1p(fit.surprise).sum()) for fit, _ in (self._luma(), self._chroma())]

    def _luma(self) -> tuple[LinearFit, Floats]:
        """The fit, and how the drawing changes (1, n, m) as each outline moves outwards."""
        samples, shown, mat, (nx, ny), n = self.samples, self.faces[0], self.through[-1], self.normal, self.count
        plain = shown**_PLAIN_FACE_POWER
        levels = (plain @ samples.luma[0] + _HIDDEN_FACE_LUMA) / (plain.sum(1) + _HIDDEN_FACE_PX)
        lit, line = levels @ shown + mat, self.opacity * self.through[1:]
        fade = np.exp(self.depth.clip(-_SHADOW_REACH_MM, 0) / np.float32(_SHADOW_MM))
        far = fade * self.through[1:]
        bands = np.stack([far * fade * fade, far, shown * self.out])
        sided = np.stack([bands.sum(1), (bands * nx).sum(1), (bands * ny).sum(1)], 1).reshape(9, -1)
        basis = np.vstack([self.faces.reshape(4 * n, -1), mat, 4 * line.sum(0) * lit, sided * lit])
        prior = np.concatenate([levels, np.zeros(3 * n), _SCENE])[:, None]
        sigma = np.append(np.outer(_FACE_SIGMA, 2 * np.sqrt(np.maximum(levels, _DARKEST_FACE))), _SCENE_SIGMA)
        fit = LinearFit(basis, samples.luma, samples.luma_weight, prior, sigma)
        face, scene = fit.values[: 4 * n].reshape(4, n, 1), fit.values[4 * n :, 0]
        painted = np.vstack([(self.faces * face).sum(0), mat * scene[0]])
        side = scene[8:] - scene[2:5] - scene[5:8]
        rim = (side[0] + 4 * scene[1] * (1 - 2 * self.opacity) + side[1] * nx + side[2] * ny) * lit
        rim += face[0] + face[1] * nx + face[2] * ny + _RIM_PEAK * face[3]
        return fit, ((line * rim - self.opacity * (self.below @ painted)) / np.float32(self.blurs[0]))[None]

    def _chroma(self) -> tuple[LinearFit, Floats]:
        """Each disc has one tint, which fades where glare brightens its face."""
        samples, n, half = self.samples, self.count, len(self.samples.chroma_weight)
        opacity, through = _cover(self.depth[:, :half] - np.float32(_CHROMA_BLEED * self.blurs[0]), self.blurs[1])
        parts = np.vstack([opacity * through[:-1], through[-1]])
        basis = np.vstack([parts, self.faces[1:, :, :half].reshape(3 * n, half)])
        prior = np.zeros((len(basis), 2))
        prior[:n] = parts[:n] ** 2 @ samples.chroma.T / ((parts[:n] ** 2).sum(1, keepdims=True) + _HIDDEN_FACE_PX)
        sigma = np.repeat((_TINT_SIGMA, _MAT_TINT_SIGMA, _FADE_SIGMA), (n, 1, 3 * n))
        fit = LinearFit(basis, samples.chroma, samples.chroma_weight, prior, sigma)
        tints = fit.values[: n + 1].T
        push = tints[:, :n, None] * through[1:] - (self.below * tints[:, None]) @ parts
        return fit, push * opacity / np.float32(self.blurs[1])


def _cover(depth: Floats, blur: float) -> tuple[Floats, Floats]:
    """Each disc's opacity, and how much shows through all those above it."""
    # Never quite 0 or 1, or products sink to denormal numbers, which are very slow.
    opacity = np.tanh(depth * np.float32(0.5 / blur)) * np.float32(_OPACITY_SWING) + np.float32(0.5)
    through = np.ones((len(depth) + 1, depth.shape[1]), np.float32)
    for layer, own in enumerate(opacity):
        through[layer + 1] = np.maximum(through[layer] * (1 - own), _LEAST_THROUGH)
    return opacity, through
