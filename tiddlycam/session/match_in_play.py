"""Which match a table is playing when it is switched on: the one that was interrupted, or a new one."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta

from tiddlycam.model.entries import Calibrated, Clocked, Configured, Filmed, Kind, Noted
from tiddlycam.model.errors import Refusal
from tiddlycam.model.settings import Settings
from tiddlycam.model.table import Table
from tiddlycam.record.library.in_play import IN_PLAY
from tiddlycam.record.library.matches import IMPORTED, Library
from tiddlycam.record.library.part_scored import SCORING
from tiddlycam.record.library.roster import enrolled
from tiddlycam.record.match.fold import MatchRecord, read_match
from tiddlycam.record.match.log import Log
from tiddlycam.record.video.segments import segments
from tiddlycam.session.rulings import arrange, game_number

_LONGEST_INTERVAL = 1800  # seconds; a longer gap between games is another evening
_LOOKED_AT = 20  # recent matches, to find the last that was played live
_DATE_SET = 60.0  # seconds; a smaller step of the wall clock is only a correction


def open_match(library: Library, choose: Callable[[Settings], Settings]) -> tuple[Log, float, Table | None]:
    """The log, the time from which its timeline goes on, and the table as it was last seen."""
    settings = Settings()
    for match in _latest_from_here(library):
        try:
            log = library.open(match)
        except Refusal:
            continue
        if log.entries(Filmed):
            log.close()
            continue
        record = read_match(log)
        if _goes_on(log, record):
            return _resumed(log, record, choose(record.settings))
        (log.folder / IN_PLAY).unlink(missing_ok=True)
        log.close()
        settings = record.settings
        break
    return new_match(library, choose(settings)), 0.0, None


def _latest_from_here(library: Library) -> list[str]:
    """Newest first, and back to any that was interrupted, however many have been added or scored since."""
    folders = [library.matches / match for match in reversed(library.ids())]
    ours = [folder for folder in folders if not (folder / IMPORTED).exists() and not (folder / SCORING).exists()]
    interrupted = next((index for index, folder in enumerate(ours) if (folder / IN_PLAY).exists()), 0)
    return [folder.name for folder in ours[: max(_LOOKED_AT, interrupted + 1)]]


def new_match(library: Library, settings: Settings) -> Log:
    opening = Configured(1, enrolled(library.root, settings))
    log = library.create()
    log.append(Kind.CALL, 0.0, opening)
    (log.folder / IN_PLAY).touch()
    return log


def close_match(library: Library, log: Log, t: float, *, for_good: bool = False) -> None:
    """A match that is closed in the middle is taken up again at the next start, unless it is closed `for_good`."""
    with log:
        record = read_match(log)
        _stop_clock(log, record, t)
    if for_good or not _is_unfinished(record):
        (log.folder / IN_PLAY).unlink(missing_ok=True)
    if not record.games and not record.rulings and not any(log.folder.glob("damaged-*")):
        library.delete(log.id)


class DateKeeper:
    """A Pi with no network wakes with a wrong date. When that is put right, so are the matches begun since.

    Not for a computer that sleeps, whose wall clock steps in the same way.
    """

    def __init__(self, library: Library) -> None:
        """Make it before the table opens its match."""
        self._library = library
        self._older = set(library.ids())
        self._woke = time.time() - time.monotonic()

    def follow(self) -> None:
        step = time.time() - time.monotonic() - self._woke
        if abs(step) < _DATE_SET:
            return
        woke, self._woke = self._woke, self._woke + step
        for match in set(self._library.ids()) - self._older:
            with suppress(Refusal), self._library.open(match) as log:
                ours = not (log.folder / IMPORTED).exists() and not log.entries(Filmed)
                if ours and woke <= log.began.timestamp() <= time.time() - step:
                    log.redate((log.began + timedelta(seconds=step)).astimezone())


def _is_unfinished(record: MatchRecord) -> bool:
    if not record.games:
        return False
    return not record.games[-1].game.result or (record.settings.games is not None and not record.winners)


def _goes_on(log: Log, record: MatchRecord) -> bool:
    if not (log.folder / IN_PLAY).exists():
        return False
    # A Pi with no clock wakes believing that no time has passed, so only a gap within this boot is believed.
    idle = time.time() - log.folder.stat().st_mtime
    return not record.games or _is_unfinished(record) or 0 <= idle < min(_LONGEST_INTERVAL, time.monotonic())


def _stop_clock(log: Log, record: MatchRecord, t: float) -> None:
    if record.games and record.games[-1].clock.running:
        log.append(Kind.CALL, t, Clocked(record.games[-1].number, t, running=False))


def _resumed(log: Log, record: MatchRecord, settings: Settings) -> tuple[Log, float, Table | None]:
    t = max([log.latest, *(segment.start + segment.seconds for segment in segments(log.folder / "video"))])
    with log.together():
        _stop_clock(log, record, t)
        if settings != record.settings:
            arrange(log, settings, t)
        if record.games and not record.games[-1].game.result:
            log.append(
                Kind.CALL, t, Noted(game_number(record), t, "The game is resumed. The next shot starts the clock.")
            )
    tables = log.entries(Calibrated)
    return log, t + 1, tables[-1].body.table if tables else None
