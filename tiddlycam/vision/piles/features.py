"""What the estimators are told about a disc, its colour and a pair. Any change here needs them fitted again."""

from __future__ import annotations

import math

import numpy as np

from tiddlycam.model.lens import Points
from tiddlycam.vision.inference import Floats
from tiddlycam.vision.piles import junction
from tiddlycam.vision.piles.network import log_shade
from tiddlycam.vision.piles.patch import RectifiedPatch
from tiddlycam.vision.piles.votes import Candidate

_WAYS = np.exp(1j * np.linspace(0, 2 * np.pi, 32, endpoint=False))
_ARC = np.linspace(-1, 1, 7)
_INSET_MM = 0.4  # the network marks a rim just inside its outline
_CLEAR_MM = 1.0  # a place this far from an outline is plainly on one side of it
_FAR_MM = 12.0  # a rival any farther off is no rival
_TINY = 1e-3  # a floor under a chance, for its logarithm
_ALIKE_CHANCE = 0.3  # of sharing a colour, for two discs to count as alike
_SAME_WAY_SHARE = 0.8  # of a radius; roughly the cosine between two rims that run together
_FAINT_RIM = 0.25  # a strength from 0 to 1, below which a rim is missing
_SCATTER_FLOOR_MM = 0.05  # for its logarithm
_TINT_FLOOR = 0.05  # in logarithms of shades; a grey has no hue to compare
_ARC_SHARE = 0.85  # of a rim's arc within another disc; its ends show neither on top
_LEAST_ARC_RADIANS = 0.15  # to each side, for rims that hardly cross
_WIDE_GAP_MM = 4  # the scale of the coarser of a gap's two features


def disc_features(patch: RectifiedPatch, found: list[Candidate], resized: list[Candidate | None]) -> Points:
    """(discs, 2, features): the case for each at its own size and at the other, each with the other's beside it."""
    others = [(index, one) for index, one in enumerate(resized) if one]
    rows = _disc_cases(patch, found, [*enumerate(found), *others])
    own, other = rows[: len(found)], rows[: len(found)].copy()
    other[[index for index, _ in others]] = rows[len(found) :]
    return np.stack([np.hstack([own, other - own]), np.hstack([other, own - other])], 1)


def _disc_cases(patch: RectifiedPatch, found: list[Candidate], cases: list[tuple[int, Candidate]]) -> Points:
    """For each disc in place of one of those `found`: its votes, its face and rim, and what a rival explains."""
    centres, radii = np.array([one.centre for one in found]), np.array([one.due + one.swell for one in found])
    kinds, votes = np.array([one.kinds for one in found]), np.array([len(one.cells) for one in found])
    cells, seen, bare = patch.cells.ravel(), patch.cells_seen.ravel(), patch.kinds[-1].ravel()
    owner = np.full(len(cells), -1)
    for index, one in enumerate(found):
        owner[one.cells] = index
    rims = np.array([one.centre + _WAYS * (one.reach(_WAYS) - _INSET_MM) for _, one in cases])
    strengths, rims_seen = patch.rim_along(rims, _WAYS)
    rows = []
    for (index, one), rim, strength, rim_seen in zip(cases, rims, strengths, rims_seen, strict=True):
        radius, away = one.due + one.swell, abs(cells - one.centre)
        others, stronger = np.arange(len(found)) != index, np.arange(len(found)) < index
        alike = np.append((kinds @ one.kinds > _ALIKE_CHANCE) & others, False)
        face = np.flatnonzero(seen & (away < radius - _CLEAR_MM / 2))
        whole = np.pi * (radius - _CLEAR_MM / 2) ** 2 / abs(cells[1] - cells[0]) ** 2
        alike, under_alike = alike[:-1], alike[owner[face]]
        depth = radii[:, None] - _INSET_MM - abs(rim - centres[:, None])
        covered, on_alike = (depth[others] > -_CLEAR_MM).any(0), (depth[alike] > _CLEAR_MM).any(0)
        same_way = ((rim - centres[:, None]) * _WAYS.conj()).real > _SAME_WAY_SHARE * radii[:, None]
        shared = ((abs(depth) < _CLEAR_MM) & same_way)[stronger].any(0)
        edge = strength.clip(0)
        outside = (abs(cells[one.cells] - centres[stronger & alike, None]) > radii[stronger & alike, None]).all(0)
        apart = np.minimum(np.hypot(abs(centres - one.centre), radii - radius), _FAR_MM)
        # Its colour that no stronger disc accounts for, within its outline and just beyond.
        spare = patch.kinds[one.kinds.argmax()].ravel() * ((owner < 0) | (owner >= index)) * seen
        beyond = (away > radius + _CLEAR_MM / 2) & (away < radius + _FAR_MM / 2)
        rivals: list[float] = []
        for among in (stronger & alike, ~stronger & alike, stronger & ~alike):
            rival = int(np.where(among, apart, np.inf).argmin())
            told = apart[rival], math.log(votes[rival] / votes[index]), found[rival].spread, radii[rival] - radius
            rivals += told if among[rival] and apart[rival] < _FAR_MM else (_FAR_MM, 0, 0, 0)
        rows.append(
            (
                *(
                    math.log(len(one.cells)),
                    one.visible,
                    math.log(one.spread),
                    math.log(one.scatter + _SCATTER_FLOOR_MM),
                ),
                *(one.radius - one.due, math.log1p(spare[face].sum()), math.log1p(spare[beyond].sum())),
                *(abs(one.radius - one.due), one.due, one.size is None, bool(patch.radii), abs(one.oval), one.height),
                *(bare[one.cells].mean(), one.kinds.max(), one.kinds[-1], patch.blur_mm, abs(patch.slant)),
                *(len(face) / whole, math.sqrt(bare[face].sum() / whole), under_alike.sum() / whole),
                *((owner[face] < 0).sum() / whole, math.log1p(outside.sum()), rim_seen.mean()),
                *(edge.mean(), math.sqrt((edge * ~shared).mean()), (edge * on_alike).mean(), on_alike.mean()),
                *((rim_seen & ~covered & (edge < _FAINT_RIM)).mean(), (rim_seen & ~covered).mean(), shared.mean()),
                *rivals,
            )
        )
    return np.array(rows, float)


