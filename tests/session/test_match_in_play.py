import time
from datetime import timedelta

import pytest

from tests.record.matches import SQUOP, call, saved
from tiddlycam.model.entries import Filmed, Kind
from tiddlycam.record.formats import match_file
from tiddlycam.record.library.matches import Library
from tiddlycam.record.match.fold import read_match
from tiddlycam.record.match.log import FILE
from tiddlycam.rules import Colour
from tiddlycam.session import match_in_play


@pytest.fixture
def library(tmp_path):
    return Library(tmp_path / "home")


def switch_on(library):
    return match_in_play.open_match(library, lambda settings: settings)[0]


def bring_in(library, tmp_path):
    other = Library(tmp_path / "other")
    with other.open(saved(other, *SQUOP, names={Colour.BLUE: "Visitor"})) as log:
        match_file.save(log, tmp_path / "sent.tiddlycam", video=False)
    match_file.load(library, tmp_path / "sent.tiddlycam")


def test_a_game_cut_short_resumes_whatever_has_been_added_or_scored_since(library, tmp_path, monkeypatch):
    monkeypatch.setattr(match_in_play, "_LOOKED_AT", 1)
    with switch_on(library) as interrupted:
        call(interrupted, *SQUOP[:3])
    bring_in(library, tmp_path)
    for _ in range(2):
        with library.open(saved(library, *SQUOP)) as scored:
            scored.append(Kind.OBSERVATION, 0, Filmed("recording-1.mp4", 0, 1))
    with switch_on(library) as log:
        assert log.id == interrupted.id


def test_a_new_match_does_not_take_its_names_from_another_table(library, tmp_path):
    bring_in(library, tmp_path)
    with switch_on(library) as log:
        assert read_match(log).settings.names == {}


def test_a_live_match_whose_log_was_zeroed_is_not_cleared_away_as_empty(library):
    with switch_on(library) as log:
        call(log, *SQUOP[:3])
    (log.folder / FILE).write_bytes(bytes(8192))
    match_in_play.close_match(library, switch_on(library), 0)
    assert (log.folder / "damaged-1.db").exists()


def test_setting_a_pi_s_date_moves_the_matches_begun_since_it_woke(library, monkeypatch):
    older = library.create()
    dates = match_in_play.DateKeeper(library)
    with older, switch_on(library) as log:
        began, wall_clock = log.began, time.time
        monkeypatch.setattr(time, "time", lambda: wall_clock() + 9 * 24 * 3600)
        dates.follow()
        dates.follow()
        assert abs(log.began - began - timedelta(days=9)) <= timedelta(seconds=1)
        assert older.began == older.created
