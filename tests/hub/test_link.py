import shutil
from dataclasses import replace
from fractions import Fraction
from ipaddress import IPv4Address
from pathlib import Path

import pytest

from tests.hub.linked import needs_mosquitto, running_hub, running_table
from tests.hub.organiser import free_port
from tests.waiting import until
from tiddlycam.hub.broker import BrokerAddress
from tiddlycam.link.code import JoinCode
from tiddlycam.link.event_memory import read_memory
from tiddlycam.model.commands import Configure, Declare, GiveResult, NewMatch, TapShot, Undo
from tiddlycam.model.errors import Conflict, Refusal
from tiddlycam.model.person import Person, first_id
from tiddlycam.model.settings import Settings
from tiddlycam.record.library import people
from tiddlycam.record.library.matches import Library
from tiddlycam.record.library.roster import changing_roster
from tiddlycam.rules import Colour
from tiddlycam.session.rulings import rule

FIXTURES = Path(__file__).parent / "fixtures"
ENTRANTS = ["name,handicap", "Ann,6", "Bob,2", "Cy,", "Di,"]


@pytest.fixture(autouse=True)
def _hurried(monkeypatch):
    monkeypatch.setattr("tiddlycam.link.table._REREAD_SECONDS", 0.2)
    monkeypatch.setattr("tiddlycam.link.hub_client._ASK_EVERY", 0.3)


def code_of(organiser, table=1):
    return organiser.get("/links")["tables"][table - 1]["code"]


def score_of(organiser, game):
    return organiser.game(game).get("result", {}).get("text")


def test_a_code_forgives_its_typing_and_notices_a_slip():
    code = JoinCode(IPv4Address("192.168.1.20"), 8452, b"seven!!")
    assert JoinCode.read(str(code).lower().replace("-", " ")) == code
    for slip in (str(code)[:-1], "B" + str(code)[1:], ""):
        with pytest.raises(Refusal, match="mistyped"):
            JoinCode.read(slip)


def test_a_brokers_url():
    assert BrokerAddress.read("mqtts://me:p%40ss@club.local") == BrokerAddress("club.local", 8883, True, ("me", "p@ss"))
    with pytest.raises(Refusal, match="mqtt://HOST:PORT"):
        BrokerAddress.read("http://club.local")


def test_a_format_1_ledger_opens_and_a_damaged_one_is_set_aside(tmp_path):
    memory = read_memory(FIXTURES / "format-1")
    assert (memory.login.table, [game.result.score for game in memory.games if game.result]) == (1, ["5½–1½"])
    shutil.copy(FIXTURES / "format-1" / "link.json", path := tmp_path / "link.json")
    path.write_bytes(path.read_bytes()[:50])
    assert read_memory(tmp_path).code is None and (tmp_path / "damaged-link.json").exists()


@needs_mosquitto
@pytest.mark.slow
def test_a_table_plays_the_draw_and_its_corrections_follow(tmp_path, monkeypatch):
    with running_hub(tmp_path / "hub") as organiser:
        organiser.opens(ENTRANTS, sides="changing-partners", handicaps=True, minutes=15)
        first, second, third = organiser.games
        with running_table(tmp_path / "table", code_of(organiser)) as table:
            settings = table.awaits(1)
            assert [settings.names[colour] for colour in (Colour.BLUE, Colour.RED)] == organiser.names(first["left"])
            assert (settings.handicaps, settings.seconds, settings.players) == ({"Ann": 6, "Bob": 2}, 900, 4)

            table.live.submit(Configure(replace(settings, names={c.next: n for c, n in settings.names.items()})))
            table.live.submit(GiveResult("result 6-1"))
            until(lambda: score_of(organiser, first) == "1–6")
            table.live.submit(Undo())
            until(lambda: score_of(organiser, first) is None)
            table.live.submit(GiveResult("result 5-2"))
            match = table.live.status.match
            review = until(lambda: organiser.game(first).get("review"))
            assert organiser.client.get(f"/api{review}").status_code == 200
            assert "hub's copy" in organiser.client.post(f"/api{review}/commands", json={}).text

            monkeypatch.setattr("tiddlycam.link.table._RESULT_SHOWN", 0)
            table.awaits(2)
            with Library(tmp_path / "table").open(match) as log:
                rule(log, GiveResult("result 4-3", game=1), None)
            until(lambda: score_of(organiser, first) == "3–4")

            organiser.rules(second, "7-0")
            assert table.awaits(3).names[Colour.GREEN] == organiser.names(third["right"])[0]
            assert len(until(lambda: organiser.hub.library.ids())) == 1


