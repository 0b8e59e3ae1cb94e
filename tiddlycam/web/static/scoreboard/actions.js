// What a player can say to the referee. `current` gives the board as it is when a button is pressed.

import { photographButton, sendPhotograph } from "../count/photograph.js";
import { h } from "../parts/dom.js";
import { icon } from "../parts/icons.js";
import { asItLies, chooseColour, editMove } from "../parts/move-editor.js";
import { askForResult } from "../parts/result-form.js";
import { settingsForm, swapped, withChanges } from "../parts/settings-form.js";
import { button, confirm, menu, sheet, toast } from "../parts/sheet.js";
import { capital, playerOf } from "../parts/winks.js";
import { editClock } from "./clock.js";
import { isFamily, isPlaying } from "./reading.js";
import { send, sender, tap } from "./sending.js";

/**
 * What the bar depends on, so that it is redrawn only when that changes.
 * @param {Board} board
 */
export function barState(board) {
  const { game, clock, undo, redo } = board;
  return {
    playing: isPlaying(board),
    family: isFamily(board),
    timed: clock.limit !== null,
    running: clock.since !== null,
    bell: !clock.rings && game?.round === null && !game.potted_out,
    undo,
    redo,
  };
}

/**
 * There are always five buttons, each in its own place, so that none slides under a finger.
 * @param {() => Board} current
 */
export function actionBar(current, open) {
  const { playing, family, timed, running, bell, undo, redo } = barState(current());
  const key = (name, label, act) => button([icon(name), h("span", label)], () => act(current()));
  const reverse = (name, what, done) =>
    button([h("span", icon(name), capital(name)), h("small", what ?? "")], () => tap(current(), { do: name }, done), {
      class: `history ${name}`,
      disabled: !what,
      "aria-label": capital(name),
      title: what && `${capital(name)} ${what}`,
    });
  const always = [
    reverse("undo", undo, (answer) => `Undone: ${answer.redo ?? undo}.`),
    reverse("redo", redo, () => `Redone: ${redo}.`),
    key("more", "More", () => moreMenu(current, open)),
  ];
  if (!playing)
    return [key("edit", "Names", () => editSettings(current)), key("play", "Start", () => startGame(current)), always];
  const passed = ({ game, lineup }) => `${family ? playerOf(lineup, game.turn) : capital(game.turn)} passes.`;
  const clockKey = bell
    ? key("bell", "Time!", (now) => tap(now, { do: "declare", line: "time" }))
    : key(running ? "pause" : "play", running ? "Stop clock" : "Start clock", (now) =>
        tap(now, { do: "set-clock", running: !running }),
      );
  return [
    key("pass", family ? "Skip go" : "Pass", (now) => tap(now, { do: "pass-shot" }, passed(now))),
    family && !timed && !bell ? key("doubt", "How to play", () => location.assign("/how-to-play")) : clockKey,
    always,
  ];
}

/** @param {() => Board} current */
function moreMenu(current, open) {
  const board = current();
  const { game, settings } = board;
  const [playing, club] = [isPlaying(board), !isFamily(board)];
  const shot = game?.moves.findLast((move) => move.kind === "shot");
  const last = !playing && board.cards.at(-1);
  const byOurBell = game && !playing && ["rounds", "time"].includes(game.standing.ended);
  const timed = playing && !game.potted_out && (club || board.clock.limit !== null);
  const now = (act) => () => act(current);
  const hide = () => tap(current(), { do: "configure", settings: { ...current().settings, hide_score: !settings.hide_score } });
  const photograph = () => countByPhotograph(current, open.count);
  menu("More", [
    board.count && ["good", playing ? "The count of the last game" : "The count", () => open.count()],
    shot && ["edit", "Correct the last shot", () => correctMove(current, shot)],
    playing && ["scoreboard", "Correct a wink", now(correctWink)],
    game && club && ["umpire", "Umpire a pile by photograph", () => location.assign("/umpire")],
    board.blind && club && ["camera", playing ? "End, and count from a photograph" : "Count another game from a photograph", photograph],
    playing && ["swap", "Change whose turn it is", now(changeTurn)],
    playing && game.nominating && ["players", "Nominate a colour", now(nominate)],
    shot && club && ["replay", "Foul: put the winks back", () => tap(current(), { do: "put-back" })],
    timed && ["clock", club ? "Clock and rounds" : "Clock", now(editClock)],
    byOurBell && ["clock", "Time is not up: play on", () => tap(current(), { do: "play-on" }, "Tap Time! for the bell.")],
    last && ["edit", club ? "Correct the result" : "Change who won", () => typeResult(current, last)],
    club && ["add", playing ? "Type the result, or concede" : "Type another game’s result", () => typeResult(current)],
    (club || settings.hide_score) && ["eye", settings.hide_score ? "Show the score" : "Hide the score", hide],
    ["players", "Names and rules", now(editSettings)],
    !playing && ["players", "Family game", open.family],
    ["matches", club ? "Review this match" : "Look back at the game", () => location.assign(`/matches/${board.match}`)],
    playing && ["end", "End the game", now(endGame)],
    (playing || last) && ["delete", club ? "Discard this game as practice" : "Forget this game", () => discard(current, last || board)],
    club && ["share", "Score strip for a stream", streamStrip],
    ["add", club ? "New match" : "Start the score again", now(newMatch)],
  ]);
}

