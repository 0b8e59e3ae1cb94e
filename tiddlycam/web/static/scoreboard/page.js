// The scoreboard: readable across a room, and worked with one thumb.

import { showCount } from "../count/sheet.js";
import { cameraView } from "../parts/camera.js";
import { fill, h, redraw, svg } from "../parts/dom.js";
import { winkAsked } from "../parts/evidence.js";
import { icon } from "../parts/icons.js";
import { askForKey } from "../parts/key.js";
import { pixelsPerMm, toPixels } from "../parts/lens.js";
import { followLink } from "../parts/link.js";
import { drawnMat, pileList } from "../parts/mat.js";
import { attempt, button, choice, iconButton } from "../parts/sheet.js";
import { chip, colourOf, counted, named, radiusOf, SIDES, teamOf } from "../parts/winks.js";
import { actionBar, barState, correctMove, correctWink, swapColours } from "./actions.js";
import { stayAwake } from "./awake.js";
import { clockPanel } from "./clock.js";
import { familyGame } from "./family.js";
import { listen } from "./feed.js";
import { demoOver, prompt } from "./prompts.js";
import { pressingQuestion, questionCard } from "./question.js";
import { headline, isFamily, isPlaying } from "./reading.js";
import { matchTable, pipKey, sideCard } from "./scores.js";
import { tap } from "./sending.js";
import { speaker } from "./speech.js";

const NOTE_SECONDS = 45;

