"""Joins the watching thread to the fitting thread.

Frames are watched in the caller's thread, and their crops are fitted in another, in order. What the fitter asks for
reaches the watcher a fixed time later on the frames' own clock, so the same frames always give the same reports.
"""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace

from tiddlycam.model.frame import Frame
from tiddlycam.model.lens import Point
from tiddlycam.model.observation import TrackUpdate
from tiddlycam.model.reading import Reading
from tiddlycam.model.table import Table
from tiddlycam.model.wink_set import WinkSet
from tiddlycam.vision.track.measurer import TableMeasurer
from tiddlycam.vision.watch.finder import TableFinder
from tiddlycam.vision.watch.health import LONGEST_GAP, BlindSpell, Fault
from tiddlycam.vision.watch.key_frame import KeyFrame
from tiddlycam.vision.watch.monitor import FrameMonitor
from tiddlycam.vision.watch.sampler import FITTER_LAG, LookRequests, Sample

LOOK_PERIOD = 0.085  # seconds; frames that come faster than this add nothing
_CALM_PERIOD = 0.17  # and while nothing moves
LONGEST_STEP = 0.2  # seconds between frames; more are worth having only for a prompt call
_SEARCH_AFTER = 6.0  # seconds without the mat, before it is looked for from scratch
_TRIES = 2  # of a search that the players asked for, while a table is working
_LINING_UP_MM = 45.0  # how near a wink a hand rests
_LINING_UP = 30.0  # seconds, at most


@dataclass(frozen=True)
class FrameReport:
    """What was made of one frame."""

    t: float
    table: Table | None = None
    update: TrackUpdate | None = None
    spell: BlindSpell | None = None  # nothing can be seen
    missed: BlindSpell | None = None  # nothing could be, as it now turns out
    camera_moved: bool = False
    requests: LookRequests | None = None


