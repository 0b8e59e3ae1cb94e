// In place of a page that only the organiser may see.

import { fill, h } from "/static/parts/dom.js";
import { authorization } from "/static/parts/key.js";
import { attempt } from "/static/parts/sheet.js";
import { remember } from "/static/parts/storage.js";

export function show(root) {
  const typed = h("input", {
    placeholder: "XXXX-XXXX-XXXX-XXXX",
    "aria-label": "Key",
    autocomplete: "off",
    required: true,
  });
  const unlock = async () => {
    const answer = await fetch("/api/hub", { headers: { Authorization: authorization(typed.value) } });
    if (!(await answer.json()).organiser) throw new Error("That is not this hub’s key.");
    remember("key", typed.value);
    location.reload();
  };
  fill(
    root,
    h(
      "div.empty",
      h("h1", "For the organiser"),
      h("p", "Open the address that the hub printed when it started, or type the key at the end of it."),
      h(
        "form.with-button",
        { onsubmit: (event) => (event.preventDefault(), attempt(unlock)) },
        typed,
        h("button.primary", "Unlock"),
      ),
    ),
  );
}
