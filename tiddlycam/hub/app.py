"""Puts the hub's routes in front of a table's own, which show the matches that tables have sent."""

from __future__ import annotations

from fastapi import FastAPI
from starlette.datastructures import Headers
from starlette.staticfiles import StaticFiles

from tiddlycam.hub import routes, table_routes
from tiddlycam.hub.hub import Hub
from tiddlycam.web.access import Access
from tiddlycam.web.app import ROUTERS, create_app
from tiddlycam.web.guard import Guard
from tiddlycam.web.schema import SCHEMA_PATH, publish

HUB_ROUTERS = [routes.pages, routes.public, routes.watchers, routes.organiser, table_routes.router]


class _OwnPages(Access):
    """Lets through any change that did not come from another site. Each route then asks for a key or a code."""

    def __init__(self, organiser: Access) -> None:
        super().__init__(None)
        self._organiser = organiser

    def answers_to(self, headers: Headers) -> bool:
        return self._organiser.answers_to(headers)


def create_hub_app(hub: Hub, *, keyless: bool = False) -> FastAPI:
    """`keyless` is for a hub on loopback, where whoever opens it is the organiser."""
    review = create_app(hub.library, keyless=keyless)
    app = FastAPI(
        openapi_url=SCHEMA_PATH, docs_url=None, redoc_url=None, exception_handlers=dict(review.exception_handlers)
    )
    publish(app, [*ROUTERS, *HUB_ROUTERS])
    app.state.hub, app.state.site = hub, review.state.site
    for router in HUB_ROUTERS:
        app.include_router(router)
    app.mount("/hub", StaticFiles(directory=routes.STATIC))
    app.mount("/", review)
    app.add_middleware(Guard, access=_OwnPages(review.state.site.access))
    return app
