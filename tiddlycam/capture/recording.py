"""Video files, one or several, as frames on one timeline."""

from __future__ import annotations

import itertools
import math
import os
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Self

import av
import cv2

from tiddlycam.capture.container import length_of, main_stream, open_file
from tiddlycam.capture.decoded import Coding, DecodedFrame
from tiddlycam.capture.files import shown_name
from tiddlycam.capture.tags import read_tags
from tiddlycam.capture.thinning import Thinner
from tiddlycam.capture.timeline import LONGEST_GAP, Decoded, Timeline
from tiddlycam.model.clock import clock_text
from tiddlycam.model.errors import Refusal
from tiddlycam.model.frame import Frame

LONGEST_STEP = 3.0  # seconds between frames; in a longer one, play could be missed
GAP = "The recording has a gap here."
DAMAGED = "The recording is damaged here."
CUT_OFF = "The end of one of the recording's files cannot be read."
_MISSING_SECONDS = 1.0  # a file's own length is rough, so a smaller shortfall means nothing
_STRICT = {"err_detect": "explode"}  # or the decoder paints over damage, and says nothing
_NEVER_CODED = bytes(64)  # H.264 and HEVC escape their zeros, so a run inside a packet is damage
_PIXELS_A_THREAD = 50e6  # a second
_MOST_THREADS = 4


@dataclass(frozen=True)
class Source:
    """One file, and how its time stands to the table's."""

    path: Path
    pace: float = 1.0  # seconds at the table to each of the file's
    pause: float = 0.0  # seconds at the table since the file before ended
    missing: str | None = None  # why play may be missing just before it
    longest_gap: float = LONGEST_GAP


class Part(NamedTuple):
    path: Path
    start: float  # seconds on the joined timeline


class UnseenSpan(NamedTuple):
    """Time at the table that the recording does not show, or shows as the decoder guesses it."""

    since: float
    until: float  # the time of a frame
    why: str
    guessed: bool = False  # that frame cannot be believed either


class Recording:
    """Every file is checked at once, so that a bad third file is refused before the first has been scored."""

    def __init__(self, files: Sequence[Path | Source], *, strict: bool = False, longest_step: float = 0.0) -> None:
        """With `strict`, damage that a player would hide is found too. Times are the table's.

        Frames may be left out where that saves decoding them, and leaves no gap over `longest_step` seconds.
        """
        self._strict, self._longest_step = strict, longest_step
        self.sources = [file if isinstance(file, Source) else Source(Path(file)) for file in files]
        self._paths = [source.path for source in self.sources]
        if not self._paths:
            raise Refusal("No recording was given.")
        self.lengths: list[float | None] = []
        sizes: set[frozenset[int]] = set()
        for source in self.sources:
            with open_file(path := source.path) as container:
                stream = main_stream(container, path)
                length = length_of(container, stream)
                self.lengths.append(length and length * source.pace)
                if not sizes:
                    self.made = read_tags(path).made
                    self.size: tuple[int, int] = stream.codec_context.width, stream.codec_context.height  # unturned
                sizes.add(frozenset((stream.codec_context.width, stream.codec_context.height)))
            if len(sizes) > 1:
                raise Refusal(f"{path} has frames of a different size from {self._paths[0]}; score them separately.")
        pauses = sum(source.pause for source in self.sources)
        self.duration: float | None = None if None in self.lengths else pauses + sum(filter(None, self.lengths))
        self.parts: list[Part] = []
        self.cut_short: str | None = None
        self.unseen: deque[UnseenSpan] = deque()  # each is added before the frame at its `until` is given
        self._reading: Generator[Frame, None, None] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._reading is not None:
            self._reading.close()

    @property
    def turns(self) -> int:
        """Clockwise quarter turns that the first file's tag asks for."""
        with open_file(self._paths[0]) as container:
            frame = next(filter(None, _decode(container, main_stream(container, self._paths[0]))), None)
            return 0 if frame is None else _quarter_turns(frame, self._paths[0])

    def __iter__(self) -> Iterator[Frame]:
        return self.frames()

    def frames(self, start: float = 0.0) -> Iterator[Frame]:
        """From some frame at or before `start`, with the times that a whole pass gives."""
        self.close()
        self.parts, self.cut_short = [], None
        self.unseen.clear()
        self._reading = self._frames(start)
        return self._reading

    def _frames(self, wanted: float) -> Generator[Frame, None, None]:
        start = 0.0
        last: Frame | None = None
        missing = None
        for source, length in zip(self.sources, self.lengths, strict=True):
            path, pace = source.path, source.pace
            start, missing = start + source.pause, missing or source.missing
            self.parts.append(Part(path, start))
            with open_file(path) as container:
                stream = main_stream(container, path)
                in_order_only = container.format.name in ("avi", "h264", "hevc")
                times = Timeline(stream, in_order_only=in_order_only, longest_gap=source.longest_gap)
                for t, frame, coding, sought in self._read(source, container, stream, times, wanted - start, last):
                    now = round(start + t * pace, 6)
                    if last is not None and not sought:
                        self._note_unseen(last.t, now, times, missing)
                    missing = None
                    yield (last := DecodedFrame(now, frame, coding))
            end, length = times.end * pace, length and length - times.left_out * pace
            if length and end < length - max(_MISSING_SECONDS, 3 * times.step) * pace:
                read = f"only {clock_text(int(end))} of its {clock_text(int(length))} can be read"
                self.cut_short, missing, end = f"{shown_name(path)} is cut off: {read}.", CUT_OFF, length
            elif times.damage and times.damage[-1].until >= times.end - _MISSING_SECONDS:
                self.cut_short = f"{shown_name(path)} is damaged or cut off: its last frames cannot be read."
                missing = CUT_OFF
            start += end

    def _read(
        self, source: Source, container: Any, stream: Any, times: Timeline, wanted: float, before: Frame | None
    ) -> Iterator[tuple[float, av.VideoFrame, Coding, bool]]:
        """Each frame of one file with the file's own time, and whether it is the first after a seek."""
        path = source.path
        _share_cores(stream)
        decode = partial(_decode, longest_step=self._longest_step / source.pace)

        def timed() -> Iterator[tuple[float, av.VideoFrame]]:
            strictly = partial(_decode_strictly, decode, path=path)
            return times.timed((strictly if self._strict else decode)(container, stream))

        frames = timed()
        t, frame = next(frames, (0.0, None))  # the loop below lets go of it, which spares 12 MB at 4K
        if frame is None:
            raise Refusal(f"{path} is damaged or cut off: none of its frames can be read.")
        coding = Coding.of(frame, stream.codec_context, _quarter_turns(frame, path), stream.sample_aspect_ratio)
        size = frame.width, frame.height
        if before is not None:
            coding, before = _turned_like(before, frame, coding), None
        if sought := wanted > 0 and _sought(container, stream, frame, wanted / source.pace):
            frames = timed()
        else:
            yield t, frame, coding, False
        for t, frame in frames:
            if (frame.width, frame.height) != size:  # a browser's recorder does this
                frame = frame.reformat(*size)
            yield t, frame, coding, sought
            sought = False

    def _note_unseen(self, before: float, now: float, times: Timeline, missing: str | None) -> None:
        if times.after_damage:
            self.unseen.append(UnseenSpan(before, now, DAMAGED, times.guessing))
        elif missing or times.jumped or now - before > LONGEST_STEP:
            self.unseen.append(UnseenSpan(before, now, missing or GAP))


