"""The count, through the routes that the pages use."""

import base64
import json
from functools import cache

import cv2
import numpy as np
import pytest
from fastapi.testclient import TestClient
from pydantic import TypeAdapter

from tests.record.matches import SAMPLES, call, new_log, sample_match, saved
from tests.session.tapping import Tapping
from tiddlycam.capture.picture import read_picture
from tiddlycam.model.commands import NewMatch, TapShot
from tiddlycam.model.entries import Answer, Asked, Kind, Weighed
from tiddlycam.record.match.fold import read_match
from tiddlycam.rules import Colour, Game, Rules, read_transcripts
from tiddlycam.session.umpire.whole_mat import read_mat
from tiddlycam.web.app import create_app
from tiddlycam.web.routes import count as count_routes
from tiddlycam.web.views.count import CountView
from tiddlycam.web.views.review import ReviewView
from tiddlycam.web.views.scoreboard import ScoreboardView

PLACES = {
    "B1": (100.0, 50.0),
    "G1": (115.0, 50.0),
    "R3": (-200.0, -100.0),
    "Y1": (-190.0, -100.0),
    "R4": (300.0, 200.0),
}
GAME = "start blue", "blue: B1 flat", "green: G1 on B1", "red: R3 flat", "yellow: Y1 on R3", "set R4 flat", "round 5"
STILL = SAMPLES / "stills" / "binned" / "3"


class Counting:
    def __init__(self, client, match, game=1):
        self.client, self.match, self.game = client, f"/api/matches/{match}", game

    @property
    def count(self):
        return self.client.get(f"{self.match}/games/{self.game}/count").json()

    def do(self, name, **fields):
        seen = self.client.get(self.match).json()["head"]
        return self.client.post(f"{self.match}/commands", json={"do": name, "seen": seen, **fields})

    def change(self, wink, state):
        return self.do("count-wink", game=self.game, wink=wink, state=state)

    def export(self, form):
        return self.client.get(f"{self.match}/exports/{form}").text

    @property
    def result(self):
        count = self.count
        return count["result"]["text"], count["provisional"], count["sureness"]


@pytest.fixture
def at(library, reviewer):
    with new_log(library) as log:
        call(log, *GAME, "blue: pass", places=PLACES)
        log.append(Kind.CALL, log.latest, Weighed(1, {"2⅓–4⅔": 0.716, "5–2": 0.25}, {"R3": 0.72, "B6": 0.95}))
        return Counting(reviewer, log.id)


def test_the_count_gives_each_wink_the_places_and_the_doubtful_piles_first(at):
    count = at.count
    assert [(each["tiddlies"], each["place"], each["points"]) for each in count["colours"]] == [
        (0, 4, "0"),
        *[(1, 1, "2⅓")] * 3,
    ]
    assert [(pile["winks"], pile["doubtful"], pile["out_of_sight"]) for pile in count["piles"]] == [
        (["Y1", "R3"], True, False),
        (["B6"], True, True),
        (["G1", "B1"], False, False),
    ]
    assert count["winks"]["R3"] == {"state": "squopped", "called": "squopped", "chance": 0.72}
    assert count["sureness"] == "Provisional: 71% sure. It could be 5–2 to blue and red."
    assert at.export("csv").splitlines()[-1].endswith(",yes,0.716")
    assert all("71% sure" in at.export(form) for form in ("html", "srt"))


def test_a_change_brings_the_result_with_it_and_the_transcript_replays_to_the_same(at):
    at.change("Y1", "squopped")  # so the pile is the other way up
    assert at.count["position"]["squops"] == [["G1", "B1"], ["R3", "Y1"]]
    assert at.result == ("4½–2½", True, "Changed at the count, and not yet agreed.")
    at.change("B6", "potted")
    assert at.do("confirm-result", game=1, result="4½–2½").status_code == 409
    at.do("confirm-result", game=1, result="6–1")
    assert at.result == ("6–1", False, "Agreed by the players.")
    assert json.loads(at.export("json"))["games"][0]["result"]["chance"] == 1
    assert at.export("winks").endswith("blue: pass\nset R3 on Y1, Y1 flat\nset B6 pot\n")
    [replayed] = read_transcripts(at.export("winks"))
    assert (str(replayed.game.result), replayed.game.result.ended) == ("6–1", "rounds")


