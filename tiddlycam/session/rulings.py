"""Turns what a person says into entries."""

from __future__ import annotations

from dataclasses import dataclass, replace

from tiddlycam.model import commands as said
from tiddlycam.model.entries import (
    Answer,
    Arranged,
    Asked,
    Body,
    Clocked,
    Confirmed,
    Discarded,
    Entry,
    Kind,
    Played,
    Struck,
    Timed,
    Undone,
)
from tiddlycam.model.errors import Conflict, Refusal
from tiddlycam.model.settings import SetOut, Settings
from tiddlycam.record.match.fold import GameRecord, MatchRecord, Step, read_match
from tiddlycam.record.match.history import inferred_before, to_redo, to_undo
from tiddlycam.record.match.log import Log
from tiddlycam.record.match.revisions import followers
from tiddlycam.rules import (
    Bell,
    Colour,
    Game,
    IllegalMove,
    MalformedLine,
    Move,
    Pass,
    SetResult,
    SetWinks,
    Shot,
    Start,
    read_move,
    write_move,
)
from tiddlycam.session.count_rulings import count_mat, count_wink, lapsed_agreements, resume
from tiddlycam.session.settings_rulings import arrangement
from tiddlycam.session.taps import tapped_shot
from tiddlycam.session.timekeeping import (
    INSTANT,
    Amendment,
    adjustment,
    after_last_move,
    bells,
    playing_on,
    retimed,
)

LONGEST_LINE = 1000
_INSERTED_AFTER = 0.5  # how long after a move one inserted behind it is said to happen, in seconds


@dataclass(frozen=True)
class TableContext:
    """What a table in play knows and its log does not."""

    set_out: SetOut | None = None
    nominated: Colour | None = None
    foreseen: bool = False  # the referee has a hypothesis for this answer, and will put the other calls right


def rule(
    log: Log,
    command: said.Ruling | said.CountMat,
    seen: int | None = None,
    t: float | None = None,
    table: TableContext | None = None,
) -> Entry[Body]:
    """Appends one ruling, and any that follow from it, so that one undo takes it all back.

    `seen` is the `head` of the match as its author saw it: anybody else's ruling since then raises Conflict.
    """
    with log.together():
        record = read_match(log)
        check_seen(record, seen)
        now = log.latest if t is None else t
        (body, supersedes), *rest = _amendments(log, record, command, now, table or TableContext())
        cites = [command.question] if isinstance(command, said.AnswerQuestion) else []
        if isinstance(command, said.Undo) and isinstance(body, Struck) and supersedes:
            cites = [supersedes]  # marks it as itself an undo
        leader = log.append(Kind.RULING, now, body, supersedes, cites)
        if isinstance(body, Arranged) or (isinstance(body, Timed) and body.added):
            rest += retimed(record, read_match(log, record), now, now=t is not None)
        for body, supersedes in rest:
            log.append(Kind.RULING, now, body, supersedes, [leader.seq])
        if any(game.confirmed for game in record.games):
            for body, supersedes in lapsed_agreements(record, read_match(log, record)):
                log.append(Kind.RULING, now, body, supersedes, [leader.seq])
        return leader


def arrange(log: Log, settings: Settings, t: float) -> None:
    """New settings for the game in progress and those to come, as from a command line's options."""
    rule(log, said.Configure(settings), t=t)


def check_seen(record: MatchRecord, seen: int | None) -> None:
    if seen is None:
        return
    if not 0 <= seen <= record.head:
        raise Refusal(f'"seen" must be a head that this match has had, from 0 to {record.head}.')
    later = {entry.seq for entry in record.entries if entry.seq > seen and entry.kind is Kind.RULING}
    if later and later - followers(record.entries).keys():
        raise Conflict("Somebody else has just changed this match. Look at it again, then repeat your change.")


def in_play(record: MatchRecord) -> GameRecord:
    if record.in_progress is None:
        raise Refusal("No game is in progress.")
    return record.in_progress


def game_number(record: MatchRecord) -> int:
    """That of the game in progress, or of the next."""
    return record.in_progress.number if record.in_progress else record.next_number


def read_line(line: str) -> Move:
    if len(line) > LONGEST_LINE:
        raise Refusal(f"A move can be at most {LONGEST_LINE} characters long.")
    try:
        return read_move(line)
    except MalformedLine as fault:
        raise Refusal(f"That cannot be read: {fault}.") from None


