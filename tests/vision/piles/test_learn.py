from dataclasses import replace

import cv2
import numpy as np
import pytest

from simulator.stills import mid_game, opening, still
from simulator.venues import Belonging
from tests.vision.layout.scenes import STILLS
from tests.vision.piles.tables import VENUE, named, shot, stage, table
from tiddlycam.model.errors import Refusal
from tiddlycam.model.table import Table
from tiddlycam.rules.winks import Colour, Wink
from tiddlycam.vision.calibrate import calibrate
from tiddlycam.vision.piles import keep_learning, learn_set, read_table, wink_diameters


def learnt(**changes):
    """The set, checked by reading the opening position back."""
    venue = replace(VENUE, **changes)
    made = still(venue, opening(venue.kit))
    winks = learn_set(made.picture, table().layout)
    reading = read_table(made.picture, Table(table().layout, winks))
    assert sorted(named(reading, made.truth, table().layout.lens)) == sorted(map(str, venue.kit.winks))
    return winks


@pytest.mark.parametrize(("large", "small", "large_mm", "small_mm"), [(2, 4, 22, 16), (0, 4, 18, 18), (1, 3, 20, 14)])
def test_the_number_and_size_of_winks(large, small, large_mm, small_mm):
    kit = replace(VENUE.kit, large=large, small=small, large_mm=large_mm, small_mm=small_mm, blue_corner=small % 4)
    winks = learnt(kit=kit)
    assert (winks.large, winks.small) == (large, small)
    assert (winks.large_mm, winks.small_mm) == pytest.approx((large_mm, small_mm), abs=0.45)


@pytest.mark.parametrize(
    "changes",
    [
        {"paints": {**VENUE.paints, Colour.BLUE: (22, 32, 92)}},
        {"translucency": 0.3},
        {"light": replace(VENUE.light, tint=(1, 0.75, 0.45), level=0.45)},
        {"mat": (62, 112, 77), "paints": {**VENUE.paints, Colour.GREEN: (45, 155, 65)}},
        {"mat": (14, 80, 48), "paints": {**VENUE.paints, Colour.GREEN: (70, 215, 130)}},
    ],
    ids=["navy", "translucent", "warm and dim", "green felt", "dark felt"],
)
def test_red_and_blue_are_never_swapped(changes):
    shades = learnt(**changes).shades
    assert (np.argmax(shades[Colour.BLUE]), np.argmax(shades[Colour.RED])) == (0, 2)


@pytest.mark.parametrize("degrees", [-30, 20])
def test_a_camera_that_turns_every_hue_loses_no_colour(degrees):
    ycrcb = cv2.cvtColor(cv2.imread(str(STILLS / "pub/opening.jpg")), cv2.COLOR_BGR2YCrCb)
    turn = np.vstack([(1, 0, 0, 0), np.insert(cv2.getRotationMatrix2D((128, 128), degrees, 1), 0, 0, axis=1)])
    picture = cv2.cvtColor(cv2.transform(ycrcb, turn), cv2.COLOR_YCrCb2BGR)
    discs = read_table(picture, calibrate(picture)).discs
    assert [sum(disc.colour is colour for disc in discs) for colour in Colour] == [6, 6, 6, 6]


def test_a_lost_wink_is_counted_as_lost():
    picture = still(stage(), opening(VENUE.kit).without(Wink(Colour.YELLOW, 4))).picture
    winks = learn_set(picture, table().layout)
    assert [winks.count(colour) for colour in Colour] == [6, 6, 6, 5]
    assert (winks.count(Colour.YELLOW, "large"), winks.large, winks.small) == (2, 2, 4)


@pytest.mark.parametrize("colours", [("blue", "red"), ("green", "yellow"), ("blue", "green", "yellow")])
def test_two_or_three_colours(colours):
    made = still(stage(), opening(VENUE.kit).without(*(w for w in VENUE.kit.winks if w.colour not in colours)))
    winks = learn_set(made.picture, table().layout)
    assert winks.colours == colours
    assert len(read_table(made.picture, Table(table().layout, winks)).discs) == 6 * len(colours)


def test_sizes_are_measured_and_not_drawn_to_a_standard():
    winks = learnt(kit=replace(VENUE.kit, large_mm=21.2, small_mm=16.5))
    assert (winks.large_mm, winks.small_mm) == pytest.approx((21.2, 16.5), abs=0.25)


def test_diameters_alone():
    diameters = wink_diameters(shot({"G1": (100, 0), "B3": (140, 0)}).picture, table().layout)
    assert sorted(diameters) == pytest.approx([16, 22], abs=0.4)


def test_an_empty_mat_is_refused():
    with pytest.raises(Refusal, match="No winks"):
        learn_set(shot({}).picture, table().layout)


def test_two_corners_of_one_colour_are_refused():
    with pytest.raises(Refusal, match="told from the mat and each other"):
        learnt(paints={**VENUE.paints, Colour.GREEN: VENUE.paints[Colour.BLUE]})


def test_a_game_in_progress_has_a_standard_set():
    winks = learn_set(still(stage(), mid_game(VENUE.kit, 1)).picture, table().layout)
    assert (winks.large, winks.small) == (2, 4)
    assert (winks.large_mm, winks.small_mm) == pytest.approx((22, 16), abs=0.4)


def test_a_poor_first_guess_at_a_colour_is_put_right():
    true = table().winks.shades
    now = replace(table(), winks=replace(table().winks, shades={**true, Colour.GREEN: (0.55, 0.65, 0.2)}))
    picture = shot({"G1": (100, 0), "G3": (150, 0)}).picture
    reading = read_table(picture, now)
    for _ in range(30):
        now = keep_learning(now, picture, (0, 0), reading)
    assert now.winks.shades[Colour.GREEN] == pytest.approx(true[Colour.GREEN], abs=0.08)
    assert now.winks.shades[Colour.RED] == true[Colour.RED]


def test_a_coloured_spot_of_no_wink_s_size_does_not_hide_a_small_set_s_opening():
    kit = replace(VENUE.kit, seats=(Colour.BLUE, None, Colour.RED, None), large=1, small=3)
    picture, lens = still(stage(), opening(kit)).picture, table().layout.lens
    cv2.circle(picture, lens.to_px((-90, 120)).astype(int), round(6 * lens.px_per_mm()), (60, 180, 40), -1, cv2.LINE_AA)
    assert learn_set(picture, table().layout).colours == (Colour.BLUE, Colour.RED)


def test_an_icon_on_a_phone_at_the_edge_does_not_mean_that_play_has_begun():
    kit = replace(VENUE.kit, large=0, small=4, things=(Belonging("phone", (0.0, 150.0), 0.2),))
    winks = learn_set(still(replace(VENUE, kit=kit), opening(kit)).picture, table().layout)
    assert [winks.count(colour) for colour in Colour] == [4, 4, 4, 4]
