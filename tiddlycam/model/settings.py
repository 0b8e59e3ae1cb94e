"""What the players may choose. All of it is optional, and each game keeps its own."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from tiddlycam.model.clock import Clock
from tiddlycam.model.errors import Refusal
from tiddlycam.model.person import LONGEST_NAME, Person, check_handicap, name_key, tidy_name
from tiddlycam.rules import Colour, Game, Rules, Side, Variant, time_limit
from tiddlycam.rules.position import MOST_WINKS

LONGEST_GAME = 24 * 3600
MOST_GAMES = 99

SetOut = Mapping[Colour, int]  # the colours on the table, in the order of play, and the number of winks of each


@dataclass(frozen=True)
class Settings:
    rules: Rules = Rules.TOURNAMENT
    players: Literal[2, 3, 4] = 2
    time_limit: float | None = None  # seconds; None takes the rules' own, and 0 means no limit
    names: dict[Colour, str] = field(default_factory=dict)  # a colour with no name takes its partner's
    handicaps: dict[str, float] = field(default_factory=dict)  # by name
    games: int | None = None
    voice: Literal["chatty", "brief", "silent"] = "chatty"
    hide_score: bool = False
    record_video: bool = True
    people: dict[str, str] = field(default_factory=dict)  # the id of each name, which the roster gives
    own_clock: bool = False  # the players keep time, and ring the bell with a tap
    winks: int = 6  # of each colour, where no camera has counted them
    # These are as in `Variant`.
    partners: bool | None = None
    to_pot: dict[Colour, int] = field(default_factory=dict)
    two_shots: tuple[Colour, ...] = ()
    unplayed_tiddlies: bool = False
    unplayed_free_turns: bool = False

    def __post_init__(self) -> None:
        """Stored settings must pass too, so anything stricter belongs in `checked`."""
        if any(len(name) > LONGEST_NAME for name in self.names.values()):
            raise Refusal(f"A name can be at most {LONGEST_NAME} characters long.")
        if not self.each_for_itself and any(self.lineup[colour] == self.lineup[colour.next] for colour in Colour):
            raise Refusal("Two opponents have the same name; add an initial to tell them apart.")
        if self.time_limit is not None and not 0 <= self.time_limit <= LONGEST_GAME:
            raise Refusal("The time limit must be from 0 to 24 hours.")
        if self.games is not None and not 1 <= self.games <= MOST_GAMES:
            raise Refusal(f"A match has from 1 to {MOST_GAMES} games.")
        if not all(1 <= count <= MOST_WINKS for count in (self.winks, *self.to_pot.values())):
            raise Refusal(f"A colour has from 1 to {MOST_WINKS} winks to pot.")
        for handicap in self.handicaps.values():
            check_handicap(handicap)

    def checked(self) -> Settings:
        """As just typed: with names tidied, and one spelling of each."""
        spelling = {name_key(name): tidy_name(name) for name in reversed([*self.names.values(), *self.handicaps])}
        return replace(
            self,
            names={colour: spelling[name_key(name)] for colour, name in self.names.items()},
            handicaps={spelling[name_key(name)]: each for name, each in self.handicaps.items()},
        )

    def played_by(self, people: Mapping[str, Person]) -> Settings:
        """With each of these names, and its handicap, given to that person."""
        names = {name: person.name for name, person in people.items()}
        kept = {name: identity for name, identity in self.people.items() if name in self.names.values()}
        return replace(
            self,
            names={colour: names.get(name, name) for colour, name in self.names.items()},
            handicaps={name: each for name, each in self.handicaps.items() if name not in names}
            | {names[name]: each for name, each in self.handicaps.items() if name in names},
            people={name: identity for name, identity in kept.items() if name not in people}
            | {person.name: person.id for name, person in people.items() if name in self.names.values()},
        )

    @property
    def each_for_itself(self) -> bool:
        return self.partners is False and self.rules is Rules.FAMILY

    @property
    def teams(self) -> tuple[tuple[Colour, ...], ...]:
        """Of all four colours."""
        return tuple((colour,) for colour in Colour) if self.each_for_itself else tuple(side.colours for side in Side)

    @property
    def seconds(self) -> float | None:
        """The time limit in force."""
        return time_limit(self.rules, self.players) if self.time_limit is None else self.time_limit or None

    @property
    def clock(self) -> Clock:
        """A game's, before its first shot."""
        return Clock(self.seconds, rings=not self.own_clock)

    @property
    def lineup(self) -> dict[Colour, str]:
        """Who plays each colour. A team with no names is called by its colours."""
        teams = {colour: team for team in self.teams for colour in team}
        return {
            colour: next(filter(None, map(self.names.get, (colour, *teams[colour]))), None)
            or " and ".join(teams[colour]).capitalize()
            for colour in Colour
        }

    def opening(self, starter: Colour | None = None, set_out: SetOut | None = None) -> Game:
        """A game before its first move. A `starter` that is not on the table gives way to the first colour that is."""
        set_out = set_out or dict.fromkeys(self._colours(), self.winks)
        variant = Variant(
            colours=tuple(set_out),
            winks=dict(set_out),
            partners=self.partners if self.rules is Rules.FAMILY else None,
            to_pot=self.to_pot,
            two_shots=self.two_shots,
            unplayed_tiddlies=self.unplayed_tiddlies,
            unplayed_free_turns=self.unplayed_free_turns,
        )
        counts = Counter(set_out.values())
        usual = max(counts, key=lambda count: (counts[count], count))
        return Game.start(
            starter if starter and starter in set_out else next(iter(set_out)), self.rules, usual, variant
        )

    def _colours(self) -> list[Colour]:
        """Those that play, where no camera has seen which."""
        if not self.each_for_itself:
            return list(Colour)
        return sorted(sorted(Colour, key=lambda colour: colour not in self.names)[: max(self.players, len(self.names))])


def set_out_of(game: Game) -> dict[Colour, int]:
    return {colour: len(game.position.winks(colour)) for colour in game.variant.colours}
