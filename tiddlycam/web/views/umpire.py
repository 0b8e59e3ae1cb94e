"""What the pocket umpire saw in a photograph, pile by pile."""

from __future__ import annotations

import base64
import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import cv2
import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from typing_extensions import TypedDict

from tiddlycam.annotate import picture as drawing
from tiddlycam.model.commands import AnswerQuestion
from tiddlycam.model.frame import Box, Image
from tiddlycam.model.lens import Lens, Points
from tiddlycam.model.photograph import Photograph
from tiddlycam.model.reading import SURE, Overlap, Reading
from tiddlycam.model.wink_set import WinkSet
from tiddlycam.rules import Colour, Position, Rules, Wink
from tiddlycam.session.umpire import ProposedRuling

_PICTURE_PX = 1100  # the longer side of each picture that is sent
_MARGIN_WINKS = 0.6  # small winks' widths, round a pile
_JPEG_QUALITY = 88
_GOOD_WINK_PX = 150  # across a small wink, beyond which coming closer gains little
_GOOD_DEGREES = 15  # from straight above
_TURN = np.linspace(0, math.tau, 72, endpoint=False)
_CIRCLE = np.column_stack([np.cos(_TURN), np.sin(_TURN)])

Verdict = Literal["yes", "perhaps", "no"]


class UmpiredWinkView(TypedDict):
    name: str
    colour: Colour
    rim: list[list[float]]
    covered: list[bool]  # for each point of the rim
    squopped: Verdict
    squopping: Verdict
    may_touch: list[str]
    perhaps_touch: list[str]


class PairView(TypedDict):
    upper: str
    lower: str
    gap_mm: float
    sigma_mm: float
    squops: bool
    sure: bool
    overlaps: bool
    matters: bool


class UmpiredPileView(TypedDict):
    jpeg: str  # in base 64
    size: tuple[int, int]
    winks: list[UmpiredWinkView]
    pairs: list[PairView]  # the sure ones first
    advice: str | None


class PilesView(TypedDict):
    piles: list[UmpiredPileView]
    lone: UmpiredPileView | None


class ProposalView(TypedDict):
    possible: bool
    why_not: str | None
    answers: bool
    added: list[list[str]]
    removed: list[list[str]]


class UmpireView(PilesView):
    id: str
    rules: Rules | None
    ruling: ProposalView | None


