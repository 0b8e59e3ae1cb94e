"""The mat network: which pixels of a whole picture are the mat."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from simulator.training.datasets import Arrays
from simulator.training.optimise import Losses, export, optimise, resume
from simulator.training.unet import UNet
from tiddlycam.vision.layout import mat_net

_BATCH = 8
_RATE = 0.005
_WIDTHS = 8, 16, 24, 36, 48
_EDGE_WEIGHT = 6  # the table's edge may be only a few pixels beyond the mat's


def train_mat(data: Arrays, steps: int, seed: int, path: Path, resumed: bool = False) -> None:
    torch.manual_seed(seed)
    net, rng = UNet(6, _WIDTHS, 4, 1), np.random.default_rng(seed)

    def drawn(count: int) -> tuple[Tensor, Tensor]:
        """Mirrored, and in other colours."""
        planes, mats = [], []
        for row in rng.integers(len(data["mat"]), size=count):
            down, across = rng.choice((-1, 1), 2).tolist()
            channels = rng.permutation(3) if rng.random() < 0.3 else np.arange(3)
            planes.append(mat_net.planes(np.ascontiguousarray(data["picture"][row, ::down, ::across][..., channels])))
            mats.append(data["mat"][row, None, ::down, ::across] / np.float32(255))
        return torch.tensor(np.array(planes)).to(memory_format=torch.channels_last), torch.tensor(np.array(mats))

    def losses() -> Losses:
        planes, mat = drawn(_BATCH)
        weight = 1 + _EDGE_WEIGHT * 4 * (blurred := functional.avg_pool2d(mat, 5, 1, 2, False, False)) * (1 - blurred)
        return {"mat": functional.binary_cross_entropy_with_logits(net(planes), mat, weight)}

    if resumed:
        resume(net, path, drawn(10 * _BATCH)[0])
    optimise(net, losses, steps, _RATE / 2 if resumed else _RATE)
    export(net, path, picture=drawn(1)[0].contiguous())
