// Browsing a table of the server's: its filter, grouping, order and pages.
import { recordsOf } from "../../api.js";
import { el, fill } from "../../dom.js";
import { state } from "../../state.js";
import { createMeasureChoice, createToggle, fingerprint, rangeParams, textOf } from "./controls.js";
import { completeFilter, conditionOf, parseFilter } from "./filter.js";
import { createGrid, isWorthShowing } from "./grid.js";
import { bucketsOf, histogramBars, parseHistogram, sparkline } from "./histogram.js";
import { occurrenceLead } from "./leads.js";
import { pageOf } from "./pages.js";
import { claimSlash, note, Sheet } from "./sheet.js";

/** @import { Params, Table, TableInfo } from "../../api.js" */
/** @import { Context } from "../../app.js" */
/** @import { Options } from "./grid.js" */
/** @import { Row } from "./leads.js" */

/** The terminal has no room for these, and the page has. */
const USEFUL_DETAILS = ["self_percent", "key"];

export class Browser {
  #source;
  #prefix;
  #measure = createMeasureChoice();
  #measureSlot = el("span", {}, this.#measure.element);
  /** @type {string[]} Those that were last shown. */
  #columns = ["name"];
  /** Shows the histogram that the state asks for. */
  #showHistogram = () => {};
  sheet;
  filter;
  /** For the end of the bar. */
  controls;

  /**
   * @param {HTMLElement} element
   * @param {Context} context
   * @param {string} prefix Of its keys in the state.
   * @param {string} example Of a filter.
   */
  constructor(element, context, prefix, example) {
    this.#source = context.source;
    this.#prefix = prefix;
    this.sheet = new Sheet(element, context);
    this.filter = el("input", {
      ...{ type: "search", class: "filter", spellcheck: "false", "aria-label": "Filter" },
      placeholder: `Filter, such as ${example}`,
      title: "A word, or conditions with = != < <= > >= and ~ for a glob. Enter applies them",
    });
    this.filter.addEventListener("keydown", ({ key }) => key === "Enter" && this.#applyFilter());
    this.filter.addEventListener("input", () => this.filter.value || this.#applyFilter());
    const details = createToggle("All columns", `${prefix}_all`, "Show details and empty columns");
    this.controls = { measure: this.#measureSlot, details };
    claimSlash(element, context, this.filter);
    context.follow([`${prefix}_where`], () => (this.filter.value = textOf(`${prefix}_where`)));
    context.follow([`${prefix}_row`], () => this.#showHistogram());
  }

  /** Those of the state on which the rows depend. */
  get keys() {
    const own = ["by", "where", "sort", "page", "all"].map((key) => `${this.#prefix}_${key}`);
    return ["range", "measure", ...own];
  }

  #applyFilter() {
    this.filter.value = completeFilter(this.filter.value, this.#columns);
    state.update({ [`${this.#prefix}_where`]: this.filter.value || null });
  }

  /**
   * @param {TableInfo} info
   * @param {Options & {params?: Params, isInOrder?: boolean}} options `params` override the usual.
   */
  show(info, { params, isInOrder, ...options }) {
    const own = (/** @type {string} */ key) => textOf(`${this.#prefix}_${key}`);
    const page = pageOf(`${this.#prefix}_page`, {
      ...{ name: info.name, by: own("by"), sort: own("sort"), ...rangeParams() },
      measure: info.is_of_samples && textOf("measure"),
      where: parseFilter(own("where")).map(conditionOf),
      ...params,
    });
    const sort = { key: `${this.#prefix}_sort`, order: own("sort") || (info.order ?? "") };
    this.#measureSlot.hidden = !info.is_of_samples;
    return this.sheet.show(async (get) => {
      if (info.is_of_samples) await this.#measure.load(get);
      /** @type {Table} */
      const table = await get("table", page.params);
      this.#columns = table.columns.map(({ name }) => name);
      this.sheet.setStatus(page.controls(table));
      const showsAll = Boolean(state.get()[`${this.#prefix}_all`]);
      const wanted = [...USEFUL_DETAILS, own("sort").split(":")[0]];
      const isWorth = isWorthShowing(table, wanted);
      return this.#layOut(info.name, table, {
        shows: (column) => showsAll || isWorth(column),
        sort: isInOrder ? undefined : sort,
        ...options,
      });
    });
  }

  /**
   * @param {string} name
   * @param {Table} table
   * @param {Options} options
   */
  #layOut(name, table, options) {
    const histogram = table.columns.find(({ kind }) => kind === "histogram");
    const rows = recordsOf(table);
    const counts = rows.map((row) => parseHistogram((histogram && row[histogram.name]) ?? ""));
    const buckets = bucketsOf(counts);
    /** @type {Options["draw"]} */
    const draw = (row, column, text) => {
      if (column.kind !== "histogram") return options.draw?.(row, column, text);
      const label = `Show the histogram of ${labelOf(table, row)}`;
      const chart = sparkline(parseHistogram(text), buckets);
      return el("button", { class: "spark", "aria-label": label }, chart);
    };
    const grid = createGrid(this.#source, table, { ...options, draw });
    const narrowed = textOf(`${this.#prefix}_where`) ? "meets the filter" : "is here";
    const none = `No row ${narrowed}${state.get().range ? " in the selected range" : ""}.`;
    const main = el("div", { class: "scroller" }, grid, !rows.length && note(none));
    this.#showHistogram = () => {};
    if (!buckets.length) return main;

    const aside = el("aside", { "aria-label": "Histogram" });
    const lines = [...grid.tBodies[0].rows];
    const key = `${this.#prefix}_row`;
    lines.forEach((line, i) => {
      line.onclick = ({ target }) => {
        if (target instanceof Element && target.closest("a")) return;
        state.update({ [key]: markOf(table, rows[i]) }, { replace: true });
      };
    });
    this.#showHistogram = () => {
      const at = Math.max(
        0,
        rows.findIndex((row) => markOf(table, row) === textOf(key)),
      );
      lines.forEach((line, i) => line.classList.toggle("chosen", i === at));
      const bars = histogramBars(counts[at], (bucket) =>
        occurrenceLead(this.#source, name, rows[at], bucket),
      );
      const none = !counts[at].size && note("It has no whole duration.");
      fill(aside, el("h3", {}, labelOf(table, rows[at])), none || bars);
    };
    this.#showHistogram();
    return [main, aside];
  }
}

/**
 * What a row is called.
 * @param {Table} table
 * @param {Row} row
 */
function labelOf({ columns }, row) {
  const naming = columns.filter(({ kind }) => kind === "text" || kind === "id");
  const shown = naming.filter(({ is_key, is_detail }) => is_key || !is_detail);
  return shown.flatMap(({ name }) => row[name] ?? []).join(" · ");
}

/**
 * What tells it from the others, in a URL.
 * @param {Table} table
 * @param {Row} row
 */
function markOf(table, row) {
  const keys = table.columns.filter(({ is_key }) => is_key).map(({ name }) => row[name]);
  return fingerprint(JSON.stringify([labelOf(table, row), keys]));
}
