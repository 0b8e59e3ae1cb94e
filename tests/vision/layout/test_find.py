from dataclasses import replace

import cv2
import numpy as np
import pytest

from benchmarks.calibration import leaning
from simulator.stills import arrange, plain_venue
from tests.vision.layout.scenes import TOY, corner_miss, filmed, pot_miss, sample, sample_layout, shot, with_player
from tiddlycam.model.errors import Refusal
from tiddlycam.vision.layout import find_layout, follow
from tiddlycam.vision.layout.find import survey


@pytest.mark.parametrize("venue", ["binned", "pub", "webcam"])
@pytest.mark.parametrize("name", ["opening", "3"])
def test_reference_stills_are_measured_to_a_fraction_of_a_pixel(venue, name):
    truth = sample(venue, name)[1]
    layout = sample_layout(venue, name)
    assert np.abs(layout.lens.to_px(layout.mat.corners) - truth["mat"]["corners_px"]).max() < 0.3
    assert (layout.mat.length_mm, layout.mat.baseline_mm) == pytest.approx((1829, 914), abs=1.5)
    assert layout.pot.top_mm == pytest.approx(48, abs=0.7)  # the pub's pot and its shadow make a larger circle
    assert pot_miss(layout, truth) < 0.6
    winks = layout.lens.to_mm([wink["px"] for wink in truth["winks"]], 1.5)
    assert np.median(np.linalg.norm(winks - [wink["mm"] for wink in truth["winks"]], axis=1)) < 0.5


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_picture_on_its_side_gives_the_same_table(turns):
    layout, upright = find_layout(np.ascontiguousarray(np.rot90(sample()[0], turns))), sample_layout()
    assert layout.mat.width_mm == upright.mat.width_mm
    assert np.abs(layout.pot.mm) == pytest.approx(np.abs(upright.pot.mm), abs=0.3)
    assert np.linalg.det(layout.lens.jacobian((0, 0))) < 0, "not mirrored"


def test_a_player_may_lean_over_the_edge():
    picture, truth = sample("pub")
    assert corner_miss(find_layout(with_player(picture)), truth["mat"]["corners_px"]) < 0.5


@pytest.mark.parametrize("barrel", [0.2, 0.45])
def test_a_lens_that_bows_the_sides_is_straightened(barrel):
    picture, truth = shot(filmed(TOY, barrel=barrel))
    assert corner_miss(survey(picture), truth["mat"]["corners_px"]) < 1


@pytest.mark.parametrize("venue", ["pub", "webcam"])
def test_grain_along_the_pictures_border_is_no_edge(venue):
    with pytest.raises(Refusal, match="top edge is out of view"):
        find_layout(np.ascontiguousarray(sample(venue)[0][250:]))


def test_a_wide_tilted_turned_camera_is_placed():
    venue = filmed(TOY, position=(180.0, -240.0, 700.0), roll_degrees=25.0, barrel=0.15, size=(900, 700))
    picture, truth = shot(venue)
    layout = find_layout(picture, mat_mm=(360, 640))
    assert corner_miss(layout, truth["mat"]["corners_px"]) < 0.5
    assert np.abs(layout.lens.camera_mm) == pytest.approx((180, 240, 700), rel=0.06)
    assert pot_miss(layout, truth) < 2


@pytest.mark.parametrize(
    "look",
    [
        {"mat": (60, 120, 80), "table": (240, 240, 240)},
        {"table": (214, 211, 200)},
        {"kind": "marked", "baselines": False},
        {"stains": 10, "seed": 4},
        {"pot": (238, 238, 234)},
    ],
    ids=["green on white", "table nearly the mat's colour", "tape", "creases and stains", "white pot"],
)
def test_any_mat_of_any_shape(look):
    picture, truth = shot(replace(TOY, **look))
    layout = find_layout(picture)
    assert corner_miss(layout, truth["mat"]["corners_px"]) < 1
    assert layout.mat.length_mm / layout.mat.width_mm == pytest.approx(640 / 360, rel=0.01)
    assert layout.mat.length_mm == pytest.approx(640, rel=0.1)
    assert pot_miss(layout, truth) < 1.5


@pytest.mark.parametrize("size", [(1800, 900), (1800, 1000), (1829, 914)])
def test_standard_mats_are_told_apart(size):
    mat = survey(shot(plain_venue((1600, 900), mat=size))[0]).mat
    assert (mat.length_mm, mat.width_mm, mat.baseline_mm) == pytest.approx((*size, 914), abs=2)


@pytest.mark.parametrize("width", [320, 356, 420])
def test_from_the_middle_of_a_side_the_winks_tell_the_shape(width):
    venue = filmed(plain_venue((1000, 560), mat=(640, width)), position=(0.0, -450.0, 750.0), roll_degrees=0.0)
    mat = survey(shot(venue)[0]).mat
    assert mat.length_mm / mat.width_mm == pytest.approx(640 / width, rel=0.025)


def test_an_invisible_mat_is_refused_and_then_taken_by_hand():
    picture, truth = shot(replace(TOY, table=TOY.mat, table_margin=(400, 400)))
    with pytest.raises(Refusal, match="corners by hand"):
        find_layout(picture)
    corners = truth["mat"]["corners_px"]
    layout = find_layout(picture, [corners[n] for n in (2, 0, 3, 1)])
    assert corner_miss(layout, corners) < 1
    assert corner_miss(follow(layout, picture), corners) < 1
    with pytest.raises(Refusal, match="no longer where"):
        follow(layout, np.roll(picture, 200, axis=1))


