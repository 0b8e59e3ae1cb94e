"""A small U-Net, for the networks that look at a whole table."""

from __future__ import annotations

import itertools

from torch import Tensor, nn
from torch.nn import functional

from simulator.training.optimise import convolution


class UNet(nn.Module):
    """Each of `widths` halves the picture, and `rises` of the halvings are undone."""

    def __init__(self, inputs: int, widths: tuple[int, ...], rises: int, outputs: int) -> None:
        super().__init__()
        risen = widths[::-1][: rises + 1]
        self.down = nn.ModuleList(convolution(*sides, 2) for sides in itertools.pairwise((inputs, *widths)))
        self.across = nn.ModuleList(convolution(width, width) for width in (*widths[1:], widths[-1]))
        self.up = nn.ModuleList(nn.Conv2d(*sides, 1) for sides in itertools.pairwise(risen))
        self.merged = nn.ModuleList(convolution(width, width) for width in risen[1:])
        self.head = nn.Conv2d(risen[-1], outputs, 1)
        nn.init.zeros_(self.head.weight)

    def forward(self, picture: Tensor) -> Tensor:
        levels = [self.down[0](picture)]
        for down, across in zip(self.down[1:], self.across, strict=False):
            planes = down(levels[-1])
            levels.append(planes + across(planes))
        planes = levels.pop()
        planes = planes + self.across[-1](planes)
        for up, merged in zip(self.up, self.merged, strict=True):
            planes = levels.pop() + functional.interpolate(up(planes), scale_factor=2.0)
            planes = planes + merged(planes)
        return self.head(planes)
