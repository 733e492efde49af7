// Numbers as people read them, in the manner of the command line.

/** @typedef {null | number | string | {kind: string, value: number | string}} Cell */

const SCALES = { duration: ["ns", "µs", "ms", "s"], energy: ["nJ", "µJ", "mJ", "J", "kJ", "MJ"] };

/**
 * Three significant digits, in the largest unit that gives at least 1.
 * @param {number} amount In the first of `units`, each of which is 1,000 of the one before.
 * @param {string[]} units
 */
function scaled(amount, units) {
  let unit = 0;
  for (; Math.abs(amount) >= 999.5 && unit < units.length - 1; unit++) amount /= 1000;
  const size = Math.abs(amount);
  const decimals = !unit || size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2;
  return `${amount.toFixed(decimals)} ${units[unit]}`;
}

/** "1,234,567" @param {number | string} count */
export function formatCount(count) {
  return (typeof count === "string" ? BigInt(count) : count).toLocaleString("en-US");
}

/** "512 ns", "1.25 ms", "286 s" @param {number} ns */
export function formatDuration(ns) {
  return scaled(ns, SCALES.duration);
}

/** @param {number} joules */
function formatEnergy(joules) {
  return joules ? scaled(joules * 1e9, SCALES.energy) : "0 J";
}

/** @param {number} percent */
function formatPercent(percent) {
  return percent > 0 && percent < 0.05 ? "<0.1%" : `${percent.toFixed(1)}%`;
}

/** Six significant digits, or all that come before the point. @param {number} value */
export function formatReal(value) {
  return Math.abs(value) >= 1e6 ? value.toFixed(0) : String(Number(value.toPrecision(6)));
}

/** A place in time, as --begin takes it: "+1.250000000s". @param {number} time */
export function formatTime(time) {
  const digits = String(BigInt(Math.round(Math.abs(time)))).padStart(10, "0");
  return `${time < 0 ? "-" : "+"}${digits.slice(0, -9)}.${digits.slice(-9)}s`;
}

/**
 * The place in time of a table's cell.
 * @param {Cell} cell Of the kind "time", and not null.
 * @param {string} origin
 */
export function timeOf(cell, origin) {
  return Number(BigInt(/** @type {string} */ (cell)) - BigInt(origin));
}

/**
 * @param {Cell} cell
 * @param {string} kind Of its column.
 * @param {string} origin
 * @returns {string}
 */
export function formatCell(cell, kind, origin) {
  if (cell === null) return "";
  if (typeof cell === "object") return formatCell(cell.value, cell.kind, origin);
  switch (kind) {
    case "time":
      return formatTime(timeOf(cell, origin));
    case "count":
      return formatCount(cell);
    case "duration":
      return formatDuration(Number(cell));
    case "percent":
      return formatPercent(Number(cell));
    case "real":
      return formatReal(Number(cell));
    case "energy":
      return formatEnergy(Number(cell));
    default:
      return String(cell);
  }
}
