"""Draws whatever can be drawn next, given the rounds that have been played or begun."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import zip_longest

from tiddlycam.events import all_play_all, knock_out, swiss
from tiddlycam.events.all_play_all import Meeting
from tiddlycam.events.errors import EventError
from tiddlycam.events.event import FINAL, EventState, Fixture, Players, Round
from tiddlycam.events.partners import Mixer, whist
from tiddlycam.events.plan import Sides, System
from tiddlycam.events.seating import seat
from tiddlycam.events.standings import Placing

MOST_GAMES = 150_000

Wave = list[Fixture]  # games that can be played at once


def draw(event: EventState, most_games: int = MOST_GAMES) -> EventState:
    """Adds every round that does not wait on a result, and begins the final when the leagues are done."""
    event = with_leagues(event)
    waves = _waves(event, most_games)
    if not waves and _is_final_due(event):
        event = replace(event, leagues={**event.leagues, FINAL: _qualifiers(event)})
        waves = _waves(event, most_games)
    ids = iter(range(event.last_id + 1, event.last_id + most_games + 1))
    seated = seat(waves, event.plan, event.rounds)
    rounds = tuple(tuple(replace(game, id=next(ids)) for game in games) for games in seated)
    return replace(event, rounds=event.rounds + rounds, last_id=event.last_id + sum(map(len, rounds)))


def redraw(event: EventState, begun: Collection[int], *, now: bool, most_games: int = MOST_GAMES) -> EventState:
    """Draws the rounds after the current one again, and with `now` that one too, but none that has begun.

    `begun` is the fixtures that somebody has played or reported. A game that is drawn again keeps its id.
    """
    kept = _fixed_rounds(event, begun, now=now)
    if event.current < len(event.rounds):
        # A knock-out's meeting is played to its end, and so is a Swiss round or a match between teams.
        steps = {(game.league, game.step) for games in kept for game in games}
        rest = (tuple(g for g in games if (g.league, g.step) in steps) for games in event.rounds[len(kept) :])
        kept += tuple(rest) if _has_long_steps(event) else ()
    in_play = {game.id for games in event.rounds[event.current :][: not now] for game in games}

    def stays(game: Fixture) -> bool:
        return game.id in begun or game.id in in_play or event.withdrawn.isdisjoint(game.players)

    kept = tuple(left for games in kept if (left := tuple(filter(stays, games))))
    drawn = {game.league for games in kept for game in games}
    leagues = {n: members for n, members in event.leagues.items() if kept and (n != FINAL or n in drawn)}
    shorter = replace(event, rounds=kept, leagues=leagues)
    if event.rounds and event.current == len(event.rounds) and not _is_all_drawn(event):
        return with_leagues(shorter)  # between rounds, and the organiser says when the next is drawn
    return _with_old_ids(draw(shorter, most_games), event, len(kept))


def reseat(event: EventState, begun: Collection[int], *, now: bool) -> EventState:
    """As `redraw`, but the same games are only laid out again: for other tables, or to stop after fewer rounds."""
    kept = _fixed_rounds(event, begun, now=now)
    waves: dict[int, Wave] = {}
    free_from: Counter[int] = Counter()
    for game in (game for games in event.rounds[len(kept) :] for game in games):
        if game.league == FINAL or game.step <= (event.plan.rounds or game.step):
            wave = max(game.step, *(free_from[player] for player in game.players))
            waves.setdefault(wave, []).append(game)
            for player in game.players:
                free_from[player] = wave + 1
    return replace(event, rounds=kept + tuple(map(tuple, seat([waves[n] for n in sorted(waves)], event.plan, kept))))


def is_due(event: EventState) -> bool:
    """Whether every game has its result, and there are more to draw."""
    if event.current < len(event.rounds):
        return False
    return _is_final_due(event) or any(_is_step_due(event, league) for league in _in_play(event))


def is_final_next(event: EventState) -> bool:
    return _is_final_due(event) and not any(_is_step_due(event, league) for league in event.leagues)


def placings(event: EventState, league: int) -> list[Placing[int]]:
    return knock_out.placings(event, league) if event.system(league) is System.KNOCK_OUT else event.standings(league)


def without_strays(event: EventState, begun: Collection[int]) -> EventState:
    """After a correction, takes out a knock-out's unplayed games whose players have no longer earned them."""
    brackets = {n: knock_out.bracket(event, n).games for n in event.leagues if event.system(n) is System.KNOCK_OUT}

    def stays(game: Fixture) -> bool:
        return game.id in begun or game.league not in brackets or game.id in brackets[game.league]

    return replace(event, rounds=tuple(left for games in event.rounds if (left := tuple(filter(stays, games)))))


