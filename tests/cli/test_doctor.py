import pytest

from tests.vision.layout.scenes import STILLS
from tiddlycam.cli.doctor import doctor
from tiddlycam.model.errors import Refusal


def verdicts(capsys):
    rows = (line.split() for line in capsys.readouterr().out.splitlines() if line.startswith(("ok", "CHANGE")))
    return {row[1]: row[0] for row in rows}


def test_a_video_is_checked_for_everything(capsys, monkeypatch, tmp_path):
    monkeypatch.setenv("TIDDLYCAM_HOME", str(tmp_path))
    doctor(str(STILLS.parent / "game.mp4"))
    found = verdicts(capsys)
    assert {found[topic] for topic in ("resolution", "height", "angle", "focus", "darkness", "flicker")} == {"ok"}
    assert {"sound", "disk", "speed"} <= set(found)


def test_with_no_camera_the_rest_is_still_checked(capsys, monkeypatch, tmp_path):
    def no_camera(source):
        raise Refusal("No camera was found.")

    (tmp_path / "file").touch()
    monkeypatch.setenv("TIDDLYCAM_HOME", str(tmp_path / "file"))
    monkeypatch.setattr("tiddlycam.capture.snapshot.take_sample", no_camera)
    monkeypatch.setattr("tiddlycam.announce.speaker.find_speaker", lambda: None)
    doctor()
    found = verdicts(capsys)
    assert found["camera"] == found["disk"] == found["sound"] == "CHANGE"


def test_a_missing_picture_is_bad_input(tmp_path):
    with pytest.raises(Refusal, match="absent"):
        doctor(str(tmp_path / "absent.jpg"))
