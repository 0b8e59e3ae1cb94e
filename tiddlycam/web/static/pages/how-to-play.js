// The family game on one page, with a picture for each rule.

import { fill, h, svg } from "../parts/dom.js";
import { COLOURS } from "../parts/winks.js";

const FLOOR = 78; // of a picture seen from the side; each is 160 by 100

const line = (d, kind) => svg("path", { d, class: kind });
const words = (x, y, text) => svg("text", { x, y }, text);
const round = (colour, cx, cy, r = 4) => svg("circle.wink", { "data-colour": colour, cx, cy, r });
const flat = (colour, x, y = FLOOR - 5, turn = 0) =>
  svg("rect.wink", { "data-colour": colour, x: x - 11, y, width: 22, height: 5, rx: 2.5, transform: `rotate(${turn} ${x} ${y})` });
const felt = (width = 160) => svg("rect.felt", { y: FLOOR, width, height: 7, rx: 2 });
const pot = (x) => line(`M${x - 19} ${FLOOR - 38}l5 37h28l5 -37`, "pot");
const heap = (colour, x, count) => Array.from({ length: count }, (_, n) => flat(colour, x + (n % 2) * 2 - 1, FLOOR - 8 - 5.5 * n));

function corner(colour, n) {
  const [across, down] = [n === 0 || n === 3 ? -1 : 1, n < 2 ? -1 : 1];
  return [[0, 0], [1, 0], [2, 0], [0, 1], [1, 1], [0, 2]].map(([x, y]) => round(colour, 80 + across * (68 - 9 * x), 50 + down * (34 - 9 * y)));
}

const RULES = [
  [
    "Set out",
    "Put the pot in the middle. Choose a colour each, and put its winks in a corner.",
    () => [svg("rect.felt", { x: 4, y: 8, width: 152, height: 84, rx: 5 }), svg("circle.pot", { cx: 80, cy: 50, r: 9 }), COLOURS.map(corner)],
  ],
  [
    "Flick a wink",
    "Take turns, one flick each. Press the big disc, the squidger, on the edge of your wink, and slide it off.",
    () => [felt(), flat("blue", 42), svg("ellipse.squidger", { cx: 24, cy: 53, rx: 4, ry: 22, transform: "rotate(-24 24 53)" }), line("M48 68Q88 -14 128 44", "flight"), pot(130)],
  ],
  [
    "In the pot? Go again!",
    "Each of your own winks that goes in earns you another flick.",
    () => [felt(), pot(104), heap("green", 104, 1), flat("green", 96, 26, 30), line("M26 70Q50 0 84 18", "flight"), words(140, 30, "+1")],
  ],
  [
    "Stuck together",
    "When one wink lies on another, neither can be played. Knock them apart with another wink.",
    () => [round("yellow", 92, 56, 22), round("red", 116, 42, 22), round("blue", 22, 66, 14), line("M40 64L64 60", "flight")],
  ],
  [
    "Off the mat",
    "No harm done. Put it back where it was, and it is the next player’s go.",
    () => [felt(112), flat("yellow", 140, 88, 15), line("M138 80Q100 -10 48 66", "flight"), line("M47 56l1 11l10 -4", "arrow"), svg("rect.was", { x: 31, y: FLOOR - 6, width: 22, height: 5, rx: 2.5 })],
  ],
  [
    "All in wins",
    "The first to pot all their winks wins. Younger players can have fewer to pot, or two flicks a turn.",
    () => [felt(), pot(80), heap("red", 80, 6), words(34, 40, "★"), words(80, 22, "★"), words(126, 40, "★")],
  ],
];

/** @param {Site} site */
export function show(root, site) {
  document.title = "How to play · TiddlyCam";
  const rule = ([title, text, drawing]) =>
    h("li.panel", svg("svg", { viewBox: "0 0 160 100", "aria-hidden": "true" }, drawing()), h("div", h("h2", title), h("p", text)));
  fill(
    root,
    h(
      "div.column.how-to-play",
      h("h1", "How to play"),
      h("ol", RULES.map(rule)),
      h("p.hint", "With no camera, tap Missed or Potted after each flick. TiddlyCam says whose go it is."),
      site.in_play && h("a.button.primary", { href: "/?family" }, "Play"),
    ),
  );
}
