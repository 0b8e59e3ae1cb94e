"""A club's stored records, starting from a home folder of the second release: one list, erasure, copies and backups."""

import json
import shutil
import threading
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import get_args, get_type_hints
from zipfile import ZipFile

import pytest
from fastapi.testclient import TestClient

from tests.record.matches import call, saved
from tests.record.test_formats import FORMAT_1, FORMAT_2, holds
from tiddlycam.hub.entries import HubEntry
from tiddlycam.model.errors import Refusal
from tiddlycam.record.formats import backup
from tiddlycam.record.formats.report import match_report
from tiddlycam.record.library import hub_log, people
from tiddlycam.record.library.catalogue import catalogue
from tiddlycam.record.library.erasing import erase
from tiddlycam.record.library.hub_merging import PLAYER_FIELDS
from tiddlycam.record.library.matches import Library
from tiddlycam.record.match.fold import read_match
from tiddlycam.web.app import create_app
from tiddlycam.web.key import lasting_key

CLUB = FORMAT_2 / "club"
SHOWN = json.loads((CLUB / "shown.json").read_bytes())


@pytest.fixture
def home(tmp_path):
    return Path(shutil.copytree(CLUB / "home", tmp_path / "home"))


def ids(home):
    return {person.name: person.id for person in people.everybody(home).values()}


def points(event):
    return {row["name"]: row["points"] for row in event["leagues"][0]["rows"]}


def events(organiser):
    """Each one's points, oldest first."""
    with organiser.hub.writer.club() as club:
        numbers = list(club.events)
    return [points(organiser.get("/event", event=number)["event"]) for number in numbers]


def totals(home):
    return {card.id: card.totals for library in people.libraries(home) for card in catalogue(library)}


def files_naming(home, *names):
    paths = (path for path in home.rglob("*") if path.is_file())
    return [path.relative_to(home).as_posix() for path in paths if any(n.encode() in path.read_bytes() for n in names)]


pytestmark = pytest.mark.slow
THEN = [points(event) for event in SHOWN["events"].values()]


def test_the_second_releases_club_opens_whole_with_one_list_and_its_printed_cards(start, home):
    with start(home) as organiser:
        assert events(organiser) == THEN
        assert {each["name"]: each["card"] for each in organiser.get("/cards", event=1)["cards"]} == SHOWN["cards"]
        games = [game for each in SHOWN["events"]["3"]["rounds"] for game in each["games"]]
        assert holds(organiser.games, games)
        assert organiser.client.get(f"/api{games[0]['review']}").status_code == 200
        listed = organiser.client.get("/api/people").json()["people"]
    table = TestClient(create_app(Library(home), keyless=True), "http://localhost")
    assert holds(table.get("/api/matches").json()["matches"], SHOWN["matches"])
    assert table.get("/api/people").json()["people"] == listed
    by_id = {each["id"]: each for each in listed}
    assert holds([by_id[each["id"]] for each in SHOWN["people"]], SHOWN["people"])
    names = ["Annabel", "Bertram", "Cyrus", "Dilys", "Edwina", "Fenella", "Samuel", "Tamsin Lee", "Zebedee"]
    assert [each["name"] for each in listed] == names


def test_a_rename_on_either_side_shows_on_both(start, home):
    with start(home) as organiser:
        people.change(home, ids(home)["Annabel"], "Anna", None)
        assert "Anna" in organiser.points
        organiser.orders("change-entry", player=2, name="Bert")
        assert catalogue(Library(home))[0].players == ("Anna", "Bert")
        assert "already a player" in organiser.tries("change-entry", player=2, name="Tamsin Lee").text


def test_a_misspelt_regular_is_merged_and_keeps_one_rating(start, home):
    with start(home) as organiser:
        organiser.opens(["Anabel", "Samuell"])
        assert sorted(each["name"] for each in organiser.event["players"].values()) == ["Anabel", "Samuel"]
        organiser.rules(organiser.games[0], "4-3")
        with pytest.raises(Refusal, match="entered the same event"):
            people.merge(home, ids(home)["Anabel"], ids(home)["Samuel"])
        people.merge(home, misspelt := ids(home)["Anabel"], ids(home)["Annabel"])
        assert set(organiser.points) == {"Annabel", "Samuel"}
        assert organiser.tries("enter", entrants="Annabel").status_code == 400
        people.separate(home, misspelt)
        assert set(organiser.points) == {"Anabel", "Samuel"}


def test_a_card_is_one_persons_even_in_a_club_that_is_begun_again(start, tmp_path):
    with start() as organiser:
        organiser.opens(["Ann", "Bob", "Cy", "Di"])
        anns = next(each["card"] for each in organiser.get("/cards")["cards"] if each["name"] == "Ann")
    (tmp_path / "hub" / "hub.db").unlink()
    shutil.rmtree(tmp_path / "hub" / "copies")
    with start() as organiser:
        organiser.opens(["Di", "Cy", "Bob", "Ann"])
        assert organiser.names([organiser.client.post("/api/hub/card", json={"card": anns}).json()["player"]]) == [
            "Ann"
        ]


