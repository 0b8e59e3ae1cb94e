// The draw, where the organiser spends the evening.

import { get } from "/static/parts/api.js";
import { fill, h, redraw } from "/static/parts/dom.js";
import { icon } from "/static/parts/icons.js";
import { attempt, button, confirm, menu, sheet } from "/static/parts/sheet.js";
import {
  allGames,
  follow,
  followTables,
  hasBegun,
  heading,
  here,
  liveOn,
  names,
  noEvent,
  order,
} from "../event.js";
import { bracket } from "../parts/bracket.js";
import { chooseFinalists, finishingOrder, winnerAlert } from "../parts/ending.js";
import { difference, openGame } from "../parts/game-sheet.js";
import { gameCard } from "../parts/game.js";
import { leagueTable } from "../parts/league.js";
import { notStarted, planForm } from "../parts/plan-form.js";
import { whenFields } from "../parts/when.js";

const SHOWN_AHEAD = 200; // games; later rounds wait for a tap
const NOT_IN_THE_DRAW = ["halve_lone", "forfeit", "handicaps", "minutes", "least_games", "final", "qualifiers", "carry"];

/** @param {Model<"HubView">} hub */
export function show(root, hub) {
  const [top, now, rest, side] = [h("div.stack.top"), h("div"), h("div.stack"), h("aside.stack")];
  const page = h("div.column.draw", top, h("div.stack", now, rest), side);
  /** @type {HubEvent} */
  let event = null;
  let [tables, everything] = [{}, false];

  const section = (round, label) =>
    h(
      "section.round",
      { "aria-label": round.name },
      h(
        "h2",
        round.name,
        label && h("span.badge", { class: label === "Now" && "good" }, label),
        label === "Now" && hub.organiser && drawAgain(event),
      ),
      h(
        "div.fixtures",
        round.games.map((game) =>
          gameCard(event, game, { onclick: () => openGame(hub, event, game.id), live: liveOn(tables, event, game) }),
        ),
      ),
      round.byes.length > 0 && h("p.muted", `Sitting out: ${names(event, round.byes, ", ")}`),
    );

  /** Only what has changed is replaced, so that a game stays under the finger that is pressing it. */
  function drawNow() {
    const round = event?.rounds[event.current];
    const fresh = round ? section(round, "Now") : h("div");
    const [old, cards] = [now.querySelectorAll(".fixture"), fresh.querySelectorAll(".fixture")];
    if (now.event !== event) return ((now.event = event), fill(now, fresh));
    old.forEach((card, n) => {
      card.querySelector(".live")?.remove();
      card.lastChild.append(cards[n].querySelector(".live") ?? "");
    });
  }

  function draw() {
    if (!event) return (hub.organiser && location.replace("/new"), fill(root, noEvent(hub)));
    if (!page.isConnected) fill(root, page);
    const later = event.rounds.slice(event.current + 1);
    const ahead = everything ? later.length : Math.max(1, Math.floor(SHOWN_AHEAD / (later[0]?.games.length ?? 1)));
    const earlier = event.rounds.slice(0, event.current).reverse();
    const { title, date, plan, due, finalists, finish, level, strays, latest } = event;
    const differences = allGames(event).filter((game) => hub.organiser && game.result && game.table_says);
    const isDiffering = differences.length > 0 && event.seen; // its buttons carry the head
    redraw(top, [event.id, title, date, plan, due, finalists, finish, level, strays, latest, isDiffering], () => [
      heading(
        event,
        event.title,
        tools(hub, () => event),
      ),
      h(
        "div.alerts",
        away,
        alerts(hub, () => event),
        differences.map((game) => difference(event, game)),
      ),
    ]);
    drawNow();
    fill(
      rest,
      event.leagues.map(
        (league) => league.bracket && h("section.panel.scrolls", bracket(event, league.bracket, (id) => openGame(hub, event, id))),
      ),
      earlier.slice(0, 1).map((round) => section(round, "Just played")),
      later.slice(0, ahead).map((round, n) => section(round, n ? null : "Next")),
      later.length > ahead && button("Show the later rounds", () => ((everything = true), draw())),
      earlier.slice(1).map((round) => section(round, "Played")),
    );
    fill(
      side,
      finishingOrder(event),
      event.leagues.map((league) =>
        h("section.panel", h("h2", league.name), leagueTable(event, league, { brief: true })),
      ),
    );
  }

  const away = follow((next) => ((event = next), draw()));
  followTables((next) => ((tables = next), event && drawNow()));
}

