"""The lasting keys that a table's cards carry."""

from __future__ import annotations

import hmac
import json
import re
import secrets
from dataclasses import dataclass
from pathlib import Path

from tiddlycam.model.errors import Refusal
from tiddlycam.record.atomic_write import write_whole

FORMAT = 1
FILE = "key.json"
_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # none that can be mistaken for another
_KEY_LETTERS = 16  # letters
_GROUP_LETTERS = 4  # letters


@dataclass(frozen=True)
class Keys:
    key: str  # to change anything
    watchers_code: str  # to see everything, and change nothing

    @classmethod
    def following(cls, key: str) -> Keys:
        """The watcher's code follows from the key until it is replaced."""
        return cls(key, derived(key, "watcher"))


def lasting_keys(home: Path) -> Keys:
    """Made on first use, and readable by their owner alone."""
    path = home / FILE
    try:
        if not path.exists():
            home.mkdir(parents=True, exist_ok=True)
            _save(home, Keys.following(_new_key()))
        return _read(path)
    except OSError as fault:
        raise Refusal(
            f"Cannot keep the table's key in {home}: {fault.strerror}. "
            "Set TIDDLYCAM_HOME to a folder that can be written."
        ) from fault


def replace_keys(home: Path, *, watchers_only: bool = False) -> Keys:
    """Retires every printed card, or the watchers' cards alone."""
    keys = Keys(lasting_key(home), _new_key()) if watchers_only else Keys.following(_new_key())
    _save(home, keys)
    return keys


def lasting_key(home: Path) -> str:
    return lasting_keys(home).key


def _new_key() -> str:
    return _spelt(secrets.token_bytes(_KEY_LETTERS))


def _save(home: Path, keys: Keys) -> None:
    stored = {"format": FORMAT, "key": keys.key, "watchers_code": keys.watchers_code}
    write_whole(home / FILE, json.dumps(stored).encode(), private=True)


def derived(key: str, purpose: str) -> str:
    """Another secret, which tells nothing about `key`."""
    return _spelt(hmac.digest(_plain(key).encode(), purpose.encode(), "sha256"))


def is_key(typed: str, key: str) -> bool:
    """Letter case, spaces and hyphens do not matter."""
    return secrets.compare_digest(_plain(typed), _plain(key))


def _plain(key: str) -> str:
    return re.sub(r"[^A-Z0-9]", "", key.upper())


def _spelt(chance: bytes) -> str:
    number, base = int.from_bytes(chance), len(_LETTERS)
    letters = "".join(_LETTERS[number // base**place % base] for place in range(_KEY_LETTERS))
    return "-".join(letters[start : start + _GROUP_LETTERS] for start in range(0, _KEY_LETTERS, _GROUP_LETTERS))


def _read(path: Path) -> Keys:
    try:
        match stored := json.loads(path.read_bytes()):
            case {"format": int(version)} if version > FORMAT:
                raise Refusal(f"{path} was saved by a newer TiddlyCam (format {version}); upgrade to use it.")
            case {"format": int(), "key": str(key)} if len(_plain(key)) >= _KEY_LETTERS:
                code = stored.get("watchers_code", Keys.following(key).watchers_code)
                if isinstance(code, str) and len(_plain(code)) >= _KEY_LETTERS:
                    return Keys(key, code)
    except (ValueError, RecursionError):
        pass
    raise Refusal(f"{path} is damaged. Delete it to get a new key, then print a new card.")
