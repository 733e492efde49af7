// The keys. Those that move in time work anywhere on the page, and the others in a list of rows.
import { isTyping } from "../dom.js";
import { laneCount } from "./geometry.js";

/** @import { Pane, Shown } from "./pane.js" */
/** @import { Selection } from "./selection.js" */
/** @import { Stage } from "./stage.js" */
/** @import { Tooltip } from "./tooltip.js" */

/** @type {import("../app.js").Keys} */
export const keys = [
  ["W S", "zoom in and out, as the wheel does"],
  ["A D", "move earlier and later, as a drag does"],
  ["F", "zoom to the selection"],
  ["0", "show the whole trace"],
  ["R", "select the interval's time, or else the view's"],
  ["Esc", "clear the path, then the interval, then the range"],
  ["/", "search the rows"],
  ["↑ ↓ Home End", "in the rows: go to another"],
  ["← →", "in the rows: close and open"],
  ["P", "in the rows: pin or unpin"],
  [", .", "in the rows: the interval before and after"],
  ["L", "in the rows: the next lane"],
  ["Enter", "in the rows: why the wait or span took so long"],
];

/** By place on the keyboard, whatever its layout: doublings of the width, and widths to go. */
const MOTIONS = new Map([
  ["KeyW", [-1, 0]],
  ["KeyS", [1, 0]],
  ["KeyA", [0, -0.3]],
  ["KeyD", [0, 0.3]],
]);
/** A press makes this much of a motion at once. A key that is held then goes on smoothly. */
const TAP = 0.5;
const HOLD_DELAY_MS = 130;
const MS_PER_MOTION = 220;
const LONGEST_FRAME_MS = 50;

export class Keyboard {
  #stage;
  #selection;
  #tooltip;
  #search;
  /** @type {Map<string, number>} When each key was pressed. */
  #held = new Map();
  #request = 0;
  /** Steps wait for one another, since each starts from where the last one led. */
  #steps = Promise.resolve();

