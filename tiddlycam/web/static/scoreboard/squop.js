// A squop at a table with no camera. It asks only what a player sees: which colour is on which.

import { fill, h } from "../parts/dom.js";
import { button, sheet } from "../parts/sheet.js";
import { capital, chip, colourOf } from "../parts/winks.js";
import { sender } from "./sending.js";

/** @param {() => Board} current */
export function enterSquop(current) {
  const { game, position, terms } = current();
  const played = game.nominated ?? game.turn;
  const send = sender(current, (board) => [board.number, board.game?.shots]);
  const chosen = { on: [], under: [], freed: [] };
  const of = (winks, colour) => new Set(winks.filter((wink) => colourOf(wink) === colour)).size;
  const unplayed = position.counts[played] - of([...position.field, ...position.potted], played);
  // The wink played is one of those in the field, unless it has just been brought in.
  const inField = (colour) => of(position.field, colour) - Number(colour === played && !unplayed);
  const squopped = (colour) => of(position.squops.map(([, lower]) => lower), colour);

  function group(title, name, most) {
    const colours = terms.colours.filter((colour) => most(colour) > 0);
    return colours.length > 0 && h("div.squop-colours", { role: "group", "aria-label": title }, h("h3", title), colours.map(option));

    /** Each tap adds a wink of the colour, and one more than there are clears it. */
    function option(colour) {
      const count = () => chosen[name].filter((each) => each === colour).length;
      const draw = () => {
        element.setAttribute("aria-pressed", count() > 0);
        fill(element, chip(colour), count() > 1 ? `${count()} ${colour}s` : capital(colour));
      };
      function onTap() {
        chosen[name] = count() < Math.min(most(colour), 2) ? [...chosen[name], colour] : chosen[name].filter((each) => each !== colour);
        draw();
      }
      const element = button([], onTap, { "aria-label": capital(colour) });
      draw();
      return element;
    }
  }

  const groups = [
    group(`${capital(played)} landed on`, "on", inField),
    group(`${capital(played)} went under`, "under", inField),
    group(`${capital(played)} freed`, "freed", squopped),
  ].filter(Boolean);
  function submit() {
    if (!Object.values(chosen).flat().length) throw new Error("Tap a colour first.");
    return send({ do: "tap-shot", fate: "flat", ...chosen });
  }
  const title = "Which colour is on which?";
  if (groups.length) sheet({ title, body: groups, action: "Save", submit });
  else sheet({ title, body: h("p", "No other wink has been played yet, so there is nothing to land on.") });
}
