"""Every number in the referee's model. `python -m simulator.fitting` fits them, and writes costs.json.

A cost is the negative logarithm of a chance: 0 is expected, 2.3 is one in ten, and 4.6 is one in a hundred.
"""

import json
from dataclasses import dataclass
from importlib import resources


@dataclass
class Costs:
    # How a new disc arrived, if it is no wink. All but the first are for a sure and whole disc.
    stray: float
    stray_afresh: float
    stray_put_down: float
    stray_appeared: float
    stray_landed: float

    # Taking a disc for a wink.
    wrong_colour: float
    wrong_size: float
    was_a_stray: float
    faint_disc: float  # times the cost of the disc's own chance
    further: float  # for each e-fold of the distance, so that of two like winks the nearer is taken
    coincidence: float  # it comes from afar to just where another of its colour and size has vanished
    comes_back: float
    put_back_though_never_off: float
    out_of_the_pot: float
    covered_and_touched: float  # its old disc is under a hand, and has not been checked
    covered: float
    still_shows: float  # its old disc was something else
    plainly_still_shows: float
    unburied: float
    unburied_by_nothing: float

    # Each end for a wink that has no disc.
    potted_from_near: float
    potted_from_far: float
    off_from_near: float
    off_from_far: float
    under_an_arm: float
    lost: float
    gone_unreached: float  # no hand had been near it
    from_under: float
    from_under_still_winks: float
    hidden: float  # it is where it was
    in_plain_view: float  # for each whole face that should show, up to one of the next three
    overlooked_easily: float
    overlooked: float
    overlooked_though_reached: float
    still_overlooked: float  # for each further change in which it should show
    washed_out: float  # less for any of those, beside a disc that glare has paled
    under_a_larger: float
    under_its_own_size_again: float
    under_its_own_size: float
    sunk_in_its_pile: float
    travelled_alone: float
    carried_along: float  # out of sight, as far as a wink of its pile went
    under_a_still_pile: float  # that it was played at

    # The look into the pot.
    pot_misleads: float  # it stirs, and nothing went in
    pot_unseen: float  # it is still, and a wink went in
    pot_hardly_stirs: float  # the same, of a wink that drops on another colour, before the next
    pot_trust: float  # times the cost of a slight stir
    pot_trust_if_camouflaged: float  # the same, of a wink that would have dropped on its own colour
    pot_colour_misleads: float
    another_pot: float
    another_unseen_pot: float
    pot_while_away: float
    stirred_again: float  # a further change in the pot, with no wink to account for it
    pot_shows_another: float  # colour than that of the wink last potted
    pot_shows_none_potted: float  # and more, if no wink of that colour is in it

    # A wink found at the edge.
    stayed_on_though_touched: float
    went_off_untouched: float
    went_off_though_landed: float
    stayed_on_where_winks_go_back: float
    not_put_back: float  # for each of the first two shots played while a wink is away
    still_not_put_back: float  # and for each of the next few
    still_lost: float  # for each of those shots, of a wink that never left the mat

    # Saying that a wink was played.
    only_reached: float
    no_hand_near: float
    hardly_moved: float
    played_from_on_top: float  # and never stirred, as in a boondock
    played_a_short_way: float
    played_off_a_pile: float  # a short way into the open, and nothing else stirred
    flight_unseen: float
    played_but_carried: float
    played_while_away: float
    played_in_a_moment: float  # unseen, and fading with the length of the blind spell
    played_from_a_parted_pile: float
    played_instead_of_put_back: float
    landed_from_nowhere: float
    appeared_from_nowhere: float
    still_at_home: float
    sent_from_beneath: float  # into the pot or off the mat, by the wink played
    knocked_away: float  # the same, of a wink that was not under it
    at_once: float  # fading with the time since another colour's shot
    another_shot: float  # in the same observation
    no_cause: float  # a wink moved by a shot that came nowhere near it
    out_of_order: float  # shots in another order than their times suggest

    # Squaring a shot with the rules.
    silent_pass: float
    unseen_shot: float  # a turn that left no trace while the camera was blind
    out_of_turn: float
    nominated: float  # the turn follows a failure to free
    foul: float
    played_though_squopped: float  # the most that it costs to find that a wink was free
    against_the_play: float  # a pair lies in a way that the turns since do not fit
    put_back: float  # a foul, and all its winks returned

    # Saying that a wink was handled.
    misread: float
    slight_move: float  # a misreading elsewhere, beside a shot
    jogged: float
    jogged_by_a_player: float
    in_flight: float  # a hand does not throw winks
    tidied: float  # it is unplayed, and stays in its corner
    picked_up: float  # it is unplayed
    taken_away: float
    dropped_in_the_pot: float
    returned: float  # to the field or its corner, as the rules require
    put_down_elsewhere: float
    back_in_place: float  # where it lay before it was handled
    off_to_its_own_place: float  # it went off, and is put back just where it was played from
    put_back_elsewhere: float  # and not where the referee said
    parted: float  # from a pile, after a pot-out
    adjusted: float  # along the edge, or off the pot
    carried: float
    dragged: float
    dragged_further: float  # for each e-fold of the distance
    illegal_handling: float

    # Two observations that are one change.
    split: float
    split_each_second: float
    split_but_aimed_again: float
    split_but_potted_twice: float

    # Log-odds that a wink lies over another and not under, from how they came to meet.
    on_top_from_afar: float
    on_top_from_nearby: float
    on_top_unless_part_way: (
        float  # more: a wink that slides under another stops neither at its rim nor right beneath it
    )
    on_top_though_both_moved: float
    order_kept: float
    order_kept_by_a_jog: float

    # Log-odds from looks at a pair. A trust multiplies what vision states, and no look is believed beyond a limit.
    overlap_trust: float
    overlap_limit: float
    overlap_limit_each_mm: float
    overlap_kept: float  # the trust in earlier looks, if the gap has not changed
    overlap_kept_by_a_jog: float  # and more, whatever the gap, if the winks have hardly moved
    butted: float  # against an overlap: rims often come to rest touching, and a wink seldom balances on the very edge
    order_trust: float
    order_limit: float
    one_colour_order_trust: float
    one_colour_order_limit: float
    hidden_below: float  # a wink that is not seen, against one that is
    hidden_below_a_whole_face: float  # and more, if all of that one shows

    # Before the first shot.
    warm_up: float
    squidge_off_again: float
    second_squidge: float  # by one colour, with no tie to explain it
    knocked: float
    tie_played_off: float
    tie_ignored: float
    no_squidge_off: float
    part_of_a_squidge_off: float
    left_out: float  # for each wink of the squidge-off that has not gone back
    loser_starts: float
    loser_starts_each_cm: float
    loser_starts_at_most: float
    joined_after_a_warm_up: float

    # While no game is being followed.
    idle: float
    idle_flight: float
    idle_move: float
    idle_pot: float

    # The end.
    other_bell: float
    other_bell_each_minute: float
    later_bell: float
    last_pass: float
    ended_unnoticed: float
    for_fun: float  # a shot after the game
    for_fun_again: float  # more for each one before it
    for_fun_each_wink: float  # for each further wink that it moves
    handled_after_the_end: float
    slid_after_the_end: float  # a short way, as when piles are parted to be counted
    slid_from_no_pile: float
    slid_though_landed: float

    # Games that are joined, left or never begun.
    just_begun: float
    joined: float
    ignoring_corners: float  # the colours play in the usual order, wherever they were put
    overrun: float  # the players have stopped their clock for long
    unfinished: float  # a recording goes quiet with the game still on
    abandoned: float
    practice: float
    practice_each_shot: float
    practice_after_a_squidge_off: float

    # The chance that the truth is in no hypothesis: see astray.py.
    astray: float
    astray_dropped: float  # times the weight that the beam has dropped
    astray_unlike: float  # and times the part of that whose pot count it has lost
    astray_surprised: float  # after a change that nothing explains well
    surprising: float  # the cost of such a change
    astray_blind: float  # after a blind spell
    astray_buried: float  # after a wink has vanished from a pile; this never fades
    astray_fades: float  # with each change that is explained
    astray_lasts: float  # the share that never fades
    astray_after_a_pot_out: float  # when piles no longer count
    astray_wholly: float  # the share in which the count is not even near


COSTS = Costs(**json.loads((resources.files(__package__) / "costs.json").read_text(encoding="utf-8")))
