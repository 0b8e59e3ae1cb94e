// The organiser's choices. Only those that bear on the format are shown.

import { fill, h } from "/static/parts/dom.js";
import { choice, tick } from "/static/parts/sheet.js";

export const USUAL_PLAN = {
  sides: "singles",
  system: "all-play-all",
  tables: null,
  cameras: [],
  games: 1,
  rounds: null,
  leagues: 1,
  final: null,
  qualifiers: 2,
  carry: "nothing",
  spare: "two-against-one",
  halve_lone: false,
  forfeit: "seven",
  handicaps: false,
  minutes: null,
  least_games: null,
};

/** With `settled`, games have been played, and the format itself is not offered. */
export function planForm(start, { settled = false, onChange = (_name) => {} } = {}) {
  const plan = { ...start };
  const [main, more] = [h("div.stack"), h("div.stack")];
  const set = (name, value) => ((plan[name] = value), onChange(name));
  const choose = (label, name, options) =>
    h(
      "div.field",
      label,
      choice(label, options, plan[name] ?? "", (value) => (set(name, value || null), draw())),
    );
  const number = (label, name, placeholder, step = "1") => {
    const oninput = ({ target }) => set(name, target.value === "" ? USUAL_PLAN[name] : Number(target.value));
    return h(
      "label.field",
      label,
      h("input", { type: "number", min: 1, step, placeholder, value: plan[name], oninput }),
    );
  };
  const cameras = h("input", {
    placeholder: "None, or 1, 2",
    value: plan.cameras.join(", "),
    oninput: ({ target }) => set("cameras", (target.value.match(/\d+/g) ?? []).map(Number)),
  });

  function draw() {
    const [changing, knockOut] = [plan.sides === "changing-partners", plan.system === "knock-out"];
    fill(
      main,
      !settled && [
        choose("Sides", "sides", {
          singles: "Singles",
          pairs: "Pairs",
          "changing-partners": "Changing partners",
          teams: "Teams",
        }),
        choose("Format", "system", { "all-play-all": "All-play-all", swiss: "Swiss", "knock-out": "Knock-out" }),
      ],
      h("div.pair", number("Tables", "tables", "As many as needed"), h("label.field", "Tables with a camera", cameras)),
      tick("Play with handicaps", plan.handicaps, (on) => set("handicaps", on)),
    );
    fill(
      more,
      h(
        "div.pair",
        !knockOut && number("Rounds for each player", "rounds", "As usual"),
        number("Minutes a game", "minutes", "As usual", "any"),
      ),
      !settled &&
        h(
          "div.pair",
          number("Games each time they meet", "games", "1"),
          !knockOut && number("Leagues", "leagues", "1"),
        ),
      !knockOut && [
        number("Games needed to be ranked", "least_games", "Half the most played"),
        choose("Then a final", "final", { "": "None", "all-play-all": "All-play-all", "knock-out": "Knock-out" }),
        plan.final && number("Qualifiers from each league", "qualifiers", "2"),
        plan.final === "all-play-all" &&
          choose("Scores carried over", "carry", { nothing: "None", mutual: "Between finalists", all: "All" }),
      ],
      changing &&
        !knockOut &&
        choose("Two or three left over", "spare", { "two-against-one": "Play, if a table is free", byes: "Sit out" }),
      plan.sides !== "singles" &&
        tick("Halve the points of one against two", plan.halve_lone, (on) => set("halve_lone", on)),
      choose("After a forfeit, the opponent gets", "forfeit", { seven: "7", predicted: "A predicted score" }),
    );
  }

  draw();
  return {
    element: h("div.stack.plan", main, h("details", h("summary", "Rounds, leagues, a final and forfeits"), more)),
    setHandicaps: (on) => plan.handicaps !== on && ((plan.handicaps = on), (main.querySelector(".tick input").checked = on)),
    value: () => (plan.system === "knock-out" ? { ...plan, leagues: 1, final: null, rounds: null } : plan),
  };
}

/**
 * Asks whether a change may touch the current round. Only the organiser knows, so the answer starts as no.
 * @param {HubEvent} event
 */
export function notStarted(event) {
  let now = false;
  const text = `${event.rounds[event.current]?.name} has not started, so draw it again too`;
  return { element: event.can_redraw && tick(text, now, (on) => (now = on)), value: () => now };
}
