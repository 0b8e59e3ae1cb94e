"""tiddlycam detect."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NotRequired, TypedDict

import typer

from tiddlycam.model.errors import Refusal

if TYPE_CHECKING:
    from tiddlycam.model.layout import Layout
    from tiddlycam.model.lens import Lens
    from tiddlycam.model.reading import Reading
    from tiddlycam.rules import Colour


class _MatReport(TypedDict):
    corners_px: list[list[float]]


class _PotReport(TypedDict):
    px: list[float]
    mm: list[float]
    seen: NotRequired[Mapping[Colour, float]]  # winks' worth of each colour


class _WinkReport(TypedDict):
    id: str
    colour: Colour
    size: str
    px: list[float]
    mm: list[float] | None
    diameter_mm: float
    chance: float
    on: list[str]


class _PictureReport(TypedDict):
    mat: _MatReport | None
    pot: _PotReport | None
    winks: list[_WinkReport]
    unsure: list[list[str]]
    buried: list[list[str]]


def detect(
    picture: Annotated[Path, typer.Argument(help="A JPEG, PNG, WebP or HEIC picture.")],
    calibration: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A table file from calibrate. Without one, learns from the picture itself."),
    ] = None,
    close_up: Annotated[
        bool, typer.Option("--close-up", help="A photograph of a few winks, with no mat's edge in view.")
    ] = False,
    annotate: Annotated[
        Path | None, typer.Option(metavar="OUT", help="Draw the reading on a copy of the picture: .png, .jpg or .webp.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON document.")] = False,
) -> None:
    """Find the winks in one picture, and say who is on whom."""
    from tiddlycam.annotate import picture as drawing
    from tiddlycam.capture.picture import read_picture
    from tiddlycam.record.formats import table_file
    from tiddlycam.vision import piles
    from tiddlycam.vision.calibrate import calibrate, fit_to

    if close_up and calibration:
        raise Refusal("A close-up needs no calibration; give --close-up or --calibration, not both.")
    if annotate and annotate.suffix.lower() not in drawing.SUFFIXES:
        raise Refusal(f"--annotate writes a .png, .jpg or .webp picture, and {annotate} is none of those.")
    image = read_picture(picture)
    if annotate and annotate.exists() and annotate.samefile(picture):
        raise Refusal(f"The annotated picture would overwrite {picture}; give --annotate another name.")
    layout = None
    if close_up:
        lens, winks, reading = piles.read_close_up(image)
    else:
        table = fit_to(table_file.load(calibration), image) if calibration else calibrate(image)
        layout, lens, winks, reading = table.layout, table.layout.lens, table.winks, piles.read_table(image, table)
    labels = drawing.names(reading, 0 if close_up else winks.large)
    document = _document(reading, labels, drawing.in_order(reading, labels), lens, layout)
    if pot := document["pot"]:
        pot["seen"] = piles.read_pot(image, (0, 0), table)
    if annotate:
        drawing.save_picture(drawing.annotated(image, lens, winks, reading, labels, layout), annotate)
    print(json.dumps(document) if as_json else _in_words(document))


def _document(
    reading: Reading, labels: list[str], order: list[int], lens: Lens, layout: Layout | None
) -> _PictureReport:
    def point(values: Iterable[float]) -> list[float]:
        return [round(float(value), 2) for value in values]

    doubts = [pair for pair in reading.overlaps if not pair.sure]
    return {
        "mat": {"corners_px": [point(corner) for corner in lens.to_px(layout.mat.corners)]} if layout else None,
        "pot": {"px": point(lens.to_px(layout.pot.mm)), "mm": point(layout.pot.mm)} if layout else None,
        "winks": [
            {
                "id": labels[index],
                "colour": disc.colour,
                "size": disc.size,
                "px": point(lens.to_px(disc.mm, disc.height_mm)),
                "mm": point(disc.mm) if layout else None,
                "diameter_mm": round(disc.diameter_mm, 2),
                "chance": round(disc.chance, 3),
                "on": sorted(labels[pair.lower] for pair in reading.overlaps if pair.squops and pair.upper == index),
            }
            for index, disc in ((index, reading.discs[index]) for index in order)
        ],
        "unsure": [[labels[pair.upper], labels[pair.lower]] for pair in doubts if reading.in_question(pair)],
        "buried": [[labels[pair.upper], labels[pair.lower]] for pair in doubts if not reading.in_question(pair)],
    }


def _in_words(document: _PictureReport) -> str:
    winks = {wink["id"]: wink for wink in document["winks"]}

    def name(label: str) -> str:
        return f"{winks[label]['colour']} {label}"

    colours = [wink["colour"] for wink in winks.values()]
    counts = _listed([f"{colours.count(colour)} {colour}" for colour in dict.fromkeys(colours)])
    lines = [f"{len(winks)} wink{'s' * (len(winks) > 1)}: {counts}." if winks else "No winks can be seen."]
    for label, wink in winks.items():
        if under := [
            name(lower) for lower in wink["on"] if [label, lower] not in document["unsure"] + document["buried"]
        ]:
            lines.append(f"{name(label)} is on {_listed(under)}.")
    for upper, lower in document["unsure"]:
        guess = f"{upper} is on {lower}" if lower in winks[upper]["on"] else "neither is on the other"
        lines.append(f"{name(upper)} and {name(lower)} are too close to call; the best guess is that {guess}.")
    if len(lines) == 1 and winks:
        lines.append("Nothing is squopped.")
    seen = document["pot"].get("seen", {}) if document["pot"] else {}
    if potted := [str(colour) for colour, worth in seen.items() if worth > 0.15]:
        lines.append(f"{_listed(potted)} can be seen in the pot.")
    return "\n".join(line[0].upper() + line[1:] for line in lines)


def _listed(words: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))
