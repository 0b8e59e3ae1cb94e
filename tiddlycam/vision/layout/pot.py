"""The pot, found by its rim in a view rectified to the rim's height."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import lru_cache

import cv2
import numpy as np
from skimage.feature import peak_local_max

from tiddlycam.model.frame import Image
from tiddlycam.model.layout import Layout, Pot
from tiddlycam.model.lens import Lens, Point
from tiddlycam.vision.layout.edges import BLACK_LIGHT, LINEAR, crests, sample
from tiddlycam.vision.layout.lines import LOG, structure
from tiddlycam.vision.layout.robust import robust_fit

NUDGE_MM = 55.0

# Edge directions in the rectified view.
_MOST_SUPERSAMPLING = 4
_VIEW_SIGMA_PX = 0.7
_CALM_PERCENTILE = 30
_NOISE_STRIDE_PX = 2  # between the samples for the noise
_ABOVE_NOISE = 6  # times the calm energy, at which an edge counts for half

# Circles among them.
_RADII = np.array([0.009, 0.018, 0.036])  # shares of the mat's length; each is searched up to twice itself
_RING_PX = range(12, 25)  # those radii in the rectified view
_SEARCH_PX = 80  # half that view's side
_OFF_CENTRE = 0.1  # the furthest that a pot stands from the middle, as a share of the mat's length
_LEAST_RING = 0.2  # the score below which a circle is not worth fitting
_RIVAL_RING = 0.5  # and the share of the best circle's score
_MOST_RINGS = 6  # that are fitted at each scale
_SAME_RING_PX = 2.5  # two rings this near are one
_KNOWN_RING_PX = 16  # the radius at which a known pot is looked for
_KNOWN_MARGIN_PX = 3  # room round it
_RING_HALF_WIDTH_PX = 1.5  # of the template
_RING_MARGIN_PX = 2  # room for that
_PEAKS = 2  # for each radius
_PEAKS_APART_PX = 3

# Choosing among the fitted rims.
_LEAST_RIM = 0.5  # the share of the rim that must be seen
_LEAST_EXPECTED_RIM = 0.33  # where a pot is expected, since glass or a blurred picture shows less
_MIDDLE_SHARE = 0.02  # how near the middle that is, as a share of the mat's length
_UNMOVED_MM = 5.0
_LEAST_RELIEF = 0.035  # of the logarithm of the shade
_USUAL_SIZE = 0.06  # a share of a diameter
_SAME_SIZE = 0.1  # a share of a diameter
_FAINT_RIM = 0.04  # the contrast at which a rim counts for half
_USUAL_BONUS = 0.2  # as a share of the rim seen
_RELIEF_BONUS = 0.6  # as a share of the rim seen
_NUDGE_COST = 0.3  # as a share of the rim seen
_FULL_RELIEF = 0.1
_ENCLOSING_RADII = 1.15  # radii within which a circle counts as inside another
_OUTER_MERIT = 0.6  # a share of the best circle's, for one round it to be the rim
_OUTER_CONTRAST = 0.4  # likewise
_WHOLE_RIM = 0.8  # the share seen
_MOST_OF_RIM = 0.6  # the share seen
_PLACING_SHARE = 0.01  # of the mat's length: added to a rim's radius, as the unit of being off centre
_OFF_CENTRE_COST = 0.5  # for each such unit, squared
_WALL_AND_FELT_RADII = (1.13, 2.6)  # times a circle's radius
_WIDER = (1.15, 1.28, 1.42, 1.58)  # times a circle's radius
_WALL_TINT = 0.22  # in log hue
_WALL_SHARE = 0.8  # of the way round
_BLACK_LEVELS = 16.0  # added to each channel
_SEEN_POWER = 0.5  # of the share seen, against the radius, in choosing the outer circle

# Fitting a rim to samples along rays.
_RAYS = 72
_STRANDS = 3  # each ray is their mean
_REACH_SAMPLES = 6  # within one reach
_RAY_SAMPLES = np.arange(-12, 13)  # outwards from the circle
_LEAST_RADIUS_PX = 20  # a smaller rim is given the reach of this one
_RAY_KERNEL = (9, 1)  # samples
_RAY_SIGMA_PX = 0.5
_LEAST_SIGMA_SAMPLES = 1.0
_OUTWARD_SAMPLES = 2  # where a crest is likeliest
# How far from the circle an edge is looked for, in radii; and how far out it still counts, in those reaches.
_CLOSING = (0.14, 1.2), (0.08, 0.8), (0.05, 0.0)
_STAY = np.zeros(3), np.full(3, 0.3)  # a rim of which little is seen stays where it was guessed
_TOLERANCE = 0.025  # radii by which an edge may miss the circle
_TOLERANCE_PX = 0.6  # and at least this
_CUTOFF_TOLERANCES = 1.5  # the least miss at which an edge has no say in the fit
_LEAST_SLOPE = 0.008  # a share of the light, for each pixel
_FAINT_SLOPE = 0.012  # a share of the light, for each pixel
_LEAST_RADIAL = 0.15  # how well an edge must run along the circle, from -1 to 1
_LEAST_SHARPNESS = 1.6  # how many times steeper a rim is than what lies beyond it
_BEYOND_SAMPLES = 9  # and how far beyond

# Describing a fitted rim.
_CHECK_RING_PX = 14  # its radius in the view where directions are checked
_CHECK_HALF_PX = 24  # half that view's side
_CHECK_RADII_PX = np.array([[13.3], [14], [14.7]])
_CONTRAST_SHARE = 0.02  # of the radius: contrast is the change of light over this distance
_RELIEF_RADII = np.linspace(0.3, 0.9, 7)  # shares of the radius
_RELIEF_SECTORS = 12  # round the circle


@dataclass(frozen=True)
class Rim:
    mm: Point
    radius: float
    share: float  # of its circumference that was seen
    contrast: float
    height_mm: float  # at which it was taken to be
    relief: float  # how uneven the shade is within it, apart from a steady slope


def pot_like(mm: Point, top_mm: float) -> Pot:
    """A cup of unknown make is taken to have a standard pot's proportions."""
    standard = Pot(mm)
    scale = top_mm / standard.top_mm
    return Pot(mm, top_mm, standard.base_mm * scale, standard.height_mm * scale)


