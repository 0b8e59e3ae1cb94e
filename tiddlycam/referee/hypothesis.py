"""One explanation of a game so far. The referee keeps several, and announces the cheapest."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from tiddlycam.model.clock import Clock
from tiddlycam.model.entries import Measure
from tiddlycam.model.lens import Point
from tiddlycam.referee.board import Board
from tiddlycam.rules import Bell, Colour, Game, Move, Position, Shot, Wink

INSTANT = 0.001  # seconds; keeps calls in order

Key = tuple[str, int, int]  # names the same call in rival hypotheses, and through its revisions
START: Key = ("start", 0, 0)
BELL: Key = ("bell", 0, 0)
END: Key = ("end", 0, 0)  # called when the table is cleared in the middle of a game


class Stage(Enum):
    JOINING = auto()  # winks are out, and nobody has been seen to play
    SQUIDGE_OFF = auto()
    PLAYING = auto()
    CLEARING = auto()


@dataclass(frozen=True)
class Call:
    key: Key
    at: float
    move: Move
    after: Game
    places: dict[str, Point] = field(default_factory=dict)
    measures: tuple[Measure, ...] = ()
    cites: tuple[int, ...] = ()
    ruled: bool = False  # a person said so
    inferred: bool = False  # it was played while the camera could not see

    @property
    def was_seen(self) -> bool:
        """Whether it is a shot that the table can be told of as it happens."""
        return isinstance(self.move, Shot) and not self.inferred


@dataclass(frozen=True)
class Remark:
    key: Key
    at: float
    text: str
    guess: bool = False  # the result rests on it


@dataclass(frozen=True)
class Contact:
    """What is believed of two winks that lie close, until either moves."""

    first_on_top: float  # log-odds, from how they came to lie there
    costs: tuple[float, float, float]  # of the first on the second, the second on the first, and apart; as last paid


@dataclass(frozen=True, eq=False)
class Hypothesis:
    stage: Stage
    game: Game  # before the start, only its rules and position mean anything
    board: Board
    clock: Clock
    cost: float = 0.0
    calls: tuple[Call, ...] = ()
    remarks: tuple[Remark, ...] = ()
    squidges: dict[Colour, float] = field(default_factory=dict)  # distances from the pot in the squidge-off
    presumed: frozenset[Wink] = frozenset()  # in the pot only because they were missing when the game was joined
    ruled: frozenset[Wink] = frozenset()  # the players have said how these lie
    put_back: dict[Wink, Point] = field(default_factory=dict)  # where winks must go after a foul
    doodles: int = 0  # changes in a row that looked like shots, while the table was being cleared
    contacts: dict[tuple[Wink, Wink], Contact] = field(default_factory=dict)  # by the two winks, in order
    turn_in_doubt: bool = False  # shots may have been missed since the last one that was seen
    overran: float | None = None  # when our last round ended, if play went on regardless
    overdue: int = 0  # shots played while a wink that went off had not come back

    @property
    def shots(self) -> list[Call]:
        return [call for call in self.calls if isinstance(call.move, Shot)]

    @property
    def bell(self) -> Call | None:
        return next((call for call in self.calls if isinstance(call.move, Bell)), None)

    @property
    def away(self) -> frozenset[Wink]:
        """Winks in play that are not on the mat."""
        return self.game.position.field.difference(self.board.spots)

    @property
    def future(self) -> Hashable:
        """Two hypotheses with the same future will fit all later evidence equally, so only the cheaper matters."""
        position, spots = self.game.position, self.board.spots
        # Two winks of a colour may swap names without changing anything.
        lying = frozenset((wink.colour, spot, wink in position.field) for wink, spot in spots.items())
        squops = frozenset((spots.get(upper), spots.get(lower)) for upper, lower in position.squops)
        potted = tuple(sorted(wink.colour for wink in position.potted))
        return self.stage, replace(self.game, position=Position()), lying, squops, potted, tuple(self.squidges.items())

    def paying(self, cost: float) -> Hypothesis:
        return replace(self, cost=self.cost + cost) if cost else self

    def playing(
        self,
        key: Key,
        at: float,
        move: Move,
        places: dict[str, Point] | None = None,
        measures: tuple[Measure, ...] = (),
        cites: tuple[int, ...] = (),
    ) -> Hypothesis:
        """Raises IllegalMove."""
        game = self.game.play(move)
        at = max(at, self.calls[-1].at + INSTANT) if self.calls else at
        clock = self.clock.started(at) if isinstance(move, Shot) else self.clock
        call = Call(key, at, move, game, places or {}, measures, cites)
        return replace(self, game=game, clock=clock, calls=(*self.calls, call))

    def retold(self, start: int, calls: Iterable[Call]) -> Hypothesis:
        """With `calls` in place of those from index `start` on. Raises IllegalMove."""
        kept = list(self.calls[:start])
        for call in calls:
            kept.append(replace(call, after=kept[-1].after.play(call.move)))
        return replace(self, game=kept[-1].after, calls=tuple(kept))

    def remarking(self, key: Key, at: float, text: str, *, guess: bool = False) -> Hypothesis:
        others = (each for each in self.remarks if each.key != key)
        return replace(self, remarks=(*others, Remark(key, at, text, guess)))
