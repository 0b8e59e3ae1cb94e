"""Trades a table's code for its login at the broker."""

from __future__ import annotations

import json
from contextlib import closing
from dataclasses import replace
from http.client import HTTPConnection, HTTPException

from tiddlycam.link.code import JoinCode
from tiddlycam.link.messages import Login, decode
from tiddlycam.model.errors import Refusal

_PATIENCE = 5.0  # seconds
_LONGEST_ANSWER = 10_000  # bytes


def ask_to_join(code: JoinCode) -> Login:
    headers = {"Authorization": "Bearer none", "Content-Type": "application/json"}
    try:
        with closing(HTTPConnection(str(code.host), code.port, timeout=_PATIENCE)) as hub:
            hub.request("POST", "/api/hub/join", json.dumps({"code": str(code)}), headers)
            answer = hub.getresponse()
            body = answer.read(_LONGEST_ANSWER)
        if answer.status != 200:
            raise Refusal(str(json.loads(body)["error"]))
        login = decode(Login, body)
    except (OSError, HTTPException, ValueError, KeyError, TypeError):
        raise Refusal(
            f"No hub answers at {code.host}:{code.port}. Check that it is running, and on the same Wi-Fi as this table."
        ) from None
    return replace(login, host=login.host or str(code.host))
