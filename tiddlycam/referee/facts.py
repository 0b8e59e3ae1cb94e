"""Facts that a player can be asked for. Each is put in words, and every hypothesis has its own answer to it."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass

from tiddlycam.referee.contact import Pair, in_order
from tiddlycam.referee.hypothesis import Hypothesis, Key
from tiddlycam.referee.placement import Placement
from tiddlycam.rules import Colour, Fate, Shot

YES = "Yes"
NO = "No"


@dataclass(frozen=True)
class WhoseShot:
    shot: Key
    colour: Colour

    @property
    def topic(self) -> Hashable:
        """The same for one doubt, whichever answer is now the likelier."""
        return self.shot, "whose"

    def answer(self, hypothesis: Hypothesis) -> str:
        shot = _shot(hypothesis, self.shot)
        return YES if shot and shot.colour is self.colour else NO

    def __str__(self) -> str:
        return f"Was that a shot by {self.colour}?"


@dataclass(frozen=True)
class WentWhere:
    shot: Key
    colour: Colour
    fate: Fate
    count: int

    @property
    def topic(self) -> Hashable:
        return self.shot, self.fate

    def answer(self, hypothesis: Hypothesis) -> str:
        shot = _shot(hypothesis, self.shot)
        return YES if shot and sum(wink.colour is self.colour for wink in shot.winks(self.fate)) >= self.count else NO

    def __str__(self) -> str:
        winks = f"{self.colour}" if self.count == 1 else f"{self.count} {self.colour}s"
        return f"Did {winks} go {'in the pot' if self.fate is Fate.POT else 'off the mat'}?"


@dataclass(frozen=True)
class LiesOn:
    shot: Key  # that left them so
    squop: Pair
    placement: Placement  # whose names these are

    @property
    def topic(self) -> Hashable:
        return self.shot, in_order(*self.squop)

    def named_by(self, hypothesis: Hypothesis) -> Pair:
        names = hypothesis.placement.names_for(self.placement)
        upper, lower = (names.get(wink, wink) for wink in self.squop)
        return upper, lower

    def answer(self, hypothesis: Hypothesis) -> str:
        return YES if self.named_by(hypothesis) in hypothesis.game.position.squops else NO

    def __str__(self) -> str:
        upper, lower = (wink.colour for wink in self.squop)
        return f"Is the ringed {upper} on the other {lower}?" if upper is lower else f"Is {upper} on {lower}?"


@dataclass(frozen=True)
class WasLast:
    shot: Key

    @property
    def topic(self) -> Hashable:
        return self.shot, "last"

    def answer(self, hypothesis: Hypothesis) -> str:
        return YES if hypothesis.shots and hypothesis.shots[-1].key == self.shot else NO

    def __str__(self) -> str:
        return "Was that the last shot of the game?"


@dataclass(frozen=True)
class InThePot:
    colour: Colour

    @property
    def topic(self) -> Hashable:
        return self.colour

    def answer(self, hypothesis: Hypothesis) -> str:
        return str(hypothesis.game.position.in_pot(self.colour))

    def __str__(self) -> str:
        return f"How many {self.colour}s were in the pot at the end?"


Fact = WhoseShot | WentWhere | LiesOn | WasLast | InThePot


def _shot(hypothesis: Hypothesis, key: Key) -> Shot | None:
    call = hypothesis.call(key)
    return call.move if call and isinstance(call.move, Shot) else None
