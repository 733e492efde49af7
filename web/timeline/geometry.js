// How tall a row is, and where its lanes lie.

/** @import { Row } from "./types.js" */

export const ROW_HEIGHT = 26;
const GROUP_HEIGHT = 21;
const PLOT_HEIGHT = 40;
const NESTED_LANE_PITCH = 15;
/** A CPU's interrupts are thin lanes under its threads. */
const THIN_LANE_PITCH = 4;
const MARGIN = 1;

/** @param {Row} row */
export function laneCount(row) {
  return row.lanes || 1;
}

/** @param {Row} row */
export function rowHeight(row) {
  if (row.kind === "group" && !row.closes) return GROUP_HEIGHT;
  if (row.kind === "plot") return PLOT_HEIGHT;
  const isNested = row.type === "spans" && laneCount(row) > 1;
  return isNested ? 2 * MARGIN + laneCount(row) * NESTED_LANE_PITCH : ROW_HEIGHT;
}

/**
 * @param {Row} row
 * @param {number} lane
 * @returns {[top: number, height: number]} From the top of the row.
 */
export function laneBox(row, lane) {
  const count = laneCount(row);
  const room = rowHeight(row) - 2 * MARGIN;
  if (count === 1) return [MARGIN + 3, room - 7];
  if (row.type !== "cpu") return [MARGIN + (lane * room) / count, room / count - 1];
  const main = room - (count - 1) * THIN_LANE_PITCH;
  return lane
    ? [MARGIN + main + (lane - 1) * THIN_LANE_PITCH, THIN_LANE_PITCH - 1]
    : [MARGIN, main - 1];
}

/**
 * @param {Row} row
 * @param {number} y From the top of the row.
 */
export function laneAt(row, y) {
  let lane = laneCount(row) - 1;
  while (lane > 0 && y < laneBox(row, lane)[0]) lane--;
  return lane;
}