@pytest.mark.parametrize("hub", ["running", "never started"])
def test_erasing_takes_every_spelling_from_every_file_and_leaves_the_scores(start, home, hub):
    def erase_both():
        for name in ("Bertram", "Samuel"):
            erase(home, ids(home)[name])

    def anonymous(scores):
        return json.loads(json.dumps(scores).replace("Bertram", "Former player 1").replace("Samuel", "Former player 2"))

    before = totals(home)
    shutil.copy(home / "hub" / "hub.db", home / "hub" / "damaged-1.db")
    backup.save(home, old := home.with_name("old"))
    if hub == "never started":
        erase_both()
        assert files_naming(home, "Bertr", "Samuel") == []
    with start(home) as organiser:
        if hub == "running":
            with hub_log.HubLog(home / "hub" / "hub.db") as log:
                log.keep_copy()
            assert events(organiser) == THEN
            erase_both()
        assert files_naming(home, "Bertr", "Samuel") == []
        backup.restore(home, old)
        assert events(organiser) == anonymous(THEN)
    assert json.loads(json.dumps(totals(home))) == anonymous(before)
    assert files_naming(home, "Bertr", "Samuel") == []


def test_erasing_reaches_the_first_releases_matches_and_a_tables_ledger(tmp_path):
    home = Path(shutil.copytree(FORMAT_1 / "season" / "home", tmp_path / "home"))
    shutil.copy(Path(__file__).parent / "fixtures" / "format-1" / "link.json", home)

    def scores():
        """But for her own total: a match that spelt her in two ways now adds them, as after any rename."""
        cards = catalogue(Library(home))
        others = [
            each for card in cards for each in card.totals if each[0].casefold() not in ("ann", "former player 1")
        ]
        return [game.score for card in cards for game in card.games], others

    before = scores()
    erase(home, ids(home)["Ann"])
    assert scores() == before
    assert files_naming(home, '"Ann"', '"ann"') == []


@pytest.mark.parametrize(
    ("damage", "said"),
    [(lambda data: data[:-100], "damaged"), (lambda data: b"", "empty"), (None, "missing")],
    ids=["short", "empty", "missing"],
)
def test_a_hub_puts_back_its_own_copy_and_says_so(start, home, damage, said):
    with start(home) as organiser:
        organiser.rules(organiser.games[2], "7-0")
        before = events(organiser)
    log = home / "hub" / "hub.db"
    log.write_bytes(damage(log.read_bytes())) if damage else log.unlink()
    with start(home) as organiser:
        assert events(organiser) == before
        assert f"file was {said}" in organiser.hub.writer.notice
    with start(home) as organiser:
        assert organiser.hub.writer.notice is None


def test_with_no_copy_a_hub_keeps_what_can_be_read_and_says_what_is_lost(start, home):
    log = home / "hub" / "hub.db"
    log.write_bytes(bytes(100) + log.read_bytes()[100:])
    with start(home) as organiser:
        assert events(organiser) == THEN
    shutil.rmtree(home / "hub" / "copies")
    log.write_bytes(b"")
    with start(home) as organiser:
        assert "there is no copy" in organiser.hub.writer.notice


def test_a_full_disk_gives_507_and_loses_nothing(start, home):
    with start(home) as organiser:
        organiser.hub.writer._store._log.database.rows("PRAGMA max_page_count = 1")
        answer = organiser.tries("open-event", title="", entrants="\n".join(f"Player {n}" for n in range(30)), plan={})
        assert (answer.status_code, "is full" in answer.text) == (507, True)
        assert events(organiser) == THEN


def test_a_backup_of_a_running_hub_restores_in_an_empty_home_without_its_secrets(start, home, tmp_path):
    path, new = tmp_path / "club", tmp_path / "new"
    with start(home) as organiser:
        assert str(backup.save(home, path)) == "9 people, 2 events and 3 matches"
        review = organiser.games[0]["review"]
    with ZipFile(path) as archive:
        assert not [name for name in archive.namelist() if lasting_key(home / "hub").encode() in archive.read(name)]
    assert str(backup.restore(new, path)) == "9 people, 2 events and 3 matches"
    assert str(backup.restore(new, path)) == "0 people, 0 events and 0 matches"
    assert (totals(new), people.everybody(new)) == (totals(home), people.everybody(home))
    with start(new) as organiser:
        assert (events(organiser), organiser.games[0]["review"]) == (THEN, review)
        assert organiser.get("/cards", event=1)["cards"][0]["card"] not in SHOWN["cards"].values()


def test_a_backup_that_is_taken_during_play_has_each_match_as_it_was_at_some_moment(tmp_path):
    library, stop = Library(tmp_path / "home"), threading.Event()
    with library.open(match := saved(library, "start blue")) as log:

        def play():
            while not stop.wait(0.01):
                call(log, "blue: B1 flat", "green: G1 flat", "red: R1 flat", "yellow: Y1 flat")

        (table := threading.Thread(target=play)).start()
        try:
            for number in range(4):
                assert not backup.save(library.root, tmp_path / f"{number}.zip").troubles
        finally:
            stop.set()
            table.join()
        played = log.entries()
    for number in range(4):
        backup.restore(tmp_path / "new", tmp_path / f"{number}.zip")
        with Library(tmp_path / "new").open(match) as log:
            restored = log.entries()
        assert restored == played[: len(restored)] and len(restored) % 4 == len(played) % 4


