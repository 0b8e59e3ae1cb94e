"""Draws whatever can be drawn next, given the rounds that have been played or begun."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import zip_longest

from tiddlycam.events import all_play_all, knock_out, swiss
from tiddlycam.events.all_play_all import Meeting
from tiddlycam.events.errors import EventError
from tiddlycam.events.event import FINAL, PLAY_OFF, EventState, Fixture
from tiddlycam.events.finish import finalists, level_for_first
from tiddlycam.events.partners_rota import Room, rota
from tiddlycam.events.plan import Sides, System
from tiddlycam.events.seating import seat
from tiddlycam.events.swiss_partners import SwissMixer

MOST_GAMES = 150_000

Wave = list[Fixture]  # games that can be played at once
InStep = tuple[int, Meeting]  # with the step that it belongs to


def draw(event: EventState, most_games: int = MOST_GAMES) -> EventState:
    """Adds every round that does not wait on a result, and begins the final when the leagues are done."""
    event = with_leagues(event)
    waves = _waves(event, most_games)
    if not waves and is_final_due(event):
        event = replace(event, leagues={**event.leagues, FINAL: finalists(event)})
        waves = _waves(event, most_games)
    ids = iter(range(event.last_id + 1, event.last_id + most_games + 1))
    seated = seat(waves, event.plan, event.rounds)
    rounds = tuple(tuple(replace(game, id=next(ids)) for game in games) for games in seated)
    return replace(event, rounds=event.rounds + rounds, last_id=event.last_id + sum(map(len, rounds)))


def can_play_off(event: EventState) -> bool:
    return is_over(event) and bool(level_for_first(event))


def draw_play_off(event: EventState, most_games: int = MOST_GAMES) -> EventState:
    """Those who are level for first place play each other, as singles if partners have been changing."""
    league = min(PLAY_OFF, min(event.leagues) - 1)
    return draw(replace(event, leagues={**event.leagues, league: level_for_first(event)}), most_games)


def is_due(event: EventState) -> bool:
    """Whether every game has its result, and there are more to draw."""
    if event.current < len(event.rounds):
        return False
    return is_final_due(event) or any(_is_step_due(event, league) for league in event.in_play)


def is_over(event: EventState) -> bool:
    return event.current == len(event.rounds) and not is_due(event)


def is_final_next(event: EventState) -> bool:
    return is_final_due(event) and not any(_is_step_due(event, league) for league in event.leagues)


def is_final_due(event: EventState) -> bool:
    waiting = event.plan.final and event.rounds and min(event.leagues) > FINAL and event.current == len(event.rounds)
    return bool(waiting) and len(finalists(event)) > 1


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
        if min(leagues) <= FINAL:
            raise EventError(f"the {'final' if FINAL in leagues else 'play-off'} has begun, so nobody else can enter")
        smallest = min(leagues, key=lambda n: len(event.present(leagues[n])))
        leagues[smallest] += (each,)
    joined = replace(event, leagues=leagues)
    if new and event.plan.system is System.KNOCK_OUT and knock_out.bracket(joined, 0).games != set(event.fixtures):
        raise EventError("the knock-out has begun, and has no bye left for a late arrival to take")
    return joined


def _waves(event: EventState, most_games: int) -> list[Wave]:
    room = most_games - len(event.fixtures)
    leagues = []
    for league in event.in_play:
        waves: list[Wave] = []
        for meetings, replays in _meetings(event, league):
            parts = [_games(event, league, step, meeting) for step, meeting in meetings]
            parts += [[_games(event, league, step, meeting)[0][:1]] for step, meeting in replays]
            for together in zip_longest(*parts, fillvalue=()):
                waves.append([game for games in together for game in games])
                if (room := room - len(waves[-1])) < 0:
                    raise EventError(
                        f"the draw would have more than {most_games:,} games, which is the limit; "
                        "choose leagues, Swiss or fewer rounds"
                    )
        leagues.append(waves)
    return [[game for wave in together for game in wave] for together in zip_longest(*leagues, fillvalue=())]


def _meetings(event: EventState, league: int) -> Iterable[tuple[list[InStep], list[InStep]]]:
    """What is to be drawn: meetings that can be played at once, and beside them tied ones that need one more game."""
    system, done = event.system(league), _steps(event, league)
    members = event.present(event.leagues[league])
    if system is System.KNOCK_OUT:
        found = knock_out.bracket(event, league)
        return [(_in_step(done + 1, found.due), _in_step(done + 1, found.level))] if found.due or found.level else []
    if len(members) < 2:
        return []
    past = _past(event, league)
    changing = event.plan.sides is Sides.CHANGING_PARTNERS and league > PLAY_OFF
    met = Counter(frozenset(left + right) for _, (left, right) in past)
    if system is System.SWISS:
        if not _is_step_due(event, league) or event.current < len(event.rounds):
            return []
        ranked = event.present(each.who for each in event.standings(league, least_games=1))
        if changing:
            mixer = SwissMixer((meeting for _, meeting in past), lone=_room(event, league).has_short_game)
            return [(_in_step(done + 1, mixer.draw(ranked)), [])]
        return [(_singly(done + 1, swiss.pair_off(ranked, met)), [])]
    limit = None if league <= FINAL else event.plan.rounds
    if changing:
        return _changing_partners(members, past, _room(event, league), done, limit)
    steps = all_play_all.remaining(members, met)[: limit and max(limit - done, 0)]
    return ((_singly(step, pairs), []) for step, pairs in enumerate(steps, done + 1))


def _changing_partners(
    members: list[int], past: list[InStep], room: Room, done: int, limit: int | None
) -> Iterable[tuple[list[InStep], list[InStep]]]:
    """A step is a game for everybody. When tables are short it takes more than a round, and may be partly played."""
    size = room.games_a_step
    owed = 0 if room.games_a_round == size or not done else max(0, size - sum(step == done for step, _ in past))
    drawn = done * size - owed
    for meetings in rota(members, [meeting for _, meeting in past], room, limit and limit * size - drawn):
        yield [(number // size + 1, meeting) for number, meeting in enumerate(meetings, drawn)], []
        drawn += len(meetings)


def _room(event: EventState, league: int) -> Room:
    """Leagues that are short of tables take turns at them, so each is drawn as if it had enough for its fours."""
    sizes = {each: len(event.present(event.leagues[each])) for each in event.in_play}
    tables, lone = event.plan.tables, event.plan.spare == "two-against-one"
    if len(sizes) == 1:
        return Room(sizes[league], tables, lone)
    wanted = sum(Room(size, None, lone).games_a_step for size in sizes.values())
    return Room(sizes[league], None, lone and wanted <= (tables or wanted))


def _in_step(step: int, meetings: Iterable[Meeting]) -> list[InStep]:
    return [(step, meeting) for meeting in meetings]


def _singly(step: int, pairs: Iterable[tuple[int, int]]) -> list[InStep]:
    return _in_step(step, (((left,), (right,)) for left, right in pairs))


def _past(event: EventState, league: int) -> list[InStep]:
    """With their steps: once each, however many games they had. A final counts what is carried between finalists."""
    meetings = {}
    for game in event.counted(league):
        meeting = event.competitors_in(game.left), event.competitors_in(game.right)
        if game.league == league or event.plan.carry == "mutual":
            meetings[game.league, game.step, frozenset(meeting[0] + meeting[1])] = game.step, meeting
    return list(meetings.values())


def _games(event: EventState, league: int, step: int, meeting: Meeting) -> list[Wave]:
    """In waves. Each of a team's pairs plays each of the other's, and colours change from game to game."""
    ours, theirs = (event.competitors[side[0]].sides if len(side) == 1 else (side,) for side in meeting)
    width = max(len(ours), len(theirs))
    waves = []
    for game in range(event.plan.games):
        for shift in range(width):
            pairs = [(side, theirs[at]) for n, side in enumerate(ours) if (at := (n + shift) % width) < len(theirs)]
            pairs = [(right, left) for left, right in pairs] if (game + shift) % 2 else pairs
            waves.append([Fixture(left, right, league, step) for left, right in pairs])
    return waves
