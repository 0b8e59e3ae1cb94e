"""What is believed of two winks that lie close: the first is on the second, the second on the first, or neither."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from tiddlycam.referee.cost_arithmetic import IMPOSSIBLE_COST, any_of, either
from tiddlycam.rules import Position, Wink

Pair = tuple[Wink, Wink]  # of a squop, the upper and the lower; of a contact, in order of name
Triple = tuple[float, float, float]  # a number for each of the `ways`
APART = 2
_LOGGED_COST = 3.0  # the cost of each other way
_NO_LOOK: Triple = (0.0, 0.0, 0.0)


def in_order(one: Wink, other: Wink) -> Pair:
    return (one, other) if one < other else (other, one)


def ways(pair: Pair) -> tuple[Pair, Pair, None]:
    return pair, (pair[1], pair[0]), None


def way_in(pair: Pair, position: Position) -> int:
    return 0 if pair in position.squops else 1 if pair[::-1] in position.squops else APART


@dataclass(frozen=True, eq=False)
class Contact:
    costs: Triple  # their chances add up to one
    tracks: tuple[int, int] = (0, 0)
    look: Triple = _NO_LOOK  # the part of `costs` that the looks at these tracks gave
    stated: tuple[float, float] = (0.0, 0.0)  # vision's log-odds of an overlap, and of the first being on top
    echo: float = 0.0  # log-odds of the order from looks before a move, which new looks may only repeat
    unruled: Contact | None = None  # the belief before the players spoke, in case they take it back

    @cached_property
    def chances(self) -> Triple:
        first, second, apart = (math.exp(-float(cost)) for cost in self.costs)
        return first, second, apart

    @property
    def likeliest(self) -> int:
        return self.chances.index(max(self.chances))

    def given(self, evidence: Iterable[float]) -> tuple[float, Contact]:
        """The cost of some evidence, which has a cost for each way, and the belief after it."""
        first, second, apart = (old + new for old, new in zip(self.costs, evidence, strict=True))
        cost = any_of((first, second, apart))
        return cost, replace(self, costs=(first - cost, second - cost, apart - cost))

    def only(self, *allowed: int) -> tuple[float, Contact]:
        return self.given(0.0 if way in allowed else IMPOSSIBLE_COST for way in range(3))

    def ruled(self, *allowed: int) -> tuple[float, Contact]:
        """As `only`, on the players' word."""
        cost, belief = self.only(*allowed)
        return cost, replace(belief, unruled=self.unruled or self)

    def mixed(self, other: Contact, own_cost: float, other_cost: float) -> Contact:
        """The belief of two hypotheses together. The chances of their costs add up to one."""
        first, second, apart = (
            either(own_cost + a, other_cost + b) for a, b in zip(self.costs, other.costs, strict=True)
        )
        return replace(self, costs=(first, second, apart))

    def turned(self) -> Contact:
        """With the second wink first."""
        (a, b, apart), (look_a, look_b, look_apart), (overlap, order) = self.costs, self.look, self.stated
        return Contact((b, a, apart), self.tracks[::-1], (look_b, look_a, look_apart), (overlap, -order), -self.echo)


def as_logged(way: int) -> Contact:
    """Of a pair that is known only from a call, which may have been a doubtful one."""
    _, contact = Contact(_NO_LOOK).given(_LOGGED_COST * (each != way) for each in range(3))
    return contact


Contacts = dict[Pair, Contact]
