// Which rows each pane lists, and which of them are open at first.
import { Tree } from "./tree.js";

/** @import { Settings } from "./settings.js" */
/** @import { Row } from "./types.js" */

/** @typedef {import("../app.js").Shared["api"]} Api */

/** A row with more children starts closed, so that those after it are in reach. */
const MOST_SHOWN = 32;
const MOST_PLOTS_SHOWN = 2;
/** It comes last, so it hides nothing however long it is. */
const LAST_GROUP = "Threads";

/**
 * Away from its group, a thread's row of spans must be told from that of its states.
 * @param {Row} row
 */
function outOfContext(row) {
  return { ...row, children: 0, note: row.type === "spans" ? "spans" : undefined };
}

/**
 * @param {Row} row
 * @param {number} depth
 */
function startsOpen(row, depth) {
  if (depth) return row.children <= (row.kind === "group" ? MOST_PLOTS_SHOWN : MOST_SHOWN);
  return Boolean(row.open) && (row.children <= MOST_SHOWN || row.label === LAST_GROUP);
}

/**
 * Finds one row, with its place in the whole tree.
 * @param {Api} api
 * @param {({ids: string} | {tid: number, at: number}) & {sort?: string}} params
 * @param {AbortSignal} [signal]
 * @returns {Promise<Row | undefined>}
 */
export async function locate(api, params, signal) {
  return (await api.get("rows", params, { signal })).rows[0];
}

/**
 * The whole tree or, under a filter, a flat list of what passes it.
 * @param {Api} api
 * @param {Settings} settings
 * @param {() => void} onChange
 */
export function mainTree(api, settings, onChange) {
  const { sort, isFiltered } = settings;
  const search = settings.search.trim();
  const [begin, end] = settings.active ?? [];
  return new Tree({
    async load(parent, offset, limit, signal) {
      const params = { parent: parent?.id, search, begin, end, sort, offset, limit };
      const { total, rows } = await api.get("rows", params, { signal });
      return { total, rows: isFiltered ? rows.map(outOfContext) : rows };
    },
    isOpen: (row, depth) => settings.isOpen(row.id) ?? startsOpen(row, depth),
    onChange,
  });
}

/**
 * The critical path with its threads, and then the pinned rows.
 * @param {Api} api
 * @param {Settings} settings
 * @param {{heading: Row | undefined, rows: Row[]}} path
 * @param {() => void} onChange
 */
export function upperTree(api, settings, { heading, rows: threads }, onChange) {
  const { pins } = settings;
  return new Tree({
    async load(parent) {
      if (parent) return { total: threads.length, rows: threads };
      const pinned = pins.length ? (await api.get("rows", { ids: pins })).rows : [];
      const rows = [...(heading ? [heading] : []), ...pinned.map(outOfContext)];
      return { total: rows.length, rows };
    },
    isOpen: (row) => settings.isOpen(row.id) ?? true,
    onChange,
  });
}
