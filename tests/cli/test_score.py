import json
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from simulator.film import write_film
from simulator.marking import mark_game
from tests.capture import films
from tests.capture.sample_clip import assert_called_right, cut
from tests.conftest import SAMPLE
from tests.session.test_session import VENUE, midgame
from tiddlycam.cli import main
from tiddlycam.model.settings import Settings
from tiddlycam.record.formats.report import match_report
from tiddlycam.record.library.matches import Library
from tiddlycam.record.match.fold import read_match
from tiddlycam.record.video.segments import VideoWriter, segments
from tiddlycam.session.score_recording import score_recording


@pytest.fixture
def score(monkeypatch, capsys):
    def score(*arguments):
        """A message given to `sys.exit` is what Python prints, with a status of 1."""
        monkeypatch.setattr(sys, "argv", ["tiddlycam", "score", *map(str, arguments)])
        ending = None
        try:
            main()
        except SystemExit as stopped:
            ending = stopped.code
        stdout, stderr = capsys.readouterr()
        return SimpleNamespace(ending=ending, stdout=stdout, stderr=stderr)

    return score


def assert_refused(done, cause):
    assert cause in done.ending.lower()
    assert len(done.ending.splitlines()) == 1
    assert (done.stdout, done.stderr, Library().ids()) == ("", "", [])


@pytest.mark.slow
def test_the_sample_game_is_called_right(scored_home):
    library = Library(scored_home)
    with library.open(library.ids()[0]) as log:
        report = match_report(read_match(log))
    marks = mark_game(json.loads(SAMPLE.with_suffix(".json").read_text()), report)
    assert marks.result
    assert min(marks.right, marks.told) >= marks.shots - 1
    assert marks.questions <= 1


@pytest.mark.slow
def test_a_recording_that_stops_early_gives_the_game_so_far(score, tmp_path):
    write_film(midgame().finish(), VENUE, clip := tmp_path / "clip.mp4")
    printed = score(clip, "--time-limit", "5:00").stdout
    assert "Blue squops green. Green to play. 5:00 left." in printed
    assert "not finished" in printed
    [game] = json.loads(score(clip, "--json").stdout)["games"]
    assert (len(game["shots"]), game["result"]) == (1, None)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "does not exist"), (b"", "empty"), (b"start red\n" * 50, "video"), (SAMPLE.read_bytes()[:40], "no video")],
    ids=["missing", "empty", "text", "cut off"],
)
def test_a_file_that_is_no_recording_is_refused(score, tmp_path, content, cause):
    if content is not None:
        (tmp_path / "game.mp4").write_bytes(content)
    assert_refused(score(tmp_path / "game.mp4"), cause)


def test_a_recording_with_no_mat_is_refused(score, tmp_path):
    writer = VideoWriter(tmp_path)
    for n in range(3):
        writer.add(n / 2, np.full((540, 960, 3), 90, np.uint8))
    writer.close()
    assert_refused(score(segments(tmp_path)[0].path), "mat")


def test_a_time_limit_must_be_minutes_and_seconds(score):
    assert_refused(score(SAMPLE, "--time-limit", "20:75"), "22:30")


@pytest.mark.slow
@films.needs_ffmpeg
def test_scoring_that_was_stopped_carries_on_to_the_same_calls(tmp_path):
    """The file is an action camera's two chapters, given the wrong way round."""
    parts = [cut(tmp_path / "GH020007.MP4", 9, after=8), cut(tmp_path / "GH010007.MP4", 8)]

    def stop(share):
        if share > 0.75:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        score_recording(parts, Library(), Settings(), stop)
    shares = []
    match = score_recording(parts, Library(), Settings(), shares.append)
    assert (shares[0] > 0.1, Library().ids()) == (True, [match])
    with Library().open(match) as log:
        assert_called_right(match_report(read_match(log)), 17)