def search_pot(image: Image, lens: Lens, length_mm: float, usual_mm: float | None = None) -> Pot | None:
    """A pot of any size near the middle of a mat, though one `usual_mm` across is the likeliest."""
    guesses = _circles(image, lens, length_mm)
    rims = [_fit_rim(image, (0, 0), lens, guess) for guess in guesses]
    central = [
        rim for rim in rims if rim.share >= _LEAST_EXPECTED_RIM and math.hypot(*rim.mm) < _MIDDLE_SHARE * length_mm
    ]
    rims = [rim for rim in rims if rim.share >= _LEAST_RIM] or central
    if not rims:
        return None

    def usual(rim: Rim) -> bool:
        return usual_mm is not None and abs(2 * rim.radius / usual_mm - 1) < _USUAL_SIZE

    def merit(rim: Rim) -> float:
        off_centre = math.hypot(*rim.mm) / (rim.radius + _PLACING_SHARE * length_mm)
        return (
            (rim.share + _USUAL_BONUS * usual(rim))
            * rim.contrast
            / (rim.contrast + _FAINT_RIM)
            / (1 + _OFF_CENTRE_COST * off_centre**2)
        )

    # The pot's floor, the inside of its rim and the winks in it are circles too, so one round the best is preferred.
    # But the pot and its shadow together make most of a larger circle.
    best = max(rims, key=merit)
    around = [
        rim
        for rim in rims
        if math.dist(rim.mm, best.mm) <= _ENCLOSING_RADII * rim.radius - best.radius
        and merit(rim) > _OUTER_MERIT * merit(best)
        and (
            rim.share > _WHOLE_RIM
            or (rim.share > _MOST_OF_RIM and rim.contrast > _OUTER_CONTRAST * best.contrast and not usual(best))
        )
    ]
    best = max([best, *around], key=lambda rim: rim.radius * rim.share**_SEEN_POWER)
    if _has_wall_round_it(image, lens, best):
        wider = (_fit_rim(image, (0, 0), lens, _as_pot(best, times)) for times in _WIDER)
        outer = [rim for rim in wider if rim.share >= _LEAST_EXPECTED_RIM and not _has_wall_round_it(image, lens, rim)]
        best = max(outer, key=lambda rim: rim.share, default=best)
    return _as_pot(best)


def _as_pot(rim: Rim, times: float = 1.0) -> Pot:
    return replace(pot_like(rim.mm, 2 * rim.radius * times), height_mm=rim.height_mm)


def _has_wall_round_it(image: Image, lens: Lens, rim: Rim) -> bool:
    """A true rim has felt outside it, which a shadow darkens but does not dye."""
    turn = np.linspace(0, math.tau, _RAYS, endpoint=False)
    rings = np.multiply.outer(_WALL_AND_FELT_RADII, np.column_stack([np.cos(turn), np.sin(turn)])) * rim.radius
    near, far = np.log(sample(image, lens.to_px(rim.mm + rings, rim.height_mm)) + _BLACK_LEVELS)
    tint = near - np.median(far, axis=0)
    return bool((np.ptp(tint, axis=1) > _WALL_TINT).mean() > _WALL_SHARE)


