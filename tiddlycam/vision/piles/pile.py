"""Reads one patch: votes, then which candidates are real, their order, the layered fit, and the gaps."""

from __future__ import annotations

import graphlib
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tiddlycam.model.lens import Points
from tiddlycam.model.reading import Overlap
from tiddlycam.vision.piles import features, junction, layers
from tiddlycam.vision.piles.estimators import LOGISTIC_SIGMA, Estimators, logistic
from tiddlycam.vision.piles.patch import RectifiedPatch
from tiddlycam.vision.piles.votes import Candidate, at_the_other_size, candidates, from_cells

LIKELY = 0.3  # a candidate with a smaller chance is dropped
NEARLY_BURIED = 0.25  # of a face in view
NEAR_MM = 2.0  # rims any farther apart are no pair
_NEIGHBOUR_MM = 3.5  # discs this near are fitted together
_PLAIN_OVERLAP_MM = 0.5  # a shallower one says nothing of other pairs' order
_PLAIN_ORDER = 5.0  # log-odds
_SIZE_IN_DOUBT = -1.5  # log-odds of the other size, from which a disc is drawn at both
_SIZE_PER_MISFIT = 0.27  # log-odds for each unit of asinh(misfit): a logistic regression on simulated piles
_MOST_FITTED = 26  # the votes alone place the discs of a larger pile
_SUREST = 0.9995  # no simulator can vouch for more

_KNOWN_ODDS = 30.0  # how much likelier a disc is for lying just where one lay before
_STILL_MM = 1.0  # and how near that must be, beside its own error
_STILL_SIGMAS = 2  # how many of those errors
_LEAST_COLOUR_CHANCE = 0.1  # that it has the known wink's colour, or no wink's
_MOST_BARE = 0.12  # the share of a known wink's place that may show the mat
_LEAST_SLIVER = 1.2  # cells of its colour, for it to count as seen
_SLIVER_CELL_CHANCE = 0.3  # of that colour, for a cell to count
_SLIVER_SHARE = 0.15  # of a face: about a dozen cells, which noise or print can happen to resemble
_SLIVER_CHANCE = 0.9  # the most, from so little
_SLIVER_SIGMA_MM = 1.0
_OWN_DISC_CHANCE = 0.95  # a candidate this likely is never taken for part of a known wink


@dataclass(frozen=True)
class KnownDisc:
    """Where an earlier reading had a wink, in a patch's terms."""

    index: int
    centre: complex
    colour: int
    size: int


@dataclass(frozen=True, eq=False)
class PairEvidence:
    upper: int
    lower: int
    logit: float  # that it is this way up
    case: Points  # the order features, from the upper one's side
    looked_mm: float  # the gap, as the pair network has it
    redrawn: tuple[float, float] = (0.0, 0.0)  # how much worse luma and chroma fit the other way up


@dataclass(frozen=True, eq=False)
class PatchFit:
    """The discs of a patch before and after the layered fit, and what the last estimators are told of them."""

    patch: RectifiedPatch
    voted: list[Candidate]
    fitted: list[Candidate]
    blurs: list[float]  # of each disc's pile
    pairs: list[PairEvidence]

    def size_evidence(self) -> Points:
        return np.array(
            [features.size_features(self.patch, *one) for one in zip(self.voted, self.fitted, self.blurs, strict=True)]
        )

    def gap_evidence(self) -> tuple[Points, Points]:
        """Each pair's gap as measured, and its features."""
        gaps, rows = [], []
        for pair in self.pairs:
            voted, fitted = ((discs[pair.upper], discs[pair.lower]) for discs in (self.voted, self.fitted))
            gaps.append(features.plan_gap(self.patch, *fitted))
            rows.append(features.gap_features(self.patch, voted, fitted, pair.case, pair.looked_mm))
        return np.array(gaps), np.array(rows)

    def stacking_evidence(self) -> Points:
        logits = np.zeros((len(self.fitted),) * 2)
        for pair in self.pairs:
            if features.apparent_gap(self.fitted[pair.upper], self.fitted[pair.lower]) < -_PLAIN_OVERLAP_MM:
                logits[pair.upper, pair.lower], logits[pair.lower, pair.upper] = pair.logit, -pair.logit
        rows = np.array([features.stacking_features(self.fitted, logits, p.upper, p.lower) for p in self.pairs])
        redrawn = np.arcsinh([pair.redrawn for pair in self.pairs])
        return np.column_stack([[pair.logit for pair in self.pairs], rows, redrawn])

    def discs(self, estimators: Estimators) -> list[Candidate]:
        """Each with its own radius."""
        extras = estimators.size(self.size_evidence()).tolist() if self.fitted else []
        return [replace(one, radius=one.radius + extra) for one, extra in zip(self.fitted, extras, strict=True)]

    def overlaps(self, estimators: Estimators) -> list[Overlap]:
        """In the network's millimetres."""
        if not self.pairs:
            return []
        gaps, evidence = self.gap_evidence()
        corrections, sigmas = estimators.gap(evidence)
        gaps += corrections
        logits = np.array([-gaps / sigmas * LOGISTIC_SIGMA, estimators.stacking(self.stacking_evidence())])
        told = np.vstack([gaps, sigmas, logistic(logits).clip(1 - _SUREST, _SUREST)]).T.tolist()
        return [
            Overlap(pair.upper, pair.lower, gap, sigma, chance, order)
            if order >= 0.5
            else Overlap(pair.lower, pair.upper, gap, sigma, chance, 1 - order)
            for pair, (gap, sigma, chance, order) in zip(self.pairs, told, strict=True)
            if gap < NEAR_MM
        ]


