import socket
import threading
import time
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2
import numpy as np
import pytest

from tests.capture.films import film, needs_ffmpeg
from tests.waiting import until
from tiddlycam.capture import live, usb
from tiddlycam.capture.camera import open_camera
from tiddlycam.capture.live import LiveCamera, Timeouts
from tiddlycam.capture.recording import Recording
from tiddlycam.capture.usb import ArrayFrame
from tiddlycam.model.errors import Refusal
from tiddlycam.model.frame import whole

RED = np.full((48, 64, 3), (0, 0, 255), np.uint8)
QUICK = Timeouts(warn=0.2, stall=0.4, opening=0.4, retry=0.02)


def is_red(frame):
    views = (frame.small(), frame.preview(), whole(frame))
    return all(np.abs(view.astype(int) - (0, 0, 255)).max() <= 3 for view in views)


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(live, "Timeouts", lambda: Timeouts(retry=0.02))


class Driver:
    """Blocks for ever, once, in the call that it is told to."""

    backlog, facts = 2, dict

    def __init__(self, hang_in):
        self.hang_in, self.grabs, self.out = hang_in, 0, set()
        self.hung, self.let_go, self.may_reopen = False, threading.Event(), threading.Event()

    def _call(self, name):
        if name == self.hang_in:
            self.hang_in, self.hung = None, True
            self.let_go.wait()

    def open(self):
        if self.hung:
            self.may_reopen.wait()
        self._call("open")
        return self

    def grab(self):
        time.sleep(0.002)
        self.grabs += 1
        if self.grabs > 5:
            self._call("grab")
            if self.hang_in == "close":
                raise OSError("unplugged")
        self.out.add(frame := ArrayFrame(RED))
        return frame

    def release(self, frame):
        self._call("release")
        self.out.remove(frame)

    def close(self):
        self._call("close")


@pytest.mark.parametrize("call", ["open", "grab", "release", "close"])
def test_a_camera_that_blocks_for_ever_is_reported_and_reopened_while_the_clock_goes_on(call):
    driver = Driver(call)
    times = []

    def read():
        frame = camera.read(0.01)
        times.append(frame.t if frame else camera.now())
        return frame

    with closing(LiveCamera(driver.open, QUICK)) as camera:
        until(lambda: not read() and driver.hung and camera.trouble)
        driver.may_reopen.set()
        until(lambda: read() and camera.trouble is None)
    driver.let_go.set()
    assert times == sorted(times)
    assert times[-1] > 0.4


def test_a_slow_reader_gets_the_newest_frames_and_the_rest_go_back_to_the_driver():
    driver = Driver(None)
    with closing(LiveCamera(driver.open)) as camera:
        first = until(lambda: camera.read(1))
        until(lambda: driver.grabs > 50)
        assert len(driver.out) <= 4
        assert first.source in driver.out
        assert camera.read(1).t > first.t + 0.05
        assert camera.facts()["dropped"] > 40


def test_a_hitch_no_longer_than_the_backlog_drops_nothing():
    driver, frames = Driver(None), [ArrayFrame(RED), ArrayFrame(RED)]
    coming = iter(frames)
    driver.grab, driver.release = lambda: time.sleep(0.002) or next(coming, None), lambda frame: None
    with closing(LiveCamera(driver.open)) as camera:
        until(lambda: camera.facts()["frames"] == 2)
        assert [camera.read(1).source, camera.read(1).source] == frames


@pytest.mark.parametrize("slow", ["open", "first grab"])
def test_a_camera_that_is_slow_to_open_is_given_longer_each_time(slow):
    def open_slowly():
        driver = Driver(None)
        if slow == "open":
            time.sleep(0.3)
        else:
            waits, grab = [0.3], driver.grab
            driver.grab = lambda: time.sleep(waits.pop() if waits else 0) or grab()
        return driver

    with closing(LiveCamera(open_slowly, Timeouts(stall=0.25, opening=0.1))) as camera:
        assert until(lambda: camera.read(1))


def test_a_camera_that_answers_but_never_shows_anything_is_reported():
    driver = Driver(None)
    driver.grab = lambda: time.sleep(0.002)
    with closing(LiveCamera(driver.open, Timeouts(settling=0.1))) as camera:
        assert "pictures" in until(lambda: camera.trouble)


