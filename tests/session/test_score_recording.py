"""What is kept and said when scoring is stopped, or the recording is faulty. A stand-in plays a move each second."""

import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

from tests.capture import films
from tests.capture.films import H264, film
from tests.capture.test_damage import retimed, spoil
from tests.record.matches import SQUOP
from tiddlycam.annotate.exports import export
from tiddlycam.annotate.playable import playable
from tiddlycam.capture.recording import Recording
from tiddlycam.model.entries import Filmed, Kind, Noted, Played
from tiddlycam.model.errors import Refusal
from tiddlycam.model.settings import Settings
from tiddlycam.record.library.in_play import is_being_played
from tiddlycam.record.library.matches import Library
from tiddlycam.record.match.fold import read_match
from tiddlycam.record.video.footage import clips
from tiddlycam.session import score_recording as scoring

pytestmark = films.marks


class Metronome:
    def __init__(self, log):
        self.log, self.scorer, self._lines = log, self, list(enumerate(SQUOP))
        self.watcher = SimpleNamespace(table=True, trouble=None)

    @property
    def record(self):
        return read_match(self.log)

    def watch(self, frame):
        while self._lines and self._lines[0][0] <= frame.t:
            self.log.append(Kind.CALL, frame.t, Played(1, frame.t, self._lines.pop(0)[1]))

    def miss(self, since, until, why):
        self.log.append(Kind.CALL, until, Noted(1, since, why, "lost", until))

    def finish(self):
        pass


@pytest.fixture(autouse=True)
def stand_in(monkeypatch):
    monkeypatch.setattr(scoring, "Session", Metronome)
    monkeypatch.setattr(scoring, "_SMALL_PICTURE", 100)


@pytest.fixture(scope="module")
def frames(tmp_path_factory):
    path = tmp_path_factory.mktemp("film") / "a.mp4"
    tags = "-metadata creation_time=2024-03-25T12:00:00Z -sc_threshold 0"
    return film(path, f"{H264} -bf 0 -g 5 {tags}", range(40), rate=5).read_bytes()


@pytest.fixture
def video(frames, tmp_path):
    (tmp_path / "game.mp4").write_bytes(frames)
    return tmp_path / "game.mp4"


def score(video, progress=None, **options):
    return scoring.score_recording([video], Library(), Settings(), progress, **options)


def notes(match):
    with Library().open(match) as log:
        return [note.text for note in read_match(log).notes]


def test_a_match_is_filed_under_the_day_of_its_recording(video):
    with Library().open(score(video)) as log:
        assert (f"{log.began:%Y-%m}", read_match(log).notes) == ("2024-03", ())
        assert [path.name for path in log.folder.iterdir()] == ["match.db"]


@pytest.mark.parametrize(("stop", "keep"), [(KeyboardInterrupt, False), (Refusal("It was cancelled."), True)])
def test_scoring_that_is_stopped_says_where_and_keeps_its_video(video, stop, keep):
    def progress(share):
        if share > 0.45:
            raise stop

    with pytest.raises((KeyboardInterrupt, Refusal)):
        score(video, progress, keep=keep)
    [match] = Library().ids()
    assert [note[:31] for note in notes(match)] == ["Scoring stopped at 0:03 of 0:08"]
    with Library().open(match) as log:
        assert len(clips(log)) == 1


def test_after_a_power_cut_the_match_says_where_it_stopped_and_scoring_again_replaces_it(video):
    program = (
        "import os, sys, pathlib, tests.session.test_score_recording as here; here.scoring.Session = here.Metronome; "
        "here.score(pathlib.Path(sys.argv[1]), lambda share: share > 0.45 and os._exit(9))"
    )
    assert subprocess.run([sys.executable, "-c", program, video], check=False).returncode == 9
    [stopped] = Library().ids()
    assert notes(stopped) == notes(stopped) == [notes(stopped)[0]]
    assert "stopped at 0:03" in notes(stopped)[0]
    assert [score(video)] == Library().ids() != [stopped]


def test_a_match_cannot_be_changed_or_deleted_while_it_is_being_scored(video):
    def progress(share):
        if share == 0:
            [match] = Library().ids()
            assert (is_being_played(Library(), match), notes(match)) == (True, [])
            with pytest.raises(Refusal, match="being scored"):
                Library().delete(match)

    Library().delete(score(video, progress))


def unseen(match):
    with Library().open(match) as log:
        return [(note.at, note.until, note.text) for note in read_match(log).notes if note.kind == "lost"]


def test_damage_is_time_that_the_referee_could_not_see(video):
    [(since, until, why)] = unseen(score(spoil(video, 2.3, 3.8)))
    assert (1.5 < since < 2.3, 3.8 <= until <= 5, why) == (True, True, "The recording is damaged here.")


def test_a_gap_is_unseen_time_and_the_video_keeps_the_match_s_times(video):
    match = score(retimed(video, lambda n: 75 * (n >= 12)))
    assert unseen(match) == [(pytest.approx(2.2), pytest.approx(77.4), "The recording has a gap here.")]
    with Library().open(match) as log:
        assert Recording([playable(log)]).duration == pytest.approx(83, abs=0.3)


def test_a_match_that_was_stored_with_a_gap_left_out_is_shown_so(video):
    with Library().create() as log:
        log.append(Kind.OBSERVATION, 8, Filmed(str(retimed(video, lambda n: 75 * (n >= 12))), 0, 8))
        assert Recording([playable(log)]).duration == pytest.approx(8, abs=0.3)


def test_a_time_lapse_is_scored_and_shown_at_the_table_s_pace(video):
    with Library().open(score(video, speed=1.5)) as log:
        assert "1.5 times faster" in read_match(log).notes[0].text
        assert Recording([playable(log)]).duration == pytest.approx(12, abs=0.4)


def test_a_doubt_about_the_order_of_parts_makes_the_result_provisional(video):
    first = video.rename(video.with_name("game2.mp4"))
    match = scoring.score_recording([first, film(video.with_name("game1.mp4"))], Library(), Settings())
    with Library().open(match) as log:
        [game] = read_match(log).games
    assert [(note.kind, "names disagree" in note.text) for note in game.notes] == [("guess", True)]
    assert game.provisional


def test_a_video_that_a_phone_has_shrunk_is_blamed_with_the_cure(video, monkeypatch):
    monkeypatch.undo()
    with pytest.raises(Refusal, match=r"only 320x192.*Take Video.*to Files"):
        scoring.score_recording([video], Library(video.parent / "home"), Settings())


@pytest.mark.skipif(sys.platform != "linux", reason="other systems' file names are always text")
def test_a_name_that_is_not_text_is_stored_and_found_again(video):
    path = video.rename(video.with_name(os.fsdecode(b"Zo\xeb %41.mp4")))
    with Library().open(score(path)) as log:
        assert [clip.path for clip in clips(log)] == [path]
        export(log, video.with_name("sent.tiddlycam"))


def test_an_export_never_overwrites_the_recording_of_any_match(video, frames):
    first = score(video)
    (other := video.with_name("other.mp4")).write_bytes(frames)
    with Library().open(score(other)) as log, pytest.raises(Refusal, match=f"the recording of match {first}"):
        export(log, video)
    assert video.read_bytes() == frames
