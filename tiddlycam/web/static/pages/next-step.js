// One judgement of a set-up, from the referee's progress and the doctor's advice. "Ready" needs both.

import { get } from "../parts/api.js";
import { h } from "../parts/dom.js";
import { icon } from "../parts/icons.js";
import { button } from "../parts/sheet.js";

const ADVICE_MS = 8000; // each opinion costs the referee four full frames
const SQUIDGE_OFF = "colour plays one wink at the pot, and the nearest starts. The referee follows by itself.";

/** Tells `listener` each opinion. The function returned asks at once, and drops any that is on its way. */
export function keepAdvising(listener) {
  let [asked, timer] = [0, null];
  async function ask() {
    const mine = ++asked;
    clearTimeout(timer);
    if (!document.hidden) {
      const opinion = await Promise.all([get("/api/live/advice"), get("/api/live/corners")]).then(
        ([{ advice }, corners]) => ({ advice, corners }),
        (error) => ({ advice: [{ topic: "connection", ok: false, text: error.message }], corners: null }),
      );
      if (mine !== asked) return;
      listener(opinion);
    }
    timer = setTimeout(ask, ADVICE_MS);
  }
  document.addEventListener("visibilitychange", ask);
  ask();
  return ask;
}

/**
 * The one thing to do now. `opinion` is null until the doctor has looked.
 * @param {Board} board
 */
export function nextStep(board, { camera, searching, lost, winks }, opinion) {
  const faults = opinion?.advice.filter(({ ok }) => !ok) ?? [];
  const astray = opinion?.corners?.corners_px && Math.round(opinion.corners.astray_mm / 10);
  const step = (title, text, more = {}) => ({ title, text, troubles: board.troubles, notes: [], ...more });
  // Until there is a table, the advice on the mat only repeats the referee's own trouble.
  const notes = faults.filter(({ topic }) => topic !== "mat").map(({ text }) => text);
  if (!camera) return step("Connect the camera", "Until it works, a game can be scored by tapping the scoreboard.", { blind: true });
  if (searching) return step("Looking for the mat", "Keep hands clear for a moment.");
  if (!board.table)
    return step(
      "Show the camera the mat",
      "Get all four corners in the picture. Stand the pot in the middle, put each colour’s winks in a corner of its own, and keep hands clear.",
      { notes },
    );
  if (lost) return step("The mat is out of sight", "Clear the view, or aim the camera at the pot again.", { notes });

  const begun = { playing: "A game is on", "squidge-off": "The squidge-off has begun" }[board.phase];
  const playable = Boolean(begun) || board.phase === "ready";
  if (astray && !begun)
    return step(
      "Check the corners",
      `They are where you put them, but the camera sees the mat’s up to ${astray} cm from there. Winks near the edge may be lost.`,
      { notes, playable, astray: true },
    );
  if (!playable)
    return step("Set out the winks", "Put each colour in a corner of its own, flat and not touching, and keep hands clear.", { notes });
  if (faults.length) {
    const [first, ...others] = faults;
    return step(begun ?? "Not ready yet", first.text, { notes: others.map(({ text }) => text), playable });
  }
  if (!opinion) return step(begun ?? "Checking the picture", "Keep hands clear for a moment.", { playable: Boolean(begun) });
  if (begun) return step(begun, "Nothing needs setting up.", { ready: true });
  return step("Ready", `${winks?.questions.length ? "Check the count below. Then each" : "Each"} ${SQUIDGE_OFF}`, { ready: true });
}

/** `useSeen` moves the corners to where the camera sees them, for somebody who may. */
export const nextPanel = (step, useSeen = null) =>
  h(
    "div.panel",
    { class: step.ready && "ready" },
    h("h2", icon(step.ready ? "good" : "forward"), step.title),
    h("p", step.text),
    step.troubles.map((trouble) => h("p.alert.bad", icon("warning"), trouble)),
    step.notes.map((note) => h("p.alert.doubt", icon("warning"), note)),
    step.blind && h("a.button.primary", { href: "/camera" }, "Use a phone as the camera"),
    step.astray && useSeen && button("Move them to the mat’s corners", useSeen, { class: "primary" }),
    step.ready && h("a.button.primary", { href: "/" }, "Go to the scoreboard"),
    step.playable && h("a.button", { href: "/" }, "Play as it is"),
  );
