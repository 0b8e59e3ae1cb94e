"""The pot network: from the pot before and after, which colour has dropped in, if any."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from simulator.training.datasets import Arrays
from simulator.training.optimise import Losses, convolution, export, half_precision, optimise
from tiddlycam.vision.piles import network
from tiddlycam.vision.piles.network import CELL_PX, POT_PX

_BATCH = 32
_RATE = 0.005
_CONTEXT = 19
_FINE, _COARSE = 16, 32  # channels
_NO_WINK = 4
_HELD_BACK = 0.1  # the share of the pots that set how sure the network may be


class PotNet(nn.Module):
    """Gives logits for the four colours and for no wink."""

    def __init__(self) -> None:
        super().__init__()
        self.stem, self.told = convolution(9, _FINE, 2), nn.Conv2d(_CONTEXT, _FINE, 1)
        self.fine = nn.Sequential(
            convolution(_FINE, _FINE), convolution(_FINE, _COARSE, 2), convolution(_COARSE, _COARSE)
        )
        self.where = nn.Conv2d(_COARSE, 4, 1)  # only taught, which makes each example say far more
        self.coarse = nn.Sequential(convolution(_COARSE, _COARSE, 2), convolution(_COARSE, _COARSE))
        self.head = nn.Sequential(nn.MaxPool2d(POT_PX // 8), nn.Conv2d(_COARSE, 5, 1))

    def features(self, picture: Tensor, context: Tensor) -> Tensor:
        return self.fine(self.stem(picture) + self.told(context))

    def forward(self, picture: Tensor, context: Tensor) -> Tensor:
        return self.head(self.coarse(self.features(picture, context)))


def train_pot(data: Arrays, steps: int, seed: int, path: Path) -> None:
    torch.manual_seed(seed)
    net, rng, pots = PotNet(), np.random.default_rng(seed), len(data["mat"])
    taught = round(pots * (1 - _HELD_BACK))

    def losses() -> Losses:
        picture, context, colour, where = _batch(rng, data, rng.integers(taught, size=_BATCH))
        with half_precision():
            features = net.features(picture, context)
            logits, shows = net.head(net.coarse(features)), net.where(features)
        return {
            "colour": functional.cross_entropy(logits.flatten(1).float(), colour),
            "where": 30 * functional.binary_cross_entropy_with_logits(shows.float() - 4, where),
        }

    optimise(net, losses, steps, _RATE)
    picture, context, colour, _ = _batch(rng, data, np.tile(np.arange(taught, pots), 5))
    with torch.no_grad():
        logits = net(picture, context).flatten(1)
        sureness = min(np.arange(0.3, 1.3, 0.02).tolist(), key=lambda k: functional.cross_entropy(k * logits, colour))
        for weight in net.head[1].parameters():
            weight *= sureness
    print(f"pot: {(logits.argmax(1) == colour).float().mean():.1%} right on unseen pots; logits times {sureness:.2f}")
    export(net, path, picture=picture[:1], context=context[:1].expand(1, _CONTEXT, *(POT_PX // CELL_PX,) * 2))


def _batch(rng: np.random.Generator, data: Arrays, pots: np.ndarray) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    step = rng.integers(data["dropped"].shape[1], size=len(pots))
    colour, shows = data["dropped"][pots, step], data["newest"][pots, step]
    backwards = (colour < 0) & (rng.random(len(pots)) < 0.5)
    before, after = (data["pictures"][pots, step + (backwards ^ later)] for later in (False, True))
    gain = np.exp(rng.normal(0, 0.08, (len(pots), 1, 1, 3))).astype(np.float32)
    picture = network.pot_planes(before * gain, after * gain, data["mat"][pots] * gain[:, 0, 0])
    picture = np.roll(picture, rng.integers(-1, 2, 2), (1, 2))
    if rng.random() < 0.5:
        picture, shows = picture[:, :, ::-1], shows[:, :, ::-1]
    where = shows[:, None] * (colour[:, None] == np.arange(4))[..., None, None]
    return (
        torch.from_numpy(picture.copy()).permute(0, 3, 1, 2),
        torch.from_numpy(data["context"][pots])[..., None, None],
        torch.from_numpy(np.where(colour < 0, _NO_WINK, colour)),
        torch.from_numpy(where),
    )
