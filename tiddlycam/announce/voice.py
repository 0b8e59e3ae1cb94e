"""When to speak: in order, never over a player who is lining up, and never once a line is stale."""

from __future__ import annotations

import logging
import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from tiddlycam.announce.text_to_speech import Speaker
from tiddlycam.announce.volume import Volume
from tiddlycam.model.errors import Refusal

_log = logging.getLogger(__name__)

LASTS_SECONDS = 15.0
_MOST_WAITING = 8  # lines
_CLOSING_SECONDS = 2.0
_TEST_SECONDS = 30.0  # Piper's first line on a Pi includes loading its model
_TEST_TEXT = "This is how the calls will sound. Blue to play."


@dataclass
class _Utterance:
    text: str
    topic: str
    expires: float
    interrupted: bool = False
    asked_for: bool = False  # so it is said even over a player who is lining up
    done: threading.Event = field(default_factory=threading.Event)
    cut: threading.Event = field(default_factory=threading.Event)


class Voice:
    """No method but `test` waits for the speaker. With no speaker it is silent."""

    def __init__(
        self, speaker: Speaker | None, clock: Callable[[], float] = time.monotonic, volume: Volume | None = None
    ) -> None:
        self.volume = volume or Volume()
        self.trouble: str | None = None
        self._speaker = speaker
        self._clock = clock
        self._changed = threading.Condition()
        self._waiting: list[_Utterance] = []
        self._speaking: _Utterance | None = None
        self._held = False
        self._silent_until = -math.inf
        self._closed = False
        self._thread = threading.Thread(target=self._speak_all, name="voice", daemon=True)
        self._thread.start()

    def say(self, text: str, topic: str, lasts: float = LASTS_SECONDS) -> None:
        """Replaces any earlier line on `topic`, even in mid-word. Dropped if it cannot begin within `lasts` seconds."""
        with self._changed:
            if self._clock() < self._silent_until:
                return
            self._waiting = [line for line in self._waiting if line.topic != topic][1 - _MOST_WAITING :]
            if self._speaking is not None and self._speaking.topic == topic:
                self._cut()
            self._waiting.append(_Utterance(text, topic, self._clock() + lasts))
            self._changed.notify_all()

    def test(self) -> None:
        """Says a sample at once, and returns when it has been said. If it cannot be, a Refusal gives the cause."""
        if self._speaker is None:
            raise Refusal(
                "No voice is installed; turn on the sound on a phone, or ask whoever set up the table for espeak-ng."
            )
        line = _Utterance(_TEST_TEXT, "test", self._clock() + _TEST_SECONDS, asked_for=True)
        with self._changed:
            self._cut()
            for earlier in self._waiting:
                if earlier.asked_for:
                    earlier.done.set()
            self._waiting = [line, *(each for each in self._waiting if not each.asked_for)]
            self._changed.notify_all()
        if not line.done.wait(_TEST_SECONDS):
            raise Refusal("The speaker did not answer; unplug it, and plug it in again.")
        if self.trouble:
            raise Refusal(self.trouble)

    def hold(self, lining_up: bool) -> None:
        """Falls silent at once. The line that was cut off gets one more try afterwards."""
        with self._changed:
            self._held = lining_up
            if lining_up and (line := self._speaking) is not None and not line.asked_for:
                self._cut()
                if not line.interrupted:
                    self._waiting.insert(0, _Utterance(line.text, line.topic, line.expires, interrupted=True))
            self._changed.notify_all()

    def give_way(self, seconds: float) -> None:
        """Takes no new line for so long, because something else is speaking them."""
        with self._changed:
            self._silent_until = self._clock() + seconds

    def hush(self) -> None:
        with self._changed:
            self._waiting.clear()
            self._cut()

    def close(self, wait: float = 0.0) -> None:
        """Gives what is still to be said, such as the result, up to `wait` seconds."""
        with self._changed:
            self._held = False
            self._changed.notify_all()
            self._changed.wait_for(lambda: not self._waiting and self._speaking is None, wait)
            self._closed = True
            self.hush()
            self._changed.notify_all()
        self._thread.join(timeout=_CLOSING_SECONDS)

    def _cut(self) -> None:
        if self._speaking is not None:
            self._speaking.cut.set()
            self._speaking = None

    def _next_line(self) -> _Utterance | None:
        with self._changed:
            self._speaking = None
            while not self._closed:
                self._waiting = [line for line in self._waiting if line.expires > self._clock()]
                if self._waiting and (self._waiting[0].asked_for or not self._held):
                    self._speaking = self._waiting.pop(0)
                    return self._speaking
                self._changed.notify_all()
                self._changed.wait()
            return None

    def _speak_all(self) -> None:
        while (line := self._next_line()) is not None:
            if self._speaker is None:
                continue
            try:
                self._speaker.gain = self.volume.gain
                self._speaker.speak(line.text, line.cut)
                self.trouble = None
            except Exception as error:  # the game goes on without a voice, and the next line may work
                _log.info("Speech failed: %r", error)
                self.trouble = str(error) if isinstance(error, Refusal) else "The voice has failed."
            line.done.set()
