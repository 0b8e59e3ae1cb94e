import json
import math

import cv2
import pytest

from tests.vision.piles.tables import shot, table
from tiddlycam.cli.detect import detect
from tiddlycam.model.errors import Refusal
from tiddlycam.record.formats import table_file

WINKS = {"G1": (100, 0), "B3": (110, 5), "R3": (-100, 0), "Y3": (-115.85, 0)}  # red and yellow barely overlap


@pytest.fixture
def files(tmp_path):
    (tmp_path / "a.jpg").write_bytes(shot(WINKS, potted=["Y1"]).jpeg)
    table_file.save(table(), tmp_path / "table.json")
    return tmp_path / "a.jpg", tmp_path / "table.json"


def test_json(files, capsys):
    detect(*files, as_json=True)
    document = json.loads(capsys.readouterr().out)
    winks = {wink["id"]: wink for wink in document["winks"]}
    assert list(winks) == ["B3", "G1", "R3", "Y3"]
    assert (winks["B3"]["on"], winks["G1"]["on"], winks["G1"]["size"]) == (["G1"], [], "large")
    assert all(math.dist(true["px"], winks[true["id"]]["px"]) < 1 for true in shot(WINKS).truth["winks"])
    assert [sorted(pair) for pair in document["unsure"]] == [["R3", "Y3"]]
    assert len(document["mat"]["corners_px"]) == 4
    assert math.hypot(*document["pot"]["mm"]) < 2


def test_plain_words_and_a_picture(files, tmp_path, capsys):
    detect(*files, annotate=tmp_path / "out.PNG")
    words = capsys.readouterr().out
    assert "Blue B3 is on green G1." in words
    assert "too close to call" in words
    assert "Yellow can be seen in the pot." in words
    drawn = cv2.imread(str(tmp_path / "out.PNG"))
    assert ((drawn[..., 1] < 40) & (drawn[..., ::2].min(2) > 215)).sum() > 50  # the doubtful pair, in magenta


def test_a_close_up_has_no_millimetres(files, tmp_path, capsys):
    x, y = table().layout.lens.to_px((105, 0)).astype(int)
    cv2.imwrite(str(tmp_path / "near.png"), cv2.imread(str(files[0]))[y - 60 : y + 60, x - 60 : x + 60])
    detect(tmp_path / "near.png", close_up=True, as_json=True)
    document = json.loads(capsys.readouterr().out)
    assert document["mat"] is document["pot"] is None
    assert [(w["colour"], w["mm"], w["on"]) for w in document["winks"]] == [("blue", None, ["G1"]), ("green", None, [])]


@pytest.mark.parametrize(
    ("name", "words"), [("a.jpg", "overwrite"), ("out.mp4", "none of those"), ("missing/out.png", "cannot be saved")]
)
def test_an_annotation_that_cannot_be_written(files, tmp_path, name, words):
    before = files[0].read_bytes()
    with pytest.raises(Refusal, match=words):
        detect(*files, annotate=tmp_path / name)
    assert files[0].read_bytes() == before


def test_a_close_up_takes_no_calibration(files):
    with pytest.raises(Refusal, match="not both"):
        detect(*files, close_up=True)
