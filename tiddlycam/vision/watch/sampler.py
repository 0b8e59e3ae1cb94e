"""Chooses which parts of a frame are worth measuring, and copies them for the fitting thread."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from tiddlycam.model.frame import Box, Frame, Image
from tiddlycam.model.layout import Layout, Pot
from tiddlycam.model.lens import Point
from tiddlycam.model.observation import Touch
from tiddlycam.vision.boxes import around, grown, holding, merged, union
from tiddlycam.vision.watch.activity import BY_THE_POT, LATELY_CHANGED, OCCUPIED, Activity, ActivityDetector
from tiddlycam.vision.watch.grid import CELL_MM, Cells, Grid
from tiddlycam.vision.watch.hands import HandTracker
from tiddlycam.vision.watch.rectifier import Crop, Rectifier
from tiddlycam.vision.watch.settling import CellHistory, SettleDetector

Circle = tuple[Point, float]  # a centre and a radius, in millimetres

FITTER_LAG = 0.6  # seconds before requests are heeded; the watcher waits only for a fitter that is further behind
NUDGE_MM = 45.0  # how far the pot is looked for
POT_MARGIN_MM = 6.0
_SURROUND_MM = 14.0  # of bare mat round a change, to compare it with
_CONTEXT_MM = 50.0  # a crop holds the whole of any wink that touches one that a change touches
_RIM_MM = 2.0  # of a wink, which is too little to make a cell its own
_FRESH_FOR = 1.5  # seconds for which a change may be a wink that the fitter has not yet told us of
_CATCHING_UP = 10.0  # seconds, at most, to check every wink after a blind spell


@dataclass(frozen=True)
class LookRequests:
    """From the fitting thread."""

    winks: tuple[Circle, ...]
    pot: Pot
    look_again: tuple[Circle, ...] = ()
    unmeasured: tuple[Circle, ...] = ()  # changes that were too near a hand
    whole_mat: bool = False


@dataclass(frozen=True, eq=False)
class Sample:
    """All that the fitting thread needs of one frame."""

    t: float
    busy: bool
    doubtful: Image  # cells still to be measured
    touches: tuple[Touch, ...]
    unseen_since: float | None
    history: CellHistory | None = None  # with any crop
    clutter: Image | None = None
    changes: list[tuple[Box, Crop]] = field(default_factory=list)  # each part to compare, in a crop with its context
    repeats: list[tuple[Circle, Crop]] = field(default_factory=list)
    pot: Crop | None = None
    pot_stirred: bool = False  # if not, it is worth a look only when a wink has gone
    whole_mat: Crop | None = None


class CropSampler:
    def __init__(self, layout: Layout, grid: Grid, rectifier: Rectifier, small: Image) -> None:
        self.layout, self.rectifier, self._grid = layout, rectifier, grid
        self._detector = ActivityDetector(rectifier.cells(small), grid.mat, CELL_MM)
        self._settling, self.hands = SettleDetector(grid), HandTracker(grid)
        self._winks: tuple[Circle, ...] = ()
        self._pot = layout.pot
        self._pot_cells = self._under_the_pot()
        self._fresh: list[tuple[float, Cells]] = []
        self._known: Image | None = None
        self._occupied = self._marked()
        self._look_again: list[Circle] = []
        self._whole_mat = False
        self._pot_stirred = False  # something has moved over it since it was last looked into
        self._unseen: tuple[float, float] | None = None
        self._unchecked = np.zeros_like(grid.mat)  # cells not measured since then
        self.busy = False  # somebody is over the mat
        self.alert = False  # something is moving or settling, so the next frame matters

    def take(self, requests: LookRequests) -> None:
        if (requests.winks, requests.pot) != (self._winks, self._pot):
            self._winks, self._pot = requests.winks, requests.pot
            self._pot_cells, self._known = self._under_the_pot(), None
            self._occupied = self._marked()
        self._look_again += requests.look_again
        self._whole_mat |= requests.whole_mat
        for circle in requests.unmeasured:
            self._settling.doubt(self._grid.around(*circle))

    def doubt_everything(self, since: float, t: float) -> None:
        """Nothing could be seen from `since` until `t`."""
        self._unseen = self._unseen[0] if self._unseen else since, t
        self.hands = HandTracker(self._grid)
        for circle in (*self._winks, (self._pot.mm, self._pot.top_mm / 2)):
            self._settling.doubt(self._grid.around(*circle))
        self._unchecked = self._settling.doubtful

    def notice(self, t: float, cells: Image) -> Activity:
        activity = self._detector.look(t, cells, self._occupied, self.rectifier.scan_lines)
        self._settling.follow(t, activity, self._occupied & (OCCUPIED | LATELY_CHANGED), self.rectifier.out_of_view)
        self.hands.follow(t, activity.covers)
        self.busy = bool(activity.covers) and bool((activity.cover & self._grid.mat).any())
        self.alert = bool(activity.moving.any()) or self._settling.is_settling
        return activity

    def sample(self, frame: Frame, *, in_focus: bool) -> Sample:
        t, settling = frame.t, self._settling
        settled = settling.settled() if in_focus else []
        repeats = [circle for circle in self._look_again if in_focus and settling.is_quiet(self._near(circle))]
        whole_mat = in_focus and self._whole_mat and not self.busy
        steady = settling.is_steady(self._pot_cells)
        stirred = self._pot_stirred or not steady or not settling.is_quiet(self._pot_cells)
        pot = (
            in_focus
            and steady
            and (stirred or any((self._occupied[each.cells] & (OCCUPIED | LATELY_CHANGED)).any() for each in settled))
        )
        history = settling.history() if settled or repeats or whole_mat or pot else None
        for each in settled:
            settling.clear(each)
            self._detector.remember(each.cells)
        if settled or (self._fresh and t - self._fresh[0][0] > _FRESH_FOR):
            self._fresh = [each for each in self._fresh if t - each[0] <= _FRESH_FOR] + [(t, e.cells) for e in settled]
            self._occupied = self._marked()
        self._look_again = [circle for circle in self._look_again if circle not in repeats]
        self._whole_mat &= not whole_mat
        self._pot_stirred = stirred and not pot
        doubtful, unseen = settling.doubtful, self._unseen
        if unseen:
            self._unchecked &= doubtful
            self._unseen = unseen if self._unchecked.any() and t - unseen[1] < _CATCHING_UP else None
        lens = self.layout.lens
        zones = merged(holding(lens.to_px(self._grid.corners(e.cells, _SURROUND_MM)), lens.size) for e in settled)
        return Sample(
            t,
            self.busy,
            doubtful,
            tuple(self.hands.touches),
            unseen and unseen[0],
            history,
            self._detector.reference.clutter(self._occupied & OCCUPIED) if settled or repeats or whole_mat else None,
            [(zone, self._in_context(frame, zone)) for zone in zones],
            [(circle, self._in_context(frame, around(lens, *circle))) for circle in repeats],
            self.rectifier.crop(frame, pot_box(self.layout, self._pot, NUDGE_MM + POT_MARGIN_MM)) if pot else None,
            stirred,
            self.rectifier.crop(frame, Box(0, 0, *lens.size)) if whole_mat else None,
        )

    def _in_context(self, frame: Frame, zone: Box) -> Crop:
        lens = self.layout.lens
        x, y = lens.to_mm(((zone.left + zone.right) / 2, (zone.top + zone.bottom) / 2))
        return self.rectifier.crop(frame, grown(zone, round(_CONTEXT_MM * lens.px_per_mm((x, y))), lens.size))

    def _near(self, circle: Circle) -> Cells:
        return self._grid.around(circle[0], circle[1] + _SURROUND_MM)

    def _under_the_pot(self) -> Cells:
        """Seen from the side, its mouth lies over other cells than its base."""
        lens, pot = self.layout.lens, self._pot
        ends = np.array([pot.mm, lens.to_mm(lens.to_px(pot.mm, pot.height_mm))])
        return self._grid.holding(np.concatenate([ends - pot.top_mm / 2, ends + pot.top_mm / 2]))

    def _marked(self) -> Image:
        if self._known is None:
            self._known = np.zeros_like(self._grid.mat)
            for cells in (self._pot_cells, *(self._grid.around(mm, radius - _RIM_MM) for mm, radius in self._winks)):
                self._known[cells] = OCCUPIED
            self._known[self._grid.widened(self._pot_cells, NUDGE_MM)] |= BY_THE_POT
        occupied = self._known.copy()
        for _, cells in self._fresh:
            occupied[cells] |= LATELY_CHANGED
        return occupied


def pot_box(layout: Layout, pot: Pot, margin_mm: float) -> Box:
    return union(around(layout.lens, pot.mm, pot.top_mm / 2 + margin_mm, height) for height in (0, pot.height_mm))
