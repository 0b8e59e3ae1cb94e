"""The one loop, live and on a recording: frames to the watcher, and its observations to the scorer."""

from __future__ import annotations

from collections.abc import Sequence

from tiddlycam.model.frame import Frame
from tiddlycam.model.table import Table
from tiddlycam.model.wink_set import WinkSet
from tiddlycam.record.match.log import Log
from tiddlycam.referee.segmenter import Segment, ShotSegmenter
from tiddlycam.session.scorer import Scorer
from tiddlycam.vision.watch.watcher import FrameReport, Watcher

_SAY_MOVED_EVERY = 600.0  # seconds; a camera in somebody's hand never stops moving


class Session:
    def __init__(self, log: Log, table: Table | None = None, remembered: Sequence[Table] = ()) -> None:
        self.scorer = Scorer(log)
        self.watcher = Watcher(table, remembered)
        self.lost: str | None = None  # why the table cannot be seen, if it has been found and cannot
        self._segmenter = ShotSegmenter()
        self._t = self._busy_at = 0.0
        self._found_at = self._moved_at = self._missed_until = -float("inf")

    def watch(self, frame: Frame) -> None:
        self.watcher.watch(frame)
        self._follow()

    def tick(self, t: float) -> None:
        """No frame has come. The clock outlives a dead camera."""
        self.watcher.tick(t)
        self._follow()

    def miss(self, since: float, until: float, why: str) -> None:
        """The recording does not show the table from `since` to `until`. Telling it again prolongs the spell."""
        if not self.lost:
            self._follow(wait=True)
        self._missed_until = until
        if self.watcher.table and not self.lost:
            self.lost = why
            self.scorer.lose_sight(max(since, self._found_at), until, why)

    def use_set(self, winks: WinkSet) -> None:
        """The players have corrected the counts."""
        self.watcher.use_set(winks)
        self._follow(wait=True)

    def finish(self) -> None:
        """The footage has ended."""
        self._follow(wait=True)
        self._tell(self._segmenter.flush())
        self.scorer.finish(self._t, 0.0 if self.lost else self._t - self._busy_at)

    def _follow(self, *, wait: bool = False) -> None:
        for report in self.watcher.reports(wait=wait):
            self._t = report.t
            self._follow_health(report)
            if report.update and report.table:
                self._busy_at = report.t if report.update.busy else self._busy_at
                self._tell(self._segmenter.add(report.update, report.table.winks))
            self.scorer.tick(report.t)

    def _follow_health(self, report: FrameReport) -> None:
        spell = report.spell or report.missed
        if spell and not self.lost:
            self.lost = str(spell.fault)
            self.scorer.lose_sight(max(spell.since, self._found_at), report.t, self.lost)
        if self.lost and not report.spell and report.t >= self._missed_until:
            self.lost, self._found_at, self._busy_at = None, report.t, report.t
            self.scorer.regain_sight(report.t)
        if report.camera_moved and report.t - self._moved_at > _SAY_MOVED_EVERY:
            self._moved_at = report.t
            self.scorer.note(report.t, "The camera moved, and has been followed.")

    def _tell(self, segment: Segment | None) -> None:
        if segment and self.watcher.table:
            self.scorer.see(segment.observation, self.watcher.table, segment.evidence)
