"""The OpenAPI schema. It is made when first asked for, so that it costs nothing at start-up."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from typing import Any, TypedDict

from fastapi import APIRouter, FastAPI, Response
from fastapi.routing import APIRoute
from pydantic import TypeAdapter
from pydantic.json_schema import JsonSchemaValue

from tiddlycam import __version__
from tiddlycam.web.bodies import JsonBody
from tiddlycam.web.guard import Refused

SCHEMA_PATH = "/api/openapi.json"
ANY_FILE = "application/octet-stream"


class _FileRoute(TypedDict):
    response_class: type[Response]
    responses: dict[int | str, JsonSchemaValue]


def gives_file(*media_types: str) -> _FileRoute:
    """The arguments of a route whose answer is not JSON."""
    return {"response_class": Response, "responses": {200: {"content": _files(media_types)}}}


def takes_file(media_type: str = ANY_FILE) -> JsonSchemaValue:
    """The `openapi_extra` of a route that streams its body."""
    return {"requestBody": {"required": True, "content": _files([media_type])}}


def publish(app: FastAPI, routers: Iterable[APIRouter]) -> None:
    """Serves the schema of `app.state.routers`, to which more may be added until the server starts."""
    app.state.routers = list(routers)
    app.openapi = cache(lambda: openapi(app.state.routers))  # type: ignore[method-assign]


def openapi(routers: list[APIRouter]) -> JsonSchemaValue:
    described = FastAPI(title="TiddlyCam", version=__version__, responses={"4XX": {"model": Refused}})
    for router in routers:
        described.include_router(router)
    document = described.openapi()
    for route in (route for router in routers for route in router.routes if isinstance(route, APIRoute)):
        for dependency in route.dependant.dependencies:
            if isinstance(body := getattr(dependency.call, "__self__", None), JsonBody):
                content = {"application/json": {"schema": _body_schema(body)}}
                document["paths"][route.path_format]["post"]["requestBody"] = {"required": True, "content": content}
    return document


def _files(media_types: Iterable[str]) -> JsonSchemaValue:
    return {each.partition(";")[0]: {"schema": {"type": "string", "format": "binary"}} for each in media_types}


def _body_schema(body: JsonBody) -> JsonSchemaValue:
    if not body.choices:
        return _inlined_schema(body.kind)
    return {"oneOf": [_choice_schema(name, kind) for name, kind in body.choices.items()]}


def _choice_schema(name: str, kind: type[Any]) -> JsonSchemaValue:
    schema = _inlined_schema(kind)
    seen = {"type": ["integer", "null"], "description": "Of a match or a hub, the `head` that the sender last saw"}
    fields = {"do": {"const": name}, "seen": seen, **schema["properties"]}
    return schema | {"properties": fields, "required": ["do", *schema.get("required", ())]}


def _inlined_schema(kind: type[Any]) -> JsonSchemaValue:
    """With its parts written in place, since a reference would be to the whole document's."""
    schema = TypeAdapter(kind).json_schema()
    parts = schema.pop("$defs", {})

    def inlined(value: Any) -> Any:
        if isinstance(value, list):
            return [inlined(each) for each in value]
        if not isinstance(value, dict):
            return value
        part = parts[value["$ref"].rpartition("/")[2]] if "$ref" in value else {}
        return {name: inlined(each) for name, each in (part | value).items() if name != "$ref"}

    return dict(inlined(schema))
