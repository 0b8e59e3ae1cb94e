"""The log's only writer. Any thread may use it."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date, datetime
from pathlib import Path

from tiddlycam.events.errors import EventError
from tiddlycam.events.scores import Winner, read_score, won_by
from tiddlycam.hub.club import Club
from tiddlycam.hub.entries import Claimed, Featured, Filed, HubEntry, Refereed
from tiddlycam.hub.event_orders import entries_for, fixture_of, opened_already, record_of, reported
from tiddlycam.hub.orders import OpenEvent, Order
from tiddlycam.hub.store import ClubStore
from tiddlycam.hub.verdict import are_alike, as_drawn
from tiddlycam.link.messages import TableResult
from tiddlycam.model.errors import Conflict, Refusal

_ORDERS_REMEMBERED = 32


class ClubWriter:
    def __init__(self, folder: Path) -> None:
        self.listener: Callable[[], None] = lambda: None  # hears of each change once it is on disk
        self._store, self._lock = ClubStore(folder), threading.RLock()
        self.notice = self._store.notice
        self._told = self._store.current().head
        self._obeyed: deque[tuple[Order, int, int | None]] = deque(maxlen=_ORDERS_REMEMBERED)
        self._day: date | None = None  # on which the events were last looked through

    def close(self) -> None:
        with self._lock:
            self._store.close()

    @property
    def head(self) -> int:
        with self.club() as club:
            return club.head

    @contextmanager
    def club(self) -> Iterator[Club]:
        """Nothing changes while it is lent."""
        with self._lock:
            try:
                yield self._current()
            except EventError as fault:
                raise Refusal(f"{str(fault)[0].upper()}{str(fault)[1:]}.") from None

    def obey(self, order: Order, playing: Collection[tuple[int, int]] = (), seen: int | None = None) -> int | None:
        """Gives the event that it was about. An order that is sent again with the same `seen` is obeyed once."""
        with self.club() as club:
            for obeyed, then, event in self._obeyed:
                if (obeyed, then) == (order, seen):
                    return event
            if isinstance(order, OpenEvent) and (record := opened_already(club, order)):
                return record.id
            self._write(entries_for(club, order, playing, seen))
            event = club.last_event if isinstance(order, OpenEvent) else getattr(order, "event", None)
            if seen is not None:
                self._obeyed.append((order, seen, event))
            return event

    def rehearse(self, order: OpenEvent) -> Club:
        """A club that has only this event in it, and is not kept."""
        with self.club() as club:
            trial = Club(names=dict(club.names))
            for entry in entries_for(club, order, ()):
                trial.apply(datetime.now(), entry)
            return trial

    def claim(
        self, holder: int, event: int, fixture: int, left: tuple[int, ...], typed: str | None, winner: Winner = None
    ) -> None:
        """A player confirms a score by giving the same one, and takes their side's back by giving none."""
        with self.club() as club:
            record, score = record_of(club, event), None if typed is None else won_by(read_score(typed), winner)
            game, found = fixture_of(record, fixture, left), record.verdict(fixture)
            player = next((each for each in game.players if club.member(each) == club.member(holder)), None)
            if player is None:
                raise Refusal("Only the players in a game can give its score.")
            if score and score.forfeit:
                raise Refusal("Only the organiser can give a forfeit.")
            claimed = Claimed(event, fixture, left, str(score) if score else None, player)
            said = as_drawn(claimed, game)
            if found.source and not are_alike(said, found.score):
                raise Conflict("This game has its result already. If it is wrong, tell the organiser.")
            if not found.source and said != found.claims.get("left" if player in game.left else "right"):
                self._write([claimed])

    def hear(self, table: int, result: TableResult) -> None:
        """Returns once the result is on disk, or is known never to be wanted."""
        with self.club() as club:
            record = club.events.get(result.event)
            if not record or result.seq <= club.heard.get((table, result.match), -1):
                return
            game = record.ever_drawn.get(result.fixture)
            if not game or (game.id, table) not in record.seatings or frozenset(result.left) not in game.pairing:
                return
            score = result.score and str(read_score(result.score))
            report = Refereed(
                record.id,
                game.id,
                result.left,
                score,
                result.provisional,
                table,
                result.match,
                result.seq,
                result.attempt,
            )
            self._write(reported(record, report))

    def file(self, filed: Filed) -> None:
        with self.club():
            self._write([filed])

    def _write(self, entries: Sequence[HubEntry]) -> None:
        self._store.append(entries)
        self._current()

    def _put_on_todays(self, club: Club) -> None:
        """An event that was drawn in advance comes on by itself on its day."""
        today = date.today()
        due = [each.id for each in club.events.values() if each.day == today and each.began.date() < today]
        with suppress(Refusal):
            if due and not any(at.date() == today for _, at in club.featured):
                self._store.append([Featured(due[0])])
            self._day = today

    def _current(self) -> Club:
        if self._day != date.today():
            self._put_on_todays(self._store.current())
        if (club := self._store.current()).head != self._told:
            self._told = club.head
            self.listener()
        return club