def _fixed_rounds(event: EventState, begun: Collection[int], *, now: bool) -> tuple[Round, ...]:
    used = [n for n, games in enumerate(event.rounds) if any(game.id in begun for game in games)]
    return event.rounds[: max(event.current + (not now), used[-1] + 1 if used else 0)]


def _in_play(event: EventState) -> list[int]:
    return [FINAL] if FINAL in event.leagues else list(event.leagues)


def _is_all_drawn(event: EventState) -> bool:
    """Whether nothing in the stage being played waits on results."""
    return event.system(_in_play(event)[0]) is System.ALL_PLAY_ALL and not _is_final_due(event)


def _has_long_steps(event: EventState) -> bool:
    plan = event.plan
    return plan.games > 1 or plan.sides is Sides.TEAMS or event.system(_in_play(event)[0]) is not System.ALL_PLAY_ALL


def _is_final_due(event: EventState) -> bool:
    waiting = event.plan.final and event.rounds and FINAL not in event.leagues and event.current == len(event.rounds)
    return bool(waiting) and len(_qualifiers(event)) > 1


def _is_step_due(event: EventState, league: int) -> bool:
    match event.system(league):
        case System.KNOCK_OUT:
            found = knock_out.bracket(event, league)
            return bool(found.due or found.level)
        case System.SWISS:
            count = len(event.present(event.leagues[league]))
            return count > 1 and _steps(event, league) < (event.plan.rounds or swiss.usual_rounds(count))
    return False


def _steps(event: EventState, league: int) -> int:
    return max((game.step for game in event.fixtures.values() if game.league == league), default=0)


def with_leagues(event: EventState) -> EventState:
    """Seeds snake across the leagues, and a late arrival joins the smallest."""
    placed = {each for members in event.leagues.values() for each in members}
    new = sorted(set(event.present(event.competitors)) - placed, key=list(event.competitors).index)
    new.sort(key=lambda each: -event.competitors[each].rating)
    count = event.plan.leagues
    if not event.leagues:
        if len(new) < 2 * count:
            what = {Sides.PAIRS: "pairs", Sides.TEAMS: "teams"}.get(event.plan.sides, "players")
            raise EventError(f"{f'{count} leagues need' if count > 1 else 'a draw needs'} at least {2 * count} {what}")
        snake = [*range(count), *reversed(range(count))]
        leagues = {n: tuple(each for at, each in enumerate(new) if snake[at % len(snake)] == n) for n in range(count)}
        return replace(event, leagues=leagues)
    leagues = dict(event.leagues)
    for each in new:
        if FINAL in leagues:
            raise EventError("the final has begun, so nobody else can enter")
        smallest = min(leagues, key=lambda n: len(event.present(leagues[n])))
        leagues[smallest] += (each,)
    joined = replace(event, leagues=leagues)
    if new and event.plan.system is System.KNOCK_OUT and knock_out.bracket(joined, 0).games != set(event.fixtures):
        raise EventError("the knock-out has begun, and has no bye left for a late arrival to take")
    return joined


def _qualifiers(event: EventState) -> tuple[int, ...]:
    """Seeded by place, and within a place by league, which keeps a league's two best apart in a knock-out."""
    tables = (event.present(each.who for each in event.standings(league)) for league in event.leagues)
    places = zip_longest(*(table[: event.plan.qualifiers] for table in tables))
    return tuple(each for place in places for each in place if each is not None)


