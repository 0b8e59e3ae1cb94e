import base64
from datetime import datetime
from urllib.parse import unquote

import numpy as np
import pytest

from tests.record.matches import AWKWARD_NAMES, SQUOP, saved
from tests.waiting import until
from tests.web.stand_in import JPEG, PLACES
from tiddlycam.record.library.in_play import IN_PLAY, sole_table
from tiddlycam.record.match.log import FILE
from tiddlycam.rules import Colour, read_transcripts
from tiddlycam.web import videos
from tiddlycam.web.routes import matches


@pytest.fixture
def path(library):
    return f"/api/matches/{saved(library, *SQUOP, names=AWKWARD_NAMES)}"


def correct(client, path, view, **fields):
    return client.post(f"{path}/commands", json={"seen": view["head"], **fields})


def test_matches_are_listed_newest_first_by_day_and_player_a_page_at_a_time(reviewer, library, monkeypatch):
    monkeypatch.setattr(matches, "MATCHES_A_PAGE", 2)
    ids = [
        saved(library, *SQUOP, began=datetime(2031, 3, day, 20), names={Colour.BLUE: name})
        for day, name in ((1, "Zoë"), (1, "Sam"), (2, "Zoë"))
    ]
    saved(library)

    def listed(**query):
        return [match["id"] for match in reviewer.get("/api/matches", params=query).json()["matches"]]

    assert listed() + listed(skip=2) == ids[::-1]
    assert listed(player="Zoë") == [ids[2], ids[0]]
    assert listed(player="Zoë", day="2031-03-01") == [ids[0]]
    assert reviewer.get("/api/matches").json()["players"] == ["Sam", "Zoë"]
    assert "day" in reviewer.get("/api/matches?day=yesterday").json()["error"]


def test_a_correction_is_worked_through_flagged_kept_in_the_history_and_undone(reviewer, path):
    first = reviewer.get(path).json()
    pot = first["game"]["steps"][3]
    assert correct(reviewer, path, first, do="change-move", slot=pot["slot"], line="red: R3 flat").status_code == 200
    second = reviewer.get(path).json()
    changed, extra_shot = second["game"]["steps"][3:5]
    assert [view["game"]["steps"][-1]["state"]["tiddlies"]["red"] for view in (first, second)] == [4, 2]
    assert [(each["line"], each["stands"]) for each in changed["versions"]] == [
        ("red: R3 pot", False),
        ("red: R3 flat", True),
    ]
    assert "yellow's turn" in extra_shot["misfit"]
    [ruling] = second["rulings"]
    assert ruling["text"] == "Changed “red: R3 pot” to “red: R3 flat”"
    correct(reviewer, path, second, do="undo", seq=ruling["seq"])
    assert reviewer.get(path).json()["game"]["steps"][-1] == first["game"]["steps"][-1]


def test_the_second_of_two_people_correcting_at_once_is_told(reviewer, path):
    view = reviewer.get(path).json()
    slot = view["game"]["steps"][2]["slot"]
    correct(reviewer, path, view, do="change-move", slot=slot, line="green: G1 flat")
    late = correct(reviewer, path, view, do="delete-move", slot=slot)
    assert late.status_code == 409
    assert reviewer.get(path).json()["game"]["steps"][2]["line"] == "green: G1 flat"


def test_a_saved_match_takes_only_corrections(reviewer, path):
    assert "in play" in correct(reviewer, path, reviewer.get(path).json(), do="pass-shot").json()["error"]


def test_a_link_to_a_move_finds_its_game(watcher, table):
    table.sees(*SQUOP)
    slot = table.sees("start red", "red: R1 flat", game=2)
    table.sees("start green", game=3)
    path = f"/api/matches/{table.log.id}"
    assert [watcher.get(path + query).json()["game"]["number"] for query in (f"?move={slot}", "?game=1", "")] == [
        2,
        1,
        3,
    ]


def test_evidence_has_the_pictures_the_rims_and_the_overlap(watcher, table):
    table.sees(*SQUOP[:2], places={"B1": PLACES["B1"]})
    evidence = watcher.get(f"/api/matches/{table.log.id}/evidence/{table.asks()}").json()
    [picture] = evidence["pictures"]
    assert base64.b64decode(picture["after"]["jpeg"]) == JPEG
    assert [[rim["wink"] for rim in picture[when]["rims"]] for when in ("before", "after")] == [["B1"], ["B1", "G1"]]
    lens, rim = table.status.table.layout.lens, np.array(picture["after"]["rims"][1]["points"])
    assert rim.mean(0) - 0.5 + (157, 61) == pytest.approx(lens.to_px(PLACES["G1"], 1.5), abs=0.01)
    assert np.ptp(rim, axis=0) == pytest.approx(22 * lens.px_per_mm(), rel=0.01)
    left, top, width, height = picture["close_up"]
    assert rim.mean(0) == pytest.approx((left + width / 2, top + height / 2), abs=1)
    assert evidence["measures"] == [{"upper": "G1", "lower": "B1", "gap_mm": -0.08, "sigma_mm": 0.15}]


