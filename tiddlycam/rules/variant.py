"""How one game departs from the usual one: the set, the sides, head starts and house rules."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from tiddlycam.rules.errors import IllegalMove
from tiddlycam.rules.position import MOST_WINKS
from tiddlycam.rules.winks import COLOURS, Colour


@dataclass(frozen=True)
class Variant:
    """The defaults are the usual game. `Game.start` keeps only what bears on its rules and its colours."""

    colours: tuple[Colour, ...] = COLOURS  # those in play, in the order of play
    winks: Mapping[Colour, int] = field(default_factory=dict, hash=False)  # where a colour has not the usual number
    # Family rules only:
    partners: bool | None = None  # False is each colour for itself; None means partners if four colours play
    to_pot: Mapping[Colour, int] = field(default_factory=dict, hash=False)  # a head start: this many in the pot win
    two_shots: tuple[Colour, ...] = ()  # a head start: these colours have two shots a turn
    # Tournament rules only:
    unplayed_tiddlies: bool = False  # an unplayed wink that is not squopped counts a tiddly
    unplayed_free_turns: bool = False  # an unplayed wink that is clear of any pile earns a free turn

    def __post_init__(self) -> None:
        if len(self.colours) < 2 or len(set(self.colours)) < len(self.colours):
            raise IllegalMove("from two to four different colours play")
        if not all(1 <= count <= MOST_WINKS for count in self.winks.values()):
            raise IllegalMove(f"a colour has from 1 to {MOST_WINKS} winks")
        if not all(1 <= count <= MOST_WINKS for count in self.to_pot.values()):
            raise IllegalMove(f"a head start leaves from 1 to {MOST_WINKS} winks to pot")

    def after(self, colour: Colour) -> Colour:
        """The colour that plays next."""
        return self.colours[(self.colours.index(colour) + 1) % len(self.colours)]

    @property
    def is_usual_order(self) -> bool:
        """Whether the colours in play follow one another as blue, green, red and yellow do."""
        return _from_first(self.colours) == tuple(sorted(self.colours))

    @property
    def teams(self) -> tuple[tuple[Colour, ...], ...]:
        """The colours that win or lose together."""
        colours = sorted(self.colours)
        sides = dict.fromkeys(colour.side for colour in colours)
        if len(sides) > 1 and (len(colours) == len(COLOURS) if self.partners is None else self.partners):
            return tuple(tuple(colour for colour in colours if colour.side is side) for side in sides)
        return tuple((colour,) for colour in colours)


def in_force(variant: Variant, winks: int, *, family: bool) -> Variant:
    """Without whatever makes no difference, so that two games that are played alike are equal."""
    colours = _from_first(tuple(map(Colour, variant.colours)))
    counts = {colour: variant.winks.get(colour, winks) for colour in sorted(colours)}
    odd = {colour: count for colour, count in counts.items() if count != winks}
    if not family:
        return Variant(
            colours, odd, unplayed_tiddlies=variant.unplayed_tiddlies, unplayed_free_turns=variant.unplayed_free_turns
        )
    return Variant(
        colours,
        odd,
        partners=None if variant.teams == Variant(colours).teams else variant.partners,
        to_pot={
            each: variant.to_pot[each] for each, count in counts.items() if variant.to_pot.get(each, count) < count
        },
        two_shots=tuple(colour for colour in counts if colour in variant.two_shots),
    )


def _from_first(colours: tuple[Colour, ...]) -> tuple[Colour, ...]:
    first = colours.index(min(colours))
    return colours[first:] + colours[:first]


USUAL_GAME = Variant()
