// Pictures of the way past a browser's warning about a certificate that nobody has vouched for.

import { h, svg } from "./dom.js";

const WIDTH = 150; // of a drawn phone, in the picture's own units
const HEIGHT = 190;
const INK = "#1c1c1e";
const FAINT = "#d4d6da";
const RED = "#d93025";
const BLUE = "#0a66d6";
const RING = "#e8710a";

const text = (x, y, words, more) =>
  svg("text", { x, y, "font-size": 10.5, fill: INK, "text-anchor": "middle", ...more }, words);
const heading = (x, y, lines, more) =>
  lines.map((line, n) => text(x, y + 14 * n, line, { "font-size": 12, "font-weight": "bold", ...more }));
const prose = (y, widths) =>
  widths.map((width, n) => svg("rect", { x: 14, y: y + 8 * n, width, height: 3.5, rx: 2, fill: FAINT }));
const link = (x, y, words, more) => text(x, y, words, { fill: BLUE, "font-weight": "bold", ...more });

/** A numbered ring round what is to be tapped. */
const tap = (number, x, y, width) => [
  svg("rect", { x, y, width, height: 22, rx: 11, fill: "none", stroke: RING, "stroke-width": 2.5 }),
  svg("circle", { cx: x + width - 2, cy: y - 2, r: 8, fill: RING }),
  text(x + width - 2, y + 2, number, { fill: "#fff", "font-weight": "bold", "font-size": 11 }),
];

const screen = (label, ...drawn) =>
  svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": label },
    svg("rect", { x: 1.5, y: 1.5, width: WIDTH - 3, height: HEIGHT - 3, rx: 14, fill: "#fff", stroke: "#555", "stroke-width": 3 }),
    drawn,
  );

function iphone() {
  const warning = () => [
    svg("path", { d: "M68 26h14v11H68zM71 26v-4a4 4 0 0 1 8 0v4M65 17l20 22", fill: "none", stroke: RED, "stroke-width": 2 }),
    heading(75, 55, ["This Connection", "Is Not Private"]),
    prose(79, [122, 104]),
  ];
  return [
    screen("Tap Show Details", warning(), link(75, 122, "Show Details"), tap("1", 32, 107, 86), text(75, 152, "Go Back", { fill: "#888" })),
    screen(
      "Tap visit this website, then Visit Website",
      warning(),
      prose(95, [116]),
      link(75, 122, "visit this website"),
      tap("2", 22, 107, 106),
      svg("rect", { x: 12, y: 142, width: 126, height: 36, rx: 8, fill: "#eef0f3" }),
      link(75, 165, "Visit Website"),
      tap("3", 32, 150, 86),
    ),
  ];
}

function android(host) {
  const left = { "text-anchor": "start" };
  const warning = () => [
    svg("path", { d: "M25 17l11 20H14z", fill: RED }),
    text(25, 35, "!", { fill: "#fff", "font-weight": "bold", "font-size": 13 }),
    heading(14, 55, ["Your connection", "is not private"], left),
    prose(79, [122, 104]),
  ];
  const safety = [svg("rect", { x: 14, y: 104, width: 122, height: 22, rx: 11, fill: "#eef0f3" }), text(75, 119, "Back to safety", { fill: "#888" })];
  const proceed = `Proceed to ${host.length > 15 ? `${host.slice(0, 13)}…` : host}`;
  return [
    screen("Tap Advanced", warning(), safety, link(75, 157, "Advanced"), tap("1", 38, 142, 74)),
    screen("Tap Proceed", warning(), prose(104, [118, 122, 80]), link(75, 156, proceed, { "font-size": 9.5 }), tap("2", 8, 142, 134)),
  ];
}

/** `host` is the name or address that the phone is about to open. */
export function warningGuide(host = location.hostname) {
  const figure = (phone, steps, screens) => h("figure", h("div", screens), h("figcaption", h("b", phone), ` ${steps}`));
  return h(
    "div.warning-guide",
    h("p", h("b", "The phone will warn you."), " That is expected: TiddlyCam makes its own certificate, which no company has vouched for."),
    figure("iPhone:", "Show Details, then “visit this website”, then Visit Website.", iphone()),
    figure("Android:", "Advanced, then Proceed.", android(host)),
  );
}
