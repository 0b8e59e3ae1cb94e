// A league's standings, and with `grid` its games too.

import { h } from "/static/parts/dom.js";

/** Twelfths have no character of their own. */
export const figure = (text) => text.split(/(\d+\/\d+)/).map((part, n) => (n % 2 ? h("small", part) : part));

/** Why somebody is where they are in a table, or "". */
export function placingNote({ rank, games = 1, withdrawn = false, tie_break = null }) {
  const notes = [withdrawn && "withdrawn", !rank && games > 0 && "too few games", tie_break && `on ${tie_break}`];
  return notes.filter(Boolean).join(", ");
}

/** @param {HubEvent} event */
export function leagueTable(event, league, { grid = null, onGame = null, brief = false } = {}) {
  const raw = event.plan.handicaps && !brief;
  const head = (text, name = null) => h("th", { scope: "col", class: name }, text);
  const cell = (games) =>
    h(
      "td.cell",
      { class: !games.length && "none" },
      games.map(({ game, points }) =>
        h(
          "button.bare",
          { type: "button", onclick: () => onGame(game), "aria-label": points ?? "To play" },
          figure(points ?? "·"),
        ),
      ),
    );
  const row = (each, n) =>
    h(
      "tr",
      { class: each.withdrawn && "gone" },
      h("td.rank", each.games ? String(each.rank ?? "–") : ""),
      h(
        "th",
        { scope: "row" },
        h("bdi", each.name),
        (!brief || each.withdrawn || !each.rank) && h("small", placingNote(each)),
      ),
      h("td", String(each.games)),
      h("td", figure(each.points)),
      h("td.ppg", each.games ? each.ppg.toFixed(3) : "–"),
      raw && [h("td.muted", figure(each.raw_points)), h("td.muted", each.games ? each.raw_ppg.toFixed(3) : "–")],
      grid?.rows[n].map(cell),
    );
  return h(
    "table.standings",
    h(
      "thead",
      h(
        "tr",
        head(""),
        head(""),
        head("Games"),
        head("Points"),
        head("Per game"),
        raw && [head("Raw"), head("Raw per game")],
        grid?.columns.map((name) => head(h("bdi", { title: name }, name), "cell")),
      ),
    ),
    h("tbody", league.rows.map(row)),
  );
}
