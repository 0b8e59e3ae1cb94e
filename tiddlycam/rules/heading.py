"""The lines of a transcript that come before `start`. Each holds for the games that follow, until it is given again."""

from __future__ import annotations

import contextlib
import datetime
import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction

from tiddlycam.rules.errors import MalformedLine
from tiddlycam.rules.game import Game, Rules
from tiddlycam.rules.notation import bare, read_colour, read_number, words_of
from tiddlycam.rules.scoring import points_text, read_points
from tiddlycam.rules.variant import USUAL_GAME, Variant
from tiddlycam.rules.winks import Colour

TOPICS = ("rules", "winks", "colours", "partners", "head start", "house rules", "players", "handicaps", "date")
ABOUT_THE_OCCASION = ("players", "handicaps", "date")  # these do not bear on play
_OTHER_SPELLINGS = {"colors": "colours", "order": "colours", "house rule": "house rules", "head starts": "head start"}
_OTHER_SPELLINGS |= {"player": "players", "names": "players", "handicap": "handicaps"}
_COLOUR = "(?:blue|green|red|yellow)"
_QUOTED = r'"(?:[^"\\]|\\.)*"'
_BY_COLOUR = re.compile(
    rf"\s*({_COLOUR})(?:\s*(?:and|&|-)\s*({_COLOUR}))?\b[\s:=]*+({_QUOTED}|(?:[^,;#]|(?<=\d),(?=\d))+)\s*(?:[,;]|#.*|$)",
    re.IGNORECASE,
)
_LOOK_AHEAD_CHARACTERS = 200  # characters; enough to see whether a list goes on
_DATE_FORMS = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y")


@dataclass(frozen=True)
class Heading:
    rules: Rules = Rules.TOURNAMENT
    winks: int = 6
    variant: Variant = USUAL_GAME
    names: Mapping[Colour, str] = field(default_factory=dict)
    handicaps: Mapping[Colour, Fraction] = field(default_factory=dict)
    date: datetime.date | None = None

    def start(self, starter: Colour) -> Game:
        return Game.start(starter, self.rules, self.winks, self.variant)

    def lines(self) -> dict[str, str]:
        """One for each topic."""
        variant = self.variant
        starts = [f"{colour} pots {count}" for colour, count in variant.to_pot.items()]
        starts += [f"{colour} two shots" for colour in variant.two_shots]
        house = {"unplayed tiddlies": variant.unplayed_tiddlies, "unplayed free turns": variant.unplayed_free_turns}
        said = (
            self.rules,
            _listed([str(self.winks), *(f"{colour} {count}" for colour, count in variant.winks.items())]),
            " ".join(variant.colours),
            {True: "yes", False: "no", None: "usual"}[variant.partners],
            _listed(starts),
            _listed(rule for rule, chosen in house.items() if chosen),
            _listed(f"{colour} {_written_name(name)}" for colour, name in sorted(self.names.items())),
            _listed(f"{colour} {points_text(each)}" for colour, each in sorted(self.handicaps.items())),
            self.date or "none",
        )
        return {topic: f"{topic} {words}" for topic, words in zip(TOPICS, said, strict=True)}

    def told(self, topic: str, text: str, *, adding: bool) -> Heading:
        """After one more line. With `adding` it adds to what the topic had, as a second line for one game does."""
        variant, words = self.variant, words_of(f"is {text}")[1:]
        parts = [] if words == ["none"] else [part.split() for part in re.split(r",|\band\b", " ".join(words))]
        match topic:
            case "rules":
                if len(words) != 1 or words[0] not in tuple(Rules):
                    raise MalformedLine("the rules are tournament or family")
                return replace(self, rules=Rules(words[0]))
            case "winks":
                return self._with_winks(parts, dict(variant.winks) if adding else {})
            case "colours":
                variant = replace(variant, colours=tuple(read_colour(word) for part in parts for word in part))
            case "partners":
                if words not in (["yes"], ["no"], ["none"], ["usual"]):
                    raise MalformedLine('write "partners yes", or "partners no" if each colour plays for itself')
                variant = replace(variant, partners=None if words == ["usual"] else words == ["yes"])
            case "head start":
                variant = _with_head_starts(variant if adding else replace(variant, to_pot={}, two_shots=()), parts)
            case "house rules":
                if not adding:
                    variant = replace(variant, unplayed_tiddlies=False, unplayed_free_turns=False)
                variant = _with_house_rules(variant, parts)
            case "players":
                names = {colour: _read_name(name) for colour, name in _by_colour(text, "players blue Ann, green Bob")}
                return replace(self, names={**self.names, **names} if adding else names)
            case "handicaps":
                given = {colour: _handicap(each) for colour, each in _by_colour(text, "handicaps blue 3, green 5")}
                return replace(self, handicaps={**self.handicaps, **given} if adding else given)
            case _:
                return replace(self, date=_read_date(text.partition("#")[0]) if parts else None)
        return replace(self, variant=variant)

    def _with_winks(self, parts: list[list[str]], odd: dict[Colour, int]) -> Heading:
        usual = self.winks
        for part in parts or [[]]:
            match part:
                case [count]:
                    usual = Game.start(Colour.BLUE, winks=read_number(count)).position.per_colour
                case [colour, count]:
                    odd[read_colour(colour)] = read_number(count)
                case _:
                    raise MalformedLine('the winks of each colour are given as "winks 6" or "winks 6, red 5"')
        return replace(self, winks=usual, variant=replace(self.variant, winks=odd))


