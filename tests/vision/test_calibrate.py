from collections import Counter
from dataclasses import replace

import cv2
import numpy as np
import pytest

from simulator.stills import plain_venue
from tests.vision.layout.scenes import TOY, corner_miss, filmed, pot_miss, sample, shot
from tests.vision.layout.scenes import sample_table as table
from tiddlycam.model.errors import Refusal
from tiddlycam.rules import Colour
from tiddlycam.vision.calibrate import calibrate, fit_to

BLUE, GREEN, RED, YELLOW = Colour


def test_a_game_in_progress_calibrates_as_the_opening_does():
    later = calibrate(sample("binned", "3")[0])
    assert later.layout.mat.length_mm == table().layout.mat.length_mm == 1829
    assert (later.winks.large, later.winks.small) == (2, 4)
    assert later.winks.small_mm == pytest.approx(table().winks.small_mm, abs=0.4)


def test_a_toy_mat_takes_its_scale_from_the_winks_not_the_cup():
    found = calibrate(shot(replace(TOY, kit=replace(TOY.kit, pot_top_mm=64.0, pot_base_mm=50.0)))[0])
    assert found.layout.mat.length_mm == pytest.approx(640, rel=0.07)
    assert found.winks.small_mm / found.layout.mat.length_mm == pytest.approx(16 / 640, rel=0.03)


def test_a_full_mat_with_an_odd_cup_is_still_full_size():
    venue = plain_venue()
    found = calibrate(shot(replace(venue, kit=replace(venue.kit, pot_top_mm=66.0, pot_base_mm=50.0)))[0])
    assert found.layout.mat.length_mm == 1829
    assert found.layout.pot.top_mm == pytest.approx(66, abs=2)


def test_the_table_is_not_taken_for_a_mat_of_its_own_colour():
    venue = plain_venue((2304, 1296))
    camera = venue.camera.framing((1000, 540), 0.95)
    with pytest.raises(Refusal, match="corners by hand"):
        calibrate(shot(replace(venue, camera=camera, table=venue.mat, table_margin=(80, 60)))[0])


@pytest.mark.parametrize(
    ("seats", "lost"),
    [((BLUE, None, RED, None), None), ((BLUE, RED, None, YELLOW), None), ((BLUE, RED, GREEN, YELLOW), RED)],
    ids=["two colours", "three", "a lost wink"],
)
def test_any_set_is_counted_and_a_glass_cup_is_found(seats, lost):
    kit = replace(TOY.kit, seats=seats, lost=lost)
    picture, truth = shot(replace(TOY, kit=kit, baselines=False, glass_pot=True))
    found = calibrate(picture)
    assert {each: found.winks.count(each) for each in found.winks.colours} == Counter(w.colour for w in kit.winks)
    assert pot_miss(found.layout, truth) < 1.5


def test_corners_given_by_hand_are_remembered_for_their_own_table_only():
    bare = replace(TOY, table=TOY.mat, table_margin=(400, 400))
    picture, truth = shot(bare)
    by_hand = calibrate(picture, truth["mat"]["corners_px"])
    told = by_hand.corrected(by_hand.winks.with_counts({BLUE: (2, 4), RED: (1, 4)}))
    again = calibrate(picture, remembered=[table(), told])
    assert corner_miss(again.layout, truth["mat"]["corners_px"]) < 1
    assert (again.layout.by_hand, again.winks.count(RED)) == (True, 5)
    picture, truth = shot(filmed(TOY, 0.84, roll_degrees=-4.0))
    assert corner_miss(calibrate(picture, remembered=[told]).layout, truth["mat"]["corners_px"]) < 1


def test_a_table_fits_another_resolution_and_a_pot_that_has_moved():
    picture, truth = sample("binned", "3")
    layout = fit_to(table(), cv2.resize(picture, None, fx=2, fy=2)).layout
    assert corner_miss(layout, 2 * np.array(truth["mat"]["corners_px"]) + 0.5) < 0.5
    assert layout.pot.mm == pytest.approx(truth["pot"]["mm"], abs=0.5)
    assert pot_miss(fit_to(table(), picture).layout, truth) < 0.5


def test_a_picture_of_another_shape_is_refused():
    with pytest.raises(Refusal, match="2304 x 1296"):
        fit_to(table(), sample()[0][:, :1700])