  /**
   * @param {Stage} stage
   * @param {Selection} selection
   * @param {Tooltip} tooltip
   * @param {HTMLInputElement} search
   */
  constructor(stage, selection, tooltip, search) {
    this.#stage = stage;
    this.#selection = selection;
    this.#tooltip = tooltip;
    this.#search = search;
    /** @type {(handle: (event: KeyboardEvent) => unknown) => (event: KeyboardEvent) => void} */
    const claiming = (handle) => (event) => {
      if (!event.defaultPrevented && !isTyping(event) && handle(event)) event.preventDefault();
    };
    for (const pane of stage.panes) {
      pane.element.addEventListener(
        "keydown",
        claiming((event) => this.#inRows(pane, event.key)),
      );
      pane.element.addEventListener("blur", () => tooltip.hide());
    }
    addEventListener(
      "keydown",
      claiming((event) => this.#press(event) || this.#anywhere(event.key)),
    );
    addEventListener("keyup", (event) => this.#held.delete(event.code));
    addEventListener("blur", () => this.#held.clear());
  }

  /** @param {KeyboardEvent} event */
  #press({ code, repeat }) {
    if (!MOTIONS.has(code)) return false;
    if (repeat) return true;
    this.#held.set(code, performance.now());
    this.#advance(code, TAP);
    if (!this.#request) this.#glide(performance.now());
    return true;
  }

  /** @param {number} before */
  #glide(before) {
    this.#request = requestAnimationFrame((now) => {
      const amount = Math.max(0, Math.min(LONGEST_FRAME_MS, now - before)) / MS_PER_MOTION;
      for (const [code, since] of this.#held)
        if (now - since > HOLD_DELAY_MS) this.#advance(code, amount);
      this.#request = 0;
      if (this.#held.size) this.#glide(now);
    });
  }

  /**
   * Zooms about the pointer, or else about the selection if that is in view.
   * @param {string} code
   * @param {number} amount
   */
  #advance(code, amount) {
    const { settings, pivot } = this.#stage;
    const [doublings, widths] = MOTIONS.get(code) ?? [0, 0];
    if (widths) return settings.pan(widths * amount);
    const { view, selection } = settings;
    const middle = selection
      ? ((selection[0] + selection[1]) / 2 - view[0]) / (view[1] - view[0])
      : 0;
    settings.zoom(2 ** (doublings * amount), pivot ?? (middle > 0 && middle < 1 ? middle : 0.5));
  }

  /** @param {string} key */
  #anywhere(key) {
    const { settings, state } = this.#stage;
    const [begin, end] = settings.selection ?? settings.view;
    /** @type {Record<string, () => void>} */
    const actions = {
      f: () => settings.showSelection(),
      0: () => settings.showAll(),
      r: () =>
        state.update({
          range: state.get().focus ? [begin, Math.max(end, begin + 1)] : settings.view,
        }),
      "/": () => {
        this.#search.focus();
        this.#search.select();
      },
      escape: () => {
        const first = ["why", "focus", "range"].find((name) => state.get()[name]);
        this.#tooltip.hide();
        if (first) state.update({ [first]: null });
      },
    };
    const action = actions[key.toLowerCase()];
    action?.();
    return action;
  }

  /**
   * @param {Pane} pane
   * @param {string} key
   */
  #inRows(pane, key) {
    const { settings } = this.#stage;
    const top = pane.tree.topOf(pane.cursor);
    const [entry] = pane.tree.slice(top, top + 1);
    if (!entry) return false;
    const { row, place, height, isOpen } = entry;
    const page = pane.element.clientHeight;
    const step = (/** @type {(shown: Shown) => Promise<void>} */ take) => () =>
      this.#step(pane, take);
    /** @type {Record<string, () => unknown>} */
    const actions = {
      arrowup: () => pane.moveCursor(top - 1),
      arrowdown: () => pane.moveCursor(top + height),
      pageup: () => pane.moveCursor(top - page),
      pagedown: () => pane.moveCursor(top + page),
      home: () => pane.moveCursor(0),
      end: () => pane.moveCursor(Infinity),
      arrowright: () =>
        isOpen ? pane.moveCursor(top + height) : row?.children && settings.setOpen([row.id], true),
      arrowleft: () =>
        row && isOpen
          ? settings.setOpen([row.id], false)
          : place.length > 1 && pane.moveCursor(pane.tree.topOf(place.slice(0, -1))),
      p: () => row && row.kind !== "group" && settings.togglePin(row.id),
      ",": step((shown) => this.#goAlong(shown, false)),
      ".": step((shown) => this.#goAlong(shown, true)),
      l: step((shown) => this.#chooseAgain(shown, 1, false)),
      enter: step((shown) => this.#chooseAgain(shown, 0, true)),
    };
    const action = actions[key.toLowerCase()];
    if (!action) return false;
    this.#tooltip.hide();
    action();
    this.#stage.redraw();
    return true;
  }

  /**
   * @param {Pane} pane
   * @param {(shown: Shown) => Promise<void>} take
   */
  #step(pane, take) {
    const { cursor } = pane;
    this.#steps = this.#steps.then(async () => {
      pane.scrollTo(cursor, "nearest");
      await this.#stage.whenRowsShow();
      const shown = pane.shown.find(({ place }) => place.join() === cursor.join());
      if (shown) await take(shown).catch(reportError);
    });
    this.#stage.attend(this.#steps);
  }

  /** The focus and its lane, if it is in this row. @param {Shown} shown */
  #focusIn(shown) {
    const focus = this.#stage.hasFocus(shown.row) ? this.#stage.state.get().focus : null;
    return { focus, lane: focus?.lane ?? 0 };
  }

  /**
   * From another row, it goes on from the same time.
   * @param {Shown} shown
   * @param {boolean} isForwards
   */
  async #goAlong(shown, isForwards) {
    const { state, settings } = this.#stage;
    const { focus, lane } = this.#focusIn(shown);
    const [begin, end] = settings.view;
    const other = state.get().focus?.start ?? -1;
    const entry = other >= begin && other < end ? other : isForwards ? begin : end;
    const time = focus ? (isForwards ? Math.max(focus.end, focus.start + 1) : focus.start) : entry;
    const track = { shown, lane };
    const detail = await this.#selection.findNext(track, time, isForwards);
    if (detail) this.#selection.choose(track, detail, { replace: true });
    this.#stage.drawNow();
    this.#tooltip.announce(track, detail);
  }

  /**
   * @param {Shown} shown
   * @param {number} lanesDown
   * @param {boolean} explain
   */
  async #chooseAgain(shown, lanesDown, explain) {
    const { row, isOpen } = shown;
    const { focus, lane } = this.#focusIn(shown);
    if (explain && row.kind === "group") return this.#stage.settings.setOpen([row.id], !isOpen);
    if (!focus) return this.#goAlong(shown, true);
    const track = { shown, lane: (lane + lanesDown) % laneCount(row) };
    const detail =
      (await this.#selection.find(track, [focus.start, focus.start + 1])) ??
      (await this.#selection.findNext(track, focus.start, true));
    if (detail) this.#selection.choose(track, detail, { explain, replace: !explain });
    if (!explain) this.#tooltip.announce(track, detail);
  }
}
