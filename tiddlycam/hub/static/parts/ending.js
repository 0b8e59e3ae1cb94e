// How an event ends: its finalists, a play-off, and the finishing order.

import { h } from "/static/parts/dom.js";
import { icon } from "/static/parts/icons.js";
import { button, sheet, tick } from "/static/parts/sheet.js";
import { listed, order, winners } from "../event.js";
import { placingNote } from "./league.js";

/** @param {HubEvent} event */
const leagueRows = (event) => event.leagues.filter((each) => each.stage === "league").flatMap((each) => each.rows);
const named = (event, some) => listed(some.map((who) => leagueRows(event).find((row) => row.who === who).name));

/** @param {HubEvent} event */
export function chooseFinalists(event) {
  const { chosen, qualified, level } = event.finalists;
  const picked = new Set(chosen);
  const label = (row) => [
    h("bdi", row.name),
    h("small.muted", [`${row.ppg.toFixed(3)} a game`, placingNote(row)].filter(Boolean).join(", ")),
  ];
  const line = (row) => tick(label(row), picked.has(row.who), (on) => (on ? picked.add(row.who) : picked.delete(row.who)));
  const leagues = event.leagues.filter((each) => each.stage === "league");
  sheet({
    title: "Who is in the final?",
    body: [
      level && h("p.alert", "Some share the last qualifying place, so all of them are ticked."),
      leagues.map((each) =>
        h("div.finalists", leagues.length > 1 && h("h3", each.name), each.rows.filter((row) => !row.withdrawn).map(line)),
      ),
    ],
    action: "Draw the final",
    submit() {
      if (picked.size < 2) throw new Error("A final needs at least two.");
      const isUsual = picked.size === qualified.length && qualified.every((who) => picked.has(who));
      return order(event, { do: "choose-finalists", finalists: isUsual ? [] : [...picked] });
    },
  });
}

/**
 * Who won. The organiser is offered a play-off while the leaders have the same points per game.
 * @param {Model<"HubView">} hub
 */
export function winnerAlert(hub, latest) {
  const event = latest();
  const isShared = event.finish.filter((each) => each.rank === 1).length > 1;
  const ask = () =>
    sheet({
      title: "Play off for first place?",
      body: h("p", `${named(event, event.level)} have the same points per game. They play each other once more.`),
      action: "Draw the play-off",
      submit: () => order(latest(), { do: "play-off" }),
    });
  const canPlayOff = hub.organiser && event.level.length > 0;
  return (
    winners(event) &&
    h(
      "p.alert.winner",
      icon("end"),
      h("span", winners(event)),
      canPlayOff && button(isShared ? "Play off" : "Play off instead", ask, { class: isShared && "primary" }),
    )
  );
}

/**
 * Nothing where the one table says it all.
 * @param {HubEvent} event
 */
export const finishingOrder = (event) =>
  event.leagues.length > 1 &&
  event.finish.length > 0 &&
  h(
    "section.panel.finish",
    h("h2", "Finishing order"),
    h(
      "table.standings",
      h(
        "tbody",
        event.finish.map((each) =>
          h(
            "tr",
            h("td.rank", String(each.rank ?? "–")),
            h("th", { scope: "row" }, h("bdi", each.name)),
            h("td.muted", placingNote(each) || (each.stage === "Standings" ? "" : each.stage)),
          ),
        ),
      ),
    ),
  );
