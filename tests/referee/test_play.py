import math
from dataclasses import replace

import pytest

from benchmarks.chances import refereed
from simulator.marking import mark_game
from simulator.observed_games import ObservedGame
from simulator.observer import USUAL, observations
from simulator.player import play
from tests.referee.table import SPREAD, Sitting, assert_called_right, opened
from tiddlycam.model.reading import Disc, Reading
from tiddlycam.rules import Colour, Pass

# Blue's large wink lies on green's small one, and it is blue's turn.
PILE = {"B1": (90, 200), "G3": (-150, 60), "R3": (-150, -90), "Y3": (150, -90)}


def on_a_pile(blue=(-141, 60)):
    director = opened(PILE)
    director.play("B1", blue)
    for name, mm in {"G4": (-300, 200), "R4": (-300, -200), "Y4": (300, -200)}.items():
        director.play(name, mm)
    return director


@pytest.mark.parametrize(
    ("to", "also"),
    [
        ((-138, 66), {"G3": (-500, 250)}),
        ((-100, 40), {"G3": (-109, 40)}),
        ((-100, 100), {}),
        ("pot", {}),
        ("off", {}),
        ((-60, 140), {"G3": (-230, 10)}),
    ],
    ids=["boondock", "gromp", "lift", "pot", "off", "blown apart"],
)
def test_shots_on_a_pile(to, also):
    director = on_a_pile()
    director.play("B1", to, also)
    sitting = Sitting(director).finish()
    assert_called_right(sitting)
    assert not sitting.game.questions


def test_a_buried_wink_is_not_potted_and_travels_with_its_pile():
    director = on_a_pile(blue=(-150, 61))
    director.play("B1", (-100, 120), {"G3": (-100, 121)})
    for name, mm in {"G4": (-320, 100), "R4": (-320, -100), "Y4": (320, -100)}.items():
        director.play(name, mm)
    director.play("B1", (0, 200))
    assert_called_right(Sitting(director).finish())


def test_several_pots_with_the_hand_never_leaving():
    director = opened(SPREAD | {"B4": (90, 120), "G4": (-300, 200), "R4": (-300, -200), "Y4": (300, -200)})
    director.play("B3", "pot", stay=True)
    director.play("B4", "pot", stay=True)
    director.play("B5", (0, 150))
    assert_called_right(Sitting(director).finish())


def test_a_pot_and_the_next_shot_from_beside_it_are_two_though_seen_together():
    director = opened(SPREAD | {"B4": (175, 60), "G4": (-300, 200), "R4": (-300, -200), "Y4": (300, -200)})
    director.play("B3", "pot", stay=True)
    director.play("B4", (-142, 60))
    director.play("G4", (-250, 100))
    assert_called_right(Sitting(director).finish())


@pytest.mark.parametrize("wink", ["R3", "R5", "B3"], ids=["out of turn", "from its corner", "in turn"])
def test_a_foul_that_is_put_back_without_a_word_is_no_shot(wink):
    director = opened()
    director.play(wink, (40, 170), foul="put back")
    director.play("B3", (80, 120))
    sitting = Sitting(director).finish()
    assert_called_right(sitting)
    assert any("put back" in note.text for note in sitting.game.notes)


def test_a_wink_measured_again_as_its_like_is_played_has_not_changed_places_with_it():
    director = opened()
    director.play("B3", (80, 120), {"B4": (301.5, 200)})
    sitting = Sitting(director).finish()
    assert_called_right(sitting)
    for weight, rival in sitting.scorer._referee.beam:
        assert weight < 0.01 or all(len(call.move.changes) == 1 for call in rival.shots)


def test_a_silent_pass_is_inferred_without_a_question():
    director = opened()
    director.pass_turn()
    director.play("G3", (-90, 20))
    sitting = Sitting(director).finish()
    assert_called_right(sitting)
    assert sitting.game.steps[-2].move == Pass(Colour.BLUE)
    assert not sitting.game.questions


def test_a_shot_out_of_turn_is_a_question():
    director = opened()
    for _ in range(3):
        director.pass_turn()
    director.play("Y3", (60, -200))
    game = Sitting(director).finish().game
    assert game.steps[-1].shot.foul
    assert [answer.label for answer in game.questions[0].entry.body.answers] == ["Accept it", "Put it back"]


def test_a_second_shot_by_mistake_is_no_two_passes_where_a_colour_must_miss_its_turn():
    director = opened()
    director.play("B3", (80, 20))
    director.play("G3", "off")
    director.play("R3", (-90, -20))
    director.play("Y3", (60, -200))
    director.play("Y4", (200, -250), foul="accepted")
    director.play("B3", (150, 90))
    director.play("R3", (-150, -120))
    assert_called_right(Sitting(director).finish())