def _waves(event: EventState, most_games: int) -> list[Wave]:
    room = most_games - len(event.fixtures)
    leagues = []
    for league in _in_play(event):
        waves: list[Wave] = []
        for step, (meetings, play_offs) in enumerate(_meetings(event, league), _steps(event, league) + 1):
            parts = [_games(event, meeting) for meeting in meetings]
            parts += [[[_games(event, meeting)[0][0]]] for meeting in play_offs]
            for together in zip_longest(*parts, fillvalue=()):
                waves.append([Fixture(left, right, league, step) for games in together for left, right in games])
                if (room := room - len(waves[-1])) < 0:
                    raise EventError(
                        f"the draw would have more than {most_games:,} games, which is the limit; "
                        "choose leagues, Swiss or fewer rounds"
                    )
        leagues.append(waves)
    return [[game for wave in together for game in wave] for together in zip_longest(*leagues, fillvalue=())]


def _meetings(event: EventState, league: int) -> Iterable[tuple[list[Meeting], list[Meeting]]]:
    """For each step to be drawn, its meetings and its play-offs."""
    system = event.system(league)
    members = event.present(event.leagues[league])
    if system is System.KNOCK_OUT:
        found = knock_out.bracket(event, league)
        return [(found.due, found.level)] if found.due or found.level else []
    past = list(_past(event, league))
    changing, lone = event.plan.sides is Sides.CHANGING_PARTNERS, event.plan.spare == "two-against-one"
    met = Counter(frozenset(left + right) for left, right in past)
    if len(members) < 2:
        return []
    if system is System.SWISS:
        if not _is_step_due(event, league) or event.current < len(event.rounds):
            return []
        ranked = event.present(each.who for each in event.standings(league))
        if changing:
            return [(Mixer(past, lone=lone).draw(ranked, by_rank=True), [])]
        return [(_singly(swiss.pair_off(ranked, met)), [])]
    limit, done = None if league == FINAL else event.plan.rounds, _steps(event, league)
    steps: Iterable[list[Meeting]]
    if not changing:
        steps = map(_singly, all_play_all.remaining(members, met)[: limit and max(limit - done, 0)])
    elif not done and (lone or len(members) % 4 < 2 or len(members) < 4) and (limit or 0) <= _whist_steps(members):
        steps = whist(members)[:limit]
    else:
        mixer = Mixer(past, lone=lone)
        steps = (mixer.draw(members, by_rank=False) for _ in range(done, limit or _whist_steps(members)))
    return ((meetings, []) for meetings in steps)


def _whist_steps(members: Sequence[int]) -> int:
    return len(members) - 1 + len(members) % 2


def _singly(pairs: Iterable[tuple[int, int]]) -> list[Meeting]:
    return [((left,), (right,)) for left, right in pairs]


def _past(event: EventState, league: int) -> Iterable[Meeting]:
    """Once each, however many games they had. Those carried into a final count if they were between finalists."""
    meetings = {}
    for game in event.counted(league):
        meeting = event.competitors_in(game.left), event.competitors_in(game.right)
        if game.league == league or event.plan.carry == "mutual":
            meetings[game.league, game.step, frozenset(meeting[0] + meeting[1])] = meeting
    return meetings.values()


def _games(event: EventState, meeting: Meeting) -> list[list[tuple[Players, Players]]]:
    """In waves. Each of a team's pairs plays each of the other's, and colours change from game to game."""
    ours, theirs = (event.competitors[side[0]].sides if len(side) == 1 else (side,) for side in meeting)
    width = max(len(ours), len(theirs))
    waves = []
    for game in range(event.plan.games):
        for shift in range(width):
            pairs = [(side, theirs[at]) for n, side in enumerate(ours) if (at := (n + shift) % width) < len(theirs)]
            waves.append([(right, left) for left, right in pairs] if (game + shift) % 2 else pairs)
    return waves


def _with_old_ids(event: EventState, old: EventState, kept: int) -> EventState:
    """So that a result already on its way from a table still finds its game."""
    taken = {game.id for games in event.rounds[:kept] for game in games}
    spare: dict[frozenset[frozenset[int]], list[Fixture]] = {}
    for game in reversed(old.fixtures.values()):
        if game.id not in taken:
            spare.setdefault(game.pairing, []).append(game)

    def renumbered(game: Fixture) -> Fixture:
        twins = spare.get(game.pairing)
        return replace(game, id=twins.pop().id) if twins else game

    return replace(event, rounds=event.rounds[:kept] + tuple(tuple(map(renumbered, g)) for g in event.rounds[kept:]))
