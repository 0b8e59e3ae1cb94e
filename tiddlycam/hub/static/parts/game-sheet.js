// A game's own sheet: its history and review for anybody, and its score for the organiser.

import { get } from "/static/parts/api.js";
import { h } from "/static/parts/dom.js";
import { icon } from "/static/parts/icons.js";
import { attempt, button, menu, sheet } from "/static/parts/sheet.js";
import { allGames, hasBegun, names, order, other, SEATS } from "../event.js";
import { gameCard, pending } from "./game.js";
import { scorePicker } from "./score.js";

/** @param {Model<"HubView">} hub @param {HubEvent} event */
export const openGame = (hub, event, id) =>
  attempt(async () => {
    const game = allGames(event).find((each) => each.id === id);
    const { history, predicted, forfeits } = await get(`/api/hub/games/${id}`, { event: event.id });
    const title = `${game.round.name}, table ${game.table}`;
    const facts = [
      game.review && h("a.button", { href: game.review }, icon("replay"), "Review the game"),
      history.length > 0 &&
        h(
          "ol.history",
          history.map(({ at, text }) => h("li", h("span.time", at), text)),
        ),
      predicted && !game.result && h("p.hint", `The club’s ratings predict ${predicted}.`),
    ];
    if (!hub.organiser) return sheet({ title, body: [gameCard(event, game), facts] });

    const rule = (fields) => order(event, { do: "rule-game", fixture: id, left: game.left, ...fields });
    const picker = scorePicker(event, game, game.result ?? pending(game));
    const act = (fields) => () => attempt(() => rule(fields));
    const more = () => {
      shown.close();
      menu(title, [
        ...SEATS.map((seat) => [
          "end",
          `Forfeited by ${names(event, game[seat])}: ${forfeits[seat]} to ${names(event, game[other(seat)])}`,
          act({ forfeit: seat }),
        ]),
        ["close", "Call it off: it counts for nobody", act({ called_off: true })],
        hasBegun(game) && ["undo", "Clear the result, and play it again", act({})],
        !hasBegun(game) && ["swap", "Move it to another table", () => move(event, game)],
      ]);
    };
    const shown = sheet({
      title,
      body: [difference(event, game, () => shown.close()), picker.element, facts],
      action: game.result ? "Correct the score" : "Save the score",
      submit: () => rule(picker.value()),
      extra: button([icon("more"), "Forfeit, call off or move"], more),
    });
  });

/**
 * Where a linked table has another score than the one that counts, one tap settles it.
 * @param {HubEvent} event
 * @param {HubGame} game
 */
export function difference(event, game, then = () => {}) {
  if (!game.result || !game.table_says) return null;
  const rule = (fields) => () =>
    attempt(() => order(event, { do: "rule-game", fixture: game.id, left: game.left, ...fields }).then(then));
  const [ours, theirs] = [game.result.text, game.table_says.text];
  const kept = ours === "called off" ? { called_off: true } : { score: ours };
  const sides = `${names(event, game.left)} v ${names(event, game.right)}`;
  return h(
    "p.alert.bad.due",
    h("span", `Table ${game.table} has ${theirs} for ${sides}, but here it is ${ours}.`),
    h("span.row", button(`Use ${theirs}`, rule({ score: theirs })), button(`Keep ${ours}`, rule(kept))),
  );
}

/** @param {HubEvent} event @param {HubGame} game */
function move(event, game) {
  const table = h("input", { type: "number", min: 1, max: event.plan.tables, value: game.table, required: true });
  sheet({
    title: "Move to another table",
    body: [h("label.field", "Table", table), h("p.hint", "A game that is on that table takes this one’s place.")],
    action: "Move",
    submit: () => order(event, { do: "move-game", fixture: game.id, table: Number(table.value) }),
  });
}
