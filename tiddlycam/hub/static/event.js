// The event that a page is about: following it, changing it, and putting its parts into words.

import { address, get, pause, post, request } from "/static/parts/api.js";
import { fill, h } from "/static/parts/dom.js";
import { icon } from "/static/parts/icons.js";

export const SEATS = ["left", "right"];
export const COLOURS = { left: ["blue", "red"], right: ["green", "yellow"] };
const SIDES = { singles: "Singles", pairs: "Pairs", "changing-partners": "Changing partners", teams: "Teams" };
const SYSTEMS = { "all-play-all": "all-play-all", swiss: "Swiss", "knock-out": "knock-out" };
const BOARDS_MS = 1000;

const chosen = new URLSearchParams(location.search).get("event"); // otherwise, whichever is the latest
let lookNow = (_) => {};

export const here = (path, query = {}) => address(path, { event: chosen, ...query });
export const other = (seat) => (seat === "left" ? "right" : "left");
/** @param {HubEvent} event */
export const names = (event, players, joint = " & ") => players.map((id) => event.players[id].name).join(joint);
export const listed = (words) => new Intl.ListFormat("en-GB").format(words);
/** @param {HubEvent} event */
export const allGames = (event) => event.rounds.flatMap((round) => round.games.map((game) => ({ ...game, round })));
export const hasBegun = (game) => Boolean(game.result || game.claims || game.table_says);

/** @type {Post} */
export async function send(path, body) {
  try {
    return await post(path, body);
  } finally {
    lookNow(null);
  }
}

/**
 * `seen` is the head at which this page last saw the event, so that nobody else's change is overwritten.
 * @param {HubEvent} event
 * @param {HubOrder} fields
 */
export const order = (event, fields) =>
  send("/api/hub/orders", /** @type {any} */ ({ event: event.id, seen: event.seen, ...fields }));

/**
 * Calls back with the event, or null, now and after each change. Gives a line that shows while the hub is away.
 * @param {(event: HubEvent | null) => void} onEvent
 */
export function follow(onEvent, everyMs = 400) {
  const away = h("p.alert.bad", { hidden: true }, icon("warning"), h("span"));
  let head = null;
  (async () => {
    for (;;) {
      const woken = new Promise((resolve) => (lookNow = resolve));
      if (head === null || !document.hidden) {
        const news = await request("GET", here("/api/hub/event", { after: head }))
          .then((answer) => (answer.status === 204 ? null : answer.json()))
          .catch((error) => error);
        if (chosen && news?.status === 404) return fill(document.getElementById("page"), missingEvent());
        away.hidden = !(news instanceof Error);
        if (!away.hidden) away.lastChild.textContent = news.message;
        else if (news) ((head = news.head), onEvent(news.event && { ...news.event, seen: head }));
      }
      await Promise.race([pause(everyMs), woken]);
    }
  })();
  return away;
}

/**
 * Calls back with the linked tables that are online, by number.
 * @param {(tables: Model<"Boards">["tables"]) => void} onTables
 */
export async function followTables(onTables) {
  for (;;) {
    if (!document.hidden) onTables((await get("/api/hub/boards").catch(() => ({ tables: {} }))).tables);
    await pause(BOARDS_MS);
  }
}

/**
 * The table's scoreboard, if it is refereeing this game.
 * @param {HubEvent} event
 * @param {HubGame} game
 */
export function liveOn(tables, event, game) {
  const table = tables[game.table];
  const isOurs = table?.playing?.[0] === event.id && table.playing[1] === game.id && !game.result;
  return isOurs && table.live?.board?.game ? { board: table.live.board, now: table.live.now + table.age } : null;
}

export function about({ plan, day }) {
  const leagues = plan.leagues > 1 && `${plan.leagues} leagues`;
  const format = [SIDES[plan.sides], SYSTEMS[plan.system], leagues, plan.final && "then a final"];
  return `${format.filter(Boolean).join(", ")}${plan.handicaps ? ", with handicaps" : ""} · ${day}`;
}

/** @param {HubEvent} event */
export function heading(event, title, ...tools) {
  document.title = `${title} · TiddlyCam`;
  const under = title === event.title ? about(event) : `${event.title} · ${event.day}`;
  const past = !event.latest && h("a.badge.doubt", { href: "/" }, "Not the event that is on");
  return h("header.heading", h("div", h("h1", title), h("p.muted", under, past)), h("div.row", tools));
}

/**
 * Null until it is over, and where leagues have a winner each.
 * @param {HubEvent} event
 */
export function winners(event) {
  const [last] = event.leagues;
  const top = event.finish.filter((each) => each.rank === 1);
  if (!top.length || (last.stage === "league" && event.leagues.length > 1)) return null;
  const who = listed(top.map((each) => each.name));
  if (top.length > 1) return `${who} share first place`;
  const tieBreak = last.rows.find((row) => row.who === top[0].who)?.tie_break;
  const how = last.stage === "play-off" && last.rows[1]?.rank !== 1 ? " the play-off" : tieBreak ? ` on ${tieBreak}` : "";
  return `${who} ${who.includes("&") ? "win" : "wins"}${how}`;
}

export const missingEvent = () =>
  h(
    "div.empty",
    h("h1", "There is no such event"),
    h("p", "It may have been deleted, or the address may be mistyped."),
    h("a.button.primary", { href: "/" }, "Go to the event that is on"),
  );

/** @param {Model<"HubView">} hub */
export const noEvent = (hub) =>
  h(
    "div.empty",
    h("img", { src: "/static/icon.svg", alt: "" }),
    h("h1", "No event is on"),
    h("p", hub.organiser ? "It takes only a list of names." : "The draw will appear here when the organiser makes it."),
    h(
      "a.button",
      { href: "/new", class: hub.organiser && "primary" },
      hub.organiser ? "Begin an event" : "I am the organiser",
    ),
  );
