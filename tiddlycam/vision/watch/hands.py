"""Where hands come to rest. A player lining up holds the squidger still over the wink."""

from __future__ import annotations

import math
from dataclasses import replace

import cv2
import numpy as np

from tiddlycam.model.frame import Image
from tiddlycam.model.observation import Touch
from tiddlycam.vision.watch.grid import Grid

_STEADY_MM = 18.0
_DWELL = 0.19  # seconds
_MOST_TOUCHES = 40


class HandTracker:
    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        self._edge = (1 - cv2.erode(grid.mat, np.ones((3, 3), np.uint8), borderValue=0)).view(bool)
        self._tips: list[Touch] = []
        self._past: list[Touch] = []

    @property
    def resting(self) -> list[Touch]:
        return [tip for tip in self._tips if tip.until - tip.since >= _DWELL]

    @property
    def touches(self) -> list[Touch]:
        return self._past + self.resting

    def follow(self, t: float, covers: tuple[Image, ...]) -> None:
        tips = []
        for mm in filter(None, map(self._tip, covers)):
            same = (tip for tip in self._tips if math.dist(tip.mm, mm) < _STEADY_MM)
            tip = next(same, None)
            if tip:
                self._tips.remove(tip)
            tips.append(replace(tip, until=t) if tip else Touch(mm, t, t))
        self._past = self.touches[-_MOST_TOUCHES:]
        self._tips = tips

    def _tip(self, cover: Image) -> tuple[float, float] | None:
        """The point of a cover that is furthest from where it crosses the mat's edge."""
        points: Image = np.concatenate(cv2.findContours(cover, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]).reshape(
            -1, 2
        )
        outside = self._edge[points[:, 1], points[:, 0]]
        if outside.all() or not outside.any():
            return None
        inside = points[~outside]
        reach = np.hypot(*(inside - points[outside].mean(axis=0)).T)
        x, y = self._grid.mm(inside[reach >= reach.max() - 2].mean(axis=0))
        return float(x), float(y)
