// The standings, with every game beside them.

import { get } from "/static/parts/api.js";
import { fill, h } from "/static/parts/dom.js";
import { icon } from "/static/parts/icons.js";
import { attempt } from "/static/parts/sheet.js";
import { allGames, follow, heading, here, noEvent } from "../event.js";
import { bracket } from "../parts/bracket.js";
import { finishingOrder, winnerAlert } from "../parts/ending.js";
import { openGame } from "../parts/game-sheet.js";
import { leagueTable } from "../parts/league.js";

/** @param {Model<"HubView">} hub */
export function show(root, hub) {
  async function draw({ id, seen = null }) {
    const { event: fresh, grids } = await get("/api/hub/grid", { event: id });
    const event = { ...fresh, seen };
    const onGame = (game) => {
      const { review } = allGames(event).find((each) => each.id === game);
      review ? location.assign(review) : openGame(hub, event, game);
    };
    const scrolled = [...root.querySelectorAll(".scrolls")].map((each) => each.scrollLeft);
    const league = (each, n) =>
      h(
        "section.panel.stack",
        event.leagues.length > 1 && h("h2", each.name),
        each.bracket && h("div.scrolls", bracket(event, each.bracket, onGame)),
        h("div.scrolls", leagueTable(event, each, { grid: grids[n], onGame })),
        h("p.hint", each.order, " Tap a score to see its game; * is a pot-out, and f a forfeit."),
      );
    fill(
      root,
      h(
        "div.column",
        heading(event, "Standings", h("a.button", { href: here("/print/grid") }, icon("print"), "Print the grid")),
        h("div.alerts", away, winnerAlert(hub, () => event)),
        finishingOrder(event),
        event.leagues.map(league),
      ),
    );
    root.querySelectorAll(".scrolls").forEach((each, n) => (each.scrollLeft = scrolled[n] ?? 0));
  }

  const away = follow((event) => (event ? attempt(() => draw(event)) : fill(root, noEvent(hub))));
}
