"""One move as one line of text, and back."""

from __future__ import annotations

import re
import unicodedata

from tiddlycam.rules.errors import MalformedLine
from tiddlycam.rules.moves import (
    Bell,
    Change,
    End,
    Fate,
    Move,
    Pass,
    SetResult,
    SetRound,
    SetTurn,
    SetWinks,
    Shot,
    Start,
)
from tiddlycam.rules.scoring import read_score, score_text
from tiddlycam.rules.winks import COLOURS, Colour, Wink

_BY_INITIAL = {colour.value[0]: colour for colour in COLOURS}
_NAME_LIMIT = 20  # characters
_LIST_MARK = re.compile(r"\s*(?:[-–—*+>•◦▪‣·\uf0b7]\s*)?(?:\(?\d{1,4}(?:[.):]+|\s)\s*)?(?=[^\W\d])")
_SYNONYMS = {"&": "and", "+": "and", ";": ",", "potted": "pot", "passes": "pass", "passed": "pass", "onto": "on"}


def write_move(move: Move) -> str:
    match move:
        case Start():
            return f"start {move.starter}"
        case Shot():
            return f"{_player(move)}{'!' if move.foul else ''}: {_write_changes(move.changes)}"
        case Pass():
            return f"{_player(move)}: pass"
        case Bell():
            return "time"
        case SetWinks():
            return f"set {_write_changes(move.changes)}"
        case SetTurn():
            return f"turn {move.colour}"
        case SetRound():
            return f"round {move.round}"
        case End():
            return "end"
        case SetResult():
            if move.points:
                return f"result {score_text(*move.points, starred=move.starred).replace('–', '-')}"
            return f"result {move.winner} wins" if move.winner else "result draw"


def read_move(line: str) -> Move:
    """Raises MalformedLine, with the reason. Case, spacing, a bullet, a full stop or a comment do not matter."""
    words = words_of(line)
    if words[1:2] == [":"] and words[0] in ("start", "turn", "round", "set", "result"):
        del words[1]
    match words:
        case ["start", colour] | [colour, "starts"]:
            return Start(read_colour(colour))
        case ["time"]:
            return Bell()
        case ["end"]:
            return End()
        case ["turn", colour]:
            return SetTurn(read_colour(colour))
        case ["round", number]:
            return SetRound(read_number(number))
        case ["set", *changes]:
            return SetWinks(_changes(changes))
        case ["result", "draw"] | ["result", "a", "draw"]:
            return SetResult()
        case ["result", colour] | ["result", colour, "wins"] if colour in COLOURS:
            return SetResult(winner=Colour(colour))
        case ["result", colour, "and", partner, "win"] if read_colour(colour).side is read_colour(partner).side:
            return SetResult(winner=Colour(colour))
        case ["result", *_]:
            return SetResult(*read_score(bare(line).partition("#")[0][len("result") :].lstrip(": \t").rstrip(". \t")))
        case _ if ":" in words:
            colon = words.index(":")
            return _shot(words[:colon], words[colon + 1 :])
    raise MalformedLine('this is not a move; a shot looks like "red: R3 on G1"')


def bare(line: str) -> str:
    """Without a list's number or bullet, or invisible characters before the first word."""
    line = line.lstrip("\ufeff\u200b\u200e\u200f\u2060").strip()
    mark = _LIST_MARK.match(line)
    return line[mark.end() :] if mark else line


def words_of(line: str) -> list[str]:
    # NFKC undoes the full-width and no-break characters that phones and word processors put in.
    text = unicodedata.normalize("NFKC", bare(line)).partition("#")[0].lower()
    text = "".join(letter for letter in text if unicodedata.category(letter) != "Cf")
    text = re.sub(r"\b([bgry])\s+(?=[0-9])", r"\1", text)
    words = re.findall(r"[bgry][0-9]+|[^\W\d]+|[0-9]+|\S", text.rstrip().rstrip(".。"))
    return [_SYNONYMS.get(word, word) for word in words]


def read_number(word: str) -> int:
    if not re.fullmatch(r"[0-9]{1,4}", word):
        raise MalformedLine(f"{_quoted(word)} is not a small whole number")
    return int(word)


def read_wink(word: str) -> Wink:
    if not re.fullmatch(r"[bgry][0-9]{1,3}", word, re.IGNORECASE | re.ASCII):
        raise MalformedLine(f"{_quoted(word)} is not a wink; winks are named like B1 or Y6")
    return Wink(_BY_INITIAL[word[0].lower()], int(word[1:]))


def _player(move: Shot | Pass) -> str:
    return f"{move.colour} as {move.nominated}" if move.nominated else move.colour


def _write_changes(changes: tuple[Change, ...]) -> str:
    return ", ".join(
        f"{change.wink} on {' '.join(map(str, sorted(change.on)))}" if change.on else f"{change.wink} {change.fate}"
        for change in changes
    )


def _quoted(word: str) -> str:
    return repr(word[:_NAME_LIMIT])


def read_colour(word: str) -> Colour:
    if word not in COLOURS:
        raise MalformedLine(f"{_quoted(word)} is not a colour; they are blue, green, red and yellow")
    return Colour(word)


def _shot(player: list[str], rest: list[str]) -> Shot | Pass:
    match [word for word in player if word != "!"]:
        case [name]:
            colour, nominated = read_colour(name), None
        case [name, "as", other]:
            colour, nominated = read_colour(name), read_colour(other)
        case _:
            raise MalformedLine('before the colon goes a colour, or "green as red"')
    if rest != ["pass"]:
        return Shot(colour, _changes(rest), nominated, foul="!" in player)
    if "!" in player:
        raise MalformedLine("a pass cannot be a foul")
    return Pass(colour, nominated)


def _changes(words: list[str]) -> tuple[Change, ...]:
    text = re.sub(r"\bin (?:the )?pot\b", "pot", " ".join(words))
    changes = tuple(_change(each) for part in re.split("[,.]", text) for each in _joined_by_and(part))
    if not changes:
        raise MalformedLine("no wink is named")
    return changes


def _joined_by_and(text: str) -> list[list[str]]:
    """The words of each change in "R1 on Y1 and G2", "R1 and R2 pot" or "R1 pot and Y1 flat"."""
    changes: list[list[str]] = []
    waiting: list[str] = []  # winks with nothing said of them yet
    for words in filter(None, map(str.split, re.split(r"\band\b", text))):
        if len(words) == 1:
            waiting += words
            continue
        if waiting and changes and "on" in changes[-1]:
            raise MalformedLine(
                f'"and" could join {waiting[0].upper()[:_NAME_LIMIT]} to either change; put a comma between them'
            )
        changes += [[wink, *words[1:]] for wink in (*waiting, words[0])]
        waiting = []
    if changes and "on" in changes[-1]:
        return [*changes[:-1], changes[-1] + waiting]
    return changes + [[wink] for wink in waiting]


def _change(words: list[str]) -> Change:
    wink = read_wink(words[0])
    match words[1:]:
        case ["on", *lower] if lower:
            return Change(wink, Fate.FIELD, frozenset(map(read_wink, lower)))
        case [fate] if fate in tuple(Fate):
            return Change(wink, Fate(fate))
    raise MalformedLine(f'after {wink} goes flat, pot, off, home, or "on" and the winks under it; commas part changes')
