import random
from fractions import Fraction

import pytest

from tiddlycam.events.entrants_sheet import read_entrants
from tiddlycam.events.plan import Plan, System
from tiddlycam.events.ratings import expected_points, fit_ratings, predicted_points, suggested_handicap
from tiddlycam.events.results_sheet import read_results
from tiddlycam.events.scores import Score
from tiddlycam.events.sheet_event import SheetEvent
from tiddlycam.events.standings import ScoredGame


def paper(*games, entrants=None):
    results = read_results("\n".join(["left,right,score", *games])).games
    return SheetEvent(read_entrants(entrants).entrants if entrants else [], results)


def table(*games, by="player", entrants=None, halve_lone=False):
    return paper(*games, entrants=entrants).standings(by, halve_lone=halve_lone)


def test_points_per_game_outrank_points():
    placings = table("A,B,4⅔-2⅓", "A,B,4⅔-2⅓", "A,B,4⅔-2⅓", "C,B,5-2", "C,D,5-2")
    assert [(each.who, each.points, each.ppg) for each in placings] == [
        ("C", 10, 5),
        ("A", 14, Fraction(14, 3)),
        ("B", 9, Fraction(9, 4)),
        ("D", 2, 2),
    ]


def test_handicaps_move_a_quarter_of_the_difference_and_a_lone_players_counts_twice():
    entrants = "name,handicap\nA,2\nB,5\nC,6\nD,6"
    pairs = table("A & B,C & D,3-4", by="pair", entrants=entrants)
    assert [(each.who, each.points, each.raw_points) for each in pairs] == [("A & B", 4.25, 3), ("C & D", 2.75, 4)]
    assert table("A,C & D,3-4", entrants=entrants)[0].points == 5
    assert [each.points for each in table("A,C,forfeit-4½", entrants=entrants)] == [4.5, 0]


def test_only_one_against_two_is_halved():
    points = {each.who: each.points for each in table("A,B & C,5-2", "D,E,5-2", halve_lone=True)}
    assert points == {"A": 2.5, "B": 2, "C": 2, "D": 5, "E": 2}


def test_a_pair_is_the_same_either_way_round_and_teams_may_come_from_the_entrants():
    games = "A & B,C & D,3-4", "D & C,B & A,1-6"
    assert [(each.who, each.points) for each in table(*games, by="pair")] == [("A & B", 9), ("C & D", 5)]
    teams = table(*games, by="team", entrants="name,team\na,N\nb,N\nc,S\nd,S")
    assert [(each.who, each.points) for each in teams] == [("N", 9), ("S", 5)]


def test_tie_breaks_in_their_stated_order():
    def top(*games, **more):
        return [(each.rank, each.who, each.tie_break) for each in table(*games, **more)[:2]]

    assert top("A,B,3-4", "A,C,6-1", "B,C,5-2") == [(1, "B", "their games together"), (2, "A", "their games together")]
    assert top("A,C,4-3", "B,D,5-2", entrants="name,handicap\nC,2") == [(1, "B", "raw points"), (2, "A", "raw points")]
    assert top("A,C,7-0", "A,C,3-4", "B,D,5-2", "B,D,5-2") == [(1, "B", "games won"), (2, "A", "games won")]
    assert top("A,C,5-2", "B,D,5-2") == [(1, "A", None), (1, "B", None)]


def test_the_curve_passes_through_the_published_points():
    assert expected_points([1600], [1500]) == pytest.approx(4, abs=0.01)
    assert expected_points([1900, 2000], [1500]) == pytest.approx(5.5, abs=0.01)
    assert predicted_points([1500], [1950]) == Fraction(3, 2)
    assert suggested_handicap(1800) - suggested_handicap(1700) == 1


def test_ratings_are_recovered_from_noisy_games_with_changing_partners():
    chance, true = random.Random(1), {n: 1150 + 100 * n for n in range(8)}
    games = []
    for _ in range(600):
        a, b, c, d = chance.sample(range(8), 4)
        share = expected_points([true[a], true[b]], [true[c], true[d]]) / 7
        points = Fraction(sum(chance.random() < share for _ in range(7)))
        games.append(ScoredGame((a, b), (c, d), Score(points, 7 - points)))
    assert fit_ratings(games, {}) == pytest.approx(true, abs=70)


def test_one_game_moves_a_rating_only_so_far_and_a_forfeit_not_at_all():
    assert 1600 < paper("A,B,7-0").ratings()["A"] < 1750
    assert paper("A,B,7-forfeit").ratings() == {"A": 1500, "B": 1500}


@pytest.mark.parametrize("system", [System.SWISS, System.KNOCK_OUT])
def test_a_draw_goes_on_from_a_sheet_of_results(system):
    event = paper("A,D,1-6", "b,c,5-2", entrants="A\nB\nC\nD").draw(Plan(system=system))
    assert {event.entrants[each].name for each in event.rounds[1][0].players} == {"B", "D"}


def test_a_bye_is_no_player_and_no_game():
    placings = table("Ann,Bob,6-1", "Cy,bye,7-0", "Ann,Cy,4-3", "Bob,BYE,7-0", "Bob,Cy,4-3", "Ann,Bye,7-0", "(bye),Cy,")
    assert [(each.who, each.ppg) for each in placings] == [("Ann", 5), ("Cy", 3), ("Bob", 2.5)]


def test_too_few_games_are_listed_last_with_no_rank():
    games = paper("A,B,6-1", "B,C,4-3", "B,D,4-3", "C,D,4-3")
    assert [(each.rank, each.who) for each in games.standings("player", halve_lone=False)] == [
        (1, "C"),
        (2, "B"),
        (3, "D"),
        (None, "A"),
    ]
    assert games.standings("player", halve_lone=False, least_games=1)[0].who == "A"


def test_a_seasons_best_nights_are_those_that_were_played_out():
    nights = [["A,B,7-0", "B,C,4-3", "B,C,4-3"], ["A,B,3-4"] * 2, ["A,B,5-2"] * 2]
    season = SheetEvent([], *(read_results("\n".join(["left,right,score", *night])).games for night in nights))
    best = {each.who: (each.games, each.ppg) for each in season.standings("player", halve_lone=False, best=2)}
    assert best["A"] == (4, 4)
    assert season.standings("player", halve_lone=False, best=1, least_games=5)[0].rank == 1  # every night qualifies
    assert season.standings("player", halve_lone=False)[0].ppg == Fraction(23, 5)
