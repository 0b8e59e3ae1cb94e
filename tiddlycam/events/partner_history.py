"""Who has played with whom, and against whom."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable

from tiddlycam.events.all_play_all import Meeting

Side = tuple[int, ...]


class PartnerHistory:
    def __init__(self, past: Iterable[Meeting] = ()) -> None:
        self.games: Counter[int] = Counter()
        self.alone: Counter[int] = Counter()  # games with no partner
        self.latest: Counter[int] = Counter()  # each player's last game, counting everybody's from 1
        self.partnered: dict[int, dict[int, int]] = defaultdict(lambda: defaultdict(int))
        self.opposed: dict[int, dict[int, int]] = defaultdict(lambda: defaultdict(int))
        self._count = 0
        for meeting in past:
            self.note(meeting)

    def note(self, meeting: Meeting) -> None:
        self._count += 1
        for ours, theirs in (meeting, meeting[::-1]):
            for player, partner in zip(ours, ours[::-1], strict=True):
                self.games[player] += 1
                self.latest[player] = self._count
                if partner == player:
                    self.alone[player] += 1
                else:
                    self.partnered[player][partner] += 1
                for opponent in theirs:
                    self.opposed[player][opponent] += 1

    def familiarity(self, ours: Side, theirs: Side) -> int:
        """The squares of how often they have been opponents, so that one frequent pair outweighs several rare ones."""
        one, two, c, d = self.opposed[ours[0]], self.opposed[ours[-1]], theirs[0], theirs[-1]
        return one[c] * one[c] + one[d] * one[d] + two[c] * two[c] + two[d] * two[d]
