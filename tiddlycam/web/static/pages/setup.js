// Leads the players from a bare table to "Ready", and looks after the Pi.

import { command, get, pause } from "../parts/api.js";
import { cameraView } from "../parts/camera.js";
import { fill, h, redraw } from "../parts/dom.js";
import { icon } from "../parts/icons.js";
import { askForKey } from "../parts/key.js";
import { attempt, button } from "../parts/sheet.js";
import { capital, COLOURS, counted } from "../parts/winks.js";
import { listen } from "../scoreboard/feed.js";
import { appliancePanel } from "./appliance.js";
import { cornerHandles } from "./corners.js";
import { editCounts } from "./counts.js";
import { equipmentPanels } from "./equipment.js";
import { keysPanel } from "./keys.js";
import { keepAdvising, nextPanel, nextStep } from "./next-step.js";

const PROGRESS_MS = 700;

/** @param {Site} site */
export async function show(root, site) {
  document.title = "Set-up · TiddlyCam";
  let [{ board }, progress] = await Promise.all([get("/api/live"), get("/api/live/set-up")]);
  let asked = 0; // how many searches this page has asked for
  let awaited = false; // the outcome of the last
  let opinion = null; // of the table as it is now
  const camera = cameraView((size) => corners.resize(size));
  const corners = cornerHandles(camera, site.may_change, draw);
  const [next, matPanel, winkPanel] = [h("section.next", { role: "status" }), h("div.stack"), h("div.stack")];
  const advice = h("ul.advice");
  const askAgain = keepAdvising((fresh) => ((opinion = fresh), draw()));

  async function send(fields) {
    await command(board.match, board.head, fields);
    asked += 1;
    awaited ||= fields.do === "recalibrate";
    await refresh();
  }

  async function refresh() {
    const before = asked;
    const fresh = await get("/api/live/set-up");
    if (before !== asked) return; // it may tell of the time before the search
    if (progress.searching && !fresh.searching) reconsider();
    progress = fresh;
    if (awaited && !progress.searching) {
      awaited = false;
      reconsider();
      if (!progress.search_failed) corners.settle();
    }
    draw();
  }

  function reconsider() {
    opinion = null;
    askAgain();
  }

  const actions = {
    useCorners: () => attempt(async () => send({ do: "recalibrate", corners_px: await corners.offer() })),
    useSeen: () => attempt(() => send({ do: "recalibrate", corners_px: opinion.corners.corners_px })),
    search: () => attempt(() => send({ do: "recalibrate", corners_px: null })),
    cancel: () => corners.reset(),
    confirm: () => attempt(() => send({ do: "recount", counts: progress.winks.counts })),
    recount: () => editCounts(progress.winks, (counts) => send({ do: "recount", counts })),
  };

  function draw() {
    corners.follow(board.table);
    const step = nextStep(board, progress, opinion);
    const mat = board.table?.mat;
    const state = { ...progress, size: mat && [mat.length_mm, mat.width_mm].map(Math.round), moved: corners.moved() };
    const mayCount = site.may_change && ["looking", "ready", "over"].includes(board.phase);
    redraw(next, step, () => nextPanel(step, site.may_change && actions.useSeen));
    const rows = opinion && [...opinion.advice].sort((a, b) => Number(a.ok) - Number(b.ok));
    redraw(advice, rows, () => rows?.map(adviceRow) ?? h("li.muted", "Looking…"));
    redraw(matPanel, { ...state, winks: null }, () => matStep(state, site, actions));
    redraw(winkPanel, [progress.winks, mayCount, board.phase], () => winkStep(progress.winks, mayCount, actions));
  }

  fill(
    root,
    h(
      "div.column.setup",
      h(
        "header.heading",
        h("h1", "Set-up"),
        site.may_change && h("a.button", { href: "/camera" }, icon("camera"), "Choose the camera"),
        h("a.button", { href: "/card" }, icon("card"), "Print the table’s card"),
      ),
      h("section.aim", next, camera.element, h("section.panel", matPanel), h("section.panel", winkPanel)),
      h(
        "div.stack",
        h("section.panel", h("h2", "How it looks"), advice),
        site.may_change && equipmentPanels(),
        site.may_change && keysPanel(),
        site.appliance && site.may_change && appliancePanel(),
      ),
    ),
  );
  draw();
  listen({
    onBoard(fresh) {
      if (fresh.table && !board.table) reconsider();
      board = fresh;
      draw();
    },
  });
  (async () => {
    for (;;) {
      await pause(PROGRESS_MS);
      if (!document.hidden) await refresh().catch(() => {}); // the advice says when the table cannot be reached
    }
  })();
}

function matStep({ size, by_hand, searching, search_failed, moved }, site, actions) {
  const found = size && `${by_hand ? "The mat is where you put its corners" : "The mat is found"}: about ${size.join(" × ")} mm.`;
  const drag = size ? "If the outline is wrong, drag its corners." : "If it is in view but not found, drag the circles to its corners.";
  return [
    h("h2", "The mat"),
    h("p", found || "It has not been found yet.", site.may_change && ` ${drag}`),
    search_failed && h("p.alert.bad", icon("warning"), search_failed, size && " The table is kept as it was."),
    h(
      "div.row",
      !site.may_change
        ? button([icon("key"), "Join in to change the set-up"], askForKey)
        : moved
          ? [button("Use these corners", actions.useCorners, { class: "primary", disabled: searching }), button("Cancel", actions.cancel)]
          : button([icon("replay"), "Find the mat again"], actions.search, { disabled: searching }),
    ),
  ];
}

function winkStep(winks, mayCount, actions) {
  if (!winks) return [h("h2", "The winks"), h("p.muted", "They are counted when the mat is found.")];
  const total = (colour) => winks.counts[colour][0] + winks.counts[colour][1];
  const unseen = COLOURS.filter((colour) => mayCount && winks.in_corners && (winks.seen[colour] ?? 0) < total(colour));
  const missing = unseen.map((colour) => counted(total(colour) - (winks.seen[colour] ?? 0), colour)).join(" and ");
  return [
    h("h2", "The winks"),
    h("p", winks.text, winks.order && ` ${winks.order}`),
    winks.questions.map((question) => h("p.alert.doubt", icon("doubt"), question)),
    missing && h("p.alert.doubt", icon("doubt"), `The camera cannot see ${missing}. Spread them out.`),
    mayCount &&
      h(
        "div.row",
        winks.questions.length > 0 && button("Play with these", actions.confirm, { class: "primary" }),
        button([icon("edit"), "Change the counts"], actions.recount),
      ),
  ];
}

const adviceRow = ({ topic, ok, text }) =>
  h(
    "li",
    { class: ok ? "good" : "doubt" },
    icon(ok ? "good" : "warning"),
    h("div", h("b", capital(topic), ok ? "" : ": needs a change"), h("p", text)),
  );
