import json
from contextlib import ExitStack
from datetime import UTC, datetime

import cv2
import httpx
import numpy as np
import pytest

from tests.record.matches import SQUOP
from tests.waiting import until
from tiddlycam.model import commands
from tiddlycam.model.settings import Settings
from tiddlycam.record.formats.report import match_report
from tiddlycam.rules import Colour
from tiddlycam.web import feed


def send(client, table, **fields):
    return client.post(f"/api/matches/{table.log.id}/commands", json={"seen": table.status.record.head, **fields})


def boards(response):
    lines = response.iter_lines()
    return (json.loads(next(lines).removeprefix("data: ")) for line in lines if line == "event: board")


def test_the_report_is_the_score_commands_document(watcher, table):
    table.sees(*SQUOP[:4])
    assert watcher.get("/api/report").json() == json.loads(json.dumps(match_report(table.status.record)))


def test_review_has_no_table(reviewer):
    assert reviewer.get("/api/report").status_code == 404
    assert reviewer.get("/api/site").json()["in_play"] is None


def test_the_board_has_the_turn_the_piles_and_the_points_if_it_ended_now(watcher, table):
    table.sees(*SQUOP[:4])
    board = watcher.get("/api/live").json()["board"]
    assert board["game"]["turn"] == "red"
    assert board["game"]["tiddlies"] == {"blue": 0, "green": 1, "red": 3, "yellow": 0}
    assert board["game"]["standing"]["points"] == {"blue-red": "4½", "green-yellow": "2½"}
    assert board["position"]["squops"] == [["G1", "B1"]]
    assert board["clock"] == {"limit": 1200, "rings": True, "played": 0, "since": 10}


def test_a_hidden_score_is_not_sent_until_the_game_is_over(watcher, table):
    table.submit(commands.Configure(Settings(hide_score=True)))
    table.sees(*SQUOP[:4])
    game = watcher.get("/api/live").json()["board"]["game"]
    assert game["tiddlies"] is game["standing"] is None
    assert watcher.get(f"/api/matches/{table.log.id}").json()["game"]["steps"][-1]["state"]["tiddlies"] is None
    table.sees("end")
    assert watcher.get("/api/live").json()["board"]["game"]["standing"]["text"] == "4½–2½"


def test_twenty_screens_are_pushed_one_message_built_once(live_app, live_address, table, monkeypatch):
    built, build = [], feed.scoreboard_view
    monkeypatch.setattr(feed, "scoreboard_view", lambda *given: built.append(given) or build(*given))
    monkeypatch.setattr(feed, "MOST_SCREENS", 20)
    table.submit(commands.Configure(Settings(voice="silent")))
    with httpx.Client(base_url=live_address, timeout=30, trust_env=False) as client, ExitStack() as streams:
        screens = [boards(streams.enter_context(client.stream("GET", "/api/live/events"))) for _ in range(20)]
        assert {next(screen)["phase"] for screen in screens} == {"ready"}
        table.sees("start blue", "blue: B1 flat")
        assert {next(screen)["game"]["turn"] for screen in screens} == {"green"}
        assert client.get("/api/live/events").status_code == 429
    assert len(built) == 2
    until(lambda: not live_app.state.site.table.feed.is_full())


@pytest.mark.parametrize(
    ("fields", "command"),
    [
        ({"do": "pass-shot"}, commands.PassShot()),
        ({"do": "set-clock", "running": False}, commands.SetClock(False)),
        ({"do": "undo"}, commands.Undo()),
        ({"do": "nominate", "colour": "red"}, commands.Nominate(Colour.RED)),
        ({"do": "declare", "line": "turn red"}, commands.Declare("turn red")),
        ({"do": "new-match"}, commands.NewMatch()),
        (
            {"do": "recalibrate", "corners_px": [[0, 0], [9.5, 0], [9, 9], [0, 9]]},
            commands.Recalibrate(((0, 0), (9.5, 0), (9, 9), (0, 9))),
        ),
        (
            {"do": "configure", "settings": {"names": {"red": "Zoë"}, "players": 4}},
            commands.Configure(Settings(names={Colour.RED: "Zoë"}, players=4)),
        ),
    ],
)
def test_commands_for_the_match_in_play_go_to_the_table(player, table, fields, command):
    table.sees(*SQUOP[:3])
    assert send(player, table, **fields).json()["head"] == table.status.record.head
    assert table.commands == [command]


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"", 400, "JSON"),
        (b"[" * 10_000, 400, "JSON"),
        (b"\xff\xfe\x00", 400, "JSON"),
        (b'{"do": ["undo"], "seen": 0}', 400, "must be one of"),
        (b'{"do": "undo"}', 400, "seen"),
        (b'{"do": "undo", "seen": 99999999999999999999}', 400, "too big"),
        (b'{"do": "set-clock", "running": "no", "seen": 0}', 400, "running"),
        (b'{"do": "recalibrate", "corners_px": [[NaN, 0], [1, 0], [1, 1], [0, 1]], "seen": 0}', 400, "too big"),
        (b'{"do": "configure", "settings": {"games": 0}, "seen": 0}', 400, "from 1 to"),
        (b'{"do": "configure", "settings": {"names": {"red": "\\ud800"}}, "seen": 0}', 400, "request"),
        (b'{"do": "declare", "line": "blue: B9 pot", "seen": 0}', 400, "cannot be played"),
        (b'{"do": "declare", "line": "' + b"x" * 20_000 + b'"}', 413, "over the limit"),
    ],
)
def test_a_bad_command_is_refused_with_its_cause(player, table, body, status, cause):
    table.sees("start blue")
    answer = player.post(f"/api/matches/{table.log.id}/commands", content=body)
    assert answer.status_code == status
    assert cause in answer.json()["error"]
    assert not table.commands


def test_two_phones_passing_at_once_pass_once(player, table):
    table.sees(*SQUOP[:2])
    seen = table.status.record.head
    assert [send(player, table, do="pass-shot", seen=seen).status_code for _ in range(2)] == [200, 409]
    assert table.lines[2:] == ["green: pass"]


def test_the_match_in_play_cannot_be_deleted(player, table, library):
    assert "in play" in player.delete(f"/api/matches/{table.log.id}").json()["error"]
    assert library.ids() == [table.log.id]


def test_pure_red_reaches_the_page_as_red(watcher):
    answer = watcher.get("/api/live/view")
    blue, _, red = cv2.imdecode(np.frombuffer(answer.content, np.uint8), cv2.IMREAD_COLOR)[90, 160]
    assert red > 240 > 15 > blue
    assert answer.headers["full-size"] == "320x180"


def test_a_camera_with_no_picture_says_so(watcher, table):
    table.picture = None
    assert "no picture" in watcher.get("/api/live/view").json()["error"]


def test_the_pi_takes_its_orders(player, pi):
    for order in (
        {"do": "join", "ssid": "The Crown", "password": "last orders"},
        {"do": "set-date", "when": "2031-03-14T19:30:00.000Z"},
        {"do": "shut-down"},
    ):
        assert player.post("/api/appliance", json=order).status_code == 200
    when = datetime(2031, 3, 14, 19, 30, tzinfo=UTC)
    assert pi.orders == [("join", "The Crown", "last orders"), ("date", when), ("shut down",)]
    assert player.post("/api/appliance", json={"do": "set-date", "when": "2031-03-14T19:30"}).status_code == 400


def test_an_ordinary_computer_cannot_be_shut_down(reviewer):
    assert reviewer.post("/api/appliance", json={"do": "shut-down"}).status_code == 404
