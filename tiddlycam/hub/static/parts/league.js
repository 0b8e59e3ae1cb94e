// A league's standings, and with `grid` its games too.

import { h } from "/static/parts/dom.js";

/** Twelfths have no character of their own. */
const figure = (text) => text.split(/(\d+\/\d+)/).map((part, n) => (n % 2 ? h("small", part) : part));

export function leagueTable(event, league, { grid = null, onGame = null, brief = false } = {}) {
  const raw = event.plan.handicaps && !brief;
  const head = (text, name) => h("th", { scope: "col", class: name }, text);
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
      h("td.rank", each.games ? String(each.rank) : ""),
      h(
        "th",
        { scope: "row" },
        h("bdi", each.name),
        !brief &&
          (each.withdrawn || each.tie_break) &&
          h("small", each.withdrawn ? "withdrawn" : `on ${each.tie_break}`),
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