def _circles(image: Image, lens: Lens, length_mm: float) -> list[Pot]:
    """The pots that are worth fitting: each has a circle of edges for its rim."""
    found = []
    for pitch in length_mm * _RADII / _RING_PX[0]:
        like = pot_like((0.0, 0.0), (_RING_PX[0] + _RING_PX[-1]) * pitch)
        field = _directions(image, (0, 0), lens, like, pitch, _SEARCH_PX)
        rings = [(*peak, radius) for radius in _RING_PX for peak in _ring_peaks(field, radius, _PEAKS)]
        tried: list[tuple[float, float, int]] = []
        for score, x, y, radius in sorted(rings, reverse=True):
            fresh = all(math.dist((x, y, radius), other) > _SAME_RING_PX for other in tried)
            if fresh and len(tried) < _MOST_RINGS and math.hypot(x, y) * pitch < _OFF_CENTRE * length_mm:
                tried.append((x, y, radius))
                guess = pot_like((x * pitch, y * pitch), 2 * radius * pitch)
                base = lens.to_mm(lens.to_px(guess.mm, like.height_mm), guess.height_mm)
                found.append((score, replace(guess, mm=(base[0], base[1]))))
    least = _RIVAL_RING * max((score for score, _ in found), default=0)
    return [pot for score, pot in found if score > least]


def find_pot(crop: Image, origin: tuple[int, int], layout: Layout, within_mm: float = NUDGE_MM) -> Pot | None:
    """The known pot near where it was, in a crop whose top-left pixel is `origin`; None if it is hidden or gone."""
    pot, radius = layout.pot, _KNOWN_RING_PX
    pitch = pot.top_mm / 2 / radius
    field = _directions(crop, origin, layout.lens, pot, pitch, radius + round(within_mm / pitch) + _KNOWN_MARGIN_PX)
    guesses = [(pot.mm[0] + x * pitch, pot.mm[1] + y * pitch) for _, x, y in _ring_peaks(field, radius, _PEAKS)]
    rims = [_fit_rim(crop, origin, layout.lens, replace(pot, mm=guess)) for guess in guesses]

    def is_pot(rim: Rim) -> bool:
        if abs(2 * rim.radius / pot.top_mm - 1) >= _SAME_SIZE:
            return False
        if math.dist(rim.mm, pot.mm) < _UNMOVED_MM:
            return rim.share >= _LEAST_EXPECTED_RIM
        return rim.share >= _LEAST_RIM and rim.relief > _LEAST_RELIEF  # a squidger can be the same size, but is flat

    def merit(rim: Rim) -> float:
        return (
            rim.share
            + _RELIEF_BONUS * min(rim.relief / _FULL_RELIEF, 1)
            - _NUDGE_COST * math.dist(rim.mm, pot.mm) / NUDGE_MM
        )

    best = max(filter(is_pot, rims), key=merit, default=None)
    return replace(pot, mm=best.mm) if best else None


