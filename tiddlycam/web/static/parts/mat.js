// The drawn mat.

import { fill, h, onWidth, svg } from "./dom.js";
import { spread } from "./spread.js";
import { chip, colourOf, radiusOf } from "./winks.js";

const USUAL = {
  mat: { length_mm: 1829, width_mm: 914, baseline_mm: 914 },
  pot: { mm: [0, 0], top_mm: 48 },
  winks: { large: 2, large_mm: 22, small_mm: 16 },
};

/**
 * `draw` takes {table, position} and, optionally: `marked` winks to ring; `from`, where they came from;
 * `targets`, where winks must go; and `toScale`.
 */
export function drawnMat(onWink = null) {
  const element = svg("svg", { role: "img" });
  const frame = h("div.mat", element);
  let [scene, width] = [null, 0];
  const paint = () => scene && width && paintMat(element, scene, width, onWink);
  onWidth(frame, (now) => ((width = now), paint()));
  return {
    element: frame,
    draw(next) {
      if (JSON.stringify(next) === JSON.stringify(scene)) return;
      scene = next;
      const { mat } = scene.table ?? USUAL;
      element.setAttribute("viewBox", [-mat.length_mm / 2, -mat.width_mm / 2, mat.length_mm, mat.width_mm].join(" "));
      paint();
    },
  };
}

/**
 * The piles in words, since a drawing of a deep one can be hard to read. With no camera, numbers mean nothing.
 * @param {Model<"PositionView">} position
 */
export function pileList(position, { numbered = true } = {}) {
  const uppers = [...new Set(position.squops.map(([upper]) => upper))];
  const wink = (name) => chip(colourOf(name), numbered ? name : name[0]);
  const under = (upper) => position.squops.filter((pair) => pair[0] === upper).map((pair) => wink(pair[1]));
  return uppers.map((upper) => h("span.pile", wink(upper), " on ", under(upper)));
}

function paintMat(element, { table, position, marked = [], from = {}, targets = {}, toScale = false }, width, onWink) {
  const { mat, pot, winks } = table ?? USUAL;
  const pixel = mat.length_mm / width;
  const crowding = Math.sqrt(Math.min(6 / position.per_colour, 1));
  const zoom = toScale ? 1 : Math.max(((11 + width / 58) * pixel * crowding) / winks.small_mm, 1);
  const cup = { x: pot.mm[0], y: pot.mm[1], r: (pot.top_mm / 2) * Math.max(zoom * 0.62, 1) };
  const seen = Object.entries(position.places).filter(([wink]) => !position.potted.includes(wink));
  // A correction can put a wink in the field that the camera never placed. It waits, faded, along the near edge.
  const unseen = position.field.filter((wink) => !position.places[wink]);
  const spacing = (0.7 * mat.length_mm) / Math.max(unseen.length, 10);
  const parked = unseen.map((wink, n) => [wink, [(n - (unseen.length - 1) / 2) * spacing, -0.42 * mat.width_mm]]);
  const places = Object.fromEntries([...seen, ...parked]);
  const radius = (wink) => radiusOf(wink, winks);
  const discs = spread({ places, squops: position.squops, radius, zoom, mat, pot: cup });
  const above = (wink) => position.squops.filter(([, lower]) => lower === wink).map(([upper]) => discs.get(upper));
  const landing = (wink) => (position.potted.includes(wink) ? cup : position.places[wink] && discs.get(wink));
  const piles = position.squops.map(([upper, lower]) => `${upper} on ${lower}`).join(", ");
  element.setAttribute("aria-label", `The mat. ${piles || "No piles"}. ${position.potted.length} in the pot.`);
  element.style.setProperty("--px", pixel);
  fill(
    element,
    baselines(mat),
    marked.map((wink) => from[wink] && landing(wink) && trail(from[wink], landing(wink), radius(wink) * zoom)),
    marked.filter((wink) => discs.has(wink)).map((wink) => halo(discs.get(wink))),
    drawPot(cup, position.potted, toScale),
    [...discs]
      .sort(([, a], [, b]) => a.level - b.level)
      .map(([wink, disc]) =>
        drawWink(wink, disc, {
          above: above(wink),
          unseen: unseen.includes(wink),
          unplayed: !position.field.includes(wink),
          toScale,
          onWink,
        }),
      ),
    Object.entries(targets).map(([wink, mm]) => drawTarget(wink, mm, radius(wink) * zoom, discs.get(wink))),
  );
}

function baselines({ length_mm, width_mm, baseline_mm }) {
  const [x, y] = [length_mm / 2, width_mm / 2];
  const reach = baseline_mm * Math.hypot(length_mm, width_mm);
  const [onLong, onShort] = [(reach - y * width_mm) / length_mm, (reach - x * length_mm) / width_mm];
  const corner = (a, b) => svg("path.corner", { d: `M${a * onLong} ${b * y}L${a * x} ${b * onShort}V${b * y}z` });
  return [corner(1, 1), corner(1, -1), corner(-1, 1), corner(-1, -1)];
}

// The mat's y runs up the page, and a drawing's runs down.
const at = (x, y) => `translate(${x.toFixed(1)} ${(-y).toFixed(1)})`;

function trail([x, y], to, r) {
  return svg(
    "g.trail",
    svg("line", { x1: x, y1: -y, x2: to.x, y2: -to.y }),
    svg("circle", { cx: x, cy: -y, r: r / 3 }),
  );
}

function drawPot({ x, y, r }, potted, toScale) {
  const count = !toScale && potted.length > 0 && svg("text", { "font-size": r * 0.85 }, String(potted.length));
  return svg("g.pot", { transform: at(x, y) }, svg("circle.rim", { r }), svg("circle.well", { r: r * 0.74 }), count);
}

const halo = ({ x, y, r }) => svg("circle.ring", { cx: x, cy: -y, r: r * 1.32 });

function drawWink(wink, disc, { above, unseen, unplayed, toScale, onWink }) {
  const { x, y, r, level } = disc;
  return svg(
    "g.wink",
    {
      transform: at(x, y),
      class: [above.length && "squopped", unseen && "unseen", unplayed && "unplayed", onWink && "tappable"].filter(Boolean).join(" "),
      "data-wink": wink,
      "data-colour": colourOf(wink),
      onclick: onWink && (() => onWink(wink)),
    },
    svg("title", unseen ? `${wink}: its place is not known` : wink),
    svg("circle.shade", { r, cy: r * (level ? 0.16 : 0.09) }),
    svg("circle.face", { r }),
    toScale ? svg("text.tag", { y: r * (above.length ? 2.6 : -2.6) }, wink) : name(wink, disc, above),
  );
}

// A squopped wink's name moves out to the part of it that still shows.
function name(wink, { x, y, r }, above) {
  const size = Math.min(r * 1.08, (3.2 * r) / wink.length);
  if (!above.length) return svg("text", { "font-size": size }, wink);
  const away = above.reduce(([dx, dy], upper) => [dx + x - upper.x, dy + y - upper.y], [0, 0]);
  const angle = Math.atan2(away[1], away[0]);
  return svg(
    "text",
    { "font-size": size * 0.7, transform: at(0.42 * r * Math.cos(angle), 0.42 * r * Math.sin(angle)) },
    wink,
  );
}

function drawTarget(wink, [x, y], r, now) {
  return svg(
    "g.target",
    { "data-colour": colourOf(wink), "data-target": wink },
    now && svg("line", { x1: now.x, y1: -now.y, x2: x, y2: -y }),
    svg("g", { transform: at(x, y) }, svg("circle", { r }), svg("text", { "font-size": r }, wink)),
  );
}
