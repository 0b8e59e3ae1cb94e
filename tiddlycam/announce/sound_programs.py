"""Running the programs that make sound, so that they can be cut off."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
import wave
from contextlib import suppress
from pathlib import Path

import numpy as np

from tiddlycam.model.errors import Refusal

CARDS = Path("/proc/asound")
_LONGEST_SECONDS = 60.0
_POLL_SECONDS = 0.02
# A program of its own, because winsound cannot be cut off while it is waited for.
_WINSOUND = "import sys, winsound as w; w.PlaySound(sys.argv[1], w.SND_FILENAME | w.SND_NODEFAULT)"
_MIXER_CONTROLS = ("PCM", "Speaker", "Headphone", "Master")  # a USB speaker has one or two of them


def run(command: list[str], given: bytes, cut: threading.Event) -> None:
    """Feeds `given` to the command, and waits for it to end unless `cut` is set first."""
    if cut.is_set():
        return
    with tempfile.TemporaryFile() as feed:  # a pipe would block us once it was full
        feed.write(given)
        feed.seek(0)
        process = subprocess.Popen(command, stdin=feed, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    deadline = time.monotonic() + _LONGEST_SECONDS
    while process.poll() is None:
        if cut.wait(_POLL_SECONDS) or time.monotonic() > deadline:
            process.kill()
            process.wait()
    if process.returncode and not cut.is_set():
        raise Refusal("No sound can be played; plug in a USB speaker, or turn on the sound on a phone.")


def play(sound: Path, gain: float, cut: threading.Event) -> None:
    """A 16-bit WAV file, which is first scaled in place by `gain`, from 0 to 1: no two players set volume alike."""
    if cut.is_set():
        return
    command = player()
    if command is None:
        raise Refusal(
            "No program here plays sound; turn on the sound on a phone, or ask whoever set up the table for alsa-utils."
        )
    with wave.open(str(sound), "rb") as file:
        form, samples = file.getparams(), np.frombuffer(file.readframes(file.getnframes()), "<i2")
    with wave.open(str(sound), "wb") as file:
        file.setparams(form)
        file.writeframes((samples * gain).astype("<i2").tobytes())
    if command[0] == "aplay" and (card := _usb_card()):
        # A USB speaker starts at whatever level its maker chose, and a Pi has no desktop to turn it up from.
        orders = "".join(f"sset {control} 100% unmute\n" for control in _MIXER_CONTROLS)
        with suppress(OSError, Refusal):
            run(["amixer", "--quiet", "--card", card, "--stdin"], orders.encode(), cut)
    run([*command, str(sound)], b"", cut)


def player() -> list[str] | None:
    """A command that plays the WAV file named after it. Asked for each line, as speakers come and go."""
    if sys.platform == "win32":
        return [sys.executable, "-I", "-c", _WINSOUND]
    if shutil.which("afplay"):
        return ["afplay"]
    if "XDG_RUNTIME_DIR" in os.environ and Path(os.environ["XDG_RUNTIME_DIR"], "pulse", "native").exists():
        for name in ("paplay", "pw-play"):  # a desktop, whose owner has chosen the output
            if shutil.which(name):
                return [name]
    if not shutil.which("aplay"):
        return None
    card = _usb_card()  # ALSA's default on a Pi is HDMI, even with nothing plugged in
    return ["aplay", "-q", "-D", f"plughw:{card}"] if card else ["aplay", "-q"]


def _usb_card() -> str | None:
    """Its number. A webcam's microphone is a card with no playback."""
    speakers = [card for card in CARDS.glob("card[0-9]*") if (card / "usbid").exists() and (card / "pcm0p").exists()]
    return min(speakers).name.removeprefix("card") if speakers else None
