"""A shot from one tap. Nobody says which wink was played, so the likeliest is taken."""

from __future__ import annotations

from tiddlycam.model.errors import Refusal
from tiddlycam.rules import Change, Colour, Fate, Game, Shot


def tapped_shot(game: Game, fate: Fate, nominated: Colour | None) -> Shot:
    """Players bring their winks in before they move them again, and pot those that are in."""
    assert game.turn
    position, colour = game.position, game.nominated or nominated or game.turn
    if not (playable := game.playable(colour)):
        raise Refusal(f"{colour.title()} has no wink to play; nominate a colour first.")
    wink = min(playable, key=lambda each: (each in position.squopping, (each in position.field) != (fate is Fate.POT)))
    change = Change(wink, fate, position.under(wink) if fate is Fate.FIELD else frozenset())
    return Shot(game.turn, (change,), colour if game.nominating and colour is not game.turn else None)
