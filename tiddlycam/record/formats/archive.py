"""The ZIP files that TiddlyCam hands out: a JSON document that names its format and version, and files beside it."""

from __future__ import annotations

import json
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from tiddlycam.model.errors import Refusal
from tiddlycam.record.atomic_write import atomic_write

ABOUT = "about.json"
MOST_MEMBERS = 100_000
_MOST_ABOUT = 16_000_000  # bytes
_BLOCK_BYTES = 1 << 20
# What zipfile and json raise on damage. RuntimeError is for a password, an unknown method, or endless nesting.
_DAMAGE = (BadZipFile, EOFError, KeyError, OSError, OverflowError, RuntimeError, ValueError, struct.error, zlib.error)


@dataclass(frozen=True)
class Format:
    name: str  # as in "is not a match file"
    version: int
    most_bytes: int  # packed or unpacked


@contextmanager
def packing(path: Path, form: Format, about: dict[str, Any], *, private: bool = False) -> Iterator[ZipFile]:
    """Members are stored as they are unless they ask to be deflated, since most are JPEG or video.

    `about` is written last, so it may be filled in meanwhile.
    """
    with atomic_write(path, private=private) as draft, ZipFile(draft, "w", strict_timestamps=False) as archive:
        yield archive
        head = {"format": f"tiddlycam {form.name}", "version": form.version}
        archive.writestr(ABOUT, json.dumps(head | about, ensure_ascii=False, indent=1), ZIP_DEFLATED)


class Unpacking:
    """Reads members by the names that the caller chooses, so no name in the archive ever becomes a path."""

    def __init__(self, archive: ZipFile, form: Format) -> None:
        self._archive = archive
        self._form = form
        self.sizes = {member.filename: member.file_size for member in archive.infolist()}

    def damaged(self, why: str) -> Refusal:
        return Refusal(f"This {self._form.name} is damaged: {why}. Ask for another copy.")

    def blocks(self, name: str) -> Iterator[bytes]:
        """Never more than `sizes` says, and the last is followed by a check of them all."""
        try:
            with self._archive.open(name) as member:
                while block := member.read(_BLOCK_BYTES):
                    yield block
        except _DAMAGE as fault:
            raise self.damaged(f"{name} is missing or cannot be read") from fault

    def read(self, name: str, most: int) -> bytes:
        if self.sizes.get(name, 0) > most:
            raise Refusal(f"This {self._form.name} is too large: {name} is over the limit of {most // 10**6} MB.")
        return b"".join(self.blocks(name))


@contextmanager
def unpacking(path: Path, form: Format) -> Iterator[tuple[Unpacking, dict[str, Any]]]:
    """The archive and its `about.json`, once its kind, version and size have passed."""
    foreign = Refusal(f"This is not a TiddlyCam {form.name}, or it has been cut off.")
    oversized = Refusal(f"This {form.name} is over the limit of {form.most_bytes // 10**9} GB or {MOST_MEMBERS} parts.")
    try:
        size = path.stat().st_size
    except OSError as fault:
        raise Refusal(f"{path} cannot be read: {fault.strerror}.") from fault
    if size > form.most_bytes:
        raise oversized
    try:
        archive = ZipFile(path)
    except _DAMAGE as fault:
        raise foreign from fault
    with archive:
        members, packed = archive.infolist(), Unpacking(archive, form)
        if len(members) > MOST_MEMBERS or sum(member.file_size for member in members) > form.most_bytes:
            raise oversized
        # zipfile inflates the other methods without a bound.
        if ABOUT not in packed.sizes or any(m.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for m in members):
            raise foreign
        try:
            about = json.loads(packed.read(ABOUT, _MOST_ABOUT))
        except _DAMAGE as fault:
            raise packed.damaged(f"{ABOUT} is not JSON") from fault
        kind = about.get("format") if isinstance(about, dict) else None
        if kind == "tiddlycam backup" and form.name != "backup":
            raise Refusal("This is a backup. Restore it on the Back up page, or with tiddlycam restore.")
        if kind != f"tiddlycam {form.name}":
            raise foreign
        version = about.get("version")
        if type(version) is not int or version < 1:
            raise packed.damaged("it has no version")
        if version > form.version:
            raise Refusal(f"This {form.name} was saved by a newer TiddlyCam (format {version}); upgrade to open it.")
        yield packed, about
