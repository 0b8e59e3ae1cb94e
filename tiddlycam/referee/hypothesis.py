"""One explanation of a game so far. The referee keeps several, and announces the likeliest."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import lru_cache

from tiddlycam.model.clock import Clock
from tiddlycam.model.entries import Measure
from tiddlycam.model.lens import Point
from tiddlycam.referee.contact import Contact, Contacts, Pair
from tiddlycam.referee.placement import Placement
from tiddlycam.rules import Bell, Colour, Game, Move, Position, Shot, Wink

INSTANT = 0.001  # seconds; keeps calls in order

Key = tuple[str, int, int]  # names the same call in rival hypotheses, and through its revisions
START: Key = ("start", 0, 0)
BELL: Key = ("bell", 0, 0)
END: Key = ("end", 0, 0)  # called when the table is cleared in the middle of a game


class Stage(Enum):
    JOINING = auto()  # winks are out, and nobody has been seen to play
    WARMING_UP = auto()
    SQUIDGE_OFF = auto()
    PLAYING = auto()
    CLEARING = auto()


@dataclass(frozen=True, eq=False)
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
    chance: float = 1.0  # that the result stands all the same, where no rival hypothesis weighs that


@dataclass(frozen=True, eq=False)
class Hypothesis:
    stage: Stage
    game: Game  # before the start, only its rules and position mean anything
    placement: Placement
    clock: Clock
    cost: float = 0.0  # the negative logarithm of its weight, over all the ways that its pairs may lie
    calls: tuple[Call, ...] = ()
    remarks: tuple[Remark, ...] = ()
    squidges: dict[Colour, float] = field(default_factory=dict)  # distances from the pot in the squidge-off
    presumed: frozenset[Wink] = frozenset()  # in the pot only because they were missing when the game was joined
    put_back: dict[Wink, Point] = field(default_factory=dict)  # where winks must go after a foul
    displaced: dict[Wink, Point] = field(default_factory=dict)  # where winks lay before a hand moved them
    shots_for_fun: int = 0  # while the table was being cleared
    contacts: Contacts = field(default_factory=dict)  # `game` has each the way that it likeliest lies
    turn_in_doubt: bool = False  # shots may have been missed since the last one that was seen
    overran: float | None = None  # when our last round ended, if play went on regardless
    overdue: int = 0  # shots played while a wink that went off had not come back

    @property
    def shots(self) -> list[Call]:
        return [call for call in self.calls if isinstance(call.move, Shot)]

    @property
    def is_in_play(self) -> bool:
        return self.stage is Stage.PLAYING and not self.game.result

    @property
    def bell(self) -> Call | None:
        return next((call for call in self.calls if isinstance(call.move, Bell)), None)

    @property
    def away(self) -> frozenset[Wink]:
        """Winks that are neither on the mat nor in the pot."""
        position = self.game.position
        return frozenset(position.winks()).difference(position.potted, self.placement.spots)

    @property
    def future(self) -> Hashable:
        """Two hypotheses with the same future will fit all later evidence equally, so they can merge."""
        position, spots = self.game.position, self.placement.outline
        # Two winks of a colour may swap names without changing anything.
        lying = frozenset((wink.colour, spot, wink in position.field) for wink, spot in spots.items())
        potted = colours_of(position.potted)
        return self.stage, replace(self.game, position=Position()), lying, potted, tuple(self.squidges.items())

    @property
    def tally(self) -> tuple[tuple[Colour, ...], Key | None]:
        """What later looks seldom put right, and the count turns on: the colours potted, and which shot was last."""
        last = next((call.key for call in reversed(self.calls) if isinstance(call.move, Shot)), None)
        return colours_of(self.game.position.potted), last if self.game.result else None

    def paying(self, cost: float) -> Hypothesis:
        dearer = object.__new__(Hypothesis)  # far quicker than `replace`, in the search's innermost loop
        dearer.__dict__.update(self.__dict__, cost=self.cost + cost)
        return dearer

    def believing(self, pair: Pair, contact: Contact, cost: float) -> Hypothesis:
        return replace(self, cost=self.cost + cost, contacts=self.contacts | {pair: contact})

    def call(self, key: Key) -> Call | None:
        return next((call for call in reversed(self.calls) if call.key == key), None)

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
        game = _played(_ByIdentity(self.game), move)
        at = max(at, self.calls[-1].at + INSTANT) if self.calls else at
        clock = self.clock.started(at) if isinstance(move, Shot) else self.clock
        call = Call(key, at, move, game, places or {}, measures, cites)
        return replace(self, game=game, clock=clock, calls=(*self.calls, call))

    def retold(self, start: int, calls: Iterable[Call]) -> Hypothesis:
        """With `calls` in place of those from index `start` on. Raises IllegalMove."""
        kept = list(self.calls[:start])
        for call in calls:
            kept.append(replace(call, after=_played(_ByIdentity(kept[-1].after), call.move)))
        return replace(self, game=kept[-1].after, calls=tuple(kept))

    def remarking(self, key: Key, at: float, text: str, *, guess: bool = False, chance: float = 1.0) -> Hypothesis:
        others = (each for each in self.remarks if each.key != key)
        return replace(self, remarks=(*others, Remark(key, at, text, guess, chance)))


def colours_of(winks: Iterable[Wink]) -> tuple[Colour, ...]:
    return tuple(sorted([wink.colour for wink in winks]))


class _ByIdentity:
    """A game as a key, by its identity: equal games may differ in who has just played."""

    def __init__(self, game: Game) -> None:
        self.game = game

    def __hash__(self) -> int:
        return id(self.game)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _ByIdentity) and other.game is self.game


@lru_cache(maxsize=4096)  # rival hypotheses share most of their games, and retell them alike
def _played(before: _ByIdentity, move: Move) -> Game:
    return before.game.play(move)
