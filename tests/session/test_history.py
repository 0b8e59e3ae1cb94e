"""Undo and redo, the clock, and scoring by taps."""

from dataclasses import replace

import pytest

from tests.record.matches import call, new_log
from tests.session.tapping import BLUE, GREEN, RED, singles
from tests.waiting import until
from tiddlycam.announce.undo_words import undo_text
from tiddlycam.model.commands import (
    AddTime,
    AnswerQuestion,
    Configure,
    ConfirmResult,
    GiveResult,
    PlayOn,
    PutBack,
    Redo,
    SetClock,
    SetTime,
    TapShot,
    Undo,
)
from tiddlycam.model.entries import Answer, Asked, Kind, Noted
from tiddlycam.model.errors import Refusal
from tiddlycam.model.settings import Settings
from tiddlycam.record.formats.report import match_report
from tiddlycam.record.library.matches import Library
from tiddlycam.record.match.fold import read_match
from tiddlycam.rules import Rules
from tiddlycam.session.rulings import rule
from tiddlycam.session.scorer import Scorer

MISS = TapShot("flat")


@pytest.fixture
def log(tmp_path):
    with new_log(Library(tmp_path)) as log:
        yield log


def last(log):
    return read_match(log).games[-1]


def lines(log):
    return [step.entry.body.line for step in last(log).steps[1:]]


def test_undo_after_a_swap_reverses_the_swap_and_redo_brings_it_back(at):
    at.choose(names=singles("Ann", "Bob"), rules=Rules.FAMILY, winks=1)
    at.do("start blue", TapShot("pot"))
    at.choose(names=singles("Bob", "Ann"))
    assert (at.board["undo"], at.board["redo"]) == ("the swap of colours", None)
    at.do(Undo())
    assert (at.board["undo"], at.board["redo"]) == ("blue’s pot", "the swap of colours")
    assert (at.record.settings.names[BLUE], at.totals["Ann"]) == ("Ann", 1)
    at.do(Undo(), Redo(), Redo())
    assert (at.record.settings.names[BLUE], at.totals["Ann"], at.board["redo"]) == ("Bob", 1, None)


def test_nothing_can_be_redone_once_play_has_gone_on(log):
    call(log, "start blue", "blue: B1 flat")
    rule(log, Undo())
    call(log, "blue: B2 flat")
    with pytest.raises(Refusal, match="nothing to redo"):
        rule(log, Redo())


@pytest.mark.parametrize("supposed", [[], ["turn blue"]])
@pytest.mark.parametrize("asked", [True, False])
def test_a_second_shot_put_back_leaves_the_turn_with_whoever_was_due(log, supposed, asked):
    foul = call(log, "start blue", "blue: B1 flat", *supposed, "blue!: B2 flat")[-1]
    answers = Answer("Accept it", "blue!: B2 flat"), Answer("Put it back", None)
    question = log.append(Kind.CALL, 40, Asked(1, 40, "Accept it?", foul, answers)).seq
    rule(log, AnswerQuestion(question, 1) if asked else PutBack())
    assert (last(log).game.turn, lines(log)) == (GREEN, ["blue: B1 flat"])
    rule(log, Undo())
    assert lines(log) == ["blue: B1 flat", *supposed, "blue!: B2 flat"]


def test_undoing_an_inferred_pass_keeps_the_shot_and_asks_about_it(log):
    call(log, "start blue", "blue: B1 flat", "green: pass", "red: R1 flat")
    assert undo_text(read_match(log)) == "green’s pass"
    rule(log, Undo())
    assert (lines(log), len(last(log).shots)) == (["blue: B1 flat", "red: R1 flat"], 2)
    [question] = last(log).questions
    assert question.open
    rule(log, AnswerQuestion(question.entry.seq, 1))
    assert last(log).game.turn is GREEN


def test_a_family_limit_below_the_time_played_is_undone_with_every_shot_kept(at):
    at.choose(rules=Rules.FAMILY)
    at.do("start blue", MISS, MISS)
    at.camera.t += 600
    assert at.choose(time_limit=60).count("Time is up") == 1
    assert at.game.game.result
    at.do(Undo())
    assert (at.game.game.turn, len(at.game.shots), at.game.clock.running) == (RED, 2, True)


