"""What goes wrong on the night, and two organisers at once."""

import pytest

from tests.hub.organiser import NINE

FOUR = NINE[:4]


def test_an_order_that_is_sent_twice_is_obeyed_once(organiser):
    for _ in range(2):
        organiser.opens(FOUR)
    seen = organiser.hub.writer.head
    for _ in range(2):
        organiser.orders("enter", entrants="Ed", seen=seen)
    assert [each["players"] for each in organiser.get("/club")["events"]] == [5]
    game = organiser.games[0]
    assert {organiser.claims(game[seat][0], game, "4-3").status_code for seat in ["left"] * 2 + ["right"] * 2} == {200}
    assert len(organiser.history(game)) == 2


def test_a_stale_sheet_overwrites_nothing(organiser):
    organiser.opens(FOUR)
    seen, (one, two, *_) = organiser.hub.writer.head, organiser.games
    organiser.rules(one, "6-1", seen=seen)
    organiser.rules(two, "5-2", seen=seen)
    organiser.orders("change-plan", title="Open", plan={"minutes": 10}, seen=seen)
    organiser.orders("change-entry", player=1, name="Annie", seen=seen)
    stale = [
        organiser.tries("rule-game", fixture=one["id"], left=one["left"], score="1-6", seen=seen),
        organiser.tries("change-plan", title="Cup", plan={}, seen=seen),
        organiser.tries("change-entry", player=1, name="Ann", handicap="2", seen=seen),
    ]
    assert [each.status_code for each in stale] == [409] * 3 and "6–1" in stale[0].text
    assert organiser.event["plan"]["minutes"] == 10 and organiser.game(one)["result"]["text"] == "6–1"


@pytest.mark.parametrize("typed", ["6½-½", "½-6½"])
def test_a_typed_score_goes_to_whoever_won(organiser, typed):
    organiser.opens(FOUR)
    game = organiser.games[0]
    unsaid = organiser.tries("rule-game", fixture=game["id"], left=game["left"], score=typed, winner="nobody")
    assert "who won" in unsaid.text
    organiser.rules(game, typed, winner="right")
    assert organiser.game(game)["result"]["text"] == "½–6½"


def test_a_score_for_the_wrong_round_is_taken_back(organiser):
    organiser.opens(FOUR)
    game = organiser.games[-1]
    organiser.claims(game["left"][0], game, "6-1")
    organiser.claims(game["right"][0], game, None)
    assert not organiser.event["can_redraw"]
    organiser.claims(game["left"][0], game, None)
    assert "claims" not in organiser.game(game) and organiser.event["can_redraw"]


@pytest.mark.parametrize("finishing", [False, True])
def test_one_who_withdraws_leaves_the_round_unless_they_are_finishing_its_game(organiser, finishing):
    organiser.opens(FOUR)
    one, two = organiser.games[:2]
    organiser.rules(one, "4-3")
    organiser.orders("withdraw", players=two["left"], finishing=finishing)
    assert [game["id"] for game in organiser.games if two["left"] in (game["left"], game["right"])] == [
        two["id"]
    ] * finishing


def test_a_withdrawal_is_marked_in_the_exports(organiser):
    organiser.opens(FOUR)
    organiser.rules(first := organiser.games[0], "6-1")
    organiser.orders("withdraw", players=first["left"])
    for game in organiser.games[1:]:
        organiser.rules(game, "4-3")
    [name] = organiser.names(first["left"])
    sheet, page = (organiser.client.get(f"/api/hub/exports/{each}").text for each in ("standings.csv", "event.html"))
    assert sheet.splitlines()[-1] == f'Standings,,{name},1,6.0,6.0,6.0,6.0,,"withdrawn, too few games"'
    assert f'{name} <span class="small">(withdrawn, too few games)' in page


def test_a_pair_takes_a_substitute_and_keeps_its_points_and_its_draw(organiser):
    organiser.opens(["Ann and Bob", "Cy & Di", "Ed & Flo", "Gus & Hal"], sides="pairs")
    before = organiser.games
    organiser.rules(played := next(game for game in before if 1 in game["left"] + game["right"]), "3½-3½")
    organiser.orders("substitute", player=1, name="Ivy")
    assert organiser.points["Ivy & Bob"] == "3½"
    for old, new in zip(before, organiser.games, strict=True):
        seats = [9 if player == 1 and old is not played else player for player in old["left"] + old["right"]]
        assert (new["table"], new["left"] + new["right"]) == (old["table"], seats)
    assert "three in a pair" in organiser.tries("enter", entrants="Ann").text
    assert "entered already" in organiser.tries("substitute", player=2, name="Cy").text
    organiser.orders("substitute", player=9, name="Ann")
    assert "Ann & Bob" in organiser.points


def test_the_finalists_can_be_changed_until_the_final_begins(organiser):
    organiser.opens(FOUR, final="all-play-all")
    for game in organiser.games:
        organiser.rules(game, "3½-3½")
    assert organiser.event["finalists"] == {"chosen": [1, 2, 3, 4], "qualified": [1, 2, 3, 4], "level": True}
    organiser.orders("draw-next")
    organiser.orders("choose-finalists", finalists=[2, 4])
    [final] = organiser.games[6:]
    organiser.orders("rule-game", fixture=final["id"], left=[4], score="5-2")
    assert organiser.tries("choose-finalists", finalists=[1, 2]).status_code == 409
    assert [(each["rank"], each["who"]) for each in organiser.event["finish"]] == [(1, 4), (2, 2), (3, 1), (3, 3)]


def test_a_rehearsal_says_how_the_list_was_read(organiser):
    organiser.opens(["Samuel", "Bob"])
    fields = {"title": "", "entrants": "Tonight:\nSamuell\t2\nBob\t0", "plan": {}}
    found = organiser.client.post("/api/hub/rehearsals", json=fields).json()
    assert found["plan"]["handicaps"] and found["newcomers"] == [3] and "Did you mean Samuel?" in found["notes"][-1]
