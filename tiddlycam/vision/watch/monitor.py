"""The work that every frame gets once the table has been found: register it, check its health, notice what changed."""

from __future__ import annotations

import math

import cv2
import numpy as np

from tiddlycam.model.frame import Frame, Image
from tiddlycam.model.layout import Layout
from tiddlycam.model.lens import Points
from tiddlycam.vision.watch.grid import Grid
from tiddlycam.vision.watch.health import HealthMonitor
from tiddlycam.vision.watch.rectifier import Rectifier
from tiddlycam.vision.watch.registration import Alignment, Registrar
from tiddlycam.vision.watch.sampler import CropSampler, Sample

_UNCHANGED_LEVELS = 5  # a small view no further than this from the last one registered has not moved
_RESAMPLE_EVERY = 0.5  # seconds, while it has not
_FAR_MM = 8.0  # a camera that stays this far from its key frame gets a new one
_FAR_FOR = 2.0  # seconds
_SWAYING_MM = 48.0  # one that keeps doing so is only swaying, and is given up to this much room
_SWAYING_FOR = 60.0  # seconds
_REKEY_EVERY = 5.0  # seconds, at the most often
_MOST_WEAR = 0.4  # the share of its edges that a key frame may lose
_REKEY_SHARPNESS = 1.06  # times as sharp as a key frame, which then was out of focus


class FrameMonitor:
    def __init__(self, t: float, layout: Layout, small: Image) -> None:
        """`small` is the key frame's small view."""
        self.grid, self.size = Grid(layout.mat), layout.lens.size
        self._far_mm = _FAR_MM
        self._take_key(t, layout, small)
        self.sampler = CropSampler(layout, self.grid, self._rectifier, small)
        self.health = HealthMonitor(t, self._cells, self.grid.mat)

    def look(self, frame: Frame) -> Sample | None:
        """None while nothing can be seen."""
        t, health, activity = frame.t, self.health, None
        self._register(t, frame.small())
        fault = health.of_picture(self._cells, self._alignment, self._rectifier.out_of_view)
        if fault is None:
            activity = self.sampler.notice(t, self._cells)
            fault = health.of_activity(t, activity)
        spell = health.spell
        health.follow(t, self._cells, self._alignment.sharpness, fault, activity)
        if over := health.missed or (None if health.spell else spell):
            self.sampler.doubt_everything(over.since, t)
        return self.sampler.sample(frame, in_focus=health.in_focus) if health.can_see else None

    def rekey(self, frame: Frame) -> tuple[Layout, Points, bool] | None:
        """Makes this the key frame, if one is due: the new layout, the warp from the old, and whether it moved far."""
        far = frame.t - self._far_since >= _FAR_FOR
        due = far or self._registrar.wear > _MOST_WEAR or self._alignment.sharpness > _REKEY_SHARPNESS
        if not due or frame.t - self._keyed_at < _REKEY_EVERY or self.sampler.busy or not self.health.in_focus:
            return None
        if far:
            swaying = frame.t - self._keyed_at < _SWAYING_FOR
            self._far_mm = min(2 * self._far_mm, _SWAYING_MM) if swaying else _FAR_MM
        layout, warp = self._rectifier.moved_layout(), self._rectifier.to_frame
        self._take_key(frame.t, layout, frame.small())
        self.sampler.layout, self.sampler.rectifier = layout, self._rectifier
        self.health.usual_sharpness = 1.0
        return layout, warp, far

    def _take_key(self, t: float, layout: Layout, small: Image) -> None:
        self._rectifier = Rectifier(layout, self.grid, small.shape[1::-1])
        self._registrar = Registrar(small, self._rectifier.trust())
        self._alignment, self._registered = Alignment(np.eye(3), 1.0, 1.0), small.copy()
        self._cells = self._rectifier.cells(small)
        self._keyed_at, self._sampled_at, self._far_since = t, t, math.inf

    def _register(self, t: float, small: Image) -> None:
        if small.shape != self._registered.shape:
            self._alignment = Alignment(np.eye(3), 0.0, 1.0)
            return
        if not self._alignment.holds or cv2.norm(small, self._registered, cv2.NORM_INF) > _UNCHANGED_LEVELS:
            self._alignment, self._registered = self._registrar.align(t, small), small.copy()
            self._rectifier.follow(self._registrar.homography)
            self._far_since = min(self._far_since, t) if self._rectifier.displacement_mm > self._far_mm else math.inf
        elif t - self._sampled_at < _RESAMPLE_EVERY:
            return
        self._cells, self._sampled_at = self._rectifier.cells(small), t
