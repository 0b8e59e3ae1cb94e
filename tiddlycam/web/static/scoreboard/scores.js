// Tiddlies, pots, points and the match score.

import { h, svg } from "../parts/dom.js";
import { chip, colourOf, countOf, named, playerOf, SIDES, teamOf, winksOf } from "../parts/winks.js";
import { matchPoints, pointsShown } from "./reading.js";

const STATES = {
  tournament: { potted: "potted", free: "free", squopped: "squopped", unplayed: "unplayed" },
  family: { potted: "potted", free: "free", squopped: "stuck in a pile", unplayed: "unplayed" },
};

/**
 * False if neither of the side's colours is in the game.
 * @param {Board} board
 */
export function sideCard(board, side) {
  const { game, lineup, position, terms } = board;
  if (terms.rules === "family") return familyCard(board, side);
  const hidden = game && !game.tiddlies;
  const row = (colour) =>
    h(
      "div.tally",
      { "data-tally": colour, class: game?.turn === colour && "due" },
      chip(colour),
      h("b", { title: "Tiddlies" }, hidden ? "?" : String(game?.tiddlies[colour] ?? 0)),
      game?.forfeits.includes(colour)
        ? h("span.badge.doubt", "Misses a turn")
        : !hidden && pips(colour, position, terms.rules),
    );
  const [points, total] = [pointsShown(board, SIDES[side]), matchPoints(board, SIDES[side])];
  const needs = game?.outlook?.needs?.[side];
  return h(
    "section.side",
    { "data-side": side },
    h("h2", named(teamOf(lineup, side))),
    h("div.tallies", SIDES[side].map(row)),
    (points || total) &&
      h(
        "div.points",
        points && h("p.game-points", h("b", points), h("small", game.turn ? "if it ended now" : "points")),
        total && h("p.match-points", h("b", total), h("small", "in the match")),
      ),
    needs && h("ul.needs", needs.length ? needs.map(need) : h("li", "Nothing more to gain")),
  );
}

const need = ({ colour, tiddlies, points }) =>
  h("li", h("b", points), ` with ${Math.abs(tiddlies)} ${tiddlies > 0 ? "more" : "fewer"} for ${colour}`);

function familyCard({ game, lineup, position, terms }, side) {
  const colours = SIDES[side].filter((colour) => terms.colours.includes(colour));
  const hidden = game && !game.tiddlies;
  function pot(colour) {
    const potted = position.potted.filter((wink) => colourOf(wink) === colour).length;
    return h(
      "div.filling",
      { "data-tally": colour, "data-colour": colour, class: game?.turn === colour && "due" },
      drawnPot(hidden ? 0 : potted, terms.to_pot[colour]),
      h(
        "div",
        h("h2", chip(colour), named(playerOf(lineup, colour))),
        h("p", h("b", hidden ? "?" : String(potted)), ` of ${terms.to_pot[colour]}`),
        !hidden && pips(colour, position, terms.rules),
        terms.two_shots.includes(colour) && h("small", "two shots a turn"),
      ),
    );
  }
  return colours.length > 0 && h("section.side.family", { "data-side": side }, colours.map(pot));
}

/** A pot with a shelf for each wink that it needs, filling from the bottom. */
function drawnPot(potted, needed) {
  const pitch = 38 / needed;
  const shelf = (_, n) => {
    const [y, half] = [42 - (n + 1) * pitch, 11.5 + (6 * n) / needed];
    const shape = { x: 24 - half, y, width: 2 * half, height: pitch * 0.78, rx: Math.min(pitch * 0.39, 3) };
    return svg("rect", { ...shape, class: n < potted && "in" });
  };
  return svg(
    "svg",
    { viewBox: "0 0 48 46", "aria-hidden": "true" },
    svg("path", { d: "M2 2l7.5 42h29L46 2" }),
    Array.from({ length: needed }, shelf),
  );
}

/** @param {Model<"PositionView">} position */
function pips(colour, position, rules) {
  // Under family rules a wink on top of a pile cannot be played either.
  const stuck = position.squops.flatMap(([upper, lower]) => (rules === "family" ? [upper, lower] : [lower]));
  const lists = { potted: position.potted, squopped: stuck, free: position.field };
  const stateOf = (wink) => Object.keys(lists).find((state) => lists[state].includes(wink)) ?? "unplayed";
  const states = winksOf(colour, countOf(position, colour)).map(stateOf);
  const groups = Object.keys(STATES[rules]).map((name) => states.filter((each) => each === name));
  const words = groups
    .filter((group) => group.length)
    .map((group) => `${group.length} ${STATES[rules][group[0]]}`)
    .join(", ");
  return h(
    "span.pips",
    { "data-colour": colour, role: "img", "aria-label": words, title: words },
    groups.flat().map((name) => h(`i.${name}`)),
  );
}

export const pipKey = (rules) =>
  h(
    "p.pip-key",
    { "aria-hidden": "true" },
    Object.entries(STATES[rules]).map(([name, words]) => h("span", h("span.pips", h(`i.${name}`)), words)),
  );

/** One row for each team or, once partners have changed, for each player. */
export function matchTable({ cards, totals }, { link = null } = {}) {
  const teams = (card) => card.terms.teams;
  const coloursOf = (card, name) => Object.keys(card.lineup).filter((colour) => card.lineup[colour] === name);
  function cell(card, name) {
    const colours = coloursOf(card, name);
    const side = Object.keys(SIDES).find((each) => SIDES[each].includes(colours[0]));
    if (!side || !card.result) return "·";
    return card.result.points?.[side] ?? colours.map((colour) => card.worth[colour]).sort().at(-1) ?? "·";
  }
  const rows = new Map();
  const everyone = cards.flatMap((card) => teams(card).flatMap((team) => team.map((colour) => card.lineup[colour])));
  for (const name of new Set(everyone)) {
    const path = cards.map((card) => teams(card).findIndex((team) => team.includes(coloursOf(card, name)[0]))).join();
    rows.set(path, [...(rows.get(path) ?? []), name]);
  }
  const total = (points, name) => (Object.hasOwn(points, name) ? points[name] : "0");
  const row = (names) =>
    h(
      "tr",
      { class: totals.leaders.includes(names[0]) && "leading" },
      h("th", { scope: "row" }, named(names.join(" & "))),
      cards.map((card) => h("td", cell(card, names[0]))),
      totals.raw && h("td.raw", total(totals.raw, names[0])),
      h("td.total", total(totals.points, names[0])),
    );
  const heading = (card) =>
    h("th", { scope: "col" }, link ? link(card) : String(card.ordinal), card.provisional && "?");
  const head = h(
    "tr",
    h("th", totals.over ? (totals.winners.length === 0 ? "Match tied" : "Match over") : "Game"),
    cards.map(heading),
    totals.raw && h("th", "Raw"),
    h("th", totals.raw ? "With handicaps" : "Match"),
  );
  return h("div.scrolls", h("table.match-table", h("thead", head), h("tbody", [...rows.values()].map(row))));
}
