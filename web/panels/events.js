// The events, in order of time, with their fields.
import { el } from "../dom.js";
import { Browser } from "./parts/browser.js";
import { textOf } from "./parts/controls.js";
import { conditionOf, parseFilter } from "./parts/filter.js";

/** @import { Context } from "../app.js" */

export const id = "events";
export const title = "Events";
/** @param {import("../api.js").Source} source */
export const available = (source) => source.has_events;

/** Sets the names of fields apart from their values. @param {string} text */
function drawFields(text) {
  const pieces = text.split(/("(?:[^"\\]|\\.)*"|(?<![\w.])[\w.]+=)/);
  const isName = (/** @type {number} */ i) => i % 2 && pieces[i].endsWith("=");
  const marked = pieces.map((piece, i) =>
    isName(i) ? el("span", { class: "muted" }, piece) : piece,
  );
  return el("span", { class: "fields" }, marked);
}

/** A glob on the name goes as --name does, which spares the decoding of other events. */
function filterParams() {
  const terms = parseFilter(textOf("events_where"));
  const name = terms.find(({ column, op }) => column === "name" && op === "~");
  return { event: name?.value, where: terms.filter((term) => term !== name).map(conditionOf) };
}

/**
 * @param {HTMLElement} element
 * @param {Context} context
 */
export function mount(element, context) {
  const browser = new Browser(element, context, "events", "sched_switch  cpu=0  next_tid=1");
  const info = { name: "events", doc: "", order: null, is_of_samples: false, groupings: [] };
  browser.sheet.setControls(browser.filter);
  context.follow(browser.keys, () =>
    browser.show(info, {
      params: filterParams(),
      isInOrder: true,
      shows: () => true,
      draw: (_, column, text) => (column.name === "fields" ? drawFields(text) : null),
    }),
  );
}
