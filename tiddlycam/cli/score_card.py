"""The score card, as the terminal shows it."""

from tiddlycam.announce.words import result_text
from tiddlycam.rules import Game, Rules


def print_result(game: Game, *, sureness: str = "") -> None:
    position, colours = game.position, sorted(game.variant.colours)
    rows = {
        "Potted": [sum(wink in position.potted for wink in position.winks(colour)) for colour in colours],
        "Squopped": [sum(wink in position.squopped for wink in position.winks(colour)) for colour in colours],
    }
    if game.rules is Rules.TOURNAMENT and not game.finished:
        rows["Tiddlies"] = list(game.tiddlies.values())
    print(f"\n{'':10}" + "".join(f"{colour.title():>8}" for colour in colours))
    for name, counts in rows.items():
        print(f"{name:10}" + "".join(f"{count:8}" for count in counts))
    if game.result:
        print(f"{result_text(game.result)} {sureness}".strip(), end="\n\n")
    else:
        print(f"The game is not finished. As it stands: {game.standing()}.\n")