def _amendments(
    log: Log, record: MatchRecord, command: said.Ruling | said.CountMat, t: float, table: TableContext
) -> list[Amendment]:
    match command:
        case said.Undo():
            return _undo(record, command.seq, t)
        case said.Redo():
            if (undo := to_redo(record)) is None:
                raise Refusal("There is nothing to redo.")
            return [(Undone(), undo.seq)]
        case said.Configure():
            return [(arrangement(record, command, log.home), None)]
        case said.GiveResult():
            return _give_result(record, command, t, table)
        case said.ConfirmResult():
            if not (result := _numbered(record, command.game).game.result):
                raise Refusal("That game has no result to confirm yet.")
            if command.result not in (None, str(result)):
                raise Conflict(f"The result has just changed, to {result}. Look at it again before you agree it.")
            return [(Confirmed(command.game), None)]
        case said.CountWink():
            return count_wink(_numbered(record, command.game), command)
        case said.ResumeGame():
            return resume(_numbered(record, command.game))
        case said.CountMat():
            return count_mat(_numbered(record, command.game), command, t)
        case said.DiscardGame():
            return [(Discarded(_numbered(record, command.game).number), None)]
        case said.Redate():
            return [(log.dated(command.began), None)]
        case said.Declare():
            return _declare(record, command.line, t, table)
        case said.PutBack():
            if not record.games or not record.games[-1].shots:
                raise Refusal("There is no shot to put back.")
            return _strike(record.games[-1], record.games[-1].shots[-1])
        case said.PlayOn():
            return playing_on(record.games[-1] if record.games else in_play(record), t)
        case said.PassShot() | said.TapShot() | said.SetClock() | said.SetTime() | said.AddTime():
            return [(_in_game(in_play(record), command, t, table), None)]
    assert isinstance(command, said.MoveCorrection)
    return _correction(record, command, table)


def _in_game(record: GameRecord, command: said.Ruling, t: float, table: TableContext) -> Body:
    if isinstance(command, said.SetClock):
        return Clocked(record.number, t, command.running)
    if isinstance(command, said.SetTime | said.AddTime):
        return adjustment(record, command, t)
    game, at = record.game, after_last_move(record, t)
    assert game.turn
    nominated = table.nominated if game.nominating else None
    if isinstance(command, said.TapShot):
        line = write_move(tapped_shot(game, command, nominated))
        return Played(record.number, at, _checked(line, game), tapped=True)
    return Played(record.number, at, _checked(write_move(Pass(game.turn, nominated)), game))


def _correction(record: MatchRecord, command: said.MoveCorrection, table: TableContext) -> list[Amendment]:
    match command:
        case said.ChangeMove():
            return [_change(_find(record, command.slot)[1], command.line)]
        case said.DeleteMove():
            return [_change(_find(record, command.slot)[1], None)]
        case said.InsertMove():
            game, step = _find(record, command.after)
            return [(_played(game, _just_after(game, step), command.line, step.after), None)]
        case said.MoveBell():
            game, step = _find(record, command.after)
            bell = next((each.entry.seq for each in bells(game)), None)
            return [(Played(game.number, _just_after(game, step), write_move(Bell())), bell)]
        case said.AnswerQuestion():
            return _answer(record, command, alone=table.foreseen)


def _numbered(record: MatchRecord, number: int) -> GameRecord:
    if (game := record.game(number)) is None:
        raise Refusal(f"This match has no game {number}.")
    return game


def _find(record: MatchRecord, slot: int) -> tuple[GameRecord, Step]:
    for game in record.games:
        for step in game.steps:
            if step.slot == slot:
                return game, step
    raise Conflict("That move is no longer in the match.")


def _just_after(game: GameRecord, step: Step) -> float:
    later = [each.at for each in game.steps if each.at > step.at]
    return min([step.at + _INSERTED_AFTER, *((step.at + at) / 2 for at in later)])


def _checked(line: str, game: Game) -> str:
    move = read_line(line)
    try:
        game.play(move)
    except IllegalMove as fault:
        raise Refusal(f"That cannot be played: {fault}.") from None
    return write_move(move)


def _played(record: GameRecord, at: float, line: str, game: Game) -> Played:
    return Played(record.number, at, _checked(line, game), counted=_is_count(line, game))


def _is_count(line: str, game: Game) -> bool:
    return game.result is not None and isinstance(read_line(line), SetWinks)


