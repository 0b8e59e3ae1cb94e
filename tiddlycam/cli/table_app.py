"""Puts a table together: its camera, referee, voice and pages. Import it only when a command runs."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial

from fastapi import FastAPI

from tiddlycam.announce.announcer import Announcer
from tiddlycam.announce.text_to_speech import find_speaker
from tiddlycam.announce.voice import Voice
from tiddlycam.announce.volume import Volume
from tiddlycam.appliance import Appliance
from tiddlycam.capture.camera import PHONE, Camera, is_live, open_camera
from tiddlycam.capture.no_camera import SOURCE as NO_CAMERA
from tiddlycam.capture.sample import SampledCamera
from tiddlycam.capture.switch import CameraSwitch
from tiddlycam.model.settings import Settings
from tiddlycam.record.library.in_play import sole_table
from tiddlycam.record.library.matches import Library
from tiddlycam.session.doctor import save_live_report
from tiddlycam.session.live import LiveTable
from tiddlycam.session.match_in_play import DateKeeper
from tiddlycam.session.score_recording import score_recording
from tiddlycam.session.status import Status
from tiddlycam.vision.piles import read_close_up
from tiddlycam.web.app import create_app
from tiddlycam.web.routes.link import linked

_LASTS = {"question": 40.0, "note": 30.0, "turn": 25.0}  # seconds before an unspoken line is dropped
_OTHERS_LAST = 15.0  # seconds


def camera_for(source: str | None) -> Camera:
    """Any but a video file can be changed while the table runs."""
    if source in (PHONE, NO_CAMERA):
        return CameraSwitch("phone" if source == PHONE else "none", partial(open_camera, None))
    if source is None or is_live(source):
        return CameraSwitch("attached", partial(open_camera, source))
    return open_camera(source)


@contextmanager
def opened_table(
    library: Library,
    camera: Camera,
    choose: Callable[[Settings], Settings] = lambda settings: settings,
    join: str | None = None,
) -> Iterator[FastAPI]:
    """It closes `camera` too. `choose` may alter the settings last used, and `join` is an event's code."""

    def listen(status: Status, now: float) -> None:
        if appliance:
            dates.follow()
        voice.hold(status.lining_up)
        for line in announcer.follow(status, now):
            print(line.text, flush=True)
            voice.say(line.text, line.topic, _LASTS.get(line.topic, _OTHERS_LAST))
        if (trouble := voice.trouble) and trouble not in told:
            told.add(trouble)
            print(trouble, file=sys.stderr, flush=True)

    told: set[str] = set()
    switch = camera if isinstance(camera, CameraSwitch) else None
    with ExitStack() as opened:
        sampled = opened.enter_context(closing(SampledCamera(camera)))
        announcer, appliance, dates = Announcer(), Appliance.find(), DateKeeper(library)
        opened.enter_context(sole_table(library))
        voice = opened.enter_context(closing(Voice(find_speaker(), volume=Volume(library.root / "sound.json"))))
        table = opened.enter_context(closing(LiveTable(sampled, library, choose, listen, switch)))
        if appliance:
            opened.enter_context(closing(appliance)).watch(lambda sentence: voice.say(sentence, "wifi", _LASTS["note"]))
        app = create_app(
            library,
            live=table,
            announcer=announcer,
            appliance=appliance,
            score_upload=score_recording,
            voice=voice,
            read_close_up=read_close_up,
            save_setup_report=partial(save_live_report, sampled, table),
            switch=switch,
        )
        yield opened.enter_context(linked(app, join))
