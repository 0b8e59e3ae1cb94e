"""Changing partners, for the room that there is: every table has four, and games, rests and partners go round.

Three methods, of which the first that fits is used:

1. A whist schedule, if its games can be laid on the tables with none standing idle.
2. Every partnership once, in an order that keeps the games level, each against whichever it has seen least of.
3. Once players have come or gone: round by round, those with fewest games are paired off afresh.
"""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice

from tiddlycam.events.all_play_all import Meeting, circle
from tiddlycam.events.partner_history import PartnerHistory, Side
from tiddlycam.events.partners_by_round import Pairing
from tiddlycam.events.whist import MOST_BALANCED, whist

_SIDES_SEARCHED = 24  # sides among which opponents are looked for
_MOST_REFINED = 100  # players up to which two games may exchange opponents; more have choice enough without
_PACKING_EFFORT = 1500  # divided by the number of games, the orders in which a whist schedule is tried


@dataclass(frozen=True)
class Room:
    players: int
    tables: int | None
    lone: bool  # two or three spare players may have a game of their own

    @property
    def has_short_game(self) -> bool:
        """Singles, or two against one. Only a table that four cannot fill is used for it."""
        is_table_free = self.tables is None or self.tables > self.players // 4
        return self.players < 4 or (self.lone and self.players % 4 > 1 and is_table_free)

    @property
    def games_a_step(self) -> int:
        """With tables enough."""
        return self.players // 4 + self.has_short_game

    @property
    def games_a_round(self) -> int:
        return min(self.games_a_step, self.tables or self.games_a_step)

    @property
    def seats(self) -> int:
        return min(self.players, 4 * self.games_a_round)


def rota(players: Sequence[int], past: Sequence[Meeting], room: Room, games: int | None) -> Iterator[list[Meeting]]:
    """The rounds that follow `past`. Without a number of `games`, as many as it takes to partner everybody."""
    history = PartnerHistory(past)
    width = room.games_a_round
    if games is None:
        games = _usual_games(players, history, room)
    elif len(players) % 4:
        games += -games % width  # a short last round is only worth having if it leaves everybody level
    if games <= 0:
        return
    planned = _whist_rounds(players, past, room, games) or ([] if past else _each_partner_once(players, room))
    pairing = Pairing(players, history)
    for meetings in planned:
        if games <= 0:
            return
        yield meetings[:games]
        games -= len(meetings)
        for meeting in meetings:
            history.note(meeting)
    while games > 0:
        yield _opposed(pairing.sides(min(4 * games, room.seats)), history)
        games -= width


