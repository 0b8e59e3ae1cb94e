"""Neighbours in the standings meet, unless they have met."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from itertools import combinations

_PLACES_SEARCHED = 48  # the lowest places, which are paired afresh if going down the list leaves a rematch


def usual_rounds(competitors: int) -> int:
    """One more than a knock-out would take."""
    return min(math.ceil(math.log2(competitors)) + 1, competitors - 1 + competitors % 2)


def pair_off(ranked: Sequence[int], met: Counter[frozenset[int]]) -> list[tuple[int, int]]:
    """The bye goes to the lowest of those who have played most. With no games yet, the top half meets the bottom."""
    played = Counter(each for pair in met.elements() for each in pair)
    waiting = list(ranked)
    if len(waiting) % 2:
        waiting.remove(max(reversed(waiting), key=lambda each: played[each]))
    if not met:
        return list(zip(waiting[: len(waiting) // 2], waiting[len(waiting) // 2 :], strict=True))
    pairs = []
    while waiting:
        first = waiting.pop(0)
        second = min(waiting, key=lambda each: met[frozenset((first, each))])
        waiting.remove(second)
        pairs.append((first, second))
    if any(met[frozenset(pair)] for pair in pairs):
        tail = {each for pair in pairs[-_PLACES_SEARCHED // 2 :] for each in pair}
        pairs[-_PLACES_SEARCHED // 2 :] = _best_pairs([each for each in ranked if each in tail], met)
    return pairs


def _best_pairs(ranked: list[int], met: Counter[frozenset[int]]) -> list[tuple[int, int]]:
    """Fewest rematches, and then the closest places."""
    import networkx  # slow to load, and seldom needed

    graph = networkx.Graph()
    for a, b in combinations(range(len(ranked)), 2):
        graph.add_edge(a, b, weight=-met[frozenset((ranked[a], ranked[b]))] * len(ranked) ** 3 - (a - b) ** 2)
    matching = networkx.max_weight_matching(graph, maxcardinality=True)
    return [(ranked[a], ranked[b]) for a, b in sorted(map(sorted, matching))]
