"""What each player did. Only what a camera can know is counted: it cannot tell a missed pot from an approach."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, fields
from itertools import pairwise
from operator import attrgetter

from tiddlycam.record.match.fold import GameRecord, Step
from tiddlycam.rules import Colour, Fate, Pass, Result

_UNTIMED_GAP_SECONDS = 0.01  # seconds; moves read from a transcript are given times closer than this


@dataclass(frozen=True)
class Figures:
    """Totals, so that those of several games add."""

    won: int = 0
    drawn: int = 0
    lost: int = 0
    scored_games: int = 0  # finished under rules that give points
    points: float = 0.0  # the side's, without handicaps
    shots: int = 0
    pots: int = 0  # winks of the player's own side
    squops_made: int = 0  # opposing winks that were free until the shot
    squops_suffered: int = 0  # the player's own winks, to an opponent's shot
    sent_off: int = 0  # winks of any colour
    timed_shots: int = 0
    seconds: float = 0.0  # on the running clock, since the shot or pass before

    def __add__(self, other: Figures) -> Figures:
        return total((self, other))

    @property
    def games(self) -> int:
        """Those that were finished."""
        return self.won + self.drawn + self.lost

    @property
    def points_per_game(self) -> float | None:
        return self.points / self.scored_games if self.scored_games else None

    @property
    def seconds_per_shot(self) -> float | None:
        return self.seconds / self.timed_shots if self.timed_shots else None


_TOTALS = tuple(each.name for each in fields(Figures))


def total(figures: Iterable[Figures]) -> Figures:
    return Figures(*map(sum, zip(*map(attrgetter(*_TOTALS), figures), strict=True)))


def game_figures(record: GameRecord) -> dict[str, Figures]:
    """By player, in the order of their colours."""
    lineup = record.lineup
    teams = record.game.variant.teams
    totals = defaultdict(Figures, dict.fromkeys(lineup.values(), Figures()))
    for step in record.steps:
        if shot := step.shot:
            team = next(team for team in teams if shot.colour in team)
            caught = [w for w in step.after.position.squopped - step.before.position.squopped if w.colour not in team]
            pots = sum(wink.colour in team for wink in shot.winks(Fate.POT))
            totals[lineup[shot.colour]] += Figures(
                shots=1, pots=pots, squops_made=len(caught), sent_off=len(shot.winks(Fate.OFF))
            )
            for wink in caught:
                totals[lineup[wink.colour]] += Figures(squops_suffered=1)
    for earlier, step in pairwise(each for each in record.steps if each.shot or isinstance(each.move, Pass)):
        if step.shot and _timed(earlier) and _timed(step) and step.at - earlier.at > _UNTIMED_GAP_SECONDS:
            seconds = record.clock.elapsed(step.at) - record.clock.elapsed(earlier.at)
            totals[lineup[step.shot.colour]] += Figures(timed_shots=1, seconds=seconds)
    if result := record.game.result:
        for player in totals:
            own = [colour for colour, name in lineup.items() if name == player]
            totals[player] += _outcome(result, max(own, key=result.points_for))
    return dict(totals)


def _timed(step: Step) -> bool:
    """The camera saw when it happened. A pass is invisible, and a shot that somebody typed in has a made-up time."""
    return step.shot is not None and step.called


def _outcome(result: Result, colour: Colour) -> Figures:
    drawn = result.winner is None and (not result.first or colour in result.first)
    return Figures(
        won=int(colour in result.winners),
        drawn=int(drawn),
        lost=int(colour not in result.winners and not drawn),
        scored_games=int(result.points is not None),
        points=float(result.points_for(colour)) if result.points else 0.0,
    )