/** @param {Site} site */
export function show(root, site) {
  /** @type {Board} */
  let board = null;
  let linked = true;
  let recalled = null; // an old question that somebody has asked to see
  const putOff = new Set();
  const current = () => board;
  const voice = speaker(site);
  const event = followLink(site);
  const open = {
    count: (address = board.count) => attempt(() => showCount(address, { mayChange: site.may_change })),
    family: () => familyGame(current, voice),
  };
  const onWink = (wink) => (isPlaying(board) ? correctWink(current, wink) : board.game && open.count());
  const mat = drawnMat(site.may_change ? onWink : null);
  const camera = cameraView();
  const [alerts, turn, sides, match] = [
    h("div.alerts"),
    h("section.turn", { "aria-live": "polite" }),
    h("div.sides"),
    h("section.match"),
  ];
  const [piles, moves, asked, bar] = [h("div.piles"), h("ol.recent"), h("div.asked"), h("div.action-bar")];
  const clock = clockPanel();
  const stage = h("section.stage", { "data-showing": "mat" });
  const views = choice("View", { mat: "Mat", camera: "Camera" }, "mat", (view) => (stage.dataset.showing = view));
  fill(stage, h("div.views", mat.element, camera.element), h("div.under", piles, views), moves);
  fill(root, h("div.board", turn, clock.element, sides, alerts, asked, stage, match), site.may_change && bar);
  fill(
    document.getElementById("tools"),
    !site.may_change && button([icon("key"), h("span", "Join in")], askForKey, { "aria-label": "Join in" }),
    voice.element,
    document.fullscreenEnabled && h("span.roomy", iconButton("expand", "Full screen", toggleFullScreen)),
  );
  document.body.classList.toggle("has-bar", site.may_change);

  const feed = listen({
    onBoard(next) {
      board = next;
      draw();
      voice.follow(board);
      if (new URLSearchParams(location.search).has("family")) {
        history.replaceState(null, "", "/");
        if (site.may_change && !isPlaying(board)) open.family();
      }
    },
    onLink(up) {
      linked = up;
      root.classList.toggle("unlinked", !up);
      tickOver();
    },
    keepAwake: voice.isOn,
  });
  setInterval(tickOver, 200);
  stayAwake();

  function draw() {
    const { game, table, position } = board;
    const banner = headline(board);
    document.body.classList.toggle("family", isFamily(board));
    turn.dataset.colour = banner.colour ?? "none";
    document.title = `${banner.word} · TiddlyCam`;
    redraw(turn, banner, () => [
      h("h1", { class: banner.word.length > 7 && "long" }, named(banner.word)),
      h(
        "div.detail",
        h("p", { class: banner.who.length < 13 && "short" }, named(banner.who)),
        h(
          "div.flags",
          banner.flags.map((flag) => h("span", flag)),
        ),
      ),
    ]);
    fill(
      sides,
      Object.keys(SIDES).map((side) => sideCard(board, side)),
      pipKey(board.terms.rules),
    );
    stage.classList.toggle("unseen", !board.has_camera);
    redraw(match, [board.previous, board.count, board.cards, board.totals, board.settings, board.blind, isPlaying(board)], () => [
      board.previous && h("p.previous", h("span.muted", "Last match. "), board.previous),
      board.cards.length > 0 && [matchTable(board), !isPlaying(board) && nextGame(board)],
      !isPlaying(board) && betweenGames(),
    ]);
    drawAsked();
    const inQuestion = asked.question && winkAsked(asked.question, position);
    mat.draw({
      table,
      position,
      marked: inQuestion ? [inQuestion] : game?.moves.at(-1).changes.slice(0, 1).map((change) => change.wink),
      targets: board.put_back,
    });
    fill(camera.overlay, table && Object.entries(board.put_back).map(([wink, mm]) => drawTarget(table, wink, mm)));
    fill(piles, pileList(position, { numbered: board.has_camera }));
    redraw(moves, [game?.moves, board.head], () => game?.moves.map(recentMove).reverse());
    redraw(bar, barState(board), () => actionBar(current, open));
    tickOver();
  }

  function betweenGames() {
    const swaps = site.may_change && Object.keys(board.settings.names).length > 0 && (board.cards.length > 0 || !board.blind);
    const buttons = [
      board.count && button([icon("good"), "The count"], () => open.count()),
      swaps && button([icon("swap"), "Swap"], () => swapColours(board)),
    ].filter(Boolean);
    return buttons.length > 0 && h("div.keys", buttons);
  }

  function recentMove(move) {
    const words = [
      move.colour ? chip(move.colour) : icon(move.kind === "bell" ? "bell" : "edit"),
      h("span", move.text),
    ];
    const correctable = site.may_change && ["shot", "pass", "set"].includes(move.kind);
    return h(
      "li",
      correctable ? button([words, icon("edit")], () => correctMove(current, move), { class: "bare" }) : h("div", words),
    );
  }

  function drawAsked() {
    for (const seq of putOff) if (!board.questions.some((each) => each.seq === seq)) putOff.delete(seq); // it may be asked again
    const question = board.questions.find((each) => each.seq === recalled) ?? pressingQuestion(board, putOff);
    const answer = (choice) => tap(board, { do: "answer-question", question: question.seq, choice });
    const later = () => (putOff.add(question.seq), (recalled = null), draw());
    const other = site.demo && board.blind ? demoOver(board) : site.may_change && prompt(current, open);
    asked.question = question;
    redraw(asked, [board.match, question ? [question.seq, question.text, question.answers] : other?.state], () =>
      question ? questionCard(board.match, question, { answer: site.may_change && answer, later }) : other?.draw?.(),
    );
  }

  function tickOver() {
    if (!board) return fill(alerts, !linked && warning("Cannot reach the table. Trying again…"));
    clock.draw(board, feed.now());
    const notes = board.notes.filter((note) => feed.now() - note.at < NOTE_SECONDS).slice(-1);
    const waiting = board.questions.filter((question) => question.seq !== asked.question?.seq);
    const matless = !board.table && (board.has_camera || (board.troubles.length > 0 && !isPlaying(board)));
    const back = Object.keys(board.put_back);
    const recall = () => ((recalled = waiting.at(-1).seq), draw());
    const shown = [linked, board.troubles, board.lost, board.has_camera, matless, notes, waiting, back, event.state];
    redraw(alerts, shown, () => [
      event.alerts(),
      !linked && warning("Cannot reach the table, so this may be out of date. Trying again…"),
      board.lost && warning(`No calls for now. ${board.lost}`),
      board.troubles
        .filter((text) => text !== board.lost)
        .map((text) => (board.has_camera ? warning(text) : h("p.alert", icon("camera"), text))),
      matless && h("a.button.alert", { href: "/setup" }, icon("setup"), "No mat yet: go to Set-up"),
      back.length > 0 &&
        h(
          "p.alert",
          icon("replay"),
          h(
            "span",
            "Put ",
            back.map((wink) => [chip(colourOf(wink), wink), " "]),
            "back, as the dashed rings show. Camera gives the exact place.",
          ),
        ),
      notes.map((note) => h("p.alert", icon("doubt"), note.text)),
      waiting.length > 0 &&
        !asked.question &&
        button([icon("doubt"), `${counted(waiting.length, "question")} still open`], recall, { class: "alert" }),
    ]);
  }
}

const warning = (text) => h("p.alert.bad", { role: "alert" }, icon("warning"), text);

function nextGame({ totals, next_lineup, next_terms, settings, blind }) {
  const how = blind ? "Start begins" : "Winks back in their corners begin";
  if (totals.winners.length) return h("p.hint", `The match is decided. ${how} a new one.`);
  if (totals.over) return h("p.hint", `${how} a play-off. To leave it a tie, choose New match under More.`);
  const who = Object.keys(settings.names).length > 0 &&
    next_terms.teams[0].length > 1 && [" ", named(teamOf(next_lineup, "blue-red")), " will have blue and red."];
  return h("p.hint", `${how} the next game.`, who);
}

function drawTarget({ lens, winks }, wink, mm) {
  const [x, y] = toPixels(lens, mm);
  const [r, size] = [radiusOf(wink, winks) * pixelsPerMm(lens, mm), lens.size[0] / 45];
  const label = svg("text", { x, y: y - r - size * 0.8, "font-size": size, "stroke-width": size / 5 }, wink);
  return svg(
    "g.rim",
    svg("circle.under", { cx: x, cy: y, r }),
    svg("circle", { cx: x, cy: y, r, "stroke-dasharray": "3 2" }),
    label,
  );
}

function toggleFullScreen() {
  return document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen();
}
