"""Partners for one round at a time, for when players have come or gone and no ready-made schedule fits."""

from __future__ import annotations

import random
from collections.abc import Sequence
from itertools import count

from tiddlycam.events.partner_history import PartnerHistory, Side

_SIDES_SEARCHED = 24  # sides among which opponents are looked for
_LONGEST_SEARCH = 100  # players whose partners may be changed to find somebody one


class Pairing:
    """Pairs off those who have played least. It looks past the round, so that the last of them suit each other too."""

    def __init__(self, players: Sequence[int], history: PartnerHistory) -> None:
        self._players, self._history = players, history
        self._mates: dict[int, int] = {}  # planned for later rounds
        self._chance = random.Random(0)  # always taking the first who will do leaves, at the end, those who cannot

    def sides(self, seats: int) -> list[Side]:
        history = self._history
        queue = sorted(self._players, key=lambda each: (history.games[each], history.latest[each]))
        lone = [min(queue, key=history.alone.__getitem__)] if seats % 2 else []
        level = history.games[queue[seats - 1]]
        due = [each for each in queue if history.games[each] < level and each not in lone]
        free = [each for each in queue if history.games[each] == level and each not in lone]
        if seats == len(queue):
            due, free = [], due + free
        wanted = seats // 2
        sides = self._matched(due + free, wanted, due)
        if sum(not set(side).isdisjoint(due) for side in sides) > wanted:  # then more who are behind must pair up
            sides = self._matched(due, len(due) - wanted)
            seated = {player for side in sides for player in side}
            behind = [each for each in due if each not in seated]
            sides += self._matched(behind + free, wanted - len(sides), behind)
        sides = self._fresh_opponents(sides, wanted, set(due))
        for side in sides:
            for player in side:
                self._mates.pop(player, None)
        return sides + [(each,) for each in lone]

    def _matched(self, players: list[int], least: int, needed: Sequence[int] = ()) -> list[Side]:
        """At least `least` pairs, with all who are `needed`. Old partners are a last resort."""
        partnered, here = self._history.partnered, set(players)
        mates = {a: b for a, b in self._mates.items() if a in here and b in here}
        shuffled = self._chance.sample(players, len(players))

        def find(player: int, seen: set[int], repeats: int) -> bool:
            """An augmenting path: somebody's partner is taken if another can be found for them."""
            seen.add(player)
            options = [each for each in shuffled if each not in seen and partnered[player][each] <= repeats]
            partner = next((each for each in options if each not in mates), None)
            for each in options if partner is None and len(seen) < _LONGEST_SEARCH else ():
                if each not in seen and mates[each] not in seen:
                    seen.add(each)
                    if find(mates[each], seen, repeats):
                        partner = each
                        break
            if partner is not None:
                mates[player], mates[partner] = partner, player
            return partner is not None

        def take(player: int, repeats: int) -> None:
            """From somebody who can wait."""
            for each in players:
                if each in mates and mates[each] not in needed and partnered[player][each] <= repeats:
                    del mates[mates[each]]
                    mates[player], mates[each] = each, player
                    return

        for repeats in count():
            for player in players:
                is_wanted = player not in mates and (not repeats or player in needed or len(mates) < 2 * least)
                if is_wanted and not find(player, set(), repeats) and player in needed:
                    take(player, repeats)
            if len(mates) >= 2 * least and all(each in mates for each in needed):
                break
        self._mates = {a: b for a, b in self._mates.items() if a not in here and b not in here} | mates
        place = {player: n for n, player in enumerate(players)}
        return [(a, mates[a]) for a in players if a in mates and place[a] < place[mates[a]]]

    def _fresh_opponents(self, sides: list[Side], wanted: int, due: set[int]) -> list[Side]:
        chosen = [side for side in sides if not due.isdisjoint(side)]
        others = [side for side in sides if due.isdisjoint(side)]
        while len(chosen) < wanted:
            is_second = len(chosen) % 2 and len(others) >= 2 * wanted
            near = others[: _SIDES_SEARCHED if is_second else 1]
            chosen.append(
                min(near, key=lambda side: self._history.familiarity(chosen[-1], side)) if is_second else near[0]
            )
            others.remove(chosen[-1])
        return chosen
