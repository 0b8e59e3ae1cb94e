"""The chance of each result: the weights of the hypotheses that end in it, over each one's unresolved pairs."""

from __future__ import annotations

import itertools
import math
from collections import Counter, defaultdict
from functools import lru_cache

from tiddlycam.model.entries import result_key
from tiddlycam.referee.beam import Beam
from tiddlycam.referee.contact import Contacts, Pair, Triple, in_order
from tiddlycam.referee.costs import COSTS
from tiddlycam.rules import Colour, Ending, Game, Rules, Wink
from tiddlycam.rules.scoring import by_tiddlies

Chances = dict[str, float]  # by `result_key`

_NEGLIGIBLE = 2e-6  # a way for the piles to lie that is less likely is left out, and counts as doubt
_SLIPS = -3, -1, 1, 3  # tiddlies: a wink in the pot or not, and one free or not


def result_chances(beam: Beam, *, ended: bool = True) -> Chances:
    """If the game has not `ended`, they are of how it would be scored now."""
    tracked, near = weighed_results(beam, ended=ended), near_misses(beam.best.game)
    astray, nearly = beam.astray, sum(tracked.values()) * (1 - math.exp(-COSTS.astray_wholly))
    chances = {key: (1 - astray) * tracked.get(key, 0) + astray * nearly * near.get(key, 0) for key in tracked | near}
    return dict(sorted(chances.items(), key=lambda item: -item[1]))


def weighed_results(beam: Beam, *, ended: bool = True) -> Chances:
    """If one of the hypotheses is right."""
    chances: Chances = defaultdict(float)
    for weight, each in beam:
        if each.game.result or (not ended and each.shots):
            sure = math.prod(remark.chance for remark in each.remarks)
            for key, chance in standings(each.game, each.contacts).items():
                chances[key] += sure * weight * chance
    return chances


def near_misses(game: Game) -> Chances:
    """If none is. Mostly a wink or two is then miscounted, which a wide margin can bear."""
    return _miscounted(tuple(game.tiddlies[colour] for colour in Colour)) if _is_by_tiddlies(game) else {}


@lru_cache(maxsize=256)
def _miscounted(tiddlies: tuple[int, ...]) -> Chances:
    slips = [(n, slip) for n, count in enumerate(tiddlies) for slip in _SLIPS if count + slip >= 0]
    chances: Chances = defaultdict(float)
    for made in ([(slip,) for slip in slips], list(itertools.combinations(slips, 2))):
        for some in made:
            counts = tuple(count + sum(slip for m, slip in some if m == n) for n, count in enumerate(tiddlies))
            chances[_scored(counts)] += 0.5 / len(made)
    return dict(chances)


def _is_by_tiddlies(game: Game) -> bool:
    called = game.result or game.standing()
    return game.rules is Rules.TOURNAMENT and not game.finished and called == game.standing(called.ended)


def standings(game: Game, contacts: Contacts) -> Chances:
    """Of one hypothesis."""
    if not _is_by_tiddlies(game):
        return {result_key(game.result or game.standing()): 1.0}
    counted = _counted(game)
    tiddlies = Counter(game.tiddlies) + Counter(wink.colour for wink in game.position.squopped & counted)
    free = free_chances(game, contacts)
    tiddlies.subtract(wink.colour for wink in counted if free.get(wink, 1.0) < _NEGLIGIBLE)
    in_doubt = frozenset(wink for wink, chance in free.items() if wink in counted and chance >= _NEGLIGIBLE)
    pairs = [(pair, each.chances) for pair, each in contacts.items() if not in_doubt.isdisjoint(pair)]
    chances: Chances = defaultdict(float)
    for lost, chance in _squopped_counts(in_doubt, tuple(sorted(pairs))).items():
        chances[_scored(tuple(tiddlies[colour] - lost.count(colour) for colour in Colour))] += chance
    return chances


def free_chances(game: Game, contacts: Contacts) -> dict[Wink, float]:
    """Of each wink that may be squopped, the chance that it is not. A squop with no contact is known from the log."""
    if game.finished:
        return {}
    free = {squop[1]: 0.0 for squop in game.position.squops if in_order(*squop) not in contacts}
    for (first, second), contact in contacts.items():
        free[second] = free.get(second, 1.0) * (1 - contact.chances[0])
        free[first] = free.get(first, 1.0) * (1 - contact.chances[1])
    return free


@lru_cache(maxsize=64)
def _squopped_counts(winks: frozenset[Wink], pairs: tuple[tuple[Pair, Triple], ...]) -> dict[tuple[Colour, ...], float]:
    """The chance of each set of colours among the squopped. A wink's name is forgotten after its last pair."""
    last = {wink: index for index, (pair, _) in enumerate(pairs) for wink in pair}
    spread: dict[tuple[tuple[Colour, ...], frozenset[Wink]], float] = {((), frozenset()): 1.0}
    for index, ((first, second), chances) in enumerate(pairs):
        done = {wink for wink in (first, second) if last[wink] == index}
        grown: dict[tuple[tuple[Colour, ...], frozenset[Wink]], float] = defaultdict(float)
        for lower, chance in zip((second, first, None), chances, strict=True):
            for (lost, named), so_far in spread.items():
                if so_far * chance > _NEGLIGIBLE:
                    if lower and lower in winks and lower not in named:
                        lost, named = tuple(sorted((*lost, lower.colour))), named | {lower}
                    grown[lost, named - done] += so_far * chance
        spread = grown
    return {lost: chance for (lost, _), chance in spread.items()}


def wink_chances(beam: Beam) -> dict[Wink, float]:
    """For each wink, the chance that it counts as the best hypothesis has it."""
    best, position = beam.best, beam.best.game.position
    chances = dict.fromkeys(position.winks(), 0.0)
    for weight, each in beam:
        names, free = each.placement.names_for(best.placement), free_chances(each.game, each.contacts)
        potted = Counter(wink.colour for wink in each.game.position.potted)
        for wink in chances:
            if wink in position.potted:
                chances[wink] += weight * (potted[wink.colour] > 0)
                potted[wink.colour] -= 1
            elif ((own := names.get(wink, wink)) in each.game.position.field) == (wink in position.field):
                chances[wink] += weight * abs((wink in position.squopped) - free.get(own, 1.0))
    return chances


def _counted(game: Game) -> frozenset[Wink]:
    """The winks that score a tiddly unless they are squopped."""
    position = game.position
    return frozenset(position.winks()) - position.potted if game.variant.unplayed_tiddlies else position.field


@lru_cache(maxsize=4096)
def _scored(tiddlies: tuple[int, ...]) -> str:
    return result_key(by_tiddlies(dict(zip(Colour, tiddlies, strict=True)), Ending.ROUNDS))
