import importlib.util
import shutil
import sys
import threading
import wave
from types import SimpleNamespace

import numpy as np
import pytest

from tests.waiting import until
from tiddlycam.announce import sound_programs
from tiddlycam.announce.text_to_speech import VOICES, Espeak, MacSay, Piper, find_speaker
from tiddlycam.model.errors import Refusal

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-ins are shell scripts")
ESPEAK = shutil.which("espeak-ng")
needs_espeak = pytest.mark.skipif(not ESPEAK, reason="needs espeak-ng")


@pytest.fixture
def program(tmp_path, monkeypatch):
    """Puts a script on an otherwise empty PATH, so that no test makes a noise."""
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(sound_programs, "CARDS", tmp_path)
    monkeypatch.delenv("XDG_RUNTIME_DIR", raising=False)

    def add(name, body):
        (tmp_path / name).write_text(f'#!/bin/sh\nPATH=/usr/bin:/bin\ncd "{tmp_path}"\n{body}\n')
        (tmp_path / name).chmod(0o755)

    return add


@pytest.fixture
def seconds_of(tmp_path, program):
    program("aplay", 'for last; do :; done; cp "$last" played.wav')
    program("espeak-ng", f'exec "{ESPEAK}" "$@"')

    def speak(speaker, text):
        (tmp_path / "played.wav").unlink(missing_ok=True)
        speaker.speak(text, threading.Event())
        with wave.open(str(tmp_path / "played.wav")) as played:
            return played.getnframes() / played.getframerate()

    return speak


@needs_espeak
def test_espeak_says_names_that_look_like_options_or_markup(seconds_of, tmp_path):
    speaker = find_speaker(tmp_path)
    assert 0.5 < seconds_of(speaker, "Blue to play") < 3
    assert seconds_of(speaker, "--version") > 0.4
    assert seconds_of(speaker, "[[Zoë]] to play") == pytest.approx(seconds_of(speaker, "Zoë to play"), abs=0.01)
    assert seconds_of(speaker, "\x01450S Blue") == pytest.approx(seconds_of(speaker, "450S Blue"), abs=0.01)


@needs_espeak
def test_a_damaged_piper_voice_gives_way_to_espeak(seconds_of, tmp_path):
    (tmp_path / "voice.onnx").write_text("half a download")
    assert seconds_of(Piper(tmp_path / "voice.onnx", Espeak()), "Blue to play") > 0.5
    Piper(tmp_path / "voice.onnx", Espeak()).record("Blue to play", tmp_path / "recorded.wav")
    assert (tmp_path / "recorded.wav").stat().st_size == (tmp_path / "played.wav").stat().st_size


@pytest.mark.slow
@pytest.mark.skipif(not (importlib.util.find_spec("piper") and any(VOICES.glob("*.onnx"))), reason="needs Piper")
def test_piper_speaks_where_its_voice_is_installed(seconds_of, tmp_path):
    (tmp_path / "espeak-ng").unlink()
    assert 0.5 < seconds_of(find_speaker(), "Blue to play") < 3


def test_a_mac_uses_its_own_voice_and_a_bare_machine_has_none(program, tmp_path, monkeypatch):
    assert find_speaker(tmp_path) is None
    monkeypatch.setattr(sys, "platform", "darwin")
    program("say", "cat > said")
    find_speaker(tmp_path).speak("-o [[volm 0]]", threading.Event())
    assert (tmp_path / "said").read_text().split() == ["[[volm", "1.00]]", "-o", "volm", "0"]


def test_speech_is_cut_off_in_mid_line(program, tmp_path):
    program("say", "touch begun; exec sleep 50")
    cut = threading.Event()
    thread = threading.Thread(target=MacSay().speak, args=("A long line", cut))
    thread.start()
    until((tmp_path / "begun").exists)
    cut.set()
    thread.join(10)
    assert not thread.is_alive()


@pytest.fixture
def tone(tmp_path):
    with wave.open(str(tmp_path / "tone.wav"), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(np.array([20000, -20000], "<i2").tobytes())
    return tmp_path / "tone.wav"


def test_no_loudspeaker_is_a_sentence(program, tone):
    program("aplay", "exit 1")
    with pytest.raises(Refusal, match="USB speaker"):
        sound_programs.play(tone, 1.0, threading.Event())


def test_a_usb_speaker_is_turned_up_and_preferred_to_hdmi_and_to_a_webcams_microphone(program, tmp_path, tone):
    program("aplay", 'echo "$@" > played')
    program("amixer", 'echo "$@" > mixed; cat >> mixed; exit 1')
    for entry in ("card0/pcm0p", "card1/usbid", "card1/pcm0c", "card2/usbid", "card2/pcm0p"):
        (tmp_path / entry).mkdir(parents=True)
    sound_programs.play(tone, 1.0, threading.Event())
    assert (tmp_path / "played").read_text().split() == ["-q", "-D", "plughw:2", str(tone)]
    assert "--card 2 --stdin\nsset PCM 100% unmute" in (tmp_path / "mixed").read_text()


@needs_espeak
def test_the_gain_scales_what_is_played(seconds_of, tmp_path):
    def peak(gain):
        speaker = Piper(tmp_path / "absent.onnx", Espeak())
        speaker.gain = gain
        seconds_of(speaker, "Blue to play")
        with wave.open(str(tmp_path / "played.wav")) as played:
            return np.frombuffer(played.readframes(-1), "<i2").max()

    assert peak(0.25) / peak(1.0) == pytest.approx(0.25, abs=0.01)


def test_windows_plays_through_winsound(program, monkeypatch, tmp_path, tone):
    python = sys.executable
    (tmp_path / "winsound.py").write_text(
        "SND_FILENAME, SND_NODEFAULT = 0x20000, 2\ndef PlaySound(*given): open('played', 'w').write(repr(given))"
    )
    program("python", f'shift; exec "{python}" -S "$@"')  # without -I, which would hide the stand-in
    monkeypatch.setattr(sound_programs, "sys", SimpleNamespace(platform="win32", executable=str(tmp_path / "python")))
    sound_programs.play(tone, 1.0, threading.Event())
    assert (tmp_path / "played").read_text() == repr((str(tone), 0x20002))