@needs_mosquitto
@pytest.mark.slow
def test_a_game_between_others_is_not_counted_unless_they_say_so(tmp_path):
    with running_hub(tmp_path / "hub") as organiser, running_table(tmp_path / "table") as table:
        organiser.opens(["Ann", "Bob"])
        table.live.submit(NewMatch(Settings(names={Colour.BLUE: "Yan", Colour.GREEN: "Zoe"})))
        table.live.submit(Declare("start blue"))
        table.live.submit(TapShot("flat"))
        table.link.join(code_of(organiser))
        until(lambda: table.link.state.waiting)
        assert table.live.status.record.settings.names[Colour.BLUE] == "Yan"
        table.link.take_up()
        until(lambda: organiser.hub.tables_client.playing)
        table.live.submit(GiveResult("result 4-3"))
        until(lambda: organiser.points)


@needs_mosquitto
@pytest.mark.slow
def test_a_table_plays_on_without_the_hub_and_catches_up_after_a_restart(tmp_path):
    port = free_port()
    with running_hub(tmp_path / "hub", port) as organiser:
        organiser.opens(ENTRANTS, sides="changing-partners")
        with running_table(tmp_path / "table", code_of(organiser)) as table:
            table.awaits(1)
    with running_table(tmp_path / "table") as table:
        table.awaits(1)
        table.live.submit(GiveResult("result 6-1"))
        table.link.take_up()
        table.live.submit(GiveResult("result 2-5"))
        until(lambda: table.link.state.unsent == 2)
    (tmp_path / "hub" / "hub" / "broker" / "port").unlink()  # so the broker moves
    with running_table(tmp_path / "table") as table, running_hub(tmp_path / "hub", port) as organiser:
        until(lambda: table.link.state.unsent == 0)
        assert [organiser.history(game) for game in organiser.games] == [["Table 1 gave 6–1"], ["Table 1 gave 2–5"], []]


def difference(table):
    return [(each.here, each.hub, each.source) for each in table.link.state.differences]


def points_at(table):
    return table.live.status.record.match.points()


@needs_mosquitto
@pytest.mark.slow
def test_both_sides_show_a_difference_and_one_tap_on_either_settles_it(tmp_path):
    with running_hub(tmp_path / "hub") as organiser:
        organiser.opens(["Ann", "Bob"])
        [game] = organiser.games
        [left], [right] = (organiser.names(game[seat]) for seat in ("left", "right"))
        with running_table(tmp_path / "table", code_of(organiser)) as table:
            settings = table.awaits(1)
            table.live.submit(Configure(replace(settings, names={c.next: n for c, n in settings.names.items()})))
            table.live.submit(GiveResult("result 6-1"))
            until(lambda: score_of(organiser, game) == "1–6")

            organiser.rules(game, "4 2/3-2 1/3")
            until(lambda: difference(table) == [("1–6", "4⅔–2⅓", "organiser")])
            assert organiser.game(game)["table_says"]["text"] == "1–6"
            with pytest.raises(Conflict):
                table.link.take_hubs_score(table.live.status.match, "7–0")
            table.link.take_hubs_score(table.live.status.match, "4⅔–2⅓")
            until(lambda: "table_says" not in organiser.game(game))
            assert (difference(table), points_at(table)) == ([], {left: Fraction(14, 3), right: Fraction(7, 3)})

            organiser.rules(game, "7*-0*")
            until(lambda: difference(table))
            organiser.rules(game, "7*-0*")  # "Keep"
            assert "table_says" not in organiser.game(game)
            until(lambda: points_at(table) == {left: 7, right: 0} and not difference(table))


