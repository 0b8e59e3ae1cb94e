"""Small perceptrons that estimate chances, sizes and gaps from features. `simulator.training` fits them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from tiddlycam.model.lens import Points
from tiddlycam.vision.inference import WEIGHTS

LOGISTIC_SIGMA = np.pi / np.sqrt(3)  # the standard deviation of a logistic distribution of scale 1
MOST_LOG_ODDS = 30  # keeps an exponential finite
_CENTRE_LOG_SIGMAS = -3, 1  # the limits of a centre's error, in logarithms of millimetres
_GAP_LOG_SCALES = -4, 1.5  # and of a gap's


@dataclass(frozen=True, eq=False)
class Estimators:
    weights: Mapping[str, Points]  # "disc 0", "disc 1" and so on: a layer's matrix, whose last row is its bias

    def disc(self, features: Points, possible: ArrayLike) -> tuple[Points, Points]:
        """(discs, 2): the chance that each candidate is a disc of each size, and the deviation of its centre if so."""
        said = self._run("disc", features)
        return _one_or_none(said[..., 0], possible), np.exp(said[..., 1].clip(*_CENTRE_LOG_SIGMAS))

    def colour(self, features: Points, possible: ArrayLike) -> Points:
        """(discs, 4): the chance of each colour. What is left over is the chance that it is no wink of this set."""
        return _one_or_none(self._run("colour", features)[..., 0], possible)

    def name(self, features: Points) -> Points:
        """(discs, 5): the chances of blue, green, red, yellow and no wink's colour."""
        said = self._run("name", features)
        odds = np.exp(said - said.max(1, keepdims=True))
        return np.asarray(odds / odds.sum(1, keepdims=True))

    def size(self, features: Points) -> Points:
        """What to add to each fitted radius."""
        return self._run("size", features)[:, 0]

    def order(self, features: Points) -> Points:
        """The log-odds that the first of each pair is the upper one, if they overlap."""
        said = self._run("order", features)[..., 0]
        return np.asarray(said[:, 0] - said[:, 1])

    def stacking(self, features: Points) -> Points:
        """The same, given the rest of the pile. The first feature is the pair's own log-odds."""
        return np.asarray(features[:, 0] + self._run("stacking", features)[:, 0])

    def gap(self, features: Points) -> tuple[Points, Points]:
        """What to add to each measured gap, and the standard deviation of the result, whose errors are logistic."""
        said = self._run("gap", features)
        return said[:, 0], np.exp(said[:, 1].clip(*_GAP_LOG_SCALES)) * LOGISTIC_SIGMA

    def _run(self, name: str, values: Points) -> Points:
        layer = 0
        while (matrix := self.weights.get(f"{name} {layer}")) is not None:
            values = (np.maximum(values, 0) if layer else values) @ matrix[:-1] + matrix[-1]
            layer += 1
        return values


@cache
def shipped() -> Estimators:
    with (WEIGHTS / "estimators.npz").open("rb") as file:
        return Estimators(dict(np.load(file)))


def _one_or_none(logits: Points, possible: ArrayLike) -> Points:
    odds = np.exp(logits.clip(-MOST_LOG_ODDS, MOST_LOG_ODDS)) * possible
    return np.asarray(odds / (1 + odds.sum(1, keepdims=True)))


def logistic(logit: ArrayLike) -> Points:
    return np.asarray(0.5 + 0.5 * np.tanh(np.divide(logit, 2)))
