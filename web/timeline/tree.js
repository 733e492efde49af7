// A tree of any size, of which only the rows near the screen are in memory.
//
// Children come a page at a time. A row that is not loaded is taken to be closed and of the usual
// height. Those that prove otherwise are kept as landmarks, which is all that positions depend on.
import { ROW_HEIGHT, rowHeight } from "./geometry.js";

/** @import { Row } from "./types.js" */

/** @typedef {number[]} Place The index among its siblings of each ancestor, and then of a row. */

/**
 * @typedef {object} Entry A row as it is laid out.
 * @property {Row | undefined} row Undefined while it loads.
 * @property {Place} place
 * @property {number} siblings
 * @property {boolean} isOpen
 * @property {number} top
 * @property {number} height
 */

/**
 * @typedef {object} Branch The children of one row.
 * @property {Row | undefined} parent
 * @property {number} total
 * @property {Map<number, Row[]>} pages The one used last comes last.
 * @property {Map<number, Promise<void>>} loading
 * @property {{index: number, row: Row, branch?: Branch}[]} landmarks In order.
 */

/**
 * @typedef {object} Supplier
 * @property {(parent: Row | undefined, offset: number, limit: number, signal: AbortSignal) =>
 *   Promise<{total: number, rows: Row[]}>} load
 * @property {(row: Row, depth: number) => boolean} isOpen
 * @property {() => void} onChange
 */

export const PAGE_SIZE = 100;
const PAGES_KEPT = 4;

/**
 * @param {Row | undefined} parent
 * @returns {Branch}
 */
function newBranch(parent) {
  const total = parent?.children ?? 0;
  return { parent, total, pages: new Map(), loading: new Map(), landmarks: [] };
}

/**
 * The height of the first `count` children, with their descendants.
 * @param {Branch} branch
 * @returns {number}
 */
function heightOf(branch, count = branch.total) {
  let height = count * ROW_HEIGHT;
  for (const mark of branch.landmarks) {
    if (mark.index >= count) break;
    height += rowHeight(mark.row) - ROW_HEIGHT + (mark.branch ? heightOf(mark.branch) : 0);
  }
  return height;
}

/**
 * The child that lies at `y`, or whose descendant does.
 * @param {Branch} branch
 * @param {number} y
 */
function indexAt(branch, y) {
  let low = 0;
  for (let high = branch.total - 1; low < high;) {
    const middle = Math.ceil((low + high) / 2);
    if (heightOf(branch, middle) <= y) low = middle;
    else high = middle - 1;
  }
  return low;
}

/**
 * @param {Branch} branch
 * @param {number} index
 */
function landmarkAt(branch, index) {
  return branch.landmarks.find((mark) => mark.index === index);
}

export class Tree {
  #supplier;
  #life = new AbortController();
  #root = newBranch(undefined);
  /** Whether the top level has come. */
  isLoaded = false;
  hasFailed = false;

  /** @param {Supplier} supplier */
  constructor(supplier) {
    this.#supplier = supplier;
    this.#load(this.#root, 0, 0);
  }

  /** Aborts what is loading. */
  close() {
    this.#life.abort();
  }

  /** Of the top level. */
  get total() {
    return this.#root.total;
  }

