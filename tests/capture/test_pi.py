"""The real picamera2 over a stand-in for libcamera."""

import importlib.util
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

if sys.platform != "linux" or not importlib.util.find_spec("picamera2"):
    pytest.skip("needs picamera2", allow_module_level=True)

from tests.capture import libcamera_stand_in as stand_in
from tests.capture.libcamera_stand_in import LEVEL
from tests.waiting import until
from tiddlycam.capture import live, pi, sample, snapshots
from tiddlycam.capture.camera import open_camera
from tiddlycam.capture.pi_controls import flicker_period, frame_duration
from tiddlycam.cli.doctor import doctor
from tiddlycam.model.errors import Refusal
from tiddlycam.model.frame import Box, whole
from tiddlycam.record.formats import setup_report

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:picamera2")


@pytest.fixture
def plugged_in(monkeypatch, tmp_path):
    quick = live.Timeouts(warn=5, retry=0.05)
    monkeypatch.setattr(live, "Timeouts", lambda: quick)
    return stand_in.install(monkeypatch, tmp_path)


@pytest.fixture
def sensor(plugged_in):
    plugged_in.append(stand_in.Camera(stand_in.SMALL))
    return plugged_in[0]


@pytest.fixture
def camera(sensor):
    camera = open_camera("picamera")
    yield camera
    camera.close()
    until(lambda: not sensor.acquired)


def red_level(camera):
    return int(until(lambda: camera.read(1)).crop(Box(0, 0, 1, 1))[0, 0, 2])


@pytest.mark.parametrize(
    ("modes", "autofocus", "size", "small"),
    [(stand_in.MODULE_3, True, (4608, 2592), (360, 640)), (stand_in.HQ, False, (4056, 3040), (480, 640))],
)
def test_by_default_the_whole_sensor_is_used_and_pure_red_is_red(plugged_in, modes, autofocus, size, small):
    plugged_in.append(stand_in.Camera(modes, autofocus))
    camera = open_camera(None)
    try:
        frame = until(lambda: camera.read(1))
        assert (frame.size, plugged_in[0].mode[0], frame.small().shape[:2]) == (size, size, small)
        assert frame.preview().shape[1] == 1280
        for view in (frame.small(), frame.preview(), frame.crop(Box(0, size[1] - 9, *size))):
            middle = view.shape[1] // 2
            assert np.abs(view[:, :middle].astype(int) - (0, 0, LEVEL)).max() <= 2
            assert np.abs(view[:, middle:].astype(int) - (LEVEL, 0, 0)).max() <= 2
    finally:
        camera.close()
    assert not plugged_in[0].acquired


def test_the_first_frame_comes_with_everything_locked(camera, sensor):
    assert until(lambda: camera.read(1)).size == (400, 300)  # not the mode that is too slow
    chosen = sensor.set
    assert (chosen["AfMode"], chosen["LensPosition"], chosen["ColourGains"]) == (0, 0.7, (1.9, 1.6))
    assert chosen["ExposureTimeMode"] == chosen["AnalogueGainMode"] == 1
    assert chosen["ExposureTime"] % flicker_period() < 1
    assert chosen["ExposureTime"] * chosen["AnalogueGain"] == pytest.approx(48000, rel=0.02)
    assert chosen["Sharpness"] == chosen["NoiseReductionMode"] == 0


def test_a_shadow_changes_nothing_but_dimmed_lights_are_settled_to(camera, sensor):
    red_level(camera)
    sensor.light = 0.8
    until(lambda: red_level(camera) == 150)
    assert {red_level(camera) for _ in range(90)} == {150}
    sensor.light = 0.3
    until(lambda: red_level(camera) < 100)
    until(lambda: red_level(camera) == LEVEL and sensor.set["ExposureTimeMode"] == 1)
    assert sensor.scans == 1


def test_settling_again_shows_nothing_until_it_is_in_focus(camera, sensor):
    red_level(camera)
    sensor.distance = 1.1
    camera.settle()
    until(lambda: sensor.scans == 2)
    camera.read(0)  # perhaps left from before
    until(lambda: camera.read(1))
    assert (sensor.set["AfMode"], sensor.set["LensPosition"], camera.trouble) == (0, 1.1, None)


def test_a_loose_cable_is_reported_and_reopened_with_the_same_focus(camera, sensor, monkeypatch):
    monkeypatch.setattr(pi, "WAIT_SECONDS", 0.3)
    held = until(lambda: camera.read(1))
    sensor.loose, sensor.distance = True, 2.0
    until(lambda: sensor.starts >= 3)
    assert "cable" in camera.trouble
    assert whole(held)[0, 0].tolist() == [0, 0, LEVEL]  # although its buffer has gone
    while camera.read(0.01):  # frames taken before the cable came loose
        pass
    sensor.loose = False
    until(lambda: camera.trouble is None)
    assert until(lambda: camera.read(1)).t > held.t + 0.6
    assert sensor.set["LensPosition"] == 0.7


@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_a_busy_camera_is_tried_again_without_leaking_files(sensor):
    def pipes_for_writing():
        return sum(path.lstat().st_mode & 0o600 == 0o200 for path in Path("/proc/self/fd").iterdir() if path.exists())

    sensor.busy = True
    before = pipes_for_writing()
    for _ in range(5):
        with pytest.raises(Refusal, match="in use"):
            pi.PiDevice(pi.LastOpening())
    assert pipes_for_writing() <= before