def _share_cores(stream: Any) -> None:
    """Each thread holds frames of its own, and on a light stream only takes a core from whoever is watching."""
    pixels = stream.codec_context.width * stream.codec_context.height * float(stream.average_rate or 30)
    stream.codec_context.thread_type = "AUTO"
    stream.codec_context.thread_count = min(math.ceil(pixels / _PIXELS_A_THREAD), os.cpu_count() or 1, _MOST_THREADS)


def _decode(container: Any, stream: Any, longest_step: float = 0.0) -> Iterator[Decoded]:
    """Every frame that can be had, going on past bad packets."""
    packets, escaped = container.demux(stream), stream.codec_context.name in ("h264", "hevc")
    holed: set[int | None] = set()
    thinned = longest_step and Thinner.suits(container, stream)
    thinner = Thinner(stream, longest_step, length_of(container, stream) or 0.0) if thinned else None
    while True:
        try:
            packet = next(packets, None)
        except (av.FFmpegError, IndexError):  # IndexError: damage that looks like a new track
            packet = None
            yield None
        if packet is not None and not packet.size:
            continue  # an empty packet would end the decoder
        if packet is not None and escaped and _NEVER_CODED in bytes(packet).rstrip(b"\0"):
            holed.add(packet.pts)
        if packet is not None and thinner:
            thinner.prepare_for(packet.pts)
        try:
            for frame in stream.codec_context.decode(packet):
                yield None if frame.pts is not None and frame.pts in holed else frame
        except av.FFmpegError:
            yield None
        if packet is None:
            return


def _decode_strictly(
    decode: Callable[[Any, Any], Iterator[Decoded]], container: Any, stream: Any, path: Path
) -> Iterator[Decoded]:
    """A strict decoder may never recover from its first error, so an ordinary one takes over from there.

    Some cameras bend the standard in every frame, so an error before the first is not taken for damage.
    """
    if not stream.codec_context.is_open:
        stream.codec_context.options = dict(_STRICT)
    given, last = 0, None
    for frame in decode(container, stream):
        if frame is None:
            break
        given, last = given + 1, frame
        yield frame
    else:
        return
    with open_file(path) as afresh:
        stream = main_stream(afresh, path)
        _share_cores(stream)
        if last is not None:
            yield None
        if last is not None and _sought(afresh, stream, last, 0.0):
            reached = last.pts or 0
            yield from itertools.dropwhile(lambda f: f is None or (f.pts or 0) <= reached, decode(afresh, stream))
        else:
            yield from itertools.islice(decode(afresh, stream), given, None)


def _sought(container: Any, stream: Any, first: av.VideoFrame, seconds: float) -> bool:
    """Only in files with an index of true times; any other is read through."""
    if first.pts is None or not container.format.name.startswith(("mov", "matroska")):
        return False
    try:
        container.seek(first.pts + int(seconds / stream.time_base), stream=stream)
    except av.FFmpegError:
        return False
    return True


def _turned_like(before: Frame, first: av.VideoFrame, coding: Coding) -> Coding:
    """A phone that points straight down cannot tell which way is up, and may tag each file differently."""

    def unlikeness(turns: int) -> float:
        frame = DecodedFrame(0.0, first, replace(coding, turns=turns))
        if frame.size != before.size:
            return math.inf
        return cv2.norm(frame.small(), before.small(), cv2.NORM_L2) * (0.8 if turns == coding.turns else 1)

    return replace(coding, turns=min(range(4), key=unlikeness))


def _quarter_turns(frame: av.VideoFrame, path: Path) -> int:
    if hasattr(frame, "rotation"):
        return round(-frame.rotation / 90) % 4
    with path.open("rb") as file:  # PyAV before 14.1; OpenCV takes only a name that is text
        name = str(path.absolute())
        reader = cv2.VideoCapture(name if name.isprintable() else f"/dev/fd/{file.fileno()}", cv2.CAP_FFMPEG)
        try:
            return round(reader.get(cv2.CAP_PROP_ORIENTATION_META) / 90) % 4
        finally:
            reader.release()
