"""An example as the reader sees it, and which of its pieces each of the reader's candidates is."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from simulator.patches import examples as truth
from simulator.patches.examples import PileExample
from tiddlycam.vision.piles.network import PX_PER_MM
from tiddlycam.vision.piles.patch import RectifiedPatch
from tiddlycam.vision.piles.view import edge_blur
from tiddlycam.vision.piles.votes import Candidate

_SAME_DISC_MM = 2.8
_SAME_RADIUS_MM = 1.4


@dataclass(frozen=True, eq=False)
class LabelledPatch:
    example: PileExample
    patch: RectifiedPatch

    def matches(self, found: list[Candidate]) -> tuple[list[int], list[complex]]:
        """For each candidate, the piece that it is or -1, and how far out it is."""
        pieces, shown = self.example.pieces, self.example.owner.ravel()
        centres = pieces[:, truth.X] + 1j * pieces[:, truth.Y] + self.patch.cells.mean()
        which, errors = [], []
        for one in found:
            apart = abs(centres - one.centre)
            fits = (apart < _SAME_DISC_MM) & (abs(pieces[:, truth.RADIUS] - one.due) < _SAME_RADIUS_MM)
            votes = [(shown[one.cells] == index).mean() * (index not in which) for index in np.flatnonzero(fits)]
            which.append(int(np.flatnonzero(fits)[np.argmax(votes)]) if max(votes, default=0) > 0.15 else -1)
            errors.append(complex(centres[which[-1]] - one.centre) if which[-1] >= 0 else 0j)
        return which, errors


def labelled(example: PileExample) -> LabelledPatch:
    seen, blur = np.ones(example.picture.shape[:2], bool), edge_blur(0.55 * example.softness_mm)
    picture, fine, affine = (
        example.picture.astype(np.float32),
        example.fine.astype(np.float32),
        np.eye(2, 3) * PX_PER_MM,
    )
    patch = RectifiedPatch(picture, fine, example.mat, seen, example.slant, example.radii, blur, affine)
    return LabelledPatch(example, patch)
