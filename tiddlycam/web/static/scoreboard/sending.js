// Sends what a player says. `current` always gives the board as it is now.

import { command } from "../parts/api.js";
import { attempt, toast } from "../parts/sheet.js";

/** @param {Board} board @param {Command} fields */
export const send = (board, fields) => command(board.match, board.head, fields);

let busy = false;

/**
 * One tap. A second, while the first is on its way, is a slip of the thumb. `done` may be a function of the answer.
 * @param {Board} board
 * @param {Command} fields
 */
export async function tap(board, fields, done = null) {
  if (busy) return;
  busy = true;
  await attempt(async () => {
    const answer = await send(board, fields);
    navigator.vibrate?.(15);
    if (done) toast(done instanceof Function ? done(answer) : done);
  });
  busy = false;
}

/**
 * For a sheet, which stays open while others carry on. Only a change to what it is `about` holds it up, and then only
 * once: its author is told, and may save again.
 * @param {() => Board} current
 */
export function sender(current, about = (board) => [board.match, board.number]) {
  let seen = JSON.stringify(about(current()));
  return async (/** @type {Command} */ fields) => {
    const [before, board] = [seen, current()];
    seen = JSON.stringify(about(board));
    if (seen !== before) throw new Error("Somebody else has just changed this. To go ahead anyway, press again.");
    return send(board, fields);
  };
}