def fit_patch(patch: RectifiedPatch, estimators: Estimators, known: Sequence[KnownDisc] = ()) -> PatchFit:
    """`known` helps a wink to be found, and has no say in gaps or order."""
    return fit_discs(patch, real_discs(patch, candidates(patch), estimators, known), estimators)


def real_discs(
    patch: RectifiedPatch, found: list[Candidate], estimators: Estimators, known: Sequence[KnownDisc] = ()
) -> list[Candidate]:
    found = found and _judged(patch, found, estimators)
    lost = [disc for disc in known if not _recognised(disc, found)]
    for disc in lost:
        found = _with_sliver(patch, disc, found)
    return [one for one in found if one.chance > LIKELY]


def _judged(patch: RectifiedPatch, found: list[Candidate], estimators: Estimators) -> list[Candidate]:
    """Each at its likelier size. A nearly buried one of the wrong size is in the wrong place too, so is a ghost."""
    resized = [at_the_other_size(patch, one) for one in found]
    possible = [(True, each is not None) for each in resized]
    chances, sigmas = estimators.disc(features.disc_features(patch, found, resized), possible)
    pixels = np.array([one.pixel for one in found])
    names = estimators.name(features.name_features(pixels, np.broadcast_to(patch.mat, pixels.shape)))
    judged = []
    for one, other, (own, others), sigma, name in zip(found, resized, chances.tolist(), sigmas, names, strict=True):
        chance = max(own, others) if one.visible < NEARLY_BURIED else own + others
        chance = min(chance, _SLIVER_CHANCE if one.visible < _SLIVER_SHARE else _SUREST)
        likelier = other if other and others > own else one
        doubt = math.log(min(own, others) / max(own, others)) if others else -math.inf
        judged.append(
            replace(likelier, other_size=doubt, chance=chance, sigma=float(sigma[int(others > own)]), names=name)
        )
    return judged


def neighbours(discs: list[Candidate]) -> list[tuple[int, int]]:
    return [
        (i, j)
        for (i, one), (j, other) in itertools.combinations(enumerate(discs), 2)
        if abs(one.centre - other.centre) < one.due + other.due + _NEIGHBOUR_MM
    ]


def fit_discs(patch: RectifiedPatch, discs: list[Candidate], estimators: Estimators) -> PatchFit:
    discs = list(discs)
    pairs, fitted, blurs = _ordered_pairs(patch, discs, estimators), list(discs), [patch.blur_mm] * len(discs)
    pile_of = list(range(len(discs)))
    for pair in pairs:
        pile_of = [pile_of[pair.upper] if pile == pile_of[pair.lower] else pile for pile in pile_of]
    order = _top_first(discs, pairs)
    piles = [[index for index in order if pile_of[index] == pile] for pile in set(pile_of)]
    if piles := [members for members in piles if len(members) <= _MOST_FITTED]:
        samples = layers.pixel_samples(patch)
    for members in piles:
        fits, blur = layers.fitted(samples, [discs[index] for index in members], patch.blur_mm)
        for layer, index in enumerate(members):
            if discs[index].known is None and discs[index].other_size > _SIZE_IN_DOUBT:
                discs[index], fits = _at_the_better_size(patch, samples, discs[index], fits, blur, layer)
        for index, one in zip(members, fits, strict=True):
            fitted[index], blurs[index] = one, blur
        for n, pair in enumerate(pairs):
            if pair.upper in members and _is_worth_redrawing(pair, fitted):
                upper, lower = members.index(pair.upper), members.index(pair.lower)
                pairs[n] = replace(pair, redrawn=layers.cost_of_turning_over(samples, fits, blur, upper, lower))
    return PatchFit(patch, discs, fitted, blurs, pairs)


