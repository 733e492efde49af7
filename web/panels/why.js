// What `tracemill why` says: the explanation of a critical path, or else where to start.
import { el } from "../dom.js";
import { formatCount, formatDuration, formatTime } from "../format.js";
import { state } from "../state.js";
import { rangeParams } from "./parts/controls.js";
import { createGrid, isWorthShowing, linkTo } from "./parts/grid.js";
import { hasTable, placeLead, placeOf, tableLead, whyLead } from "./parts/leads.js";
import { note, Sheet } from "./parts/sheet.js";

/** @import { Source, Table } from "../api.js" */
/** @import { Child } from "../dom.js" */
/** @import { Get } from "./parts/sheet.js" */

/**
 * @typedef {object} Path
 * @property {number} tid
 * @property {string | null} name
 * @property {string | null} span
 * @property {number} start
 * @property {number} end
 * @property {Record<string, number>} states The time in each, most first.
 * @property {Table} chain
 * @property {Table} longest
 * @property {[effect: string, remedy: string][]} advice
 */

export const id = "why";
export const title = "Why";
/** @param {Source} source */
export const available = (source) => hasTable(source, "critical-path");

const START_ROWS = 10;
const STALL_COLUMNS = "max_ns,name,tid,kind,max_start_ns,count,total_ns,syscall,object";
const SPAN_COLUMNS = "duration_ns,name,key,comm,tid,end_tid,start_ns,end_ns";

/**
 * @param {string} heading
 * @param {Child[]} content
 */
function section(heading, ...content) {
  return el("section", { "aria-label": heading }, el("h3", {}, heading), content);
}

/**
 * @param {Path} path
 * @param {number} whole The time that fills the width.
 */
function stateBar({ states }, whole) {
  const parts = Object.entries(states).map(([name, ns]) => {
    const part = el("span", { "data-state": name, title: `${name}: ${formatDuration(ns)}` });
    part.style.width = `${(100 * ns) / whole}%`;
    return ns > 0 && part;
  });
  return el("div", { class: "stack" }, parts);
}

/**
 * @param {Path} subject
 * @param {Path} [typical]
 */
function splitOf(subject, typical) {
  const length = (/** @type {Path | undefined} */ path) => (path ? path.end - path.start : 0);
  const whole = Math.max(length(subject), length(typical));
  const number = (/** @type {string} */ text) => el("td", { class: "number" }, text);
  const lines = Object.entries(subject.states)
    .filter(([name, ns]) => ns || typical?.states[name])
    .map(([name, ns]) => {
      const label = el("td", {}, el("span", { class: "swatch", "data-state": name }), name);
      const own = [formatDuration(ns), `${((100 * ns) / length(subject)).toFixed(1)}%`];
      const figures = typical ? [...own, formatDuration(typical.states[name])] : own;
      return el("tr", {}, label, figures.map(number));
    });
  const headings = ["time", "share", ...(typical ? ["median"] : [])];
  const head = el(
    "tr",
    {},
    el("th", {}, "cause"),
    headings.map((text) => el("th", { class: "number" }, text)),
  );
  const bars = typical
    ? [
        el("span", {}, "this"),
        stateBar(subject, whole),
        el("span", {}, "median"),
        stateBar(typical, whole),
      ]
    : [stateBar(subject, whole)];
  const table = el("table", { class: "grid" }, el("thead", {}, head), el("tbody", {}, lines));
  return section("Where the time went", el("div", { class: "stacks" }, bars), table);
}

/**
 * @param {Source} source
 * @param {Table} chain
 */
function chainOf(source, chain) {
  const grid = createGrid(source, chain, {
    shows: (column) => !column.is_detail,
    draw(row, column, text) {
      if (column.name !== "chain") return null;
      const place = placeOf(source, row);
      const link = linkTo(place && placeLead(source, place), text.slice(2 * row.level));
      const line = el("div", { class: row.level ? "deed within" : "deed" }, link);
      line.style.setProperty("--level", row.level);
      return line;
    },
  });
  grid.tHead?.remove();
  return section("Who waited for whom", grid);
}

