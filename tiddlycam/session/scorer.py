"""Observations, ticks and commands go in; the log and its fold come out. It never sees a frame."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import cv2

from tiddlycam.model.commands import AnswerQuestion, Nominate, PassShot, RuleByPhotograph, Ruling, TapShot, Undo
from tiddlycam.model.entries import Calibrated, Clocked, Entry, Kind, Noted, Observed, Played, Struck, Timed, Undone
from tiddlycam.model.errors import Refusal
from tiddlycam.model.frame import Image
from tiddlycam.model.lens import Point
from tiddlycam.model.observation import Evidence, Observation
from tiddlycam.model.settings import Settings, set_out_of
from tiddlycam.model.table import Table
from tiddlycam.record.library.roster import read_roster
from tiddlycam.record.match.fold import GameRecord, MatchRecord, Step, read_match
from tiddlycam.record.match.log import Log
from tiddlycam.record.match.revisions import slots
from tiddlycam.referee.hypothesis import Stage
from tiddlycam.referee.referee import Referee
from tiddlycam.rules import Colour, SetWinks, Shot, Start, Wink
from tiddlycam.session.call_writer import CallWriter
from tiddlycam.session.rulings import TableContext, game_number, in_play, rule
from tiddlycam.session.status import Phase, is_past_undoing
from tiddlycam.session.timekeeping import bells

_CATCHING_UP_SECONDS = 6.0  # a change that shows this soon after a blind spell may have been made in it


class Scorer:
    def __init__(self, log: Log) -> None:
        """A log that already holds a game in progress is taken up where it stopped."""
        self.log = log
        self.nominated: Colour | None = None
        self._home = log.home
        self._record = read_match(log)
        self._stale = False
        self._table: Table | None = None
        self._lost = _still_lost(self._record)
        self._unseen: tuple[float, float] | None = None  # the last blind spell, until the referee has heard of it
        self.regain_sight(log.latest)
        self._referee = Referee(self.record.settings)
        self._writer = CallWriter(log, game_number(self.record))
        if self._game:
            self._adopt(self._game)

    @property
    def record(self) -> MatchRecord:
        if self._stale or read_roster(self._home) is not self._record.roster:
            self._record, self._stale = read_match(self.log, self._record), False
        return self._record

    @property
    def phase(self) -> Phase:
        hypothesis = self._referee.best
        if hypothesis is None:
            return Phase.LOOKING
        if hypothesis.game.result:
            return Phase.OVER
        if hypothesis.calls or hypothesis.stage is Stage.JOINING:
            return Phase.PLAYING
        return Phase.SQUIDGE_OFF if hypothesis.squidges else Phase.READY

    @property
    def between_games(self) -> bool:
        hypothesis = self._referee.best
        return hypothesis is None or not (hypothesis.calls or hypothesis.squidges)

    @property
    def places(self) -> dict[str, Point]:
        hypothesis = self._referee.best
        return hypothesis.placement.places if hypothesis else {}

    @property
    def set_out(self) -> dict[Colour, int] | None:
        """The colours on the table, in the order of play, and their numbers of winks; None until it has been seen."""
        hypothesis = self._referee.best
        return set_out_of(hypothesis.game) if hypothesis and self._table else None

    @property
    def put_back(self) -> dict[str, Point]:
        hypothesis = self._referee.best
        return {str(wink): mm for wink, mm in hypothesis.put_back.items()} if hypothesis else {}

    def see(self, observation: Observation, table: Table, evidence: Sequence[Evidence] = ()) -> None:
        t, turn = observation.t, self._referee.best and self._referee.best.game.turn
        if self._unseen and observation.unseen_since is None and t < self._unseen[1] + _CATCHING_UP_SECONDS:
            observation = replace(observation, unseen_since=self._unseen[0])
        self._unseen = None
        with self.log.together():
            if table is not self._table:
                self._table = table
                self.log.append(Kind.OBSERVATION, t, Calibrated(table))
            seq = self.log.append(Kind.OBSERVATION, t, Observed(observation)).seq
            for each in evidence:
                self.log.add_picture(seq, each.box, _jpeg(each.before), _jpeg(each.after))
            if finished := self._referee.see(seq, observation, table):
                self._writer.write(finished, t)
                self._next_game(t, self._writer.game + bool(finished.best.calls))
            self._write(t, seq)
        if self._referee.best and self._referee.best.game.turn is not turn:
            self.nominated = None

    def tick(self, t: float) -> None:
        if self._referee.tick(t):
            self._write(t)

    def finish(self, t: float, quiet: float) -> None:
        """The footage has ended, `quiet` seconds after anybody was last over the mat."""
        self.regain_sight(t)
        self._referee.finish(t, quiet)
        self._write(t)

    def note(self, t: float, text: str) -> None:
        self.log.append(Kind.CALL, t, Noted(self._writer.game, t, text))
        self._stale = True

    def lose_sight(self, since: float, t: float, why: str) -> None:
        """The camera has not been able to see the table from `since`, and still cannot at `t`."""
        self.regain_sight(since)
        self._lost = self.log.append(Kind.CALL, t, Noted(self._writer.game, since, why, "lost"))
        self._stale = True

    def regain_sight(self, t: float) -> None:
        if lost := self._lost:
            self.log.append(Kind.CALL, t, replace(lost.body, until=t), lost.seq)
            self._lost, self._stale = None, True
            self._unseen = lost.body.at, t

    def obey(self, command: Ruling | Nominate | RuleByPhotograph, t: float, seen: int | None = None) -> None:
        if isinstance(command, Nominate):
            game = in_play(self.record).game
            if not game.nominating or game.nominated or not game.playable(command.colour):
                raise Refusal(
                    "A colour with a playable wink is nominated after a failure to free, before the turn's first shot."
                )
            self.nominated = command.colour
            return
        if command == Undo() and is_past_undoing(self.record, self.phase):
            raise Refusal("That game is over, and the winks are set out. Correct it under Matches.")
        said = command.ruling if isinstance(command, RuleByPhotograph) else command
        answer = self._writer.fact_behind(said) if isinstance(said, AnswerQuestion) else None
        answer = answer if answer and self._referee.foresees(*answer) else None
        before, settings, table = (
            self._game,
            self.record.settings,
            TableContext(self.set_out, self.nominated, bool(answer)),
        )
        with self.log.together():
            ruling = rule(self.log, said, seen, t, table)
            if isinstance(command, RuleByPhotograph):
                shown = command.photograph
                self.log.add_picture(ruling.seq, shown.box, shown.plain, shown.marked)
        self._stale = True
        if isinstance(command, PassShot | TapShot):
            self.nominated = None
        self._take_back(before)
        if answer and self._game:
            # An answer picks out the rivals that foresaw it, and they may tell other calls differently too.
            self._referee.answer(*answer)
            self._writer.adopt(self._game, answer=ruling.seq)
            self._write(t)
        else:
            self._follow(before, settings, t)
        self._weigh(t)

    def _take_back(self, before: GameRecord | None) -> None:
        """Whatever the players had settled, and have now undone."""
        game = self._game
        self._writer.confirmed = bool(game and game.confirmed)
        if not self._writer.confirmed:
            self._referee.reopen()
        called = {step.slot for step in game.steps if step.entry.kind is Kind.CALL} if game else set()
        ruled = (step for step in before.steps if step.entry.kind is Kind.RULING) if before else ()
        standing = {step.slot for step in game.steps} if game else set()
        if gone := [step for step in ruled if step.slot in called or step.slot not in standing]:
            self._referee.take_back(frozenset(wink for step in gone for wink in _named(step)))

    def _weigh(self, t: float) -> None:
        """A ruling may settle a doubt, or end the game."""
        game, beam = self._game, self._referee.beam
        if game and game.confirmed:
            self._referee.close()
        elif game and beam:
            with self.log.together():
                self._writer.write_doubts(beam, t)
            self._stale = True

    @property
    def _game(self) -> GameRecord | None:
        """The game that the referee is following, if it has begun."""
        return self.record.game(self._writer.game)

    def _next_game(self, t: float, number: int) -> None:
        """A false start leaves its number free. What the players said of it goes too, but for who is to start."""
        self._writer, self._stale = CallWriter(self.log, number), True
        steps = self._game.steps if self._game else ()
        start = {entry.seq for step in steps if isinstance(step.move, Start) for entry in step.history}
        for ruling in self.record.rulings:
            body = ruling.body
            if isinstance(body, Played | Clocked | Timed) and body.game == number and ruling.seq not in start:
                self.log.append(Kind.CALL, t, Undone(), ruling.seq)
        self._stale = True
        if self._game:
            self._adopt(self._game)

    def _follow(self, before: GameRecord | None, settings: Settings, t: float) -> None:
        """Brings the referee into line with a ruling. One that changes no move leaves it its rival hypotheses."""
        record = self.record
        self._referee.settings = record.settings
        if record.games and record.games[-1].number > self._writer.game:
            self._writer = CallWriter(self.log, record.games[-1].number)
            self._referee.begin_again()
        hypothesis = self._referee.best
        if record.in_progress and not self._game and (hypothesis is None or hypothesis.stage is Stage.JOINING):
            # An earlier game is open again, and its winks are still on the table.
            self._writer = CallWriter(self.log, record.in_progress.number)
            self._referee.forget()
        self._unring(t)
        game = self._game
        if game is None:
            set_out = self.set_out
            if hypothesis and not before and settings.opening(None, set_out) == record.settings.opening(None, set_out):
                self._referee.keep_time(record.settings.clock)
            else:
                self._writer = CallWriter(self.log, record.next_number)
                self._referee.begin_again()
        elif before and before.steps == game.steps:
            self._referee.keep_time(game.clock)
        else:
            self._adopt(game, before)

    def _unring(self, t: float) -> None:
        """Takes back our own bell if an undo has given back the time, or an earlier bell."""
        if game := self._game:
            for earlier, step in enumerate(bells(game)):
                unfinished = not game.game.result or (step is game.steps[-1] and not step.before.result)
                early = unfinished and game.clock.runs_out > t and len(step.history) == 1
                if step.entry.kind is Kind.CALL and (earlier or early):
                    self.log.append(Kind.CALL, t, Struck(), step.entry.seq)
                    self._stale = True

    def _adopt(self, game: GameRecord, before: GameRecord | None = None) -> None:
        known = {step.entry.seq for step in before.steps} if before else set()
        winks: set[Wink] = set()  # that have not moved since the new ruling on them
        for step in game.steps:
            changes = step.move.changes if isinstance(step.move, Shot | SetWinks) else ()
            if step.entry.kind is Kind.RULING and step.entry.seq not in known and not step.entry.body.tapped:
                winks.update(_named(step))
            else:
                winks.difference_update(change.wink for change in changes)
        self._referee.adopt(self._writer.adopt(game), game.game, game.clock, frozenset(winks), _struck(before, game))

    def _write(self, t: float, observation: int | None = None) -> None:
        if beam := self._referee.beam:
            with self.log.together():
                self._writer.write(beam, t, observation, pause=self._referee.in_pause)
        self._stale = True


def _named(step: Step) -> set[Wink]:
    changes = step.move.changes if isinstance(step.move, Shot | SetWinks) else ()
    return {wink for change in changes for wink in (change.wink, *change.on)}


def _still_lost(record: MatchRecord) -> Entry[Noted] | None:
    """The note of a loss of sight that the power or a fault cut short."""
    notes: list[Entry[Any]] = [slot.standing for slot in slots(record.entries) if slot.standing]
    return next(
        (e for e in notes if isinstance(e.body, Noted) and e.body.kind == "lost" and e.body.until is None), None
    )


def _struck(before: GameRecord | None, now: GameRecord) -> dict[Wink, Point]:
    """Where the winks of the last shot lay before it, if that shot has just been struck out."""
    shots: list[Step] = before.shots if before else []
    if not shots or not shots[-1].shot or any(step.slot == shots[-1].slot for step in now.steps):
        return {}
    places = now.steps[-1].places
    return {change.wink: places[str(change.wink)] for change in shots[-1].shot.changes if str(change.wink) in places}


def _jpeg(picture: Image) -> bytes:
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 92])[1].tobytes()
