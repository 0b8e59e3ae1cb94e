// One game of the draw, as every page shows it.

import { h } from "/static/parts/dom.js";
import { icon } from "/static/parts/icons.js";
import { clockFace, headline } from "/static/scoreboard/reading.js";
import { COLOURS, names, other, SEATS } from "../event.js";

export const dots = (seat) =>
  h(
    "span.dots",
    { role: "img", "aria-label": COLOURS[seat].join(" and ") },
    COLOURS[seat].map((colour) => h("i", { "data-colour": colour })),
  );

/**
 * A pair that does not fit on a line is broken between its names.
 * @param {HubEvent} event
 */
export const sideName = (event, side) =>
  h(
    "span.side-name",
    side.map((id, n) => [n > 0 && " ", h("bdi", n > 0 && "& ", event.players[id].name)]),
  );

/**
 * A score that has been given and does not count yet, or null.
 * @param {HubGame} game
 */
export const pending = (game) =>
  game.result ? null : (game.claims?.left ?? game.claims?.right ?? game.table_says ?? null);

/**
 * {text, bad} if the game needs somebody's attention.
 * @param {HubEvent} event
 * @param {HubGame} game
 */
export function trouble(event, game) {
  const { claims = {}, table_says: table } = game;
  if (game.result) return table && { text: `The table says ${table.text}`, bad: true };
  const given = [...Object.values(claims), table].filter(Boolean);
  if (given.length > 1) return { text: `Disputed: ${given.map((score) => score.text).join(" or ")}`, bad: true };
  const seat = SEATS.find((each) => claims[each]);
  if (seat) return { text: `Waiting for ${names(event, game[other(seat)], " or ")} to confirm` };
  return table && { text: "Provisional: either side can confirm" };
}

/** @param {HubEvent} event @param {HubGame} game */
export function gameCard(event, game, { onclick = null, live = null, label = null } = {}) {
  const score = game.result ?? pending(game);
  const note = trouble(event, game);
  const row = (seat) =>
    h(
      "span.seat",
      { class: game.result?.winner === seat && "won" },
      dots(seat),
      sideName(event, game[seat]),
      h("b", { class: !game.result && "unsure" }, score?.[seat]),
    );
  const filmed = event.plan.cameras.includes(game.table) || game.review;
  return h(
    onclick ? "button.fixture" : "div.fixture",
    { type: onclick && "button", onclick, "data-game": game.id, class: game.result && "played" },
    h("span.where", h("small", label ?? "Table"), h("b", String(game.table)), filmed && icon("camera")),
    h(
      "span.seats",
      SEATS.map(row),
      note && h("small.note", { class: note.bad && "bad" }, note.text),
      live && !score && liveLine(live),
    ),
  );
}

/** Null if the table's release is too unlike the hub's for its scoreboard to be read. */
function liveLine({ board, now }) {
  try {
    const { colour, word, who } = headline(board);
    const points = board.game.standing?.points;
    return h(
      "small.live",
      { "data-colour": colour ?? "none" },
      h("span", colour ? `${word} to play` : `${word} ${who}`),
      h("span.time", clockFace(board, now).value),
      colour && points && h("span", `${Object.values(points).join("–")} now`),
    );
  } catch {
    return null;
  }
}
