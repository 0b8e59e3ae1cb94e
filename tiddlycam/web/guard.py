"""What every request passes through, so that no route can forget it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict, dataclass

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tiddlycam.web.access import Access

NEEDS_KEY = "Scan the card on the table to change anything."
NEEDS_CODE = "Scan a card on the table to see this."
LONGEST_ADDRESS = 8000  # characters
POLICY = (
    "default-src 'self'; img-src 'self' data: blob:; connect-src {connect}; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
_HEADERS = {
    "content-security-policy": POLICY.format(connect="'self'"),
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",  # so that another site cannot embed the camera's picture
    "cache-control": "no-cache",
}


@dataclass(frozen=True)
class Refused:
    error: str  # one sentence that names the cause


def refusal(status: int, sentence: str) -> Response:
    return JSONResponse(asdict(Refused(sentence)), status)


class Guard:
    """Reading needs a watcher's code, unless `is_public` says otherwise of the path. Anything else needs the key."""

    def __init__(self, app: ASGIApp, access: Access, is_public: Callable[[str], bool] = lambda path: False) -> None:
        self._is_public = is_public
        self._app = app
        self._access = access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        refused = self._check(scope) if scope["type"] == "http" else None
        await (refused or self._app)(scope, receive, send_with_headers)

    def _check(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        if not self._access.answers_to(headers):
            return refusal(421, "TiddlyCam does not answer to that name. Use the address that it printed.")
        if len(scope["path"]) + len(scope["query_string"]) > LONGEST_ADDRESS:
            return refusal(414, f"An address can be at most {LONGEST_ADDRESS} characters long.")
        if scope["method"] not in ("GET", "HEAD"):
            return None if self._access.may_change(headers) else refusal(403, NEEDS_KEY)
        return None if self._is_public(scope["path"]) or self._access.may_watch(headers) else refusal(403, NEEDS_CODE)
