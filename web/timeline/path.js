// The critical path that the state's `why` asks for: fetching it, and drawing it across rows.
import { recordsOf } from "../api.js";
import { formatDuration, timeOf } from "../format.js";
import { laneBox } from "./geometry.js";
import { Latest } from "./latest.js";
import { locate } from "./rows.js";

/** @import { Pane, Shown } from "./pane.js" */
/** @import { Pen } from "./pen.js" */
/** @import { Detail, Row } from "./types.js" */
/** @import { Range, Scale } from "./view.js" */

/** @typedef {Detail & {tid: number, depth: number, call: string | null}} Segment */

export const PATH_ROW = "~path";
const MOST_SEGMENTS = 2000;
const MOST_THREADS = 16;
const BAR_HEIGHT = 19;
/** The columns that a segment's details show. */
const FIELDS = { syscall: "system call", object: "object", cause: "cause", span: "span" };

/**
 * @param {Record<string, any>} record A row of the table critical-path.
 * @param {string} origin
 * @returns {Segment}
 */
function segmentOf(record, origin) {
  const { tid, depth, state: style, syscall: call } = record;
  const fields = Object.entries(FIELDS).filter(([column]) => record[column]);
  return {
    ...{ start: timeOf(record.start_ns, origin), end: timeOf(record.end_ns, origin) },
    ...{ tid, depth, style, call, name: `${record.name ?? "?"} (${tid})` },
    fields: fields.map(([column, label]) => [label, String(record[column])]),
  };
}

/** @param {Detail} detail */
export function formatLength({ start, end, isCut }) {
  return `${isCut ? "≥ " : ""}${formatDuration(end - start)}`;
}

/**
 * The threads that have most of the path, each before those that it waited for.
 * @param {Segment[]} segments
 * @param {{tid: number, start: number}} why
 */
export function threadsOn(segments, why) {
  const threads = new Map([[why.tid, { tid: why.tid, at: why.start, depth: 0, ns: 0 }]]);
  for (const { tid, start, end, depth } of segments) {
    const thread = threads.get(tid) ?? { tid, at: start, depth, ns: 0 };
    threads.set(tid, {
      ...thread,
      depth: Math.min(thread.depth, depth),
      ns: thread.ns + end - start,
    });
  }
  const [own, ...others] = threads.values();
  const heaviest = others.sort((a, b) => b.ns - a.ns).slice(0, MOST_THREADS - 1);
  return [own, ...heaviest.sort((a, b) => a.depth - b.depth || a.at - b.at)];
}

export class CriticalPath {
  #shared;
  #requests;
  #onRows;
  #why = "null";
  /** Whether it has too many segments to hold, so that each view needs its own. */
  #isLong = false;
  /** @type {Segment[]} In order of time. */
  segments = [];
  /** @type {Row | undefined} */
  heading;
  /** @type {Row[]} */
  rows = [];

  /**
   * @param {import("../app.js").Shared} shared
   * @param {() => void} onRows Called when `heading` and `rows` have changed.
   * @param {() => void} onChange
   */
  constructor(shared, onRows, onChange) {
    this.#shared = shared;
    this.#onRows = onRows;
    this.#requests = new Latest(onChange);
  }

  get isBusy() {
    return this.#requests.isBusy;
  }