  get height() {
    return heightOf(this.#root);
  }

  /**
   * The rows that touch a stretch of the height. Those that are missing start to load.
   * @param {number} top
   * @param {number} bottom
   */
  slice(top, bottom) {
    /** @type {Entry[]} */
    const entries = [];
    /** @type {(branch: Branch, above: Place, origin: number) => void} */
    const visit = (branch, above, origin) => {
      let index = indexAt(branch, top - origin);
      for (let y = origin + heightOf(branch, index); index < branch.total && y < bottom; index++) {
        const mark = landmarkAt(branch, index);
        const row = mark?.row ?? this.#child(branch, index, above.length);
        const place = [...above, index];
        const height = row ? rowHeight(row) : ROW_HEIGHT;
        const isOpen = Boolean(mark?.branch);
        if (y + height > top)
          entries.push({ row, place, siblings: branch.total, isOpen, top: y, height });
        y += height;
        if (!mark?.branch) continue;
        visit(mark.branch, place, y);
        y += heightOf(mark.branch);
      }
    };
    visit(this.#root, [], 0);
    return entries;
  }

  /**
   * Where a row starts, or the closed ancestor that hides it.
   * @param {Place} place
   */
  topOf(place) {
    let branch = this.#root;
    let top = 0;
    for (const [depth, index] of place.entries()) {
      top += heightOf(branch, Math.min(index, Math.max(0, branch.total - 1)));
      const mark = landmarkAt(branch, index);
      if (!mark?.branch || depth === place.length - 1) break;
      top += rowHeight(mark.row);
      branch = mark.branch;
    }
    return top;
  }

  /**
   * Loads a row and its ancestors, as far as they are open.
   * @param {Place} place
   */
  async reach(place) {
    /** @type {Branch | undefined} */
    let branch = this.#root;
    for (const [depth, index] of place.entries()) {
      if (!branch) return;
      const page = Math.floor(index / PAGE_SIZE);
      if (!branch.pages.has(page)) await this.#load(branch, page, depth);
      branch = landmarkAt(branch, index)?.branch;
    }
  }

  /** Asks the supplier again which rows are open. */
  reopen(branch = this.#root, depth = 0) {
    for (const { index, row } of [...branch.landmarks]) this.#note(branch, index, row, depth);
    for (const page of branch.pages.keys()) this.#notePage(branch, page, depth);
    for (const mark of branch.landmarks) if (mark.branch) this.reopen(mark.branch, depth + 1);
  }

  /**
   * @param {Branch} branch
   * @param {number} index
   * @param {number} depth
   */
  #child(branch, index, depth) {
    const page = Math.floor(index / PAGE_SIZE);
    const rows = branch.pages.get(page);
    if (!rows) return void this.#load(branch, page, depth);
    branch.pages.delete(page);
    branch.pages.set(page, rows);
    return rows[index % PAGE_SIZE];
  }

  /**
   * A page that fails stays in `loading`, so that it is not asked for at every frame.
   * @param {Branch} branch
   * @param {number} page
   * @param {number} depth
   */
  #load(branch, page, depth) {
    const loading = branch.loading.get(page) ?? this.#fetch(branch, page, depth);
    branch.loading.set(page, loading);
    return loading;
  }

  /**
   * @param {Branch} branch
   * @param {number} page
   * @param {number} depth
   */
  async #fetch(branch, page, depth) {
    const { signal } = this.#life;
    try {
      const reply = await this.#supplier.load(branch.parent, page * PAGE_SIZE, PAGE_SIZE, signal);
      this.isLoaded = true;
      branch.loading.delete(page);
      branch.total = reply.total;
      branch.pages.set(page, reply.rows);
      if (branch.pages.size > PAGES_KEPT) branch.pages.delete([...branch.pages.keys()][0]);
      this.#notePage(branch, page, depth);
    } catch (error) {
      if (signal.aborted) return;
      this.hasFailed = true;
      reportError(error);
    }
    this.#supplier.onChange();
  }

  /**
   * @param {Branch} branch
   * @param {number} page
   * @param {number} depth
   */
  #notePage(branch, page, depth) {
    branch.pages
      .get(page)
      ?.forEach((row, i) => this.#note(branch, page * PAGE_SIZE + i, row, depth));
  }

  /**
   * Makes a row a landmark or an ordinary one, as it now deserves.
   * @param {Branch} branch
   * @param {number} index
   * @param {Row} row
   * @param {number} depth
   */
  #note(branch, index, row, depth) {
    const isOpen = row.children > 0 && this.#supplier.isOpen(row, depth);
    const old = landmarkAt(branch, index);
    if (old) branch.landmarks.splice(branch.landmarks.indexOf(old), 1);
    if (!isOpen && rowHeight(row) === ROW_HEIGHT) return;
    const children = isOpen ? (old?.branch ?? newBranch(row)) : undefined;
    branch.landmarks.push({ index, row, branch: children });
    branch.landmarks.sort((a, b) => a.index - b.index);
  }
}
