"""Text to sound, offline, with the best voice that this machine has."""

from __future__ import annotations

import importlib.util
import logging
import shutil
import sys
import tempfile
import threading
import wave
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol

from tiddlycam.announce.sound_programs import play, player, run
from tiddlycam.model.errors import Refusal

_log = logging.getLogger(__name__)

VOICES = Path(sys.prefix, "share", "tiddlycam", "voices")  # beside the Piper that reads them
_LONGEST_TEXT = 400  # characters
_WORDS_A_MINUTE = 160
_ESPEAK = ("espeak-ng", "--stdin", "-b", "1", "-v", "en-gb", "-s", str(_WORDS_A_MINUTE))  # -b 1 is UTF-8


class Speaker(Protocol):
    gain: float  # from 0 to 1

    def speak(self, text: str, cut: threading.Event) -> None:
        """Returns when the words have been said, or soon after `cut` is set."""

    def record(self, text: str, sound: Path) -> None:
        """Writes the words to a WAV file, at full volume."""


def find_speaker(voices: Path = VOICES) -> Speaker | None:
    plain: Speaker | None = None
    if shutil.which("espeak-ng"):
        plain = Espeak()
    elif sys.platform == "darwin" and shutil.which("say"):
        plain = MacSay()
    models = [path for path in sorted(voices.glob("*.onnx")) if path.with_suffix(".onnx.json").exists()]
    if models and importlib.util.find_spec("piper") and player():
        return Piper(models[0], plain)
    return plain


class Espeak:
    gain = 1.0

    def speak(self, text: str, cut: threading.Event) -> None:
        if player() is None:
            run([*_ESPEAK, "-a", str(round(100 * self.gain))], _plain(text).encode(), cut)
            return
        with _sound_file() as sound:
            run([*_ESPEAK, "-w", str(sound)], _plain(text).encode(), cut)
            play(sound, self.gain, cut)

    def record(self, text: str, sound: Path) -> None:
        run([*_ESPEAK, "-w", str(sound)], _plain(text).encode(), threading.Event())


class MacSay:
    gain = 1.0

    def speak(self, text: str, cut: threading.Event) -> None:
        run(["say", "-f", "-"], f"[[volm {self.gain:.2f}]] {_plain(text)}".encode(), cut)

    def record(self, text: str, sound: Path) -> None:
        run(["say", "-f", "-", "--data-format=LEI16@22050", "-o", str(sound)], _plain(text).encode(), threading.Event())


class Piper:
    """The model is loaded for the first line and kept, because loading takes seconds on a Pi."""

    gain = 1.0

    def __init__(self, model: Path, otherwise: Speaker | None) -> None:
        self._model = model
        self._otherwise = otherwise
        self._voice: Any = None
        self._broken = False

    def speak(self, text: str, cut: threading.Event) -> None:
        with _sound_file() as sound:
            if self._made(_plain(text), sound):
                play(sound, self.gain, cut)
            else:
                self._stand_in().speak(text, cut)

    def record(self, text: str, sound: Path) -> None:
        if not self._made(_plain(text), sound):
            self._stand_in().record(text, sound)

    def _stand_in(self) -> Speaker:
        if self._otherwise is None:
            raise Refusal(f"The voice {self._model.name} does not work; download it again.")
        self._otherwise.gain = self.gain
        return self._otherwise

    def _made(self, text: str, sound: Path) -> bool:
        if self._broken:
            return False
        try:
            if self._voice is None:
                from piper import PiperVoice

                self._voice = PiperVoice.load(self._model)
            with wave.open(str(sound), "wb") as file:
                self._voice.synthesize_wav(text, file)
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            _log.info("Piper failed: %r", error)
            self._broken = self._voice is None
            return False
        return True


@contextmanager
def _sound_file() -> Iterator[Path]:
    # On Windows, a player that has just been cut off may still hold the file.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        yield Path(folder, "line.wav")


def _plain(text: str) -> str:
    """Players' names are spoken too. All three voices obey [[...]], and espeak-ng obeys control characters."""
    return "".join(c if c.isprintable() and c not in "[]<>" else " " for c in text[:_LONGEST_TEXT])
