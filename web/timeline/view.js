// The arithmetic of the visible stretch of time.

/** @typedef {[number, number]} Range Whole nanoseconds from the trace's first event. */

export const NARROWEST_NS = 100;

/**
 * Moves `view` inside the trace, and changes its width only if that is impossible otherwise.
 * @param {Range} view
 * @param {number} duration Of the trace.
 * @returns {Range}
 */
export function confine([begin, end], duration) {
  const width = Math.min(duration, Math.max(NARROWEST_NS, Math.round(end - begin)));
  const first = Math.max(0, Math.min(duration - width, Math.round((begin + end - width) / 2)));
  return [first, first + width];
}

/**
 * Multiplies the width by `factor`, while the time at `pivot` stays where it is on the screen.
 * @param {Range} view
 * @param {number} factor
 * @param {number} pivot From 0 at the left edge to 1 at the right.
 * @param {number} duration
 */
export function zoom([begin, end], factor, pivot, duration) {
  const width = Math.max(NARROWEST_NS, (end - begin) * factor);
  const first = begin + (end - begin - width) * pivot;
  return confine([first, first + width], duration);
}

/**
 * @param {Range} view
 * @param {number} widths How far to go; negative is earlier.
 * @param {number} duration
 */
export function pan([begin, end], widths, duration) {
  const shift = (end - begin) * widths;
  return confine([begin + shift, end + shift], duration);
}

/**
 * A view of `range` with a margin on each side.
 * @param {Range} range
 * @param {number} duration
 */
export function fit([begin, end], duration) {
  const margin = (end - begin) / 6;
  return confine([begin - margin, end + margin], duration);
}

/**
 * Pans as little as shows a part of `range`.
 * @param {Range} view
 * @param {Range} range
 * @param {number} duration
 */
export function bringIntoView(view, [begin, end], duration) {
  if (end > view[0] && begin < view[1]) return view;
  const edge = begin >= view[1] ? begin : end;
  const half = (view[1] - view[0]) / 2;
  return confine([edge - half, edge + half], duration);
}

/** Converts between times and pixels. */
export class Scale {
  /**
   * @param {Range} view
   * @param {number} width In pixels.
   */
  constructor([begin, end], width) {
    this.begin = begin;
    this.end = end;
    this.width = width;
  }

  /** @param {number} time */
  x(time) {
    return ((time - this.begin) * this.width) / (this.end - this.begin);
  }

  /** @param {number} x */
  time(x) {
    return this.begin + (x * (this.end - this.begin)) / this.width;
  }

  /**
   * The pixels of an interval, at least one, cut to just outside the edges.
   * @param {number} start
   * @param {number} end
   * @returns {[number, number]}
   */
  sides(start, end) {
    const cut = (/** @type {number} */ x) => Math.max(-8, Math.min(this.width + 8, Math.round(x)));
    const left = cut(this.x(start));
    return [left, Math.max(left + 1, cut(this.x(end)))];
  }

  /**
   * The times that touch pixel `x`.
   * @param {number} x
   * @returns {Range}
   */
  pixel(x) {
    const begin = Math.floor(this.time(Math.floor(x)));
    return [begin, Math.max(begin + 1, Math.floor(this.time(Math.floor(x) + 1)))];
  }

  /** @param {Scale} other */
  equals(other) {
    return this.begin === other.begin && this.end === other.end && this.width === other.width;
  }
}
