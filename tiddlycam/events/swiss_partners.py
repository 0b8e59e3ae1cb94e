"""A Swiss round in which partners change."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import combinations, product

from tiddlycam.events.all_play_all import Meeting
from tiddlycam.events.partner_history import PartnerHistory

_FURTHEST_SWAP_PLACES = 16  # places in the order within which players are swapped
_PARTNER_COST = 1000  # for each time that two have been partners before
_OPPONENT_COST = 20  # likewise
_LONE_COST = 200  # for each game that somebody has played alone
_PLACE_COST = 3  # for each place between two players at a table


class SwissMixer:
    """Draws one round, among neighbours in the standings and away from what has gone before."""

    def __init__(self, past: Iterable[Meeting], *, lone: bool) -> None:
        """With `lone`, two or three spare players have a game of their own rather than sit out."""
        self._lone = lone
        self._history = PartnerHistory(past)

    def draw(self, ranked: Sequence[int]) -> list[Meeting]:
        """The byes go to the lowest of those who have played most."""
        spare = len(ranked) % 4
        resting = spare if len(ranked) > 3 and (spare == 1 or not self._lone) else 0
        byes = sorted(ranked, key=lambda each: self._history.games[each])[len(ranked) - resting :]
        playing = [each for each in ranked if each not in byes]
        return [_meeting(table) for table in self._improved(playing, {each: n for n, each in enumerate(playing)})]

    def _improved(self, order: Sequence[int], places: dict[int, int]) -> list[list[int]]:
        tables = [list(order[n : n + 4]) for n in range(0, len(order), 4)]
        seats = [(table, n) for table in tables for n in range(len(table))]
        improving = True
        while improving:
            improving = False
            for start, (one, a) in enumerate(seats):
                for two, b in seats[start + 1 : start + _FURTHEST_SWAP_PLACES]:
                    before = self._cost(one, places) + self._cost(two, places)
                    one[a], two[b] = two[b], one[a]
                    if self._cost(one, places) + self._cost(two, places) < before:
                        improving = True
                    else:
                        one[a], two[b] = two[b], one[a]
        return tables

    def _cost(self, table: list[int], places: dict[int, int]) -> int:
        left, right = _meeting(table)
        history = self._history
        cost = _OPPONENT_COST * sum(history.opposed[a][b] for a, b in product(left, right))
        for first, *partner in (left, right):
            cost += (
                _PARTNER_COST * history.partnered[first][partner[0]] if partner else _LONE_COST * history.alone[first]
            )
        return cost + _PLACE_COST * sum(abs(places[a] - places[b]) for a, b in combinations(table, 2))


def _meeting(table: list[int]) -> Meeting:
    """In order of rank, first and fourth play second and third."""
    return ((table[0], *table[3:]), tuple(table[1:3]))
