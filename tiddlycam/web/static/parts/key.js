// A card's key arrives after the "#" of an address, which a browser sends to nobody. It is only ever sent over HTTPS.

import { h } from "./dom.js";
import { icon } from "./icons.js";
import { button, sheet, toast } from "./sheet.js";
import { recall, remember } from "./storage.js";
import { warningGuide } from "./warning.js";

/** Whether others on the network are unable to read what this page sends. */
export const isPrivate = location.protocol === "https:" || /^(localhost|127(\.\d+){3}|\[::1\])$/.test(location.hostname);

const plain = (key) => key.replace(/[^A-Za-z0-9]/g, "");

export const authorization = (key = recall("key", "")) => `Bearer ${(isPrivate && plain(key)) || "none"}`;

// What a key allows, from least to most.
const NOTHING = 0;
const WATCH = 1;
const CHANGE = 2;

/** What a key allows. Asking also earns the cookie that videos, downloads and the scoreboard's feed need. */
async function rightsOf(key) {
  /** @type {Site} */
  const site = await (await fetch("/api/site?cookie=true", { headers: { Authorization: authorization(key) } })).json();
  return site.may_change ? CHANGE : site.key_fits ? WATCH : NOTHING;
}

/**
 * Keeps a key from the address, and takes it out so that a shared link or a screenshot does not carry it.
 * Resolves with whether it did. Neither another table's card nor a watcher's replaces a better key.
 */
export async function adoptKey() {
  const [key, old] = [new URLSearchParams(location.hash.slice(1)).get("key"), recall("key", "")];
  if (key) history.replaceState(null, "", location.pathname + location.search);
  if (!isPrivate) {
    if (key || old) await goSecure(key || old);
    return false;
  }
  if (key && !old) remember("key", key); // so that it is not lost if the Wi-Fi drops now
  const had = old ? await rightsOf(old).catch(() => CHANGE) : NOTHING;
  if (!key) return false;
  const gives = await rightsOf(key).catch(() => (old ? NOTHING : WATCH));
  if (gives === NOTHING) toast(`That card is not this table’s.${had ? " The key that this phone had is kept." : ""}`, { bad: true });
  const better = gives > NOTHING && gives >= had;
  if (!better && gives) await rightsOf(old).catch(() => {}); // for its cookie
  remember("key", better ? key : old);
  return better;
}

export async function keepKey(key) {
  remember("key", key);
  await rightsOf(key);
}

/** Offers this page over HTTPS, with pictures of the warning that is about to come. Resolves if the offer is declined. */
export async function goSecure(key = "") {
  const { secure_port } = await (await fetch("/api/site")).json();
  const there = new URL(`https://${location.hostname}:${secure_port}${location.pathname}${location.search}`);
  there.hash = key ? `key=${key}` : location.hash;
  sheet({
    title: "Use the private connection",
    wide: true,
    body: [h("p", "It keeps the table’s key from others on this Wi-Fi."), warningGuide(location.hostname)],
    action: "Continue",
    submit() {
      remember("key", "");
      location.assign(there);
      return new Promise(() => {}); // the sheet stays until the page goes
    },
  });
  await new Promise((resolve) => document.body.lastElementChild.addEventListener("close", resolve));
}

export function askForKey() {
  if (!isPrivate) return goSecure();
  const typed = h("input", { placeholder: "XXXX-XXXX-XXXX-XXXX", autocomplete: "off", autocapitalize: "characters" });
  sheet({
    title: "Join in",
    body: [
      h("p", "Scan the card on the table, or type its key. A watcher’s code lets you look, but not change anything."),
      h("label.field", "Key", typed),
    ],
    action: "Unlock",
    async submit() {
      if ((await rightsOf(typed.value)) === NOTHING) throw new Error("That is not this table's key.");
      remember("key", typed.value);
      location.reload();
    },
  });
}

/** In place of a page that a visitor may not see. */
export const locked = () =>
  h(
    "div.empty",
    h("h1", "For the players"),
    h("p", "Anybody may see the score. For the rest, scan the card on the table."),
    button([icon("key"), "Type the key"], askForKey, { class: "primary" }),
  );
