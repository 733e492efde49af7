// What the rows on the screen look like. Until a new view has come, the last one is drawn stretched.
import { Latest } from "./latest.js";

/** @import { Frame } from "./types.js" */
/** @import { Scale } from "./view.js" */

export const RUN_SIZE = 5;
export const POINT_SIZE = 4;
export const MOST_FILL = 8;
/** Beyond those on the screen, for scrolling back. */
const SPARE_FRAMES = 60;

/**
 * @param {import("../app.js").Shared["api"]} api
 * @param {string[]} rows
 * @param {Scale} scale
 * @param {AbortSignal} [signal]
 * @returns {Promise<Map<string, Frame>>}
 */
export async function fetchFrames(api, rows, scale, signal) {
  const { begin, end, width: pixels } = scale;
  const reply = await api.get("timeline", { rows, begin, end, pixels }, { signal });
  const { names, styles, losses } = reply;
  return new Map(rows.map((id) => [id, { scale, names, styles, losses, ...reply.rows[id] }]));
}

/**
 * Gives the sides at `to` of a run that was fetched at `from`.
 * @param {Scale} from
 * @param {Scale} to
 * @returns {(x0: number, x1: number) => [number, number]}
 */
export function stretcher(from, to) {
  return from.equals(to)
    ? (x0, x1) => [x0, x1]
    : (x0, x1) => to.sides(from.time(x0), from.time(x1));
}

export class Frames {
  #api;
  #requests;
  /** @type {Map<string, Frame>} The one fetched last comes last. */
  #frames = new Map();

  /**
   * @param {import("../app.js").Shared["api"]} api
   * @param {() => void} onChange
   */
  constructor(api, onChange) {
    this.#api = api;
    this.#requests = new Latest(onChange);
    this.onChange = onChange;
  }

  get isBusy() {
    return this.#requests.isBusy;
  }

  /** @param {string} id */
  get(id) {
    return this.#frames.get(id);
  }

  /**
   * Fetches those of the rows that it does not have at `scale`.
   * @param {string[]} rows
   * @param {Scale} scale
   */
  want(rows, scale) {
    const lacking = () => [...new Set(rows)].filter((id) => !this.get(id)?.scale.equals(scale));
    if (!lacking().length) return this.#requests.cancel();
    this.#requests.run([rows, scale], async (signal) => {
      if (!lacking().length) return;
      for (const [id, frame] of await fetchFrames(this.#api, lacking(), scale, signal)) {
        this.#frames.delete(id);
        this.#frames.set(id, frame);
      }
      const spare = [...this.#frames.keys()].filter((id) => !rows.includes(id));
      for (const id of spare.slice(0, -SPARE_FRAMES)) this.#frames.delete(id);
      this.onChange();
    });
  }
}
