import math
import time
from collections import deque

import pytest

from benchmarks.referee import TABLE
from simulator.film import write_film
from simulator.observer import EXACT, observations
from tests.referee.table import opened
from tests.session.tapping import DeadCamera
from tests.session.test_session import VENUE, midgame
from tests.waiting import until
from tiddlycam.capture.camera import open_camera
from tiddlycam.model.commands import Configure, Declare, GiveResult, NewMatch, PassShot
from tiddlycam.model.errors import Refusal
from tiddlycam.model.settings import Settings
from tiddlycam.record.formats.report import match_report
from tiddlycam.record.library.matches import Library
from tiddlycam.record.match.fold import read_match
from tiddlycam.record.video.segments import segments
from tiddlycam.rules import Colour
from tiddlycam.session.live import LiveTable
from tiddlycam.session.rulings import rule
from tiddlycam.session.score_recording import score_recording
from tiddlycam.session.session import Session


@pytest.fixture
def tables():
    opened = []

    def open_table(camera, **options):
        opened.append(LiveTable(camera, Library(), **options))
        return opened[-1]

    yield open_table
    for table in opened:
        table.close()


def test_the_clock_rings_the_bell_while_the_camera_is_dead(tables):
    camera = DeadCamera()
    table = tables(camera)
    for line in ("start blue", "blue: B1 flat"):
        table.submit(Declare(line))
    assert table.status.troubles == (camera.trouble,)
    camera.t = 1201
    assert until(lambda: table.status.record.games[0].game.round == 0)


def test_an_interrupted_game_is_resumed_with_its_clock_stopped(tables):
    camera = DeadCamera()
    first = tables(camera)
    for line in ("start blue", "blue: B1 flat"):
        first.submit(Declare(line))
    camera.t = 60
    first.submit(PassShot())
    second = tables(DeadCamera())
    [game] = second.status.record.games
    assert (second.status.match, game.game.turn) == (first.status.match, Colour.RED)
    assert not game.clock.running
    assert game.clock.left(second.now()) == pytest.approx(1140, abs=0.1)


def test_a_new_match_keeps_the_settings(tables):
    table = tables(DeadCamera())
    table.submit(Configure(Settings(players=4)))
    old = table.status.match
    table.submit(NewMatch())
    assert table.status.match != old
    assert table.status.record.settings.players == 4
    with pytest.raises(Refusal, match="No game"):
        table.submit(PassShot())


def test_a_jump_in_the_date_does_not_move_the_clock(tables, monkeypatch):
    table = tables(DeadCamera())
    for line in ("start blue", "blue: B1 flat"):
        table.submit(Declare(line))
    monkeypatch.setattr(time, "time", lambda: 4e9)
    table.submit(PassShot())
    assert table.status.record.games[0].clock.left(table.now()) == pytest.approx(1200, abs=0.1)


@pytest.mark.slow
def test_a_file_played_live_is_called_as_score_calls_it_and_is_on_disk_before_it_is_told(tables, tmp_path):
    director = midgame()
    director.play("G4", "pot")
    write_film(director.finish(), VENUE, clip := tmp_path / "clip.mp4")
    told_early = []

    def listen(status, now):
        with Library().open(status.match) as log:
            told_early.append(read_match(log).head < status.record.head)

    camera = open_camera(str(clip), pace=math.inf)
    table = tables(camera, listener=listen)
    until(table.ended.is_set, 120)
    camera.close()
    elsewhere = Library(tmp_path / "scored")
    with elsewhere.open(score_recording([clip], elsewhere, Settings())) as log:
        scored = match_report(read_match(log))
    assert match_report(table.status.record) == scored
    assert len(scored["games"][0]["shots"]) == 2
    assert not any(told_early)
    assert until(lambda: segments(Library().folder(table.status.match) / "video"))


def test_setting_the_winks_out_after_a_decided_match_begins_another(tables, monkeypatch):
    director = opened()
    director.clear_up()
    waiting = deque(observations(director.finish(), 0, EXACT))
    allowed = 0

    def tick(session, t):
        nonlocal allowed
        if allowed and waiting:
            session.scorer.see(waiting.popleft(), TABLE)
            allowed -= 1

    monkeypatch.setattr(Session, "tick", tick)
    table = tables(DeadCamera(), choose=lambda settings: Settings(games=1))
    allowed = 8
    until(lambda: not allowed)
    first = table.status.match
    table.submit(GiveResult("2-5"))
    allowed = len(waiting)
    until(lambda: table.status.match != first)
    assert table.status.previous.winners == ("Green and yellow",)
    assert (table.status.record.settings.games, table.status.reopens) == (1, False)
    with Library().open(table.status.previous_match) as log:
        rule(log, GiveResult("6-1", game=1), None)
    until(lambda: table.status.previous.winners == ("Blue and red",))
