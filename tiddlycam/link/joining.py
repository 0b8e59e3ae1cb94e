"""Trades a table's code for its login at the broker."""

from __future__ import annotations

import json
from contextlib import closing
from dataclasses import replace
from http.client import HTTPException, HTTPSConnection

from tiddlycam.link.code import JoinCode
from tiddlycam.link.messages import Joining, Login, decode, encode
from tiddlycam.link.pinning import WrongKey, fingerprint_of, pinned_context
from tiddlycam.model.errors import Refusal

_TIMEOUT_SECONDS = 5.0  # seconds
_LONGEST_ANSWER = 10_000  # bytes


def ask_to_join(code: JoinCode, device: str, old: Login | None = None) -> Login:
    """`old` is given when the table asks again by itself, and not when somebody has just typed the code."""
    headers = {"Authorization": "Bearer none", "Content-Type": "application/json"}
    context = pinned_context(old.hub_key if old else None)
    try:
        with closing(HTTPSConnection(str(code.host), code.port, timeout=_TIMEOUT_SECONDS, context=context)) as hub:
            hub.request("POST", "/api/hub/join", encode(Joining(str(code), device, again=bool(old))), headers)
            hub_key, answer = fingerprint_of(hub.sock), hub.getresponse()
            body = answer.read(_LONGEST_ANSWER)
        if answer.status != 200:
            raise Refusal(str(json.loads(body)["error"]))
        login = decode(Login, body)
    except WrongKey:
        raise Refusal("Another computer answers at the hub's address. If it is the hub, type the code again.") from None
    except (OSError, HTTPException, ValueError, KeyError, TypeError):
        raise Refusal(
            f"No hub answers at {code.host}:{code.port}. Check that it is running, and on the same Wi-Fi as this "
            "table. If its address has changed, its Tables page has a new code."
        ) from None
    return replace(login, host=login.host or str(code.host), hub_key=hub_key)
