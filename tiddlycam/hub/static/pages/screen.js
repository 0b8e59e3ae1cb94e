// The big screen: who plays where, the live tables and the standings. Nobody need touch it.

import { fill, h, redraw } from "/static/parts/dom.js";
import { drawnMat } from "/static/parts/mat.js";
import { about, follow, followTables, liveOn, names, winners } from "../event.js";
import { bracket } from "../parts/bracket.js";
import { finishingOrder } from "../parts/ending.js";
import { gameCard } from "../parts/game.js";
import { leagueTable } from "../parts/league.js";

const TURN_MS = 7000; // a list that does not fit shows each screenful for this long
const FEW_GAMES = 4; // leave room for the mats and the next round
const SCALES = [1, 0.85, 0.72, 0.62, 0.52]; // of the type, which is made smaller until a list fits
const LONG_NAME = 16; // characters

function fit(list) {
  for (const scale of SCALES) {
    list.style.setProperty("--scale", `${scale}em`);
    if (list.scrollHeight <= list.clientHeight + 1 && list.scrollWidth <= list.clientWidth + 1) return;
  }
}

/** @param {Model<"HubView">} hub */
export function show(root, hub) {
  document.title = "Big screen · TiddlyCam";
  const [top, games, standings] = [h("header"), h("div.turning.stack"), h("div.turning.stack")];
  const screen = h("div.big-screen", top, games, standings);
  const mats = new Map();
  /** @type {HubEvent} */
  let event = null;
  let tables = {};

  function mat(table, { board }) {
    if (!board.table) return null;
    if (!mats.has(table)) mats.set(table, drawnMat());
    try {
      mats.get(table).draw({ table: board.table, position: board.position });
      return mats.get(table).element;
    } catch {
      return null; // one table's release must not stop the screen
    }
  }

  function section(round, label) {
    const few = round.games.length <= FEW_GAMES;
    const card = (game) => {
      const live = liveOn(tables, event, game);
      return h("div.shown", gameCard(event, game, { live }), few && live && mat(game.table, live));
    };
    return h(
      "section.round",
      { class: label === "Next" && "later" },
      h("h2", round.name, h("span.badge", { class: label === "Now" && "good" }, label)),
      h("div.fixtures", round.games.map(card)),
      round.byes.length > 0 && h("p.muted", `Sitting out: ${names(event, round.byes, ", ")}`),
    );
  }

  function drawGames() {
    const [round, next] = event.rounds.slice(event.current);
    const waiting =
      winners(event) ??
      (event.due ? `The ${event.due === "final" ? "final" : "next round"} is about to be drawn` : null);
    fill(
      games,
      waiting && h("p.alert.winner", waiting),
      round ? section(round, "Now") : event.rounds.length > 0 && section(event.rounds.at(-1), "Played"),
      next && round.games.length <= FEW_GAMES && section(next, "Next"),
    );
  }

  const refit = () => [games, standings].forEach(fit);

  function draw() {
    redraw(top, event && [event.title, about(event)], () => [
      h("div", h("h1", event?.title ?? "No event is on"), h("p.muted", event && about(event)), away),
      h(
        "p.scan",
        h("span", "Your games, on your phone", h("code", `${hub.address}me`)),
        h("img", { src: hub.code, alt: "QR code" }),
      ),
    ]);
    if (!event) return (fill(games), fill(standings));
    drawGames();
    const leagues = event.leagues[0].stage !== "league" ? event.leagues.slice(0, 1) : event.leagues;
    games.classList.toggle("has-long-names", Object.values(event.players).some(({ name }) => name.length > LONG_NAME));
    screen.classList.toggle("has-bracket", Boolean(leagues[0].bracket) && !finishingOrder(event));
    const table = (each) => (each.bracket ? bracket(event, each.bracket) : [h("h2", each.name), leagueTable(event, each, { brief: true })]);
    fill(
      standings,
      finishingOrder(event) || leagues.map((each) => h("section.panel", table(each))),
    );
    refit();
  }

  const away = follow((next) => ((event = next), draw()));
  followTables((next) => {
    const wasLive = games.querySelectorAll(".live").length;
    tables = next;
    if (event) drawGames();
    if (games.querySelectorAll(".live").length !== wasLive) fit(games);
  });
  fill(root, screen);
  addEventListener("resize", refit);
  document.fonts.addEventListener("loadingdone", refit);
  setInterval(() => {
    for (const list of [games, standings]) {
      const atEnd = list.scrollTop + list.clientHeight >= list.scrollHeight - 2;
      list.scrollTo({ top: atEnd ? 0 : list.scrollTop + list.clientHeight * 0.85, behavior: "smooth" });
    }
  }, TURN_MS);
}
