// Where a row of a table leads: to its place in time, to its explanation, or to more rows.
import { timeOf } from "../../format.js";
import { state } from "../../state.js";
import { spellFilter, termsFrom } from "./filter.js";

/** @import { Source } from "../../api.js" */
/** @import { Term } from "./filter.js" */
/** @typedef {Partial<import("../../state.js").State>} Patch */
/** @typedef {Record<string, any>} Row */
/** @typedef {{tid?: number | null, cpu?: number | null, start: number, end: number}} Place */

/** On each side of an interval, in lengths of it. */
const MARGIN = 0.5;
/** On each side of an instant. */
const INSTANT_MARGIN_NS = 500_000;

/**
 * By the name of a table of totals: the table of what it sums, and the columns that match them.
 * @type {Record<string, {table: string, columns: string[], also?: Row}>}
 */
const OCCURRENCES = {
  syscalls: { table: "syscall-log", columns: ["name"] },
  interrupts: { table: "interrupt-log", columns: ["kind", "number", "name"] },
  "sched-latency": { table: "wakeups", columns: ["tid"] },
  "wakeup-pairs": { table: "wakeups", columns: ["tid", "waker_kind", "waker_tid", "waker"] },
  futexes: { table: "syscall-log", columns: ["pid"], also: { name: "futex" } },
  "block-io": { table: "block-log", columns: ["device", "operation", "pid"] },
  "power-states": { table: "power-log", columns: ["cpu", "kind", "frequency_hz", "idle_state"] },
  "span-latency": { table: "spans", columns: ["name", "tid", "key"] },
  threads: { table: "sched-slices", columns: ["tid"] },
};

/**
 * @param {Source} source
 * @param {string} name
 */
export function hasTable(source, name) {
  return source.tables.some((table) => table.name === name);
}

/**
 * Shows `place` on the timeline.
 * @param {Source} source
 * @param {Place} place
 * @returns {Patch | null}
 */
export function placeLead(source, { tid, cpu, start, end }) {
  if (!source.has_timeline || start > source.duration || end < 0) return null;
  const margin = start < end ? Math.ceil(MARGIN * (end - start)) : INSTANT_MARGIN_NS;
  return {
    view: [Math.max(start - margin, 0), Math.min(end + margin, source.duration + 1)],
    focus: { ...(tid ? { tid } : { cpu: cpu ?? undefined }), start, end },
  };
}

/**
 * Draws and explains the critical path of `place`.
 * @param {Source} source
 * @param {Place} place
 * @returns {Patch | null}
 */
export function whyLead(source, place) {
  const { tid, start, end } = place;
  if (!tid || start >= end || !hasTable(source, "critical-path")) return null;
  return { ...placeLead(source, place), why: { tid, start, end }, panel: "why" };
}

/**
 * The interval or the instant of a row, or the longest of those that it sums.
 * @param {Source} source
 * @param {Row} row
 * @returns {Place | null}
 */
export function placeOf({ origin }, row) {
  const first = row.start_ns ?? row.time_ns ?? row.max_start_ns;
  if (!isTime(first)) return null;
  const start = timeOf(first, origin);
  const length = row.max_start_ns ? row.max_ns : row.duration_ns;
  const end = isTime(row.end_ns) ? timeOf(row.end_ns, origin) : start + (Number(length) || 0);
  const id = (/** @type {unknown} */ cell) => (typeof cell === "number" ? cell : null);
  return { tid: id(row.tid), cpu: id(row.cpu), start, end: Math.max(start, end) };
}

/** SQL can put anything in a column of any name. @param {unknown} cell */
function isTime(cell) {
  return typeof cell === "string" && /^-?\d+$/.test(cell);
}

/**
 * @param {string} table
 * @param {Term[]} terms
 * @param {string | null} sort
 * @returns {Patch}
 */
export function tableLead(table, terms = [], sort = null) {
  const table_where = spellFilter(terms) || null;
  return { panel: "tables", table, table_where, table_sort: sort, table_by: null };
}

/**
 * Lists what a row of totals sums, the longest first.
 * @param {Source} source
 * @param {string} name Of the row's table.
 * @param {Row} row
 * @param {[bigint, bigint]} [bucket] Only the durations from the first to before the second.
 */
export function occurrenceLead(source, name, row, bucket) {
  if (!Object.hasOwn(OCCURRENCES, name) || !hasTable(source, OCCURRENCES[name].table)) return null;
  const { table, columns, also = {} } = OCCURRENCES[name];
  // A thread's name may change, so its number alone stands for it.
  const matched = columns.filter((column) => column !== "waker" || !row.waker_tid);
  const terms = [...termsFrom(also, Object.keys(also)), ...termsFrom(row, matched)];
  const [least, limit] = bucket ?? [];
  if (bucket)
    terms.push(
      { column: "duration_ns", op: ">=", value: String(least) },
      { column: "duration_ns", op: "<", value: String(limit) },
    );
  return tableLead(table, terms, "duration_ns:desc");
}

/**
 * What a click on a cell does, in any table.
 * @param {Source} source
 * @param {Row} row
 * @param {string} column
 * @returns {Patch | null}
 */
export function cellLead(source, row, column) {
  const place = placeOf(source, row);
  const placed = row.max_start_ns ? ["max_ns", "max_start_ns"] : ["start_ns", "time_ns"];
  if (place && placed.includes(column)) return placeLead(source, place);
  if (place || !source.has_timeline || !["tid", "cpu"].includes(column)) return null;
  const [start, end] = state.get().range ?? [0, source.duration];
  const id = row[column];
  return typeof id === "number" ? { focus: { [column]: id, start, end } } : null;
}