@pytest.mark.parametrize("mishap", ["hover", "put_down_squidger", "nudge_pot", "knock_camera", "rest_arm", "crowd"])
def test_handling_is_no_shot(mishap):
    director = opened()
    getattr(director, mishap)()
    director.play("B3", (80, 20))
    director.play("G3", (-80, 20))
    assert_called_right(Sitting(director).finish())


def test_a_squidger_taken_for_a_wink_is_never_a_seventh():
    sitting = Sitting(opened())
    last = sitting.waiting[-1]
    discs = (*last.reading.discs, Disc(Colour.BLUE, "large", (400.0, 200.0), track=999))
    sitting.waiting.append(replace(last, t=last.t + 1, reading=Reading(discs), landed=(), touches=()))
    assert_called_right(sitting.finish())
    assert len(sitting.scorer.places) == 24


def test_a_pot_is_revised_when_the_wink_comes_back_at_the_edge():
    director = opened()
    director.play("B3", "off")
    director.play("G3", (-80, 20))
    sitting = Sitting(director)
    vanished = next(n for n, each in enumerate(sitting.waiting) if len(each.reading.discs) == 23)
    sitting.waiting[vanished] = replace(sitting.waiting[vanished], pot_stirred=0.9)
    assert_called_right(sitting.finish())
    assert [step for step in sitting.game.steps if step.shot][8].told.next is Colour.BLUE


def test_a_wink_that_is_played_was_not_squopped():
    director = opened()
    director.play("B3", (-133.8, 60))
    director.play("G3", (-200, 150))
    sitting = Sitting(director)
    for n, each in enumerate(sitting.waiting):
        wrong = tuple(replace(pair, chance=0.95) if 0 < pair.gap_mm < 0.3 else pair for pair in each.reading.overlaps)
        sitting.waiting[n] = replace(each, reading=replace(each.reading, overlaps=wrong))
    assert sitting.until(sitting.after_shot(9)).game.game.tiddlies[Colour.GREEN] == 1
    assert_called_right(sitting.finish())


def test_a_shot_cut_from_the_footage_is_worked_out_and_mentioned():
    director = opened()
    director.play("B3", (80, 120))
    director.play("G3", (-80, 220))
    sitting = Sitting(director)
    start, end = sitting.after_shot(8), sitting.after_shot(9)
    sitting.waiting = [each for each in sitting.waiting if not start < each.t < end]
    assert_called_right(sitting.finish())
    assert any("not seen" in note.text for note in sitting.game.notes)


@pytest.mark.slow
def test_whole_games_from_noisy_observations():
    """Every game has its result, or asks the question that gives it: now and then the pot shows no sign of a wink.

    Shots are counted over all of them, since no share holds for each.
    A rim within the reader's error of touching is called wrongly at its stated chance, and the tiddlies are then wrong
    at every shot until that pile is next played.
    """
    games = []
    for seed, script in ((seed, play(seed)) for seed in range(1, 13)):
        game = ObservedGame(script, tuple(observations(script, seed, USUAL)))
        games.append(marks := mark_game(script.truth(), refereed(game)))
        assert not marks.misled
        assert marks.result or mark_game(script.truth(), refereed(game, answering=True)).result
    assert sum(game.right for game in games) >= 0.95 * sum(game.shots for game in games)
    assert sum(game.questions for game in games) <= 1.5 * len(games)


def test_a_wink_lifted_to_be_cleaned_is_no_shot():
    sitting = Sitting(opened())
    last = replace(sitting.waiting[-1], landed=(), touches=(), reached=())
    wink = min(last.reading.discs, key=lambda disc: math.dist(disc.mm, SPREAD["B3"]))
    others = tuple(disc for disc in last.reading.discs if disc is not wink)
    replaced = replace(wink, track=999, mm=(wink.mm[0] + 2, wink.mm[1]))
    sitting.waiting += [
        replace(last, t=last.t + 0.5, reading=Reading(others), reached=(wink.mm,)),
        replace(last, t=last.t + 1, reading=Reading((*others, replaced))),
    ]
    assert_called_right(sitting.finish())


def test_a_wink_that_goes_along_under_its_pile_is_still_squopped():
    director = opened()
    director.play("B3", (-149, 60))
    for name, mm in {"G4": (-320, 100), "R4": (-320, -100), "Y4": (320, -100)}.items():
        director.play(name, mm)
    director.play("B3", (-99, 90), {"G3": (-100, 90)})
    director.play("G4", (-200, 250))
    sitting = Sitting(director)
    sitting.waiting = [replace(each, pot_stirred=0.1, in_pot={Colour.RED: 1.0}) for each in sitting.waiting]
    assert_called_right(sitting.finish())
