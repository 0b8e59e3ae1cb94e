"""Linear least squares that passes over stray measurements."""

from __future__ import annotations

import numpy as np
from scipy.optimize import least_squares

from tiddlycam.model.lens import Points

_MOST_STEPS = 6
_SETTLED = 1e-2  # the share by which a step must lower the cost to be worth another
_FIRST_STEP_CUTOFFS = 100  # as good as no limit


def robust_fit(design: Points, wanted: Points, cutoff: float, start: Points, prior: tuple[Points, Points]) -> Points:
    """The x for which `design @ x` is nearest `wanted`, by Tukey's biweight: a miss beyond `cutoff` has no say.

    `prior` is each unknown's usual value and its weight, in the units of `wanted` for one unit of the unknown.
    """
    usual, weights = prior
    matrix, target = np.vstack([design, np.diag(weights)]), np.concatenate([wanted, weights * usual])
    measured = np.arange(len(target)) < len(wanted)

    def biweight(squares: Points) -> Points:
        left = np.where(measured, np.maximum(1 - squares / cutoff**2, 0), 1)
        return np.stack([np.where(measured, cutoff**2 / 3 * (1 - left**3), squares), left**2, np.zeros_like(left)])

    # Measured from the start, in units that let the first step go as far as it likes.
    missing, reach = target - matrix @ start, _FIRST_STEP_CUTOFFS * cutoff / np.abs(matrix).max(0)
    fit = least_squares(
        lambda x: matrix @ x - missing,
        np.zeros(len(start)),
        lambda _: matrix.copy(),
        loss=biweight,
        x_scale=reach,
        ftol=_SETTLED,
        max_nfev=_MOST_STEPS,
    )
    found: Points = start + fit.x
    return found