@dataclass(frozen=True)
class UmpiredPicture:
    image: Image
    lens: Lens
    winks: WinkSet
    reading: Reading
    names: dict[int, Wink]  # the game's, where the winks have been recognised

    def view(self) -> PilesView:
        """The piles, doubtful ones first, and then the winks that lie alone."""
        linked = DisjointSet(range(len(self.reading.discs)))
        for pair in self.reading.overlaps:
            linked.merge(pair.upper, pair.lower)
        piles = [self._pile_view(pile) for pile in linked.subsets() if len(pile) > 1]
        piles.sort(key=lambda pile: pile["advice"] is None)
        lone = {index for group in linked.subsets() if len(group) == 1 for index in group}
        return {"piles": piles, "lone": self._pile_view(lone) if lone else None}

    def evidence(self) -> Photograph:
        piled = {index for pair in self.reading.overlaps for index in (pair.upper, pair.lower)}
        plain, lens = self._cropped(piled or range(len(self.reading.discs)))
        size = plain.shape[1], plain.shape[0]
        marked = cv2.resize(drawing.annotated(plain, lens, self.winks, self.reading, self._labels), size)
        return Photograph(Box(0, 0, *size), _jpeg(plain), _jpeg(marked))

    @cached_property
    def _labels(self) -> list[str]:
        if not self.names:
            return drawing.names(self.reading, 0)
        return [str(self.names.get(index, f"{disc.colour.initial}?")) for index, disc in enumerate(self.reading.discs)]

    def _pile_view(self, pile: set[int]) -> UmpiredPileView:
        picture, lens = self._cropped(pile)
        pairs = sorted((pair for pair in self.reading.overlaps if pair.upper in pile), key=lambda pair: not pair.sure)
        doubts = [pair for pair in pairs if self.reading.in_question(pair)]
        return {
            "jpeg": base64.b64encode(_jpeg(picture)).decode(),
            "size": lens.size,
            "winks": [self._wink_view(index, lens) for index in sorted(pile, key=self._labels.__getitem__)],
            "pairs": [self._pair_view(pair) for pair in pairs],
            "advice": self._better(doubts[0]) if doubts else None,
        }

    def _wink_view(self, index: int, lens: Lens) -> UmpiredWinkView:
        discs, rim = self.reading.discs, self._rim(index)
        covered = np.zeros(len(rim), bool)
        for upper in (pair.upper for pair in self.reading.overlaps if pair.squops and pair.lower == index):
            covered |= np.linalg.norm(rim - discs[upper].mm, axis=1) < self._diameter(upper) / 2
        wink, (surely, perhaps) = self._wink(index), self._positions
        touch = surely.may_touch(wink)
        # Half a pixel, because a page measures from a picture's corner and not from its first pixel's centre.
        return {
            "name": self._labels[index],
            "colour": discs[index].colour,
            "rim": (lens.to_px(rim, discs[index].height_mm) + 0.5).round(1).tolist(),
            "covered": covered.tolist(),
            "squopped": _verdict(wink in surely.squopped, wink in perhaps.squopped),
            "squopping": _verdict(wink in surely.squopping, wink in perhaps.squopping),
            "may_touch": self._labelled(touch - {wink}),
            "perhaps_touch": self._labelled(perhaps.under(wink) - touch if touch else ()),
        }

    def _pair_view(self, pair: Overlap) -> PairView:
        return {
            "upper": self._labels[pair.upper],
            "lower": self._labels[pair.lower],
            "gap_mm": round(pair.gap_mm, 2),
            "sigma_mm": max(round(pair.sigma_mm, 2), 0.01),
            "squops": pair.squops,
            "sure": pair.sure,
            "overlaps": pair.chance >= SURE,
            "matters": pair.sure or self.reading.in_question(pair),
        }

    @cached_property
    def _positions(self) -> tuple[Position, Position]:
        """With the squops that are sure, and with every one that is possible."""
        sure = {(pair.upper, pair.lower) for pair in self.reading.overlaps if pair.sure and pair.squops}
        doubts = [pair for pair in self.reading.overlaps if not pair.sure]
        possible = sure | {(pair.upper, pair.lower) for pair in doubts}
        possible |= {(pair.lower, pair.upper) for pair in doubts if pair.order_chance < SURE}
        surely, perhaps = (
            Position(squops=frozenset((self._wink(upper), self._wink(lower)) for upper, lower in pairs))
            for pairs in (sure, possible)
        )
        return surely, perhaps

    def _wink(self, index: int) -> Wink:
        return Wink(self.reading.discs[index].colour, index)

    def _labelled(self, winks: Iterable[Wink]) -> list[str]:
        return sorted(self._labels[wink.number] for wink in winks)

    def _diameter(self, index: int) -> float:
        return self.winks.diameter(self.reading.discs[index].size)

    def _rim(self, index: int) -> Points:
        rim: Points = self.reading.discs[index].mm + _CIRCLE * self._diameter(index) / 2
        return rim

    def _better(self, pair: Overlap) -> str:
        """How to take a photograph that will settle this pair."""
        place, (x, y, height) = self.reading.discs[pair.upper].mm, self.lens.camera_mm
        tips = []
        if math.degrees(math.atan2(math.dist(place, (x, y)), height)) > _GOOD_DEGREES:
            tips.append("Hold the phone flat, straight above where the rims meet.")
        if self.winks.small_mm * self.lens.px_per_mm(place) < _GOOD_WINK_PX:
            tips.append("Come to about 20 cm away, or zoom in, so that the pile fills the picture.")
        tips.append("Tap the rims to focus, hold still, and keep your shadow and the flash off them.")
        if len(tips) == 1:
            tips.append("If it is still too close, it is a call for a person with a magnifying glass.")
        return " ".join(tips)

    def _cropped(self, indices: Collection[int]) -> tuple[Image, Lens]:
        """The part of the picture that shows these winks, at a size for a phone, and its own lens."""
        rims = np.vstack([self._rim(index) for index in indices])
        px = self.lens.to_px(rims)
        x, y = rims.mean(0).tolist()
        margin = _MARGIN_WINKS * self.winks.small_mm * self.lens.px_per_mm((x, y))
        box = Box(*map(int, px.min(0) - margin), *map(int, px.max(0) + margin)).within(*self.lens.size)
        crop = self.image[box.top : box.bottom, box.left : box.right]
        zoom = _PICTURE_PX / max(crop.shape[:2])
        size = max(round(crop.shape[1] * zoom), 1), max(round(crop.shape[0] * zoom), 1)
        x, y = np.array(size) / crop.shape[1::-1]
        moved = np.array([(x, 0, (0.5 - box.left) * x - 0.5), (0, y, (0.5 - box.top) * y - 0.5), (0, 0, 1)])
        first, second, third = ((a, b, c) for a, b, c in (moved @ self.lens.homography).tolist())
        picture = cv2.resize(crop, size, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC)
        return picture, replace(self.lens, size=size, homography=(first, second, third))  # a close-up has no distortion


def proposal_view(proposal: ProposedRuling) -> ProposalView:
    return {
        "possible": proposal.ruling is not None,
        "why_not": proposal.why_not,
        "answers": isinstance(proposal.ruling, AnswerQuestion),
        "added": sorted([str(upper), str(lower)] for upper, lower in proposal.added),
        "removed": sorted([str(upper), str(lower)] for upper, lower in proposal.removed),
    }


def _verdict(surely: bool, perhaps: bool) -> Verdict:
    return "yes" if surely else "perhaps" if perhaps else "no"


def _jpeg(picture: Image) -> bytes:
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])[1].tobytes()
