// Every table that the input has.
import { api } from "../api.js";
import { el, fill } from "../dom.js";
import { Browser } from "./parts/browser.js";
import { createChoice, textOf } from "./parts/controls.js";
import { spellFilter, termsFrom } from "./parts/filter.js";
import { gridKeys } from "./parts/grid.js";
import { hasTable, occurrenceLead, tableLead } from "./parts/leads.js";
import { note } from "./parts/sheet.js";

/** @import { Source } from "../api.js" */
/** @import { Context, Keys } from "../app.js" */
/** @import { Patch, Row } from "./parts/leads.js" */

export const id = "tables";
export const title = "Tables";
export const available = () => true;
/** @type {Keys} */
export const keys = [["/", "in a panel: go to its filter or search"], ...gridKeys];

/** The first of these that the input has is shown until another is chosen. */
const FIRST_CHOICES = ["threads", "span-latency", "top", "event-counts", "info"];

/**
 * @param {Source} source
 * @param {string} table
 * @param {Row} row
 * @param {string} column
 * @returns {Patch | null}
 */
function leadOf(source, table, row, column) {
  if (table === "event-counts" && column === "count") {
    const events_where = spellFilter(termsFrom(row, ["name", "cpu", "tid"]));
    return { panel: "events", events_where };
  }
  if (table === "top" && column === "function" && source.has_stacks)
    return { panel: "flame", flame_search: row.function, flame_zoom: null };
  const counted = table === "threads" ? "cpu_ns" : "count";
  return column === counted && row[column] ? occurrenceLead(source, table, row) : null;
}

/**
 * Any profile may have ratios, and only its samples tell whether it does.
 * @param {Source} source
 */
async function hasRatios(source) {
  if (!hasTable(source, "ratios")) return false;
  return api.get("table", { name: "ratios", limit: 1 }).then(Boolean, () => false);
}

/**
 * @param {HTMLElement} element
 * @param {Context} context
 */
export function mount(element, context) {
  const { source, state } = context;
  const browser = new Browser(element, context, "table", "name=read  count>100");
  const tables = createChoice("Table", (name) => tableLead(name));
  const groupings = createChoice("By", (by) => ({ table_by: by || null, table_sort: null }));
  const doc = el("span", { class: "doc muted" });
  const { measure, details } = browser.controls;
  browser.sheet.setControls(
    tables.element,
    groupings.element,
    measure,
    browser.filter,
    details,
    doc,
  );

  const find = (/** @type {string} */ name) => source.tables.find((table) => table.name === name);
  const chosen = () => textOf("table") || (FIRST_CHOICES.find(find) ?? source.tables[0].name);
  let listed = source.tables.map(({ name }) => name).filter((name) => name !== "ratios");
  function showList() {
    const options = [...new Set([...listed, chosen()])].map((name) => [name]);
    tables.show(options, chosen());
  }
  hasRatios(source).then((has) => {
    if (has) listed = source.tables.map(({ name }) => name);
    showList();
  });

  function show() {
    const name = chosen();
    // The server says why there is no such table.
    const info = find(name) ?? { name, doc: "", order: null, is_of_samples: false, groupings: [] };
    showList();
    groupings.show([["", "default"], ...info.groupings.map((by) => [by])], textOf("table_by"));
    fill(doc, (doc.title = info.doc));
    const { why } = state.get();
    const isPath = name === "critical-path";
    if (isPath && !why)
      return browser.sheet.show(async () => {
        browser.sheet.setStatus();
        return note("First choose a wait or a span, on the timeline or in the panel Why.");
      });
    return browser.show(info, {
      params: isPath && why ? { tid: why.tid, begin: why.start, end: why.end } : {},
      lead: (row, column) => leadOf(source, name, row, column),
      explains: !["interrupt-log", "block-log", "sched-slices", "readings"].includes(name),
    });
  }
  context.follow(["table", ...browser.keys], show);
  context.follow(["why"], () => textOf("table") === "critical-path" && show());
}
