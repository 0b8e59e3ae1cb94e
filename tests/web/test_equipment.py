"""The table's own camera, speaker and Wi-Fi, through the site."""

import sys
from contextlib import closing
from functools import partial

import numpy as np
import pytest
from fastapi.testclient import TestClient

from tests.appliance.system import ADDRESS, HOTSPOT, stand_in_for_the_tools
from tests.capture.steady_device import SteadyDevice
from tests.waiting import until
from tiddlycam.announce.voice import Voice
from tiddlycam.appliance import Appliance
from tiddlycam.capture.live import LiveCamera, Timeouts
from tiddlycam.capture.sample import SampledCamera
from tiddlycam.record.formats import setup_report
from tiddlycam.session.doctor import save_live_report
from tiddlycam.session.live import LiveTable
from tiddlycam.web.app import create_app


def test_a_dead_camera_has_no_view_but_still_makes_a_report(library, key, tmp_path):
    device = SteadyDevice(np.full((90, 160, 3), 128, np.uint8))
    with (
        closing(SampledCamera(LiveCamera(lambda: device, Timeouts(retry=0.02)))) as camera,
        closing(LiveTable(camera, library)) as table,
    ):
        app = create_app(library, table, save_setup_report=partial(save_live_report, camera, table))
        client = TestClient(app, "http://table.local", headers={"Authorization": f"Bearer {key}"})
        for plugged_in, status in ((True, 200), (False, 503), (True, 200), (False, 503)):
            device.plugged_in = plugged_in
            until(lambda status=status: client.get("/api/live/view").status_code == status)
        answer = client.post("/api/setup-report")
    (tmp_path / "report.zip").write_bytes(answer.content)
    report, jpegs = setup_report.load(tmp_path / "report.zip")
    assert (answer.headers["frames"], jpegs, report.camera["kind"]) == ("0", {}, "steady")
    assert "unplugged" in report.advice[0].text


def test_the_volume_is_set_within_its_limits_and_a_failed_test_says_why(library, table, key, reviewer):
    with closing(Voice(None)) as voice:
        app = create_app(library, table, voice=voice)
        client = TestClient(app, "http://table.local", headers={"Authorization": f"Bearer {key}"})
        answers = [client.post("/api/speaker", json={"do": "set-volume", "volume": v}) for v in (30, 101, "loud")]
        assert [answer.status_code for answer in answers] == [200, 400, 400]
        assert client.get("/api/speaker").json()["volume"] == 30
        assert (
            "ask whoever set up the table" in client.post("/api/speaker", json={"do": "test-speaker"}).json()["error"]
        )
    assert reviewer.get("/api/speaker").json()["volume"] is None
    assert reviewer.post("/api/setup-report").status_code == 404


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-ins are shell scripts")
def test_a_pages_request_over_the_wifi_keeps_a_join_and_a_routers_probe_does_not(library, table, tmp_path, monkeypatch):
    system = stand_in_for_the_tools(tmp_path, monkeypatch)
    with closing(Appliance(HOTSPOT, tmp_path / "wifi.json", pause=0.05)) as appliance:
        app = create_app(library, table, appliance=appliance)
        appliance.join("Cafe", "")
        until(lambda: appliance.testing and not appliance.joining)
        TestClient(app, f"http://{ADDRESS}").get("/")
        TestClient(app, "http://10.0.0.7").get("/api/site")
        calls = len(system["calls"])
        until(lambda: len(system["calls"]) > calls + 4)
        assert appliance.testing == "Cafe"
        TestClient(app, f"http://{ADDRESS}").get("/api/site")
        until(lambda: appliance.testing is None)
    assert system.profile["autoconnect"] == "yes"
