"""tiddlycam doctor."""

import shutil
import tempfile
import textwrap
from pathlib import Path
from typing import Annotated

import typer

from tiddlycam.model.advice import Advice
from tiddlycam.model.errors import Refusal

EVENING_BYTES = 4e9
_NARROWEST_COLUMNS = 50
_UNKNOWN_TERMINAL = (200, 24)  # columns and lines


def doctor(
    source: Annotated[
        str | None,
        typer.Argument(help="A picture, a video, a camera (picamera, 0) or a URL. By default, the camera plugged in."),
    ] = None,
    report: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Also save a ZIP for TiddlyCam's developers: versions, the camera's settings, timings, "
            "and a few seconds of the mat with everything else blanked.",
        ),
    ] = None,
) -> None:
    """Check the set-up, and say what to change.

    It looks at the camera, its mount, light, resolution, sound, disk and speed.
    """
    from tiddlycam.capture.camera import is_live
    from tiddlycam.capture.sample import CameraSample
    from tiddlycam.capture.snapshot import take_sample
    from tiddlycam.session.doctor import examine, save_report
    from tiddlycam.vision.advice import speed

    try:
        sample = take_sample(source)
        findings = examine(sample)
    except Refusal as refusal:
        if source is not None and not (report and is_live(source)):
            raise
        sample = CameraSample()
        findings = [Advice("camera", False, f"{refusal} A photograph will do: tiddlycam doctor PICTURE.")]
    findings += [_sound(), _disk(), speed()]
    width = max(shutil.get_terminal_size(_UNKNOWN_TERMINAL).columns, _NARROWEST_COLUMNS)
    for finding in findings:
        label = f"{'ok' if finding.ok else 'CHANGE':<8}{finding.topic:<12}"
        print(textwrap.fill(finding.text, width, initial_indent=label, subsequent_indent=" " * len(label)))
    faults = sum(not finding.ok for finding in findings)
    print(f"\n{faults} thing{'s' * (faults > 1)} to change." if faults else "\nReady to play.")
    if report:
        saved = save_report(sample, [each for each in findings if each.topic != "disk"], report)  # that names a folder
        without = "" if saved.stills else " It has no frames, because without the mat it is not known what to blank."
        print(f"Saved {report}.{without}")


def _sound() -> Advice:
    from tiddlycam.announce.text_to_speech import find_speaker

    if find_speaker() is None:
        return Advice("sound", False, "No voice is installed. Install espeak-ng, or turn on the sound on a phone.")
    return Advice("sound", True, "A voice is installed. If you hear no calls, plug in a speaker or use a phone's.")


def _disk() -> Advice:
    from tiddlycam.record.atomic_write import cause
    from tiddlycam.record.library.matches import home

    folder = home()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder):
            free = shutil.disk_usage(folder).free
    except OSError as fault:
        return Advice("disk", False, f"Matches cannot be saved in {folder}: {cause(fault)}. Set TIDDLYCAM_HOME.")
    found = f"{free / 1e9:.1f} GB is free in {folder}"
    if free < EVENING_BYTES:
        return Advice("disk", False, f"{found}, so old video will soon be deleted. Free {EVENING_BYTES / 1e9:.0f} GB.")
    return Advice("disk", True, f"{found}.")
