// One call: what was said, the evidence for it, and the rule applied.

import { fill, h } from "../parts/dom.js";
import { closeUp, fetchEvidence, measureList, pictureFor } from "../parts/evidence.js";
import { icon } from "../parts/icons.js";
import { button, sheet, tick } from "../parts/sheet.js";
import { chip, minutes } from "../parts/winks.js";

const KEPT = 40;
const HURRY_MS = 90; // while an arrow key is held down, nothing is fetched

export function callPanel(match, { answer }) {
  const [said, pictures, reasons] = [h("header", { "aria-live": "polite" }), h("div.evidence"), h("div.reasons")];
  const element = h("section.call.panel", said, pictures, reasons);
  const fetched = new Map();
  let [shown, asked, timer, rims] = [null, null, null, true];

  async function evidenceFor(step) {
    const name = `${step.slot} ${step.versions.length} ${asked?.seq}`;
    if (!fetched.has(name)) fetched.set(name, await fetchEvidence(match, step.slot));
    if (fetched.size > KEPT) fetched.delete(fetched.keys().next().value);
    return fetched.get(name);
  }

  function drawEvidence(step, evidence) {
    if (step !== shown) return;
    const pair = (picture, whole) =>
      h(
        "div.pair",
        ["before", "after"].map((when, n) =>
          closeUp(picture, when, {
            rims,
            whole: whole || picture.photograph,
            caption: (picture.photograph ? ["Photograph", "The umpire’s reading"] : ["Before", "After"])[n],
          }),
        ),
      );
    const enlarge = () =>
      sheet({ title: step.text, wide: true, body: evidence.pictures.map((picture) => pair(picture, true)) });
    const first = asked ? pictureFor(asked, evidence.pictures) : evidence.pictures[0];
    pictures.ariaBusy = null;
    fill(
      pictures,
      first && [
        pair(first, false),
        h(
          "div.row",
          tick("Fitted rims", rims, (on) => ((rims = on), drawEvidence(step, evidence))),
          button(
            [
              icon("expand"),
              evidence.pictures.length > 1 ? `All ${evidence.pictures.length} pictures` : "Whole picture",
            ],
            enlarge,
            { class: "bare" },
          ),
        ),
      ],
      !first && step.kind === "shot" && h("p.hint", evidence.trouble ?? "There is no picture of this shot."),
      measureList(evidence.measures),
    );
  }

  function show(step, questions) {
    [shown, asked] = [step, questions.findLast((question) => question.open)];
    const timed = step.left !== null && step.state.round === null && !step.state.potted_out;
    const when = [
      step.number && `Shot ${step.number}`,
      timed && `${minutes(step.left)} left`,
      step.state.round !== null && `Round ${step.state.round}`,
    ];
    fill(
      said,
      h("p.when", when.filter(Boolean).join(" · "), verdict(step)),
      h("h2", step.colour && chip(step.colour), step.text),
      h("p.then", step.then),
      step.doubtful && !step.misfit && !questions.some(({ open }) => open) && h("p.in-doubt", `In doubt: ${step.doubt}`),
      step.misfit && h("p.alert.bad", icon("warning"), `This no longer fits: ${step.misfit}.`),
      questions.filter((question) => question.open).map((question) => asking(question, answer)),
    );
    fill(
      reasons,
      h("h3", "The rule"),
      h("p", step.rule),
      questions.some((question) => !question.open) && [
        h("h3", "Asked, and settled"),
        questions.filter((q) => !q.open).map((q) => h("p", q.text)),
      ],
      h("h3", step.versions.length > 1 ? "Every version" : "In the transcript"),
      h("ol.versions", step.versions.map(version)),
    );
    pictures.ariaBusy = "true";
    clearTimeout(timer);
    const failed = (error) => ({ pictures: [], measures: [], trouble: error.message });
    timer = setTimeout(async () => drawEvidence(step, await evidenceFor(step).catch(failed)), HURRY_MS);
  }

  return { element, show };
}

/** @param {Model<"ReviewedStepView"> & { doubtful: boolean }} step */
function verdict(step) {
  if (step.ruled) return h("span.badge", "Players’ ruling");
  if (step.kind !== "shot" && step.chance > 0.995) return null;
  const percent = Math.min(Math.round(step.chance * 100), 99);
  return h("span.badge", { class: step.doubtful ? "doubt" : "good" }, step.doubtful ? step.misfit ? "Does not fit" : `${percent}% sure` : "Sure");
}

function asking(question, answer) {
  const option = (label, choice) => button(label, () => answer(question, choice), { class: choice === 0 && "primary" });
  return h("div.old-question", h("h3", question.text), h("div.row", question.answers.map(option)));
}

const version = ({ line, ruled, stands }) =>
  h(
    "li",
    { class: !stands && "replaced" },
    h("code", line ?? "deleted"),
    h("span.muted", ruled ? "players" : "camera"),
  );
