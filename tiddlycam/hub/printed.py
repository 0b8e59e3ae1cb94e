"""An event or a season for the printer, and as one web page that needs nothing else."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from html import escape

from tiddlycam.events.plan import Sides
from tiddlycam.hub.club import Club
from tiddlycam.hub.event_record import EventRecord
from tiddlycam.hub.view_types import BracketStage, BracketTie, EventView, Grid, LeagueView, RoundView, SeasonView
from tiddlycam.hub.views import event_view, grid_view, placing_note

_WIDEST_UPRIGHT = 9  # columns of games that fit on a page that is not turned
_WIDEST_TURNED = 16  # and on one that is; more are set smaller
_STYLE = """
body { font: 11pt/1.35 system-ui, sans-serif; color: #111; background: #fff; margin: 0 auto; padding: 1em;
  max-width: 70em }
h1 { font-size: 18pt; margin: 0 } h2 { font-size: 12.5pt; margin: 1.1em 0 .3em; break-after: avoid }
p { margin: .3em 0 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums } tr, section { break-inside: avoid }
th, td { padding: .3em .45em; border: 1px solid #999; text-align: center } thead th { font-size: 9pt }
tbody th, .side { text-align: left; overflow-wrap: anywhere; min-width: 6em } tbody th { font-weight: 600 }
.grid { overflow-x: auto } .grid td { min-width: 1.8em; white-space: nowrap } .small { color: #555; font-size: 9pt }
.none { background: #ddd; print-color-adjust: exact } .ppg { font-weight: 700 }
.rounds { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(85mm, 100%), 1fr)); gap: 0 6mm }
.rounds.fours { grid-template-columns: repeat(auto-fill, minmax(min(130mm, 100%), 1fr)) } .rounds .side { width: 42% }
.rounds table { width: 100% } .rounds .score { min-width: 3.6em; white-space: nowrap }
.rounds td:first-child { width: 1em }
.plots { display: grid; grid-template-columns: repeat(auto-fill, minmax(58mm, 1fr)); gap: 4mm }
.plots img { width: 100% }
.bracket { display: flex; gap: 1.4em; font-size: 8.5pt; overflow-x: auto }
.bracket > div { display: grid; flex: 1; grid-template-rows: auto; grid-auto-rows: 1fr }
.bracket .side { overflow-wrap: normal }
.bracket .slot { display: grid; align-content: center; position: relative; padding: .2em 0 }
.bracket table { width: 100% } .bracket td + td { width: 1em } .won { font-weight: 700 } .bracket td { height: 1.35em }
.tree > :not(:last-child) .slot::after { content: ""; position: absolute; left: 100%; top: 50%; width: .7em;
  height: 50%; border: solid #999; border-width: 1px 1px 0 0 }
.tree > :not(:last-child) .slot:nth-of-type(even)::after { top: 0; border-width: 0 1px 1px 0 }
.tree > :not(:first-child) .slot::before { content: ""; position: absolute; right: 100%; top: 50%; width: .7em;
  border-top: 1px solid #999 }
nav { display: flex; gap: 1em; align-items: center; margin-bottom: 1em } button { font: inherit; padding: .5em 1.5em }
@media print { body { padding: 0 } nav { display: none } .grid { overflow: visible }
  .grid table { font-size: var(--fit) } .grid thead th { font-size: .9em } .grid :is(th, td) { padding: .25em .3em }
  .grid td { white-space: normal } }
@media print and (orientation: portrait) { .grid table { font-size: calc(var(--fit) * var(--upright)) } }
"""


def event_page(club: Club, record: EventRecord, parts: Collection[str], *, to_print: bool = False) -> str:
    """`parts` may hold "grid" and "draw"."""
    view, grids = event_view(club, record), grid_view(record) if "grid" in parts else []
    body = _finish(view) if grids and view["finish"] and len(grids) > 1 else ""
    body += "".join(_grid(view, league, grid) for league, grid in zip(view["leagues"], grids, strict=False))
    if not grids:
        body += "".join(_bracket(view, each["bracket"]) for each in view["leagues"] if each["bracket"])
    if "draw" in parts:
        kind = "rounds" if record.plan.sides is Sides.SINGLES else "rounds fours"
        body += f'<div class="{kind}">{"".join(_round(view, each) for each in view["rounds"])}</div>\n'
    columns = max((len(grid["columns"]) for grid in grids), default=0)
    return _page(record.title, view["day"], body, columns, to_print=to_print)


def season_page(season: SeasonView) -> str:
    nights = season["nights"]
    rows = [
        f"{_cell(row['rank'] or '–')}<th>{escape(row['name'])}</th>{_cell(row['games'])}{_cell(row['points'])}"
        + _cell(f"{row['ppg']:.3f}", "ppg")
        + "".join(
            _cell(("{:.2f}" if night["counted"] else "({:.2f})").format(night["ppg"])) if night else _cell("", "none")
            for night in row["nights"]
        )
        for row in season["rows"]
    ]
    table = _table(["Place", "", "Games", "Points", "Per game", *map(str, range(1, len(nights) + 1))], rows)
    events = [
        _cell(number) + _cell(each["day"]) + _cell(each["title"], "side") + _cell(each["winner"] or "", "side")
        for number, each in enumerate(nights, 1)
    ]
    plots = "".join(
        f"<section><p><b>{each['rank']}. {escape(each['name'])}</b> {each['rating']} ({each['change']:+})</p>"
        f'<img alt="Form" src="{each["plot"]}"></section>\n'
        for each in season["ladder"]
    )
    body = (
        f'<h2>Standings</h2>\n<div class="grid">{table}</div>'
        f'<p class="small">{escape(season["order"])}{" Nights in brackets do not." * bool(season["best"])}</p>\n'
        f"<h2>Nights</h2>\n{_table(['', 'Date', 'Event', 'Won by'], events)}"
        f'<h2>Ratings and form</h2>\n<div class="plots">{plots}</div>\n'
    )
    return _page(season["name"], f"{nights[0]['day']} to {nights[-1]['day']}", body, len(nights))


def _page(title: str, when: str, body: str, columns: int, *, to_print: bool = False) -> str:
    """`columns` is those of the widest grid, which is made to fit A4."""
    turned = "; size: landscape" * (columns > _WIDEST_UPRIGHT)
    size = 9.5 * min(1, _WIDEST_TURNED / max(columns, 1))
    upright = 0.72 if turned else 1  # not every browser turns the page when asked
    bar = '<nav><button>Print</button><a href="/">Back</a></nav><script src="/hub/print.js"></script>\n' * to_print
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        f'<meta name="viewport" content="width=device-width, initial-scale=1">\n<title>{escape(title)}</title>\n'
        f"<style>@page {{ margin: 12mm{turned} }} html {{ --fit: {size:.1f}pt; --upright: {upright} }}"
        f"{_STYLE}</style>\n{bar}"
        f'<h1>{escape(title)}</h1>\n<p class="small">{when}. Kept by TiddlyCam.</p>\n{body}</html>\n'
    )


def _finish(view: EventView) -> str:
    rows = (f"{_cell(each['rank'] or '–')}{_named(each['name'], placing_note(each))}" for each in view["finish"])
    return f"<h2>Finishing order</h2>\n{_table(['Place', ''], rows)}"


def _named(name: str, note: str) -> str:
    return f"<th>{escape(name)}" + f' <span class="small">({note})</span>' * bool(note) + "</th>"


def _bracket(view: EventView, stages: list[BracketStage]) -> str:
    def box(tie: BracketTie) -> str:
        sides = (
            f"<tr>{_cell(side['name'] or '', 'side won' if side['won'] else 'side')}{_cell(side['points'])}</tr>"
            for side in tie["sides"]
        )
        return f'<div class="slot"><table>{"".join(sides)}</table></div>'

    columns = (f'<div><p class="small">{each["name"]}</p>{"".join(map(box, each["ties"]))}</div>' for each in stages)
    tree = " tree" * (view["plan"].sides is not Sides.CHANGING_PARTNERS)
    return f'<div class="bracket{tree}">{"".join(columns)}</div>\n'


def _grid(view: EventView, league: LeagueView, grid: Grid) -> str:
    """An opponent's column is headed by their row's number, as names would not fit."""
    raw = any(row["points"] != row["raw_points"] for row in league["rows"])
    columns = map(str, range(1, len(grid["columns"]) + 1)) if grid["crossed"] else grid["columns"]
    head = [*[""] * grid["crossed"], "", *columns, "Games", *["Raw"] * raw, "Points", "Per game", "Place"]
    rows = []
    for number, (row, cells) in enumerate(zip(league["rows"], grid["rows"], strict=True), 1):
        games = (_cell(", ".join(filter(None, (g["points"] for g in cell))), "" if cell else "none") for cell in cells)
        note = placing_note(row) if row["games"] or row["withdrawn"] else ""
        totals = [row["games"], *[row["raw_points"]] * raw, row["points"]]
        ends = (*totals, f"{row['ppg']:.3f}", row["rank"] or "–") if row["games"] else [""] * (len(totals) + 2)
        rows.append(
            f"{_cell(number) * grid['crossed']}{_named(row['name'], note)}{''.join(games)}"
            f"{''.join(map(_cell, ends[:-2]))}{_cell(ends[-2], 'ppg')}{_cell(ends[-1])}"
        )
    bracket = _bracket(view, league["bracket"]) if league["bracket"] else ""
    key = f"{'Points include handicaps. ' * view['plan'].handicaps}* is a pot-out, and f a forfeit."
    return (
        f'<h2>{league["name"]}</h2>\n{bracket}<div class="grid">{_table(head, rows)}</div>'
        f'<p class="small">{league["order"]} {key}</p>\n'
    )


def _round(view: EventView, drawn: RoundView) -> str:
    def names(players: Iterable[int], joint: str = " & ") -> str:
        return joint.join(view["players"][player]["name"] for player in players)

    rows = [
        _cell(game["table"])
        + _cell(names(game["left"]), "side")
        + _cell(game["result"]["text"] if "result" in game else "", "score")
        + _cell(names(game["right"]), "side")
        for game in drawn["games"]
    ]
    byes = f'<p class="small">Sitting out: {escape(names(drawn["byes"], ", "))}</p>' * bool(drawn["byes"])
    table = _table(["Table", "Blue and red", "Score", "Green and yellow"], rows)
    return f"<section><h2>{drawn['name']}</h2>{table}{byes}</section>\n"


def _table(head: Iterable[str], rows: Iterable[str]) -> str:
    top = "".join(f"<th>{escape(each)}</th>" for each in head)
    return f"<table><thead><tr>{top}</tr></thead>\n" + "".join(f"<tr>{row}</tr>\n" for row in rows) + "</table>\n"


def _cell(value: object, kind: str = "") -> str:
    opening = f'<td class="{kind}">' if kind else "<td>"
    return f"{opening}{escape(str(value))}</td>"
