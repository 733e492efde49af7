// The one store. The URL's fragment mirrors it, so reload, Back and a bookmark bring a view back.

/**
 * A place in time is nanoseconds from the input's first event. A part may add keys of its own, with
 * any value that JSON can hold. It must check them, since users can edit a URL.
 * @typedef {{
 *   view: [number, number] | null,
 *   range: [number, number] | null,
 *   focus: {row?: string, lane?: number, tid?: number, cpu?: number, start: number, end: number} | null,
 *   why: {tid: number, start: number, end: number} | null,
 *   panel: string | null,
 *   theme: "light" | "dark" | null,
 *   [key: string]: any,
 * }} State
 * @typedef {(state: State, changed: Set<string>) => void} Listener
 */

/** Browsers ignore a page that changes its URL too often. */
const REPLACE_DELAY_MS = 200;

/** @param {any} value */
const isRange = (value) =>
  Array.isArray(value) && value.length === 2 && value.every(Number.isFinite) && value[0] < value[1];
/** @param {any} value */
const isPlace = (value) => Number.isFinite(value?.start) && Number.isFinite(value.end);

/** @type {Record<string, (value: any) => boolean>} */
const CHECKS = {
  view: isRange,
  range: isRange,
  focus: isPlace,
  why: (value) => isPlace(value) && Number.isInteger(value.tid),
  panel: (value) => typeof value === "string",
  theme: (value) => value === "light" || value === "dark",
};

/** @param {string} text JSON, or else a plain string. */
function parseValue(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** @param {unknown} value */
function spellValue(value) {
  const isPlain = typeof value === "string" && parseValue(value) === value;
  const text = encodeURIComponent(isPlain ? value : JSON.stringify(value));
  return text.replace(/%(2C|3A|5B|5D|7B|7D)/g, decodeURIComponent); // a fragment can hold these
}

function readUrl() {
  const pairs = [...new URLSearchParams(location.hash.slice(1))];
  const read = Object.fromEntries(pairs.map(([key, text]) => [key, parseValue(text)]));
  for (const [key, isValid] of Object.entries(CHECKS)) if (!isValid(read[key])) read[key] = null;
  return /** @type {State} */ (read);
}

/** @type {Set<Listener>} */
const listeners = new Set();
let current = readUrl();
let timer = 0;

/** @param {State} of */
function fragmentOf(of) {
  const pairs = Object.entries(of)
    .filter(([, value]) => value !== null && value !== undefined)
    .map(([key, value]) => `${encodeURIComponent(key)}=${spellValue(value)}`);
  return `#${pairs.join("&")}`;
}

/** @param {"pushState" | "replaceState"} method */
function writeUrl(method) {
  clearTimeout(timer);
  timer = 0;
  history[method](null, "", fragmentOf(current));
}

/** @param {State} next */
function changesTo(next) {
  const keys = Object.keys({ ...current, ...next });
  /** @param {State} of @param {string} key */
  const spelt = (of, key) => JSON.stringify(of[key] ?? null);
  return new Set(keys.filter((key) => spelt(current, key) !== spelt(next, key)));
}

/** @param {Set<string>} changed */
function announce(changed) {
  for (const listener of listeners) listener(current, changed);
}

export const state = {
  /** Do not modify the result. */
  get: () => current,

  /**
   * @param {Partial<State>} patch Null removes a key from the URL.
   * @param {{replace?: boolean}} options `replace` makes no new step for Back.
   */
  update(patch, { replace = false } = {}) {
    const next = { ...current, ...patch };
    const changed = changesTo(next);
    if (!changed.size) return;
    if (timer && !replace) writeUrl("replaceState");
    current = next;
    if (replace) timer ||= setTimeout(() => writeUrl("replaceState"), REPLACE_DELAY_MS);
    else writeUrl("pushState");
    announce(changed);
  },

  /**
   * The attributes of a link that applies `patch`, and that can be copied or opened in a new tab.
   * @param {Partial<State>} patch
   */
  link: (patch) => ({
    href: fragmentOf({ ...current, ...patch }),
    /** @param {MouseEvent} event */
    onclick(event) {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      state.update(patch);
    },
  }),

  /**
   * @param {Listener} listener Called after each change, with the keys that changed.
   * @returns {() => void} Ends the subscription.
   */
  subscribe(listener) {
    listeners.add(listener);
    return () => listeners.delete(listener);
  },
};

addEventListener("popstate", () => {
  const next = readUrl();
  next.theme = current.theme ?? next.theme; // a preference, and no step to take back
  const changed = changesTo(next);
  current = next;
  writeUrl("replaceState");
  announce(changed);
});
