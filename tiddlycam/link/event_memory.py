"""What a table remembers of its event, so that it carries on after a power cut. The results are in its matches."""

from __future__ import annotations

import math
import secrets
from dataclasses import dataclass, field, replace
from pathlib import Path

from tiddlycam.link.messages import Booking, Login, Schedule, TableResult, decode, encode
from tiddlycam.model.errors import Refusal
from tiddlycam.record.atomic_write import write_whole
from tiddlycam.record.library.redaction import Redaction
from tiddlycam.record.library.roster import read_roster

FORMAT = 2
FILE = "link.json"


@dataclass
class BookedGame:
    """A booking that was set up in one of this table's matches."""

    booking: Booking
    match: str
    first: int  # the number of the match's first game that can be the booked one
    head: int = 0  # of the match, when `result` was read from it
    result: TableResult | None = None
    received: bool = False  # the hub has `result`
    filed: bool = False  # and the match too
    agreed: bool = False  # it was confirmed here because people had confirmed it at the hub

    @property
    def is_played(self) -> bool:
        return bool(self.result and self.result.score)


@dataclass
class EventMemory:
    format: int = FORMAT
    code: str | None = None  # None once the table has left
    login: Login | None = None
    schedule: Schedule = field(default_factory=Schedule)
    games: list[BookedGame] = field(default_factory=list)
    device: str = field(default_factory=lambda: secrets.token_hex(8))

    @property
    def is_replaced(self) -> bool:
        """Another table has joined with this one's code."""
        return self.schedule.holder not in (None, self.device)

    @property
    def unsent(self) -> list[BookedGame]:
        return [game for game in self.games if game.result and not game.received]

    @property
    def followed(self) -> list[BookedGame]:
        """The latest for each booking, leaving out any whose match has since been given to another."""
        by_match = {game.match: game for game in self.games}
        by_booking = {game.booking.key: game for game in self.games}
        return [game for game in by_booking.values() if by_match[game.match] is game]

    def reschedule(self, schedule: Schedule) -> None:
        """A game whose result was undone here comes first again, before the hub has heard."""
        undone = tuple(game.booking for game in self.unsent if not game.is_played)
        self.schedule = replace(schedule, bookings=tuple(dict.fromkeys(undone + schedule.bookings)))

    def resend_lost(self) -> None:
        """A hub that was put back from a copy has forgotten what it acknowledged since."""
        waiting = {booking.key for booking in self.schedule.bookings}
        heard = {each.match: each.seq for each in self.schedule.counted}
        for game in (game for game in self.followed if game.is_played):
            if game.result and heard.get(game.match, -1 if game.booking.key in waiting else math.inf) < game.result.seq:
                game.received = game.filed = False

    @property
    def due(self) -> Booking | None:
        played = {game.booking.key for game in self.games if game.is_played}
        waiting = () if self.is_replaced else self.schedule.bookings
        return next((booking for booking in waiting if booking.key not in played), None)


@dataclass(frozen=True)
class _Stamp:
    format: int


def read_memory(home: Path) -> EventMemory:
    path = home / FILE
    if not path.exists():
        return EventMemory()
    try:
        if (version := decode(_Stamp, data := path.read_bytes()).format) > FORMAT:
            raise Refusal(f"{path} was saved by a newer TiddlyCam (format {version}); upgrade, or delete it.")
        return replace(decode(EventMemory, data), format=FORMAT)
    except ValueError:
        path.replace(path.with_name(f"damaged-{FILE}"))  # the table must still start, and can join again
        return EventMemory()


def write_memory(home: Path, memory: EventMemory) -> None:
    """Without the name of anybody who has been erased here, whatever the hub still calls them."""
    redacted = Redaction.of_erased(read_roster(home)).text(encode(memory).decode())
    write_whole(home / FILE, redacted.encode(), private=True)
