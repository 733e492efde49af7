// The timeline's keys in the page's state: reading them with care, since users can edit a URL, and
// changing them.
import { confine, fit, pan, zoom } from "./view.js";

/** @import { Range } from "./view.js" */

const MOST_PINS = 50;
export const SORTS = { "": "Usual order", busy: "Busiest first", id: "By number", name: "By name" };

/** @param {unknown} value */
function ids(value) {
  return Array.isArray(value) ? value.filter((id) => typeof id === "string") : [];
}

/** An empty list leaves the URL. @param {Iterable<string>} items */
function listed(items) {
  const list = [...items];
  return list.length ? list : null;
}

export class Settings {
  /** @param {import("../app.js").Shared} shared */
  constructor({ state, source }) {
    this.state = state;
    /** The last event is inside the widest view. */
    this.duration = source.duration + 1;
  }

  get view() {
    return confine(this.state.get().view ?? [0, this.duration], this.duration);
  }

  get search() {
    return String(this.state.get().search ?? "");
  }

  get sort() {
    const { sort } = this.state.get();
    return Object.hasOwn(SORTS, sort) ? String(sort) : "";
  }

  /** The range in which a row must be active to be listed, if any. */
  get active() {
    const { active, range } = this.state.get();
    return active ? range : null;
  }

  get isFiltered() {
    return this.search.trim() !== "" || this.active !== null;
  }

  /** It differs whenever the list of rows does. */
  get listing() {
    return JSON.stringify([this.search.trim(), this.sort, this.active]);
  }

  get pins() {
    return ids(this.state.get().pins).slice(0, MOST_PINS);
  }

  /** The row at the top of the screen. */
  get scroll() {
    const { scroll } = this.state.get();
    const isPlace = Array.isArray(scroll) && scroll.every((i) => Number.isInteger(i) && i >= 0);
    return isPlace && scroll.length ? /** @type {number[]} */ (scroll) : [0];
  }

  /**
   * Undefined for a row that the user has neither opened nor closed.
   * @param {string} id
   */
  isOpen(id) {
    const { open, closed } = this.state.get();
    if (ids(open).includes(id)) return true;
    return ids(closed).includes(id) ? false : undefined;
  }

  /**
   * @param {string[]} rows
   * @param {boolean} isOpen
   */
  setOpen(rows, isOpen) {
    const [into, from] = isOpen ? ["open", "closed"] : ["closed", "open"];
    const state = this.state.get();
    const patch = {
      [into]: listed(new Set([...ids(state[into]), ...rows])),
      [from]: listed(ids(state[from]).filter((id) => !rows.includes(id))),
    };
    this.state.update(patch, { replace: true });
  }

  /** @param {string} id */
  togglePin(id) {
    const pins = new Set(this.pins);
    if (!pins.delete(id)) pins.add(id);
    if (pins.size > MOST_PINS) throw new Error(`${MOST_PINS} rows are pinned; unpin one first`);
    this.state.update({ pins: listed(pins) });
  }

  /**
   * @param {Range} view
   * @param {boolean} replace False for a jump, which Back undoes.
   */
  show(view, replace = true) {
    const isWhole = view[1] - view[0] >= this.duration;
    this.state.update({ view: isWhole ? null : confine(view, this.duration) }, { replace });
  }

  /**
   * @param {number} factor
   * @param {number} pivot
   */
  zoom(factor, pivot = 0.5) {
    this.show(zoom(this.view, factor, pivot, this.duration));
  }

  /** @param {number} widths */
  pan(widths) {
    this.show(pan(this.view, widths, this.duration));
  }

  showAll() {
    this.show([0, this.duration], false);
  }

  /** The clicked interval, or else the range or the critical path. */
  get selection() {
    const { focus, range, why } = this.state.get();
    const ends = (/** @type {typeof focus} */ at) =>
      at && /** @type {Range} */ ([at.start, at.end]);
    return ends(focus) ?? range ?? ends(why);
  }

  showSelection() {
    if (this.selection) this.show(fit(this.selection, this.duration), false);
  }
}
