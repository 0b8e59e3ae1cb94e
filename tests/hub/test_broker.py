"""The hub's own Mosquitto, and one that is given by URL. Each is started here, on loopback."""

import os
import re
import socket
import subprocess
import sys
from contextlib import ExitStack, closing, contextmanager

import httpx
import pytest

from benchmarks.serving import served
from simulator.director import Director
from simulator.film import write_film
from simulator.position import arrange
from tests.hub.linked import needs_mosquitto, running_hub, running_table
from tests.hub.organiser import Organiser, free_port
from tests.session.test_session import VENUE
from tests.waiting import until
from tiddlycam.hub.broker import Mosquitto, access_settings, find_mosquitto, write_logins
from tiddlycam.hub.credentials import Credentials
from tiddlycam.link.connection import Connection
from tiddlycam.link.messages import Presence, encode
from tiddlycam.link.pinning import WrongKey, pinned_context
from tiddlycam.model.commands import GiveResult
from tiddlycam.record.certificate import lasting_certificate
from tiddlycam.rules import Colour
from tiddlycam.web.key import lasting_key

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs a shell, or a second loopback address")


@contextmanager
def clubs_broker(home, folder, *, tls):
    """As the manual says to set one up. Gives its URL."""
    write_logins(folder, Credentials(lasting_key(home / "hub")))
    certificate, port = lasting_certificate(folder), free_port()
    secure = [f"certfile {certificate.path}", f"keyfile {certificate.key_path}"] if tls else []
    lines = [f"listener {port} 127.0.0.1", *secure, *access_settings(find_mosquitto()), "user root", "log_dest none"]
    (folder / "club.conf").write_text("\n".join([*lines, ""]), encoding="utf-8")
    with subprocess.Popen([find_mosquitto(), "-c", "club.conf"], cwd=folder) as process:
        try:
            yield f"mqtt{'s' * tls}://127.0.0.1:{port}"
        finally:
            process.terminate()


@contextmanager
def hub_command(home, host, *options):
    command = [sys.executable, "-m", "tiddlycam", "hub", "--host", host, "--port", "0", *options]
    environment = os.environ | {"TIDDLYCAM_HOME": str(home)}
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as run:
        try:
            address = next(found[0] for line in run.stderr if (found := re.search(r"http://[\d.:]+", line)))
            with client(address, home / "hub") as organiser:
                yield Organiser(None, organiser)
        finally:
            run.terminate()


def client(address, keys):
    headers = {"Authorization": f"Bearer {lasting_key(keys)}"}
    return httpx.Client(base_url=address, headers=headers, trust_env=False, timeout=30)


def code_of(organiser):
    return organiser.get("/links")["tables"][0]["code"]


def blue_and_red_pot_out():
    potted = [f"{colour}{n}" for colour in "BR" for n in (1, 2, 4, 5, 6)]
    places = {"B3": (90, 40), "G4": (-150, -40), "R3": (0, -120)}
    director = Director(arrange(VENUE.kit, places, potted=potted, corners=True))
    director.start(Colour.BLUE)
    director.play("B3", "pot")
    director.play("G4", (-60, -70))
    director.play("R3", "pot")
    return director.finish()


@needs_mosquitto
@on_linux
@pytest.mark.slow
def test_a_table_that_scores_footage_follows_its_hub_to_another_address_and_broker(tmp_path, monkeypatch):
    home, folder = tmp_path / "hub", tmp_path / "broker"
    write_film(blue_and_red_pot_out(), VENUE, clip := tmp_path / "clip.mp4")
    monkeypatch.setenv("SSL_CERT_FILE", str(lasting_certificate(folder).path))
    with ExitStack() as running:
        with running_hub(home) as organiser:
            organiser.opens(["Ann", "Bob"])
            address = running.enter_context(
                served(tmp_path / "table", "live", "--source", str(clip), "--join", code_of(organiser))
            )
            table = running.enter_context(client(address, tmp_path / "table"))
            until(lambda: {"table_says", "result"} & organiser.games[0].keys(), 180)
            [game] = organiser.games
            assert game.get("result", game.get("table_says"))["text"] == "7*–0*"
            assert len(table.get("/api/report").json()["games"][0]["shots"]) == 3

        until(lambda: not table.get("/api/link").json()["link"]["in_touch"])
        match = f"/api/matches/{table.get('/api/site').json()['in_play']}"
        correction = {"do": "give-result", "line": "result 6-1", "game": 1, "seen": table.get(match).json()["head"]}
        table.post(f"{match}/commands", json=correction).raise_for_status()
        until(lambda: "new code" in (table.get("/api/link").json()["link"]["trouble"] or ""))
        with clubs_broker(home, folder, tls=True) as url, hub_command(home, "127.0.0.1", "--broker", url) as organiser:
            table.post("/api/link", json={"do": "join-event", "code": code_of(organiser)}).raise_for_status()
            until(lambda: organiser.game(game).get("result", {}).get("text") == "6–1", 60)


