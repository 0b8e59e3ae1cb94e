// The referee's question, beside its enlarged picture. It never stops the game.

import { fill, h } from "../parts/dom.js";
import { closeUp, fetchEvidence, measureList, pictureFor } from "../parts/evidence.js";
import { askForKey } from "../parts/key.js";
import { button, iconButton, sheet } from "../parts/sheet.js";

/**
 * The latest question is put forward while it is fresh, and at the end, when the result may hang on it.
 * @param {Board} board
 */
export function pressingQuestion(board, putOff) {
  const pressing = (question) => question.fresh || !board.game?.turn;
  return board.questions.findLast((question) => !putOff.has(question.seq) && pressing(question));
}

/** Empty until the picture comes, and if there is none. */
export function questionPicture(match, question) {
  const frame = h("div.picture");
  fetchEvidence(match, question.slot).then(
    ({ pictures, measures }) => {
      const picture = pictureFor(question, pictures);
      if (!picture) return;
      const attributes = { class: "bare", "aria-label": "Enlarge the picture" };
      fill(frame, button(closeUp(picture, "after", { rims: false }), () => enlarge(question, picture, measures), attributes));
    },
    () => {}, // the question can be answered from the table itself
  );
  return frame;
}

export function questionCard(match, question, { answer, later }) {
  const picture = questionPicture(match, question);
  const option = (label, choice) =>
    button([label, choice === 0 && h("small", "stands for now")], answer ? () => answer(choice) : askForKey, {
      class: choice === 0 && "primary",
      "aria-label": label,
    });
  return h(
    "section.question",
    { "aria-label": "Question" },
    h("header", h("h2", question.text), iconButton("close", "Later", later)),
    picture,
    h("div.answers", question.answers.map(option)),
  );
}

function enlarge(question, picture, measures) {
  const after = closeUp(picture, "after", { rims: false, caption: "After" });
  const pair = [
    closeUp(picture, "before", { rims: false, caption: "Before" }),
    closeUp(picture, "after", { caption: "Fitted rims" }),
  ];
  sheet({ title: question.text, body: [after, h("div.pair", pair), measureList(measures)] });
}