class Watcher:
    def __init__(self, table: Table | None = None, remembered: Sequence[Table] = ()) -> None:
        """`table` is looked for first, and then any that is `remembered`."""
        self.table = table  # as last reported
        self.search_failed: str | None = None
        self._finder: TableFinder | None = TableFinder(table, remembered=remembered)
        self._refinder: TableFinder | None = None
        self._monitor: FrameMonitor | None = None
        self._measurer: TableMeasurer | None = None
        self._fitter = ThreadPoolExecutor(1, "fitter")
        self._unreported: deque[Future[FrameReport]] = deque()
        self._unheeded: deque[tuple[float, Future[FrameReport]]] = deque()
        self._heeded = FrameReport(0.0)  # the latest with tracks that the watching thread may act on
        self._reported = FrameReport(0.0)
        self._offered = self._looked = self._changed_at = -math.inf

    @property
    def trouble(self) -> str | None:
        """Why no table has been found."""
        return self._finder.trouble if self._finder and not self._monitor else None

    @property
    def searching(self) -> bool:
        return self._finder is not None

    @property
    def busy(self) -> bool:
        return self._monitor is not None and self._monitor.sampler.busy

    @property
    def fitting(self) -> bool:
        """Whether the report on a frame is still to come."""
        return bool(self._unheeded) and self._unheeded[-1][1] in self._unreported

    def lining_up(self, t: float) -> bool:
        """Whether a hand has lately come to rest over a wink."""
        if self._monitor is None or self._reported.update is None or not self._monitor.health.can_see:
            return False
        return any(
            math.dist(touch.mm, disc.mm) < _LINING_UP_MM
            for touch in self._monitor.sampler.hands.resting
            if max(self._changed_at, t - _LINING_UP) < touch.since
            for disc in self._reported.update.reading.discs
        )

    def relearn(self, corners_px: Sequence[Point] | None = None) -> None:
        """A table that is working is kept until a new one has been found."""
        self._finder, self.search_failed = TableFinder(corners_px=corners_px), None

    def use_set(self, winks: WinkSet) -> None:
        """The players have corrected the counts."""
        if measurer := self._measurer:
            t = self._looked
            self._submit(t, lambda: _opened(measurer, measurer.use_set(t, winks)))

    def watch(self, frame: Frame) -> None:
        t, monitor = frame.t, self._monitor
        calm = monitor and not self._finder and not monitor.sampler.alert
        if t - self._offered < LOOK_PERIOD:
            return
        self._offered = t
        if calm and t - self._looked < _CALM_PERIOD:
            return
        self._looked = t
        self._heed(t)
        if self._search(frame):
            return
        if monitor is None or self._measurer is None:
            self._submit(t, lambda: FrameReport(t))
            return
        measurer, sample = self._measurer, monitor.look(frame) if frame.size == monitor.size else None
        spell = (
            monitor.health.spell if frame.size == monitor.size else self._reported.spell or BlindSpell(Fault.MOVED, t)
        )
        report = FrameReport(t, spell=spell, missed=monitor.health.missed)
        self._submit(t, lambda: _measured(measurer, sample, report))
        if spell and spell.fault is Fault.MOVED and (t - spell.since > _SEARCH_AFTER or frame.size != monitor.size):
            self._search_again(frame, spell)
        elif sample and (key := monitor.rekey(frame)):
            layout, warp, far = key
            self._submit(t, lambda: FrameReport(t, measurer.follow_camera(layout, warp), camera_moved=far))
        self._refinder = self._refinder if spell else None

    def tick(self, t: float) -> None:
        """No frame has come, and it is now `t`."""
        if t - self._offered > LONGEST_GAP:
            spell = self._reported.spell or BlindSpell(Fault.NO_PICTURES, self._offered) if self._monitor else None
            self._unreported.append(self._fitter.submit(FrameReport, t, spell=spell))

    def reports(self, *, wait: bool = False) -> Iterator[FrameReport]:
        """Those that are ready, in order."""
        while self._unreported and (wait or self._unreported[0].done()):
            report = self._unreported.popleft().result()
            self.table = report.table or self.table
            if report.update and report.update.reached:
                self._changed_at = report.t
            self._reported = replace(report, update=report.update or self._reported.update)
            yield report

    def _submit(self, t: float, job: Callable[[], FrameReport]) -> Future[FrameReport]:
        future = self._fitter.submit(job)
        self._unreported.append(future)
        self._unheeded.append((t, future))
        return future

    def _heed(self, t: float) -> None:
        while self._unheeded and self._unheeded[0][0] <= t - FITTER_LAG:
            report = self._unheeded.popleft()[1].result()
            if report.requests and self._monitor:
                self._monitor.sampler.take(report.requests)
                self._heeded = report

    def _search(self, frame: Frame) -> bool:
        if (finder := self._finder) is None:
            return False
        if found := finder.look(frame):
            self._open(frame.t, *found, None)
        elif self._monitor and finder.failures >= _TRIES:
            self._finder, self.search_failed = None, finder.trouble
        return found is not None

    def _search_again(self, frame: Frame, spell: BlindSpell) -> None:
        winks = self._heeded.update.reading if self._heeded.update else Reading()
        self._refinder = self._refinder or TableFinder(self._heeded.table, winks=winks)
        if found := self._refinder.look(frame):
            self._open(frame.t, *found, spell.since)

    def _open(self, t: float, table: Table, key: KeyFrame, unseen_since: float | None) -> None:
        self._finder = self._refinder = None
        self._monitor = FrameMonitor(t, table.layout, key.small)
        measurer = self._measurer = TableMeasurer(self._monitor.grid, self._measurer)
        self._unheeded.clear()
        self._submit(t, lambda: _opened(measurer, measurer.open(t, table, key.picture, unseen_since)))
        self._heed(math.inf)  # there is nothing to watch until the winks are known


def _opened(measurer: TableMeasurer, update: TrackUpdate) -> FrameReport:
    return FrameReport(update.t, measurer.table, update, requests=measurer.requests())


def _measured(measurer: TableMeasurer, sample: Sample | None, report: FrameReport) -> FrameReport:
    if sample is None:
        return report
    update, requests = measurer.measure(sample)
    since = measurer.disbelief.since(sample.t)
    spell = None if since is None else BlindSpell(Fault.WINKS_MISSING, since)
    return replace(report, table=measurer.table, update=update, spell=spell, requests=requests)