def name_features(pixels: Points | Floats, mats: Points | Floats) -> Points:
    """(discs, features), for B, G, R of shape (discs, 3). The mat is the only clue to the lamp's colour."""
    shade, level = log_shade(pixels, mats), log_shade(pixels, 255)
    return np.hstack([pixels / 255, mats / 255, shade, _tint(shade), _tint(level), _tint(log_shade(mats, 255))])


def colour_features(patch: RectifiedPatch, found: list[Candidate], shades: Points) -> Points:
    """(discs, 4, features): each disc against each of the set's `shades` (4, 3), which are logarithms."""
    about = np.array([(one.visible, abs(one.radius - one.due), math.log(one.spread), one.height) for one in found])
    tints = _tint(shades)
    strengths = np.linalg.norm(tints, axis=1) + _TINT_FLOOR
    columns = [strengths, *about.T[..., None]]
    for chances in ([one.kinds for one in found], [one.names for one in found]):
        logs = np.log(np.add(chances, _TINY))
        columns += [logs[:, :-1], logs[:, -1:]]
    for own in (np.array([one.shade for one in found]), log_shade([one.pixel for one in found], patch.mat)):
        tint = _tint(own)[:, None]
        strength = np.linalg.norm(tint, axis=2) + _TINT_FLOOR
        columns += [np.log(np.linalg.norm(tint - tints, axis=2) + _TINT_FLOOR), (own[:, None] - shades).mean(2)]
        columns += [np.arccos((tint * tints).sum(2) / strength / strengths), np.log(strength / strengths)]
    return np.stack(np.broadcast_arrays(*columns), -1)


def size_features(patch: RectifiedPatch, voted: Candidate, fitted: Candidate, blur_mm: float) -> Points:
    """Blur, shadows and sharpening bias a fitted radius, each according to the wink's colour."""
    shade = log_shade(voted.pixel, patch.mat)
    about = voted.radius - fitted.radius, fitted.due - fitted.radius, bool(patch.radii), voted.visible, voted.sigma
    return np.array([*about, blur_mm, abs(patch.slant), voted.height, voted.swell, voted.due, *shade, shade.std()])