def test_players_have_figures_and_head_to_heads(reviewer, path):
    players = {player["name"]: player for player in reviewer.get("/api/players").json()["players"]}
    assert players["=1+1"]["squops_made"] == players["<b>Zoë</b>"]["squops_suffered"] == 1
    assert {each["name"] for each in players["=1+1"]["against"]} == {"<b>Zoë</b>", "O'Neill; --"}


def test_a_downloaded_transcript_replays_to_the_same_result_and_leaves_nothing_behind(reviewer, path, library):
    answer = reviewer.get(f"{path}/exports/winks")
    assert str(read_transcripts(answer.text)[0].game.result) == reviewer.get(path).json()["game"]["result"]["text"]
    name = unquote(answer.headers["content-disposition"]).partition("''")[2]
    assert "Zoë" in name
    assert not set(name) & set("<>/;'\\")
    assert not list(library.root.glob(".scratch-*"))


def test_the_score_sheet_opens_as_a_page_that_can_run_nothing(reviewer, path):
    answer = reviewer.get(f"{path}/exports/html")
    assert answer.headers["content-disposition"].startswith("inline")
    assert answer.headers["content-security-policy"].startswith("default-src 'none'")


@pytest.mark.parametrize("form", ["mp4", "exe", "..%2Fkey.json"])
def test_other_forms_are_not_found(reviewer, path, form):
    assert reviewer.get(f"{path}/exports/{form}").status_code == 404


def test_a_whole_day_downloads(reviewer, path):
    assert len(reviewer.get("/api/days/2031-03-14.csv").text.splitlines()) == 2
    assert "No game" in reviewer.get("/api/days/2031-03-15.csv").json()["error"]


@pytest.mark.parametrize("match", ["000009-abcdef", "%2e%2e", "%00", "x" * 500])
def test_a_match_that_is_not_there_is_not_found(reviewer, path, library, match):
    for answer in (reviewer.get(f"/api/matches/{match}"), reviewer.delete(f"/api/matches/{match}")):
        assert answer.status_code == 404
        assert str(library.root) not in answer.text
    assert len(library.ids()) == 1


def test_a_cut_off_match_does_not_stop_the_list(reviewer, library, path):
    file = library.folder(saved(library, *SQUOP)) / FILE
    file.write_bytes(file.read_bytes()[:5000])
    assert path.rpartition("/")[2] in [match["id"] for match in reviewer.get("/api/matches").json()["matches"]]


def test_a_match_with_no_video_says_so(reviewer, path):
    assert reviewer.get(f"{path}/video").json() == {"preparing": False, "address": None, "missing": []}


def test_a_wink_that_went_off_is_drawn_where_it_was_put_back(watcher, table):
    table.sees("start blue", "blue: B1 off", places={"G1": (5.0, 5.0)})
    table.sees("green: G1 flat", places={"B1": (0.0, 430.0), "G1": (90.0, 9.0)})
    off = watcher.get(f"/api/matches/{table.log.id}").json()["game"]["steps"][1]
    assert off["position"]["places"] == {"B1": [0, 430], "G1": [5, 5]}


def test_a_player_keeps_its_copy_of_the_video_while_a_more_seekable_one_is_made(reviewer, path, tmp_path, monkeypatch):
    original, copy = tmp_path / "original.mp4", tmp_path / "copy.mp4"
    original.write_bytes(b"the original")
    monkeypatch.setattr(videos, "clips", lambda log: [original])
    monkeypatch.setattr(
        videos, "playable", lambda log, make=True: copy.write_bytes(b"a copy") and copy if make else original
    )
    first = reviewer.get(f"{path}/video").json()["address"]
    assert not copy.exists()
    until(lambda: not reviewer.get(f"{path}/video?seekable=true").json()["preparing"])
    assert reviewer.get(reviewer.get(f"{path}/video").json()["address"]).content == b"a copy"
    assert reviewer.get(first, headers={"Range": "bytes=4-11"}).content == b"original"


def test_a_match_that_another_program_is_refereeing_can_only_be_looked_at(reviewer, library, path):
    [match] = library.ids()
    (library.folder(match) / IN_PLAY).touch()
    with sole_table(library):
        view = reviewer.get(path).json()
        for answer in (correct(reviewer, path, view, do="undo"), reviewer.delete(path)):
            assert (answer.status_code, "in play" in answer.text) == (400, True)
        assert reviewer.get(path).json() == view
        assert reviewer.delete(f"/api/matches/{saved(library, *SQUOP)}").status_code == 204
    assert reviewer.delete(path).status_code == 204
