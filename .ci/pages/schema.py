"""Prints one OpenAPI schema of a table's routes and the hub's."""

import json

from tiddlycam.hub.app import HUB_ROUTERS
from tiddlycam.web.app import ROUTERS
from tiddlycam.web.routes import link
from tiddlycam.web.schema import openapi

print(json.dumps(openapi([*ROUTERS, link.router, *HUB_ROUTERS])))
