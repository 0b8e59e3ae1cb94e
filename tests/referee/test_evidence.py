"""Later looks, and rulings about other things, on a squop that was in doubt."""

from dataclasses import replace

import pytest

from tests.referee.table import Sitting, assert_called_right, opened
from tiddlycam.model.commands import AnswerQuestion, ConfirmResult, PassShot, Undo
from tiddlycam.model.reading import Reading
from tiddlycam.rules import Colour

ON_GREEN = -134.8, 60


def read_as(observation, chance, **changes):
    pairs = (replace(pair, chance=chance) if pair.gap_mm < 0 else pair for pair in observation.reading.overlaps)
    return replace(observation, reading=replace(observation.reading, overlaps=tuple(pairs)), **changes)


def doubtful_squop(chance, director=None):
    """The sitting, and the last observation, up to which the squop has been read with this chance."""
    if director is None:
        director = opened()
        director.play("B3", ON_GREEN)
    sitting = Sitting(director)
    sitting.waiting = [read_as(each, chance) for each in sitting.waiting]
    last = replace(sitting.waiting[-1], landed=(), touches=(), reached=(), busy=False)
    return sitting.until(last.t), last


def is_squopped(sitting):
    return bool(sitting.game.game.position.squops)


def test_later_looks_revise_a_squop_at_the_shot_that_made_it():
    sitting, last = doubtful_squop(0.25)
    assert not is_squopped(sitting)
    sitting.waiting = [read_as(last, 0.94, t=last.t + 1)]
    assert_called_right(sitting.finish())


def test_the_doubt_outlives_a_ruling_about_something_else():
    sitting, last = doubtful_squop(0.25)
    sitting.scorer.obey(PassShot(), last.t + 0.2)
    sitting.waiting = [read_as(last, 0.94, t=last.t + 1)]
    assert is_squopped(sitting.finish())
    assert sitting.game.game.turn is Colour.RED


def to_the_end_of_rounds():
    """Blue squops green, and nobody touches the pile again. It decides the points."""
    director = opened(time_limit=30)
    director.play("B3", ON_GREEN)
    for n in range(40):
        if (turn := director.game.turn) is None:
            break
        name = f"{turn[0].upper()}4"
        x, y = next(mm for wink, mm in director.table.winks.items() if str(wink) == name)
        director.play(name, (x, y + (60 if n % 8 < 4 else -60)))
    return director


def test_a_doubtful_squop_is_no_question_until_it_will_decide_the_points():
    assert not doubtful_squop(0.55)[0].report["games"][0]["questions"]
    sitting, _ = doubtful_squop(0.55, to_the_end_of_rounds())
    (game,) = sitting.finish().report["games"]
    assert [question["text"] for question in game["questions"]] == ["Is blue on green?"]
    assert game["questions"][0]["t"] < game["shots"][-1]["t"]
    assert game["result"]["provisional"]


def test_a_squop_read_one_way_and_then_the_other_ends_in_doubt_with_its_question_open():
    sitting, last = doubtful_squop(0.55, to_the_end_of_rounds())
    sitting.waiting = [read_as(last, 0.45, t=last.t + 1)]
    game = sitting.finish().game
    assert 0.4 < game.chance < 0.7 and game.provisional
    assert [each.entry.body.text for each in game.questions if each.open] == ["Is blue on green?"]
    assert [wink[0] for wink in game.doubtful_winks] == ["G"]


@pytest.mark.parametrize("label", ["Yes", "No"])
def test_the_answer_that_decides_the_points_makes_the_result_firm(label):
    sitting, last = doubtful_squop(0.55, to_the_end_of_rounds())
    (question,) = sitting.game.questions
    choice = [answer.label for answer in question.entry.body.answers].index(label)
    sitting.scorer.obey(AnswerQuestion(question.entry.seq, choice), last.t + 0.5)
    sitting.waiting = [read_as(last, 0.3 if label == "Yes" else 0.7, t=last.t + 1)]
    assert is_squopped(sitting.finish()) == (label == "Yes")
    assert 0.99 <= sitting.game.chance < 1


@pytest.mark.parametrize("said", ["Yes", "No", "agreed"])
def test_the_doubt_comes_back_when_the_players_take_back_their_word(said):
    sitting, last = doubtful_squop(0.55, to_the_end_of_rounds())
    (question,), before = sitting.game.questions, sitting.game
    labels = [answer.label for answer in question.entry.body.answers]
    word = AnswerQuestion(question.entry.seq, labels.index(said)) if said in labels else ConfirmResult(1)
    sitting.scorer.obey(word, last.t + 0.5)
    sitting.waiting = [read_as(last, 0.55, t=last.t + 1), read_as(last, 0.55, t=last.t + 2)]
    sitting.until(last.t + 1).scorer.obey(Undo(), last.t + 1.5)
    game = sitting.finish().game
    assert (game.game.result, game.chance) == (before.game.result, pytest.approx(before.chance, abs=0.02))
    assert [each.entry.body.text for each in game.questions if each.open] == ["Is blue on green?"]


