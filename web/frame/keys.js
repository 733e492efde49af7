// The keys that work everywhere, and the sheet that lists every key.
import { byId, el, fill, isTyping } from "../dom.js";

/** @typedef {{title: string, keys?: import("../app.js").Keys}} Part */

/** @type {Part} */
const FRAME = {
  title: "Everywhere",
  keys: [
    ["1…9", "show that panel"],
    ["Tab", "go to the next control"],
    ["← →", "on the tabs: change the panel"],
    ["↑ ↓", "on the divider: move it"],
    ["Alt+←", "back to the view before"],
    ["T", "switch between light and dark"],
    ["?", "show these keys"],
  ],
};

/** @param {Part} part */
function group({ title, keys }) {
  const lines = keys?.flatMap(([names, action]) => [
    el("dt", {}, ...names.split(" ").map((name) => [el("kbd", {}, name), " "])),
    el("dd", {}, action),
  ]);
  return lines && el("section", {}, el("h2", {}, title), el("dl", {}, lines));
}

/** @param {string} key */
function buttonOf(key) {
  if (/^[1-9]$/.test(key)) return byId("tabs").querySelectorAll("button")[Number(key) - 1];
  return { "?": byId("show-help"), t: byId("theme") }[key.toLowerCase()];
}

/** @param {Part[]} parts */
export function mountKeys(parts) {
  const sheet = /** @type {HTMLDialogElement} */ (byId("help"));
  const groups = el("div", { class: "groups" }, [...parts, FRAME].map(group));
  fill(sheet, el("form", { method: "dialog" }, groups, el("button", {}, "Close")));
  sheet.onclick = (event) => event.target === sheet && sheet.close();
  byId("show-help").onclick = () => sheet.showModal();
  addEventListener("keydown", (event) => {
    if (!event.defaultPrevented && !isTyping(event)) buttonOf(event.key)?.click();
  });
}
