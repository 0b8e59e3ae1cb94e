"""Where a table's match and the hub differ about a game, and the ruling that brings the table into line."""

from __future__ import annotations

from dataclasses import dataclass

from tiddlycam.link.bookings import booked_in, is_swapped
from tiddlycam.link.event_memory import BookedGame, EventMemory
from tiddlycam.link.messages import Counted
from tiddlycam.model.commands import ConfirmResult, DiscardGame, GiveResult
from tiddlycam.record.match.fold import MatchRecord


@dataclass(frozen=True)
class Difference:
    """As the table's pages show it. Scores have the draw's left side first."""

    match: str
    round: int
    players: str
    here: str | None  # None if the table has taken its result back
    hub: str | None  # None if the game was called off or forfeited
    source: str  # "organiser" or "players"


def counted(memory: EventMemory) -> list[tuple[BookedGame, Counted]]:
    """This table's games that people have given a result at the hub, once the hub has heard the table's latest."""
    words = {(each.match, each.seq): each for each in memory.schedule.counted}
    heard = [(game, words.get((game.match, game.result.seq))) for game in memory.followed if game.result]
    return [(game, word) for game, word in heard if word and word.source]


def differences(memory: EventMemory) -> list[Difference]:
    return [
        Difference(game.match, game.booking.round, str(game.booking), game.result.score, word.score, word.source)
        for game, word in counted(memory)
        if word.differs and word.source and game.result
    ]


def agreeing(record: MatchRecord, booked: BookedGame, word: Counted) -> ConfirmResult | DiscardGame | GiveResult | None:
    if (game := booked_in(record, booked)) is None:
        return None
    if not word.differs:
        return ConfirmResult(game.number) if game.game.result and game.provisional else None
    if word.score is None:
        return DiscardGame(game.number)
    points = word.score.split("–")
    return GiveResult(
        f"result {'-'.join(points[::-1] if is_swapped(record, game, booked.booking) else points)}", game.number
    )
