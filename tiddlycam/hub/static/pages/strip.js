// A score strip on a clear background, for a browser source in OBS. With ?table=N it keeps to that table.

import { fill, h, redraw } from "/static/parts/dom.js";
import { follow, followTables, liveOn, winners } from "../event.js";
import { gameCard } from "../parts/game.js";

const TURN_MS = 8000; // each handful of games is shown for this long
const GAMES_AT_ONCE = 3;
const SHARE_OF_WIDTH = 0.92;
const LEADERS = 3;
const table = Number(new URLSearchParams(location.search).get("table"));

export function show(root) {
  document.title = "Score strip · TiddlyCam";
  const [title, games, leaders] = [h("header"), h("div.strip-games"), h("ol.leaders")];
  const strip = h("div.event-strip", { hidden: true }, title, games, leaders);
  /** @type {HubEvent} */
  let event = null;
  let [tables, turn] = [{}, 0];

  /** The round that is on, or else the last; for one table, the latest in which it had a game. */
  function shownRound() {
    const sofar = event.rounds.slice(0, event.current + 1);
    return sofar.findLast((round) => !table || round.games.some((game) => game.table === table));
  }

  function draw() {
    strip.hidden = !event;
    if (!event) return;
    const round = shownRound();
    const all = round?.games.filter((game) => !table || game.table === table) ?? [];
    fill(title, h("b", event.title), h("span", winners(event) ?? round?.name));
    const league = event.leagues[0];
    const isOneTable = league.stage !== "league" || event.leagues.length === 1;
    const rows = event.over ? event.finish : isOneTable && !league.bracket ? league.rows : [];
    const top = table ? [] : rows.filter((row) => row.rank).slice(0, LEADERS);
    redraw(leaders, top, () => top.map((row) => h("li", h("span.muted", String(row.rank)), h("bdi", row.name), h("b", "ppg" in row && row.ppg.toFixed(2)))));
    // With long names, fewer games are shown at once; and if even one is too wide, it is set smaller.
    strip.style.removeProperty("--scale");
    const cards = all.map((game) => gameCard(event, game, { live: liveOn(tables, event, game) }));
    fill(games, cards);
    const widest = Math.max(1, ...cards.map((card) => card.offsetWidth));
    const room = innerWidth * SHARE_OF_WIDTH - title.offsetWidth - leaders.offsetWidth;
    const atOnce = Math.min(GAMES_AT_ONCE, Math.max(1, Math.floor(room / widest)));
    const first = (turn % Math.ceil(all.length / atOnce || 1)) * atOnce;
    fill(games, cards.slice(first, first + atOnce));
    if (room < widest) strip.style.setProperty("--scale", String((innerWidth * SHARE_OF_WIDTH) / (strip.scrollWidth + 1)));
  }

  follow((next) => ((event = next), draw()));
  followTables((next) => ((tables = next), draw()));
  setInterval(() => (turn++, draw()), TURN_MS);
  fill(root, strip);
}