@needs_mosquitto
@on_linux
@pytest.mark.slow
def test_a_result_waits_for_a_hub_that_comes_back_with_another_ip_address(tmp_path):
    with running_table(tmp_path / "table") as table:
        with running_hub(tmp_path / "hub") as organiser:
            organiser.opens(["Ann", "Bob"])
            table.link.join(code_of(organiser))
            table.awaits(1)
        table.live.submit(GiveResult("result 5-2"))
        with hub_command(tmp_path / "hub", "127.0.0.2") as organiser:
            table.link.join(code_of(organiser))
            until(lambda: sorted(organiser.points.values()) == ["2", "5"])


@needs_mosquitto
@pytest.mark.slow
def test_a_table_can_write_only_its_own_topics_on_a_plain_broker_given_by_url(tmp_path):
    with (
        clubs_broker(tmp_path, tmp_path / "broker", tls=False) as url,
        running_hub(tmp_path, broker=url) as organiser,
    ):
        credentials, topics = organiser.hub.credentials, organiser.hub.credentials.topics
        assert organiser.hub.mosquitto is None

        def connect(presence, password):
            connection = Connection(presence, [topics.hub_presence], lambda: None, lambda *_: None)
            connection.open("127.0.0.1", int(url.rpartition(":")[2]), credentials.login(1)[0], password, tls=False)
            return closing(connection)

        with connect("mistyped", credentials.login(2)[1]) as mistyped:
            until(lambda: mistyped.refused)
        with connect(topics.from_table(1, "presence"), credentials.login(1)[1]) as table:
            until(lambda: table.connected)
            for number in (2, 1):
                table.send(topics.from_table(number, "presence"), encode(Presence(True)), retain=True)
            until(lambda: 1 in organiser.hub.tables_client.tables)
            assert 2 not in organiser.hub.tables_client.tables
        organiser.opens(["Ann", "Bob"])
        with running_table(tmp_path / "table", code_of(organiser)) as table:
            table.awaits(1)


@needs_mosquitto
@pytest.mark.slow
def test_a_broker_whose_certificate_is_not_trusted_is_named_as_the_cause(tmp_path):
    with clubs_broker(tmp_path, tmp_path / "broker", tls=True) as url, running_hub(tmp_path, broker=url) as organiser:
        until(lambda: "SSL_CERT_FILE" in organiser.get("/links")["trouble"])


@needs_mosquitto
@pytest.mark.slow
def test_the_hubs_own_broker_speaks_tls_with_the_key_that_tables_are_given(tmp_path):
    with running_hub(tmp_path) as organiser:
        until(lambda: organiser.hub.tables_client.connection.connected)
        login = organiser.client.post("/api/hub/join", json={"code": code_of(organiser)}).json()
        assert login["tls"]
        with socket.create_connection(("127.0.0.1", login["port"])) as plain:
            pinned_context(login["broker_key"]).wrap_socket(plain).close()
        with socket.create_connection(("127.0.0.1", login["port"])) as plain, pytest.raises(WrongKey):
            pinned_context("0" * 64).wrap_socket(plain)


def stand_in(folder, version, then=""):
    """A script that answers as that version of Mosquitto does."""
    (program := folder / "sbin" / "mosquitto").parent.mkdir()
    script = f'#!/bin/sh\n[ "$1" = -h ] && echo "mosquitto version {version}" && exit 3\n{then}\n'
    program.write_text(script, encoding="utf-8")
    program.chmod(0o700)
    return str(program)


@on_linux
def test_mosquitto_3_is_given_its_plugins(tmp_path):
    (plugin := tmp_path / "lib" / "x86_64-linux-gnu" / "mosquitto_password_file.so").parent.mkdir(parents=True)
    plugin.touch()
    assert access_settings(stand_in(tmp_path, "3.0.0")) == [
        f"global_plugin {plugin}",
        "plugin_opt_password_file passwords",
        "global_plugin mosquitto_acl_file.so",
        "plugin_opt_acl_file acl",
    ]


@on_linux
def test_a_mosquitto_that_apparmor_confines_gets_the_commands_that_allow_it(tmp_path, monkeypatch):
    (profiles := tmp_path / "apparmor.d").mkdir()
    (profiles / "mosquitto").touch()
    monkeypatch.setattr("tiddlycam.hub.broker._PROFILES", profiles)
    program = stand_in(tmp_path, "2.0.22", "echo '1: Error: Unable to open config file mosquitto.conf.' >&2; exit 3")
    with closing(Mosquitto(program, tmp_path, "127.0.0.1", 0, lasting_certificate(tmp_path))) as broker:
        assert until(lambda: broker.complaint).splitlines()[1:] == [
            f"""echo '"{tmp_path}/*" rw,' | sudo tee -a {profiles}/local/mosquitto""",
            f"sudo apparmor_parser -r {profiles}/mosquitto",
        ]
