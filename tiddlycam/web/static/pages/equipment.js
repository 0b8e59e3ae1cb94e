// The table's own speaker, and the report that helps the developers.

import { get, post, request } from "../parts/api.js";
import { fill, h } from "../parts/dom.js";
import { icon } from "../parts/icons.js";
import { attempt, button } from "../parts/sheet.js";

const KEEP_DOWNLOAD_MS = 60_000;

export const equipmentPanels = () => [speakerPanel(), reportPanel()];

/** A button that is disabled while its work goes on, and a line that says how it went. */
function errand(label, during, work) {
  const outcome = h("div.alerts", { role: "status" });
  const start = button(label, async () => {
    start.disabled = true;
    fill(outcome, h("p.alert", during));
    const shown = await work().then(
      (text) => h("p.alert", text),
      (error) => h("p.alert.bad", icon("warning"), error.message),
    );
    fill(outcome, shown);
    start.disabled = false;
  });
  return [h("div.menu", start), outcome];
}

function speakerPanel() {
  const onchange = () => attempt(() => post("/api/speaker", { do: "set-volume", volume: Number(slider.value) }));
  const slider = h("input", { type: "range", min: 0, max: 100, step: 5, onchange });
  async function test() {
    await post("/api/speaker", { do: "test-speaker" });
    return "Heard nothing? Turn up the volume, or plug in a USB speaker. A phone can speak too, from the scoreboard.";
  }
  const panel = h(
    "section.panel",
    { hidden: true },
    h("h2", "The table’s speaker"),
    h("label.field", "Volume", slider),
    errand([icon("sound"), "Test the speaker"], "Speaking…", test),
  );
  attempt(async () => {
    const { volume } = await get("/api/speaker");
    [slider.value, panel.hidden] = [volume, volume === null];
  });
  return panel;
}

function reportPanel() {
  async function save() {
    const response = await request("POST", "/api/setup-report");
    const href = URL.createObjectURL(await response.blob());
    h("a", { href, download: "tiddlycam-report.zip" }).click();
    setTimeout(() => URL.revokeObjectURL(href), KEEP_DOWNLOAD_MS);
    const framed = response.headers.get("Frames") !== "0";
    const without = " It has no pictures, as the mat was not seen. If the camera works, drag the corners and try again.";
    return `Saved in your downloads as tiddlycam-report.zip.${framed ? "" : without}`;
  }
  return h(
    "section.panel",
    h("h2", "Something not right?"),
    h(
      "p.hint",
      "A report for TiddlyCam’s developers has versions, camera settings, timings and three seconds of the mat, ",
      "with everything else blanked. It is saved here, and sent nowhere.",
    ),
    errand([icon("download"), "Save a report"], "Keep clear of the mat for a few seconds…", save),
  );
}
