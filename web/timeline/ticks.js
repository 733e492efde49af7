// Round numbers for the time axis and for the scales of plots.

const LEAST_TICK_GAP = 104;
const UNITS = ["ns", "us", "ms", "s"];

/**
 * The least of 1, 2, 5, 10, 20... or 0.5, 0.2... that is not below `value`, which is positive.
 * @param {number} value
 */
export function roundUp(value) {
  const exponent = Math.floor(Math.log10(value));
  const steps = [1, 2, 5].map((digit) => Number(`${digit}e${exponent}`));
  return steps.find((step) => step >= value) ?? Number(`1e${exponent + 1}`);
}

/**
 * Writes a time exactly to the digit of `step`, with decimals in threes: "2.345 67 s".
 * @param {number} time
 * @param {number} step
 * @param {number} largest Chooses the unit, so that neighbours share it.
 */
export function formatInstant(time, step = 1, largest = time) {
  const unit = Math.min(UNITS.length - 1, Math.floor((`${Math.floor(largest)}`.length - 1) / 3));
  const digits = `${Math.round(time)}`.padStart(3 * unit + 1, "0");
  const point = digits.length - 3 * unit;
  const decimals = digits.slice(point, Math.max(point, digits.length - `${step}`.length + 1));
  const fraction = decimals && `.${decimals.replace(/(\d{3})(?=\d)/g, "$1\u2009")}`;
  return `${digits.slice(0, point)}${fraction} ${UNITS[unit]}`;
}

/**
 * @param {import("./view.js").Scale} scale
 * @returns {{x: number, label: string}[]}
 */
export function ticks(scale) {
  const step = roundUp(Math.max(1, scale.time(LEAST_TICK_GAP) - scale.begin));
  const found = [];
  for (let time = Math.ceil(scale.begin / step) * step; time < scale.end; time += step)
    found.push({ x: Math.round(scale.x(time)), label: formatInstant(time, step, scale.end) });
  return found;
}

/**
 * Round bounds that hold zero and every value of a plot.
 * @param {number[]} points As api/timeline gives them.
 * @returns {[number, number]}
 */
export function plotBounds(points) {
  let least = 0;
  let most = 0;
  for (let i = 0; i < points.length; i += 4) {
    least = Math.min(least, points[i + 2]);
    most = Math.max(most, points[i + 3]);
  }
  if (least === most) return [0, 1];
  return [least && -roundUp(-least), most && roundUp(most)];
}
