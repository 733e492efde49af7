// The details of the interval under the pointer, or of the one that the keyboard is on.
import { el, fill } from "../dom.js";
import { formatTime } from "../format.js";
import { Latest } from "./latest.js";
import { formatLength } from "./path.js";
import { formatInstant, roundUp } from "./ticks.js";

/** @import { Selection } from "./selection.js" */
/** @import { Stage, Track } from "./stage.js" */
/** @import { Detail } from "./types.js" */

const GAP = 14;

/**
 * @param {Track} track
 * @param {Detail} detail
 * @param {string} gesture How to ask why.
 */
function describe({ shown: { row } }, detail, gesture) {
  const { start, end, name, cpu, fields } = detail;
  const title = "depth" in detail ? detail.style : (name ?? detail.style);
  const owner = "depth" in detail ? name : row.label;
  const place = cpu !== undefined && cpu !== null && cpu !== row.cpu ? [["CPU", `${cpu}`]] : [];
  const lines = [[detail.isCut ? "in view from" : "start", formatTime(start)], ...place, ...fields];
  return [
    el("p", {}, el("strong", {}, title), " ", end > start && el("span", {}, formatLength(detail))),
    owner !== title && el("p", { class: "muted" }, owner),
    el("dl", {}, ...lines.map(([label, text]) => [el("dt", {}, label), el("dd", {}, text)])),
    detail.canExplain && el("p", { class: "hint" }, `${gesture} to see why it took so long`),
  ];
}

export class Tooltip {
  #stage;
  #selection;
  #requests = new Latest(() => {});
  #box = el("div", { class: "timeline-tip", role: "tooltip", hidden: true });
  /** @type {[number, number]} What the box is beside. */
  #point = [0, 0];
  #time = el("span");
  #rule = el("div", { class: "rule", "aria-hidden": "true", hidden: true }, this.#time);
  /** What a screen reader says. */
  #speech = el("div", { class: "speech", role: "status" });

  /**
   * @param {Stage} stage
   * @param {Selection} selection
   */
  constructor(stage, selection) {
    this.#stage = stage;
    this.#selection = selection;
    stage.element.append(this.#rule, this.#box);
    stage.element.after(this.#speech); // nothing is spoken from inside what is busy
    stage.state.subscribe((_, changed) => changed.has("view") && this.hide());
    for (const { element } of stage.panes) element.addEventListener("scroll", () => this.hide());
  }

  hide() {
    this.#requests.cancel();
    this.#box.hidden = this.#rule.hidden = true;
    this.#stage.element.classList.remove("explicable");
  }

  /**
   * @param {number} x On the canvas.
   * @param {number} y
   */
  hover(x, y) {
    const { scale, canvas } = this.#stage;
    const track = this.#stage.trackAt(y);
    if (!track) this.hide();
    const step = roundUp(Math.max(1, (scale.time(1) - scale.begin) / 5));
    fill(this.#time, formatInstant(scale.time(x), step, scale.end));
    this.#rule.style.left = `${canvas.offsetLeft + Math.floor(x)}px`;
    this.#rule.classList.toggle("late", x > scale.width - 120);
    this.#rule.hidden = false;
    if (!track) return;
    this.#move(x, y);
    const pixel = scale.pixel(x);
    this.#requests.run([track.shown.row.id, track.lane, pixel], async (signal) => {
      const detail = await this.#selection.find(track, pixel, signal);
      signal.throwIfAborted();
      this.#stage.element.classList.toggle("explicable", Boolean(detail?.canExplain));
      this.#box.hidden = !detail;
      if (detail) fill(this.#box, describe(track, detail, "Click"));
      this.#move(...this.#point);
    });
  }

  /**
   * Shows the details beside the interval, and has them spoken.
   * @param {Track} track
   * @param {Detail | null} detail
   */
  announce(track, detail) {
    this.hide();
    if (!detail) return fill(this.#speech, "No more intervals in view");
    fill(this.#box, describe(track, detail, "Press Enter"));
    this.#box.hidden = false;
    this.#move(
      Math.max(0, this.#stage.scale.x(detail.start)),
      track.shown.y + track.shown.height - GAP / 2,
    );
    fill(this.#speech, this.#box.innerText);
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  #move(x, y) {
    this.#point = [x, y];
    const origin = this.#stage.canvas.getBoundingClientRect();
    const { offsetWidth, offsetHeight, style } = this.#box;
    /** @type {(at: number, size: number, limit: number) => string} */
    const beside = (at, size, limit) =>
      `${Math.max(0, at + GAP + size < limit ? at + GAP : at - GAP - size)}px`;
    style.left = beside(origin.left + x, offsetWidth, innerWidth);
    style.top = beside(origin.top + y, offsetHeight, innerHeight);
  }
}