@needs_mosquitto
@pytest.mark.slow
@pytest.mark.parametrize("phones", ["agree another score", "confirm it"])
def test_phones_have_the_last_word_on_a_provisional_result(tmp_path, phones):
    with running_hub(tmp_path / "hub") as organiser:
        organiser.opens(["Ann", "Bob"])
        [game] = organiser.games
        with running_table(tmp_path / "table", code_of(organiser)) as table:
            table.awaits(1)
            for command in (Declare("start blue"), TapShot("flat"), Declare("end")):
                table.live.submit(command)
            said = until(lambda: organiser.game(game).get("table_says"))["text"]
            if phones == "confirm it":
                organiser.claims(game["left"][0], game, said)
                until(lambda: not table.live.status.record.games[0].provisional)
                assert (score_of(organiser, game), difference(table)) == (said, [])
            else:
                for player in game["left"] + game["right"]:
                    organiser.claims(player, game, "0-7")
                until(lambda: difference(table) == [(said, "0–7", "players")])
                assert organiser.game(game)["table_says"]["text"] == said


@needs_mosquitto
@pytest.mark.slow
def test_a_code_serves_one_table_at_a_time(tmp_path):
    with running_hub(tmp_path / "hub") as organiser, running_table(tmp_path / "second") as second:
        organiser.opens(["Ann", "Bob"])
        [game], code = organiser.games, code_of(organiser)
        with running_table(tmp_path / "first", code) as first:
            first.awaits(1)
            with pytest.raises(Refusal, match="Another table is using table 1's code"):
                second.link.join(code)
        until(lambda: not organiser.get("/links")["tables"][0]["online"])
        second.link.join(code)
        second.awaits(1)
        with running_table(tmp_path / "first") as first:
            first.live.submit(GiveResult("result 7-0"))
            until(lambda: "Another table has joined" in (first.link.state.trouble or ""))
            second.live.submit(GiveResult("result 3-4"))
            until(lambda: score_of(organiser, game))
        assert organiser.history(game) == ["Table 1 gave 3–4"]
        assert organiser.get("/links")["tables"][0]["online"]


@needs_mosquitto
@pytest.mark.slow
def test_players_are_matched_by_id_through_a_rename_and_beside_a_namesake(tmp_path):
    (home := tmp_path / "table").mkdir()
    with changing_roster(home) as roster:
        roster.put(Person("another", "Bob", listed=True))
    with running_hub(tmp_path / "hub") as organiser:
        organiser.opens(["Samm", "Bob"])
        [game] = organiser.games
        with running_table(home, code_of(organiser)) as table:
            assert table.awaits(1).people == {"Samm": first_id("Samm"), "Bob": first_id("Bob")}
            people.change(home, first_id("Samm"), "Sam", None)
            table.live.submit(GiveResult("result 6-1"))
            until(lambda: score_of(organiser, game) == "6–1")
            until(lambda: organiser.game(game).get("review"))
        assert set(organiser.points) == {"Samm", "Bob"}  # a table does not change the hub's list
    assert sorted(each.name for each in people.everybody(home).values()) == ["Bob", "Bob (2)", "Sam"]


@needs_mosquitto
@pytest.mark.slow
def test_a_hub_that_is_put_back_from_a_copy_is_sent_what_it_lost(tmp_path):
    port, log = free_port(), tmp_path / "hub" / "hub" / "hub.db"
    with running_table(tmp_path / "table") as table:
        with running_hub(tmp_path / "hub", port) as organiser:
            organiser.opens(["Ann", "Bob"])
            before = log.read_bytes()
            table.link.join(code_of(organiser))
            table.awaits(1)
            table.live.submit(GiveResult("result 6-1"))
            until(lambda: organiser.points and not table.link.state.unsent)
        log.write_bytes(before)
        with running_hub(tmp_path / "hub", port) as organiser:
            until(lambda: score_of(organiser, organiser.games[0]) == "6–1")


@needs_mosquitto
@pytest.mark.slow
def test_new_keys_retire_cards_and_codes_and_tables_can_join_again(tmp_path):
    with running_hub(tmp_path / "hub") as organiser, running_table(tmp_path / "table") as table:
        organiser.opens(["Ann", "Bob"])
        old, card = code_of(organiser), organiser.get("/cards")["cards"][0]["card"]
        key = organiser.client.post("/api/hub/keys").json()["key"]
        assert organiser.client.get("/api/hub/links").status_code == 403
        organiser.client.headers["Authorization"] = f"Bearer {key}"
        assert organiser.client.post("/api/hub/card", json={"card": card}).status_code == 403
        with pytest.raises(Refusal, match="does not know that code"):
            table.link.join(old)
        table.link.join(code_of(organiser))
        table.awaits(1)
