// The count: the players go through the winks together, change any with one tap, and agree the result with another.

import { command, get } from "../parts/api.js";
import { fill, h, redraw } from "../parts/dom.js";
import { icon } from "../parts/icons.js";
import { askForKey } from "../parts/key.js";
import { drawnMat } from "../parts/mat.js";
import { askForResult } from "../parts/result-form.js";
import { button, sheet } from "../parts/sheet.js";
import { questionPicture } from "../scoreboard/question.js";
import { photographButton, sendPhotograph } from "./photograph.js";
import { winkRows } from "./piles.js";
import { countTable, inThePot, outcome } from "./totals.js";

const REFRESH_MS = 3000; // the other side may be counting on a phone of their own

/** `onClose` is told when the sheet has gone. */
export async function showCount({ match, game }, { mayChange, onClose = () => {} }) {
  const address = /** @type {const} */ (`/api/matches/${match}/games/${game}/count`);
  let count = await get(address);
  let queue = Promise.resolve(); // each tap waits for the one before, so that none is lost or sent with a stale head

  function act(work) {
    if (!mayChange) return askForKey();
    return (queue = queue.then(() => shown.attempt(() => work().finally(refresh), { stay: true })));
  }
  const send = (fields) => command(match, count.head, fields);
  const say = (fields) => act(() => send(fields));

  async function refresh() {
    const fresh = await get(address).catch((error) => (error.status === 404 ? shown.close() : Promise.reject(error)));
    if (!fresh || fresh.head < count.head) return;
    count = fresh;
    draw();
  }

  const rows = winkRows(address, (wink, state) =>
    act(async () => count.winks[wink].state === state || send({ do: "count-wink", game, wink, state })),
  );
  const mat = drawnMat(rows.pointAt);
  const [notices, otherWays, pot, table] = [h("div.stack"), h("div.stack"), h("p.in-the-pot"), h("div")];
  const type = () => askForResult(count, (line) => send({ do: "give-result", line, game }).finally(refresh));
  const result = h("div.outcome", { "aria-live": "polite" });
  const undo = button([icon("undo"), "Undo"], () => say({ do: "undo", seq: count.undo }));
  const resume = button("Play on", () => say({ do: "resume-game", game }));
  const agree = button("Agree", onAgree, { class: "primary" });
  const shown = sheet({
    title: `The count of game ${count.ordinal}`,
    body: [notices, rows.doubtful, h("div.drawn-count", mat.element, pot), table, rows.others, otherWays],
    extra: [result, h("div.agreeing", undo, resume, agree)],
    kind: "count",
    keep: true,
    onClose: () => (clearInterval(timer), onClose()),
  });
  const timer = setInterval(() => document.hidden || refresh().catch(() => {}), REFRESH_MS);

  function onAgree() {
    if (count.confirmed) return shown.close();
    const agreed = count.result.text;
    act(() => send({ do: "confirm-result", game, result: agreed }).then(shown.close));
  }

  function question(asked) {
    const { seq, text, answers } = asked;
    const option = (label, choice) => button(label, () => say({ do: "answer-question", question: seq, choice }));
    return h("section.count-question", h("h3", text), questionPicture(match, asked), h("div.answers", answers.map(option)));
  }

  function typedNotice({ slot, instead }) {
    const fields = instead ? { do: "change-move", slot, line: instead } : { do: "delete-move", slot };
    return h(
      "p.alert",
      h("span", "This result was typed in, and stands whatever the count is."),
      button("Use the count", () => say(fields)),
    );
  }

  function photograph(label) {
    const take = (file, progress) => act(() => sendPhotograph({ match, head: count.head, game }, file, progress));
    return mayChange && !count.by_camera && photographButton(label, take);
  }

  function draw() {
    const placed = Object.keys(count.position.places).length > 0;
    redraw(notices, [count.questions, count.typed, placed], () => [
      count.typed && typedNotice(count.typed),
      count.questions.map(question),
      !placed && photograph("Count from a photograph"),
    ]);
    redraw(otherWays, placed, () => [
      placed && photograph("Take another photograph"),
      mayChange && button([icon("edit"), "Type the result instead"], type),
    ]);
    rows.draw(count);
    mat.element.parentElement.hidden = !placed;
    mat.draw({ table: count.table, position: count.position, marked: rows.inDoubt(count) });
    fill(pot, inThePot(count));
    fill(table, countTable(count));
    redraw(result, count, () => outcome(count));
    undo.disabled = count.undo === null;
    resume.hidden = !count.may_resume;
    fill(agree, count.confirmed ? [icon("good"), "Agreed"] : "Agree");
  }
  draw();
}
