// What packages, files and functions cost. A click on one goes a level down.
import { Browser } from "./parts/browser.js";
import { createChoice, textOf } from "./parts/controls.js";
import { spellFilter, termsFrom } from "./parts/filter.js";
import { hasTable, tableLead } from "./parts/leads.js";

/** @import { Source, TableInfo } from "../api.js" */
/** @import { Patch, Row } from "./parts/leads.js" */

export const id = "attribution";
export const title = "Attribution";
/** @param {Source} source */
export const available = (source) => hasTable(source, "attribution");

/** @type {Record<string, string[]>} The columns that name a row at each level. */
const LEVELS = {
  package: ["scope", "module"],
  file: ["scope", "module", "file"],
  function: ["scope", "module", "file", "function"],
};

/**
 * @param {string} level
 * @param {Row} row
 * @param {string} column
 * @returns {Patch | null}
 */
function leadOf(level, row, column) {
  const terms = termsFrom(row, LEVELS[level]);
  if (row.scope === "unattributed" || column !== terms.at(-1)?.column) return null;
  if (level === "function") return tableLead("references", terms);
  const attribution_by = level === "package" ? "file" : "function";
  return { attribution_by, attribution_where: spellFilter(terms) };
}

/**
 * @param {HTMLElement} element
 * @param {import("../app.js").Context} context
 */
export function mount(element, context) {
  const info = /** @type {TableInfo} */ (context.source.tables.find(({ name }) => name === id));
  const browser = new Browser(element, context, id, "scope=project  self_percent>1");
  const levels = createChoice("By", (by) => ({ attribution_by: by, attribution_where: null }));
  const { measure, details } = browser.controls;
  browser.sheet.setControls(levels.element, measure, browser.filter, details);
  context.follow(browser.keys, () => {
    const names = Object.keys(LEVELS);
    const by = names.find((name) => name === textOf("attribution_by")) ?? names[0];
    levels.show(
      names.map((name) => [name]),
      by,
    );
    return browser.show(info, {
      params: { by },
      leading: ["self", "self_percent", "aggregated", "function", "file", "module", "scope"],
      lead: (row, column) => leadOf(by, row, column),
    });
  });
}