def test_a_driver_that_always_hangs_does_not_take_threads_for_ever():
    tries, let_go = [], threading.Event()

    def hang():
        tries.append(1)
        let_go.wait()
        raise OSError

    with closing(LiveCamera(hang, Timeouts(warn=0.01, stall=0.02, opening=0.02))) as camera:
        until(lambda: "stuck" in (camera.trouble or ""))
    let_go.set()
    assert len(tries) < 10


@needs_ffmpeg
def test_a_file_gives_the_recordings_frames_and_times_at_its_own_pace(tmp_path):
    path = film(tmp_path / "a.mp4")
    began, seen = time.monotonic(), []
    with closing(open_camera(str(path), pace=4)) as camera:
        while not camera.ended:
            if frame := camera.read(0.01):
                assert camera.now() == frame.t <= (time.monotonic() - began) * 4
                seen.append((frame.t, whole(frame).tobytes()))
    assert seen == [(frame.t, whole(frame).tobytes()) for frame in Recording([path])]


@pytest.mark.parametrize("source", ["missing.mp4", "file:///etc/passwd", "http://", "rtsp://[", "20270101", ""])
def test_a_source_that_can_never_work_is_refused(source):
    with pytest.raises(Refusal):
        open_camera(source)


class Webcam:
    """OpenCV's VideoCapture, for a camera that may lose its focus when that is locked."""

    def __init__(self, jumps):
        self.jumps, self.plugged_in, self.properties = jumps, True, {}

    def set(self, name, value):
        self.properties[name] = value

    def get(self, name):
        return self.properties.get(name, -1.0)

    def isOpened(self):
        return self.plugged_in

    def grab(self):
        time.sleep(0.001)
        return self.plugged_in

    def retrieve(self):
        image = RED.copy()
        if self.jumps and self.properties[cv2.CAP_PROP_AUTOFOCUS]:
            image[::2] = 0
        return True, image

    def release(self):
        pass


@pytest.mark.parametrize("jumps", [False, True])
def test_a_usb_camera_locks_its_focus_if_it_can_and_survives_unplugging(monkeypatch, impatient, jumps):
    webcam = Webcam(jumps)
    monkeypatch.setattr(cv2, "VideoCapture", lambda *_: webcam)
    monkeypatch.setattr(usb, "_FPS", 10_000)
    monkeypatch.setattr(usb.Path, "exists", lambda *_, **__: True)
    with closing(open_camera("1")) as camera:
        frame = until(lambda: camera.read(1))
        assert webcam.properties[cv2.CAP_PROP_AUTOFOCUS] == jumps
        assert jumps or is_red(frame)
        webcam.plugged_in = False
        assert "plugged" in until(lambda: camera.trouble)
        webcam.plugged_in = True
        until(lambda: camera.trouble is None)


def test_a_stream_is_red_and_is_reconnected_when_it_drops(impatient):
    jpeg, working = cv2.imencode(".jpg", RED)[1].tobytes(), threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if working.is_set() else 401)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            with suppress(OSError):
                while working.is_set():
                    self.wfile.write(b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(jpeg))
                    self.wfile.write(jpeg + b"\r\n")
                    time.sleep(0.005)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        with closing(open_camera(f"http://me:secret@127.0.0.1:{server.server_port}/video")) as camera:
            for _ in range(2):
                until(lambda: "password" in (camera.trouble or ""))
                assert "secret" not in camera.trouble
                working.set()
                until(lambda: camera.trouble is None)
                assert is_red(until(lambda: camera.read(1)))
                working.clear()
        server.shutdown()


def test_a_stream_that_never_answers_is_reported(monkeypatch):
    monkeypatch.setattr(live, "Timeouts", lambda: QUICK)
    with (
        socket.create_server(("127.0.0.1", 0)) as silent,
        closing(open_camera(f"rtsp://127.0.0.1:{silent.getsockname()[1]}/")) as camera,
    ):
        assert camera.read(0.01) is None
        assert until(lambda: camera.trouble)