/** @param {Model<"HubView">} hub */
function alerts(hub, latest) {
  const event = latest();
  const next = event.due === "final" ? "the final" : "the next round";
  const drawNext = () => (event.finalists ? chooseFinalists(latest()) : attempt(() => order(latest(), { do: "draw-next" })));
  const putOn = () => attempt(() => order(latest(), { do: "show-event" }));
  return [
    winnerAlert(hub, latest),
    hub.organiser &&
      !event.latest &&
      !event.over &&
      h("p.alert.due", h("span", "The big screen and the players’ phones show another event."), button("Put this one on", putOn)),
    event.due &&
      h(
        "p.alert.due",
        h("span", hub.organiser ? "Every result is in. Check them, and go on." : `The organiser will draw ${next}.`),
        hub.organiser && button(`Draw ${next}`, drawNext, { class: "primary" }),
      ),
    hub.organiser && event.strays.map((text) => h("p.alert.bad", icon("warning"), text)),
  ];
}

/**
 * Offered while a round that was drawn from results has not begun, in case one of them is corrected.
 * @param {HubEvent} event
 */
function drawAgain(event) {
  const { name } = event.rounds[event.current];
  if (event.finalists) return button([icon("players"), "Change the finalists"], () => chooseFinalists(event), { class: "bare" });
  const isFromResults = event.current > 0 && event.plan.system !== "all-play-all" && event.leagues[0].stage === "league";
  const ask = () =>
    confirm(`Draw ${name.toLowerCase()} again?`, "It will follow the results as they stand now.", "Draw again", () =>
      order(event, { do: "draw-again" }),
    );
  return isFromResults && event.can_redraw && button([icon("replay"), "Draw again"], ask, { class: "bare" });
}

/** @param {Model<"HubView">} hub */
function tools(hub, latest) {
  const go = (path) => () => location.assign(here(path));
  const share = () =>
    menu("Print or save", [
      ["print", "Print the draw", go("/print/draw")],
      ["print", "Print the grid", go("/print/grid")],
      hub.organiser && ["card", "Print the players’ cards", go("/cards")],
      ["download", "Results, for a spreadsheet", go("/api/hub/exports/results.csv")],
      ["download", "Standings, for a spreadsheet", go("/api/hub/exports/standings.csv")],
      ["download", "Entrants, for a spreadsheet", go("/api/hub/exports/entrants.csv")],
      ["download", "Everything, as one web page", go("/api/hub/exports/event.html")],
      hub.organiser && ["scoreboard", "A score strip, for OBS", () => strip(hub)],
    ]);
  return [
    h("a.button.wide-only", { href: here("/screen"), target: "_blank" }, icon("expand"), "Big screen"),
    button([icon("print"), "Print or save"], share),
    hub.organiser && button([icon("setup"), "Settings"], () => attempt(() => settings(latest()))),
    hub.organiser && latest().over && h("a.button", { href: "/new" }, icon("add"), "New event"),
  ];
}

/** @param {Model<"HubView">} hub */
function strip(hub) {
  const address = `${hub.address.replace("https:", "http:")}strip`; // OBS cannot pass a certificate's warning
  sheet({
    title: "A score strip, for OBS",
    body: [
      h("p", "In OBS, add a Browser source of 1920 by 1080 with this address. Its background is clear."),
      h("p", h("code.copied", address)),
      h("p", "Or, for one table’s game alone:"),
      h("p", h("code.copied", `${address}?table=1`)),
    ],
  });
}

/** @param {HubEvent} event */
async function settings(event) {
  const when = whenFields({ day: event.date, season: event.season }, (await get("/api/hub/club")).seasons);
  const title = h("input", { value: event.title, maxlength: 60 });
  const fresh = notStarted(event);
  // The same choices would give the same round, so this is only asked once one that bears on the draw has changed.
  const asked = h("div", { hidden: true }, fresh.element);
  const onChange = (name) => (asked.hidden &&= NOT_IN_THE_DRAW.includes(name));
  const form = planForm(event.plan, { settled: allGames(event).some(hasBegun), onChange });
  const remove = () => {
    shown.close();
    confirm(
      `Delete ${event.title}?`,
      "Its draw and results go, and no longer count in the club’s ratings.",
      "Delete",
      () => order(event, { do: "delete-event" }).then(() => location.assign("/club")),
    );
  };
  const shown = sheet({
    title: "Settings",
    body: [h("label.field", "Name", title), when.element, form.element, asked],
    action: "Save",
    submit: () => order(event, { do: "change-plan", title: title.value, plan: form.value(), now: fresh.value(), ...when.value() }),
    extra: button([icon("delete"), "Delete this event"], remove, { class: "warns" }),
  });
}