def _usual_games(players: Sequence[int], history: PartnerHistory, room: Room) -> int:
    if len(players) == 2:
        return int(not history.opposed[players[0]][players[1]])
    strangers = sum(not history.partnered[a][b] for a, b in combinations(players, 2))
    if len(players) % 4 < 2 and not history.games:
        return strangers // 2
    if (
        len(players) % 4 < 2
        and (4 * (strangers // 2) + sum(map(history.games.__getitem__, players))) % len(players) == 0
    ):
        return strangers // 2  # everybody ends level
    return strangers // (room.seats // 2) * room.games_a_round


def _whist_rounds(players: Sequence[int], past: Sequence[Meeting], room: Room, games: int) -> list[list[Meeting]]:
    """What is left of the schedule, if nothing else has been played and it fits the tables."""
    size = len(players) + (len(players) % 4 == 3 and room.has_short_game)  # an absent player's partner plays alone
    if size % 4 > 1 or size > MOST_BALANCED:
        return []
    steps = [
        [tuple(tuple(players[n] for n in side if n < len(players)) for side in (t[:2], t[2:])) for t in tables]
        for tables in whist(size)
    ]
    played = {frozenset(map(frozenset, meeting)) for meeting in past}
    left = [[(a, b) for a, b in step if frozenset(map(frozenset, (a, b))) not in played] for step in steps]
    total = sum(map(len, left))
    if total + len(past) != sum(map(len, steps)) or not total:
        return []
    chance = random.Random(0)
    for _ in range(1 + _PACKING_EFFORT // total):
        if rounds := _packed([list(step) for step in left if step], room.games_a_round, min(games, total)):
            return rounds
        for step in left:
            chance.shuffle(step)
        left.sort(key=lambda step: (len(step), chance.random()))
    return []


def _packed(steps: list[list[Meeting]], width: int, games: int) -> list[list[Meeting]]:
    """Each step is finished before another is begun, which keeps the games level. Empty if a table would be idle."""
    rounds: list[list[Meeting]] = []
    waiting: list[Meeting] = []
    while games > 0:
        chosen, waiting = waiting[:width], waiting[width:]
        while wanted := min(width, games) - min(len(chosen), games):
            busy = {player for left, right in chosen for player in left + right}
            for step in steps:
                free = [meeting for meeting in step if busy.isdisjoint(meeting[0] + meeting[1])][:wanted]
                if len(free) == min(wanted, len(step)):
                    break
            else:
                return []
            steps.remove(step)
            chosen, waiting = chosen + free, [meeting for meeting in step if meeting not in free]
        rounds.append(chosen)
        games -= len(chosen)
    return rounds


def _each_partner_once(players: Sequence[int], room: Room) -> Iterator[list[Meeting]]:
    history = PartnerHistory()
    if room.has_short_game:
        for n, pairs in enumerate(circle(players)):
            sides: list[Side] = list(pairs)
            yield _opposed(sides + [(players[n],)] * (len(players) % 2), history)
        return
    groups = _partnerships(players)
    wanted = room.seats // 2
    if len(players) // 2 < 2 * wanted + 1:  # too crowded to choose: only the given order is sure to fit
        given = (side for group in groups for side in group)
        while len(sides := list(islice(given, wanted))) > 1:
            yield _opposed(sides[: len(sides) // 2 * 2], history)
        return
    waiting: list[Side] = []
    while True:
        sides = []
        while len(sides) < wanted and (waiting := waiting or next(groups, [])):
            busy = {player for side in sides for player in side}
            free = list(islice(filter(busy.isdisjoint, waiting), _SIDES_SEARCHED))
            if not free:
                return
            last = sides[-1] if len(sides) % 2 else None
            sides.append(min(free, key=lambda side: history.familiarity(last, side)) if last else free[0])
            waiting.remove(sides[-1])
        if len(sides) < 2:
            return
        yield _opposed(sides[: len(sides) // 2 * 2], history)


def _partnerships(players: Sequence[int]) -> Iterator[list[Side]]:
    """Every pair once, in groups that share no player. Wherever it is cut, games differ by one at most.

    In the order given, nobody comes twice within a round's worth. With an odd number, these are Walecki's cycles.
    """
    if len(players) % 2 == 0:
        yield from map(list, circle(players))
        return
    *ring, hub = players
    size, half = len(ring), len(ring) // 2
    for n in range(half):
        yield [(hub, ring[n])]
        yield [(ring[(n + k) % size], ring[n - k]) for k in range(1, half)]
        yield [(ring[n + half], hub)]
        yield [(ring[n - k], ring[(n + k + 1) % size]) for k in range(half)]


def _opposed(sides: list[Side], history: PartnerHistory) -> list[Meeting]:
    """Makes games of the sides, and notes them. Of an odd number, the pair that has been alone least plays singles."""
    singles: list[Meeting] = []
    if len(sides) % 2:
        split = min(sides, key=lambda side: sum(history.alone[each] ** 2 for each in side))
        sides.remove(split)
        singles.append((split[:1], split[1:]))
    cost = history.familiarity
    meetings: list[Meeting] = []
    while sides:
        ours = sides.pop(0)
        sides.remove(theirs := min(sides[:_SIDES_SEARCHED], key=lambda side: cost(ours, side)))
        meetings.append((ours, theirs))
    for later in range(1, len(meetings) if len(history.games) <= _MOST_REFINED else 0):
        for earlier in range(max(0, later - _SIDES_SEARCHED // 2), later):
            (a, b), (c, d) = meetings[earlier], meetings[later]
            ways = (((a, b), (c, d)), ((a, c), (b, d)), ((a, d), (b, c)))
            meetings[earlier], meetings[later] = min(ways, key=lambda way: cost(*way[0]) + cost(*way[1]))
    for meeting in meetings + singles:
        history.note(meeting)
    return meetings + singles
