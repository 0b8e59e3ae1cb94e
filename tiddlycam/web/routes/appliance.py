"""The Pi itself, for a key holder."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Request
from pydantic import AwareDatetime

from tiddlycam.appliance import Appliance
from tiddlycam.web.bodies import body
from tiddlycam.web.site import TheSite, key_holder


@dataclass(frozen=True)
class Join:
    ssid: str
    password: str = ""


@dataclass(frozen=True)
class UseHotspot:
    pass


@dataclass(frozen=True)
class Forget:
    ssid: str


@dataclass(frozen=True)
class SetDate:
    when: AwareDatetime


@dataclass(frozen=True)
class ShutDown:
    pass


@dataclass(frozen=True)
class HeardNetwork:
    ssid: str
    signal: int  # from 0 to 100
    security: str
    joined: bool


@dataclass(frozen=True)
class ApplianceState:
    name: str
    networks: list[HeardNetwork]
    known: list[str]
    hotspot: str
    on_hotspot: bool
    joining: str | None
    testing: str | None
    trouble: str | None


@dataclass(frozen=True)
class Done:
    pass


ApplianceOrder = Join | UseHotspot | Forget | SetDate | ShutDown


async def note_visit(site: TheSite, request: Request) -> None:
    """For every route. A page's request shows that the network lets phones through; a router's probe does not."""
    if site.appliance and request.url.path.startswith("/api/") and (server := request.scope.get("server")):
        site.appliance.visited(server[0].removeprefix("::ffff:"))


async def _appliance(site: TheSite) -> Appliance:
    if site.appliance is None:
        raise HTTPException(404, "This computer was not set up by TiddlyCam's install script.")
    return site.appliance


_TheAppliance = Annotated[Appliance, Depends(_appliance)]

router = APIRouter(prefix="/api", dependencies=[Depends(key_holder)])


@router.get("/appliance")
def state(appliance: _TheAppliance, listen: bool = True) -> ApplianceState:
    return ApplianceState(
        name=appliance.name,
        networks=[HeardNetwork(**network._asdict()) for network in appliance.networks(listen)],
        known=list(appliance.known),
        hotspot=appliance.hotspot.ssid,
        on_hotspot=appliance.on_hotspot,
        joining=appliance.joining,
        testing=appliance.testing,
        trouble=appliance.trouble,
    )


@router.post("/appliance")
def order(appliance: _TheAppliance, given: Annotated[ApplianceOrder, body(ApplianceOrder)]) -> Done:
    match given:
        case Join(ssid, password):
            appliance.join(ssid, password)
        case UseHotspot():
            appliance.use_hotspot()
        case Forget(ssid):
            appliance.forget(ssid)
        case SetDate(when):
            appliance.set_date(when)
        case ShutDown():
            appliance.shut_down()
    return Done()