def test_with_the_keys_printed_cards_go_on_working(start, home, tmp_path):
    backup.save(home, path := tmp_path / "club", keys=True)
    backup.restore(new := tmp_path / "new", path)
    with start(new) as organiser:
        assert {each["name"]: each["card"] for each in organiser.get("/cards", event=1)["cards"]} == SHOWN["cards"]


def test_a_restore_adds_to_a_running_hub_that_has_a_club_of_its_own(start, home, tmp_path):
    backup.save(home, path := tmp_path / "club")
    ours = saved(Library(other := tmp_path / "other"), "start blue", "result 7-0")
    with start(other) as organiser:
        organiser.opens(["Yusuf", "Cyrus"])
        organiser.rules(organiser.games[0], "6-1")
        [own] = events(organiser)
        for _ in range(2):
            backup.restore(other, path)
            assert events(organiser) == [own, *THEN]
        with organiser.hub.writer.club() as club:
            assert list(club.names.values()).count("Cyrus") == 1
            assert len(set(club.cards.values())) == len(club.names)
    assert (Library(other).ids()[0], len(Library(other).ids())) == (ours, 4)


def test_pairs_substitutes_and_play_offs_survive_renumbering_and_can_go_on(start, tmp_path):
    def ranks(organiser, event):
        leagues = organiser.get("/event", event=event)["event"]["leagues"]
        return [[(row["rank"], row["name"], row["points"]) for row in league["rows"]] for league in leagues]

    with start(tmp_path / "old") as organiser:
        organiser.opens(["Ann", "Bob"])
        organiser.rules(organiser.games[0], "3½-3½")
        organiser.orders("play-off")
        organiser.rules(organiser.games[-1], "2-5")
        organiser.opens(["Ann & Bob", "Cy & Di", "Ed & Flo"], sides="pairs")
        organiser.rules(organiser.games[0], "6-1")
        organiser.orders("substitute", player=3, name="Gus")
        before = [ranks(organiser, event) for event in (1, 2)]
    backup.save(tmp_path / "old", tmp_path / "club")
    with start(tmp_path / "new") as organiser:
        organiser.opens(["Yan", "Flo", "Zoe"])
        backup.restore(tmp_path / "new", tmp_path / "club")
        assert [ranks(organiser, event) for event in (2, 3)] == before
        organiser.orders("enter", event=3, entrants="Yan & Zoe")
        assert len(ranks(organiser, 3)[0]) == 4


def test_a_restore_brings_back_and_carries_on_and_never_takes_away(start, home, tmp_path):
    with start(home) as organiser:
        backup.save(home, early := tmp_path / "early")
        organiser.rules(organiser.games[2], "7-0")
        played = events(organiser)[1]
        organiser.orders("delete-event", event=1)
        backup.save(home, late := tmp_path / "late")
        backup.restore(home, early)
        assert events(organiser) == [played, THEN[0]]
    for name, score in (("behind", None), ("apart", "1-6")):
        backup.restore(new := tmp_path / name, early)
        with start(new) as organiser:
            if score:
                organiser.rules(organiser.games[2], score)
            before, tally = events(organiser), backup.restore(new, late)
            assert events(organiser) == (before if score else [THEN[0], played])
            assert any("went on differently" in note for note in tally.notes) == bool(score)


def test_the_first_releases_matches_are_the_same_after_a_backup(tmp_path):
    def reports(library):
        for match in library.ids():
            with library.open(match) as log:
                yield match, log.began, match_report(read_match(log))

    home = Path(shutil.copytree(FORMAT_1 / "season" / "home", tmp_path / "home"))
    backup.save(home, path := tmp_path / "season")
    assert not backup.restore(tmp_path / "new", path).troubles
    for now, then in zip(reports(Library(tmp_path / "new")), reports(Library(home)), strict=True):
        assert now[:2] == then[:2] and holds(now[2]["games"], then[2]["games"])
        assert now[2]["match"] == then[2]["match"]


def test_a_backup_that_is_cut_off_changes_nothing(home, tmp_path):
    backup.save(home, path := tmp_path / "club")
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(Refusal, match="cut off"):
        backup.restore(tmp_path / "new", path)
    assert not (tmp_path / "new").exists()


def test_a_restore_knows_which_of_the_hubs_numbers_are_players():
    """A new field of whole numbers belongs in PLAYER_FIELDS, or here."""
    others = {"event", "fixture", "table", "seq", "attempt", "kept", "id", "league", "step", "best", "least_games"}

    def numbered(kind, name=None):
        if kind is int:
            yield name
        elif is_dataclass(kind) and name != "plan":
            for each in fields(kind):
                yield from numbered(get_type_hints(kind)[each.name], each.name)
        for each in get_args(kind):
            yield from numbered(each, name)

    assert set(numbered(HubEntry)) - others == PLAYER_FIELDS
