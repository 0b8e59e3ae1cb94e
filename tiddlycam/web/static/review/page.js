// The analysis board: video, mat, chart and list of moves, all in step.

import { showCount } from "../count/sheet.js";
import { address, get } from "../parts/api.js";
import { fill, h } from "../parts/dom.js";
import { repeating } from "../parts/double-tap.js";
import { figuresTable, OF_PLAY } from "../parts/figures.js";
import { icon } from "../parts/icons.js";
import { askForKey } from "../parts/key.js";
import { drawnMat, pileList } from "../parts/mat.js";
import { movedVideo } from "../parts/moved-video.js";
import { attempt, button, choice, iconButton, tick } from "../parts/sheet.js";
import { chip, COLOURS, counted, dayText, named, namesOf } from "../parts/winks.js";
import { matchTable } from "../scoreboard/scores.js";
import { callPanel } from "./call.js";
import { tiddliesChart } from "./chart.js";
import { corrections, rulingList } from "./corrections.js";
import { moveList } from "./moves.js";
import { videoPlayer } from "./player.js";
import { share } from "./share.js";

const SURE = 0.9;
const LIVE_REFRESH_MS = 5000;

/** @param {Site} site */
export async function show(root, site, id) {
  const asked = new URLSearchParams(location.search);
  const whole = (name) => (/^\d{1,9}$/.test(asked.get(name)) ? Number(asked.get(name)) : null);
  let view = await get(`/api/matches/${id}`, { game: whole("game"), move: whole("move") });
  let [steps, index, filmed, toScale, overlaid, naming] = [[], 0, false, false, null, null];

  const tableAt = (t) => view.tables.findLast((table) => table.since <= t) ?? view.tables[0];
  const current = () => ({ view, step: steps[index], table: tableAt(steps[index]?.at) });
  const fix = corrections(current, reload, openCount);
  const guarded = (act) => (site.may_change ? act : askForKey);
  const sharing = button(
    [icon("share"), h("span", "Share")],
    () => share(current(), { mayChange: site.may_change, filmed }),
    { "aria-label": "Share" },
  );
  if (!view.game) return fill(root, nothingPlayed(view, sharing, site.may_change && fix));

  const player = videoPlayer(id, {
    onTime(t, replaying) {
      const n = Math.max(
        steps.findLastIndex((step) => step.at <= t + 0.01),
        0,
      );
      if (replaying) overlay(Math.min(n, index));
      else if (n !== index) select(n, { seek: false });
    },
    onPresence(present) {
      filmed = present;
      root.classList.toggle("unfilmed", !present);
    },
  });
  const mat = drawnMat(goToWink);
  const [chart, list] = [tiddliesChart(select), moveList(select)];
  const call = callPanel(id, { answer: guarded(fix.answer) });
  const [title, piles, counts, doubts, figures, rulings] = [
    h("header.title"),
    h("div.piles"),
    h("div.counts"),
    h("span.count"),
    h("div.scrolls"),
    h("div.scrolls"),
  ];
  const tabs = h("section.tabs.panel", { "data-showing": "moves" });
  const tab = (name) => ((tabs.dataset.showing = name), list.point(index));
  const nextDoubt = button([icon("doubt"), doubts], () => jumpToDoubt(1), {
    class: "bare doubts",
    "aria-label": "Next doubtful call",
    title: "Next doubtful call (D)",
  });
  const caption = h("p.caption", { "aria-hidden": "true" });
  const stepper = h(
    "div.stepper",
    caption,
    h(
      "span.roomy",
      iconButton("first", "First move", () => select(0)),
    ),
    repeating(iconButton("back", "Previous move", () => select(index - 1))),
    repeating(iconButton("forward", "Next move", () => select(index + 1))),
    h(
      "span.roomy",
      iconButton("last", "Last move", () => select(steps.length - 1)),
    ),
    nextDoubt,
    h(
      "span.needs-video",
      iconButton("replay", "Replay this shot", () => player.replay(steps[index])),
    ),
    button([icon("edit"), "Correct"], guarded(fix.change), { class: "primary" }),
    iconButton("more", "Insert, delete or move the bell", guarded(fix.others)),
  );
  fill(
    tabs,
    choice("Show", { moves: "Moves", figures: "Statistics", rulings: "Corrections" }, "moves", tab),
    h("div.tab-moves", list.element),
    h("div.tab-figures", figures),
    h("div.tab-rulings", rulings),
    stepper,
  );
  const drawn = h(
    "section.drawn",
    mat.element,
    h(
      "div.under",
      counts,
      piles,
      tick("To scale", false, (on) => ((toScale = on), drawMat())),
    ),
  );
  fill(root, h("div.review", title, h("div.watch", movedVideo(id, site), player.element, drawn), call.element, chart.element, tabs));
  document.body.classList.add("has-bar");

  function draw() {
    let shots = 0;
    const open = new Set(view.game.questions.filter((question) => question.open).map((question) => question.slot));
    steps = view.game.steps.map((step) => ({
      ...step,
      number: step.counts ? String(++shots) : "",
      doubtful: Boolean(step.misfit) || open.has(step.slot) || (!step.ruled && step.chance < SURE),
    }));
    const doubtful = steps.filter((step) => step.doubtful).length;
    doubts.textContent = doubtful;
    nextDoubt.disabled = !doubtful;
    overlaid = null;
    document.title = `${view.game.terms.teams.map((team) => namesOf(view.game.lineup, team)).join(" v ")} · TiddlyCam`;
    const renaming = button([icon("edit"), h("span", "This game")], guarded(fix.aboutGame), { "aria-label": "This game" });
    fill(
      title,
      heading(view, shots),
      (view.cards.length > 1 || view.totals.raw) && matchTable(view, { link: gameLink }),
      h("div.row", view.game.result && button("Count", openCount, { class: "count-button", "aria-label": "The count" }), renaming, sharing),
      h(
        "div.alerts",
        view.verdict && h("p.alert.verdict", icon("end"), view.verdict),
        view.notes.map((note) => h("p.alert", icon("doubt"), note)),
        view.game.result && view.game.provisional && unconfirmed(),
      ),
    );
    fill(figures, figuresTable(view.game.figures, OF_PLAY));
    fill(rulings, rulingList(view, site.may_change && fix));
    drawn.classList.toggle("unseen", !view.tables.length);
    chart.show(steps);
    list.show(steps);
  }

  const unconfirmed = () =>
    h(
      "p.alert",
      icon("doubt"),
      h("span", [view.game.sureness, ...view.game.guesses.filter((text) => !view.notes.includes(text))].join(" ")),
      button("Check the count", openCount, { class: "primary" }),
    );

  function openCount() {
    const onClose = () => attempt(() => reload(0, { seek: false }));
    attempt(() => showCount({ match: id, game: view.game.number }, { mayChange: site.may_change, onClose }));
  }

  const gameLink = ({ number, ordinal }) =>
    h(
      "a",
      {
        href: `?game=${number}`,
        "aria-current": number === view.game.number && "page",
        "aria-label": `Game ${ordinal}`,
      },
      String(ordinal),
    );

  function select(n, { seek = true } = {}) {
    index = Math.min(Math.max(n, 0), steps.length - 1);
    const step = steps[index];
    if (seek) player.seek(step.settled);
    overlay(index);
    drawMat();
    fill(caption, h("span.muted", step.number), step.colour && chip(step.colour), h("b", step.text));
    chart.point(index);
    list.point(index);
    call.show(
      step,
      view.game.questions.filter((question) => question.slot === step.slot),
    );
    // Safari allows an address to change only so often.
    clearTimeout(naming);
    naming = setTimeout(
      () => history.replaceState(null, "", address(location.pathname, { game: view.game.number, move: step.slot })),
      120,
    );
  }

  function overlay(n) {
    if (n !== overlaid) player.draw(steps[n], steps[Math.max(n - 1, 0)], tableAt(steps[n].settled));
    overlaid = n;
  }

  function drawMat() {
    const { step, table } = current();
    const { position, changes, state } = step;
    mat.draw({
      table,
      position,
      toScale,
      marked: changes.slice(0, 1).map(({ wink }) => wink),
      from: steps[index - 1]?.position.places,
    });
    fill(piles, pileList(position));
    fill(counts, state.tiddlies && view.game.terms.rules === "tournament" && COLOURS.map((colour) => h("span", chip(colour), String(state.tiddlies[colour]))));
  }

  /** To the shot that put this wink where it is. */
  function goToWink(wink) {
    const n = steps.slice(0, index + 1).findLastIndex((step) => step.changes.some((change) => change.wink === wink));
    if (n >= 0) select(n);
  }

  function jumpToDoubt(way) {
    const order = steps.map((_, n) => (index + way * (n + 1) + steps.length) % steps.length);
    const next = order.find((n) => steps[n].doubtful);
    if (next !== undefined) select(next);
  }

  async function reload(ahead = 0, { seek = true } = {}) {
    const fresh = await get(`/api/matches/${id}`, { game: view.game.number });
    if (JSON.stringify(fresh) === JSON.stringify(view)) return view;
    if (!fresh.game) location.reload();
    const { slot } = steps[index];
    view = fresh.game ? fresh : view;
    draw();
    const same = steps.findIndex((step) => step.slot === slot);
    select(same < 0 ? index - 1 : same + ahead, { seek });
    return view;
  }

  const KEYS = {
    ArrowLeft: () => select(index - 1),
    ArrowRight: () => select(index + 1),
    ArrowUp: () => select(0),
    Home: () => select(0),
    ArrowDown: () => select(steps.length - 1),
    End: () => select(steps.length - 1),
    " ": player.toggle,
    d: () => jumpToDoubt(1),
    D: () => jumpToDoubt(-1),
    r: () => player.replay(steps[index]),
    c: guarded(fix.change),
  };
  document.addEventListener("keydown", (event) => {
    const pressing = event.key === " " && document.activeElement.matches(":is(button, input):focus-visible");
    if (
      !KEYS[event.key] ||
      pressing ||
      event.altKey ||
      event.ctrlKey ||
      event.metaKey ||
      document.querySelector("dialog[open]")
    )
      return;
    event.preventDefault();
    KEYS[event.key]();
  });
  const refresh = () => !document.hidden && reload(0, { seek: false });
  document.addEventListener("visibilitychange", () => attempt(refresh));
  if (view.in_play) setInterval(() => Promise.resolve(refresh()).catch(() => {}), LIVE_REFRESH_MS);

  draw();
  const linked = steps.findIndex((step) => step.slot === whole("move"));
  select(linked >= 0 ? linked : view.in_play ? steps.length - 1 : Math.min(1, steps.length - 1));
}

