"""Changing partners. These schedules are known to mathematicians as whist tournaments."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations, product

from tiddlycam.events.all_play_all import Meeting, circle

# A first round for each number of players, as tables of "a b c d": a and b against c and d. Adding 1 to everybody,
# modulo the number of rounds, gives the next; with an even number, the last player stays put. Found by search.
_FIRST_ROUNDS = {
    4: "3 2 0 1",
    5: "1 4 3 2",
    8: "7 5 4 0, 2 3 1 6",
    12: "11 7 1 9, 4 5 3 8, 10 6 0 2",
    13: "11 4 3 2, 1 5 8 10, 6 9 12 7",
    16: "15 14 8 1, 6 12 7 9, 10 11 4 0, 2 5 13 3",
    17: "16 14 12 7, 10 9 13 4, 11 5 3 6, 8 1 15 2",
    20: "19 10 15 4, 11 2 18 0, 5 9 17 14, 12 7 6 8, 13 1 16 3",
    21: "18 13 10 1, 7 9 2 3, 14 20 12 19, 5 8 15 11, 17 4 16 6",
    24: "23 20 9 16, 2 6 7 19, 4 17 3 11, 22 0 12 14, 10 1 8 5, 13 18 21 15",
    25: "2 23 20 5, 7 18 1 24, 22 3 12 13, 6 19 17 8, 15 10 14 11, 21 4 9 16",
    28: "27 5 20 0, 6 21 11 9, 4 14 18 15, 12 8 16 22, 19 3 10 1, 17 25 23 24, 7 2 13 26",
    29: "8 21 6 23, 17 12 28 1, 11 18 10 19, 7 22 26 3, 4 25 13 16, 27 2 5 24, 20 9 14 15",
    32: "31 29 10 27, 8 2 5 17, 15 0 16 25, 4 9 11 22, 26 3 12 14, 30 6 7 20, 23 13 19 18, 24 21 1 28",
    33: "23 5 3 4, 11 7 32 2, 31 9 17 10, 14 24 21 8, 22 6 28 19, 15 20 25 13, 30 16 26 1, 12 18 29 27",
    36: "35 5 25 28, 24 16 27 34, 7 29 26 9, 0 21 22 33, 10 20 1 6, 18 14 8 31, 13 12 17 19, 3 32 2 11, 15 30 23 4",
    37: "33 4 14 23, 2 35 28 9, 21 16 29 8, 22 15 6 31, 34 3 1 36, 30 7 10 27, 24 13 18 19, 17 20 5 32, 25 12 11 26",
    40: "39 0 13 26, 12 9 34 2, 36 27 37 32, 30 3 7 5, 23 29 1 20, 17 35 16 8, 38 14 22 11, "
    "25 24 6 31, 10 33 18 28, 4 21 15 19",
    41: "21 20 22 19, 4 37 17 24, 36 5 12 29, 38 3 33 8, 16 25 6 35, 32 9 23 18, 10 31 13 28, "
    "15 26 11 30, 39 2 27 14, 7 34 40 1",
}
# Nine has no such round. Its players are the points of a 3 by 3 grid, which is shifted instead.
_FIRST_OF_NINE = ((1, 2, 3, 6), (4, 8, 5, 7))
MOST_BALANCED = max(_FIRST_ROUNDS)

_REACH = 16  # places in the order within which players are swapped, or opponents looked for
_SEARCH_EFFORT = 120  # divided by the number of players, the shuffles that are tried for each round
_PARTNER_COST, _OPPONENT_COST, _LONE_COST, _PLACE_COST = 1000, 20, 200, 3  # of each repeat; of each place apart


def whist(players: Sequence[int]) -> list[list[Meeting]]:
    """Everybody partners everybody once. With 4n or 4n + 1 players, up to MOST_BALANCED, each opposes each twice.

    Other numbers are made up with absent players, whose partners play alone.
    """
    count = len(players)
    if count == 2:
        return [[((players[0],), (players[1],))]]
    size = count if count % 4 == 1 else count + -count % 4
    steps = []
    for tables in _balanced(size) if size <= MOST_BALANCED else _spread(size):
        meetings = []
        for table in tables:
            left, right = (tuple(players[n] for n in side if n < count) for side in (table[:2], table[2:]))
            both = left + right
            meetings.append((left, right) if left and right else (both[:1], both[1:]))
        steps.append(meetings)
    return steps


class Mixer:
    """Draws one round at a time, away from what has gone before: for Swiss rounds, and when players come and go."""

    def __init__(self, past: Iterable[Meeting], *, lone: bool) -> None:
        """With `lone`, two or three spare players make games of two against one rather than sit out."""
        self._lone = lone
        self._games: Counter[int] = Counter()
        self._alone: Counter[int] = Counter()
        self._partnered: Counter[tuple[int, ...]] = Counter()
        self._opposed: Counter[tuple[int, int]] = Counter()
        self._chance = random.Random(0)
        self._note(past)

    def draw(self, ranked: Sequence[int], *, by_rank: bool) -> list[Meeting]:
        """The byes go to the lowest of those who have played most."""
        spare = len(ranked) % 4
        resting = spare if len(ranked) > 3 and (spare == 1 or not self._lone) else 0
        byes = sorted(ranked, key=lambda each: self._games[each])[len(ranked) - resting :]
        playing = [each for each in ranked if each not in byes]
        places = {each: place * by_rank for place, each in enumerate(playing)}
        tries = 1 if by_rank else max(1, _SEARCH_EFFORT // len(playing))
        orders = (playing if by_rank else self._chance.sample(playing, len(playing)) for _ in range(tries))
        best = min(
            (self._improved(order, places) for order in orders),
            key=lambda tables: sum(self._cost(table, places) for table in tables),
        )
        meetings = [_meeting(table) for table in best]
        self._note(meetings)
        return meetings

    def _note(self, meetings: Iterable[Meeting]) -> None:
        for left, right in meetings:
            self._games.update(left + right)
            for ours, theirs in ((left, right), (right, left)):
                self._opposed.update(product(ours, theirs))
                self._partnered.update((ours, ours[::-1]) if len(ours) == 2 else ())
                self._alone.update(ours if len(ours) < len(theirs) else ())

    def _improved(self, order: Sequence[int], places: dict[int, int]) -> list[list[int]]:
        threes = -len(order) % 4
        sizes = [2] if len(order) == 2 else [4] * ((len(order) - 3 * threes) // 4) + [3] * threes
        queue = iter(order)
        tables = [[next(queue) for _ in range(size)] for size in sizes]
        seats = [(table, n) for table in tables for n in range(len(table))]
        improving = True
        while improving:
            improving = False
            for start, (one, a) in enumerate(seats):
                for two, b in seats[start + 1 : start + _REACH]:
                    before = self._cost(one, places) + self._cost(two, places)
                    one[a], two[b] = two[b], one[a]
                    if self._cost(one, places) + self._cost(two, places) < before:
                        improving = True
                    else:
                        one[a], two[b] = two[b], one[a]
        return tables

    def _cost(self, table: list[int], places: dict[int, int]) -> int:
        left, right = _meeting(table)
        cost = _OPPONENT_COST * sum(self._opposed.get(pair, 0) for pair in product(left, right))
        for side in (left, right):
            cost += _LONE_COST * self._alone[side[0]] if len(side) == 1 else _PARTNER_COST * self._partnered[side]
        return cost + _PLACE_COST * sum(abs(places[a] - places[b]) for a, b in combinations(table, 2))


def _meeting(table: list[int]) -> Meeting:
    """In order of rank, first and fourth play second and third."""
    return ((table[0], *table[3:]), tuple(table[1:3]))


def _balanced(size: int) -> list[list[tuple[int, ...]]]:
    if size == 9:
        shifts = product(range(3), repeat=2)
        return [[tuple((n // 3 + y) % 3 * 3 + (n + x) % 3 for n in t) for t in _FIRST_OF_NINE] for y, x in shifts]
    turning = size - 1 + size % 2
    first = [list(map(int, table.split())) for table in _FIRST_ROUNDS[size].split(",")]
    return [[tuple(n if n == turning else (n + step) % turning for n in t) for t in first] for step in range(turning)]


def _spread(size: int) -> list[list[tuple[int, ...]]]:
    """The pairs of an all-play-all, each against whichever it has seen least of."""
    opposed = [[0] * size for _ in range(size)]
    chance = random.Random(0)
    steps: list[list[tuple[int, ...]]] = []
    for pairs in circle(range(size)):
        chance.shuffle(pairs)
        steps.append([])
        while pairs:
            ours = pairs.pop()
            one, two = (opposed[each] for each in ours)
            seen = [one[c] ** 2 + one[d] ** 2 + two[c] ** 2 + two[d] ** 2 for c, d in pairs[: 2 * _REACH]]
            theirs = pairs.pop(seen.index(min(seen)))
            for a, b in product(ours, theirs):
                opposed[a][b] = opposed[b][a] = opposed[a][b] + 1
            steps[-1].append(ours + theirs)
    return steps
