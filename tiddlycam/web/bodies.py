"""Reads what pages send, within limits."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, is_dataclass
from dataclasses import fields as fields_of
from functools import cache
from typing import Any, Generic, TypeVar, get_args

from fastapi import Depends, HTTPException, Request
from pydantic import TypeAdapter, ValidationError

from tiddlycam.model.errors import Refusal

LARGEST_BODY = 16_384  # bytes
_BIGGEST_NUMBER = 10**12  # well inside SQLite's integers
_ENVELOPE = ("do", "seen")
NEEDS_SEEN = '"seen" must be the head as you last saw it.'

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)


@dataclass(frozen=True)
class Sent(Generic[T_co]):
    """A body, with what its model does not hold."""

    value: T_co
    _fields: Mapping[str, object]

    @property
    def seen(self) -> int | None:
        """The head of the log, as the sender last saw it."""
        if (seen := self._fields.get("seen")) is None or type(seen) is int:
            return seen
        raise Refusal(NEEDS_SEEN)

    def has(self, part: str, field: str) -> bool:
        """Whether that field was given, rather than left to its default."""
        return isinstance(given := self._fields.get(part), dict) and field in given


class JsonBody:
    """Reads a dataclass, or the one of a union that `do` names.

    FastAPI's own reading has no limit on size, and passes over a misspelt field.
    """

    def __init__(self, kind: Any, largest: int) -> None:
        self.kind = kind
        self.choices = by_name(kind)
        self._largest = largest

    async def value(self, request: Request) -> object:
        return (await self.sent(request)).value

    async def sent(self, request: Request) -> Sent[object]:
        text = b""
        async for chunk in request.stream():
            if len(text := text + chunk) > self._largest:
                raise HTTPException(413, f"That request is over the limit of {self._largest} bytes.")
        fields = json_object(text)
        return Sent(_read_choice(self.choices, fields) if self.choices else read(self.kind, fields), fields)


def body(kind: Any) -> Any:
    """Marks a route's parameter: `Annotated[Kind, body(Kind)]`. The schema finds it there."""
    return Depends(JsonBody(kind, LARGEST_BODY).value)


def whole_body(kind: Any, largest: int = LARGEST_BODY) -> Any:
    """The same, for a parameter of the type `Sent[Kind]`."""
    return Depends(JsonBody(kind, largest).sent)


def by_name(union: Any) -> dict[str, type[Any]]:
    """ChangeMove is sent as {"do": "change-move", ...}."""
    return {re.sub(r"(?<=.)(?=[A-Z])", "-", each.__name__).lower(): each for each in get_args(union)}


def json_object(text: str | bytes) -> dict[str, object]:
    try:
        found = json.loads(text, parse_int=_number, parse_float=_number, parse_constant=_number)
    except (ValueError, RecursionError):
        found = None
    if not isinstance(found, dict):
        raise Refusal("The request must be one JSON object.")
    return found


def _read_choice(choices: Mapping[str, type[T]], fields: dict[str, object]) -> T:
    name = fields.get("do")
    if not isinstance(name, str) or name not in choices:
        raise Refusal(f'"do" must be one of {", ".join(choices)}.')
    return read(choices[name], {key: value for key, value in fields.items() if key not in _ENVELOPE})


def read(kind: type[T], fields: dict[str, object]) -> T:
    try:
        value: T = _adapter(kind).validate_json(json.dumps(fields), strict=True)  # type: ignore[arg-type]
    except ValidationError as fault:
        raise Refusal(complaint(fault.errors()[0])) from None
    _check_known(value, fields)
    return value


def complaint(error: Mapping[str, Any]) -> str:
    return f"{'.'.join(map(str, error['loc'])) or 'The request'}: {error['msg']}."


def _check_known(value: object, sent: object) -> None:
    """A misspelt field would otherwise take its default without a word."""
    if is_dataclass(value) and isinstance(sent, dict):
        known = [each.name for each in fields_of(value)]
        for name, each in sent.items():
            if name not in known:
                raise Refusal(f"There is no field {name[:40]!r} here; the fields are: {', '.join(known) or 'none'}.")
            _check_known(getattr(value, name), each)


@cache
def _adapter(kind: type[Any]) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def _number(text: str) -> float:
    number = float(text)
    if not abs(number) <= _BIGGEST_NUMBER:
        raise Refusal("A number in the request is too big.")
    return int(number) if number.is_integer() else number