function heading({ game, began, cards, in_play }, shots) {
  const [first, ...others] = game.terms.teams.map((team) =>
    h(
      "span.team",
      { class: game.result?.winners.includes(team[0]) && "won" },
      h("span.chips", team.map((colour) => chip(colour))),
      named(namesOf(game.lineup, team)),
    ),
  );
  const score = game.result?.points && game.result.text;
  const winners = game.result && !score && namesOf(game.lineup, game.result.winners);
  const facts = [
    dayText(began),
    cards.length > 1 && `Game ${game.ordinal}`,
    game.result && !score && (winners ? `won by ${winners}` : "a draw"),
    counted(shots, "shot"),
    game.result ? game.result.ended : in_play ? "in play" : "unfinished",
  ];
  return h(
    "div",
    h("h1", first, others.map((team) => [h("span.result", score || "v"), team])),
    h(
      "p.muted",
      facts.filter(Boolean).join(" · "),
      game.result && game.provisional && h("span.badge.doubt", "Provisional"),
      !game.provisional && game.sureness && h("span.badge.good", game.sureness.replace(/\.$/, "")),
    ),
  );
}

function nothingPlayed(view, sharing, fix) {
  return h(
    "div.empty",
    h("h1", "No game was seen in this match"),
    view.notes.map((note) => h("p", note)),
    fix && view.undo && button(`Undo ${view.undo}`, fix.undoAndReload),
    sharing,
  );
}
