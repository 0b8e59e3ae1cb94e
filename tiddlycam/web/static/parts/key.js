// The card's key arrives after the "#" of an address, which a browser sends to nobody.

import { h } from "./dom.js";
import { sheet, toast } from "./sheet.js";
import { recall, remember } from "./storage.js";

const plain = (key) => key.replace(/[^A-Za-z0-9]/g, "");

export const authorization = (key = recall("key", "")) => `Bearer ${plain(key) || "none"}`;

const unlocks = async (key) =>
  (await (await fetch("/api/site", { headers: { Authorization: authorization(key) } })).json()).may_change;

/**
 * Keeps a key from the address, and takes it out so that a shared link or a screenshot does not carry it.
 * Resolves with whether it did. Another table's card never replaces a key that this browser has.
 */
export async function adoptKey() {
  const key = new URLSearchParams(location.hash.slice(1)).get("key");
  if (!key) return false;
  history.replaceState(null, "", location.pathname + location.search);
  const old = recall("key", "");
  if (!old) remember("key", key);
  const good = await unlocks(key).catch(() => !old);
  if (good) remember("key", key);
  else toast(`That card is not this table’s.${old ? " The key that this phone had is kept." : ""}`, { bad: true });
  if (!good && !old) remember("key", "");
  return good;
}

export function askForKey() {
  const typed = h("input", { placeholder: "XXXX-XXXX-XXXX-XXXX", autocomplete: "off", autocapitalize: "characters" });
  sheet({
    title: "Join in",
    body: [
      h("p", "Anyone may watch. To change anything, scan the card on the table, or type its key."),
      h("label.field", "Key", typed),
    ],
    action: "Unlock",
    async submit() {
      if (!(await unlocks(typed.value))) throw new Error("That is not this table's key.");
      remember("key", typed.value);
      location.reload();
    },
  });
}
