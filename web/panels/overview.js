// What `tracemill report` says.
import { isAbort, latestOnly, recordsOf } from "../api.js";
import { el, errorBox, fill } from "../dom.js";

export const id = "overview";
export const title = "Overview";
export const available = () => true;

/**
 * @param {HTMLElement} element
 * @param {import("../app.js").Context} context
 */
export function mount(element, { api, follow }) {
  const renew = latestOnly();
  follow(["range"], async ({ range }) => {
    const params = { name: "overview", begin: range?.[0], end: range?.[1] };
    try {
      const findings = recordsOf(await api.get("table", params, { signal: renew() }));
      const lines = findings.map((it) => el("div", {}, el("dt", {}, it.topic), el("dd", {}, it.finding)));
      fill(element, el("dl", { class: "findings" }, lines));
    } catch (error) {
      if (!isAbort(error)) fill(element, errorBox(error));
    }
  });
}
