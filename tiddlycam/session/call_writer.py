"""Keeps the log in step with the referee's best hypothesis, by appending calls and their revisions."""

from __future__ import annotations

import math
from collections.abc import Hashable

from tiddlycam.model.commands import AnswerQuestion
from tiddlycam.model.entries import FIRM, Asked, Body, Kind, Noted, Played, Struck, Timed, Told, Weighed
from tiddlycam.model.settings import set_out_of
from tiddlycam.record.match.fold import GameRecord
from tiddlycam.record.match.log import Log
from tiddlycam.referee.beam import Beam
from tiddlycam.referee.facts import Fact
from tiddlycam.referee.hypothesis import BELL, START, Call, Hypothesis, Key, Remark
from tiddlycam.referee.questions import Doubt, doubts
from tiddlycam.referee.results import result_chances, wink_chances
from tiddlycam.rules import Bell, Colour, Start, write_move

_MOST_OPEN = 2  # questions that one game has open at a time
_WORTH_STORING = 0.001  # a chance


class CallWriter:
    """Of one game."""

    def __init__(self, log: Log, game: int) -> None:
        self._log, self.game = log, game
        self.confirmed = False  # the players have agreed the result, so there is nothing to weigh or ask
        self._calls: dict[Key, Call | None] = {}  # as last written; None if struck out
        self._slots: dict[Key, int] = {}
        self._remarks: dict[Key, tuple[int, Remark]] = {}
        self._answers: dict[int, int] = {}  # by slot, the ruling that answered a question about it
        self._their_clock: int | None = None
        self._asked: dict[int, Doubt] = {}  # by the question's seq
        self._open: dict[Hashable, tuple[int, Doubt]] = {}  # by topic, each with its question's seq
        self._weighed: Weighed | None = None

    def write(self, beam: Beam, t: float, observation: int | None = None, *, pause: bool = True) -> None:
        """A shot that cites `observation` is being told to the table now. In a `pause` nobody is playing."""
        hypothesis = beam.best
        calls = {call.key: call for call in hypothesis.calls}
        self._write_clock(hypothesis, t)
        for key, old in self._calls.items():
            if old and key not in calls:
                self._revise(t, Struck(), self._slots[key])
                self._calls[key] = None
        for key, call in calls.items():
            old = self._calls.get(key)
            if old is None or (old.move, old.at, old.after.variant) != (call.move, call.at, call.after.variant):
                told = Told(t, call.after.turn) if observation in call.cites and call.was_seen else None
                chance = round(beam.chance(key), 3)
                line = write_move(call.move)
                body = Played(
                    self.game, call.at, line, call.places, call.measures, chance, told, set_out=_set_out(call)
                )
                self._slots.setdefault(key, self._revise(t, body, self._slots.get(key), call.cites))
                self._calls[key] = call
        self._write_remarks(hypothesis, t)
        self.write_doubts(beam, t, pause=pause)

    def write_doubts(self, beam: Beam, t: float, *, pause: bool = True) -> None:
        """The questions, and the chance of the result, of a game whose calls are in the log."""
        if self.confirmed:
            return
        watched = any(not call.ruled for call in beam.best.shots)
        # While a wink is in somebody's hand the hypotheses swing, and a question would be withdrawn and asked again.
        if not (self._open and beam.best.is_in_play and beam.best.away and not beam.best.overdue):
            self._write_questions(doubts(beam, pause=pause) if watched else [], t)
        if watched and beam.best.game.result:
            results = {key: _rounded(each) for key, each in result_chances(beam).items() if each > _WORTH_STORING}
            winks = {str(wink): _rounded(each) for wink, each in wink_chances(beam).items() if each < FIRM}
            if (weighed := Weighed(self.game, results, winks)) != self._weighed:
                self._append(t, weighed)
                self._weighed = weighed

    def fact_behind(self, said: AnswerQuestion) -> tuple[Fact, str] | None:
        """What was asked and what is answered, if the question is one of ours and is still open."""
        doubt = next((doubt for seq, doubt in self._open.values() if seq == said.question), None)
        if doubt and doubt.fact and 0 <= said.choice < len(doubt.answers):
            return doubt.fact, doubt.answers[said.choice].label
        return None

    def adopt(self, record: GameRecord, answer: int | None = None) -> tuple[Call, ...]:
        """The game as it stands in the log, as calls that need no writing. The referee has taken in `answer`."""
        keys = {slot: key for key, slot in self._slots.items()}
        calls, answers, self._slots, self._answers = [], self._answers, {}, {}
        for step in record.steps:
            own: Key = (
                START
                if isinstance(step.move, Start)
                else BELL
                if isinstance(step.move, Bell)
                else ("slot", step.slot, 0)
            )
            key = keys.get(step.slot, own)
            self._slots[key] = step.slot
            if (seq := answer if step.entry.seq == answer else answers.get(step.slot)) in (
                step.entry.seq,
                *step.entry.cites,
            ):
                self._answers[step.slot] = seq
            ruled = step.entry.kind is Kind.RULING and step.slot not in self._answers
            # A step that was loosened to fit gives the rules two moves; they share a key, and the last is compared.
            for move in step.applied or ([step.move] if step is record.steps[0] and step.move else []):
                calls.append(Call(key, step.at, move, step.after, step.places, cites=step.observations, ruled=ruled))
        self._calls = {call.key: call for call in calls}
        # A ruling on a move closes the questions about it, until it is undone. One that still matters is asked again.
        still_open = {question.entry.seq for question in record.questions if question.open}
        self._open = {doubt.topic: (seq, doubt) for seq, doubt in self._asked.items() if seq in still_open}
        return tuple(calls)

    def _write_clock(self, hypothesis: Hypothesis, t: float) -> None:
        """When play outlasts our last round, the players must be keeping time."""
        if hypothesis.overran is not None and self._their_clock is None:
            self._their_clock = self._append(t, Timed(self.game, hypothesis.overran, own_clock=True))
        elif hypothesis.overran is None and self._their_clock is not None:
            self._append(t, Struck(), self._their_clock)
            self._their_clock = None

    def _write_remarks(self, hypothesis: Hypothesis, t: float) -> None:
        remarks = {remark.key: remark for remark in hypothesis.remarks}
        for key in sorted(self._remarks.keys() - remarks.keys()):
            self._append(t, Struck(), self._remarks.pop(key)[0])
        for key, remark in remarks.items():
            slot, old = self._remarks.get(key, (None, None))
            if old is None or (old.text, old.guess) != (remark.text, remark.guess):
                noted = Noted(self.game, remark.at, remark.text, "guess" if remark.guess else None)
                self._remarks[key] = self._append(t, noted, slot), remark

    def _write_questions(self, found: list[Doubt], t: float) -> None:
        now = {doubt.topic: doubt for doubt in reversed(found) if doubt.about in self._slots}
        for topic in [topic for topic in self._open if topic not in now]:
            self._append(t, Struck(), self._open.pop(topic)[0])
        for topic, doubt in reversed(now.items()):
            seq, old = self._open.get(topic, (None, None))
            if seq and old and (old.about, old.answers) == (doubt.about, doubt.answers):
                self._open[topic] = seq, doubt  # its winks may go by other names now
                continue
            if not old and (not doubt.due or len(self._open) >= _MOST_OPEN):
                continue
            # A tap on the old wording must not be taken for the new.
            if old and _wording(old) != _wording(doubt):
                self._append(t, Struck(), seq)
                seq = None
            asked = Asked(self.game, doubt.at, doubt.text, self._slots[doubt.about], doubt.answers, doubt.mm)
            written = self._append(t, asked, seq, doubt.cites)
            self._open[topic], self._asked[seq or written] = (seq or written, doubt), doubt

    def _revise(self, t: float, body: Body, slot: int | None, cites: tuple[int, ...] = ()) -> int:
        """An answer fixes one fact of its move. A revision that keeps to it follows from it, and falls with it."""
        if slot not in self._answers:
            return self._append(t, body, slot, cites)
        self._open = {topic: each for topic, each in self._open.items() if self._slots.get(each[1].about) != slot}
        return self._log.append(Kind.RULING, t, body, slot, (self._answers[slot], *cites)).seq

    def _append(self, t: float, body: Body, supersedes: int | None = None, cites: tuple[int, ...] = ()) -> int:
        return self._log.append(Kind.CALL, t, body, supersedes, cites).seq


def _wording(doubt: Doubt) -> list[str]:
    return [doubt.text, *(answer.label for answer in doubt.answers)]


def _rounded(chance: float) -> float:
    """Downwards, so that no result is made firm by rounding."""
    return math.floor(chance * 1000 + 1e-9) / 1000


def _set_out(call: Call) -> dict[Colour, int] | None:
    return set_out_of(call.after) if isinstance(call.move, Start) else None
