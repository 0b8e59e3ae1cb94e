// Offers to find a match's recordings when they are no longer where they were.

import { address, get, upload } from "./api.js";
import { fill, h } from "./dom.js";
import { icon } from "./icons.js";
import { askForKey } from "./key.js";
import { attempt, button } from "./sheet.js";

/**
 * The element stays hidden unless a recording is missing.
 * @param {Site} site
 */
export function movedVideo(match, site) {
  const element = h("div.stack", { hidden: true });
  const chooser = h("input", { type: "file", multiple: true, hidden: true, "aria-label": "The match’s video" });
  const bar = h("progress", { hidden: true });

  function draw({ missing }) {
    element.hidden = !missing.length;
    const which = missing.filter((name) => !/^(recording-)?\d+(\.|$)/.test(name)).join(", ");
    const text = `This match’s video${which && `, ${which},`} has moved or is not on this computer. Tap to find it`;
    const find = site.may_change ? () => chooser.click() : askForKey;
    fill(element, button([icon("warning"), text], find, { class: "alert" }), bar, chooser);
  }

  async function send() {
    const files = [...chooser.files].sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
    chooser.value = "";
    for (const file of files)
      await upload(address(`/api/matches/${match}/video`, { name: file.name }), file, (share) => (bar.value = share));
    location.reload();
  }

  chooser.onchange = async () => {
    bar.hidden = false;
    await attempt(send);
    bar.hidden = true;
  };
  get(`/api/matches/${match}/video`).then(draw, () => {});
  return element;
}