def test_snapshots_say_when_there_is_no_camera_and_work_when_there_is(plugged_in):
    with pytest.raises(Refusal, match="ribbon cable"):
        snapshots("picamera")
    plugged_in.append(stand_in.Camera(stand_in.SMALL))
    assert [picture[0, 0].tolist() for picture in snapshots("picamera", 3)] == [[0, 0, LEVEL]] * 3


def test_a_pi_with_no_camera_at_all_blames_the_ribbon(plugged_in, monkeypatch):
    monkeypatch.setattr("tiddlycam.capture.camera.first_usb_camera", lambda: None)
    with closing(open_camera(None)) as camera:
        assert "ribbon cable" in until(lambda: camera.trouble)


def test_the_mains_frequency_comes_from_the_time_zone_and_sets_the_frames_length():
    zones = ("Europe/London", "America/New_York", "America/Argentina/Salta")
    periods = [flicker_period(f"/usr/share/zoneinfo/{zone}") for zone in zones]
    assert [round(period) for period in periods] == [10000, 8333, 10000]
    durations = [frame_duration(fps, period) for period in periods[:2] for fps in (14.35, 15, 10.0)]
    assert durations == [70000, 70000, 100000, 75000, 66667, 100000]


def test_in_a_bright_room_the_bands_of_flicker_stand_still(sensor):
    sensor.light = 12.0
    with closing(open_camera("picamera")) as camera:
        assert red_level(camera) == LEVEL
        shortest, longest = sensor.set["FrameDurationLimits"]
        assert sensor.set["ExposureTime"] < flicker_period()
        assert (
            shortest / flicker_period()
            == longest / flicker_period()
            == pytest.approx(round(longest / flicker_period()), abs=1e-3)
        )


def test_a_locked_picture_stops_adapting_even_after_reopening(camera, sensor, monkeypatch):
    monkeypatch.setattr(pi, "WAIT_SECONDS", 0.3)
    steady = [{"rpi.alsc": {"omega": 1.3, "n_iter": 0}}, {"rpi.contrast": {"ce_enable": 0}}]
    red_level(camera)
    assert sensor.tuning["algorithms"] == steady
    sensor.loose = True
    until(lambda: sensor.starts >= 2)
    assert sensor.tuning["algorithms"] == steady


@pytest.mark.parametrize("fault", ["rejected", "missing"])
def test_the_stock_tuning_is_better_than_no_camera(sensor, tmp_path, fault):
    sensor.fussy = fault == "rejected"
    if fault == "missing":
        next(tmp_path.rglob("imx708.json")).unlink()
    with closing(open_camera("picamera")) as camera:
        assert red_level(camera) == LEVEL
        assert (sensor.tuning, camera.facts()["steady_tuning"]) == (stand_in.TUNING, False)


def test_a_sunbeam_on_a_tenth_of_the_picture_is_exposed_for(camera, sensor):
    red_level(camera)
    sensor.sunbeam = 2.0
    until(lambda: red_level(camera) == 255)
    until(lambda: red_level(camera) == LEVEL and sensor.set["ExposureTimeMode"] == 1)
    assert {red_level(camera) for _ in range(90)} == {LEVEL}


def test_a_lamp_in_view_does_not_darken_the_mat(sensor):
    sensor.sunbeam = 50.0
    with closing(open_camera("picamera")) as camera:
        assert {int(whole(until(lambda: camera.read(1)))[-1, 0, 2]) for _ in range(90)} == {LEVEL}


@pytest.mark.parametrize(("megabytes", "size", "buffers"), [(200, (4608, 2592), 5), (100, (2304, 1296), 7)])
def test_where_the_buffers_do_not_fit_there_are_fewer_and_then_smaller(
    plugged_in, monkeypatch, megabytes, size, buffers
):
    plugged_in.append(stand_in.Camera(stand_in.MODULE_3))
    last = pi.LastOpening()
    for room in (megabytes, 200):  # more room later must not enlarge the picture in mid-game
        monkeypatch.setattr(stand_in.Allocator, "room", room * 1e6)
        with closing(pi.PiDevice(last)) as device:
            chosen = device.facts()["configuration"]
            assert (chosen["main"]["size"], chosen["buffer_count"], device.backlog) == (size, buffers, buffers - 4)


def test_no_room_for_any_mode_is_a_sentence(plugged_in, monkeypatch):
    plugged_in.append(stand_in.Camera(stand_in.MODULE_3))
    monkeypatch.setattr(stand_in.Allocator, "room", 8e6)
    with pytest.raises(Refusal, match="no memory"):
        pi.PiDevice(pi.LastOpening())
    assert not plugged_in[0].acquired


@pytest.mark.slow
def test_the_doctors_report_has_the_cameras_modes_and_metadata_or_says_that_there_is_none(
    plugged_in, tmp_path, monkeypatch
):
    monkeypatch.setattr(sample, "CLIP_SECONDS", 0.1)
    doctor("picamera", tmp_path / "report.zip")
    assert "ribbon cable" in setup_report.load(tmp_path / "report.zip")[0].advice[0].text
    plugged_in.append(stand_in.Camera(stand_in.SMALL))
    doctor(None, tmp_path / "report.zip")
    camera = setup_report.load(tmp_path / "report.zip")[0].camera
    assert [mode["size"] for mode in camera["modes"]] == [[400, 300], [800, 600]]
    assert (camera["metadata"][-1]["LensPosition"], camera["steady_tuning"]) == (0.7, True)
