// Requests to the server.

/**
 * @typedef {{name: string, doc: string, order: string | null, is_of_samples: boolean,
 *   groupings: string[]}} TableInfo
 * @typedef {object} Source What api/source gives.
 * @property {string} path
 * @property {string} format
 * @property {string} origin Of the page's times, in nanoseconds on the input's clock.
 * @property {number} duration The place in time of the last event.
 * @property {boolean} has_events
 * @property {boolean} has_timeline
 * @property {boolean} has_stacks Sampled ones.
 * @property {string | null} baseline The path of a profile to compare with.
 * @property {TableInfo[]} tables Those that this input can give.
 *
 * @typedef {{name: string, kind: string, doc: string, is_key: boolean, is_detail: boolean}} Column
 * @typedef {{columns: Column[], rows: import("./format.js").Cell[][], more: boolean,
 *   warnings: string[]}} Table What api/table gives.
 *
 * @typedef {string | number | boolean | null | undefined} Param
 * @typedef {Record<string, Param | Param[]>} Params
 */

/** A browser has six connections to a server, and slow queries must leave some to these routes. */
const QUICK_ROUTES = new Set(["progress", "rows", "timeline", "detail", "arrows"]);
const MAX_SLOW_REQUESTS = 3;
/** An array is sent as a repeated argument for these, and otherwise joined by commas. */
const REPEATED = new Set(["where", "comm", "event", "function"]);

/** Its message gives the cause and the remedy. */
export class ApiError extends Error {
  name = "ApiError";
}

/** @type {Set<Promise<unknown>>} */
const slowRequests = new Set();
let pendingCount = 0;

/**
 * @param {string} route
 * @param {Params} params
 */
function urlOf(route, params) {
  const query = new URLSearchParams();
  for (const [name, given] of Object.entries(params)) {
    const values = [given]
      .flat()
      .filter((value) => value !== null && value !== undefined && value !== false)
      .map((value) => (typeof value === "number" ? Math.round(value) : value));
    for (const value of REPEATED.has(name) ? values : [values.join(",")])
      if (value !== "") query.append(name, String(value));
  }
  return `api/${route}?${query}`;
}

/**
 * @param {string} url
 * @param {AbortSignal} [signal]
 */
async function request(url, signal) {
  const response = await fetch(url, { signal }).catch(() => null);
  const reply = await response?.json().catch(() => null);
  signal?.throwIfAborted();
  if (reply && response?.ok) return reply;
  if (response && !response.ok)
    throw new ApiError(reply?.error ?? `the server refused the request: ${response.statusText}`);
  throw new ApiError("the server does not answer; run 'tracemill view' again, and open its new URL");
}

/** @type {typeof request} */
async function requestInTurn(url, signal) {
  while (slowRequests.size >= MAX_SLOW_REQUESTS) await Promise.race(slowRequests);
  const reply = request(url, signal);
  const leave = () => slowRequests.delete(turn);
  /** @type {Promise<unknown>} */
  const turn = reply.then(leave, leave);
  slowRequests.add(turn);
  return reply;
}

/** @param {string} type @param {unknown} detail */
function tell(type, detail) {
  api.events.dispatchEvent(new CustomEvent(type, { detail }));
}

export const api = {
  /** "pending" has the count of requests under way as its detail, and "warnings" those of a reply. */
  events: new EventTarget(),

  /**
   * Throws an ApiError or, once `signal` is aborted, its reason. To abort cancels the server's work.
   * @param {string} route
   * @param {Params} params Numbers are rounded. Null, undefined, false and "" are left out.
   * @param {{signal?: AbortSignal}} options
   * @returns {Promise<any>} The route's result. An object also gets the `warnings` of the work.
   */
  async get(route, params = {}, { signal } = {}) {
    const send = QUICK_ROUTES.has(route) ? request : requestInTurn;
    const weight = route === "progress" ? 0 : 1;
    tell("pending", (pendingCount += weight));
    try {
      const { result, warnings } = await send(urlOf(route, params), signal);
      if (warnings.length) tell("warnings", warnings);
      return result?.constructor === Object ? { ...result, warnings } : result;
    } finally {
      tell("pending", (pendingCount -= weight));
    }
  },
};

/** Returns a function that aborts the signal which it gave last, and gives a new one. */
export function latestOnly() {
  let controller = new AbortController();
  return () => {
    controller.abort();
    controller = new AbortController();
    return controller.signal;
  };
}

/** @param {unknown} error */
export function isAbort(error) {
  return error instanceof DOMException && error.name === "AbortError";
}

/**
 * The rows of a table as objects, by the names of its columns.
 * @param {Table} table
 * @returns {Record<string, any>[]}
 */
export function recordsOf({ columns, rows }) {
  return rows.map((row) => Object.fromEntries(columns.map(({ name }, i) => [name, row[i]])));
}
