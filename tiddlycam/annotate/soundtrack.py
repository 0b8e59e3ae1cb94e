"""The commentary spoken, as the sound of an exported video."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import av
import numpy as np

from tiddlycam.annotate.cut_list import Span, moves
from tiddlycam.annotate.encoder import SOUND_RATE, Sound
from tiddlycam.annotate.subtitles import introduction
from tiddlycam.announce.announcer import spoken
from tiddlycam.announce.text_to_speech import Speaker, find_speaker
from tiddlycam.announce.words import consequences, describe, turn_text
from tiddlycam.model.errors import Refusal
from tiddlycam.record.match.fold import GameRecord, MatchRecord, Step

_LATEST_START_SECONDS = 2.0  # seconds after its shot by which a line must have begun


def soundtrack(record: MatchRecord, spans: Sequence[Span]) -> Iterator[tuple[float, Sound]]:
    """Each line with the time at which it begins. None overlaps another."""
    if (speaker := find_speaker()) is None:
        raise Refusal(
            "This computer has no voice for the commentary. "
            "Export without it, or ask whoever set up the computer for espeak-ng."
        )
    every = moves(record)
    return _lines(
        speaker, [(s.at + span.shift, g, s) for span in spans for g, s in every if span.start <= s.at < span.end]
    )


def _lines(speaker: Speaker, shown: list[tuple[float, GameRecord, Step]]) -> Iterator[tuple[float, Sound]]:
    """Where shots come faster than the voice, it says only what each did, and then leaves some out; never a result."""
    free = 0.0
    for index, (at, game, step) in enumerate(shown):
        start, ends_game = max(at, free), step.after.result and not step.before.result
        if start > at + _LATEST_START_SECONDS and not ends_game:
            continue
        sound = _recorded(speaker, _in_full(game, step))
        if not ends_game and any(
            start + len(sound) / SOUND_RATE > t + _LATEST_START_SECONDS for t, *_ in shown[index + 1 : index + 2]
        ):
            sound = _recorded(speaker, describe(step))
        free = start + len(sound) / SOUND_RATE
        yield start, sound


def _in_full(game: GameRecord, step: Step) -> str:
    """The clock and the tiddlies are on the screen."""
    if step is game.steps[0]:
        return f"{introduction(game, 'against')} {describe(step)}"
    move = step.shot or step.move
    said = [describe(step), *consequences(move, step.before, step.after), turn_text(step.after, move)]
    return " ".join(dict.fromkeys(said))


def _recorded(speaker: Speaker, text: str) -> Sound:
    resampler = av.AudioResampler("s16", "mono", SOUND_RATE)
    with tempfile.TemporaryDirectory() as folder:
        speaker.record(spoken(text), path := Path(folder, "line.wav"))
        with av.open(f"file:{path}") as container:
            frames = [out for frame in (*container.decode(audio=0), None) for out in resampler.resample(frame)]
    return np.concatenate([np.zeros(0, np.int16), *(frame.to_ndarray()[0] for frame in frames)])