def test_rough_corners_snap_to_the_edges():
    picture, truth = sample("webcam")
    rough = np.array(truth["mat"]["corners_px"]) + np.array([(5, -4), (-6, 3), (4, 5), (-3, -6)])
    layout = find_layout(picture, rough.tolist())
    assert corner_miss(layout, truth["mat"]["corners_px"]) < 0.3
    assert not layout.by_hand


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda p: p[:, 400:], "left edge is out of view"),
        (lambda p: p[:1000], "bottom edge is out of view"),
        (lambda p: p[:, :2112], "right edge is out of view"),
        (lambda p: cv2.resize(p, (960, 540), interpolation=cv2.INTER_AREA), "7 pixels across; it needs 9"),
        (lambda p: cv2.circle(p.copy(), (1142, 649), 70, p[640, 1000].tolist(), -1), "No pot"),
        (np.zeros_like, "No mat"),
        (lambda p: np.random.default_rng(0).integers(0, 256, (600, 800, 3), np.uint8), "No mat"),
        (lambda p: p[:1, :1], "too small"),
    ],
)
def test_refusals_name_the_cause(spoil, words):
    with pytest.raises(Refusal, match=words):
        find_layout(np.ascontiguousarray(spoil(sample()[0])))


@pytest.mark.parametrize(
    "corners",
    [[(5, 5)] * 4, [(0, 0), (900, 0), (900, 500)], [(0, 0), (9e9, 0), (9, 9), (0, 9)], [(np.nan, 0)] * 4],
)
def test_impossible_corners_are_refused(corners):
    with pytest.raises(Refusal, match="corners"):
        find_layout(sample()[0], corners)


@pytest.mark.parametrize(("slide", "degrees"), [((15, 0), 1), ((-42, 42), -4), ((48, 0), 0), ((0.6, 0), 0)])
def test_a_knock_is_followed_with_a_player_in_view(slide, degrees):
    picture, truth = sample("binned", "3")
    knock = cv2.getRotationMatrix2D((1151.5, 647.5), degrees, 1) + np.array([(0, 0, slide[0]), (0, 0, slide[1])])
    moved = cv2.warpAffine(picture, knock, picture.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
    was = sample_layout()
    layout = follow(was, with_player(moved))
    corners = np.array(truth["mat"]["corners_px"]) @ knock[:, :2].T + knock[:, 2]
    assert np.abs(layout.lens.to_px(layout.mat.corners) - corners).max() < 1
    assert (layout.mat, layout.pot, layout.lens.distortion) == (was.mat, was.pot, was.lens.distortion)
    assert layout.lens.camera_mm[2] == pytest.approx(was.lens.camera_mm[2], rel=0.02)


@pytest.mark.parametrize("zoom", [0.86, 0.9, 0.93, 0.96, 1.05])
def test_a_raised_camera_does_not_take_the_tables_edge_for_the_mats(zoom):
    picture, truth = sample("binned", "3")
    raised = cv2.getRotationMatrix2D((1151.5, 647.5), 0, zoom)
    layout = follow(sample_layout(), cv2.warpAffine(picture, raised, (2304, 1296), borderMode=cv2.BORDER_REPLICATE))
    assert corner_miss(layout, np.array(truth["mat"]["corners_px"]) @ raised[:, :2].T + raised[:, 2]) < 1
    assert layout.lens.camera_mm[2] == pytest.approx(sample_layout().lens.camera_mm[2] / zoom, rel=0.02)


def test_a_table_of_the_mats_own_shape_is_not_followed():
    venue = filmed(replace(TOY, table_margin=(32, 18)), 0.8)
    picture, truth = shot(venue)
    raised = cv2.getRotationMatrix2D((399.5, 224.5), 0, 1 / 1.1)  # the table's edges are now where the mat's were
    layout = follow(survey(picture), cv2.warpAffine(picture, raised, (800, 450), borderMode=cv2.BORDER_REPLICATE))
    assert corner_miss(layout, np.array(truth["mat"]["corners_px"]) @ raised[:, :2].T + raised[:, 2]) < 1


def test_undrawn_baselines_are_in_front_of_the_winks_as_set_out():
    places = {
        f"{colour}{n + 1}": (x * (215 + 28 * (n % 3)), y * (120 + 30 * (n // 3)))
        for colour, (x, y) in zip("BGRY", [(-1, 1), (1, 1), (1, -1), (-1, -1)], strict=True)
        for n in range(6)
    }
    mat = find_layout(shot(replace(TOY, baselines=False), arrange(TOY.kit, places))[0], mat_mm=(640, 360)).mat
    assert 8 < min(map(mat.behind_baseline, places.values())) < 35


def test_a_change_of_light_is_not_a_knock():
    picture, truth = sample()
    dimmed = (picture * (0.3, 0.45, 0.55)).astype(np.uint8)
    assert corner_miss(follow(sample_layout(), dimmed), truth["mat"]["corners_px"]) < 0.3


def test_a_lost_mat_is_refused():
    with pytest.raises(Refusal, match="no longer where"):
        follow(sample_layout(), np.full_like(sample()[0], 90))


def test_a_slanted_mat_is_found_with_a_body_over_its_near_end():
    venue = filmed(TOY, 0.8, position=(-480.0, -330.0, 620.0), roll_degrees=-55.0, size=(900, 700))
    picture, truth = shot(venue)
    assert corner_miss(survey(leaning(picture, venue, 0.4, 3)), truth["mat"]["corners_px"]) < 1
