"""Calls to the system's own tools, with no shell and a bound on every wait."""

from __future__ import annotations

import os
import subprocess

from tiddlycam.model.errors import Refusal

_USUAL_SECONDS = 20.0


def run(*command: str, seconds: float = _USUAL_SECONDS) -> str:
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=seconds,
            env=os.environ | {"LC_ALL": "C.UTF-8", "LANGUAGE": ""},  # states are read in English, and names as they are
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise Refusal(f"{command[0]} did not answer in time.") from None  # the cause would show a password
    except OSError as error:
        raise Refusal(f"{command[0]} cannot be run: {error.strerror}.") from error
    if done.returncode:
        said = done.stderr.strip().split("\n")  # nmcli puts warnings before its error, and a hint after it
        reason = next((line for line in said if line.startswith("Error: ")), said[0])
        reason = reason.removeprefix("Error: ").rstrip(".")
        raise Refusal(f"{command[0]} failed: {reason or 'it gave no reason'}.")
    return done.stdout
