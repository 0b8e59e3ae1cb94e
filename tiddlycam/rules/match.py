"""A match: the sum of its games, kept by player, since colours may change between games."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction

from tiddlycam.rules.scoring import PLACES, Result
from tiddlycam.rules.winks import Colour, Side

Lineup = Mapping[Colour, str]  # who plays each colour; a lone player has both of a side's
Handicaps = Mapping[str, Fraction]


@dataclass(frozen=True)
class Match:
    """`length` is the number of games, or None for an open-ended match."""

    length: int | None = None
    handicaps: Handicaps = field(default_factory=dict)
    games: tuple[tuple[Lineup, Result], ...] = ()
    _own_handicaps: Mapping[int, Handicaps] = field(default_factory=dict, repr=False)  # by the game's index

    def add(self, lineup: Lineup, result: Result, handicaps: Handicaps | None = None) -> Match:
        """`handicaps` are this game's own, in place of the match's."""
        own = self._own_handicaps if handicaps is None else {**self._own_handicaps, len(self.games): dict(handicaps)}
        return replace(self, games=(*self.games, (dict(lineup), result)), _own_handicaps=own)

    def allowance(self, lineup: Lineup, side: Side) -> Fraction:
        """The points that the match's handicaps move to `side` in each game."""
        return _allowance(self.handicaps, lineup, side)

    def points(self, *, raw: bool = False) -> dict[str, Fraction]:
        """Each player's total. Partners each get their side's points; `raw` leaves handicaps out."""
        totals: dict[str, Fraction] = {}
        for index, (lineup, result) in enumerate(self.games):
            won: dict[str, Fraction] = {}
            for colour in (colour for side in Side for colour in side.colours if colour in lineup):
                points = result.points_for(colour)
                if result.points and not raw:
                    points += _allowance(self._own_handicaps.get(index, self.handicaps), lineup, colour.side)
                won[lineup[colour]] = max(points, won.get(lineup[colour], points))
            for player, points in won.items():
                totals[player] = totals.get(player, Fraction()) + points
        return totals

    @property
    def is_over(self) -> bool:
        """Whether every game is played, or one side cannot be caught."""
        if self.length is None or not self.games:
            return False
        left = self.length - len(self.games)
        lineup, result = self.games[-1]
        totals = self.points()
        if result.first:
            best, *rest = sorted(totals.values(), reverse=True)
            return left <= 0 or best - max(rest, default=best) > left
        for side in Side:
            lead = min(totals[lineup[c]] for c in side.colours) - max(totals[lineup[c]] for c in side.opponents.colours)
            swing = sum(PLACES) - 2 * self.allowance(lineup, side) if result.points else 1
            if lead > left * swing:
                return True
        return left <= 0


def _allowance(handicaps: Handicaps, lineup: Lineup, side: Side) -> Fraction:
    own, other = (
        sum(Fraction(handicaps.get(lineup[colour], 0)) for colour in each.colours) for each in (side, side.opponents)
    )
    return Fraction(other - own) / 4
