// Warnings, such as of lost events, and the errors that no part shows in a place of its own.
import { api, isAbort } from "../api.js";
import { byId, el, errorBox, fill } from "../dom.js";

const MAX_WARNINGS = 100;

/** @param {() => unknown} onclick */
const dismissButton = (onclick) => el("button", { class: "quiet", onclick }, "Dismiss");

/** @param {unknown} error */
function showError(error) {
  const box = errorBox(error);
  box.append(dismissButton(() => box.remove()));
  fill(byId("errors"), box);
}

/** The bar opens by itself only once. After that, the count in the header shows what is new. */
function mountWarnings() {
  const [bar, count, list] = [byId("warnings"), byId("warning-count"), el("ul")];
  /** @type {Set<string>} */
  const warnings = new Set();
  /** @param {boolean} isOpen */
  const open = (isOpen) => {
    bar.hidden = !isOpen;
    count.setAttribute("aria-expanded", String(isOpen));
  };
  fill(bar, list, dismissButton(() => open(false)));
  count.onclick = () => open(bar.hidden);
  api.events.addEventListener("warnings", (event) => {
    if (!warnings.size) open(true);
    for (const warning of /** @type {CustomEvent<string[]>} */ (event).detail) {
      if (warnings.has(warning) || warnings.size === MAX_WARNINGS) continue;
      warnings.add(warning);
      list.append(el("li", {}, warning));
    }
    fill(count, `${warnings.size} warning${warnings.size === 1 ? "" : "s"}`);
    count.hidden = false;
  });
}

export function mountNotices() {
  mountWarnings();
  addEventListener("error", (event) => event.error && showError(event.error));
  addEventListener("unhandledrejection", (event) => {
    if (isAbort(event.reason)) event.preventDefault();
    else showError(event.reason);
  });
}