def stacking_features(fitted: list[Candidate], logits: Points, upper: int, lower: int) -> Points:
    """A second look at a pair's order. `logits` (discs, discs) say that one is on another, and are 0 where apart."""
    over = logits.clip(0)
    through = [np.minimum(over[one], over[:, other]).max() for one, other in ((upper, lower), (lower, upper))]
    way, row = _way(fitted[upper], fitted[lower]), [logits[upper, lower], *through]
    for index in (upper, lower):
        one, rest = fitted[index], np.delete(np.tanh(logits[index] / 2), [upper, lower])
        row += [rest.clip(0).sum(), rest.clip(None, 0).sum(), one.height, one.visible, math.log(one.sigma)]
        row += [(one.oval.conjugate() * way * way).real, one.radius - one.due]
    depth = math.sqrt(max(-apparent_gap(fitted[upper], fitted[lower]), 0))
    return np.array([*row, depth, fitted[upper].kinds @ fitted[lower].kinds])


def apparent_gap(one: Candidate, other: Candidate) -> float:
    """Between the outlines, in the picture."""
    way = _way(one, other)
    return float(abs(other.centre - one.centre) - one.reach(way) - other.reach(way))


def order_features(patch: RectifiedPatch, one: Candidate, other: Candidate, looks: Points) -> Points:
    """(2, features): the case for each being the upper one. `looks` are the pair network's, from each side."""
    depth, alike = -apparent_gap(one, other), one.kinds @ other.kinds
    both = (math.copysign(math.sqrt(abs(depth)), depth), alike, patch.blur_mm, abs(patch.slant))
    looked = (math.tanh(looks[:, junction.GAP].mean() / _WIDE_GAP_MM), looks[:, junction.LOG_SCALE].mean())
    first, second = (
        (*_claim(patch, *discs), look[junction.ON_TOP], *look[junction.FIRST_HEIGHT :])
        for discs, look in zip(((one, other), (other, one)), looks, strict=True)
    )
    return np.array([(*both, *looked, *first, *second), (*both, *looked, *second, *first)])


def _claim(patch: RectifiedPatch, one: Candidate, other: Candidate) -> tuple[float, ...]:
    """What shows of `one` where it meets `other`."""
    way, apart, reach = _way(one, other), abs(other.centre - one.centre) + 1e-6, other.due + other.swell
    within = (apart**2 + one.due**2 - reach**2) / (2 * apart * one.due)
    ways = way * np.exp(1j * _ARC * max(_ARC_SHARE * math.acos(min(max(within, -1), 1)), _LEAST_ARC_RADIANS))
    rim = patch.rim_along(one.centre + ways * (one.reach(ways) - _INSET_MM), ways)[0]
    sunk = reach - abs(patch.cells.ravel()[one.cells] - other.centre)
    return (
        *(
            rim.mean(),
            rim.max(),
            rim[len(rim) // 2],
            math.log1p((sunk > 0).sum()),
            math.log1p((sunk > _CLEAR_MM).sum()),
        ),
        *(one.height, one.visible, math.log(one.sigma), one.due, (patch.slant * way.conjugate()).real),
        *(one.swell, (one.oval.conjugate() * way * way).real),
    )


def plan_gap(patch: RectifiedPatch, one: Candidate, other: Candidate) -> float:
    """Between two flat winks of the set's sizes, with parallax taken out."""
    return abs(other.centre - one.centre - patch.slant * (other.height - one.height)) - one.due - other.due


def gap_features(
    patch: RectifiedPatch,
    voted: tuple[Candidate, Candidate],
    fitted: tuple[Candidate, Candidate],
    order: Points,
    looked_mm: float,
) -> Points:
    """For a pair as the votes and the layered fit have it, the likelier upper one first.

    `order` is its case, and `looked_mm` the pair network's gap.
    """
    gap = plan_gap(patch, *fitted)
    return np.array(
        [
            *(math.tanh(gap), math.tanh(gap / _WIDE_GAP_MM), plan_gap(patch, *voted) - gap),
            *(math.tanh(looked_mm), looked_mm - gap, abs(looked_mm - gap)),
            *(apparent_gap(*fitted) - gap, apparent_gap(*voted) - gap, bool(patch.radii), *order),
            *(one.radius - one.due for one in (*voted, *fitted)),
            *(abs(one.centre - moved.centre) for one, moved in zip(voted, fitted, strict=True)),
        ]
    )


def _tint(logs: Points | Floats) -> Points:
    return np.asarray(logs - logs.mean(-1, keepdims=True))


def _way(one: Candidate, other: Candidate) -> complex:
    offset = other.centre - one.centre
    return offset / abs(offset) if offset else 1 + 0j
