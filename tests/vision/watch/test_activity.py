import cv2
import numpy as np
import pytest

from tiddlycam.vision.watch.activity import BY_THE_POT, OCCUPIED, ActivityDetector

MM_PER_CELL = 6.0
ARM = np.s_[60:, 90:104]


def table():
    view = np.full((120, 200, 3), (40, 55, 80), np.uint8)
    view[10:110, 10:190] = (190, 200, 205)
    return view


def watching(view=None):
    mat = np.zeros((120, 200), np.uint8)
    mat[10:110, 10:190] = 1
    return ActivityDetector(table() if view is None else view, mat, MM_PER_CELL)


def with_arm(colour):
    view = table()
    view[ARM] = colour
    return view


@pytest.mark.parametrize(
    "colour",
    [(160, 180, 235), (90, 130, 180), (35, 45, 70), (20, 20, 20), (130, 135, 140), (255, 255, 255), (150, 60, 20)],
    ids=["pale skin", "tan skin", "dark skin", "black sleeve", "grey sleeve", "white sleeve", "blue sleeve"],
)
def test_an_arm_of_any_colour_covers_and_keeps_covering_at_rest(colour):
    activity = watching()
    reaching = table()
    reaching[95:, 90:104] = colour
    activity.look(-0.2, reaching)
    for t in np.arange(0, 8, 0.2):
        assert activity.look(t, with_arm(colour)).cover[ARM][:48].mean() > 0.95


def test_a_soft_shadow_a_dimmer_and_a_warmer_lamp_are_nothing():
    shade = np.ones((120, 200, 3), np.float32)
    shade[50:, 60:130] = 0.65
    scene = watching().look(0, (table() * cv2.GaussianBlur(shade, (0, 0), 9) * (0.4, 0.5, 0.6)).astype(np.uint8))
    assert not scene.cover.any()
    assert not scene.changed[14:106, 14:186].any()


def test_a_pale_wink_is_a_change_and_no_cover():
    view = table()
    view[40:42, 50:53] = (160, 200, 210)
    scene = watching().look(0, view)
    assert scene.changed[40:42, 50:53].all()
    assert not scene.cover.any()


def test_an_arm_that_was_in_the_first_picture_leaves_no_ghost():
    activity = watching(with_arm((90, 130, 180)))
    scenes = [activity.look(t, table()) for t in np.arange(0, 4, 0.2)]
    assert scenes[0].cover.any()
    assert not scenes[-1].cover.any()


def test_a_squidger_the_colour_of_the_mat_on_a_wink_by_the_edge_is_a_cover():
    before = table()
    before[106:109, 95:98] = (40, 200, 220)
    view = table()
    view[110:, 90:104] = (235, 215, 215)
    assert watching(before).look(0, view).cover[106:109, 95:98].all()


def test_a_hand_at_rest_over_a_dark_floor_is_no_sunbeam():
    before = table()
    before[110:] = 20
    before[105:108, 95:98] = (160, 60, 20)
    view = before.copy()
    view[110:, 80:115], view[103:110, 94:100] = (130, 135, 150), (20, 190, 200)
    activity = watching(before)
    assert all(activity.look(t, view).cover[105:108, 95:98].all() for t in np.arange(0, 1.9, 0.1))


def test_a_wide_cup_that_is_nudged_is_a_change_and_no_cover():
    before, after, flags = table(), table(), np.zeros((120, 200), np.uint8)
    before[54:66, 94:106] = after[57:69, 98:110] = (150, 60, 20)
    flags[46:74, 86:114] = BY_THE_POT
    flags[54:66, 94:106] |= OCCUPIED
    scene = watching(before).look(0, after, flags)
    assert scene.changed.any()
    assert not scene.cover.any()


def test_something_long_before_the_lens_leaves_no_mark_on_the_table_round_the_mat():
    before, flags = table(), np.zeros((120, 200), np.uint8)
    before[50:53, 60:63], flags[50:53, 60:63] = (30, 30, 200), OCCUPIED
    activity, blocked = watching(before), before.copy()
    blocked[:, :130] = (72, 56, 48)
    for t in np.arange(0, 14, 0.2):
        assert activity.look(t, blocked, flags).cover.any()
    assert np.abs(activity.reference.planes - watching(before).reference.planes).max() < 0.01
