import shutil
import sys
from pathlib import Path

import pytest

from tests.appliance.system import (
    ADDRESS,
    AIR,
    HOTSPOT,
    KNOWN,
    ODD,
    run_the_stand_ins_in_this_process,
    stand_in_for_the_tools,
)
from tiddlycam.appliance import Network
from tiddlycam.appliance.network_keeper import (
    EMPTY_SECONDS,
    GRACE_SECONDS,
    TRIAL_SECONDS,
    UNVISITED_SECONDS,
    NetworkKeeper,
)
from tiddlycam.model.errors import Refusal

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-ins are shell scripts")

ON_HOTSPOT = "tiddlycam-hotspot"


@pytest.fixture(autouse=True)
def system(tmp_path, monkeypatch):
    system = stand_in_for_the_tools(tmp_path, monkeypatch)
    run_the_stand_ins_in_this_process(system, monkeypatch)
    return system


@pytest.fixture
def start(tmp_path):
    return lambda: NetworkKeeper(HOTSPOT, tmp_path / "wifi.json")


@pytest.fixture
def keeper(start):
    keeper = start()
    keeper.listen()
    return keeper


def test_with_no_known_network_it_offers_a_protected_hotspot_and_lists_networks_even_after_a_restart(system, start):
    start().check(0)
    wanted = {"ssid": "table-1", "wifi.mode": "ap", "wifi-sec.psk": "squidger22", "autoconnect": "no"}
    assert system.profile.items() >= (wanted | {"wifi.powersave": "disable"}).items()
    restarted = start()
    restarted.listen()
    assert [network.ssid for network in restarted.heard] == [ODD, "Pub", "Cafe", "College"]


def test_a_hotspot_with_a_damaged_list_listens_again_once_it_is_empty(system, start, tmp_path):
    start().check(0)
    (tmp_path / "wifi.json").write_text('{"heard": [')
    keeper = start()
    for now in (0, EMPTY_SECONDS, EMPTY_SECONDS + 3):
        keeper.check(now)
    assert (len(keeper.heard), system["active"]) == (4, ON_HOTSPOT)


def test_the_first_version_of_its_memory_opens(system, start, tmp_path):
    shutil.copy(Path(__file__).with_name("wifi-1.json"), tmp_path / "wifi.json")
    system.set(profiles=KNOWN, active="Pub")
    keeper = start()
    keeper.check(0)
    keeper.check(UNVISITED_SECONDS)
    assert (keeper.heard, system["active"]) == ([Network("Pub", 70, "WPA2", True)], "Pub")


def test_a_known_network_gets_time_and_another_try_once_the_hotspot_is_empty(system, keeper):
    system.set(profiles=KNOWN)
    keeper.check(0)
    assert system["active"] is None
    keeper.check(GRACE_SECONDS)
    system.set(guests=True)
    keeper.check(100)
    keeper.check(1000)
    assert system["active"] == ON_HOTSPOT
    system.set(guests=False)
    keeper.check(1000 + EMPTY_SECONDS)
    assert system["active"] is None
    system.set(active="Pub")
    keeper.check(9999)
    assert system["active"] == "Pub"


@pytest.mark.parametrize(
    ("ssid", "password", "management"),
    [("Pub", "last orders", "wpa-psk"), (ODD, AIR[2]["psk"], "sae"), ("Cafe", "", None)],
)
def test_a_join_is_kept_only_once_a_phone_gets_through_over_the_wifi(system, keeper, ssid, password, management):
    keeper.join(ssid, password)
    keeper.check(0, {"127.0.0.1", "10.0.0.7"})  # from the Pi itself, and by its cable
    assert (system.profile["autoconnect"], keeper.testing) == ("no", ssid)
    keeper.check(10, {ADDRESS})
    keeper.check(9999)
    assert (system.profile["ssid"], system.profile["autoconnect"], keeper.testing) == (ssid, "yes", None)
    assert (system.profile.get("wifi-sec.key-mgmt"), keeper.known) == (management, [ssid])


@pytest.mark.parametrize(("before", "after"), [(None, ON_HOTSPOT), ("Pub", "Pub")])
@pytest.mark.parametrize("restarts", [False, True])
def test_a_network_that_keeps_its_guests_apart_is_left_and_not_saved(system, keeper, start, before, after, restarts):
    system.set(profiles=KNOWN, active=before)
    keeper.join("Cafe", "")
    keeper = start() if restarts else keeper
    keeper.check(0)
    with pytest.raises(Refusal, match=r"No phone got through on Cafe.*sign-in page"):
        keeper.check(TRIAL_SECONDS)
    assert system["active"] == (ON_HOTSPOT if restarts else after)
    assert "Cafe" not in [profile["ssid"] for profile in system["profiles"].values()]


def test_a_saved_network_that_no_phone_gets_through_gives_way_to_the_hotspot_once_a_start(system, start):
    def evening(keeper, visited=()):
        system.set(profiles=KNOWN, active="Pub")
        keeper.check(0, visited)
        keeper.check(UNVISITED_SECONDS)
        return system["active"]

    keeper = start()
    assert [evening(keeper), evening(keeper)] == [ON_HOTSPOT, "Pub"]
    keeper.check(9999, {ADDRESS})  # late, but it counts
    assert [evening(start()), evening(start()), evening(start(), {ADDRESS})] == ["Pub", ON_HOTSPOT, "Pub"]


def test_a_chosen_hotspot_stays_until_a_known_network_is_asked_for_which_needs_no_password(system, keeper):
    system.set(profiles=KNOWN, active="Pub")
    keeper.use_hotspot()
    keeper.check(0)
    keeper.check(9999)
    assert (system["active"], keeper.on_hotspot) == (ON_HOTSPOT, True)
    keeper.join("Pub", "")
    assert (system["active"], keeper.testing) == ("Pub", "Pub")


def test_forgetting_removes_every_profile_of_a_network_and_leaves_it(system, keeper):
    system.set(profiles=KNOWN | {"preconfigured": KNOWN["Pub"], "Home": {"ssid": "Far: away"}}, active="Pub")
    keeper.forget("Far: away")
    assert (list(system["profiles"]), system["active"]) == (["Pub", "preconfigured"], "Pub")
    keeper.forget("Pub")
    assert (list(system["profiles"]), system["active"], keeper.known) == ([ON_HOTSPOT], ON_HOTSPOT, [])


def test_a_mistyped_password_does_not_lose_the_one_that_worked(system, keeper):
    keeper.join("Pub", "last orders")
    keeper.check(0, {ADDRESS})
    with pytest.raises(Refusal, match="check its password"):
        keeper.join("Pub", "lost orders")
    assert system.profile["wifi-sec.psk"] == "last orders"


@pytest.mark.parametrize(
    ("ssid", "password", "fails", "cause"),
    [
        (ODD, AIR[2]["psk"], "Secrets were required, but not provided", "only WPA3"),
        ("Pub", "last orders", "IP configuration could not be reserved (no available address)", "no address"),
        ("Gone", "last orders", None, "in range"),
    ],
)
def test_the_password_is_not_blamed_for_other_failures(system, keeper, ssid, password, fails, cause):
    system.set(air=[network | {"fails": fails} for network in AIR])
    with pytest.raises(Refusal, match=cause) as refused:
        keeper.join(ssid, password)
    assert "check its password" not in str(refused.value)


def test_wifi_that_is_switched_off_is_reported(system, keeper):
    system.set(radio="unavailable")
    with pytest.raises(Refusal, match=r"ask whoever set up the table.*Wi-Fi country"):
        keeper.check(0)
