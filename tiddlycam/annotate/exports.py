"""A match in each form that it can be shared in. The file's suffix picks the form."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

from tiddlycam.annotate import cut_list, subtitles
from tiddlycam.annotate.safe_text import file_stem
from tiddlycam.annotate.score_sheet import score_sheet
from tiddlycam.annotate.spreadsheet import games_csv, shots_csv
from tiddlycam.annotate.video import Progress, film
from tiddlycam.model.errors import Refusal
from tiddlycam.record.atomic_write import atomic_write
from tiddlycam.record.formats import fault_pack, match_file
from tiddlycam.record.formats.report import match_report
from tiddlycam.record.library.catalogue import catalogue
from tiddlycam.record.library.matches import Library
from tiddlycam.record.library.score_cards import match_card
from tiddlycam.record.match.fold import MatchRecord, read_match
from tiddlycam.record.match.log import Log
from tiddlycam.record.video.footage import match_filmed_in
from tiddlycam.rules import write_transcripts

FORMS = {  # and their media types
    ".mp4": "video/mp4",
    ".srt": "application/x-subrip; charset=utf-8",
    ".vtt": "text/vtt; charset=utf-8",
    ".winks": "text/plain; charset=utf-8",
    ".html": "text/html; charset=utf-8",
    ".json": "application/json",
    ".csv": "text/csv; charset=utf-8",
    match_file.SUFFIX: "application/octet-stream",
    fault_pack.SUFFIX: "application/octet-stream",
}
_TIMED = (".mp4", ".srt", ".vtt")


def form_of(path: Path) -> str:
    if path.suffix.lower() not in FORMS:
        raise Refusal(f"The name {path.name!r} must end in one of {', '.join(FORMS)}, which picks the form.")
    return path.suffix.lower()


def export(
    log: Log,
    path: Path,
    *,
    waiting: bool = True,
    slot: int | None = None,
    video: bool = True,
    commentary: bool = False,
    progress: Progress | None = None,
) -> None:
    """`waiting` and `slot`, which names one shot, cut video and subtitles alike. `video` is for a match file."""
    form, record = form_of(path), read_match(log)
    if form not in _TIMED and (slot is not None or not waiting):
        raise Refusal("Only video and subtitles can be cut to one shot or lose their waiting.")
    if form != match_file.SUFFIX and not video:
        raise Refusal(f"Only a match file ({match_file.SUFFIX}) can be saved without its video.")
    if form != ".mp4" and commentary:
        raise Refusal("Only a video (.mp4) can have the spoken commentary.")
    if match := match_filmed_in(path, log.folder.parent):
        whose = "this match's own recording" if match == log.id else f"the recording of match {match}"
        raise Refusal(f"{path} is {whose}; choose another name.")
    spans = (
        cut_list.one_shot(record, slot)
        if slot is not None
        else cut_list.WHOLE
        if waiting
        else cut_list.without_waiting(record)
    )
    if form == match_file.SUFFIX:
        match_file.save(log, path, video=video)
    elif form == fault_pack.SUFFIX:
        fault_pack.save(log, path)
    elif form == ".mp4":
        with atomic_write(path) as draft:
            film(log, record, spans, draft, progress, commentary=commentary)
    else:
        _write(path, _text(log, record, form, spans))


def export_day(library: Library, day: date, path: Path) -> None:
    """A row for each game of the matches begun that day."""
    if form_of(path) != ".csv":
        raise Refusal("A whole day is exported as .csv.")
    cards = catalogue(library, day=day)
    if not any(card.games for card in cards):
        raise Refusal(f"No game was played on {day}.")
    _write(path, games_csv(reversed(cards)))


def file_name(log: Log, form: str) -> str:
    """Such as 2031-03-14-Zoë-v-Sam.mp4. A fault pack's name has no players in it."""
    card = match_card(log.id, log.began, read_match(log))
    title = card.title if card.players and form != fault_pack.SUFFIX else f"match {card.number}"
    return f"{log.began:%Y-%m-%d}-{file_stem(title)}{form}"


def _text(log: Log, record: MatchRecord, form: str, spans: Sequence[cut_list.Span]) -> str:
    match form:
        case ".srt":
            return subtitles.srt(record, spans)
        case ".vtt":
            return subtitles.vtt(record, spans)
        case ".winks":
            return write_transcripts(replace(game.transcript, date=log.began.date()) for game in record.games)
        case ".html":
            return score_sheet(log.id, log.began, record)
        case ".csv":
            return shots_csv(record)
    return json.dumps(match_report(record), ensure_ascii=False, indent=2) + "\n"


def _write(path: Path, text: str) -> None:
    with atomic_write(path) as draft:
        draft.write_bytes(text.encode())
