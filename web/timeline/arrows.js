// The wake-ups to and from the selected thread.
import { formatCount } from "../format.js";
import { laneBox } from "./geometry.js";
import { Latest } from "./latest.js";

/** @import { Shown } from "./pane.js" */
/** @import { Pen } from "./pen.js" */
/** @import { Arrow } from "./types.js" */
/** @import { Range, Scale } from "./view.js" */

const HEAD_LENGTH = 7;
/** Of an arrow whose other end is not on the screen. */
const STUB_LENGTH = 17;

export class Arrows {
  #shared;
  #requests;
  /** @type {{tid?: number, arrows: Arrow[], omitted: number}} */
  found = { arrows: [], omitted: 0 };

  /**
   * @param {import("../app.js").Shared} shared
   * @param {() => void} onChange
   */
  constructor(shared, onChange) {
    this.#shared = shared;
    this.#requests = new Latest(onChange);
  }

  get isBusy() {
    return this.#requests.isBusy;
  }

  /** They are those of the selected range if there is one, and else of the clicked interval. */
  want() {
    const { focus, range } = this.#shared.state.get();
    const tid = focus?.tid;
    if (tid !== this.found.tid) this.found = { arrows: [], omitted: 0 };
    if (!focus || !tid) return this.#requests.cancel();
    const [begin, end] = range ?? [Math.max(0, focus.start - 1), focus.end + 1];
    this.#requests.run([tid, begin, end], async (signal) => {
      this.found = {
        tid,
        ...(await this.#shared.api.get("arrows", { tid, at: focus.start, begin, end }, { signal })),
      };
    });
  }
}

/**
 * @param {Pen} pen
 * @param {[number, number]} from
 * @param {[number, number]} to
 */
function drawArrow({ context, palette }, [x0, y0], [x1, y1]) {
  const angle = Math.atan2(y1 - y0, x1 - x0);
  const shape = new Path2D();
  shape.arc(x0, y0, 1.5, 0, 2 * Math.PI);
  shape.moveTo(x0, y0);
  shape.lineTo(x1, y1);
  shape.moveTo(x1, y1);
  for (const side of [angle - 0.35, angle + 0.35])
    shape.lineTo(x1 - HEAD_LENGTH * Math.cos(side), y1 - HEAD_LENGTH * Math.sin(side));
  shape.closePath();
  context.lineJoin = "round";
  for (const [colour, weight] of /** @type {const} */ ([
    [palette.background, 3],
    [palette.text, 1],
  ])) {
    context.strokeStyle = context.fillStyle = colour;
    context.lineWidth = weight;
    context.stroke(shape);
    context.fill(shape);
  }
}

/**
 * Each goes from the waker to the moment when the woken thread ran. An interrupt's starts on its CPU.
 * @param {Pen} pen
 * @param {Scale} scale
 * @param {Arrows["found"]} found
 * @param {Shown[]} rows Those in sight. Of several for one thread, the first is used.
 * @param {string} [focused] The row that stands for the selected thread, if it has none in sight.
 */
export function drawArrows(pen, scale, { tid, arrows, omitted }, rows, focused) {
  /** @param {Shown | undefined} shown */
  const middleOf = (shown) => {
    const [top, height] = shown ? laneBox(shown.row, 0) : [0, 0];
    return shown && shown.y + top + height / 2;
  };
  /** @type {(id: number | undefined, type: string) => Shown | undefined} */
  const rowOf = (id, type) => rows.find(({ row }) => row.type === type && row.tid === id);
  const threadY = (/** @type {number | undefined} */ id) =>
    middleOf(rowOf(id, "thread") ?? rowOf(id, "spans"));
  const cpuY = (/** @type {number} */ cpu) =>
    middleOf(rows.find(({ row }) => row.type === "cpu" && row.cpu === cpu));
  const own = threadY(tid) ?? middleOf(rows.find(({ row }) => row.id === focused));
  if (own === undefined) return;
  const colours = { colour: pen.palette.text, ground: pen.palette.surface, opacity: 0.9 };
  /** @type {[text: string, x: number, y: number][]} */
  const tags = [];
  for (const { time, end, from_tid, from_cpu, from_label, to_tid } of arrows) {
    if (end < scale.begin || time > scale.end) continue;
    const isIn = to_tid === tid;
    const other = isIn ? (from_tid ? threadY(from_tid) : cpuY(from_cpu)) : threadY(to_tid);
    const far = other ?? own + (isIn ? -STUB_LENGTH : STUB_LENGTH);
    const [x0, x1] = [scale.x(time), scale.x(other === undefined ? time : end)];
    pen.isolate(() => drawArrow(pen, [x0, isIn ? far : own], [x1, isIn ? own : far]));
    if (isIn && (other === undefined || !from_tid)) tags.push([from_label, x0, far]);
    else if (other === undefined) tags.push([`TID ${to_tid}`, x0, far]);
  }
  let reached = 0;
  for (const [text, x, y] of tags) if (x > reached) reached = pen.tag(text, colours, x + 4, y, 10);
  if (!omitted) return;
  pen.tag(`${formatCount(omitted)} more wake-ups; select less time`, colours, Infinity, own, 10);
}
