"""The pair network: which of two discs is on top, and the gap between their rims."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from simulator.patches import examples as truth
from simulator.training.datasets import Arrays
from simulator.training.optimise import Losses, convolution, export, half_precision, optimise, resume
from tiddlycam.vision.piles import junction, network

_BATCH = 96
_RATE = 0.006
_WIDTHS = 24, 40, 48  # channels, at a half, a quarter and an eighth of the picture's size
_LAST_WIDTH = 16
_HIDDEN = 64
_FARTHEST_MM = 3.5  # between rims
_SHALLOW_MM = 2.5  # an overlap that is hard to read
_LEAST_VISIBLE = 0.1


class PairNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList(convolution(*sides, 2) for sides in zip((7, *_WIDTHS), _WIDTHS, strict=False))
        self.blocks = nn.ModuleList(convolution(width, width) for width in _WIDTHS)
        cells = junction.SHAPE[0] * junction.SHAPE[1] // 4 ** len(_WIDTHS)
        self.narrow = nn.Conv2d(_WIDTHS[-1], _LAST_WIDTH, 1)
        self.head = nn.Sequential(nn.Linear(cells * _LAST_WIDTH, _HIDDEN), nn.ReLU(), nn.Linear(_HIDDEN, 5))

    def features(self, planes: Tensor) -> Tensor:
        for down, block in zip(self.down, self.blocks, strict=True):
            planes = down(planes)
            planes = planes + block(planes)
        return self.narrow(planes).flatten(1)

    def forward(self, planes: Tensor) -> Tensor:
        return self.head(self.features(planes))


def train_pairs(data: Arrays, steps: int, seed: int, path: Path, resumed: bool = False) -> None:
    """If `resumed`, it carries on from the network at `path`."""
    torch.manual_seed(seed)
    net, rng = PairNet(), np.random.default_rng(seed)
    pairs, odds = _pairs(data)
    batches = iter(rng.choice(pairs, (steps, _BATCH), p=odds / odds.sum()))
    if resumed:
        resume(net, path, _batch(rng, data, rng.choice(pairs, 10 * _BATCH, p=odds / odds.sum()))[0])

    def losses() -> Losses:
        planes, *answers = _batch(rng, data, next(batches))
        with half_precision():
            features = net.features(planes)
        return _losses(net.head(features.float()), *answers)

    optimise(net, losses, steps, _RATE / 2 if resumed else _RATE)
    export(net, path, any_size=False, picture=torch.zeros(1, 7, *junction.SHAPE))


def _pairs(data: Arrays) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """Rows of an example and two of its pieces, and how often to draw each: most often those that are hard."""
    pieces = data["pieces"]
    shows = (pieces[..., truth.VISIBLE] > _LEAST_VISIBLE) & (pieces[..., truth.RADIUS] < network.SMALL_MM)
    near = (data["gaps"] < _FARTHEST_MM) & shows[:, None] & shows[..., None] & ~np.eye(shows.shape[1], dtype=bool)
    pairs = np.argwhere(near)
    example, first, second = pairs.T
    gaps, alike = data["gaps"][near], pieces[example, first, truth.COLOUR] == pieces[example, second, truth.COLOUR]
    return pairs, np.select([gaps > 1, gaps > -_SHALLOW_MM, alike], [0.3, 1, 0.5], 0.2)


def _batch(rng: np.random.Generator, data: Arrays, pairs: NDArray[np.intp]) -> list[Tensor]:
    """Placed as roughly as the votes place them, mirrored, and in other colours, which say nothing of a pair."""
    example, first, second = pairs.T
    pieces, count = data["pieces"][example[:, None], pairs[:, 1:]].astype(float), len(pairs)
    middle = (data["picture"].shape[1] - 1) / 2 / network.PX_PER_MM * (1 + 1j)
    error = rng.uniform(0.15, 0.4, (count, 1)) / np.sqrt(pieces[..., truth.VISIBLE])
    slips = error * (rng.normal(size=(count, 2, 2)) @ (1, 1j))
    centres = middle + pieces[..., truth.X] + 1j * pieces[..., truth.Y] + slips
    radii = pieces[..., truth.RADIUS] + rng.normal(0, 0.12, (count, 2))
    slants = data["context"][example, :2] @ np.array((1, 1j))
    planes = junction.planes([data["fine"][n] for n in example], data["mat"][example], slants, centres, radii)
    planes[::2] = junction.mirrored(planes[::2])
    planes[::3, :3] = planes[::3, 2::-1]
    planes[:, :3] *= np.exp(rng.normal(0, 0.08, (count, 3, 1, 1))).astype(np.float32)
    rough = abs(centres[:, 1] - centres[:, 0]) - radii.sum(1)
    arrays = planes, rough, data["gaps"][example, first, second], first > second, pieces[..., truth.HEIGHT]
    return [torch.from_numpy(array).float() for array in arrays]


def _losses(said: Tensor, rough: Tensor, true: Tensor, on_top: Tensor, heights: Tensor) -> Losses:
    gap, log_scale = rough + said[:, junction.GAP], said[:, junction.LOG_SCALE].clamp(min=-3)
    miss, overlap = (true - gap) * (-log_scale).exp(), (true < 0).float()
    return {
        "order": functional.binary_cross_entropy_with_logits(said[:, junction.ON_TOP], on_top, overlap),
        "gap": 0.3 * (miss + 2 * functional.softplus(-miss) + log_scale).mean(),
        "height": 0.15 * (said[:, junction.FIRST_HEIGHT :] + 2 - heights).abs().mean(),
    }