/**
 * @param {Source} source
 * @param {{subject: Path, typical?: Path, span_count: number}} reply
 */
function headingOf(source, { subject, typical, span_count }) {
  const { span, name, tid, start, end } = subject;
  const thread = `${name ?? "?"} (${tid})`;
  const median = typical && [
    `The median of ${formatCount(span_count)} is `,
    linkTo(whyLead(source, typical), typical.span),
    `, with ${formatDuration(typical.end - typical.start)}.`,
  ];
  return [
    el("h2", {}, linkTo(placeLead(source, subject), span ? `${span} on ${thread}` : thread)),
    el("span", {}, el("b", {}, formatDuration(end - start)), ` from ${formatTime(start)}`),
    median && el("span", { class: "muted" }, ...median),
  ];
}

/**
 * @param {Source} source
 * @param {Sheet} sheet
 * @param {Get} get
 * @param {{tid: number, start: number, end: number}} why
 */
async function explain(source, sheet, get, { tid, start, end }) {
  const reply = await get("why", { tid, begin: start, end });
  /** @type {{subject: Path, typical?: Path}} */
  const { subject, typical } = reply;
  sheet.setControls(backLink(), headingOf(source, reply));
  sheet.setStatus(linkTo(tableLead("critical-path"), "Every segment"));
  const longest = createGrid(source, subject.longest, { shows: isWorthShowing(subject.longest) });
  return el(
    "div",
    { class: "scroller explanation" },
    splitOf(subject, typical),
    chainOf(source, subject.chain),
    section("The longest segments", longest),
    subject.advice.map(([effect, remedy]) => note(`${effect} ${remedy}`)),
  );
}

function backLink() {
  return el("a", { ...state.link({ why: null }), title: "The longest waits" }, "‹ Longest");
}

/**
 * @param {Source} source
 * @param {string} heading
 * @param {Table} table
 */
function candidatesOf(source, heading, table) {
  if (!table.rows.length) return section(heading, note("There are none."));
  const isWorth = isWorthShowing(table, ["key"]);
  const grid = createGrid(source, table, {
    shows: (column) => !column.name.startsWith("end_") && isWorth(column),
    explains: true,
  });
  return section(heading, grid);
}

/**
 * @param {Source} source
 * @param {Get} get
 */
async function suggest(source, get) {
  const common = { ...rangeParams(), limit: START_ROWS };
  const slowest = { name: "spans", columns: SPAN_COLUMNS, sort: "duration_ns:desc" };
  const [spans, stalls] = await Promise.all([
    hasTable(source, "spans") && get("table", { ...slowest, ...common }),
    get("table", { name: "stalls", columns: STALL_COLUMNS, ...common }),
  ]);
  return el(
    "div",
    { class: "scroller candidates" },
    spans && spans.rows.length > 0 && candidatesOf(source, "The slowest spans", spans),
    candidatesOf(source, "The longest waits for a CPU, a lock or in uninterruptible sleep", stalls),
  );
}

/**
 * What leads on from the list: the selected thread's path, if a range is selected too.
 * @param {Source} source
 */
function hintOf(source) {
  const { range, focus } = state.get();
  const lead = range && whyLead(source, { tid: focus?.tid, start: range[0], end: range[1] });
  if (lead) return linkTo(lead, `Explain thread ${focus?.tid} over the selected range`);
  return el(
    "span",
    { class: "muted" },
    "Choose one below, or click a wait or a span on the timeline.",
  );
}

/**
 * @param {HTMLElement} element
 * @param {import("../app.js").Context} context
 */
export function mount(element, context) {
  const { source } = context;
  const sheet = new Sheet(element, context);
  let shown = "";
  context.follow(["why", "range", "focus"], ({ why, range }) => {
    if (!why) sheet.setControls(hintOf(source));
    if (shown === JSON.stringify(why ?? range)) return;
    shown = JSON.stringify(why ?? range);
    if (why) sheet.setControls(backLink());
    sheet.setStatus();
    sheet.show((get) => (why ? explain(source, sheet, get, why) : suggest(source, get)));
  });
}
