"""Fits the estimators, one after another, to what the reader's own code makes of patches that the network never saw."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable
from random import Random

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from simulator.patches import examples as truth
from simulator.patches.labelled import LabelledPatch
from simulator.patches.scenes import NOT_A_WINK
from tiddlycam.model.lens import Points
from tiddlycam.vision.piles import features, pile
from tiddlycam.vision.piles.estimators import Estimators
from tiddlycam.vision.piles.votes import Candidate, at_the_other_size, candidates

Loss = Callable[..., Tensor]  # of what was said, and the answers
Rows = tuple[NDArray[np.float64 | np.intp | np.bool_], ...]  # the features, and then the answers

_SHAPES = ((), 0.0), ((16,), 1.0), ((32, 32), 1.0), ((32, 32), 0.3)  # hidden layers, and weight decay
_STEPS, _BATCH = 1500, 512
_HELD_BACK = 0.15
_LAMPS = 12000  # each with a cloth and a few discs, for naming colours
_ODD_SETS = 0.3  # how often a disc of no usual colour is made one of the set's


def fit_estimators(patches: list[LabelledPatch], seed: int) -> Estimators:
    """Each is fitted in several shapes, the first of them linear, and the best on examples held back is kept."""
    rng, weights = Random(seed), dict[str, Points]()
    estimators = Estimators(weights)

    def fit(name: str, rows: list[Rows], outputs: int, loss: Loss) -> None:
        arrays = [np.concatenate(column) for column in zip(*rows, strict=True)]
        tried = [_fitted(arrays, hidden, decay, outputs, loss, seed) for hidden, decay in _SHAPES]
        layers, _ = min(tried, key=lambda each: each[1])
        losses = ", ".join(f"{unseen:.4f}" for _, unseen in tried)
        print(f"{name}: {len(arrays[0])} examples; losses on unseen ones {losses}", flush=True)
        weights.update({f"{name} {index}": layer for index, layer in enumerate(layers)})

    fit("name", [_name_rows(rng) for _ in range(_LAMPS)], 5, _name_loss)
    voted = [(each, found) for each in patches if (found := candidates(each.patch))]
    fit("disc", [_disc_rows(*each) for each in voted], 2, _disc_loss)
    real = [(each, discs) for each, found in voted if (discs := pile.real_discs(each.patch, found, estimators))]
    fit("colour", [_colour_rows(rng, *each) for each in real], 1, _colour_loss)
    fit("order", [_order_rows(each, discs) for each, discs in real if pile.neighbours(discs)], 1, _order_loss)
    fits = [(each, pile.fit_discs(each.patch, discs, estimators)) for each, discs in real]
    fit("size", [_size_rows(*each) for each in fits], 1, _size_loss)
    fit("gap", [_gap_rows(each, own) for each, own in fits if own.pairs], 2, _gap_loss)
    fit("stacking", [_stacking_rows(each, own) for each, own in fits if own.pairs], 1, _stacking_loss)
    return estimators


def _name_rows(rng: Random) -> Rows:
    pixels, mat, colours = truth.colour_example(rng)
    return features.name_features(pixels, np.broadcast_to(mat, pixels.shape)), colours


def _name_loss(said: Tensor, colour: Tensor) -> Tensor:
    return functional.cross_entropy(said, colour.long())


def _disc_rows(each: LabelledPatch, found: list[Candidate]) -> Rows:
    """The answer is 0 for a disc that is real at its own size, 1 at the other, and 2 for a ghost."""
    resized = [at_the_other_size(each.patch, one) for one in found]
    own, _ = each.matches(found)
    swapped = np.array([bool(other) and piece < 0 for other, piece in zip(resized, own, strict=True)])
    which, errors = each.matches(
        [other if other and swap else one for one, other, swap in zip(found, resized, swapped, strict=True)]
    )
    answers, possible = np.where(np.array(which) >= 0, swapped, 2), np.array([each is not None for each in resized])
    return features.disc_features(each.patch, found, resized), possible, answers, np.abs(errors)


def _disc_loss(said: Tensor, possible: Tensor, answer: Tensor, error: Tensor) -> Tensor:
    logits = torch.stack([said[:, 0, 0], said[:, 1, 0] - 30 * (1 - possible), torch.zeros_like(error)], 1)
    log_sigma = torch.where(answer == 1, said[:, 1, 1], said[:, 0, 1])
    placing = (error * math.sqrt(3)) * (-log_sigma).exp() + 2 * log_sigma  # a Laplace distribution in the plane
    return functional.cross_entropy(logits, answer.long()) + 0.05 * ((answer < 2) * placing).mean()


def _colour_rows(rng: Random, each: LabelledPatch, discs: list[Candidate]) -> Rows:
    """The set's shades are as a table would have learnt them: in another light, and more or less saturated."""
    pieces, shades = each.example.pieces, each.example.shades.astype(float)
    which = np.array(each.matches(discs)[0])
    colours = pieces[:, truth.COLOUR].astype(int)
    odd = np.flatnonzero((colours == NOT_A_WINK) & (pieces[:, truth.RADIUS] < max(each.example.radii, default=0) + 0.5))
    if len(odd) and (spare := sorted({0, 1, 2, 3} - set(colours))) and rng.random() < _ODD_SETS:
        colours[odd[0]] = rng.choice(spare)
        shades[colours[odd[0]]] = pieces[odd[0], truth.SHADE]
    peak, slip = shades.max(1, keepdims=True), rng.choice((0.04, 0.08, 0.16))
    shades = peak + (shades - peak) * rng.lognormvariate(0, 2 * slip) + rng.gauss(0, slip)
    shades += np.array([[rng.gauss(0, slip) for _ in range(3)] for _ in range(4)])
    return features.colour_features(each.patch, discs, shades)[which >= 0], colours[which[which >= 0]]


