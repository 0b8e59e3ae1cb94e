"""A photograph that the pocket umpire has read."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from tiddlycam.model.frame import Box, Image
from tiddlycam.model.lens import Lens
from tiddlycam.model.reading import Reading
from tiddlycam.model.wink_set import WinkSet

CloseUpReader = Callable[[Image], tuple[Lens, WinkSet, Reading]]


@dataclass(frozen=True)
class Photograph:
    """The evidence for a ruling: two JPEGs of the pile, each the size of `box`."""

    box: Box
    plain: bytes
    marked: bytes  # with the fitted rims, and the game's names for the winks
