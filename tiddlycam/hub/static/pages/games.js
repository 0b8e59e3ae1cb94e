// The draw, where the organiser spends the evening.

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
  winners,
} from "../event.js";
import { openGame } from "../parts/game-sheet.js";
import { gameCard } from "../parts/game.js";
import { leagueTable } from "../parts/league.js";
import { notStarted, planForm } from "../parts/plan-form.js";

const SHOWN_AHEAD = 200; // games; later rounds wait for a tap

export function show(root, hub) {
  const [top, now, rest, side] = [h("div.stack.top"), h("div"), h("div.stack"), h("aside.stack")];
  const page = h("div.column.draw", top, h("div.stack", now, rest), side);
  let [event, tables, everything] = [null, {}, false];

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
    redraw(top, [event.title, event.plan, event.due, event.over, winners(event), event.strays, event.latest], () => [
      heading(
        event,
        event.title,
        tools(hub, () => event),
      ),
      h(
        "div.alerts",
        away,
        alerts(hub, () => event),
      ),
    ]);
    drawNow();
    fill(
      rest,
      earlier.slice(0, 1).map((round) => section(round, "Just played")),
      later.slice(0, ahead).map((round, n) => section(round, n ? null : "Next")),
      later.length > ahead && button("Show the later rounds", () => ((everything = true), draw())),
      earlier.slice(1).map((round) => section(round, "Played")),
    );
    fill(
      side,
      event.leagues.map((league) =>
        h("section.panel", h("h2", league.name), leagueTable(event, league, { brief: true })),
      ),
    );
  }

  const away = follow((next) => ((event = next), draw()));
  followTables((next) => ((tables = next), event && drawNow()));
}

function alerts(hub, latest) {
  const event = latest();
  const next = event.due === "final" ? "the final" : "the next round";
  const drawNext = () => attempt(() => order(latest(), { do: "draw-next" }));
  return [
    winners(event) && h("p.alert.winner", icon("end"), winners(event)),
    event.due &&
      h(
        "p.alert.due",
        h("span", hub.organiser ? "Every result is in. Check them, and go on." : `The organiser will draw ${next}.`),
        hub.organiser && button(`Draw ${next}`, drawNext, { class: "primary" }),
      ),
    hub.organiser && event.strays.map((text) => h("p.alert.bad", icon("warning"), text)),
  ];
}

/** Offered while a round that was drawn from results has not begun, in case one of them is corrected. */
function drawAgain(event) {
  const { games, name } = event.rounds[event.current];
  const isFromResults =
    event.current > 0 && (event.plan.system !== "all-play-all" || event.leagues[0].name === "Final");
  const ask = () =>
    confirm(`Draw ${name.toLowerCase()} again?`, "It will follow the results as they stand now.", "Draw again", () =>
      order(event, { do: "draw-again" }),
    );
  return isFromResults && !games.some(hasBegun) && button([icon("replay"), "Draw again"], ask, { class: "bare" });
}

function tools(hub, latest) {
  const go = (path) => () => location.assign(here(path));
  const share = () =>
    menu("Print or save", [
      ["print", "Print the draw", go("/print/draw")],
      ["print", "Print the grid", go("/print/grid")],
      hub.organiser && ["card", "Print the players’ cards", go("/cards")],
      ["download", "Results, for a spreadsheet", go("/api/hub/exports/results.csv")],
      ["download", "Standings, for a spreadsheet", go("/api/hub/exports/standings.csv")],
      ["download", "Everything, as one web page", go("/api/hub/exports/event.html")],
    ]);
  return [
    h("a.button.wide-only", { href: here("/screen"), target: "_blank" }, icon("expand"), "Big screen"),
    button([icon("print"), "Print or save"], share),
    hub.organiser && button([icon("setup"), "Settings"], () => settings(latest())),
    hub.organiser && latest().over && h("a.button", { href: "/new" }, icon("add"), "New event"),
  ];
}

function settings(event) {
  const title = h("input", { value: event.title, maxlength: 60 });
  const form = planForm(event.plan, { settled: allGames(event).some(hasBegun) });
  const fresh = notStarted(event);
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
    body: [h("label.field", "Name", title), form.element, fresh.element],
    action: "Save",
    submit: () => order(event, { do: "change-plan", title: title.value, plan: form.value(), now: fresh.value() }),
    extra: button([icon("delete"), "Delete this event"], remove, { class: "warns" }),
  });
}
