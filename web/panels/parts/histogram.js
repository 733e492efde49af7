// Cells of the kind "histogram": durations, counted in powers of two.
import { el, svg } from "../../dom.js";
import { formatCount, formatDuration } from "../../format.js";
import { linkTo } from "./grid.js";

/** @typedef {Map<number, number>} Counts By bucket, which is the number of bits in a duration. */

const SPARK_HEIGHT = 14;
const SPARK_STEP = 5;

/**
 * @param {string} cell Such as "1024:5 4096:17".
 * @returns {Counts}
 */
export function parseHistogram(cell) {
  const pairs = [...cell.matchAll(/(\d+):(\d+)/g)];
  const bits = (/** @type {string} */ least) => (least === "0" ? 0 : Math.log2(Number(least)) + 1);
  return new Map(pairs.map(([, least, count]) => [Math.round(bits(least)), Number(count)]));
}

/**
 * The buckets from the first that any of `histograms` uses to the last.
 * @param {Counts[]} histograms
 */
export function bucketsOf(histograms) {
  const used = histograms.flatMap((counts) => [...counts.keys()]);
  const first = Math.min(...used);
  return Array.from({ length: Math.max(...used) - first + 1 }, (_, i) => first + i);
}

/**
 * @param {Counts} counts
 * @param {number[]} buckets The scale, which the rows of a table share.
 */
export function sparkline(counts, buckets) {
  const most = Math.max(...counts.values());
  const bars = [...counts].map(([bucket, count]) => {
    const [left, height] = [(bucket - buckets[0]) * SPARK_STEP, (SPARK_HEIGHT * count) / most];
    return `M${left} ${SPARK_HEIGHT}v-${Math.ceil(height)}h${SPARK_STEP - 1}V${SPARK_HEIGHT}z`;
  });
  const size = { width: buckets.length * SPARK_STEP, height: SPARK_HEIGHT };
  return svg("svg", size, svg("path", { d: bars.join("") }));
}

/**
 * A line for each bucket.
 * @param {Counts} counts
 * @param {(bounds: [bigint, bigint]) => import("./leads.js").Patch | null} lead
 */
export function histogramBars(counts, lead) {
  const most = Math.max(...counts.values());
  const lines = bucketsOf([counts]).map((bucket) => {
    const [count, limit] = [counts.get(bucket) ?? 0, 1n << BigInt(bucket)];
    const bar = el("span", { class: count > 0 && "fill" });
    bar.style.width = `${(100 * count) / most}%`;
    const bounds = [limit >> 1n, limit].map((ns) => formatDuration(Number(ns))).join(" – ");
    const parts = [el("span", {}, bounds), " ", el("span", {}, formatCount(count)), bar];
    return el("li", {}, linkTo(count ? lead([limit >> 1n, limit]) : null, el("div", {}, parts)));
  });
  return el("ol", { class: "bars" }, lines);
}
