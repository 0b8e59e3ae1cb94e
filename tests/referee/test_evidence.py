"""Later looks, and rulings about other things, on a squop that was in doubt."""

from dataclasses import replace

from tests.referee.table import Sitting, assert_called_right, opened
from tiddlycam.model.commands import PassShot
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


def test_a_doubtful_squop_is_no_question_until_it_will_decide_the_points():
    assert not doubtful_squop(0.55)[0].report["games"][0]["questions"]
    director = opened(time_limit=30)
    director.play("B3", ON_GREEN)
    for n in range(40):
        if (turn := director.game.turn) is None:
            break
        name = f"{turn[0].upper()}4"
        x, y = next(mm for wink, mm in director.table.winks.items() if str(wink) == name)
        director.play(name, (x, y + (60 if n % 8 < 4 else -60)))
    sitting, _ = doubtful_squop(0.55, director)
    (game,) = sitting.finish().report["games"]
    assert [question["text"] for question in game["questions"]] == ["Is blue on green?"]
    assert game["questions"][0]["t"] < game["shots"][-1]["t"]
    assert game["result"]["provisional"]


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