def _at_the_better_size(
    patch: RectifiedPatch, samples: layers.PixelSamples, one: Candidate, fits: list[Candidate], blur: float, layer: int
) -> tuple[Candidate, list[Candidate]]:
    """One disc of a pile as voted, and the whole pile as fitted."""
    if (other := at_the_other_size(patch, one)) is None:
        return one, fits
    refits = fits
    for _ in range(2):  # the votes say little of where it lies at the other size, and one fit cannot move it far
        refits, _ = layers.fitted(samples, [*refits[:layer], other, *refits[layer + 1 :]], blur)
        other = replace(other, centre=refits[layer].centre)
    circle = (fits[layer].centre + refits[layer].centre) / 2, patch.radii[-1] + _NEIGHBOUR_MM
    gain = layers.misfit(samples, fits, blur, *circle) - layers.misfit(samples, refits, blur, *circle)
    return (other, refits) if one.other_size + _SIZE_PER_MISFIT * math.asinh(gain) > 0 else (one, fits)


def _is_worth_redrawing(pair: PairEvidence, discs: list[Candidate]) -> bool:
    return pair.logit < _PLAIN_ORDER and features.apparent_gap(discs[pair.upper], discs[pair.lower]) < _PLAIN_OVERLAP_MM


def order_cases(patch: RectifiedPatch, discs: list[Candidate], pairs: list[tuple[int, int]]) -> tuple[Points, Points]:
    """Each pair's order features, and its gap as the pair network has it."""
    both = [(discs[i], discs[j]) for i, j in pairs]
    looks = junction.look(patch, both)
    cases = [features.order_features(patch, *pair, own) for pair, own in zip(both, looks, strict=True)]
    return np.array(cases), looks[..., junction.GAP].mean(1)


def _ordered_pairs(patch: RectifiedPatch, discs: list[Candidate], estimators: Estimators) -> list[PairEvidence]:
    pairs = neighbours(discs)
    if not pairs:
        return []
    cases, gaps = order_cases(patch, discs, pairs)
    return [
        PairEvidence(i, j, logit, case[0], gap) if logit >= 0 else PairEvidence(j, i, -logit, case[1], gap)
        for (i, j), logit, case, gap in zip(pairs, estimators.order(cases).tolist(), cases, gaps, strict=True)
    ]


def _top_first(discs: list[Candidate], pairs: list[PairEvidence]) -> list[int]:
    """Where the pairs go round in a circle, the least sure gives way."""
    sureness = {(pair.upper, pair.lower): pair.logit for pair in pairs}
    while True:
        above = {index: [upper for upper, lower in sureness if lower == index] for index in range(len(discs))}
        try:
            return list(graphlib.TopologicalSorter(above).static_order())
        except graphlib.CycleError as fault:
            del sureness[min(itertools.pairwise(fault.args[1]), key=sureness.__getitem__)]


def _recognised(disc: KnownDisc, found: list[Candidate]) -> bool:
    """Marks the candidate that is this wink, if it has not moved."""
    for index, one in enumerate(found):
        alike = one.size == disc.size and one.kinds[disc.colour] + one.kinds[-1] > _LEAST_COLOUR_CHANCE
        if alike and one.known is None and abs(one.centre - disc.centre) < _STILL_MM + _STILL_SIGMAS * one.sigma:
            odds = _KNOWN_ODDS * one.chance
            found[index] = replace(one, known=disc.index, chance=min(odds / (odds + 1 - one.chance), _SUREST))
            return found[index].chance > LIKELY
    return False


def _with_sliver(patch: RectifiedPatch, disc: KnownDisc, found: list[Candidate]) -> list[Candidate]:
    """A known wink that is now too well covered to vote is still there, if a little of its colour is."""
    radius = patch.radii[disc.size]
    depth = radius - abs(patch.cells.ravel() - disc.centre)
    place = (depth > 0) & patch.cells_seen.ravel()
    face = place & (depth > _STILL_MM)
    if not face.any() or patch.kinds[-1].ravel()[face].mean() > _MOST_BARE:
        return found
    doubtful = [
        one
        for one in found
        if one.chance < _OWN_DISC_CHANCE and one.known is None and (depth[one.cells] > -_STILL_MM).all()
    ]
    others = [one for one in found if one not in doubtful]
    for one in others:
        if one.chance > LIKELY and one.kinds[disc.colour] > 0.5:
            place &= abs(patch.cells.ravel() - one.centre) > one.due + one.swell + _STILL_MM
    own = patch.kinds[disc.colour].ravel() * place
    cells = np.flatnonzero(own > _SLIVER_CELL_CHANCE)
    if own[cells].sum() < _LEAST_SLIVER:
        return found
    votes = np.repeat([[disc.centre.real], [disc.centre.imag], [radius]], len(cells), 1)
    sliver = from_cells(patch, cells, votes, own[cells].astype(float))
    sliver = replace(sliver, size=disc.size, chance=_SLIVER_CHANCE, sigma=_SLIVER_SIGMA_MM, known=disc.index)
    return [*others, *(one for one in doubtful if one.kinds[disc.colour] <= 0.5), sliver]
