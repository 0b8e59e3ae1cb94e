"""Routes and commands are promises. Adding one means adding it here and to the manual."""

import re
from pathlib import Path
from unittest.mock import Mock

from fastapi.testclient import TestClient

from tiddlycam.hub.app import create_hub_app
from tiddlycam.hub.orders import Order
from tiddlycam.model.commands import Command
from tiddlycam.record.library.matches import Library
from tiddlycam.web.app import ROUTERS
from tiddlycam.web.bodies import by_name
from tiddlycam.web.routes.appliance import ApplianceOrder
from tiddlycam.web.routes.pages import STATIC
from tiddlycam.web.routes.speaker import SpeakerOrder

MANUAL = (Path(__file__).parents[2] / "docs" / "http.md").read_text(encoding="utf-8")
PROMISED = {
    "GET /",
    "GET /card",
    "GET /matches",
    "GET /matches/{match}",
    "GET /players",
    "GET /setup",
    "GET /tables",
    "GET /fonts/{weight}.ttf",
    "GET /api/site",
    "GET /api/report",
    "GET /api/live",
    "GET /api/live/events",
    "GET /api/live/view",
    "GET /api/live/advice",
    "GET /api/players",
    "GET /api/days/{day}.csv",
    "GET /api/matches",
    "POST /api/matches",
    "GET /api/matches/{match}",
    "DELETE /api/matches/{match}",
    "POST /api/matches/{match}/commands",
    "GET /api/matches/{match}/evidence/{move}",
    "GET /api/matches/{match}/video",
    "GET /api/matches/{match}/video.mp4",
    "GET /api/matches/{match}/exports/{form}",
    "POST /api/matches/{match}/exports",
    "GET /api/jobs",
    "DELETE /api/jobs/{job}",
    "GET /api/jobs/{job}/file",
    "GET /api/card",
    "GET /api/appliance",
    "POST /api/appliance",
    "GET /api/speaker",
    "POST /api/speaker",
    "POST /api/setup-report",
}
PROMISED_COMMANDS = {
    *("change-move", "insert-move", "delete-move", "move-bell", "answer-question", "undo", "configure"),
    *("declare", "pass-shot", "set-clock", "put-back", "nominate", "recalibrate", "new-match"),
    *("join", "set-date", "shut-down", "use-hotspot", "forget", "set-volume", "test-speaker"),
}


def untyped(schema):
    """The routes with a JSON answer that no model describes."""
    return [
        path
        for path, methods in schema["paths"].items()
        for operation in methods.values()
        for answer in operation["responses"].values()
        if (form := answer.get("content", {}).get("application/json")) and not {"$ref", "format"} & {*form["schema"]}
    ]


def test_the_routes_are_those_promised():
    routes = {f"{method} {route.path}" for router in ROUTERS for route in router.routes for method in route.methods}
    assert PROMISED <= routes == set(re.findall(r"`((?:GET|POST|PUT|DELETE) /[^`?]*)", MANUAL))


def test_the_schema_has_every_route_and_no_page_that_needs_the_internet(stranger, player):
    schema = stranger.get("/api/openapi.json").json()
    described = {(method.upper(), path) for path, methods in schema["paths"].items() for method in methods}
    routes = {(method, route.path) for router in ROUTERS for route in router.routes for method in route.methods}
    assert described == routes
    assert untyped(schema) == []
    body = schema["paths"]["/api/keys"]["post"]["requestBody"]["content"]["application/json"]["schema"]
    assert body["properties"]["replace"]["enum"] == ["both", "watchers-code"]
    assert player.get("/docs").status_code == player.get("/redoc").status_code == 404


def test_a_hub_publishes_its_own_routes_too(tmp_path):
    hub = create_hub_app(Mock(library=Library(tmp_path)))
    schema = TestClient(hub, "http://hub.local").get("/api/openapi.json").json()
    assert untyped(schema) == [] and "/api/matches" in schema["paths"]
    body = schema["paths"]["/api/hub/orders"]["post"]["requestBody"]["content"]["application/json"]["schema"]
    assert [each["properties"]["do"]["const"] for each in body["oneOf"]] == list(by_name(Order))


def test_the_commands_are_those_promised():
    commands = set(by_name(Command | ApplianceOrder | SpeakerOrder))
    assert commands >= PROMISED_COMMANDS
    assert not [name for name in commands if f"`{name}`" not in MANUAL]


def test_the_pages_load_nothing_from_elsewhere_and_never_parse_text_as_markup():
    for path in (path for path in STATIC.rglob("*") if path.suffix in (".js", ".css", ".html")):
        text = path.read_text(encoding="utf-8").replace("http://www.w3.org/2000/svg", "")
        assert not re.search(r"https?://\w|innerHTML|outerHTML|insertAdjacentHTML|\beval\(", text), path
