// Draws what rows hold: slices, plots and losses.
import { formatReal } from "../format.js";
import { MOST_FILL, POINT_SIZE, RUN_SIZE, stretcher } from "./frames.js";
import { laneBox } from "./geometry.js";
import { plotBounds } from "./ticks.js";

/** @import { Shown } from "./pane.js" */
/** @import { Pen } from "./pen.js" */
/** @import { Frame } from "./types.js" */
/** @import { Scale } from "./view.js" */

/** A slice this wide shows its texture, and gives up a pixel to stand apart from the next. */
const LEAST_PARTED_WIDTH = 5;
const LEAST_LABELLED_HEIGHT = 11;
const ANY_CPU = -1;
const PREFIXES = ["n", "µ", "m", "", "k", "M", "G", "T"];

/** The opacity of what is pale. A hair's breadth needs more to be seen. @param {number} width */
const pale = (width) => (width < 3 ? 0.5 : 0.3);

/**
 * "2 k/s", "500 mW"
 * @param {number} value
 * @param {string} unit
 */
export function formatLevel(value, unit = "") {
  const power = value && Math.floor(Math.log10(Math.abs(value)) / 3);
  const prefix = PREFIXES[power + PREFIXES.indexOf("")];
  if (prefix === undefined || unit === "%") return `${formatReal(value)} ${unit}`.trim();
  const gap = prefix && /^[a-z]{3}/.test(unit) ? " " : "";
  return `${Number((value / 1000 ** power).toPrecision(4))} ${prefix}${gap}${unit}`.trim();
}

/**
 * A run that stands for many short intervals is pale, and solid up to the part of it that they fill.
 * A thread's calls are all pale, since it may only be asleep in them.
 * @param {Pen} pen
 * @param {Scale} scale
 * @param {Shown} shown
 * @param {Frame} frame
 * @param {number} lane
 */
function drawLane(pen, scale, { row, y }, frame, lane) {
  const { palette } = pen;
  const runs = frame.lanes?.[lane] ?? [];
  const [laneTop, room] = laneBox(row, lane);
  const sides = stretcher(frame.scale, scale);
  const isPale = row.type === "thread" && lane > 0;
  for (let i = 0; i < runs.length; i += RUN_SIZE) {
    const [left, right] = sides(runs[i], runs[i + 1]);
    if (right <= 0 || left >= scale.width) continue;
    const style = frame.styles[runs[i + 2]];
    const name = frame.names[runs[i + 3]] ?? "";
    const paint = palette.paint(isPale && style !== "unknown" ? "call" : style, name);
    const fill = paint.isQuiet ? 0 : runs[i + 4];
    const height = Math.max(2, Math.round(room * paint.height));
    const top = y + laneTop + (room - height) / 2;
    const width = right - left - Number(!fill && right - left >= LEAST_PARTED_WIDTH);
    const solid = fill ? Math.ceil((height * (fill + 1)) / (MOST_FILL + 1)) : height;
    const colour = right - left < LEAST_PARTED_WIDTH ? paint.thin : paint.fill;
    if (solid < height || isPale) pen.box(colour, left, top, width, height, pale(width));
    if (!isPale) pen.box(colour, left, top + height - solid, width, solid);
    if (fill || height < LEAST_LABELLED_HEIGHT || paint.isQuiet) continue;
    const [from, to] = [Math.max(0, left), Math.min(scale.width, right)];
    if (isPale) pen.label(name, palette.text, from, to, top + height / 2, 10);
    else pen.caption(name || style, paint, [from, to], top, height);
  }
}

/**
 * Fills from zero to the least value in each pixel, and draws a line from there to the greatest.
 * @param {Pen} pen
 * @param {Scale} scale
 * @param {Shown} shown
 * @param {Frame} frame
 */
function drawPlot(pen, scale, { row, y, height }, { points = [], scale: from }) {
  if (!points.length) return;
  const { palette } = pen;
  const fill = palette.plot;
  const [least, most] = plotBounds(points);
  const level = (/** @type {number} */ value) =>
    Math.round(y + 3 + ((most - value) * (height - 6)) / (most - least));
  const sides = stretcher(from, scale);
  for (let i = 0; i < points.length; i += POINT_SIZE) {
    const [left, right] = sides(points[i], points[i + 1]);
    const [low, high] = [level(points[i + 2]), level(points[i + 3])];
    pen.box(fill, left, low, right - left, level(0) - low, pale(right - left));
    pen.box(fill, left, high, right - left, low - high + 1);
  }
  const colours = { colour: palette.muted, ground: palette.background, opacity: 0.8 };
  pen.tag(formatLevel(most, row.unit), colours, 0, y + 8, 10);
  pen.tag(formatLevel(least, least ? row.unit : ""), colours, 0, y + height - 9, 10);
}

/**
 * @param {Pen} pen
 * @param {Scale} scale
 * @param {Shown} shown
 * @param {Frame | undefined} frame
 */
export function drawRow(pen, scale, shown, frame) {
  const { row, y, height } = shown;
  if (row.kind === "group") pen.box(pen.palette.surface, 0, y, scale.width, height, 0.75);
  pen.box(pen.palette.grid, 0, y + height - 1, scale.width, 1);
  if (frame?.points) drawPlot(pen, scale, shown, frame);
  frame?.lanes?.forEach((_, lane) => drawLane(pen, scale, shown, frame, lane));
}

/**
 * Hatches a row wherever events were lost: a CPU's for its own, and any other for all.
 * @param {Pen} pen
 * @param {Scale} scale
 * @param {{y: number, height: number, cpu?: number}} band
 * @param {Frame | undefined} frame
 */
export function drawLosses(pen, scale, { y, height, cpu = ANY_CPU }, frame) {
  if (!frame) return;
  const sides = stretcher(frame.scale, scale);
  for (const [x0, x1] of frame.losses.filter((run) => run[2] === cpu)) {
    const [left, right] = sides(x0, x1);
    pen.box(pen.palette.loss, left, y, right - left, height, right - left < 4 ? 0.4 : 0.06);
    pen.box(pen.palette.hatch, left, y, right - left, height);
  }
}