def topic_of(line: str) -> tuple[str, str] | None:
    """What a line of a heading is about, and what it says of that."""
    match words := words_of(line):
        case [("family" | "tournament") as rules, "rules"]:
            return "rules", rules
    for length in (2, 1):
        name = " ".join(words[:length])
        if (topic := _OTHER_SPELLINGS.get(name, name)) in TOPICS:
            return topic, re.sub(rf"^(?:[^\W\d]+[\s:=：]*){{{len(name.split())}}}", "", bare(line))
    return None


def _listed(parts: Iterable[str]) -> str:
    return ", ".join(parts) or "none"


def _with_head_starts(variant: Variant, parts: list[list[str]]) -> Variant:
    for part in parts:
        match part:
            case [colour, "pot" | "pots", count]:
                variant = replace(variant, to_pot={**variant.to_pot, read_colour(colour): read_number(count)})
            case [colour, "two" | "2", "shots"]:
                variant = replace(variant, two_shots=tuple({*variant.two_shots, read_colour(colour)}))
            case _:
                raise MalformedLine('a head start is like "red pots 4" or "red two shots"')
    return variant


def _with_house_rules(variant: Variant, parts: list[list[str]]) -> Variant:
    for part in parts:
        match part:
            case ["unplayed", "tiddlies"]:
                variant = replace(variant, unplayed_tiddlies=True)
            case ["unplayed", "free", "turns"]:
                variant = replace(variant, unplayed_free_turns=True)
            case _:
                raise MalformedLine('the house rules are "unplayed tiddlies" and "unplayed free turns"')
    return variant


def _by_colour(text: str, example: str) -> Iterator[tuple[Colour, str]]:
    at = 0
    while words_of(text[at : at + _LOOK_AHEAD_CHARACTERS]) not in ([], ["none"]):
        found = _BY_COLOUR.match(text, at)
        if not found:
            raise MalformedLine(f'each colour comes first, as in "{example}"')
        yield from ((read_colour(colour.lower()), found[3].strip()) for colour in found.group(1, 2) if colour)
        at = found.end()


def _written_name(name: str) -> str:
    if re.fullmatch(r"(?!and\b)\w+(?:[ '’-]\w+)*", name, re.IGNORECASE):
        return name
    return re.sub("[\x85\u2028]", " ", json.dumps(name, ensure_ascii=False))  # either would end the line


def _read_name(text: str) -> str:
    with contextlib.suppress(ValueError):
        if re.fullmatch(_QUOTED, text):
            text = json.loads(text)
    return unicodedata.normalize("NFC", text.encode(errors="replace").decode())  # an escape can spell half a character


def _handicap(text: str) -> Fraction:
    return -read_points(text[1:]) if text.startswith(("-", "−")) else read_points(text.rstrip("."))


def _read_date(text: str) -> datetime.date:
    plain = re.sub(r"(?<=\d)(?:st|nd|rd|th)\b|\b[a-z]+day\b|\bof\b|[t ]\d\d?:\d\d.*", "", text.lower())
    plain = " ".join(re.findall(r"[^\W_]+", plain))
    readings = set()
    for form in _DATE_FORMS:
        with contextlib.suppress(ValueError):
            readings.add(datetime.datetime.strptime(plain, form).date())
    if len(readings) > 1:
        raise MalformedLine(f"{text.strip()} could be {' or '.join(map(str, sorted(readings)))}; write one of those")
    if not readings:
        raise MalformedLine(f"{text.strip()[:30]!r} is not a date like 2024-03-25 or 25 March 2024")
    return readings.pop()
