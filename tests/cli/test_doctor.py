import os
import socket
import subprocess
import sys
import zipfile

import pytest

from tests.vision.layout.scenes import STILLS
from tiddlycam.cli.doctor import doctor
from tiddlycam.model.errors import Refusal
from tiddlycam.record.formats import setup_report


def verdicts(capsys):
    rows = (line.split() for line in capsys.readouterr().out.splitlines() if line.startswith(("ok", "CHANGE")))
    return {row[1]: row[0] for row in rows}


@pytest.mark.slow
def test_a_video_is_checked_for_everything_and_its_report_names_nothing_private(capsys, monkeypatch, tmp_path):
    monkeypatch.setenv("TIDDLYCAM_HOME", str(tmp_path))
    doctor(str(STILLS.parent / "game.mp4"), report=tmp_path / "report.zip")
    found = verdicts(capsys)
    assert {found[topic] for topic in ("resolution", "height", "angle", "focus", "darkness", "flicker")} == {"ok"}
    assert {"sound", "disk", "speed"} <= set(found)
    report, _ = setup_report.load(tmp_path / "report.zip")
    assert (len(report.stills), report.clip[-1].t) == (6, pytest.approx(3, abs=0.11))
    about = zipfile.ZipFile(tmp_path / "report.zip").read("about.json").decode()
    assert not [each for each in (str(tmp_path), "game.mp4", f'"{socket.gethostname()}"') if each in about]


def test_with_no_camera_the_rest_is_still_checked(capsys, monkeypatch, tmp_path):
    def no_camera(source):
        raise Refusal("No camera was found.")

    (tmp_path / "file").touch()
    monkeypatch.setenv("TIDDLYCAM_HOME", str(tmp_path / "file"))
    monkeypatch.setattr("tiddlycam.capture.snapshot.take_sample", no_camera)
    monkeypatch.setattr("tiddlycam.announce.text_to_speech.find_speaker", lambda: None)
    doctor()
    found = verdicts(capsys)
    assert found["camera"] == found["disk"] == found["sound"] == "CHANGE"


def test_a_missing_picture_is_bad_input(tmp_path):
    with pytest.raises(Refusal, match="absent"):
        doctor(str(tmp_path / "absent.jpg"))


def test_opencv_is_told_how_to_open_a_slow_webcam_before_it_is_imported():
    script = (
        "import os, sys, tiddlycam.cli.app as app\n"
        "app.run = lambda _: print('cv2' in sys.modules, os.environ['OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS'])\n"
        "sys.modules['tiddlycam.cli'].main()"
    )
    environment = {name: value for name, value in os.environ.items() if "MSMF" not in name}
    assert subprocess.check_output([sys.executable, "-c", script], env=environment, text=True).split() == ["False", "0"]
