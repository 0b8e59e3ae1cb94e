"""The rule behind a call, in words."""

from __future__ import annotations

from tiddlycam.record.match.fold import Step
from tiddlycam.rules import Bell, End, Ending, Fate, Pass, Rules, SetResult, SetWinks, Shot, Start

_ENDINGS = {
    Ending.ROUNDS: "The game ends with the starter's turn in round five, and tiddlies decide the points.",
    Ending.POT_OUT: "The game ends when both colours of a side are in; the order of finishing decides the points.",
    Ending.TOTAL_SQUOP_UP: "When no wink is playable the game ends, and tiddlies decide the points.",
    Ending.AGREED: "A game that is stopped is scored as it stands.",
}
_FAMILY_ENDING = "Under family rules the colour with the fewest winks left to pot wins, and its partner if it has one."


def rule_applied(step: Step) -> str:
    before, after = step.before, step.after
    reasons = [f"This does not fit: {step.misfit}."] if step.misfit else []
    match step.shot or step.move:
        case Start():
            reasons.append("The colour nearest the pot in the squidge-off starts.")
        case Shot() as shot:
            reasons += _shot_reasons(shot, step)
        case Pass():
            reasons.append("Any shot may be passed, which uses that shot only.")
        case Bell() if not after.result:
            reasons.append("When time is up, play goes on to the end of the starter's turn, then for five rounds.")
        case Bell() | End():
            pass
        case SetResult():
            return "A result that is typed in, conceded or awarded stands in place of any that the play would give."
        case SetWinks() if before.result:
            return "The players count together at the end, and the result follows their count."
        case _:
            reasons.append("A correction is not a shot, and earns or costs nothing.")
    if after.nominating and not before.nominating:
        reasons.append("After a failure to free, the next colour nominates a colour and plays it for one turn.")
    if after.squop_up and not before.squop_up:
        reasons.append("A side with nothing playable gives one free turn for each loose opposing wink in the field.")
    if after.result and not before.result:
        reasons.append(_FAMILY_ENDING if after.rules is Rules.FAMILY else _ENDINGS[after.result.ended])
    return " ".join(reasons)


def _shot_reasons(shot: Shot, step: Step) -> list[str]:
    before, after = step.before, step.after
    in_play = shot.nominated or before.nominated or shot.colour
    potted = {wink.colour is in_play for wink in shot.winks(Fate.POT)}
    off = {wink.colour is in_play and before.rules is Rules.TOURNAMENT for wink in shot.winks(Fate.OFF)}
    rules = {
        "A foul or a shot out of turn stands if the opponents accept it.": shot.foul,
        "Each wink of the colour in play that is potted earns an extra shot.": True in potted,
        "Another colour's wink stays potted, and earns no shot.": False in potted,
        "Sending one's own colour off the mat forfeits the next shot.": True in off,
        "This wink is put back at no cost.": False in off,
        "A wink with any part of another above it is squopped: it cannot be played, and counts nothing.": bool(
            after.position.squopped - before.position.squopped
        ),
        "A wink with nothing above it is free again.": not after.finished
        and bool(before.position.squopped - after.position.squopped - after.position.potted),
        "After a pot-out the clock and rounds are dropped, and no wink counts as squopped.": bool(after.finished)
        and not before.finished
        and not after.result,
    }
    return [rule for rule, applies in rules.items() if applies] or ["A turn is one shot, unless a wink is potted."]
