"""An event that is kept in a spreadsheet, where a name is all that tells players apart."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from tiddlycam.events.draw import draw, with_leagues
from tiddlycam.events.entrants import Entrant, name_key
from tiddlycam.events.errors import EventError
from tiddlycam.events.event import EventState, Fixture, check_sides
from tiddlycam.events.plan import Plan, Sides
from tiddlycam.events.ratings import NEWCOMER_RATING, fit_ratings
from tiddlycam.events.scores import SEATS, Seat
from tiddlycam.events.season import season_table
from tiddlycam.events.standings import Placing, ScoredGame, Scoring, ranked, tally


class SheetEvent:
    def __init__(self, entrants: Sequence[Entrant], *nights: Sequence[ScoredGame[str]]) -> None:
        games = [game for night in nights for game in night]
        self._entrants, self._nights, self._games = entrants, nights, games
        self._players = list(dict.fromkeys(name for game in games for name in game.left + game.right))
        by_key = {name_key(each.name): each for each in entrants}
        self._entered = {name: by_key[name_key(name)] for name in self._players if name_key(name) in by_key}
        self.strangers = [name for name in self._players if name not in self._entered]

    @property
    def sides(self) -> Sides:
        return Sides.PAIRS if any("&" in (each.team or "") for each in self._entrants) else Sides.SINGLES

    @property
    def starting_ratings(self) -> dict[str, float]:
        return {name: each.rating for name, each in self._entered.items() if each.rating}

    def standings(
        self, by: str, *, halve_lone: bool, best: int | None = None, least_games: int | None = None
    ) -> list[Placing[str]]:
        """`by` is player, pair or team. `best` is how many of each one's nights count."""
        pairs: dict[frozenset[str], str] = {}

        def credit(game: ScoredGame[str], seat: Seat) -> Sequence[str]:
            side = game.side(seat)
            if by == "pair":
                return [pairs.setdefault(frozenset(side), " & ".join(side))]
            return side if by == "player" else [game.teams[SEATS.index(seat)] or self._team(side)]

        handicaps = {name: each.handicap for name, each in self._entered.items() if each.handicap}
        scoring = Scoring(handicaps, halve_lone)
        nights = [ranked(tally((g for g in night if not g.play_off), credit, scoring)) for night in self._nights]
        return season_table(nights, best, least_games).placings

    def ratings(self) -> dict[str, float]:
        return fit_ratings(self._games, dict.fromkeys(self._players, NEWCOMER_RATING) | self.starting_ratings)

    def draw(self, plan: Plan) -> EventState:
        """Somebody who has played and is no longer among the entrants has withdrawn."""
        check_sides(self._entrants, plan.sides)
        everyone = [*self._entrants, *map(Entrant, self.strangers)]
        ids = {name_key(each.name): number for number, each in enumerate(everyone)}
        plan = replace(plan, handicaps=True)
        event = with_leagues(EventState(plan, dict(enumerate(everyone))))
        league_of = {each: league for league, members in event.leagues.items() for each in members}
        rounds: dict[int, list[Fixture]] = {}
        busy_until: Counter[int] = Counter()
        met: Counter[int] = Counter()
        steps: dict[frozenset[frozenset[int]], int] = {}
        for number, game in enumerate(self._games):
            left, right = (tuple(ids[name_key(name)] for name in game.side(seat)) for seat in SEATS)
            meeting = frozenset(frozenset(event.competitors_in(side)) for side in (left, right))
            if meeting not in steps:
                competitors = event.competitors_in(left + right)
                met.update(competitors)
                steps[meeting] = max(met[each] for each in competitors)
            index = max(busy_until[player] for player in left + right)
            for player in left + right:
                busy_until[player] = index + 1
            league = league_of[event.competitor_of[left[0]]]
            rounds.setdefault(index, []).append(Fixture(left, right, league, steps[meeting], id=number))
        played = replace(
            event,
            withdrawn=frozenset(range(len(self._entrants), len(everyone))),
            rounds=tuple(map(tuple, rounds.values())),
            results={number: game.score for number, game in enumerate(self._games)},
            last_id=len(self._games),
        )
        return draw(played)

    def _team(self, side: tuple[str, ...]) -> str:
        teams = {self._entered[name].team if name in self._entered else None for name in side}
        if len(teams) > 1 or not (team := teams.pop()):
            raise EventError(
                f'no one team is given for {" & ".join(side)}; add "left team" and "right team" columns, '
                'or give --entrants with a "team" column'
            )
        return team
