"""Choosing the table's camera, and taking a phone's frames."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import APIRouter, Depends, HTTPException, Query, Request
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from tiddlycam.capture.phone_batch import LARGEST_BATCH, LONGEST_SIDE, Batch, read_frames
from tiddlycam.capture.switch import BatchReceipt, CameraSwitch, Source
from tiddlycam.model.coded_frame import Codec, CodedStream
from tiddlycam.model.errors import Refusal
from tiddlycam.web.address import is_loopback
from tiddlycam.web.bodies import body
from tiddlycam.web.routes.cards import WayIn, address_for_phones, way_in
from tiddlycam.web.schema import takes_file
from tiddlycam.web.site import TheSite, TheTable, key_holder

FILMING_PAGE = "film"

router = APIRouter(prefix="/api/camera", dependencies=[Depends(key_holder)])


@dataclass(frozen=True)
class CameraState:
    source: Source
    trouble: str | None
    phone: WayIn | None  # None if no other device can reach this computer


@dataclass(frozen=True)
class CameraChoice:
    source: Source


class BatchLabel(BaseModel):
    phone: str = Field(min_length=1, max_length=40)
    stream: int = Field(ge=0, description="Goes up whenever the phone starts a new encoder")
    codec: Codec
    width: int = Field(gt=0, le=LONGEST_SIDE)
    height: int = Field(gt=0, le=LONGEST_SIDE)
    sent: float = Field(ge=0, le=1e10, description="Seconds on the clock that times the frames")
    battery: float | None = Field(None, ge=0, le=1, description="Left out while it is charging")
    slow: bool = Field(False, description="The link is making the phone drop frames")


async def _switch(table: TheTable) -> CameraSwitch:
    if table.switch is None:
        raise Refusal("This table is playing a video file, so its camera cannot be changed.")
    return table.switch


_TheSwitch = Annotated[CameraSwitch, Depends(_switch)]


@router.get("")
def camera_state(site: TheSite, switch: _TheSwitch, request: Request) -> CameraState:
    address, keys = address_for_phones(site, request), site.access.keys
    reachable = not is_loopback(urlsplit(address).hostname or "")
    phone = way_in(f"{address}{FILMING_PAGE}", keys.key) if keys and reachable else None
    return CameraState(switch.source, switch.trouble, phone)


@router.post("")
async def choose_camera(
    site: TheSite, switch: _TheSwitch, choice: Annotated[CameraChoice, body(CameraChoice)], request: Request
) -> CameraState:
    await run_in_threadpool(switch.use, choice.source)
    return camera_state(site, switch, request)


@router.post("/frames", openapi_extra=takes_file())
async def take_frames(switch: _TheSwitch, label: Annotated[BatchLabel, Query()], request: Request) -> BatchReceipt:
    frames = bytearray()
    try:
        async for chunk in request.stream():
            frames += chunk
            if len(frames) > LARGEST_BATCH:
                raise HTTPException(413, f"A batch of frames can be at most {LARGEST_BATCH // 10**6} MB.")
    except ClientDisconnect:
        raise Refusal("The batch of frames is cut short.") from None
    stream = CodedStream(f"{label.phone} {label.stream}", label.codec, (label.width, label.height))
    batch = Batch(label.phone, label.sent, read_frames(stream, bytes(frames)), label.battery, label.slow)
    return await run_in_threadpool(switch.receive, batch)
