"""Whole games as text."""

from __future__ import annotations

import datetime
import difflib
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from tiddlycam.rules.errors import IllegalMove, MalformedLine
from tiddlycam.rules.game import Game, Rules
from tiddlycam.rules.heading import ABOUT_THE_OCCASION, TOPICS, Heading, topic_of
from tiddlycam.rules.moves import Move, Start
from tiddlycam.rules.notation import read_move, words_of, write_move
from tiddlycam.rules.winks import COLOURS, Colour

_KEYWORDS = ("start", "result", *(topic.split()[0] for topic in TOPICS))
_CAPTION = re.compile(r"^\s*game\s*[0-9]+\b[\s:.,–—-]*", re.IGNORECASE)
_MOST_TITLES = 20  # lines together; more is some other kind of text
_MISSPELLING_RATIO = 0.75  # how like a keyword a word must be, from 0 to 1, to be taken for a slip and not a title


@dataclass(frozen=True)
class Transcript:
    """One game: how it opened, the moves after the start, and who played it when."""

    opening: Game
    moves: tuple[Move, ...] = ()
    names: Mapping[Colour, str] = field(default_factory=dict, hash=False)
    handicaps: Mapping[Colour, Fraction] = field(default_factory=dict, hash=False)  # of whoever plays each colour
    date: datetime.date | None = None

    def steps(self) -> Iterator[tuple[Move, Game]]:
        """Each move, with the game after it."""
        game = self.opening
        for move in self.moves:
            game = game.play(move)
            yield move, game

    @property
    def game(self) -> Game:
        """The game after the last move."""
        return [self.opening, *(game for _, game in self.steps())][-1]


def read_transcripts(text: str, rules: Rules = Rules.TOURNAMENT) -> list[Transcript]:
    """Raises MalformedLine or IllegalMove, with the line's number and the reason."""
    reader = _TranscriptReader(Heading(rules))
    titles = 0
    for number, whole in enumerate(re.split("\r\n|[\r\n\x85\u2028]", text), 1):
        line = _CAPTION.sub("", whole)
        between_games = line != whole or not reader.game or reader.game.result
        try:
            titles = 0 if reader.read(line) else titles
        except (MalformedLine, IllegalMove) as fault:
            titles += 1
            maybe_title = isinstance(fault, MalformedLine) and between_games and titles <= _MOST_TITLES
            if not (maybe_title and _is_title(words_of(line))):
                hint = '; if it is a title, put "#" before it' if maybe_title and "not a move" in str(fault) else ""
                raise type(fault)(f"line {number}: {fault}{hint}") from None
    return [
        Transcript(heading.start(starter), tuple(moves), heading.names, heading.handicaps, heading.date)
        for heading, starter, moves in reader.games
    ]


def write_transcripts(transcripts: Iterable[Transcript]) -> str:
    """Every game names its rules, so the text reads back the same whatever rules the reader assumes."""
    games = []
    usual = last = Heading().lines()
    for each in transcripts:
        game = each.opening
        said = Heading(
            game.rules, game.position.per_colour, game.variant, each.names, each.handicaps, each.date
        ).lines()
        head = [
            line
            for topic, line in said.items()
            if topic in ("rules", "winks") or not line == usual[topic] == last[topic]
        ]
        games.append("".join(f"{line}\n" for line in (*head, *map(write_move, (Start(game.starter), *each.moves)))))
        last = said
    return "\n".join(games)


class _TranscriptReader:
    def __init__(self, heading: Heading) -> None:
        self.games: list[tuple[Heading, Colour, list[Move]]] = []
        self.game: Game | None = None
        self._heading = heading
        self._topics: set[str] = set()  # those given since the last game began

    def read(self, line: str) -> bool:
        """Whether there was anything in it."""
        if not any(word.isalnum() for word in words_of(line)):
            return False
        if about := topic_of(line):
            self._head(*about)
        elif isinstance(move := read_move(line), Start):
            self.game = self._heading.start(move.starter)
            self.games.append((self._heading, move.starter, []))
            self._topics.clear()
        elif self.game is None:
            raise IllegalMove('no game has begun; one opens with a line like "start red"')
        else:
            self.game = self.game.play(move)
            self.games[-1][2].append(move)
        return True

    def _head(self, topic: str, text: str) -> None:
        self._heading = self._heading.told(topic, text, adding=topic in self._topics)
        self._topics.add(topic)
        if topic in ABOUT_THE_OCCASION and self.game and not self.games[-1][2]:  # just after `start`, for that game
            self.games[-1] = (self._heading, self.game.starter, [])
        else:
            self.game = None


def _is_title(words: list[str]) -> bool:
    """Whether a line that cannot be read is only a caption. A slip in a move or a heading must never pass for one."""
    if words[0] in COLOURS and ":" in words[:5]:
        return False
    if any(re.fullmatch("[bgry][0-9]{1,2}", word) for word in words):
        return False
    if difflib.get_close_matches(
        words[0][:20], _KEYWORDS, 1, _MISSPELLING_RATIO
    ):  # unless it is like "Winks at the Crown"
        return words[0] == "winks" and len(words) > 2 and words[1].isalpha() and {*words}.isdisjoint(COLOURS)
    return not re.search(
        r"(?:start|players) (?:: )?(?:blue|green|red|yellow)|family rules|rules family", " ".join(words)
    )