def test_an_agreement_lapses_when_the_result_changes_and_one_undo_brings_both_back(at):
    at.do("confirm-result", game=1)
    at.change("R3", "free")
    assert at.result[:2] == ("4–3", True)
    at.do("undo", seq=at.count["undo"])
    assert at.result == ("2⅓–4⅔", False, "Agreed by the players.")


def test_a_set_can_be_inserted_after_the_last_shot_but_one_made_in_play_never_joins_the_count(at):
    steps = at.client.get(at.match).json()["game"]["steps"]
    at.do("insert-move", after=steps[-1]["slot"], line="set B6 pot")
    assert at.result[0] == "5–2"
    at.do("insert-move", after=steps[3]["slot"], line="end")
    potted, field = (at.count["position"][each] for each in ("potted", "field"))
    assert (potted, field) == (["B6"], ["B1", "G1", "R3"])


def test_a_typed_result_stands_until_the_players_choose_the_count(at):
    at.do("give-result", line="result 7-0", game=1)
    at.change("R3", "free")
    assert at.result[0] == "7–0"
    at.do("delete-move", slot=at.count["typed"]["slot"])
    assert at.result[:2] == ("4–3", True)


@pytest.mark.parametrize(("wink", "turn"), [("B1", "blue"), ("B2", "green")])
def test_play_goes_on_when_the_count_shows_that_a_pot_out_was_not_complete(library, reviewer, wink, turn):
    at = Counting(reviewer, saved(library, "start blue", "blue: B1 pot", "blue: B2 pot", rules=Rules.FAMILY, winks=2))
    assert at.do("resume-game", game=1).status_code == 400
    at.change(wink, "free")
    assert at.count["may_resume"]
    at.do("resume-game", game=1)
    [replayed] = read_transcripts(at.export("winks"))
    assert (replayed.game.turn, list(map(str, replayed.game.position.field))) == (turn, [wink])


def test_a_question_asked_after_the_last_shot_is_in_the_count(at, library):
    with library.open(at.count["match"]) as log:
        slot = read_match(log).games[0].shots[-1].slot
        answers = Answer("Yes", "yellow: Y1 on R3"), Answer("No", "yellow: Y1 flat")
        seq = log.append(Kind.CALL, log.latest, Asked(1, log.latest, "Is yellow on red?", slot, answers)).seq
    assert [question["text"] for question in at.count["questions"]] == ["Is yellow on red?"]
    at.do("answer-question", question=seq, choice=1)
    assert (at.count["questions"], at.result[0]) == ([], "4–3")


@pytest.mark.parametrize(
    ("wink", "state", "why"),
    [("B9", "free", "no B9"), ("pot", "free", "not a wink"), ("G1", "free", "already"), ("G1", "off", "state")],
)
def test_a_change_that_cannot_be_made_is_refused_by_its_cause(at, wink, state, why):
    assert why in at.change(wink, state).json()["error"]


def test_a_question_points_at_its_place_in_the_picture(table, player):
    table.sees("start blue", "blue: B1 flat")
    slot = table.asks()
    [question] = player.get("/api/live").json()["board"]["questions"]
    [picture] = player.get(f"/api/matches/{table.log.id}/evidence/{slot}").json()["pictures"]
    rim = next(rim["points"] for rim in picture["after"]["rims"] if rim["wink"] == "G1")
    [place] = picture["asked"]
    assert (place["question"], question["mm"]) == (question["seq"], list(PLACES["G1"]))
    assert place["px"] == pytest.approx(np.mean(rim, 0), abs=0.05)


def test_the_views_are_as_their_schemas_say(library, table, player):
    match = sample_match(library)
    table.sees(*GAME, places=PLACES)
    for kind, answer in (
        (ReviewView, player.get(f"/api/matches/{match}").json()),
        (CountView, player.get(f"/api/matches/{match}/games/1/count").json()),
        (ScoreboardView, player.get("/api/live").json()["board"]),
    ):
        adapter = TypeAdapter(kind)
        answer.pop("score_only", None)
        assert json.loads(adapter.dump_json(adapter.validate_json(json.dumps(answer), strict=True))) == answer


