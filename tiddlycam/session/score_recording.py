"""Referees a recording, unattended."""

from __future__ import annotations

import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path

from tiddlycam.capture.parts import PartNote, arrange
from tiddlycam.capture.read_ahead import ahead
from tiddlycam.capture.recording import Recording
from tiddlycam.model.entries import Configured, Filmed, Kind, Noted
from tiddlycam.model.errors import Refusal
from tiddlycam.model.settings import Settings
from tiddlycam.record.library.matches import Library
from tiddlycam.record.library.part_scored import being_scored, note_if_stopped, saw_the_same, stopped_on
from tiddlycam.record.library.roster import enrolled
from tiddlycam.record.match.fold import MatchRecord, read_match
from tiddlycam.record.match.log import Log
from tiddlycam.record.video.footage import stored_path
from tiddlycam.session.resuming import Lull, last_lull, replay
from tiddlycam.session.session import Session
from tiddlycam.vision.watch.watcher import LONGEST_STEP, LOOK_PERIOD

_SMALL_PICTURE = 640  # pixels on the longer side; a small wink is then five across at most
_IN_SPITE = 0.7  # the chance that a result stands in spite of a doubt about the recording; a judgement
_GUESS_HOLDS = 1.0  # seconds after a frame that the decoder guessed, in case the next is a guess too


def score_recording(
    paths: Sequence[Path],
    library: Library,
    settings: Settings,
    progress: Callable[[float], None] | None = None,
    keep: bool = False,
    follow: Callable[[MatchRecord], None] | None = None,
    speed: float | None = None,
) -> str:
    """Returns the match's id. If scoring these files was stopped before, it carries on from there.

    `keep` moves the files into the match's folder, and `follow` is told of each change to the match. `speed` says how
    many times faster than life the files play, if their tags do not.
    """
    arranged = arrange(paths, speed)
    files = [source.path for source in arranged.sources]
    with (
        Recording(arranged.sources, strict=True, longest_step=LONGEST_STEP) as recording,
        library.create(recording.made) as log,
    ):
        session, claimed = None, _claimed(recording)
        try:
            with being_scored(log.folder, claimed, files):
                log.append(Kind.CALL, 0.0, Configured(1, enrolled(library.root, settings)))
                session, lull = _resumed(log, library, claimed, files)
                if lull:  # this match now has all that they had
                    _drop_earlier_tries(library, claimed)
                start = lull.t if lull else 0.0
                _referee(session, recording, start, arranged.remarks, progress, follow, keep=keep)
        except BaseException:
            if session and session.watcher.table:
                note_if_stopped(log)
            else:
                log.close()
                shutil.rmtree(log.folder, ignore_errors=True)
            raise
    _drop_earlier_tries(library, claimed)
    return log.id


def _claimed(recording: Recording) -> list[Filmed]:
    claimed, end = [], 0.0
    for source, length in zip(recording.sources, recording.lengths, strict=True):
        claimed.append(Filmed(stored_path(source.path), end + source.pause, length or 0.0, source.pace))
        end = claimed[-1].start + claimed[-1].seconds
    return claimed


def _resumed(log: Log, library: Library, claimed: list[Filmed], files: list[Path]) -> tuple[Session, Lull | None]:
    for match in sorted(stopped_on(library.matches, [part.path for part in claimed]), reverse=True):
        with suppress(Refusal), library.open(match) as stopped:
            if saw_the_same(stopped.folder, claimed, files) and (lull := last_lull(stopped)):
                with log.together():  # so that a log that turns out to be damaged leaves nothing
                    session = Session(log, lull.table)
                    replay(stopped, lull, session.scorer)
                return session, lull
    return Session(log), None


def _referee(
    session: Session,
    recording: Recording,
    start: float,
    remarks: Sequence[PartNote],
    progress: Callable[[float], None] | None,
    follow: Callable[[MatchRecord], None] | None,
    *,
    keep: bool,
) -> None:
    log, t, head = session.scorer.log, start, 0
    try:
        wanted = (frame for frame in recording.frames(start) if frame.t >= start)
        with closing(ahead(wanted, LOOK_PERIOD, recording.size)) as frames:
            for frame in frames:
                t = frame.t
                while recording.unseen and recording.unseen[0].until <= t:
                    since, until, why, guessed = recording.unseen.popleft()
                    if until > start:
                        session.miss(since, until + _GUESS_HOLDS * guessed, why)
                session.watch(frame)
                if progress and recording.duration:
                    progress(min(t / recording.duration, 1.0))
                if follow and session.scorer.record.head != head:
                    head = session.scorer.record.head
                    follow(session.scorer.record)
    except Refusal:  # cancelled, or a later part cannot be read: what was scored keeps its video
        if session.watcher.table:
            _name_footage(log, recording, t, keep=keep)
        raise
    session.finish()
    if session.watcher.table is None:
        cause = session.watcher.trouble or "The recording is too short, or never still, for the mat to be found."
        raise Refusal(_too_small(recording) or cause)
    for note in _notes(recording, remarks, session.scorer.record, t):
        log.append(Kind.CALL, t, note)
    _name_footage(log, recording, t, keep=keep)
    if follow:
        follow(read_match(log))


def _too_small(recording: Recording) -> str | None:
    if max(recording.size) > _SMALL_PICTURE:
        return None
    return (
        f"The video is only {recording.size[0]}x{recording.size[1]}, which is too small to show the winks. "
        "An iPhone's “Take Video” makes it so, as do messaging apps. "
        "Film with the Camera app, save that video to Files and choose it there, or send the original file."
    )


def _notes(recording: Recording, remarks: Sequence[PartNote], record: MatchRecord, end: float) -> Iterator[Noted]:
    """A doubt about the whole recording goes to every game in it."""
    games = [each.number for each in record.games] or [1]
    if small := _too_small(recording):
        remarks = [PartNote(small, doubt=True), *remarks]
    for text, doubt in remarks:
        if doubt:
            yield from (Noted(game, 0.0, text, "guess", chance=_IN_SPITE) for game in games)
        else:
            yield Noted(games[0], 0.0, text)
    if recording.cut_short:
        yield Noted(games[-1], end, recording.cut_short)


def _name_footage(log: Log, recording: Recording, end: float, *, keep: bool) -> None:
    recording.close()
    parts = [part for part in recording.parts if part.start <= end]  # the decoder runs a little ahead
    ends = [*(part.start - source.pause for part, source in zip(parts[1:], recording.sources[1:], strict=False)), end]
    for number, (part, until, source) in enumerate(zip(parts, ends, recording.sources, strict=False), 1):
        path = f"recording-{number}{part.path.suffix.lower()}" if keep else stored_path(part.path)
        if keep:
            shutil.move(part.path, log.folder / path)
        log.append(Kind.OBSERVATION, end, Filmed(path, part.start, until - part.start, source.pace))


def _drop_earlier_tries(library: Library, claimed: Sequence[Filmed]) -> None:
    """Their games would count twice. One that somebody has corrected is theirs to delete."""
    for match in stopped_on(library.matches, [part.path for part in claimed]):
        with suppress(Refusal):
            with library.open(match) as log:
                corrected = read_match(log).rulings
            if not corrected:
                library.delete(match)
