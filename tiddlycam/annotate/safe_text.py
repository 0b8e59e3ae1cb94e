"""Players' names, kept as plain text wherever they go."""

from __future__ import annotations

import unicodedata

_INVISIBLE = ("Cc", "Cs", "Zl", "Zp")
_REORDERING = "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
_LONGEST_STEM = 100  # bytes; file systems allow 255


def one_line(text: str) -> str:
    """With each accent joined to its letter, and nothing that breaks or reverses a line."""
    composed = unicodedata.normalize("NFC", text)
    kept = (" " if unicodedata.category(c) in _INVISIBLE else c for c in composed if c not in _REORDERING)
    return " ".join("".join(kept).split())


def file_stem(text: str) -> str:
    """Letters, digits and hyphens, which no file system, shell or HTTP header gives a meaning."""
    words = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in one_line(text).replace("'", "")).split()
    return "-".join(words).encode()[:_LONGEST_STEM].decode(errors="ignore").strip("-")
