import random
from contextlib import suppress

import pytest

from tests.rules.playing import any_move, play
from tiddlycam.model.entries import Answer, Asked, Clocked, Configured, Entry, Kind, Played, Struck, Undone
from tiddlycam.model.settings import Settings
from tiddlycam.record.formats.report import match_report
from tiddlycam.record.match.fold import fold
from tiddlycam.rules import Colour, Game, IllegalMove, Rules, read_transcripts, write_move, write_transcripts

CALL, RULING = Kind.CALL, Kind.RULING


def log_of(*items):
    """A line is a call, made at ten times its seq. Anything else is (kind, body) or (kind, body, supersedes)."""
    rows = [(CALL, Played(1, 10 * seq, item)) if isinstance(item, str) else item for seq, item in enumerate(items, 1)]
    return [Entry(seq, kind, 10 * seq, *rest) for seq, (kind, *rest) in enumerate(rows, 1)]


def lines(*items):
    return [step.entry.body.line for step in fold(log_of(*items)).games[0].steps][1:]


def blue(fate):
    return Played(1, 20, f"blue: B1 {fate}")


def test_a_revision_replaces_a_call_but_never_a_ruling():
    assert lines("start blue", "blue: B1 flat", (CALL, blue("off"), 2)) == ["blue: B1 off"]
    assert lines("start blue", "blue: B1 flat", (RULING, blue("pot"), 2), (CALL, blue("off"), 2)) == ["blue: B1 pot"]


def test_undoing_a_ruling_lets_the_latest_call_stand_and_can_itself_be_undone():
    items = "start blue", "blue: B1 flat", (RULING, Struck(), 2), (CALL, blue("off"), 2), (RULING, Undone(), 3)
    assert lines(*items) == ["blue: B1 off"]
    assert lines(*items, (RULING, Undone(), 5)) == []


def test_a_shot_that_no_longer_fits_is_kept_and_flagged():
    game = fold(
        log_of("start blue", "blue: B1 pot", "blue: B2 flat", "green: G1 pot", (RULING, blue("flat"), 2))
    ).games[0]
    assert [step.misfit for step in game.steps] == [None, None, "it is green's turn, not blue's", None]
    assert game.game.tiddlies == {"blue": 2, "green": 3, "red": 0, "yellow": 0}


def test_a_lost_extra_shot_does_not_use_up_a_round():
    assert fold(log_of("start blue", "turn green", "time", "green: G1 flat", "green: G2 flat")).games[0].game.round == 0


def test_an_unreadable_line_and_a_shot_after_the_end_are_flagged_and_change_nothing():
    game = fold(log_of("start blue", "blue B1", "end", "blue: B1 pot")).games[0]
    assert [bool(step.misfit) for step in game.steps] == [False, True, False, True]
    assert game.game == play("start blue; end")


def test_the_clock_runs_from_the_first_shot_and_stops_when_told_and_at_the_end():
    stop, go = (RULING, Clocked(1, 30, running=False)), (RULING, Clocked(1, 40, running=True))
    clock = fold(log_of("start blue", "blue: B1 flat", stop, go, "end")).games[0].clock
    assert [clock.left(t) for t in (15, 25, 35, 45, 500)] == [1200, 1195, 1190, 1185, 1180]


def test_settings_hold_from_their_game_on():
    second = (CALL, Played(2, 30, "start red")), (RULING, Configured(2, Settings(rules=Rules.FAMILY)))
    assert [each.game.rules for each in fold(log_of("start blue", "end", *second)).games] == list(Rules)


def test_a_result_is_provisional_until_its_question_is_ruled_on_or_settled():
    items = "start blue", "blue: B1 flat", (CALL, Asked(1, 20, "In?", 2, (Answer("No", "blue: B1 flat"),))), "end"
    for last, provisional in (((), True), (((RULING, blue("flat"), 2),), False), (((CALL, Struck(), 3),), False)):
        assert match_report(fold(log_of(*items, *last)))["games"][0]["result"]["provisional"] is provisional


@pytest.mark.parametrize("seed", range(40))
def test_any_folded_game_replays_from_its_transcript_to_the_same_state(seed):
    chance = random.Random(seed)
    rules, winks = chance.choice(list(Rules)), chance.choice((2, 3, 6))
    game = Game.start(Colour.BLUE, rules, winks)
    items = [(CALL, Configured(1, Settings(rules))), (CALL, Played(1, 0, "start blue", winks=winks))]
    for _ in range(60):
        move = any_move(chance, game)
        items.append(write_move(move))
        with suppress(IllegalMove):
            game = game.play(move)
    for _ in range(8):
        changed = Played(1, chance.uniform(1, 600), write_move(any_move(chance, game)))
        items.append((RULING, chance.choice((Struck(), Undone(), changed)), chance.randint(2, len(items))))
    record = fold(log_of(*items)).games[0]
    assert read_transcripts(write_transcripts([record.transcript]))[0].game == record.game


@pytest.mark.parametrize("seed", range(20))
def test_folding_entry_by_entry_gives_what_folding_them_all_at_once_does(seed):
    rng, entries, record, game = random.Random(seed), [], None, 1
    for seq in range(1, 60):
        game += rng.random() < 0.08
        about, old = rng.choice([game, game, game, max(game - 1, 1)]), rng.choice(entries) if entries else None
        line = rng.choice(["start blue", "blue: B1 flat", "green: G1 pot", "red: R1 off", "end"])
        rows = [(CALL, Played(about, seq, line))] * 4 + [(CALL, Asked(about, seq, "?", seq - 1, (Answer("No", None),)))]
        if old and isinstance(old.body, Played):
            kind = rng.choice([CALL, RULING])
            rows += [(kind, Played(old.body.game, old.body.at, line), old.seq), (kind, Struck(), old.seq)]
        if old and old.kind is RULING:
            rows += [(RULING, Undone(), old.seq)] * 4
        kind, *rest = rng.choice(rows)
        entries.append(Entry(seq, kind, seq, *rest))
        record = fold(entries, record)
        assert record == fold(entries)


def test_a_call_leaves_the_earlier_games_as_they_were_folded():
    entries = log_of("start blue", "end", (CALL, Played(2, 30, "start red")), (CALL, Played(2, 40, "red: R1 flat")))
    earlier = fold(entries[:-1])
    assert fold(entries, earlier).games[0] is earlier.games[0]
