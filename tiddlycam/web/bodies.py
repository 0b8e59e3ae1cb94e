"""Reads what pages send, within limits."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from dataclasses import fields as fields_of
from dataclasses import is_dataclass
from functools import cache
from typing import Any, TypeVar, get_args

from fastapi import HTTPException, Request
from pydantic import TypeAdapter, ValidationError

from tiddlycam.model.commands import Command
from tiddlycam.model.errors import Refusal

LARGEST_BODY = 16_384
_BIGGEST_NUMBER = 10**12  # well inside SQLite's integers

_ENVELOPE = ("do", "seen")

T = TypeVar("T")


def by_name(union: Any) -> dict[str, type[Any]]:
    """ChangeMove is sent as {"do": "change-move", ...}."""
    return {re.sub(r"(?<=.)(?=[A-Z])", "-", each.__name__).lower(): each for each in get_args(union)}


COMMANDS: dict[str, type[Command]] = by_name(Command)


async def json_body(request: Request) -> dict[str, Any]:
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > LARGEST_BODY:
            raise HTTPException(413, f"A request can be at most {LARGEST_BODY} bytes long.")
    return json_object(body)


def json_object(text: str | bytes) -> dict[str, Any]:
    try:
        found = json.loads(text, parse_int=_number, parse_float=_number, parse_constant=_number)
    except (ValueError, RecursionError):
        found = None
    if not isinstance(found, dict):
        raise Refusal("The request must be one JSON object.")
    return found


def read_choice(choices: Mapping[str, type[T]], fields: dict[str, Any]) -> T:
    name = fields.get("do")
    if not isinstance(name, str) or name not in choices:
        raise Refusal(f'"do" must be one of {", ".join(choices)}.')
    return read(choices[name], {key: value for key, value in fields.items() if key not in _ENVELOPE})


def read(kind: type[T], fields: dict[str, Any]) -> T:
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
