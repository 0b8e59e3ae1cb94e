"""The cup network: where the pot is, and its shape."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from simulator.training.datasets import Arrays
from simulator.training.optimise import Losses, export, optimise, resume
from simulator.training.unet import UNet
from tiddlycam.vision.layout import pot
from tiddlycam.vision.layout.pot import CELL_PX, RIM_PX, SIDE_PX

_BATCH = 24
_RATE = 0.006
_WIDTHS = 16, 28, 44, 56
_FINDABLE = 0.6, 1.6  # radii, over RIM_PX
_TOO_LARGE = 2.0  # its floor and its winks must not then pass for a pot
_HIDDEN = 0.3, 0.55  # shares of the rim: a pot is found up to the first, and must not be beyond the second


def train_cup(data: Arrays, steps: int, seed: int, path: Path, resumed: bool = False) -> None:
    torch.manual_seed(seed)
    net, rng = UNet(4, _WIDTHS, 1, 6), np.random.default_rng(seed)

    def drawn(count: int) -> Arrays:
        """Mirrored, and in other colours."""
        rows = rng.integers(len(data["rim"]), size=count)
        batch = {key: array[rows] for key, array in data.items()}
        batch["picture"][::2], batch["rim"][::2] = batch["picture"][::2, ::-1], batch["rim"][::2].conj()
        batch["picture"][::3] = batch["picture"][::3, ..., rng.permutation(3)]
        return batch | {"planes": pot.planes(batch["picture"], batch["slant"])}

    def losses() -> Losses:
        batch = drawn(_BATCH)
        return _losses(net(torch.from_numpy(batch["planes"])), batch)

    if resumed:
        resume(net, path, torch.from_numpy(drawn(10 * _BATCH)["planes"]))
    optimise(net, losses, steps, _RATE * 0.7 if resumed else _RATE)
    export(net, path, picture=torch.zeros(1, 4, SIDE_PX, SIDE_PX))


def _losses(said: torch.Tensor, batch: Arrays) -> Losses:
    rim, radius, height, foot, hidden = (
        batch[key][:, None, None] for key in ("rim", "radius", "height", "foot", "hidden")
    )
    offset, size = rim - pot.cell_middles(SIDE_PX), np.maximum(radius, 1) / RIM_PX
    findable = (size > _FINDABLE[0]) & (size < _FINDABLE[1]) & (hidden < _HIDDEN[0])
    absent = (radius == 0) | (size > _TOO_LARGE) | (hidden > _HIDDEN[1])
    over, near = findable & (abs(offset) < 0.65 * radius), findable & (abs(offset) < 0.9 * radius)
    weight = torch.from_numpy(2.0 * over + (absent | (abs(offset) > radius))).float()
    true = np.stack(np.broadcast_arrays(offset.real / CELL_PX, offset.imag / CELL_PX, np.log(size), height, foot), -1)
    miss = (said[:, pot.TO_X :].permute(0, 2, 3, 1)[near] - torch.from_numpy(true[near]).float()).abs()
    # The steeper the slant, the more a wrong height moves the foot.
    scales = np.ones_like(true)
    scales[..., pot.HEIGHT - pot.TO_X] = batch["slant"][:, None, None] + 0.15
    miss = miss * torch.from_numpy(scales[near]).float()
    # A pot at the usual size is what is finally measured.
    each = np.broadcast_to(size**-2 * np.where(abs(size - 1) < 0.1, 2, 1), near.shape)[near]
    x, y, wider, taller, narrower = torch.from_numpy(each / each.sum()).float() @ miss
    found = functional.binary_cross_entropy_with_logits(said[:, pot.IS_CUP], torch.from_numpy(over).float(), weight)
    return {"cup": 4 * found, "place": x + y, "radius": 3 * wider, "height": 2 * taller, "foot": 3 * narrower}
