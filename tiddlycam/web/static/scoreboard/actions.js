// What a player can say to the referee. `current` gives the board as it is when a button is pressed.

import { h } from "../parts/dom.js";
import { icon } from "../parts/icons.js";
import { asItLies, chooseColour, editMove } from "../parts/move-editor.js";
import { askForResult } from "../parts/result-form.js";
import { settingsForm, swapped, withChanges } from "../parts/settings-form.js";
import { button, confirm, menu, sheet, toast } from "../parts/sheet.js";
import { capital } from "../parts/winks.js";
import { editClock } from "./clock.js";
import { isPlaying } from "./reading.js";
import { send, sender, tap } from "./sending.js";

/** What the bar depends on, so that it is redrawn only when that changes. */
export function barState(board) {
  const { game, clock, settings, undo, redo } = board;
  return {
    playing: isPlaying(board),
    running: clock.since !== null,
    bell: !clock.rings && game?.round === null && !game.potted_out,
    swaps: Object.keys(settings.names).length > 0 && (board.cards.length > 0 || !board.blind),
    starts: board.blind || !game,
    undo,
    redo,
  };
}

export function actionBar(current) {
  const { playing, running, bell, swaps, starts, undo, redo } = barState(current());
  const key = (name, label, act) => button([icon(name), h("span", label)], () => act(current()));
  const reverse = (name, what, done) =>
    button([h("span", icon(name), capital(name)), h("small", what ?? "")], () => tap(current(), { do: name }, done), {
      class: "history",
      disabled: !what,
      "aria-label": capital(name),
      title: what && `${capital(name)} ${what}`,
    });
  const always = [
    (playing || undo) && reverse("undo", undo, (answer) => `Undone: ${answer.redo ?? undo}.`),
    redo && reverse("redo", redo, () => `Redone: ${redo}.`),
    key("more", "More", () => moreMenu(current)),
  ];
  if (!playing)
    return [
      !redo && key("edit", "Names", () => editSettings(current)),
      swaps && key("swap", "Swap", swapColours),
      starts && key("play", "Start", () => startGame(current)),
      always,
    ];
  return [
    key("pass", "Pass", (now) => tap(now, { do: "pass-shot" }, `${capital(now.game.turn)} passes.`)),
    bell
      ? key("bell", "Time!", (now) => tap(now, { do: "declare", line: "time" }))
      : key(running ? "pause" : "play", running ? "Stop clock" : "Start clock", (now) =>
          tap(now, { do: "set-clock", running: !running }),
        ),
    always,
  ];
}

function moreMenu(current) {
  const board = current();
  const { game, settings } = board;
  const playing = isPlaying(board);
  const shot = game?.moves.findLast((move) => move.kind === "shot");
  const last = !playing && board.cards.at(-1);
  const byOurBell = game && !playing && ["rounds", "time"].includes(game.standing.ended);
  const now = (act) => () => act(current);
  const hide = () => tap(current(), { do: "configure", settings: { ...current().settings, hide_score: !settings.hide_score } });
  menu("More", [
    shot && ["edit", "Correct the last shot", () => correctMove(current, shot)],
    playing && ["scoreboard", "Correct a wink", now(correctWink)],
    playing && ["umpire", "Umpire a pile by photograph", () => location.assign("/umpire")],
    playing && ["swap", "Change whose turn it is", now(changeTurn)],
    playing && game.nominating && ["players", "Nominate a colour", now(nominate)],
    shot && ["replay", "Foul: put the winks back", () => tap(current(), { do: "put-back" })],
    playing && !game.potted_out && ["clock", "Clock and rounds", now(editClock)],
    byOurBell && ["clock", "Time is not up: play on", () => tap(current(), { do: "play-on" }, "Tap Time! for the bell.")],
    last?.provisional && ["good", "Confirm the result", () => confirmResult(current(), last)],
    last && ["edit", "Correct the result", () => typeResult(current, last)],
    ["add", playing ? "Type the result, or concede" : "Type another game’s result", () => typeResult(current)],
    ["eye", settings.hide_score ? "Show the score" : "Hide the score", hide],
    ["players", "Names and rules", now(editSettings)],
    ["matches", "Review this match", () => location.assign(`/matches/${board.match}`)],
    playing ? ["end", "End the game", now(endGame)] : ["play", "Start a game", now(startGame)],
    (playing || last) && ["delete", "Discard this game as practice", () => discard(current, last || board)],
    ["add", "New match", now(newMatch)],
  ]);
}