def _directions(image: Image, origin: tuple[int, int], lens: Lens, pot: Pot, pitch: float, half: int) -> Image:
    """Edge directions about the pot, as doubled angles so that light on dark and dark on light agree."""
    fine = int(np.clip(round(pitch * lens.px_per_mm(pot.mm)), 1, _MOST_SUPERSAMPLING))
    side = (2 * half + 1) * fine
    ends = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)
    px = lens.to_px(pot.mm + (2 * ends - 1) * (half + 0.5) * pitch, pot.height_mm) - origin
    warp = cv2.getPerspectiveTransform(ends * side - 0.5, px.astype(np.float32))
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    view = cv2.warpPerspective(image, warp, (side, side), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    view = cv2.resize(view, (2 * half + 1, 2 * half + 1), interpolation=cv2.INTER_AREA)
    xx, xy, yy = structure(cv2.GaussianBlur(cv2.LUT(view, LOG), (0, 0), _VIEW_SIGMA_PX))
    energy = xx + yy
    noise = float(np.percentile(energy[::_NOISE_STRIDE_PX, ::_NOISE_STRIDE_PX], _CALM_PERCENTILE))
    faint = _ABOVE_NOISE * noise + _FAINT_SLOPE**2
    field: Image = np.stack([xx - yy, 2 * xy]) / (energy + faint)
    return field


@lru_cache(maxsize=32)
def _ring(radius: int) -> Image:
    half = radius + _RING_MARGIN_PX
    y, x = np.mgrid[-half : half + 1, -half : half + 1]
    ring, angle = np.maximum(_RING_HALF_WIDTH_PX - np.abs(np.hypot(x, y) - radius), 0), 2 * np.arctan2(y, x)
    kernels: Image = np.stack([ring * np.cos(angle), ring * np.sin(angle)]) / ring.sum()
    return kernels.astype(np.float32)


def _ring_scores(field: Image, radius: int) -> Image:
    """For each centre, how well the edges follow a circle of this radius, from -1 to 1."""
    cosine, sine = (cv2.filter2D(field[n], -1, _ring(radius)[n], borderType=cv2.BORDER_CONSTANT) for n in (0, 1))
    scores: Image = cosine + sine
    return scores


def _ring_peaks(field: Image, radius: int, count: int) -> list[tuple[float, float, float]]:
    """The best scores for a circle of this radius, each with its offset from the middle."""
    score, half = _ring_scores(field, radius), field.shape[1] // 2
    peaks = peak_local_max(
        score, min_distance=_PEAKS_APART_PX, threshold_abs=_LEAST_RING, exclude_border=False, num_peaks=count
    )
    return [(float(score[y, x]), float(x - half), float(y - half)) for y, x in peaks]


def _fit_rim(image: Image, origin: tuple[int, int], lens: Lens, pot: Pot) -> Rim:
    """Fits a circle to the sharpest change along each ray, closing in from this guess."""
    angles = np.arange(_RAYS * _STRANDS) * 2 * np.pi / (_RAYS * _STRANDS)
    fine = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    rays = slice(_STRANDS // 2, None, _STRANDS)  # the middle strand of each
    design = np.column_stack([fine[rays], np.ones(_RAYS)])
    centre, radius = np.array(pot.mm), pot.top_mm / 2
    pixel = 1 / lens.px_per_mm(pot.mm)
    tolerance, steps = max(_TOLERANCE * radius, _TOLERANCE_PX * pixel), _RAY_SAMPLES
    for share, closing in _CLOSING:
        reach = share * max(radius, _LEAST_RADIUS_PX * pixel)
        pitch = reach / _REACH_SAMPLES
        mm = centre + fine[:, None] * (radius + steps * pitch)[:, None]
        light = cv2.LUT(sample(image, lens.to_px(mm, pot.height_mm) - origin), LINEAR)
        light = light.reshape(_RAYS, _STRANDS, -1, 3).mean(1)
        sigma = max(_LEAST_SIGMA_SAMPLES, _RAY_SIGMA_PX * pixel / pitch)
        light = cv2.GaussianBlur(light / (light.mean(1, keepdims=True) + BLACK_LIGHT), _RAY_KERNEL, sigma)
        slope = np.sqrt((np.gradient(light, axis=1) ** 2).mean(-1))
        # The inside of the rim is an edge too, so a crest further out is given the benefit of the doubt.
        prior = np.exp(-0.5 * ((steps - _OUTWARD_SAMPLES) / _REACH_SAMPLES) ** 2)
        likely = slope * prior * (slope >= cv2.dilate(slope, np.ones((1, 3), np.uint8)))
        place, height = crests(np.where(np.abs(steps - steps[likely.argmax(1), None]) <= 1, slope, 0))
        found = np.isfinite(place) & (height * pixel / pitch > _LEAST_SLOPE)
        wanted = np.where(found, place + steps[0], 0) * pitch
        cutoff = max(closing * reach, _CUTOFF_TOLERANCES * tolerance)
        change = robust_fit(design[found], wanted[found], cutoff, np.zeros(3), _STAY)
        miss = wanted - design @ change
        centre, radius = centre + change[:2], radius + change[2]
    # A shadow fades out slowly, and a texture changes as much along the circle as across it.
    beyond = slope[np.arange(_RAYS), np.minimum(likely.argmax(1) + _BEYOND_SAMPLES, len(steps) - 1)]
    fitted = replace(pot, mm=(float(centre[0]), float(centre[1])))
    field = _directions(image, origin, lens, fitted, radius / _CHECK_RING_PX, _CHECK_HALF_PX)
    cosine, sine = (sample(part, _CHECK_HALF_PX + fine[rays, None] * _CHECK_RADII_PX) for part in field)
    radial = (cosine * np.cos(2 * angles[rays, None]) + sine * np.sin(2 * angles[rays, None])).max(1)
    agree = found & (np.abs(miss) < tolerance) & (radial > _LEAST_RADIAL) & (height > _LEAST_SHARPNESS * beyond)
    contrast = float(np.median(height)) * _CONTRAST_SHARE * radius / pitch
    within = centre + fine[:, None] * (radius * _RELIEF_RADII)[:, None]
    shade = cv2.LUT(sample(image, lens.to_px(within, pot.height_mm) - origin), LOG)
    shade = shade.reshape(_RELIEF_SECTORS, -1, len(_RELIEF_RADII), 3).mean(1)
    relief = float(np.abs(np.diff(shade, 2, axis=1)).mean())
    return Rim(fitted.mm, float(radius), float(agree.mean()), contrast, pot.height_mm, relief)
