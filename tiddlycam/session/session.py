"""The one loop, live and on a recording: frames to the watcher, and its observations to the scorer."""

from __future__ import annotations

from tiddlycam.model.frame import Frame
from tiddlycam.model.table import Table
from tiddlycam.record.log import Log
from tiddlycam.session.scorer import Scorer
from tiddlycam.vision.watch.eye import Sighting
from tiddlycam.vision.watch.watcher import Watcher


class Session:
    def __init__(self, log: Log, table: Table | None = None) -> None:
        self.scorer = Scorer(log)
        self.watcher = Watcher(table)
        self._knocks = 0
        self._t = self._busy_at = 0.0

    @property
    def lost(self) -> str | None:
        """Why the table cannot be seen, if it has been found and cannot."""
        return self.watcher.trouble if self.watcher.table else None

    def watch(self, frame: Frame) -> None:
        self._t = frame.t
        self._tell(self.watcher.look(frame, between_games=self.scorer.between_games))
        if self.watcher.busy:
            self._busy_at = frame.t
        self.scorer.tick(frame.t)

    def finish(self) -> None:
        """The footage has ended."""
        self._tell(self.watcher.finish(self._t))
        self.scorer.finish(self._t, self._t - self._busy_at)

    def _tell(self, sighting: Sighting | None) -> None:
        if sighting and self.watcher.table:
            if self.watcher.knocks > self._knocks:
                self._knocks = self.watcher.knocks
                self.scorer.note(sighting.observation.t, "The camera moved, and has found the mat again.")
            self.scorer.see(sighting.observation, self.watcher.table, sighting.evidence)
