import csv
import errno
import html
import json
import os
from datetime import date, datetime

import av
import pytest

from tests.record.matches import AWKWARD_NAMES, SQUOP, call, new_log, sample_match, saved
from tiddlycam.annotate.exports import FORMS, export, export_day, file_name
from tiddlycam.annotate.safe_text import file_stem
from tiddlycam.model.commands import ChangeMove, InsertMove, MoveBell
from tiddlycam.model.entries import Filmed, Kind
from tiddlycam.model.errors import Refusal
from tiddlycam.record.formats import transcript_file
from tiddlycam.record.formats.report import match_report
from tiddlycam.record.library.catalogue import catalogue
from tiddlycam.record.library.matches import Library
from tiddlycam.record.match.fold import read_match
from tiddlycam.rules import Colour, Rules
from tiddlycam.session.rulings import rule


@pytest.fixture
def library(tmp_path):
    return Library(tmp_path / "home")


@pytest.fixture
def log(library):
    with new_log(library, names=AWKWARD_NAMES) as log:
        call(log, *SQUOP)
        yield log


def text(log, suffix, **options):
    export(log, log.folder / f"out{suffix}", **options)
    return (log.folder / f"out{suffix}").read_text(encoding="utf-8-sig")


def test_the_transcript_of_a_corrected_match_replays_to_the_same_results(log):
    rule(log, ChangeMove(read_match(log).games[0].steps[1].slot, "blue: B1 pot"))
    call(log, "start red", "red: R1 pot", game=2)
    text(log, ".winks")
    replayed = transcript_file.load(log.folder / "out.winks")
    assert [each.game for each in replayed] == [each.game for each in read_match(log).games]


def test_json_is_the_report(log):
    assert json.loads(text(log, ".JSON"))["games"][0]["result"]["text"] == "4–3"


def test_csv_has_a_row_a_shot_and_formulas_stay_text(log):
    rows = list(csv.DictReader(text(log, ".csv").splitlines()))
    assert [row["player"] for row in rows[:3]] == ["<b>Zoë</b>", "'=1+1", "O'Neill; --"]
    assert [(row["potted"], row["off"], row["red tiddlies"]) for row in rows[2:4]] == [("R3", "", "3"), ("", "R4", "4")]
    assert [row["score"] for row in rows] == ["", "", "", "", "4–3"]


def test_a_days_csv_has_a_row_for_each_game_of_that_day(log, library, tmp_path):
    saved(library, *SQUOP, began=datetime(2031, 3, 15))
    saved(library, "start red", names={Colour.BLUE: "\t@x", Colour.GREEN: "＝2\n,=3"})
    export_day(library, date(2031, 3, 14), tmp_path / "day.csv")
    rows = list(csv.DictReader((tmp_path / "day.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [(row["match"], row["blue"], row["green"], row["blue-red points"]) for row in rows] == [
        ("1", "<b>Zoë</b>", "'=1+1", "4.0"),
        ("3", "'@x", "'＝2 ,=3", ""),
    ]
    with pytest.raises(Refusal, match="No game was played"):
        export_day(library, date(2031, 1, 1), tmp_path / "day.csv")


def test_names_stay_text_on_the_score_sheet(log):
    sheet = text(log, ".html")
    assert "<b>Zo" not in sheet
    assert all(html.escape(name) in sheet for name in AWKWARD_NAMES.values())
    assert "Blue and red win 4–3." in sheet


def test_the_score_sheet_keeps_raw_points_beside_handicapped_ones(library):
    with new_log(library, names={Colour.BLUE: "A", Colour.GREEN: "B"}, handicaps={"A": 2.5}) as log:
        call(log, *SQUOP)
        assert "<th>A</th><td>4</td><td>2¾</td>" in text(log, ".html")


@pytest.mark.parametrize("suffix", [".srt", ".vtt"])
def test_subtitles_are_timed_for_each_cut_and_names_are_not_markup(log, suffix):
    def starts(**options):
        written = text(log, suffix, **options)
        with av.open(str(log.folder / f"out{suffix}")) as container:
            found = [float(packet.pts * packet.time_base) for packet in container.demux() if packet.size]
        assert written.count("-->") == len(found)
        return found

    assert starts() == [10, 20, 30, 40, 50, 60, 70]
    assert "Zoë" in text(log, suffix)
    assert "<" not in text(log, suffix)
    assert starts(waiting=False) == [2.5, 7, 11.5, 16, 20.5, 25]
    assert starts(slot=read_match(log).games[0].steps[2].slot) == [5]


def test_file_names_are_safe_everywhere(log):
    assert file_name(log, ".mp4") == "2031-03-14-b-Zoë-b-ONeill-v-1-1-Łukasz-an8-1.mp4"
    assert file_name(log, ".case") == "2031-03-14-match-1.case"
    assert file_stem('../..\\"CON":\r\n\u202eZoe\u0308') == "CON-Zoë"
    assert len(file_stem("李" * 240).encode()) <= 100


@pytest.mark.parametrize("suffix", [suffix for suffix in FORMS if suffix != ".case"])
def test_a_match_with_no_game_can_be_exported(library, tmp_path, suffix):
    with library.create() as log:
        export(log, tmp_path / f"out{suffix}")
    assert (tmp_path / f"out{suffix}").exists()


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("out.doc", {}, "must end in one of"),
        ("missing/out.csv", {}, "folder does not exist"),
        ("out.csv", {"waiting": False}, "Only video and subtitles"),
        ("out.mp4", {"video": False}, "Only a match file"),
        ("out.mp4", {"slot": 999}, "no longer in the match"),
        ("game.mp4", {}, "own recording"),
    ],
)
def test_a_bad_request_is_refused(log, tmp_path, name, options, words):
    (tmp_path / "game.mp4").write_bytes(b"precious")
    log.append(Kind.OBSERVATION, 0, Filmed(str(tmp_path / "game.mp4"), 0, 1))
    with pytest.raises(Refusal, match=words):
        export(log, tmp_path / name, **options)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["game.mp4", "home"]


def test_a_full_disk_leaves_the_earlier_file_as_it_was(log, tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    (tmp_path / "out.csv").write_text("earlier")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(Refusal, match="the disk is full"):
        export(log, tmp_path / "out.csv")
    assert [path.read_text() for path in tmp_path.iterdir() if path.is_file()] == ["earlier"]


@pytest.mark.parametrize("ending", ["end", "bell"])
def test_the_spreadsheet_card_and_report_count_the_same_shots_when_a_game_is_ended_early(tmp_path, ending):
    library = Library(tmp_path / "home")
    with library.open(sample_match(library, rules=Rules.FAMILY if ending == "bell" else Rules.TOURNAMENT)) as log:
        third = read_match(log).games[0].shots[2].slot
        rule(log, InsertMove(third, "end") if ending == "end" else MoveBell(third))
        export(log, tmp_path / "out.csv")
        record = read_match(log)
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert len(rows) == catalogue(library)[0].games[0].shots == len(match_report(record)["games"][0]["shots"]) == 3
    assert rows[-1]["score"] == str(record.games[0].game.result)