/** @param {() => Board} current */
function countByPhotograph(current, openCount) {
  const take = (file, progress) =>
    shown.attempt(async () => {
      const { match, head } = current();
      openCount(await sendPhotograph({ match, head }, file, progress));
    });
  const shown = sheet({ title: "Count from a photograph", body: photographButton("Take the photograph", take) });
}

function streamStrip() {
  const address = h("input", { value: `http://${location.host}/strip`, readonly: true, onfocus: () => address.select() });
  const how = "In OBS, add a Browser source with this address, as wide as the stream. Its background is clear.";
  sheet({ title: "Score strip for a stream", body: [h("p", how), h("label.field", "Address", address)] });
}

/** @param {() => Board} current */
export function correctMove(current, move) {
  const { table, position } = current();
  const say = sender(current, ({ game }) => game?.moves.find(({ slot }) => slot === move.slot)?.line ?? move.line);
  const save = (line) => say({ do: "change-move", slot: move.slot, line });
  editMove({ title: "What really happened?", move, table, position, save });
}

/** @param {() => Board} current */
export function correctWink(current, wink = null) {
  const { table, position } = current();
  const move = { kind: "set", changes: wink ? [asItLies(wink, position)] : [] };
  editMove({ title: "Correct a wink", move, table, position, save: declarer(current), fixed: true });
}

/** @param {Board} board */
export const agreeResult = (board, card) =>
  tap(board, { do: "confirm-result", game: card.number, result: card.result.text }, "Agreed.");

/**
 * Of the game on this `card`; without one, of the game in progress, or else of a game that was not followed.
 * @param {() => Board} current
 */
function typeResult(current, card = null) {
  const board = current();
  const playing = isPlaying(board);
  const about = card ?? (playing ? board : { terms: board.next_terms, lineup: board.next_lineup });
  const say = sender(current, ({ match, cards }) => [match, cards.map(({ result }) => result)]);
  askForResult(about, (line) => say({ do: "give-result", line, game: about.number }));
}

/** @param {() => Board} current */
function declarer(current, about = undefined) {
  const say = sender(current, about);
  return (line) => say({ do: "declare", line });
}

/** @param {() => Board} current */
function changeTurn(current) {
  const declare = declarer(current);
  const { terms, lineup } = current();
  chooseColour("Whose turn is it?", terms.colours, (colour) => declare(`turn ${colour}`), terms.rules === "family" ? lineup : {});
}

/** @param {() => Board} current */
function nominate(current) {
  const say = sender(current);
  chooseColour("Nominate a colour", current().game.nominees, (colour) => say({ do: "nominate", colour }));
}

/** @param {() => Board} current */
function startGame(current) {
  const { rules, colours } = current().next_terms;
  const declare = declarer(current, isPlaying);
  const title = rules === "family" ? "Who starts?" : "Who won the squidge-off?";
  chooseColour(title, colours, (colour) => declare(`start ${colour}`), current().next_lineup);
}

/** @param {Board} board */
export function swapColours(board) {
  const settings = swapped(board.settings, board.next_terms.colours);
  tap(board, { do: "configure", settings }, "Colours swapped for the next game.");
}

/** @param {() => Board} current */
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

/** @param {() => Board} current */
function endGame(current) {
  const declare = declarer(current);
  confirm("End the game?", "It is scored as it stands. Undo brings it back.", "End the game", () => declare("end"));
}

/** @param {() => Board} current */
function discard(current, { number }) {
  const say = sender(current, ({ match }) => match);
  const text = "It will count for nothing, in this match or in anybody’s figures. Undo brings it back.";
  confirm("Discard this game?", text, "Discard", () => say({ do: "discard-game", game: number }));
}

/** @param {() => Board} current */
function newMatch(current) {
  const say = sender(current, ({ match }) => match);
  const text = "This match is kept under Matches, and the match score starts again from nothing.";
  confirm("Begin a new match?", text, "New match", () => say({ do: "new-match" }));
}
