// Colours and sides. A colour is never shown without its initial or its name.

import { h } from "./dom.js";

export const COLOURS = ["blue", "green", "red", "yellow"];
export const SIDES = { "blue-red": ["blue", "red"], "green-yellow": ["green", "yellow"] };

export const capital = (text) => text[0].toUpperCase() + text.slice(1);
export const initial = (colour) => colour[0].toUpperCase();
export const colourOf = (wink) => COLOURS.find((colour) => initial(colour) === wink[0]);
export const sideOf = (colour) => Object.keys(SIDES).find((side) => SIDES[side].includes(colour));
const numberOf = (wink) => Number(wink.slice(1));
export const winksOf = (colour, count) => Array.from({ length: count }, (_, n) => initial(colour) + (n + 1));
export const teamOf = (lineup, side) => namesOf(lineup, SIDES[side]);
export const namesOf = (lineup, colours) => [...new Set(colours.map((colour) => lineup[colour]).filter(Boolean))].join(" & ");
/** @param {Model<"PositionView">} position */
export const countOf = (position, colour) => position.counts[colour] ?? 0;

/** Who plays a colour, or the colour itself where a lineup has only "Blue and red". */
export function playerOf(lineup, colour) {
  const name = lineup[colour];
  return !name || name.toLowerCase().split(" and ").includes(colour) ? capital(colour) : name;
}

export function radiusOf(wink, set) {
  return (numberOf(wink) <= (set.large_of?.[colourOf(wink)] ?? set.large) ? set.large_mm : set.small_mm) / 2;
}

export const chip = (colour, label = initial(colour)) =>
  h("span.chip", { "data-colour": colour, title: capital(colour) }, label);

export const sideChips = (side) =>
  h(
    "span.chips",
    SIDES[side].map((colour) => chip(colour)),
  );

/** A name cannot turn the text around it right to left. */
export const named = (name) => h("bdi", name);

export function minutes(seconds) {
  const whole = Math.max(Math.ceil(seconds - 1e-6), 0);
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}

/** Seconds, or null if nothing was typed. */
export function readMinutes(typed) {
  if (!typed.trim()) return null;
  const found = typed.trim().match(/^(\d{1,4})(?:[:.,]([0-5]\d))?$/);
  if (!found) throw new Error("Give the time in minutes, or minutes and seconds, such as 22:30.");
  return Number(found[1]) * 60 + Number(found[2] ?? 0);
}

export const counted = (count, thing, things = `${thing}s`) => `${count} ${count === 1 ? thing : things}`;

/** The day as it was at the table, whatever this phone's time zone. */
export const dayText = (began) =>
  new Date(`${began.slice(0, 10)}T12:00`).toLocaleDateString("en-GB", {
    weekday: "short",
    day: "numeric",
    month: "long",
    year: "numeric",
  });
