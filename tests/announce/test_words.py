import pytest

from tests.session.tapping import Tapping
from tiddlycam.announce.announcer import Announcer
from tiddlycam.announce.rule_words import rule_applied
from tiddlycam.announce.words import commentary, describe, describe_move
from tiddlycam.model.commands import ConfirmResult, CountWink
from tiddlycam.model.entries import Configured, Entry, Kind, Played
from tiddlycam.model.settings import Settings
from tiddlycam.record.match.fold import fold
from tiddlycam.rules import read_move
from tiddlycam.rules.count import WinkState
from tiddlycam.session.status import Phase, Status

OPENING = ["start blue", "blue: B1 flat", "green: G1 flat", "red: R1 flat", "yellow: Y1 flat"]


def status(lines, **settings):
    bodies = [Configured(1, Settings(**settings)), *(Played(1, 10.0 * n, line) for n, line in enumerate(lines))]
    return Status("match", fold([Entry(n, Kind.CALL, 0, body) for n, body in enumerate(bodies, 1)]), Phase.PLAYING)


def heard(before, after, **settings):
    announcer = Announcer()
    announcer.follow(status(before, **settings), 0)
    return " ".join(line.text for line in announcer.follow(status(after, **settings), 0))


@pytest.mark.parametrize(
    ("line", "words", "rule"),
    [
        ("blue: B1 on G1", "Blue squops green.", "squopped"),
        ("blue: B1 pot", "Blue pots.", "extra shot"),
        ("blue: B1 off", "Blue goes off.", "forfeits"),
        ("blue: B1 flat, G1 pot, Y1 off", "Blue pots green and sends yellow off.", "no cost"),
        ("blue: B1 flat, G1 on B1", "Blue goes under green.", "squopped"),
        ("red!: R2 flat", "Red brings in, out of turn.", "accept"),
        ("blue: pass", "Blue passes.", "passed"),
    ],
)
def test_a_move_is_described_with_its_rule(line, words, rule):
    step = status([*OPENING, line]).record.games[0].steps[-1]
    assert describe(step) == words
    assert rule in rule_applied(step)


def test_the_commentary_gives_the_turn_the_clock_and_the_tiddlies():
    [game] = status([*OPENING, "blue: B1 on G1"]).record.games
    assert commentary(game, game.steps[-1]) == (
        "Blue squops green. Green to play. 19:20 left. Tiddlies: blue 1, green 0, red 1, yellow 1."
    )


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"voice": "chatty"}, "Blue pots. Blue again. Tiddlies: blue 3, green 1, red 1, yellow 1."),
        ({"hide_score": True}, "Blue pots. Blue again."),
        ({"voice": "brief"}, "Blue again."),
        ({"voice": "silent"}, ""),
    ],
)
def test_chatty_brief_or_silent(settings, words):
    assert heard(OPENING, [*OPENING, "blue: B1 pot"], **settings) == words


def test_a_revision_is_spoken():
    words = heard([*OPENING, "blue: B1 pot"], [*OPENING, "blue: B1 off"])
    assert words == "Correction. Blue goes off. Green to play."


def test_the_bell_and_the_result_are_spoken_without_symbols():
    assert heard(OPENING, [*OPENING, "time"]) == (
        "Time is up. Blue to play. Blue plays last. Tiddlies: blue 1, green 1, red 1, yellow 1. "
        "Blue and red reach 5 with one more for blue. Green and yellow reach 5 with one more for green."
    )
    assert heard(OPENING, [*OPENING, "time"], hide_score=True) == "Time is up. Blue to play. Blue plays last."
    assert "A draw, 3 and a half to 3 and a half." in heard(OPENING, [*OPENING, "end"])


def test_the_count_is_spoken_by_colour_and_so_is_a_change_to_it(tmp_path):
    at = Tapping(tmp_path)
    at.do("start blue", "set B1 flat, G1 on B1", "round 5")
    assert at.do("blue: pass").startswith("Blue passes. Tiddlies: blue 0, green 1, red 0, yellow 0. That ends rounds.")
    assert at.do(CountWink(1, "B1", WinkState.FREE)).startswith(
        "At the count, a blue is free. Tiddlies: blue 1, green 1, red 0, yellow 0. A draw"
    )
    assert at.do(ConfirmResult(1)) == "Agreed by the players."
    at.table.close()


def test_time_left_is_called_once():
    announcer, now = Announcer(), status(OPENING)
    calls = [line.text for t in range(890, 930) for line in announcer.follow(now, t)]
    assert calls == ["Five minutes left."]


@pytest.mark.parametrize(
    ("lying", "line", "travel", "words"),
    [
        ("B1 on G1", "B1 flat, G1 flat", {"B1": (110, 100), "G1": (600, 300)}, "boondocks green"),
        ("B1 on G1", "B1 flat, G1 flat", {"B1": (300, 100)}, "frees green"),
        ("B1 on G1", "B1 on G1", {"B1": (140, 100), "G1": (140, 100)}, "gromps"),
        ("B1 on G1", "B1 on G1, G1 on Y1", {"B1": (140, 100), "G1": (140, 100)}, "gromps on to yellow"),
        ("B1 on G1", "B1 on G1", {"B1": (103, 100)}, "piddles"),
        ("B1 on G1 R1", "B1 on G1", {"B1": (103, 100)}, "piddles red free"),
        ("B1 flat", "B1 flat", {"B1": (-80, -70)}, "misses the pot"),
        ("B1 flat", "B1 flat", {"B1": (50, 50)}, "approaches the pot"),
        ("B1 flat", "B1 flat", {"B1": (200, 100)}, "plays for position"),
    ],
)
def test_a_shot_is_named_as_a_player_would_name_it(lying, line, travel, words):
    before, shot = status([*OPENING, f"set {lying}"]).record.games[0].game, read_move(f"blue: {line}")
    paths = {wink: ((100, 100), mm) for wink, mm in travel.items()}
    assert describe_move(shot, before, before.play(shot), paths) == f"Blue {words}."


def test_a_foul_that_brings_in_is_said_without_a_stutter():
    assert heard(["start blue"], ["start blue", "blue!: B1 flat"]) == "Blue brings in, which is a foul. Green to play."
