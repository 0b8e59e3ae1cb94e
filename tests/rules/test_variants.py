"""Other sets, other orders, the family game's choices, house rules and declared results."""

import datetime
from dataclasses import replace
from fractions import Fraction

import pytest
from pydantic import TypeAdapter

from tests.rules.playing import play, then
from tiddlycam.rules import (
    Colour,
    Ending,
    Game,
    IllegalMove,
    MalformedLine,
    Match,
    Rules,
    Side,
    Transcript,
    Variant,
    read_transcripts,
    write_transcripts,
)

BLUE, GREEN, RED, YELLOW = Colour


def test_play_follows_the_order_given():
    game = play("colours blue red green yellow; start red; red: R1 flat; green: G1 flat; yellow: pass; blue: pass")
    assert game.turn is RED
    assert not game.variant.is_usual_order
    assert Variant((RED, YELLOW, GREEN)).is_usual_order


def test_an_opponent_nominates_even_where_partners_play_one_after_the_other():
    game = play("winks 1; colours blue red green yellow; start blue; set B1 on G1, R1 on Y1; blue: pass; red: pass")
    assert (game.turn, game.nominating) == (GREEN, True)
    game = play("winks 1; colours blue red green yellow; start red; set B1 on G1, R1 on Y1; red: pass; blue: pass")
    assert (game.turn, game.nominating) == (GREEN, True)


def test_fewer_colours_play_the_family_game_each_for_itself():
    game = play("winks 1; colours blue red; start red; red: R1 flat; blue: B1 pot")
    assert (game.rules, str(game.result), game.result.winners) == (Rules.FAMILY, "blue wins", (BLUE,))
    assert (game.result.points_for(BLUE), game.result.points_for(RED)) == (1, 0)


@pytest.mark.parametrize("line", ["green: G1 flat", "green!: G1 flat", "turn green", "red: R1 on G1", "start green"])
def test_a_colour_that_is_not_in_play_is_refused(line):
    with pytest.raises(IllegalMove):
        play(f"colours blue red; start red; {line}")


def test_three_colours_may_be_two_against_one():
    game = play("winks 1; colours blue green red; partners yes; start red; red: R1 pot")
    assert str(game.result) == "blue and red win"
    assert str(play("winks 1; colours blue green red; partners yes; start green; green: G1 pot").result) == "green wins"


def test_a_colour_with_a_wink_lost_pots_out_with_the_rest():
    game = play("winks 2, red 1; start red; red: R1 pot")
    assert game.finished == (frozenset({RED}),)
    with pytest.raises(IllegalMove, match="red has 5 winks"):
        play("winks red 5; start red; red: R6 flat")


def test_each_for_itself_level_partners_draw():
    game = play("rules family; partners no; start blue; set B1 pot, R1 pot; time")
    assert (str(game.result), game.result.first) == ("a draw", (BLUE, RED))
    assert [game.result.points_for(colour) for colour in Colour] == [0.5, 0, 0.5, 0]


def test_a_head_start_of_fewer_winks_counts_at_the_pot_and_at_the_bell():
    opening = "rules family; head start green pots 2; start green; set B1 pot, B2 pot, B3 pot; green: G1 pot"
    assert play(f"{opening}; green: G2 pot").result.ended is Ending.POT_OUT
    assert play(f"{opening}; time").result.winner is Side.GREEN_YELLOW


def test_a_head_start_of_two_shots_still_earns_more_by_potting():
    game = play("rules family; head start blue two shots; start blue; blue: B1 pot; blue: B2 flat")
    assert game.turn is BLUE
    assert then(game, "blue: B2 flat; green: G1 flat").turn is RED


def test_each_set_of_rules_drops_the_other_s_choices():
    every = Variant(partners=False, to_pot={RED: 3}, two_shots=(RED,), unplayed_tiddlies=True)
    assert Game.start(RED, variant=every).variant == Variant(unplayed_tiddlies=True)
    assert Game.start(RED, Rules.FAMILY, variant=every).variant == replace(every, unplayed_tiddlies=False)


def test_unplayed_winks_count_tiddlies_by_house_rule():
    moves = "start blue; blue: B1 pot; blue: B2 on G1"
    assert list(play(moves).tiddlies.values()) == [4, 0, 0, 0]
    assert list(play(f"house rules unplayed tiddlies; {moves}").tiddlies.values()) == [8, 5, 6, 6]


def test_unplayed_winks_earn_free_turns_by_house_rule():
    moves = "winks 2; start blue; set R1 flat; blue: B1 on G1 G2 Y1 Y2"
    assert play(moves).squop_up.free_turns == 1
    assert play(f"house rules unplayed free turns; {moves}").squop_up.free_turns == 3


