from pathlib import Path

import cv2
import numpy as np
import pytest

from tiddlycam.capture.picture import read_picture
from tiddlycam.capture.sample import CameraSample
from tiddlycam.capture.usb import ArrayFrame
from tiddlycam.model.errors import Refusal
from tiddlycam.record.formats import setup_report
from tiddlycam.session.doctor import examine, save_report

OPENING = Path(__file__).parents[2] / "sample_footage/stills/webcam/opening.jpg"


def sampled(*pictures):
    sample = CameraSample()
    for number, picture in enumerate(pictures):
        sample.take(ArrayFrame(picture, 100 + number / 2))
    return sample


def decoded(jpeg):
    return cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)


def test_everything_off_the_mat_is_blanked_and_frames_stop_when_the_camera_is_turned_away(tmp_path):
    picture = read_picture(OPENING)
    save_report(sampled(picture, picture, np.roll(picture, 150, axis=1), picture), [], tmp_path / "report.zip")
    report, jpegs = setup_report.load(tmp_path / "report.zip")
    assert [each.t for each in report.stills] == [each.t for each in report.clip] == [0, 0.5]
    assert report.timings["frames"] == [0, 0.5, 1, 1.5]
    for name, jpeg in jpegs.items():
        saved = decoded(jpeg)
        scale = saved.shape[1] / picture.shape[1]
        assert (scale == 1) == name.startswith("stills")
        mat = cv2.fillPoly(np.zeros(saved.shape[:2], np.uint8), [np.int32(np.multiply(report.corners_px, scale))], 1)
        near = cv2.dilate(mat, np.ones((round(90 * scale),) * 2, np.uint8)) > 0
        assert saved[~near].max() <= 10 < np.median(picture[0])  # JPEG rings a little
        assert (~near).mean() > 0.1
        assert np.percentile(saved.max(axis=2)[mat > 0], 1) > 60


def test_with_no_mat_no_frame_is_saved(tmp_path):
    room = np.random.default_rng(0).integers(0, 255, (180, 320, 3), np.uint8)
    save_report(sampled(room), [], tmp_path / "report.zip")
    report, jpegs = setup_report.load(tmp_path / "report.zip")
    assert (jpegs, report.corners_px, report.versions["opencv"]) == ({}, (), cv2.__version__)


def test_a_report_of_the_first_version_opens_and_another_zip_is_refused():
    report, jpegs = setup_report.load(Path(__file__).with_name("setup-report-1.zip"))
    assert report.camera["modes"][0]["size"] == [400, 300]
    assert report.camera["metadata"][-1]["LensPosition"] == 0.7
    assert (report.advice[0].topic, len(report.corners_px)) == ("mat", 4)
    assert decoded(jpegs[report.clip[0].name])[0, 0].tolist() == [0, 0, 0]
    with pytest.raises(Refusal, match="not a TiddlyCam set-up report"):
        setup_report.load(Path(__file__).parents[1] / "cases/rendered-squop.case")


@pytest.mark.slow
def test_the_doctor_is_given_enough_seconds_to_see_a_slow_sway():
    picture, sample, t = read_picture(OPENING), CameraSample(), 0.0
    while not sample.take(ArrayFrame(np.roll(picture, round(5 * np.sin(t * 1.1)), axis=1), t)):
        t += 1 / 15
    assert [each.ok for each in examine(sample) if each.topic == "mount"] == [False]
