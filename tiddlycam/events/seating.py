"""Lays games out on the tables there are, and shares out colours and cameras."""

from __future__ import annotations

import random
from collections import Counter, deque
from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import fmean

from tiddlycam.events.event import Fixture, Round
from tiddlycam.events.plan import Plan

_REFINING_PASSES = 4  # over the whole draw, each looking at every round again in the light of the others
_LOOK_AHEAD = 100  # games past the next wave, among which a table that would stand idle may find one
_CAMERA_EFFORT = 600  # divided by the number of games, the further starts that are tried


def seat(waves: Sequence[Sequence[Fixture]], plan: Plan, before: Sequence[Round]) -> list[list[Fixture]]:
    """Nobody has two games in one of `waves`. `before` is what has been drawn already."""
    rounds = _packed(waves, plan.tables)
    past = [fixture for games in before for fixture in games]
    _share_colours(rounds, past)
    return _share_tables(rounds, plan, past)


def _packed(waves: Sequence[Sequence[Fixture]], tables: int | None) -> list[list[Fixture]]:
    """When tables are short, games keep their order as far as their players are free, so the byes go round."""
    if tables is None or all(len(wave) <= tables for wave in waves):
        return [list(wave) for wave in waves]
    queue = deque(fixture for wave in waves for fixture in wave)
    look_ahead = _LOOK_AHEAD + max(map(len, waves))
    rounds: list[list[Fixture]] = []
    while queue:
        rounds.append([])
        busy: set[int] = set()
        passed: list[Fixture] = []
        while queue and len(rounds[-1]) < tables and len(passed) < look_ahead:
            fixture = queue.popleft()
            if busy.isdisjoint(fixture.players):
                busy.update(fixture.players)
                rounds[-1].append(fixture)
            else:
                passed.append(fixture)
        queue.extendleft(reversed(passed))
    return rounds


def _share_colours(rounds: list[list[Fixture]], past: list[Fixture]) -> None:
    lean: Counter[int] = Counter()  # games with blue and red, less those with green and yellow
    for fixture in (*past, *(fixture for games in rounds for fixture in games)):
        lean.update(fixture.left)
        lean.subtract(fixture.right)
    for _ in range(_REFINING_PASSES):
        for games in rounds:
            for n, game in enumerate(games):
                # Swapping lowers the sum of the squares of the leans.
                if sum(lean[each] for each in game.left) - sum(lean[each] for each in game.right) > len(game.players):
                    games[n] = replace(game, left=game.right, right=game.left)
                    lean.subtract(game.left * 2)
                    lean.update(game.right * 2)


def _share_tables(rounds: list[list[Fixture]], plan: Plan, past: list[Fixture]) -> list[list[Fixture]]:
    cameras = sorted(set(plan.cameras))
    chosen = _for_cameras(rounds, len(cameras), _players(fixture for fixture in past if fixture.table in cameras))
    seated = []
    for games, on_camera in zip(rounds, chosen, strict=True):
        others = [table for table in range(1, len(games) + len(cameras) + 1) if table not in cameras]
        rest = [game for game in games if game not in on_camera]
        placed = (*zip(cameras, on_camera, strict=False), *zip(others, rest, strict=False))
        seated.append([replace(game, table=table) for table, game in sorted(placed, key=lambda pair: pair[0])])
    return seated


def _for_cameras(rounds: list[list[Fixture]], cameras: int, filmed_before: list[int]) -> list[list[Fixture]]:
    """Each round's games that are filmed. A small draw has few ways to even out, so it is tried from several starts."""
    chance, games_in_all = random.Random(0), sum(map(len, rounds))
    everyone = {player for games in rounds for player in _players(games)}

    def attempt() -> tuple[float, list[list[Fixture]]]:
        filmed = Counter(filmed_before)
        chosen: list[list[Fixture]] = [[] for _ in rounds]
        for _ in range(_REFINING_PASSES):
            for n, games in enumerate(rounds):
                filmed.subtract(_players(chosen[n]))
                shuffled = chance.sample(games, len(games))
                chosen[n] = sorted(shuffled, key=lambda game: fmean([filmed[each] for each in game.players]))[:cameras]
                filmed.update(_players(chosen[n]))
        fair = fmean([filmed[each] for each in everyone])
        return max(abs(filmed[each] - fair) for each in everyone), chosen

    if not cameras or not rounds:
        return [[] for _ in rounds]
    return min((attempt() for _ in range(1 + _CAMERA_EFFORT // games_in_all)), key=lambda found: found[0])[1]


def _players(fixtures: Iterable[Fixture]) -> list[int]:
    return [player for fixture in fixtures for player in fixture.players]