def test_a_family_game_that_our_bell_ended_can_go_on(at):
    at.choose(rules=Rules.FAMILY, time_limit=60)
    at.do("start blue", MISS)
    at.camera.t += 100
    until(lambda: at.game.game.result)
    assert at.board["undo"] == "the bell"
    at.do(Undo(), MISS, MISS)
    assert (at.game.game.result, len(at.game.shots)) == (None, 3)


def test_a_time_limit_changed_in_review_moves_the_bell(log):
    call(log, "start blue", *(f"{colour}: {colour[0]}1 flat" for colour in ("blue", "green", "red", "yellow")))
    for limit, before in ((15, 2), (25, 3), (0, None)):
        rule(log, Configure(replace(last(log).settings, time_limit=limit), game=1))
        assert [n for n, line in enumerate(lines(log)) if line == "time"] == [before] * bool(before)
    rule(log, Undo())
    assert lines(log).index("time") == 3


def test_when_the_players_keep_time_only_their_tap_rings_the_bell(at):
    at.choose(own_clock=True)
    at.do("start blue", MISS)
    at.camera.t += 1400
    at.do(MISS, MISS)
    assert at.game.game.round is None
    assert at.do("time").startswith("Time is up.")
    assert at.game.game.round == 0


def test_time_can_be_set_and_added_and_each_is_undone(at):
    def left():
        return at.game.clock.left(at.table.now())

    at.do("start blue", MISS, SetClock(running=False), SetTime(300), AddTime(60))
    assert left() == 360
    at.do(Undo())
    assert left() == 300
    at.do(SetTime(0))
    assert at.game.game.round == 0
    at.do(AddTime(30))
    assert (at.game.game.round, left()) == (None, 30)
    at.do(Undo(), Undo(), Undo())
    assert (at.game.game.round, left(), at.board["undo"]) == (None, 1199, "stopping the clock")


def test_play_can_go_on_after_our_last_round(at):
    at.do("start blue", MISS)
    at.camera.t += 1200
    until(lambda: at.game.game.round == 0)
    at.do(*[MISS] * 24)
    assert at.game.game.result
    at.do(PlayOn(), MISS)
    assert (at.game.game.round, len(at.game.shots)) == (None, 26)


def test_tiddlies_counted_from_taps_are_provisional_until_confirmed_or_typed(at):
    at.do("start blue", MISS, TapShot("pot"), TapShot("off"))
    assert at.game.game.forfeits == {GREEN}
    assert "Check the count, and agree it." in at.do("end")
    at.do(ConfirmResult(1))
    assert not at.game.provisional
    at.do(Undo())
    assert at.game.provisional
    at.do(GiveResult("5 1/2 - 1.5", game=1))
    assert (str(at.game.game.result), at.game.provisional) == ("5½–1½", False)


def test_a_guess_makes_the_result_provisional_until_it_is_confirmed(log):
    call(log, "start blue", "end")
    for _ in range(2):
        log.append(Kind.CALL, 30, Noted(1, 30, "Two shots were not seen.", "guess", chance=0.6))
        assert (last(log).guesses, last(log).provisional) == (("Two shots were not seen.",), True)
        rule(log, ConfirmResult(1))
        assert not last(log).provisional


def test_every_loss_of_sight_reaches_a_game_and_has_an_end(log):
    call(log, "start blue", "end")
    Scorer(log).lose_sight(40, 42, "The camera is covered.")
    scorer = Scorer(log)  # as after a power cut
    scorer.lose_sight(50, 51, "It is too dark.")
    scorer.finish(60, 0)
    [game] = match_report(scorer.record)["games"]
    assert [(note["kind"], note["t"], note["until"]) for note in game["notes"]] == [("lost", 40, 42), ("lost", 50, 60)]


def test_a_limit_that_cut_a_game_short_can_be_put_back(log):
    rule(log, Configure(Settings(Rules.FAMILY)))
    call(log, "start blue", *(f"{colour}: {colour[0]}1 flat" for colour in ("blue", "green", "red", "yellow")))
    for limit, shots in ((5, 1), (25, 3)):
        rule(log, Configure(Settings(Rules.FAMILY, time_limit=limit), game=1))
        assert (len(last(log).shots), last(log).game.result.ended) == (shots, "time")


def test_a_time_call_that_was_jumped_is_not_made(at):
    assert at.do("start blue", MISS, SetTime(10)) == "The time is changed."
