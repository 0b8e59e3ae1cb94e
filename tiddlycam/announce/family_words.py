"""The voice of a family game, which knows the children's names and cheers them on."""

from __future__ import annotations

from tiddlycam.announce.shot_words import listed, number_text
from tiddlycam.record.match.fold import GameRecord, Step
from tiddlycam.rules import Colour, Fate

_CHEERS = ("Hooray", "Great shot", "In it goes", "Well done", "Brilliant")


def name_of(record: GameRecord, colour: Colour) -> str:
    name = record.lineup[colour]
    return name if name in record.settings.names.values() else colour.title()


def cheer(record: GameRecord, step: Step) -> str | None:
    """For a shot that pots one of the player's own winks and does not yet win."""
    shot, game = step.shot, step.after
    if not shot or game.result or all(wink.colour is not shot.colour for wink in shot.winks(Fate.POT)):
        return None
    left = game.to_pot(shot.colour) - game.position.in_pot(shot.colour)
    cheered = _CHEERS[len(game.position.potted) % len(_CHEERS)]
    return f"{cheered}, {name_of(record, shot.colour)}! {'Just one' if left == 1 else number_text(left).title()} to go."


def family_turn(record: GameRecord) -> str:
    """Whose go it is, or who has won."""
    game, last = record.game, record.steps[-1].shot
    if game.turn is None:
        winners = dict.fromkeys(name_of(record, colour) for colour in (game.result.winners if game.result else ()))
        if not winners:
            return "It is a draw. Well played, everybody!"
        return f"{listed(winners)} {'wins' if len(winners) == 1 else 'win'}! Hooray!"
    name = name_of(record, game.turn)
    if last and last.colour is game.turn:
        return f"{name} again."
    has_two = name != game.turn.title() and list(record.lineup.values()).count(name) > 1
    return f"Your go, {name}{f', with {game.turn}' if has_two else ''}."
