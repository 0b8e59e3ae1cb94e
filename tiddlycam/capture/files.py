"""The checks that every input file gets before a decoder sees it."""

from __future__ import annotations

from pathlib import Path

from tiddlycam.model.errors import Refusal


def check_readable(path: Path) -> None:
    try:
        if path.is_dir():
            raise Refusal(f"{path} is a folder, not a file.")
        if path.exists() and not path.is_file():
            raise Refusal(f"{path} is not an ordinary file.")
        with path.open("rb") as file:
            if not file.read(1):
                raise Refusal(f"{path} is empty.")
    except FileNotFoundError:
        raise Refusal(f"{path} does not exist.") from None
    except OSError as error:
        raise Refusal(f"{path} cannot be read: {error.strerror}.") from error


def shown_name(path: Path) -> str:
    """A name's bytes need not be text, and a message must be."""
    return path.name.encode(errors="replace").decode()
