import socket
import sys
from contextlib import closing
from datetime import datetime, timedelta, timezone

import pytest

from tests.appliance.system import ADDRESS, HOTSPOT, KNOWN, ODD, stand_in_for_the_tools
from tests.waiting import until
from tiddlycam.appliance import Appliance, Network, network_keeper
from tiddlycam.model.errors import Refusal

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-ins are shell scripts")


@pytest.fixture(autouse=True)
def system(tmp_path, monkeypatch):
    return stand_in_for_the_tools(tmp_path, monkeypatch)


@pytest.fixture
def appliance(tmp_path):
    with closing(Appliance(HOTSPOT, tmp_path / "wifi.json", pause=0.05)) as appliance:
        yield appliance


def test_a_machine_that_was_not_set_up_is_left_alone(tmp_path, system):
    assert Appliance.find(tmp_path / "none.json") is None
    assert system["calls"] == []


@pytest.mark.parametrize(("text", "cause"), [('{"version": 2}', "newer"), ("", "damaged"), ("[]", "damaged")])
def test_bad_settings_are_refused_untouched(tmp_path, text, cause):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(Refusal, match=cause):
        Appliance.find(tmp_path / "a.json")
    assert (tmp_path / "a.json").read_text() == text


def test_its_name_is_the_host_name(monkeypatch):
    monkeypatch.setattr(socket, "gethostname", lambda: "table-1.lan")
    assert Appliance(HOTSPOT).name == "table-1"


def test_networks_are_listed_once_each_with_their_true_names(system, appliance):
    system.set(profiles=KNOWN, active="Pub")
    assert appliance.networks()[:3] == [
        Network(ODD, 90, "WPA3", False),
        Network("Pub", 70, "WPA2", True),
        Network("Cafe", 30, "", False),
    ]
    assert appliance.known == ["Pub"]


def test_a_failed_join_goes_back_to_the_hotspot_and_says_why_aloud_too(system, appliance):
    told = []
    appliance.join("Pub", "wrong password")
    appliance.watch(told.append)
    with pytest.raises(Refusal, match="Still trying"):
        appliance.join("Cafe", "")
    until(lambda: appliance.joining is None)
    assert "Could not join Pub: check its password" in appliance.trouble
    assert told == [appliance.trouble]
    assert list(system["profiles"]) == [system["active"]] == ["tiddlycam-hotspot"]


def test_a_request_from_before_a_join_does_not_prove_it(system, appliance, monkeypatch):
    monkeypatch.setattr(network_keeper, "TRIAL_SECONDS", 0.2)
    appliance.visited(ADDRESS)
    appliance.join("Cafe", "")
    assert "No phone got through on Cafe" in until(lambda: appliance.trouble)
    assert (appliance.testing, appliance.on_hotspot) == (None, True)


@pytest.mark.parametrize(
    ("ssid", "password"), [("", ""), ("é" * 17, ""), ("a\nb", ""), ("Pub", ""), ("Pub", "short"), ("College", "x" * 9)]
)
def test_a_join_that_cannot_work_is_refused_before_the_network_is_touched(appliance, ssid, password):
    appliance.networks()
    with pytest.raises(Refusal):
        appliance.join(ssid, password)
    assert appliance.joining is None


@pytest.mark.parametrize(("synchronised", "time"), [(False, "2027-06-01 19:30:00 UTC"), (True, None)])
def test_the_date_is_set_unless_the_internet_has_set_it(system, synchronised, time):
    system.set(synchronised=synchronised)
    Appliance(HOTSPOT).set_date(datetime(2027, 6, 1, 20, 30, tzinfo=timezone(timedelta(hours=1))))
    assert (system["time"], system["ntp"]) == (time, True)


def test_shutting_down(system, tmp_path):
    Appliance(HOTSPOT).shut_down()
    assert system["calls"] == [["systemctl", "--no-ask-password", "poweroff"]]
    (tmp_path / "systemctl").unlink()
    with pytest.raises(Refusal, match="systemctl cannot be run"):
        Appliance(HOTSPOT).shut_down()
