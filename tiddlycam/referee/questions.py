"""Asks only when a likely rival hypothesis would change the turn, the free turns or the points."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import dataclass

from tiddlycam.model.entries import Answer
from tiddlycam.model.lens import Point
from tiddlycam.referee.hypothesis import Call, Hypothesis, Key
from tiddlycam.rules import End, Fate, Game, Shot, Wink, write_move

_WORTH_ASKING = 1.4  # a rival this close is right about one time in five
_WORTH_ASKING_OF_POINTS = 2.3
_WORTH_ASKING_IN_ROUNDS, _LATE_ROUND = 1.0, 4  # from this round on, a pile will probably lie as it is to the end
_SETTLED = 3.5


@dataclass(frozen=True)
class Doubt:
    about: Key
    at: float
    text: str
    answers: tuple[Answer, ...]
    mm: Point | None
    cites: tuple[int, ...] = ()  # the observations whose pictures show it


def doubts(hypotheses: list[Hypothesis], *, pause: bool) -> Iterator[Doubt]:
    """`hypotheses` is in order of cost, and in a `pause` nobody is playing."""
    best = hypotheses[0]
    if best.calls and _is_foul(last := best.calls[-1]) and isinstance(last.move, Shot):
        answers = (Answer("Accept it", write_move(last.move)), Answer("Put it back", None))
        yield _doubt(last, f"That looked like a foul by {last.move.colour}, or out of turn. Accept it?", answers)
    if (extra := _extra_shots(best)) and len(extra) > 1:
        answers = (Answer("Yes", write_move(extra[0].move)), Answer("No, it was over", write_move(End())))
        yield _doubt(extra[0], "Play has gone on after our last round. Is the game still on?", answers)
    for rival in hypotheses[1:]:
        margin = _WORTH_ASKING_OF_POINTS if best.game.result and rival.game.result else _WORTH_ASKING
        matters = rival.cost - best.cost < margin and _stakes(rival.game) != _stakes(best.game)
        matters |= pause and rival.cost - best.cost < _WORTH_ASKING_IN_ROUNDS and _will_matter(best, rival)
        if matters and (doubt := _difference(best, rival)):
            if best.game.result or not _will_show(best, rival, doubt):
                yield doubt
            return


def is_settled(doubt: Doubt, hypotheses: list[Hypothesis]) -> bool:
    best = hypotheses[0]
    own = _call(best, doubt.about)
    if own is None or write_move(own.move) != doubt.answers[0].line:
        return True
    if [own] == _extra_shots(best)[:1]:
        return False
    if _is_foul(own):
        return own is not best.shots[-1] or best.game.result is not None
    rivals = (each for each in hypotheses[1:] if each.cost - best.cost < _SETTLED)
    return not any(
        ((other := _call(rival, doubt.about)) is None or other.move != own.move)
        and not (best.game.result and best.game.result == rival.game.result)
        for rival in rivals
    )


def _will_matter(best: Hypothesis, rival: Hypothesis) -> bool:
    """Whether the two differ about an earlier shot, which has been looked at again, and so about the points."""
    late = (best.game.round or 0) >= _LATE_ROUND
    return late and best.calls[-1].move == rival.calls[-1].move and best.game.standing() != rival.game.standing()


def _will_show(best: Hypothesis, rival: Hypothesis, doubt: Doubt) -> bool:
    """A wink that has just gone off, or under an arm, is back on the mat in a moment. Nobody need be asked yet."""
    return doubt.about == best.shots[-1].key and any(hypothesis.away for hypothesis in (best, rival))


def _extra_shots(hypothesis: Hypothesis) -> list[Call]:
    return [call for call in hypothesis.shots if hypothesis.overran is not None and call.at > hypothesis.overran]


def _is_foul(call: Call) -> bool:
    return isinstance(call.move, Shot) and call.move.foul and not call.ruled


def _stakes(game: Game) -> Hashable:
    return game.turn, game.squop_up, game.nominating, game.result


def _call(hypothesis: Hypothesis, key: Key) -> Call | None:
    return next((call for call in reversed(hypothesis.calls) if call.key == key), None)


def _difference(best: Hypothesis, rival: Hypothesis) -> Doubt | None:
    """A question about the latest shot on which two hypotheses disagree."""
    if len(best.shots) < 2 or not rival.shots:
        return None  # still near the squidge-off, which the next shots will settle
    for own in reversed(best.shots):
        other = _call(rival, own.key)
        if other and other.move == own.move:
            continue
        assert isinstance(own.move, Shot)
        text, yes = f"Was that a shot by {own.move.colour}?", True
        if other and isinstance(other.move, Shot):
            if not (point := _point_at_issue(own, other)):
                continue
            text, yes = point
        labels = ("Yes", "No") if yes else ("No", "Yes")
        answers = (
            Answer(labels[0], write_move(own.move)),
            Answer(labels[1], write_move(other.move) if other else None),
        )
        return _doubt(own, text, answers)
    return None


def _point_at_issue(own: Call, other: Call) -> tuple[str, bool] | None:
    """A question, and whether `own` answers yes."""
    assert isinstance(own.move, Shot) and isinstance(other.move, Shot)
    if own.move.colour is not other.move.colour:
        return f"Was that {own.move.colour}'s shot?", True
    for fate, words in ((Fate.POT, "go in the pot"), (Fate.OFF, "go off the mat")):
        mine, theirs = set(own.move.winks(fate)), set(other.move.winks(fate))
        for wink in sorted(mine ^ theirs):
            return f"Did {wink.colour} {words}?", wink in mine
    ours, rivals = _squops(own.move), _squops(other.move)
    for upper, lower in sorted(ours ^ rivals):
        return f"Is {upper.colour} on {lower.colour}?", (upper, lower) in ours
    return None


def _squops(shot: Shot) -> set[tuple[Wink, Wink]]:
    return {(change.wink, lower) for change in shot.changes for lower in change.on}


def _doubt(call: Call, text: str, answers: tuple[Answer, ...]) -> Doubt:
    assert isinstance(call.move, Shot)
    return Doubt(call.key, call.at, text, answers, call.places.get(str(call.move.changes[0].wink)), call.cites)
