"""A match's video for a browser: one seekable file, whose times are the match's."""

from __future__ import annotations

import hashlib
import itertools
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import av
import cv2

from tiddlycam.annotate import clip_frames
from tiddlycam.annotate.cut_list import WHOLE
from tiddlycam.annotate.encoder import encode, mp4
from tiddlycam.capture.container import open_container
from tiddlycam.model.errors import Refusal
from tiddlycam.model.frame import Image
from tiddlycam.record.atomic_write import atomic_write
from tiddlycam.record.match.log import Log
from tiddlycam.record.video.footage import Clip, clips

_LONGEST_SIDE = 4096  # phones' decoders stop here
_TIME_SLACK_SECONDS = 0.1  # seconds by which the original's times may differ from the match's
_HDR_TRANSFERS = (16, 18)  # PQ and HLG
_MOST_BETWEEN_KEYFRAMES = 260  # frames; encoders usually allow 250, and phones 30 or 60

_making: dict[Path, threading.Lock] = defaultdict(threading.Lock)


class _Coded(NamedTuple):
    """A clip whose H.264 a browser can decode."""

    parameters: tuple[int, int, bytes]  # clips that share them can be joined as they are
    turned: bool
    as_it_is: bool
    nimble: bool  # it has keyframes enough for a browser to seek at once


def playable(log: Log, *, make: bool = True) -> Path | None:
    """An MP4, or None if the video is gone.

    Making a copy can take minutes. Without `make` this gives what is ready: None, or an original that seeks slowly.
    """
    found = clips(log)
    if not found:
        return None
    coded = [each for clip in found if (each := _coded(clip))]
    nimble = len(coded) == len(found) and all(each.nimble for each in coded)
    original = (
        found[0].path
        if len(found) == len(coded) == 1 and coded[0].as_it_is and found[0].start < _TIME_SLACK_SECONDS
        else None
    )
    if original and nimble:
        return original
    joinable = nimble and not any(each.turned for each in coded) and len({each.parameters for each in coded}) == 1
    try:
        sources = repr([(clip.start, clip.path.name, clip.path.stat().st_size) for clip in found])
        digest = hashlib.sha256(sources.encode()).hexdigest()[:12]
        copy = log.folder / f"playable-{'joined' if joinable else 'converted'}-{digest}.mp4"
        if make:
            with _making[log.folder]:
                if not copy.exists():
                    _make(copy, found, joinable=joinable)
    except (OSError, Refusal):
        return original
    return copy if copy.exists() else original


def _make(copy: Path, found: list[Clip], *, joinable: bool) -> None:
    # A joined copy doubles its match's size and is remade in seconds, so the library keeps only the latest.
    joined = copy.parent.parent.glob("*/playable-joined-*.mp4")
    for stale in [*joined, *copy.parent.glob("playable-*.mp4"), *copy.parent.glob(".*.part")]:
        with suppress(OSError):
            stale.unlink()
    with atomic_write(copy) as draft:
        if joinable:
            _join(draft, found)
        else:
            encode(draft, _previews(found))


def _coded(clip: Clip) -> _Coded | None:
    try:
        with clip_frames.opened(clip) as recording:  # which also refuses playlists, and whatever else is not a video
            if clip.pace not in (1, None) or not clip_frames.keeps_its_times(recording, clip):
                return None
            turned = bool(recording.turns)
        with open_container(f"file:{clip.path}") as container:
            stream: Any = container.streams.video[0]
            codec, form = stream.codec_context, container.format.name
            decodable = codec.name == "h264" and codec.pix_fmt in ("yuv420p", "yuvj420p")
            if not decodable or codec.color_trc in _HDR_TRANSFERS or max(codec.width, codec.height) > _LONGEST_SIDE:
                return None
            if len(container.streams.video) > 1 or not ("mp4" in form or "matroska" in form):
                return None
            # A fragmented file, which has no count of frames, has no index for a browser to seek by.
            indexed = (
                "mp4" in form
                and stream.frames > 0
                and abs((stream.start_time or 0) * stream.time_base) < _TIME_SLACK_SECONDS
            )
            audible = all(each.codec_context and each.codec_context.name == "aac" for each in container.streams.audio)
            opening = itertools.islice(container.demux(stream), 1, _MOST_BETWEEN_KEYFRAMES + 1)
            nimble = any(packet.is_keyframe or not packet.size for packet in opening)  # an empty one ends the file
            return _Coded((codec.width, codec.height, codec.extradata), turned, indexed and audible, nimble)
    except (Refusal, av.FFmpegError):
        return None


def _join(path: Path, found: Sequence[Clip]) -> None:
    """Copies the packets. Where video is missing, the frame before is held."""
    with mp4(path) as output:
        joined, last = None, None
        for clip in found:
            with open_container(f"file:{clip.path}") as container:
                stream: Any = container.streams.video[0]
                if joined is None:
                    like = getattr(output, "add_stream_from_template", None)  # PyAV 14 and later
                    joined = like(stream) if like else output.add_stream(template=stream)
                for packet in _packets(container, stream, clip):
                    if last is None:  # a browser starts its clock at the first frame
                        lead = packet.pts
                        packet.pts, packet.dts = 0, min(packet.dts - lead, 0)
                    elif packet.dts * packet.time_base <= last:
                        continue
                    last = packet.dts * packet.time_base
                    packet.stream = joined
                    output.mux(packet)


def _packets(container: Any, stream: Any, clip: Clip) -> Iterator[Any]:
    """On the match's timeline, up to any damage."""
    shift = round(clip.start / stream.time_base) - (stream.start_time or 0)
    undated = -8  # Matroska leaves out the first few decoding times
    with suppress(av.FFmpegError, IndexError):
        for packet in container.demux(stream):
            if packet.pts is None or packet.is_corrupt or not any(memoryview(packet)[:5]):
                return
            if packet.dts is None:
                packet.dts, undated = (stream.start_time or 0) + undated, undated + 1
            packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
            yield packet


def _previews(found: Sequence[Clip]) -> Iterator[tuple[float, Image]]:
    size = None
    for t, frame in clip_frames.frames(found, WHOLE):
        picture = frame.preview()
        size = size or (picture.shape[1] // 2 * 2, picture.shape[0] // 2 * 2)
        yield t, picture if picture.shape[1::-1] == size else cv2.resize(picture, size)