def _start_line(move: Move | None, opening: Game) -> str:
    if not isinstance(move, Start):
        raise Refusal('A game must have its start; it can only name another colour, as in "start red".')
    if move.starter not in opening.variant.colours:
        raise Refusal(f"{move.starter.title()} is not in this game.")
    return write_move(move)


def _change(step: Step, line: str | None, *, check: bool = True) -> Amendment:
    if isinstance(step.move, Start):
        line = _start_line(None if line is None else read_line(line), step.before)
    elif line is None:
        return Struck(), step.entry.seq
    elif check:
        line = _checked(line, step.before)
    counted = _is_count(line, step.before)
    return replace(step.entry.body, line=line, chance=1.0, told=None, tapped=False, counted=counted), step.entry.seq


def _strike(game: GameRecord, step: Step) -> list[Amendment]:
    """A shot that never counted leaves the turn where it was before the referee made room for it."""
    return [(Struck(), each.entry.seq) for each in (step, *inferred_before(game, step))]


def _answer(record: MatchRecord, command: said.AnswerQuestion, *, alone: bool) -> list[Amendment]:
    for question in (question for game in record.games for question in game.questions):
        asked = question.entry.body
        if question.entry.seq == command.question and 0 <= command.choice < len(asked.answers):
            game, step = _find(record, asked.slot)
            answer = asked.answers[command.choice]
            if answer.line is None and step.shot and not alone:
                return _strike(game, step)
            changed = [_change(step, answer.line, check=False)]
            if answer.counted and game.game.result and not alone:
                changed.append((Played(game.number, after_last_move(game, 0.0), answer.counted, counted=True), None))
            return changed
    raise Refusal("There is no such question or answer.")


def _undo(record: MatchRecord, seq: int | None, t: float) -> list[Amendment]:
    if seq is not None:
        if all(ruling.seq != seq for ruling in record.rulings):
            raise Conflict("That correction has already been undone.")
        return [(Undone(), seq)]
    if (last := to_undo(record)) is None:
        raise Refusal("There is nothing to undo.")
    if last.kind is Kind.RULING:
        return [(Undone(), last.seq)]
    game, step = _find(record, last.seq)
    if isinstance(step.move, Bell):
        return [(Struck(), step.entry.seq), playing_on(game, t)[0]]
    shot = next((each for each in game.steps if step in inferred_before(game, each)), None)
    return _unpassed(game, shot) if shot else _strike(game, step)


def _unpassed(game: GameRecord, step: Step) -> list[Amendment]:
    """Nobody passed after all, so the shot that followed was played out of turn."""
    assert isinstance(step.move, Shot)
    answers = Answer("Accept it", write_move(replace(step.move, foul=True))), Answer("Put it back", None)
    text = f"Then {step.move.colour} played out of turn. Accept it?"
    return [*_strike(game, step)[1:], (Asked(game.number, step.at, text, step.slot, answers), None)]


def _declare(record: MatchRecord, line: str, t: float, table: TableContext) -> list[Amendment]:
    move = read_line(line)
    if isinstance(move, SetResult):
        return _give_result(record, said.GiveResult(line), t, table)
    if not isinstance(move, Start):
        game = record.games[-1] if record.games and isinstance(move, SetWinks) else in_play(record)
        return [(_played(game, after_last_move(game, 0.0 if game.game.result else t), line, game.game), None)]
    if record.in_progress and not record.in_progress.shots:
        return [_change(record.in_progress.steps[0], line)]
    return [_new_game(record, move, t, table)]


def _new_game(record: MatchRecord, start: Start, t: float, table: TableContext) -> Amendment:
    line = _start_line(start, record.settings.opening(start.starter, table.set_out))
    return Played(record.next_number, t, line, set_out=dict(table.set_out) if table.set_out else None), None


def _give_result(record: MatchRecord, command: said.GiveResult, t: float, table: TableContext) -> list[Amendment]:
    line = command.line if command.line.strip().lower().startswith("result") else f"result {command.line}"
    if game := record.in_progress if command.game is None else _numbered(record, command.game):
        at = after_last_move(game, t if game is record.in_progress else 0.0)
        return [(Played(game.number, at, _checked(line, game.game)), None)]
    opening = record.settings.opening(set_out=table.set_out)
    result = Played(record.next_number, t + INSTANT, _checked(line, opening))
    return [(result, None), _new_game(record, Start(opening.starter), t, table)]