  /** @param {Range} view */
  want(view) {
    const { why } = this.#shared.state.get();
    if (JSON.stringify(why) !== this.#why) {
      this.#why = JSON.stringify(why);
      this.#requests.cancel();
      this.#isLong = false;
      this.segments = [];
      if (why) return this.#requests.run(why, (signal) => this.#fetchAll(why, signal));
      this.#setRows(undefined, []);
    }
    if (!why || !this.#isLong) return;
    const [start, end] = [Math.max(why.start, view[0]), Math.min(why.end, view[1])];
    if (start >= end) return;
    this.#requests.run([start, end], async (signal) => {
      const { segments } = await this.#fetch({ tid: why.tid, start, end }, signal);
      for (const at of segments)
        at.isCut = (at.start === start && start > why.start) || (at.end === end && end < why.end);
      this.segments = segments;
    });
  }

  /**
   * The longest segment that a row shows in a stretch of time.
   * @param {Row} row
   * @param {Range} range
   */
  segmentAt(row, [begin, end]) {
    const touching = this.segmentsOf(row).filter((at) => at.end > begin && at.start < end);
    return touching.sort((a, b) => b.end - b.start - (a.end - a.start)).at(0);
  }

  /** @param {Row} row */
  segmentsOf(row) {
    if (row.id === PATH_ROW) return this.segments;
    const isOnPath = this.rows.some(({ id }) => id === row.id);
    return isOnPath ? this.segments.filter(({ tid }) => tid === row.tid) : [];
  }

  /**
   * @param {{tid: number, start: number, end: number}} why
   * @param {AbortSignal} signal
   */
  async #fetch({ tid, start, end }, signal) {
    const { api, source } = this.#shared;
    const order = { sort: "duration_ns:desc", limit: MOST_SEGMENTS };
    const params = { name: "critical-path", tid, begin: start, end, ...order };
    const table = await api.get("table", params, { signal });
    const segments = recordsOf(table).map((record) => segmentOf(record, source.origin));
    return { segments: segments.sort((a, b) => a.start - b.start), isLong: table.more };
  }

  /**
   * @param {{tid: number, start: number, end: number}} why
   * @param {AbortSignal} signal
   */
  async #fetchAll(why, signal) {
    const { segments, isLong } = await this.#fetch(why, signal).catch((error) => {
      if (!signal.aborted) this.#setRows(undefined, []);
      throw error;
    });
    const rows = threadsOn(segments, why).map(async ({ tid, at, ns }) => {
      const row = await locate(this.#shared.api, { tid, at }, signal);
      return row ? [{ ...row, children: 0, note: isLong ? "" : formatDuration(ns) }] : [];
    });
    const found = (await Promise.all(rows)).flat();
    this.segments = segments;
    this.#isLong = isLong;
    const note = isLong ? "longest parts" : formatDuration(why.end - why.start);
    const heading = { id: PATH_ROW, label: "Critical path", children: found.length, note };
    this.#setRows(
      { ...heading, kind: "group", type: "group", closes: ["close", "Close (Esc)"] },
      found,
    );
  }

  /**
   * @param {Row | undefined} heading
   * @param {Row[]} rows
   */
  #setRows(heading, rows) {
    this.heading = heading;
    this.rows = rows;
    this.#onRows();
  }
}

/**
 * @param {Pen} pen
 * @param {Scale} scale
 * @param {Segment} segment
 * @param {number} middle
 * @param {string} text
 */
function drawBar(pen, scale, { start, end, style }, middle, text) {
  const [left, right] = scale.sides(start, end);
  const paint = pen.palette.paint(style);
  const top = middle - BAR_HEIGHT / 2;
  pen.box(paint.fill, left, top, right - left - Number(right - left > 4), BAR_HEIGHT);
  pen.caption(text, paint, [Math.max(0, left), Math.min(scale.width, right)], top, BAR_HEIGHT);
}

/**
 * Draws the path in its own rows: whole beside the heading, and below as one line that steps from
 * thread to thread, over their faded states.
 * @param {Pen} pen
 * @param {Scale} scale
 * @param {CriticalPath} path
 * @param {Pane} pane
 */
export function drawPath(pen, scale, path, pane) {
  const { palette } = pen;
  /** @type {Map<number | undefined, number>} */
  const middles = new Map();
  const segments = path.segments.filter(({ start, end }) => end > scale.begin && start < scale.end);
  for (const { row, place, y, height } of pane.shown.filter(({ place }) => place[0] === 0)) {
    const middle = y + (height - 1) / 2;
    if (place.length === 1) {
      for (const at of segments) drawBar(pen, scale, at, middle, `${at.name}: ${at.style}`);
      continue;
    }
    pen.box(palette.background, 0, y, scale.width, height - 1, 0.45);
    middles.set(row.tid, middle);
  }
  const drawn = segments.filter(({ tid }) => middles.has(tid));
  const middleOf = (/** @type {Segment} */ { tid }) => middles.get(tid) ?? 0;
  drawn.forEach((segment, i) => {
    const [left, right] = scale.sides(segment.start, segment.end);
    const middle = middleOf(segment);
    pen.box(palette.path, left - 1, middle - BAR_HEIGHT / 2 - 1, right - left + 1, BAR_HEIGHT + 2);
    if (drawn[i - 1]?.end !== segment.start) return;
    pen.box(palette.path, left - 1, middle, 1, middleOf(drawn[i - 1]) - middle);
  });
  for (const segment of drawn) {
    const { style, call } = segment;
    const text = `${style}${call ? ` in ${call}` : ""}, ${formatLength(segment)}`;
    drawBar(pen, scale, segment, middleOf(segment), text);
  }
}

/**
 * Underlines the path where one of its threads shows elsewhere.
 * @param {Pen} pen
 * @param {Scale} scale
 * @param {CriticalPath} path
 * @param {Shown} shown
 */
export function underlinePath(pen, scale, path, { row, y }) {
  const [top, height] = laneBox(row, 0);
  for (const { start, end } of path.segmentsOf(row)) {
    const [left, right] = scale.sides(start, end);
    pen.box(pen.palette.path, left, y + top + height - 1, right - left, 2);
  }
}
