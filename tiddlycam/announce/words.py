"""What a player would say about a move."""

from __future__ import annotations

from tiddlycam.announce.count_words import sureness_text, tiddlies_text
from tiddlycam.announce.shot_words import Travel, deeds, listed
from tiddlycam.model.clock import clock_text
from tiddlycam.record.match.fold import GameRecord, MatchRecord, Step
from tiddlycam.rules import (
    Bell,
    End,
    Ending,
    Fate,
    Game,
    Move,
    Pass,
    Result,
    Rules,
    SetResult,
    SetRound,
    SetTurn,
    SetWinks,
    Shot,
    Side,
    Start,
    score_text,
)
from tiddlycam.rules.count import state_of
from tiddlycam.rules.game import LAST_ROUND
from tiddlycam.rules.scoring import points_text

_MOST_NAMED = 2  # winks, in one change to the count
_ENDINGS = {
    Ending.ROUNDS: "That ends rounds.",
    Ending.POT_OUT: "Potted out.",
    Ending.TOTAL_SQUOP_UP: "Nobody can play.",
    Ending.AGREED: "The game is stopped.",
    Ending.TIME: "Time is up.",
}


def describe(step: Step) -> str:
    move = step.shot or step.move
    return describe_move(move, step.before, step.after, _travel(step)) if move else "This line cannot be read."


def describe_move(move: Move, before: Game, after: Game, travel: Travel | None = None) -> str:
    match move:
        case Start():
            return f"{move.starter.title()} starts."
        case Shot():
            manner = ", which is a foul" if move.colour is before.turn else ", out of turn"
            return f"{_player(move)} {deeds(move, before, after, travel or {})}{manner if move.foul else ''}."
        case Pass():
            return f"{_player(move)} passes."
        case Bell():
            return "Time is up."
        case SetWinks() if before.result:
            return _recount_text(before, after)
        case SetWinks():
            return "The position is put right."
        case SetTurn():
            return f"The turn goes to {move.colour}."
        case SetRound():
            return f"It is round {move.round}."
        case End():
            return "The players stop here."
        case SetResult():
            return "The players give the result."


def consequences(move: Move | None, before: Game, after: Game) -> list[str]:
    """What the rules make of a move, beyond whose turn it is."""
    if after.result:
        return []
    said = [
        f"{colour.title()} has potted out." for colours in after.finished[len(before.finished) :] for colour in colours
    ]
    if after.finished and not before.finished:
        said.append("The clock is off. Part the piles.")
    if isinstance(move, Shot) and before.rules is Rules.TOURNAMENT:
        in_play = move.nominated or before.nominated or move.colour
        if any(wink.colour is in_play for wink in move.winks(Fate.OFF)):
            said.append(f"{move.colour.title()} forfeits a shot.")
    if after.nominating and not before.nominating:
        said.append("Failure to free.")
    if after.squop_up and not before.squop_up:
        said.append(f"{side_text(after.squop_up.side)} are squopped up.")
    if after.round and after.round != before.round and not isinstance(move, SetRound):
        said.append("Last round." if after.round == LAST_ROUND else f"Round {after.round}.")
    return said


def turn_text(game: Game, last: Move | None = None) -> str:
    """Whose turn it is, or the result. `last` is the move before, which may have earned an extra shot."""
    if game.turn is None:
        told = isinstance(last, Bell | SetRound | End | SetResult | SetWinks)  # how the game ended has been said
        return (verdict_text if told else result_text)(game.result) if game.result else ""
    again = isinstance(last, Shot) and last.colour is game.turn
    text = f"{game.turn.title()} {'again' if again else 'to play'}"
    if game.nominating:
        return f"{text}, as {game.nominated}." if game.nominated else f"{text}, and nominates a colour."
    if game.must_free:
        return f"{text}, and must free."
    if game.squop_up:
        left = game.squop_up.free_turns
        return f"{text}: {'the last free turn' if left == 1 else f'{left} free turns left'}."
    return f"{text}."


def side_text(side: Side) -> str:
    return " and ".join(side.colours).capitalize()


def result_text(result: Result) -> str:
    return f"{_ENDINGS[result.ended]} {verdict_text(result)}"


def verdict_text(result: Result) -> str:
    if result.winner is None:
        return f"A draw{f', {result}' if result.points else ''}."
    if result.points is None:
        return f"{str(result).capitalize()}."
    score = score_text(*sorted(result.points, reverse=True), starred=result.starred)
    return f"{side_text(result.winner)} win {score}."


def match_score(record: MatchRecord) -> str:
    """The teams' totals, best first, with handicaps."""
    points = record.match.points()
    last = [game for game in record.games if game.game.result][-1]
    players = {last.lineup[team[0]] for team in last.game.variant.teams}
    return "–".join(map(points_text, sorted((points[name] for name in players), reverse=True)))


def match_text(record: MatchRecord) -> str:
    match = record.match
    handicapped = ", with handicaps" if match.points() != match.points(raw=True) else ""
    if record.winners:
        return f"The match goes to {listed(record.winners)}, {match_score(record)}{handicapped}."
    if match.is_over:
        return f"The match is tied, {match_score(record)}{handicapped}. Another game will play it off."
    scores = ", ".join(f"{name} {points_text(points)}" for name, points in match.points().items())
    return f"The match stands{handicapped and ' with handicaps'}: {scores}."


def move_commentary(
    move: Move, before: Game, after: Game, left: float | None = None, travel: Travel | None = None
) -> str:
    """The whole line for one move. `left` is the time on the clock, if there is one."""
    parts = [describe_move(move, before, after, travel), *consequences(move, before, after)]
    if not isinstance(move, Start):
        parts.append(turn_text(after, move))
    if isinstance(move, Shot):
        if left and after.round is None and not after.finished and not after.result:
            parts.append(f"{clock_text(left)} left.")
        if after.rules is Rules.TOURNAMENT and not after.finished:
            parts.append(tiddlies_text(after))
    return " ".join(dict.fromkeys(parts))


def commentary(record: GameRecord, step: Step) -> str:
    move = step.shot or step.move
    if move is None:
        return describe(step)
    said = move_commentary(move, step.before, step.after, record.clock.left(step.at), _travel(step))
    final = next((each for each in reversed(record.steps) if each.applied), None)
    return f"{said} {sureness_text(record)}".rstrip() if step is final else said


def _recount_text(before: Game, after: Game) -> str:
    was, now = before.position, after.position
    changed = [wink for wink in now.winks() if state_of(was, wink) is not state_of(now, wink)]
    if not 1 <= len(changed) <= _MOST_NAMED:
        return "The winks are counted."
    return f"At the count, {listed(f'a {wink.colour} is {state_of(now, wink)}' for wink in changed)}."


def _travel(step: Step) -> Travel:
    """A move that was typed in has the places of the one before."""
    known = step.came_from if step.places is not step.came_from else {}
    return {wink: (start, step.places[wink]) for wink, start in known.items() if wink in step.places}


def _player(move: Shot | Pass) -> str:
    return f"{move.colour.title()}, as {move.nominated}," if move.nominated else move.colour.title()
