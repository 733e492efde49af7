// The two bands above the rows: a strip of the whole trace, and the axis of the view.
import { formatDuration } from "../format.js";
import { drawLosses } from "./draw_rows.js";
import { MOST_FILL, RUN_SIZE, fetchFrames } from "./frames.js";
import { Latest } from "./latest.js";
import { ticks } from "./ticks.js";
import { Scale } from "./view.js";

/** @import { Palette } from "./palette.js" */
/** @import { Pen } from "./pen.js" */
/** @import { Frame, Row } from "./types.js" */
/** @import { Range } from "./view.js" */

/** timeline.css has these too. */
export const STRIP_HEIGHT = 28;
export const AXIS_BOTTOM = 52;
const MOST_SUMMED_ROWS = 64;
const STRIP_PIXELS = 600;

/**
 * How busy some rows are in each pixel, from 0 to 1.
 * @param {Frame[]} frames
 * @param {Palette} palette
 */
function activityOf(frames, palette) {
  const sums = new Float32Array(STRIP_PIXELS);
  for (const { lanes: [runs] = [], styles } of frames) {
    for (let i = 0; i < runs?.length; i += RUN_SIZE) {
      if (palette.paint(styles[runs[i + 2]]).isQuiet) continue;
      const share = (runs[i + 4] || MOST_FILL) / MOST_FILL / frames.length;
      for (let x = runs[i]; x < runs[i + 1]; x++) sums[x] += share;
    }
  }
  return sums;
}

/** Shows how busy the first group of rows is, which is the CPUs if the trace has them. */
export class Strip {
  #requests;
  #whole;
  /** @type {Frame[]} */
  #frames = [];
  /** @type {Float32Array | undefined} */
  #activity;

  /**
   * @param {import("../app.js").Shared["api"]} api
   * @param {number} duration
   * @param {() => void} onChange
   */
  constructor(api, duration, onChange) {
    this.#whole = new Scale([0, duration], STRIP_PIXELS);
    this.#requests = new Latest(onChange);
    this.#requests.run("whole", async () => {
      /** @type {{rows: Row[]}} */
      const { rows: groups } = await api.get("rows");
      const group = groups.find(({ kind }) => kind === "group");
      if (!group) return;
      /** @type {{rows: Row[]}} */
      const { rows } = await api.get("rows", { parent: group.id, limit: MOST_SUMMED_ROWS });
      const ids = rows.filter((row) => row.kind === "slices").map((row) => row.id);
      if (ids.length) this.#frames = [...(await fetchFrames(api, ids, this.#whole)).values()];
      this.#activity = undefined;
    });
  }

  get isBusy() {
    return this.#requests.isBusy;
  }

  /**
   * @param {Pen} pen
   * @param {Scale} view
   * @param {Range | null} range
   */
  draw(pen, view, range) {
    const { palette } = pen;
    const scale = new Scale([0, this.#whole.end], view.width);
    const step = view.width / STRIP_PIXELS;
    const [left, right] = scale.sides(view.begin, view.end);
    pen.box(palette.surface, 0, 0, view.width, STRIP_HEIGHT);
    pen.box(palette.background, left, 0, right - left, STRIP_HEIGHT);
    this.#activity ??= activityOf(this.#frames, palette);
    for (let x = 0; x < view.width; x++) {
      const parts = this.#activity.subarray(Math.floor(x / step), Math.ceil((x + 1) / step));
      const height = Math.ceil(Math.max(0, ...parts) * (STRIP_HEIGHT - 6));
      const colour = x >= left && x < right ? palette.accent : palette.muted;
      pen.box(colour, x, STRIP_HEIGHT - 1 - height, 1, height, 0.35);
    }
    drawLosses(pen, scale, { y: 0, height: STRIP_HEIGHT }, this.#frames[0]);
    pen.box(palette.border, 0, STRIP_HEIGHT - 1, view.width, 1);
    if (range) {
      const [from, to] = scale.sides(...range);
      pen.box(palette.accent, from, STRIP_HEIGHT - 4, Math.max(2, to - from), 4);
    }
    if (view.equals(scale)) return;
    pen.outline(palette.accent, left, 1.5, right - left, STRIP_HEIGHT - 3, 1.5);
  }
}

/**
 * The length of the selected range, and where it is written: inside the range, or else beside it.
 * @param {Pen} pen
 * @param {Scale} scale
 * @param {Range} range
 */
function rangeTag(pen, scale, range) {
  const text = formatDuration(range[1] - range[0]);
  const width = pen.measure(text, 11) + 6;
  const [from, to] = scale.sides(...range);
  if (to <= 0 || from >= scale.width) return undefined;
  const beside = to + 6 + width < scale.width ? to + 6 : from - 6 - width;
  const left = to - from > width + 14 ? (from + to - width) / 2 : beside;
  return { text, left, right: left + width };
}

/**
 * Draws the ticks, and their lines down to `bottom`.
 * @param {Pen} pen
 * @param {Scale} scale
 * @param {Range | null} range
 * @param {number} bottom
 */
export function drawAxis(pen, scale, range, bottom) {
  const tag = range && rangeTag(pen, scale, range);
  const { palette } = pen;
  const middle = (STRIP_HEIGHT + AXIS_BOTTOM) / 2;
  pen.box(palette.surface, 0, STRIP_HEIGHT, scale.width, AXIS_BOTTOM - STRIP_HEIGHT);
  for (const { x, label } of ticks(scale)) {
    pen.box(palette.grid, x, AXIS_BOTTOM, 1, bottom - AXIS_BOTTOM);
    pen.box(palette.border, x, middle - 7, 1, AXIS_BOTTOM - middle + 7);
    const end = x + pen.measure(label, 11) + 6;
    if (end < scale.width && !(tag && x < tag.right && end > tag.left))
      pen.label(label, palette.muted, x + 1, Infinity, middle);
  }
  pen.box(palette.border, 0, AXIS_BOTTOM - 1, scale.width, 1);
}

/**
 * Fades what lies outside the selected range, and writes its length on the axis.
 * @param {Pen} pen
 * @param {Scale} scale
 * @param {Range} range
 * @param {number} bottom
 */
export function drawRange(pen, scale, range, bottom) {
  const { palette } = pen;
  const [left, right] = scale.sides(...range);
  const tag = rangeTag(pen, scale, range);
  if (!tag) return;
  const height = bottom - AXIS_BOTTOM;
  pen.box(palette.background, 0, AXIS_BOTTOM, Math.max(0, left), height, 0.5);
  pen.box(palette.background, right, AXIS_BOTTOM, Math.max(0, scale.width - right), height, 0.5);
  pen.box(palette.selection, left, STRIP_HEIGHT, right - left, AXIS_BOTTOM - STRIP_HEIGHT);
  for (const x of [left, right - 1]) {
    pen.box(palette.accent, x, STRIP_HEIGHT, 1, bottom - STRIP_HEIGHT);
    pen.box(palette.accent, x - 2, STRIP_HEIGHT + 5, 5, AXIS_BOTTOM - STRIP_HEIGHT - 10);
  }
  const colours = { colour: palette.background, ground: palette.accent };
  pen.tag(tag.text, colours, tag.left, (STRIP_HEIGHT + AXIS_BOTTOM) / 2);
}
