"""What was found on a table, in words for its players."""

from __future__ import annotations

from collections.abc import Sequence

from tiddlycam.model.table import Table
from tiddlycam.model.wink_set import WinkSet
from tiddlycam.rules import Colour
from tiddlycam.rules.winks import COLOURS

_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")


def set_text(winks: WinkSet) -> str:
    """Such as "Six each of blue, green and yellow, and five reds." """
    usual = winks.large + winks.small
    complete = [colour for colour in winks.colours if winks.count(colour) == usual]
    each = [f"{_number(usual)} each of {_listed(complete)}"] if len(complete) > 1 else []
    others = [_winks(winks.count(colour), colour) for colour in winks.colours if not each or colour not in complete]
    return _sentence(", and ".join([*each, _listed(others)] if others else each) + ".")


def count_questions(table: Table) -> list[str]:
    """About each colour that is not like the rest, unless the players have given the counts."""
    winks, questions = table.winks, []
    for colour in () if table.counted else winks.colours:
        count = winks.count(colour)
        short = winks.large + winks.small - count
        if short:
            how_many = "is one" if abs(short) == 1 else f"are {_number(abs(short))}"
            doubt = "lost, or under another" if short > 0 else "spare, or a squidger"
            questions.append(_sentence(f"{_winks(count, colour)}: {how_many} {doubt}?"))
    return questions


def order_text(order: Sequence[Colour]) -> str:
    usual = [colour for colour in COLOURS if colour in order]
    start = order.index(usual[0])
    turned = [*order[start:], *order[:start]]
    text = f"Play goes clockwise: {', '.join(turned)}."
    return text if turned == usual else f"{text} The usual order is {', '.join(usual)}; swap corners to play that."


def _winks(count: int, colour: Colour) -> str:
    return f"{_number(count)} {colour}{'s' * (count != 1)}"


def _number(count: int) -> str:
    return _NUMBERS[count] if count < len(_NUMBERS) else str(count)


def _listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def _sentence(text: str) -> str:
    return text[0].upper() + text[1:]
