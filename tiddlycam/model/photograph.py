"""A photograph that the pocket umpire has read, as evidence for a ruling."""

from __future__ import annotations

from dataclasses import dataclass

from tiddlycam.model.frame import Box


@dataclass(frozen=True)
class Photograph:
    """Two JPEGs of the pile, each the size of `box`."""

    box: Box
    plain: bytes
    marked: bytes  # with the fitted rims, and the game's names for the winks
