// Tiddlies through the game, with the pots, squops, bell and rounds marked.

import { fill, h, onWidth, svg } from "../parts/dom.js";
import { COLOURS, initial } from "../parts/winks.js";

const LEFT = 26; // pixels of margin, as are the next three
const RIGHT = 30;
const TOP = 22;
const BOTTOM = 26;
const MARKS = {
  pot: ["M-4.5-4h9L0 5z", "Pot"],
  squop: ["M0-5l5 5-5 5-5-5z", "Squop"],
  doubt: ["M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0", "Doubtful"],
};

export function tiddliesChart(onChoose) {
  const drawing = svg("svg", { role: "img", "aria-label": "Tiddlies through the game" });
  const cursor = svg("line.cursor");
  const key = ([name, [d, label]]) =>
    h("span", svg("svg", { viewBox: "-6 -6 12 12" }, svg(`path.mark.${name}`, { d })), label);
  const plot = h("div.plot", drawing);
  const element = h(
    "section.chart.panel",
    h("header", h("h2", "Tiddlies"), h("p.key", Object.entries(MARKS).map(key))),
    plot,
  );
  let [steps, width, index] = [[], 0, 0];
  const x = (n) => LEFT + ((width - LEFT - RIGHT) * n) / Math.max(steps.length - 1, 1);

  function draw() {
    element.hidden = !steps[0]?.state.tiddlies;
    if (!width || element.hidden) return;
    const height = plot.clientHeight;
    const most = Math.max(6, ...steps.flatMap((step) => Object.values(step.state.tiddlies)));
    const y = (count) => height - BOTTOM - ((height - TOP - BOTTOM) * count) / most;
    const gap = 3 * Math.ceil(most / 12);
    const levels = Array.from({ length: Math.floor(most / gap) + 1 }, (_, n) => n * gap);
    drawing.setAttribute("viewBox", `0 0 ${width} ${height}`);
    cursor.setAttribute("y1", TOP - 6);
    cursor.setAttribute("y2", height);
    fill(
      drawing,
      levels.map((count) => [
        svg("line.level", { x1: LEFT, x2: width - RIGHT, y1: y(count), y2: y(count) }),
        svg("text", { x: LEFT - 14, y: y(count) }, String(count)),
      ]),
      steps.map((step, n) => n > 0 && milestone(step, steps[n - 1], x(n), y(0))),
      cursor,
      COLOURS.map((colour, order) => line(colour, (step) => y(step.state.tiddlies[colour]) + (order - 1.5) * 1.6)),
      ends(y),
      steps.map((step, n) => marks(step, x(n), height)),
    );
    point(index);
  }

  function line(colour, y) {
    const d = steps.map((step, n) => (n ? `H${x(n)}V${y(step)}` : `M${x(0)} ${y(step)}`)).join("");
    return svg("path.series", { d, "data-colour": colour });
  }

  function ends(y) {
    const last = steps.at(-1).state.tiddlies;
    let above = -Infinity;
    return [...COLOURS]
      .sort((a, b) => last[b] - last[a])
      .map((colour, n) => {
        above = Math.min(Math.max(y(last[colour]), above + 17), y(0) + 17 * (n - 2));
        const place = `translate(${width - RIGHT + 15} ${above})`;
        return svg(
          "g.end",
          { transform: place, "data-colour": colour },
          svg("circle", { r: 8 }),
          svg("text", initial(colour)),
        );
      });
  }

  function marks(step, left, height) {
    const kinds = [...step.marks.filter((mark) => mark in MARKS).slice(0, 1), ...(step.doubtful ? ["doubt"] : [])];
    const place = (kind) => `translate(${left} ${height - (kind === "doubt" ? 5 : 15)})`;
    return kinds.map((kind) =>
      svg(
        `path.mark.${kind}`,
        { d: MARKS[kind][0], transform: place(kind), "data-colour": kind !== "doubt" && step.colour },
        svg("title", step.text),
      ),
    );
  }

  function point(n) {
    index = n;
    for (const end of ["x1", "x2"]) cursor.setAttribute(end, x(n));
  }

  function choose(event) {
    const share = (event.clientX - drawing.getBoundingClientRect().left - LEFT) / (width - LEFT - RIGHT);
    onChoose(Math.round(share * (steps.length - 1)));
  }

  drawing.addEventListener("click", choose);
  drawing.addEventListener("pointermove", (event) => event.buttons === 1 && choose(event));
  onWidth(plot, (now) => ((width = now), draw()));
  return { element, point, show: (next) => ((steps = next), draw()) };
}

/** @param {Model<"ReviewedStepView">} step */
function milestone(step, before, left, bottom) {
  const round = step.state.round !== before.state.round && step.state.round;
  const label = step.kind === "bell" ? "Bell" : round ? `R${round}` : null;
  const text = svg("text", { x: left, y: 8, class: step.kind === "bell" && "before" }, label);
  return label && svg("g.milestone", svg("line", { x1: left, x2: left, y1: TOP - 6, y2: bottom }), text);
}