def _colour_loss(said: Tensor, colour: Tensor) -> Tensor:
    return functional.cross_entropy(functional.pad(said[..., 0], (0, 1)), colour.long())


def _order_rows(each: LabelledPatch, discs: list[Candidate]) -> Rows:
    which, pairs = np.array(each.matches(discs)[0]), pile.neighbours(discs)
    first, second = which[np.array(pairs)].T
    cases, _ = pile.order_cases(each.patch, discs, pairs)
    told = (first >= 0) & (second >= 0)
    told[told] = each.example.gaps[first[told], second[told]] < 0
    return cases[told], (first > second)[told]


def _order_loss(said: Tensor, first_on_top: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(said[:, 0, 0] - said[:, 1, 0], first_on_top)


def _size_rows(each: LabelledPatch, fit: pile.PatchFit) -> Rows:
    which = np.array(each.matches(fit.voted)[0])
    radii = np.array([one.radius for one in fit.fitted])[which >= 0]
    return fit.size_evidence()[which >= 0], each.example.pieces[which[which >= 0], truth.RADIUS] - radii


def _size_loss(said: Tensor, extra: Tensor) -> Tensor:
    return (said[:, 0] - extra).abs().mean()


def _true_pairs(each: LabelledPatch, fit: pile.PatchFit) -> tuple[Points, Points]:
    """Each pair's true gap, or NaN if either disc is a ghost, and whether it is the right way up."""
    upper, lower = np.array(each.matches(fit.voted)[0])[np.array([(pair.upper, pair.lower) for pair in fit.pairs])].T
    return np.pad(each.example.gaps, (0, 1), constant_values=np.nan)[upper, lower], upper > lower


def _stacking_rows(each: LabelledPatch, fit: pile.PatchFit) -> Rows:
    (gaps, right), evidence = _true_pairs(each, fit), fit.stacking_evidence()
    return evidence[gaps < 0], evidence[gaps < 0, 0], right[gaps < 0]


def _stacking_loss(said: Tensor, logit: Tensor, right: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logit + said[:, 0], right)


def _gap_rows(each: LabelledPatch, fit: pile.PatchFit) -> Rows:
    (measured, evidence), gaps = fit.gap_evidence(), _true_pairs(each, fit)[0]
    return evidence[np.isfinite(gaps)], measured[np.isfinite(gaps)], gaps[np.isfinite(gaps)]


def _gap_loss(said: Tensor, measured: Tensor, true: Tensor) -> Tensor:
    """The likelihood of the gap, and of its sign, which is what decides a squop."""
    gap, scale = measured + said[:, 0], said[:, 1].exp()
    miss = (true - gap) / scale
    size = miss + 2 * functional.softplus(-miss) + said[:, 1]
    return 0.15 * size.mean() + functional.binary_cross_entropy_with_logits(-gap / scale, (true < 0).float())


def _fitted(
    arrays: list[Points], hidden: tuple[int, ...], decay: float, outputs: int, loss: Loss, seed: int
) -> tuple[list[Points], float]:
    """`arrays` are the features and then the answers. Gives the layers, and the loss on examples held back."""
    torch.manual_seed(seed)
    inputs, *answers = (torch.tensor(array, dtype=torch.float32) for array in arrays)
    mean, spread = inputs.flatten(0, -2).mean(0), inputs.flatten(0, -2).std(0) + 1e-3
    inputs, taught = (inputs - mean) / spread, round(len(inputs) * (1 - _HELD_BACK))
    layers = [nn.Linear(*sides) for sides in itertools.pairwise((len(mean), *hidden, outputs))]
    net = nn.Sequential(*[part for layer in layers for part in (nn.ReLU(), layer)][1:])
    optimiser = torch.optim.AdamW(net.parameters(), weight_decay=decay, fused=True)
    for step in range(_STEPS):
        rows = torch.randint(taught, (_BATCH,))
        optimiser.param_groups[0]["lr"] = 0.008 * (1 - step / _STEPS)
        optimiser.zero_grad()
        loss(net(inputs[rows]), *(answer[rows] for answer in answers)).backward()
        optimiser.step()
    with torch.no_grad():
        unseen = loss(net(inputs[taught:]), *(answer[taught:] for answer in answers)).item()
        layers[0].weight /= spread
        layers[0].bias -= layers[0].weight @ mean
        return [torch.vstack([layer.weight.T, layer.bias]).numpy() for layer in layers], unseen
