"""What is asked at the count, and what an answer does and does not settle."""

from dataclasses import replace
from random import Random

import pytest

from simulator.position import named
from simulator.strokes import Strokes
from tests.referee.table import Sitting, opened
from tiddlycam.model.commands import AnswerQuestion, Undo
from tiddlycam.record.match.fold import read_match
from tiddlycam.referee.beam import Beam
from tiddlycam.referee.carry_over import answered
from tiddlycam.referee.facts import WhoseShot
from tiddlycam.referee.hypothesis import END
from tiddlycam.referee.questions import _asking, doubts
from tiddlycam.rules import Colour, End, read_move
from tiddlycam.session.rulings import rule

GREENS = "How many greens were in the pot at the end?"


def played_out(director):
    while turn := director.game.turn:
        name = f"{turn.initial}4"
        x, y = next(mm for wink, mm in director.table.winks.items() if str(wink) == name)
        director.play(name, (x + (60 if abs(x) < 320 else -60) * (1 if x > 0 else -1), y))
    return director


def answer_to(sitting, text, label):
    question = next(each.entry for each in sitting.game.questions if each.open and each.entry.body.text == text)
    return AnswerQuestion(question.seq, [answer.label for answer in question.body.answers].index(label))


@pytest.fixture
def lunch():
    """Blue, on green, pots it. The pot cannot tell, and green may have gone along under blue."""
    director = opened({"B1": (150, 60), "G3": (-150, 60), "R3": (-150, -90), "Y3": (150, -90)}, time_limit=60)
    for name, mm in {"B1": (-148, 60), "G4": (-300, 200), "R4": (-300, -200), "Y4": (300, -200)}.items():
        director.play(name, mm)
    strokes = Strokes(Random(1), director.table, named(director.table.kit, "B1"))
    director.shoot(strokes.lunch(named(director.table.kit, "G3")))
    for name, mm in {"G4": (-360, 200), "R4": (-360, -200), "Y4": (360, -200), "B4": (300, 200)}.items():
        director.play(name, mm)
    sitting = Sitting(played_out(director))
    sitting.waiting = [replace(each, pot_stirred=0.5 * each.drops, drops=0, in_pot={}) for each in sitting.waiting]
    return sitting.finish()


@pytest.mark.parametrize("count", [0, 1])
def test_the_pot_is_asked_about_at_the_count_and_the_answer_makes_the_result_firm(lunch, count):
    assert lunch.game.provisional
    lunch.scorer.obey(answer_to(lunch, GREENS, str(count)), lunch.script.seconds)
    assert lunch.game.game.position.in_pot(Colour.GREEN) == count
    assert not lunch.game.provisional and not any(step.misfit for step in lunch.game.steps)


@pytest.mark.parametrize("count", [0, 1])
def test_the_same_answer_puts_the_count_right_in_review(lunch, count):
    rule(lunch.scorer.log, answer_to(lunch, GREENS, str(count)))
    (game,) = read_match(lunch.scorer.log).games
    assert game.game.position.in_pot(Colour.GREEN) == count
    assert not any(each.open for each in game.questions)


def test_the_revisions_that_follow_an_answer_are_undone_with_it(lunch):
    before = lunch.game.game
    lunch.scorer.obey(answer_to(lunch, GREENS, str(1 - before.position.in_pot(Colour.GREEN))), lunch.script.seconds)
    lunch.scorer.obey(Undo(), lunch.script.seconds)
    assert lunch.game.game == before
    assert lunch.game.provisional


def test_an_answer_about_whose_shot_it_was_leaves_its_squop_open_to_later_looks():
    director = opened()
    director.play("B3", (-134.8, 60))
    sitting = Sitting(director)
    sitting.until(sitting.script.seconds)
    last, scorer = sitting.scorer._referee._diff.now, sitting.scorer
    shot = scorer._referee.best.shots[-1]
    doubt = _asking(WhoseShot(shot.key, Colour.BLUE), shot, yes=True, other=None)
    scorer._writer._write_questions([doubt], last.t)
    scorer._stale = True
    scorer.obey(answer_to(sitting, doubt.text, "Yes"), last.t)
    apart = tuple(replace(pair, chance=0.001) for pair in last.reading.overlaps)
    sitting.waiting = [replace(last, t=last.t + 1, reading=replace(last.reading, overlaps=apart))]
    assert sitting.game.game.position.squops
    assert not sitting.until(last.t + 1).game.game.position.squops


def test_rivals_that_end_on_different_shots_are_told_apart_by_asking_which_was_last():
    director = opened()
    director.play("B3", (-140, 60))
    squopped = Sitting(director).finish().scorer._referee.best
    sooner = squopped.retold(len(squopped.calls) - 1, ())
    later, sooner = (each.playing(END, director.t, End()) for each in (squopped, replace(sooner, contacts={})))
    (doubt,) = doubts(Beam((later, sooner.paying(2))), pause=True)
    assert doubt.text == "Was that the last shot of the game?"
    assert [answered((later, sooner), doubt.fact, each.label) for each in doubt.answers] == [[later], [sooner]]
    assert later.game.play(read_move(doubt.answers[1].counted)).result == sooner.game.result
