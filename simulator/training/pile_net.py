"""The pile network: a small U-Net in which every cell votes for the disc that shows there."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn
from torch.nn import functional

from simulator.patches import examples as truth
from simulator.training.datasets import MOST_PIECES, Arrays
from simulator.training.optimise import Losses, blend, convolution, export, half_precision, optimise, resume
from tiddlycam.vision.piles import network

_BATCH = 20
_RATE = 0.005
_KEPT = 0.4  # the share of the earlier weights in a resumed network
_CONTEXT = 8
_FINE, _MIDDLE, _COARSE = 32, 56, 72  # channels


class PileNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem = convolution(3, _FINE, 2)
        self.told = nn.ModuleList([nn.Conv2d(_CONTEXT, _FINE, 1), nn.Conv2d(_CONTEXT, _MIDDLE, 1, 2)])
        self.down = nn.ModuleList([convolution(_FINE, _MIDDLE, 2), convolution(_MIDDLE, _COARSE, 2)])
        self.up = nn.ModuleList([nn.Conv2d(_COARSE, _MIDDLE, 1), nn.Conv2d(_MIDDLE, _FINE, 1)])
        widths = _FINE, _MIDDLE, _COARSE, _COARSE, _MIDDLE, _MIDDLE, _FINE, _FINE
        self.blocks = nn.ModuleList(convolution(width, width) for width in widths)
        self.head = nn.Conv2d(_FINE, network.PLANES, 1)
        nn.init.zeros_(self.head.weight)

    def features(self, picture: Tensor, context: Tensor) -> Tensor:
        fine = self._refined(self.stem(picture) + self.told[0](context), 0)
        middle = self._refined(self.down[0](fine) + self.told[1](context), 1)
        coarse = self._refined(self.down[1](middle), 2, 3)
        middle = self._refined(middle + functional.interpolate(self.up[0](coarse), scale_factor=2.0), 4, 5)
        return self._refined(fine + functional.interpolate(self.up[1](middle), scale_factor=2.0), 6, 7)

    def forward(self, picture: Tensor, context: Tensor) -> Tensor:
        return self.head(self.features(picture, context))

    def _refined(self, planes: Tensor, *blocks: int) -> Tensor:
        for block in blocks:
            planes = planes + self.blocks[block](planes)
        return planes


def train_piles(data: Arrays, steps: int, seed: int, path: Path, resumed: bool = False) -> None:
    """If `resumed`, it carries on from the network at `path`."""
    torch.manual_seed(seed)
    net, rng = PileNet(), np.random.default_rng(seed)

    def drawn(count: int) -> dict[str, Tensor]:
        rows = rng.integers(len(data["mat"]), size=count)
        return _augmented(rng, {key: array[rows] for key, array in data.items() if key != "fine"})

    if resumed:
        first = drawn(10 * _BATCH)
        resume(net, path, first["picture"].permute(0, 3, 1, 2), first["context"][..., None, None])

    def losses() -> Losses:
        batch = drawn(_BATCH)
        with half_precision():
            features = net.features(batch["picture"].permute(0, 3, 1, 2), batch["context"][..., None, None])
        return _losses(net.head(features.float()).permute(0, 2, 3, 1), batch)

    optimise(net, losses, steps, _RATE / 3 if resumed else _RATE)
    earlier = onnx.load(path) if resumed else None
    export(net, path, picture=torch.zeros(1, 3, 72, 72), context=torch.zeros(1, _CONTEXT, 36, 36))
    if earlier:
        blend(path, earlier, _KEPT)


def _augmented(rng: np.random.Generator, batch: Arrays) -> dict[str, Tensor]:
    """Mirrored, turned, and with a little more or less of each channel."""
    picture, owner, rims, pieces, context = (batch[key] for key in ("picture", "owner", "rims", "pieces", "context"))
    gain = np.exp(rng.normal(0, 0.06, (len(owner), 1)) + rng.normal(0, 0.025, (len(owner), 3))).astype(np.float32)
    picture = network.contrast(picture, batch["mat"]) * (gain / gain.mean(1, keepdims=True))[:, None, None]
    context[:, -3:] = (context[:, -3:] + 2.5) * gain - 2.5
    for turn in range(2):
        if rng.random() < 0.5:
            picture, owner, rims = picture[:, :, ::-1], owner[:, :, ::-1], rims[..., ::-1]
            rims[:, 0] *= -1
            pieces[..., [truth.X, truth.OVAL_Y]] *= -1
            context[:, 0] *= -1
        if turn == 0 or rng.random() < 0.5:
            picture, owner, rims = picture.swapaxes(1, 2), owner.swapaxes(1, 2), rims[:, ::-1].swapaxes(2, 3)
            pieces[..., [truth.X, truth.Y]] = pieces[..., [truth.Y, truth.X]]
            pieces[..., truth.OVAL_X] *= -1
            context[:, :2] = context[:, 1::-1].copy()
    rims = np.moveaxis(rims, 1, -1).astype(np.float32)
    arrays = {"picture": picture, "owner": owner.astype(np.int64), "rims": rims, "pieces": pieces, "context": context}
    return {key: torch.from_numpy(np.ascontiguousarray(array)) for key, array in arrays.items()}


def _losses(planes: Tensor, batch: dict[str, Tensor]) -> Losses:
    """`planes` has its channels last."""
    owner = batch["owner"]
    which, row, column = torch.nonzero(owner < MOST_PIECES, as_tuple=True)
    said, true = planes[which, row, column], batch["pieces"][which, owner[which, row, column]]
    kinds = torch.full_like(owner, network.KIND.stop - 1)
    kinds[which, row, column] = true[:, truth.COLOUR].long()
    # A wink counts for much the same however little of it shows, until there is too little to go on.
    visible = true[:, truth.VISIBLE]
    weight = visible.clamp(0.15, 1) ** -0.7 * (visible / 0.12).clamp(max=1) * (8 / true[:, truth.RADIUS]).clamp(max=1)
    weight = weight * torch.where(true[:, truth.RADIUS] > 15, 0.15, 1)
    weight /= weight.sum()
    x, y = ((index - (owner.shape[1] - 1) / 2) * network.CELL_MM for index in (column, row))
    vote = torch.stack([true[:, truth.X] - x, true[:, truth.Y] - y, true[:, truth.RADIUS] - network.SMALL_MM / 2], 1)
    error = ((said[:, network.TO_X : network.RADIUS + 1] - vote).square().sum(1) + 1e-3).sqrt()
    spread = said[:, network.SPREAD].clamp(min=-3)
    outline = said[:, network.SWELL : network.OVAL_Y + 1] - true[:, truth.SWELL : truth.OVAL_Y + 1]
    # Where two winks meet, the rim says which is on top.
    ids = owner[:, None].float()
    meeting = functional.max_pool2d(torch.where(ids < MOST_PIECES, ids, -1), 3, 1, 1) > -functional.max_pool2d(
        -ids, 3, 1, 1
    )
    rims = (planes[..., network.RIM] - batch["rims"]).square().sum(-1) * (1 + 4 * meeting[:, 0])
    return {
        "kind": 2.5 * functional.cross_entropy(planes[..., network.KIND].flatten(0, 2), kinds.flatten()),
        "vote": weight @ (2 * (error + 0.3).sqrt()),  # a root, so that a cell in two minds chooses one
        "spread": 0.15 * weight @ (error.detach() * (-spread).exp() + spread),
        "outline": 0.4 * weight @ outline.abs().sum(1),
        "height": 0.1 * weight @ (said[:, network.HEIGHT] - true[:, truth.HEIGHT]).abs(),
        "rim": 6 * rims.mean(),
        "shade": 0.4 * weight @ (said[:, network.SHADE] - true[:, truth.SHADE]).abs().sum(1),
    }
