"""Games for tests: written out, or drawn at random."""

import random
from fractions import Fraction

from tiddlycam.rules import (
    Bell,
    Change,
    Colour,
    End,
    Fate,
    Game,
    IllegalMove,
    Pass,
    Rules,
    SetResult,
    SetRound,
    SetTurn,
    SetWinks,
    Shot,
    Transcript,
    Variant,
    read_move,
    read_transcripts,
)


def play(text):
    """The last game of a transcript whose lines are parted by semicolons."""
    return read_transcripts(text.replace(";", "\n"))[-1].game


def then(game, text):
    for line in text.split(";"):
        game = game.play(read_move(line))
    return game


def any_move(chance, game):
    """Mostly what could happen next, and sometimes what could not."""
    colour = game.turn or Colour.BLUE
    nominated = (game.nominated or chance.choice(list(Colour))) if game.nominating else None
    others = chance.sample(game.position.winks(), chance.choice((0, 0, 0, 1, 2)))
    played = chance.choice(game.playable(nominated or colour) or game.position.winks())
    changes = tuple(_any_change(chance, game, wink) for wink in dict.fromkeys((played, *others)))
    moves = {
        Shot(colour, changes, nominated): 80,
        Pass(colour, nominated): 6,
        Shot(chance.choice(list(Colour)), changes, foul=True): 3,
        SetWinks(changes): 3,
        SetTurn(chance.choice(list(Colour))): 1,
        SetRound(chance.randrange(6)): 0.3,
        Bell(): 1.5,
        End(): 0.2,
        SetResult((Fraction(14, 3), Fraction(7, 3))): 0.1,
        SetResult(winner=colour): 0.1,
    }
    return chance.choices(list(moves), list(moves.values()))[0]


def _any_change(chance, game, wink):
    targets = [each for each in sorted(game.position.field - game.position.squopped) if each != wink]
    if targets and chance.random() < 0.6:
        return Change(wink, on=frozenset(chance.sample(targets, min(len(targets), chance.choice((1, 1, 2))))))
    return Change(wink, chance.choices(list(Fate), (10, 2, 2, 0.3))[0])


def _any_variant(chance):
    return Variant(
        tuple(chance.sample(list(Colour), chance.choice((2, 3, 4, 4, 4)))),
        {chance.choice(list(Colour)): chance.randint(1, 4)},
        chance.choice((None, True, False)),
        {chance.choice(list(Colour)): chance.randint(1, 3)},
        tuple(chance.sample(list(Colour), chance.randint(0, 2))),
        chance.random() < 0.5,
        chance.random() < 0.5,
    )


def random_game(seed):
    """A finished one. Few winks make squop-ups and pot-outs common."""
    chance = random.Random(seed)
    rules = Rules.FAMILY if seed % 5 == 0 else Rules.TOURNAMENT
    variant = _any_variant(chance) if seed % 3 == 0 else Variant()
    game = opening = Game.start(chance.choice(variant.colours), rules, chance.choice((1, 2, 2, 3, 6)), variant)
    moves = []
    while not game.result:
        move = any_move(chance, game)
        try:
            game = game.play(move)
        except IllegalMove:
            continue
        moves.append(move)
    return Transcript(opening, tuple(moves))
