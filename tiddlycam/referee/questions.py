"""A question is asked when the gain in the chance of the right turn or result beats the price of interrupting."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace

from tiddlycam.model.entries import Answer, result_key
from tiddlycam.model.lens import Point
from tiddlycam.referee.amend import maker, reworded, stakes
from tiddlycam.referee.beam import Beam
from tiddlycam.referee.contact import Contact, Pair, way_in, ways
from tiddlycam.referee.facts import NO, YES, Fact, InThePot, LiesOn, WasLast, WentWhere, WhoseShot
from tiddlycam.referee.hypothesis import Call, Hypothesis, Key
from tiddlycam.referee.results import free_chances, standings
from tiddlycam.rules import Colour, End, Fate, Game, Move, SetWinks, Shot, write_move
from tiddlycam.rules.count import changes_between
from tiddlycam.rules.game import LAST_ROUND

# Prices, as the least chance that an answer puts a call right.
_PRICE_IN_PLAY = 0.35  # the next shot mostly shows whose turn it was
_PRICE_IN_THE_LAST_ROUND = 0.25
_PRICE_AT_THE_COUNT = 0.02  # nobody is playing, and it is the last chance
_STILL_WORTH = 0.2  # of the price: a question that has been asked stays open down to this


@dataclass(frozen=True)
class Doubt:
    about: Key
    at: float
    text: str
    answers: tuple[Answer, ...]  # the one that stands comes first
    mm: Point | None
    cites: tuple[int, ...]  # the observations whose pictures show it
    fact: Fact | None = None
    worth: float = 1.0  # the gain over the price
    due: bool = True  # otherwise it is only kept open, if it has been asked

    @property
    def topic(self) -> Hashable:
        return self.fact.topic if self.fact else self.about


def doubts(beam: Beam, *, pause: bool) -> list[Doubt]:
    """Those worth most come first. In a `pause` nobody is playing."""
    best = beam.best
    price = _price(best.game)
    found: dict[Hashable, Doubt] = {}
    for doubt in (*_between_hypotheses(beam), *_about_piles(beam, pause=pause)) if len(best.shots) > 1 else ():
        known = found.get(doubt.topic)
        found[doubt.topic] = replace(known, worth=known.worth + doubt.worth) if known else doubt
    priced = (replace(each, worth=each.worth / price, due=each.due and each.worth >= price) for each in found.values())
    return [*_for_the_players(best), *sorted((d for d in priced if d.worth > _STILL_WORTH), key=lambda d: -d.worth)]


def _price(game: Game) -> float:
    if game.result:
        return _PRICE_AT_THE_COUNT
    return _PRICE_IN_THE_LAST_ROUND if game.round == LAST_ROUND else _PRICE_IN_PLAY


def _for_the_players(best: Hypothesis) -> Iterator[Doubt]:
    """What no camera can know."""
    last = best.shots[-1] if best.shots else None
    if last and isinstance(last.move, Shot) and last.move.foul and not last.ruled and not best.game.result:
        text = f"That looked like a foul by {last.move.colour}, or out of turn. Accept it?"
        yield _doubt(last, text, {"Accept it": last.move, "Put it back": None})
    extra = [call for call in best.shots if best.overran is not None and call.at > best.overran]
    if len(extra) > 1 and not extra[0].ruled:
        text = "Play has gone on after our last round. Is the game still on?"
        yield _doubt(extra[0], text, {"Yes": extra[0].move, "No, it was over": End()})


def _between_hypotheses(beam: Beam) -> Iterator[Doubt]:
    best = beam.best
    for weight, rival in beam:
        if best.game.result:
            # A rival whose game goes on needs no question: the next shot comes, or it does not.
            theirs = standings(rival.game, rival.contacts) if rival.game.result else {}
            gain = weight * (max(theirs.values(), default=0.0) - theirs.get(result_key(best.game.result), 0.0))
        else:
            gain = weight * (stakes(rival.game) != stakes(best.game))
        if not gain or rival is best or not rival.shots:
            continue
        if doubt := (best.game.result and _at_the_count(beam, rival)) or _difference(best, rival):
            # A wink that has just gone off, or under an arm, is back on the mat in a moment.
            will_show = doubt.about == best.shots[-1].key and (best.away or rival.away) and not best.game.result
            yield replace(doubt, worth=gain, due=not will_show)


def _at_the_count(beam: Beam, rival: Hypothesis) -> Doubt | None:
    """What the players can see for themselves is better to ask than what they must remember."""
    best = beam.best
    for fact, call in _final_facts(best, rival):
        if fact.answer(best) != fact.answer(rival):
            counts: dict[str, Hypothesis] = {}
            for each in (each for each in beam.hypotheses if each.game.result):
                counts.setdefault(fact.answer(each), each)
            line = write_move(call.move)
            answers = tuple(Answer(label, line, _recount(best, each)) for label, each in counts.items())
            return replace(_asking(fact, call, yes=True, other=None), answers=answers)
    return None


def _final_facts(best: Hypothesis, rival: Hypothesis) -> Iterator[tuple[Fact, Call]]:
    """Each with the call whose pictures bear on it."""
    last = best.shots[-1]
    yield WasLast(last.key), last
    theirs = {call.key: call.move for call in rival.shots}
    for colour in best.game.variant.colours:
        unlike = (call for call in best.shots[::-1] if _pots(call.move, colour) != _pots(theirs.get(call.key), colour))
        yield InThePot(colour), next(unlike, last)
    names, own = best.placement.names_for(rival.placement), best.game.position
    others = {(names.get(upper, upper), names.get(lower, lower)) for upper, lower in rival.game.position.squops}
    differing = own.squopped ^ {lower for _, lower in others}
    for squop in sorted(own.squops ^ others):
        if squop[1] in differing and (call := maker(best, squop)):
            yield LiesOn(call.key, squop, best.placement), call


def _pots(move: Move | None, colour: Colour) -> int:
    return sum(wink.colour is colour for wink in move.winks(Fate.POT)) if isinstance(move, Shot) else 0


def _recount(best: Hypothesis, other: Hypothesis) -> str | None:
    changes = changes_between(best.game.position, other.game.position)
    return write_move(SetWinks(changes)) if changes else None


def _about_piles(beam: Beam, *, pause: bool) -> Iterator[Doubt]:
    """In the last round, a pile will probably lie as it is to the end."""
    best, game = beam.best, beam.best.game
    if game.finished or not (game.result or game.round == LAST_ROUND):
        return
    now, free = max(standings(game, best.contacts).values()), free_chances(game, best.contacts)
    least = _STILL_WORTH * _price(game)
    if now > 1 - least:
        return
    for pair, contact in best.contacts.items():
        in_doubt = 1 - max(contact.chances) > least and any(least < free[wink] < 1 - least for wink in pair)
        if not in_doubt or not (call := maker(best, pair)):
            continue
        share = sum(weight for weight, each in beam if pair in each.contacts)
        gain, way = max((_foresight(best, pair, contact, way) - now, way) for way in (0, 1))
        others = [each for each in range(3) if each != way]
        unlike = max(others, key=contact.chances.__getitem__)
        called = way_in(pair, game.position)
        other = ways(pair)[unlike if called == way else way]
        if called == way or gain > 0:
            fact = LiesOn(call.key, (pair, pair[::-1])[way], best.placement)
            due = bool(game.result) or (pause and call is not best.calls[-1])  # a new pile is still being looked at
            doubt = _asking(fact, call, yes=called == way, other=reworded(call, pair, other))
            yield replace(doubt, worth=share * gain, due=due)


def _foresight(best: Hypothesis, pair: Pair, contact: Contact, way: int) -> float:
    """The chance of the likeliest result, once it is known whether a pair lies this way."""
    total = 0.0
    for allowed, chance in (({way}, contact.chances[way]), ({0, 1, 2} - {way}, 1 - contact.chances[way])):
        total += chance * max(standings(best.game, best.contacts | {pair: contact.only(*allowed)[1]}).values())
    return total + 1e-9 * contact.chances[way]  # of two questions that tell as much, the likelier is the plainer


def _difference(best: Hypothesis, rival: Hypothesis) -> Doubt | None:
    """A question about the latest shot on which two hypotheses disagree."""
    theirs: dict[Key, Call] = {call.key: call for call in rival.calls}
    for own in reversed(best.shots):
        other = theirs.get(own.key)
        if not own.ruled and not (other and other.move == own.move):
            for fact in _facts(own, other, best):
                if (answer := fact.answer(best)) != fact.answer(rival):
                    return _asking(fact, own, yes=answer == YES, other=other.move if other else None)
    return None


def _facts(own: Call, other: Call | None, best: Hypothesis) -> Iterator[Fact]:
    assert isinstance(own.move, Shot)
    yield WhoseShot(own.key, own.move.colour)
    if not other or not isinstance(other.move, Shot):
        return
    for fate in (Fate.POT, Fate.OFF):
        mine, theirs = (Counter(wink.colour for wink in move.winks(fate)) for move in (own.move, other.move))
        yield from (WentWhere(own.key, colour, fate, count) for colour, count in (mine | theirs).items())
    for squop in sorted(own.after.position.squops ^ other.after.position.squops):
        if maker(best, squop) is own:  # they still lie as that shot left them
            yield LiesOn(own.key, squop, best.placement)


def _asking(fact: Fact, call: Call, *, yes: bool, other: Move | None) -> Doubt:
    doubt = _doubt(call, str(fact), dict(zip((YES, NO) if yes else (NO, YES), (call.move, other), strict=True)))
    return replace(doubt, fact=fact, mm=call.places.get(str(fact.squop[0])) if isinstance(fact, LiesOn) else doubt.mm)


def _doubt(call: Call, text: str, moves: dict[str, Move | None]) -> Doubt:
    answers = tuple(Answer(label, write_move(move) if move else None) for label, move in moves.items())
    mm = call.places.get(str(call.move.changes[0].wink)) if isinstance(call.move, Shot) else None
    return Doubt(call.key, call.at, text, answers, mm, call.cites)