export function correctMove(current, move) {
  const { table, position } = current();
  const say = sender(current, ({ game }) => game?.moves.find(({ slot }) => slot === move.slot)?.line ?? move.line);
  const save = (line) => say({ do: "change-move", slot: move.slot, line });
  editMove({ title: "What really happened?", move, table, position, save });
}

export function correctWink(current, wink = null) {
  const { table, position } = current();
  const move = { kind: "set", changes: wink ? [asItLies(wink, position)] : [] };
  editMove({ title: "Correct a wink", move, table, position, save: declarer(current), fixed: true });
}

/** For a squop, or anything else that one tap cannot say. */
export function enterShot(current) {
  const { table, position, game } = current();
  const move = { kind: "shot", changes: [], due: game.turn, nominating: game.nominating, nominated: game.nominated };
  const save = declarer(current, (board) => [board.number, board.game?.shots]);
  editMove({ title: `${capital(game.turn)}’s shot`, move, table, position, save });
}

export const confirmResult = (board, card) => tap(board, { do: "confirm-result", game: card.number }, "Confirmed.");

/** Of the game on this `card`; without one, of the game in progress, or else of a game that was not followed. */
export function typeResult(current, card = null) {
  const board = current();
  const playing = isPlaying(board);
  const about = card ?? (playing ? board : { terms: board.next_terms, lineup: board.next_lineup });
  const say = sender(current, ({ match, cards }) => [match, cards.map(({ result }) => result)]);
  askForResult(about, (line) => say({ do: "give-result", line, game: about.number }));
}

function declarer(current, about) {
  const say = sender(current, about);
  return (line) => say({ do: "declare", line });
}

function changeTurn(current) {
  const declare = declarer(current);
  chooseColour("Whose turn is it?", current().terms.colours, (colour) => declare(`turn ${colour}`));
}

function nominate(current) {
  const say = sender(current);
  chooseColour("Nominate a colour", current().game.nominees, (colour) => say({ do: "nominate", colour }));
}

function startGame(current) {
  const { rules, colours } = current().next_terms;
  const declare = declarer(current, isPlaying);
  chooseColour(rules === "family" ? "Who starts?" : "Who won the squidge-off?", colours, (colour) =>
    declare(`start ${colour}`),
  );
}

function swapColours(board) {
  const settings = swapped(board.settings, board.next_terms.colours);
  tap(board, { do: "configure", settings }, "Colours swapped for the next game.");
}

function editSettings(current) {
  const opened = current();
  const begun = isPlaying(opened) && opened.game.shots > 0;
  const replacing = opened.cards.length > 0 && {
    labels: { other: begun ? "Somebody else" : "New: begin a match", respelt: "A new spelling" },
    usual: "other",
  };
  const form = settingsForm(opened.settings, { live: true, seen: opened.set_out, replacing });
  async function submit() {
    const board = current();
    const settings = withChanges(board.settings, opened.settings, form.read());
    const { match } = await send(board, { do: "configure", settings, respelt: form.respelt() });
    if (match !== board.match) toast("New players, so this is a new match.");
  }
  const title = opened.cards.length && !isPlaying(opened) ? "Names and rules: next game" : "Names and rules";
  sheet({ title, body: form.element, action: "Save", submit });
}

function endGame(current) {
  const declare = declarer(current);
  confirm("End the game?", "It is scored as it stands. Undo brings it back.", "End the game", () => declare("end"));
}

function discard(current, { number }) {
  const say = sender(current, ({ match }) => match);
  const text = "It will count for nothing, in this match or in anybody’s figures. Undo brings it back.";
  confirm("Discard this game?", text, "Discard", () => say({ do: "discard-game", game: number }));
}

function newMatch(current) {
  const say = sender(current, ({ match }) => match);
  const text = "This match is kept under Matches, and the match score starts again from nothing.";
  confirm("Begin a new match?", text, "New match", () => say({ do: "new-match" }));
}