@pytest.mark.parametrize("starter", Colour)
def test_a_colour_that_plays_again_by_mistake_uses_up_no_round(starter):
    once = play(f"start {starter}; round 4; turn green; green: G1 flat")
    twice = then(once, "green!: G2 flat")
    assert (twice.turn, twice.round) == (RED, once.round)
    potting = then(once, "green!: G2 pot; green: G3 flat")
    assert (potting.turn, potting.round) == (RED, once.round)


def test_a_colour_that_jumps_others_still_passes_their_turns():
    assert play("start blue; round 4; turn green; green: G1 flat; red: pass; green!: G2 flat").round == 5
    assert play("start blue; round 4; turn green; green: G1 flat; turn red; green!: G2 flat").round == 5


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        ("result 5½-1½", "5½–1½"),
        ("Result: 5.5 – 1.5.", "5½–1½"),
        ("result 5 1/2 - 1 1/2", "5½–1½"),
        ("result 4,67-2,33 # agreed", "4⅔–2⅓"),
        ("result ½-6½", "½–6½"),
        ("result 6*-1*", "6*–1*"),
        ("result 0-7*", "0*–7*"),
        ("end; result 7-0", "7–0"),
    ],
)
def test_a_result_can_be_declared(typed, text):
    game = play(f"start red; red: R1 pot; {typed}")
    assert (str(game.result), game.result.ended, game.turn) == (text, Ending.AGREED, None)


@pytest.mark.parametrize(
    ("lines", "text"),
    [
        ("start red; result 2-5", "green and yellow win"),
        ("start red; result red wins", "blue and red win"),
        ("start red; result draw", "a draw"),
        ("partners no; start red; result yellow", "yellow wins"),
    ],
)
def test_a_family_game_is_declared_by_its_winner(lines, text):
    result = play(f"rules family; {lines}").result
    assert (str(result), result.points) == (text, None)


@pytest.mark.parametrize(
    ("lines", "reason"),
    [
        ("start red; result 5-1", "total 7"),
        ("start red; result red wins", "with points"),
        ("start red; result 5", "looks like"),
        ("rules family; partners no; start red; result 5-2", "name the winner"),
        ("colours blue", "two to four"),
        ("head start red 4", "a head start is like"),
        ("date 01/02/2024", "could be 2024-01-02 or 2024-02-01"),
        ("rule family", "not a move"),
        ("wink 4", "not a move"),
        ("winks four", "whole number"),
        ("strat red", "not a move"),
    ],
)
def test_a_line_that_cannot_hold_is_refused_with_the_reason(lines, reason):
    with pytest.raises((IllegalMove, MalformedLine), match=reason):
        play(lines)


def test_a_match_of_three_each_for_itself_goes_by_wins():
    lineup = {BLUE: "A", GREEN: "B", RED: "C"}
    won = play("colours blue green red; start red; result red wins").result
    match = Match(3).add(lineup, won)
    assert (match.points(), match.is_over) == ({"A": 0, "C": 1, "B": 0}, False)
    assert match.add(lineup, won).is_over


def test_a_game_keeps_the_handicaps_that_it_was_played_off():
    lineup, result = dict(zip(Colour, "ABAB", strict=True)), play("start red; result 4-3").result
    match = Match(handicaps={"B": Fraction(2)}).add(lineup, result, {}).add(lineup, result)
    assert match.points() == {"A": 9, "B": 5}


def test_a_variant_is_hashable_and_survives_json():
    variant = Variant((BLUE, RED, GREEN), {RED: 5}, partners=True, to_pot={GREEN: 3}, two_shots=(BLUE,))
    adapter = TypeAdapter(Variant)
    assert {adapter.validate_json(adapter.dump_json(variant))} == {variant}


@pytest.mark.parametrize(
    "name", ["Ann", "O'Brien", 'A, "B" #1', "李 雷", "and", "& co", "none", "a\nb", "red", "Jo B."]
)
def test_names_handicaps_and_the_date_read_back_and_do_not_leak_into_the_next_game(name):
    named = Transcript(
        Game.start(RED), (), {BLUE: name, RED: "Bo"}, {BLUE: Fraction(-3, 2), RED: 4}, datetime.date(2024, 2, 1)
    )
    games = [named, Transcript(Game.start(BLUE)), named]
    assert read_transcripts(write_transcripts(games)) == games


@pytest.mark.parametrize("date", ["2024-03-25", "25/03/2024", "3/25/2024", "Monday 25th March 2024", "Mar 25, 2024."])
def test_a_heading_as_people_type_it(date):
    text = f"Start: red\nDate: {date}\nPlayers: Blue & red: Ann Lee; green = Bob\nplayer yellow Cy # late\nred: R1 pot"
    (game,) = read_transcripts(text)
    assert game.names == {BLUE: "Ann Lee", RED: "Ann Lee", GREEN: "Bob", YELLOW: "Cy"}
    assert game.date == datetime.date(2024, 3, 25)