def test_a_question_that_was_settled_is_asked_again_when_a_later_look_reopens_it():
    sitting, last = doubtful_squop(0.55, to_the_end_of_rounds())
    sitting.waiting = [read_as(last, 0.9999, t=last.t + 0.5), read_as(last, 0.5, t=last.t + 1)]
    assert [each.open for each in sitting.until(last.t + 0.6).game.questions] == [False]
    assert [each.open for each in sitting.finish().game.questions] == [False, True]


def test_the_doubt_outlives_the_clearing_of_the_table_until_the_players_confirm():
    director = to_the_end_of_rounds()
    director.clear_up()
    sitting, last = doubtful_squop(0.8, director)
    assert 0.6 < sitting.game.chance < 0.95 and any(each.open for each in sitting.game.questions)
    sitting.scorer.obey(ConfirmResult(1), last.t + 1)
    assert (sitting.game.chance, sitting.game.provisional) == (1, False)


def test_doubts_that_are_each_too_small_to_matter_add_up():
    def chance(piles):
        director = opened(time_limit=30)
        for name, (x, y) in {"B3": (-150, 60), "G4": (-150, -90)}.items():
            director.play(name, (x + (15.2 if len(director.game.position.squops) < piles else 40), y))
        for n in range(40):
            if turn := director.game.turn:
                director.play(f"{turn.initial}1", (100 + 90 * list(Colour).index(turn), 150 + 60 * (n // 4 % 2)))
        return doubtful_squop(0.9, director)[0].finish().game.chance

    assert chance(0) >= 0.99 > chance(1) >= chance(2)


def test_a_pile_that_is_jogged_is_no_surer_of_its_order_for_being_misread_again():
    director = opened()
    director.play("B3", (-140, 60))
    jogs = director.t
    for n, name in enumerate(("G4", "R4", "Y4")):
        director.play(name, (300 - 200 * n, 330))
    sitting = Sitting(director)
    seen = [each for each in sitting.waiting if each.t > jogs]
    sitting.until(sitting.waiting[-1].t)
    before, last = believed_order(sitting), replace(seen[-1], landed=(), landed_at=(), touches=(), reached=())
    for n in range(1, 6):
        discs = tuple(
            replace(d, track=d.track + 1000 * n, mm=(d.mm[0] + n, d.mm[1])) if abs(d.mm[1] - 60) < 1 else d
            for d in last.reading.discs
        )
        sitting.waiting.append(replace(last, t=last.t + n / 4, reading=replace(last.reading, discs=discs)))
    assert believed_order(sitting.finish()) <= before + 1e-6


def believed_order(sitting):
    (contact,) = sitting.scorer._referee.best.contacts.values()
    return max(contact.chances[:2]) / sum(contact.chances[:2])


def test_a_wink_that_flew_in_is_not_believed_to_lie_just_under_another():
    director = opened()
    director.play("B3", (-133.6, 60))
    sitting = Sitting(director)
    for n, each in enumerate(sitting.waiting):
        discs = each.reading.discs
        under = (
            replace(pair, upper=upper, lower=lower, gap_mm=-0.6, chance=0.85, order_chance=0.99)
            for pair in each.reading.overlaps
            for upper, lower in [sorted((pair.upper, pair.lower), key=lambda i: discs[i].colour is Colour.BLUE)]
            if {discs[upper].colour, discs[lower].colour} == {Colour.BLUE, Colour.GREEN}
        )
        sitting.waiting[n] = replace(each, reading=replace(each.reading, overlaps=tuple(under)))
    assert_called_right(sitting.finish())


def test_an_unseen_pot_is_not_taken_for_a_wink_that_slid_right_under_a_jogged_one():
    director = opened({"B3": (150, 60), "G1": (-70, -40), "R3": (-150, -90), "Y3": (150, -90)})
    for name, mm in {"B4": (0, -60), "G4": (-300, 200), "R4": (-300, -200), "Y4": (300, -200)}.items():
        director.play(name, mm)
    director.play("B5", (-72, 10))
    for name, mm in {"G4": (-320, 100), "R4": (-320, -100), "Y4": (320, -100)}.items():
        director.play(name, mm)
    director.play("B4", "pot", stay=True)
    director.play("B5", (-71, -28), {"G1": (-70, -42)})
    director.play("G4", (-200, 150))
    sitting = Sitting(director)
    sitting.waiting = [replace(each, pot_stirred=0.15, drops=0, in_pot={}) for each in sitting.waiting]
    assert_called_right(sitting.finish())


def test_felt_that_slides_under_one_wink_of_a_pair_does_not_part_them():
    director = opened()
    director.play("B3", (-134.9, 60))
    sitting, last = doubtful_squop(0.999, director)
    discs = tuple(
        replace(disc, track=999, mm=(disc.mm[0] + 1.6, disc.mm[1])) if abs(disc.mm[0] + 134.9) < 1 else disc
        for disc in last.reading.discs
    )
    reached = tuple(disc.mm for disc in last.reading.discs)
    sitting.waiting = [replace(last, t=last.t + 1, reached=reached, reading=Reading(discs))]
    assert is_squopped(sitting.finish())
