// A scrolling list of rows: their names, as an ARIA tree that holds only what is on the screen.
import { el } from "../dom.js";
import { formatCount } from "../format.js";
import { ROW_HEIGHT } from "./geometry.js";

/** @import { Entry, Place, Tree } from "./tree.js" */
/** @import { Row } from "./types.js" */

/** @typedef {Entry & {row: Row, y: number, pane: Pane}} Shown `y` is its top on the canvas. */

const INDENT = 10;
const MOST_INDENTS = 8;

/**
 * @param {Place} a
 * @param {Place} b
 */
function isSame(a, b) {
  return a.join() === b.join();
}

/**
 * What a closed row hides. A bare number after "Losses" or "Events" would read as how many occurred.
 * @param {Row} row
 */
function summary({ type, children }) {
  const count = (/** @type {string} */ noun) =>
    `${formatCount(children)} ${noun}${children === 1 ? "" : "s"}`;
  return type === "losses" ? `on ${count("CPU")}` : count("row");
}

/**
 * The line of a row. Clicks on it are left to pointer.js, which knows them by `data-action`.
 * @param {Entry & {row: Row}} entry
 * @param {boolean} isPinned
 */
function describe({ row, place, siblings, isOpen }, isPinned) {
  const count = row.children > 0 && !isOpen && summary(row);
  const [action, title] = row.closes ?? (row.kind === "group" ? [] : ["pin", "Pin this row (P)"]);
  const name = el(
    "div",
    { class: "name", "data-action": row.children > 0 && "toggle" },
    el("span", { class: "twist" }),
    el("span", { class: "label", title: row.label }, row.label),
    count && el("span", { class: "count", "aria-hidden": "true" }, count),
    el("span", { class: "note" }, row.note),
    action && el("span", { class: "action", "data-action": action, title, "aria-hidden": "true" }),
  );
  name.style.paddingLeft = `${2 + INDENT * Math.min(MOST_INDENTS, place.length - 1)}px`;
  const attributes = {
    role: "treeitem",
    class: `${row.kind}${isPinned ? " pinned" : ""}`,
    "data-row": row.id,
    "aria-label": [row.label, row.note, isPinned && "pinned"].filter(Boolean).join(", "),
    "aria-level": place.length,
    "aria-posinset": place[place.length - 1] + 1,
    "aria-setsize": siblings,
    "aria-expanded": row.children > 0 && `${isOpen}`,
  };
  return el("div", attributes, name);
}

export class Pane {
  /** @type {Tree | undefined} */
  #tree;
  /** @type {Map<string, HTMLElement>} By all that they show. */
  #lines = new Map();
  /** @type {{place: Place, top: number} | undefined} A row that stays put as those above it load. */
  #anchor;
  #layer = el("div", { class: "lines" });
  #spacer = el("div", { class: "spacer" }, this.#layer);
  /** @type {Place} The row that the keyboard is on. */
  cursor = [0];
  /** @type {Shown[]} */
  shown = [];
  /** Its sides on the canvas. */
  top = 0;
  bottom = 0;
  isComplete = false;

  /**
   * @param {string} id
   * @param {string} label
   */
  constructor(id, label) {
    const attributes = { id, class: "pane", role: "tree", "aria-label": label, tabindex: 0 };
    this.element = el("div", attributes, this.#spacer);
  }

  get tree() {
    return /** @type {Tree} */ (this.#tree);
  }

  /** The old rows stay on the screen until the new ones have come. */
  set tree(tree) {
    this.#tree?.close();
    this.#tree = tree;
    this.#anchor = undefined;
    this.cursor = [0];
  }

  /** Gives the list its present height. It comes before anything that reads or sets the scroll. */
  resize() {
    if (!this.tree.isLoaded) return;
    const { scrollTop } = this.element;
    this.#spacer.style.height = `${this.tree.height}px`;
    if (!this.#anchor) return;
    const top = this.tree.topOf(this.#anchor.place);
    if (top !== this.#anchor.top) this.element.scrollTop = scrollTop + top - this.#anchor.top;
    this.#anchor.top = top;
  }

  /** @param {Record<"isPinned" | "hasFocus", (row: Row) => boolean>} tests */
  render({ isPinned, hasFocus }) {
    this.isComplete = this.tree.hasFailed;
    if (!this.tree.isLoaded && !this.tree.hasFailed && this.shown.length) return;
    const { offsetTop, clientHeight } = this.element;
    const scroll = Math.round(this.element.scrollTop);
    const entries = this.tree.slice(scroll, scroll + clientHeight);
    this.top = offsetTop;
    this.bottom = offsetTop + clientHeight;
    this.shown = entries.flatMap(({ row, ...entry }) =>
      row ? [{ ...entry, row, y: offsetTop + entry.top - scroll, pane: this }] : [],
    );
    this.isComplete ||= this.tree.isLoaded && this.shown.length === entries.length;
    this.#anchor = this.shown[0] && { place: this.shown[0].place, top: this.shown[0].top };
    this.element.removeAttribute("aria-activedescendant");

    const old = this.#lines;
    this.#lines = new Map();
    for (const entry of this.shown) {
      const key = JSON.stringify([entry.place, entry.row, entry.isOpen, isPinned(entry.row)]);
      const line = old.get(key) ?? describe(entry, isPinned(entry.row));
      this.#lines.set(key, line);
      line.classList.toggle("focused", hasFocus(entry.row));
      this.#position(line, entry);
    }
    for (const [key, line] of old) if (!this.#lines.has(key)) line.remove();
    [...this.#lines.values()].forEach((line, i) => {
      if (this.#layer.children[i] !== line)
        this.#layer.insertBefore(line, this.#layer.children[i] ?? null);
    });
  }

  /** The cursor's row, if it is on the screen. */
  get current() {
    return this.shown.find((entry) => isSame(entry.place, this.cursor));
  }

  /**
   * Scrolls a row into sight.
   * @param {Place} place
   * @param {"nearest" | "middle" | "top"} where
   */
  scrollTo(place, where) {
    this.resize();
    const top = this.tree.topOf(place);
    const height = this.tree.slice(top, top + 1)[0]?.height ?? ROW_HEIGHT;
    const room = Math.max(0, this.element.clientHeight - height);
    const nearest = Math.max(0, Math.min(room, top - this.element.scrollTop));
    this.element.scrollTop = top - { nearest, middle: Math.round(room / 2), top: 0 }[where];
    this.#anchor = { place, top };
  }

  /**
   * Puts the cursor on the row that lies at `y` in the whole list.
   * @param {number} y
   */
  moveCursor(y) {
    const inside = Math.max(0, Math.min(this.tree.height - 1, y));
    this.cursor = this.tree.slice(inside, inside + 1)[0]?.place ?? this.cursor;
    this.scrollTo(this.cursor, "nearest");
  }

  /**
   * @param {HTMLElement} line
   * @param {Shown} entry
   */
  #position(line, { place, y, height }) {
    const isCursor = isSame(place, this.cursor);
    line.id = `${this.element.id}-${place.join("-")}`;
    line.style.top = `${y - this.top}px`;
    line.style.height = `${height}px`;
    line.setAttribute("aria-selected", `${isCursor}`);
    if (isCursor) this.element.setAttribute("aria-activedescendant", line.id);
  }
}