@cache
def still_as_read():
    return read_mat(read_picture(STILL.with_suffix(".jpg")), Game.start(Colour.BLUE))


@pytest.fixture
def tapping(tmp_path):
    tapping = Tapping(tmp_path / "home")
    app = create_app(tapping.library, tapping.table, keyless=True)
    tapping.client = TestClient(app, "http://localhost", headers={"Authorization": "Bearer none"})
    yield tapping
    tapping.table.close()


def photograph(tapping, content):
    address = f"/api/matches/{tapping.table.status.match}/photograph?seen={tapping.record.head}"
    return tapping.client.post(address, content=content)


@pytest.mark.slow
def test_a_photograph_of_the_whole_mat_ends_a_game_of_taps_and_gives_its_count(tapping):
    tapping.do("start yellow", TapShot("pot"), TapShot("flat"))
    answer = photograph(tapping, STILL.with_suffix(".jpg").read_bytes()).json()
    at = Counting(tapping.client, answer["match"], answer["game"])
    count = at.count
    assert [each["tiddlies"] for each in count["colours"]] == [5, 2, 4, 4]  # as the picture's truth has it
    assert count["provisional"] and count["piles"][0]["doubtful"]
    # Rims touch in this picture's heap, so no result need have an even chance. The right one must have the most.
    likely = tapping.record.games[0].likely_results
    assert max(likely, key=likely.get) == count["result"]["text"]
    assert str(read_transcripts(at.export("winks"))[0].game.result) == count["result"]["text"]

    lone = next(name for name, wink in count["winks"].items() if name[0] == "G" and wink["state"] == "free")
    picture = tapping.client.get(f"{at.match}/games/1/count/{lone}").json()["picture"]
    image = cv2.imdecode(np.frombuffer(base64.b64decode(picture["after"]["jpeg"]), np.uint8), cv2.IMREAD_COLOR)
    x, y = np.mean(next(rim["points"] for rim in picture["after"]["rims"] if rim["wink"] == lone), 0).astype(int)
    assert image[y, x].argmax() == 1 and image[y, x, 1] > 1.5 * image[y, x, 2]

    at.do("undo")
    assert tapping.game.game.turn is Colour.BLUE


@pytest.mark.slow
def test_a_photograph_alone_is_a_game_of_its_own_and_a_saved_one_can_be_counted_again(tapping, monkeypatch):
    picture = STILL.with_suffix(".jpg").read_bytes()
    monkeypatch.setattr(count_routes, "read_mat", lambda *_: still_as_read())
    match = photograph(tapping, picture).json()["match"]
    assert (len(tapping.record.games), tapping.game.provisional) == (1, True)
    tapping.do(NewMatch())
    assert tapping.board["count"] == {"match": match, "game": 1}
    at = Counting(tapping.client, match)
    first = at.count
    assert any(pile["out_of_sight"] for pile in first["piles"])
    at.change("B1", "potted")
    tapping.client.post(f"{at.match}/photograph?game=1&seen={at.count['head']}", content=picture)
    assert at.count["seen"] > first["seen"]
    assert at.count["position"] == first["position"]


def test_a_photograph_with_no_mat_in_it_says_so_and_begins_no_game(tapping):
    refused = photograph(tapping, cv2.imencode(".jpg", np.full((360, 640, 3), 90, np.uint8))[1].tobytes())
    assert refused.status_code == 400
    assert "mat" in refused.json()["error"]
    assert not tapping.record.games


def test_an_answer_that_changes_the_count_can_be_undone_there(library, reviewer):
    with new_log(library) as log:
        call(log, *GAME, "blue: pass", places=PLACES)
        slot = read_match(log).games[0].shots[-1].slot
        answers = Answer("0", "yellow: Y1 on R3"), Answer("1", "yellow: Y1 on R3", "set R3 pot")
        asked = log.append(
            Kind.CALL, log.latest, Asked(1, 0.0, "How many reds were in the pot at the end?", slot, answers)
        )
        at = Counting(reviewer, log.id)
    before = at.result
    at.do("answer-question", question=asked.seq, choice=1)
    assert at.result[0] != before[0]
    at.do("undo", seq=at.count["undo"])
    assert at.result == before
