// Rows and columns as an HTML table.
import { recordsOf } from "../../api.js";
import { el } from "../../dom.js";
import { formatCell } from "../../format.js";
import { state } from "../../state.js";
import { cellLead, placeOf, whyLead } from "./leads.js";

/** @import { Column, Source, Table } from "../../api.js" */
/** @import { Child } from "../../dom.js" */
/** @import { Patch, Row } from "./leads.js" */

/**
 * @typedef {object} Options
 * @property {(column: Column) => boolean} [shows]
 * @property {string[]} [leading] The columns that go first.
 * @property {{key: string, order: string}} [sort] The state's key, and the order as --sort takes it.
 * @property {(row: Row, column: Column, text: string) => Child | Child[]} [draw] Null: as usual.
 * @property {(row: Row, column: string) => Patch | null} [lead] Null: as usual.
 * @property {boolean} [explains] Whether an interval of a thread links to its critical path.
 */

const MOST_CHARACTERS = 2000;
const DESCENDING_KINDS = ["count", "duration", "percent", "real", "energy", "number"];

/** @type {import("../../app.js").Keys} */
export const gridKeys = [["↑ ↓", "on a link in a table: go to the next row"]];

/**
 * A link that applies `patch`, or with none, only its content.
 * @param {Patch | null} patch
 * @param {Child | Child[]} content
 */
export function linkTo(patch, content) {
  return patch ? el("a", state.link(patch), content) : content;
}

/**
 * Whether a column is no detail, and has a value in some row.
 * @param {Table} table
 * @param {string[]} wanted Details that count as none.
 * @returns {(column: Column) => boolean}
 */
export function isWorthShowing({ columns, rows }, wanted = []) {
  return (column) => {
    const index = columns.indexOf(column);
    if (column.is_detail && !wanted.includes(column.name)) return false;
    return !rows.length || rows.some((row) => row[index] !== null);
  };
}

/**
 * Gives a kind to each column whose cells state theirs, if all agree.
 * @param {Table} table
 * @returns {Table}
 */
function settleKinds(table) {
  const rows = table.rows.map((row) => [...row]);
  const columns = table.columns.map((column, i) => {
    const stated = rows.flatMap(({ [i]: cell }) =>
      cell && typeof cell === "object" ? [cell] : [],
    );
    if (new Set(stated.map(({ kind }) => kind)).size !== 1) return column;
    for (const row of rows) row[i] = Object(row[i]).value ?? row[i];
    return { ...column, kind: stated[0].kind };
  });
  return { ...table, columns, rows };
}

/** @param {Column} column */
const classOf = ({ kind }) => (["text", "histogram", "mixed"].includes(kind) ? kind : "number");

/**
 * @param {Column} column
 * @param {Options["sort"]} sort
 */
function heading(column, sort) {
  const attributes = { class: classOf(column), scope: "col", title: column.doc };
  if (!sort || column.kind === "histogram") return el("th", attributes, column.name);
  const usual = DESCENDING_KINDS.includes(column.kind) ? "desc" : "asc";
  const [name, direction = usual] = sort.order.split(",")[0].split(":");
  const isSorted = name === column.name;
  const next = !isSorted ? usual : direction === "asc" ? "desc" : "asc";
  const onclick = () => state.update({ [sort.key]: `${column.name}:${next}` });
  const order = isSorted && (direction === "asc" ? "ascending" : "descending");
  const button = el("button", { onclick, "data-key": `sort ${column.name}` }, column.name);
  return el("th", { ...attributes, "aria-sort": order }, button);
}

/**
 * @param {Source} source
 * @param {Row} row
 * @param {Column} column
 * @param {Options} options
 */
function cell(source, row, column, { draw, lead }) {
  const value = row[column.name];
  if (value === null) return el("td");
  const whole = formatCell(value, column.kind, source.origin);
  const text = whole.length > MOST_CHARACTERS ? `${whole.slice(0, MOST_CHARACTERS)}…` : whole;
  const patch = lead?.(row, column.name) ?? cellLead(source, row, column.name);
  const title =
    column.kind === "text" ? text : column.kind !== "histogram" && (value.value ?? value);
  const element = el("td", { class: classOf(column), title });
  element.classList.toggle("muted", value === 0 && column.kind !== "id");
  if (column.kind === "percent") {
    element.classList.add("share");
    element.style.setProperty("--share", `${Math.min(Math.abs(value), 100)}%`);
  }
  element.append(el("div", {}, linkTo(patch, draw?.(row, column, text) ?? text)));
  return element;
}

/** Moves the focus to the nearest control above or below. @param {KeyboardEvent} event */
function stepRows(event) {
  const from = event.target instanceof Element && event.target.closest("td");
  if (!from || !["ArrowUp", "ArrowDown"].includes(event.key)) return;
  event.preventDefault();
  const way = event.key === "ArrowUp" ? "previousElementSibling" : "nextElementSibling";
  for (let row = from.parentElement?.[way]; row; row = row[way]) {
    const control = row.children[from.cellIndex].querySelector("a, button");
    if (control instanceof HTMLElement) return control.focus();
  }
}

/**
 * @param {Source} source
 * @param {Table} given
 * @param {Options} options
 */
export function createGrid(source, given, options = {}) {
  const table = settleKinds(given);
  const shows = options.shows ?? (() => true);
  const { leading = [] } = options;
  const rank = (/** @type {Column} */ { name }) => [...leading, name].indexOf(name);
  const shown = table.columns.filter((_, i) => shows(given.columns[i]));
  const columns = shown.sort((a, b) => rank(a) - rank(b));
  const rows = recordsOf(table);
  const whys = rows.map((row) => {
    const place = options.explains && (row.end_tid ?? row.tid) === row.tid && placeOf(source, row);
    return place ? whyLead(source, place) : null;
  });
  const hasWhys = whys.some(Boolean);
  const lines = rows.map((row, i) => {
    const why = hasWhys && el("td", { class: "why" }, whys[i] && linkTo(whys[i], "why"));
    return el(
      "tr",
      {},
      why,
      columns.map((column) => cell(source, row, column, options)),
    );
  });
  const headings = columns.map((column) => heading(column, options.sort));
  const head = el("thead", {}, el("tr", {}, hasWhys && el("td"), headings));
  return el("table", { class: "grid", onkeydown: stepRows }, head, el("tbody", {}, lines));
}
