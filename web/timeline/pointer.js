// The mouse, the pen and the finger: what the wheel, a drag and a click do in each part.
import { AXIS_BOTTOM, STRIP_HEIGHT } from "./axis.js";
import { Scale, pan } from "./view.js";

/** @import { Selection } from "./selection.js" */
/** @import { Stage } from "./stage.js" */
/** @import { Tooltip } from "./tooltip.js" */

/** @typedef {{x: number, y: number}} Point On the canvas. Over the names, `x` is negative. */
/** @typedef {{move: (to: Point) => void}} Drag */

const LEAST_DRAG = 4;
const GRIP = 5;
/** The wheel's travel that doubles the view's width. A pinch reports far less for the same effort. */
const PIXELS_PER_DOUBLING = 240;
const PINCH_GAIN = 3;
const MOST_PINCH_STEP = 40;
const PIXELS_PER_LINE = 32;

/**
 * Selects from `anchor` to the pointer. Back undoes the whole drag.
 * @param {Stage} stage
 * @param {number} anchor A time.
 * @returns {Drag}
 */
function dragRange({ state, scale }, anchor) {
  let replace = false;
  return {
    move({ x }) {
      const time = Math.round(scale.time(Math.max(0, Math.min(scale.width, x))));
      if (time === anchor) return;
      state.update({ range: [Math.min(anchor, time), Math.max(anchor, time)] }, { replace });
      replace = true;
    },
  };
}

/**
 * Moves the view if the drag starts on it, and else draws a new one.
 * @param {Stage} stage
 * @param {Point} from
 * @returns {Drag}
 */
function dragStrip({ settings, scale }, from) {
  const { view, duration } = settings;
  const whole = new Scale([0, duration], scale.width);
  const [left, right] = whole.sides(...view);
  const isOnView = !whole.equals(scale) && from.x >= left - GRIP && from.x <= right + GRIP;
  const time = (/** @type {number} */ x) => Math.max(0, Math.min(duration, whole.time(x)));
  return {
    move({ x }) {
      const widths = (whole.time(x) - whole.time(from.x)) / (view[1] - view[0]);
      if (isOnView) settings.show(pan(view, widths, duration));
      else settings.show([time(Math.min(x, from.x)), time(Math.max(x, from.x))]);
    },
  };
}

/**
 * @param {Stage} stage
 * @param {Point} from
 * @returns {Drag}
 */
function dragRows(stage, from) {
  const { settings, scale } = stage;
  const { view, duration } = settings;
  const { element } = from.y < stage.main.top ? stage.upper : stage.main;
  const { scrollTop } = element;
  return {
    move({ x, y }) {
      if (from.x >= 0) settings.show(pan(view, (from.x - x) / scale.width, duration));
      element.scrollTop = scrollTop + from.y - y;
    },
  };
}

/**
 * The end of the selected range that stays if the other is dragged from `x`.
 * @param {Stage} stage
 * @param {number} x
 */
function farEnd({ state, scale }, x) {
  const { range } = state.get();
  const near = range?.findIndex((time) => Math.abs(scale.x(time) - x) <= GRIP) ?? -1;
  return near < 0 ? undefined : range?.[1 - near];
}

/**
 * @param {Stage} stage
 * @param {Point} from
 * @param {boolean} isShifted
 */
function startDrag(stage, from, isShifted) {
  if (from.y < STRIP_HEIGHT) return dragStrip(stage, from);
  const time = Math.round(stage.scale.time(from.x));
  if (from.y < AXIS_BOTTOM) return dragRange(stage, farEnd(stage, from.x) ?? time);
  return isShifted && from.x >= 0 ? dragRange(stage, time) : dragRows(stage, from);
}

export class Pointer {
  #stage;
  #selection;
  #tooltip;
  /** @type {{id: number, from: Point, action?: string, drag?: Drag} | undefined} */
  #press;

  /**
   * @param {Stage} stage
   * @param {Selection} selection
   * @param {Tooltip} tooltip
   */
  constructor(stage, selection, tooltip) {
    this.#stage = stage;
    this.#selection = selection;
    this.#tooltip = tooltip;
    const { element } = stage;
    element.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    element.onpointerdown = (event) => this.#down(event);
    element.onpointermove = (event) => this.#move(event);
    element.onpointerup = (event) => this.#up(event);
    element.onpointercancel = () => this.#release();
    element.onpointerleave = () => {
      stage.pivot = undefined;
      tooltip.hide();
    };
  }

  /** @param {MouseEvent} event */
  #pointOf({ clientX, clientY }) {
    const { left, top } = this.#stage.canvas.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  }

  /** @param {WheelEvent} event */
  #wheel(event) {
    const { settings, scale } = this.#stage;
    const { x, y } = this.#pointOf(event);
    if ((x < 0 || x >= scale.width) && !event.ctrlKey) return; // the browser scrolls the rows
    event.preventDefault();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : PIXELS_PER_LINE;
    const [across, down] = [event.deltaX * unit, event.deltaY * unit];
    if (event.shiftKey || Math.abs(across) > Math.abs(down))
      return settings.pan((across || down) / scale.width);
    const gain = event.ctrlKey && Math.abs(down) < MOST_PINCH_STEP ? PINCH_GAIN : 1;
    const pivot = y < STRIP_HEIGHT ? 0.5 : Math.max(0, Math.min(1, x / scale.width));
    settings.zoom(2 ** ((down * gain) / PIXELS_PER_DOUBLING), pivot);
  }

  /** @param {PointerEvent} event */
  #down(event) {
    const from = this.#pointOf(event);
    const isElsewhere = from.x >= this.#stage.scale.width || (from.x < 0 && from.y < AXIS_BOTTOM);
    if (event.button > 1 || !event.isPrimary || isElsewhere) return;
    if (event.button === 1) event.preventDefault(); // or the browser starts to scroll by itself
    const button = /** @type {Element} */ (event.target).closest("[data-action]");
    this.#press = { id: event.pointerId, from, action: button?.getAttribute("data-action") ?? "" };
    this.#stage.element.setPointerCapture(event.pointerId);
  }

  /** @param {PointerEvent} event */
  #move(event) {
    const stage = this.#stage;
    const point = this.#pointOf(event);
    const isOnTime = point.x >= 0 && point.x < stage.scale.width && point.y >= STRIP_HEIGHT;
    stage.pivot = isOnTime ? point.x / stage.scale.width : undefined;
    const press = this.#press;
    if (!press) {
      const isOnGrip = isOnTime && point.y < AXIS_BOTTOM && farEnd(stage, point.x) !== undefined;
      stage.element.classList.toggle("on-grip", isOnGrip);
      return isOnTime ? this.#tooltip.hover(point.x, point.y) : this.#tooltip.hide();
    }
    if (event.pointerId !== press.id) return;
    if (!press.drag && Math.hypot(point.x - press.from.x, point.y - press.from.y) < LEAST_DRAG)
      return;
    press.drag ??= startDrag(stage, press.from, event.shiftKey);
    stage.element.classList.add("dragging");
    this.#tooltip.hide();
    press.drag.move(point);
  }

  /** @param {PointerEvent} event */
  #up(event) {
    const press = this.#press;
    if (event.pointerId !== press?.id) return;
    this.#release();
    if (!press.drag && event.button === 0) this.#click(press.from, press.action);
  }

  #release() {
    this.#press = undefined;
    this.#stage.element.classList.remove("dragging");
  }

  /**
   * @param {Point} point
   * @param {string | undefined} action
   */
  #click({ x, y }, action) {
    const stage = this.#stage;
    const { settings, scale, state } = stage;
    if (y < STRIP_HEIGHT) {
      const time = (x / scale.width) * settings.duration;
      return settings.pan(scale.x(time) / scale.width - 0.5);
    }
    if (y < AXIS_BOTTOM) return state.update({ range: null });
    const track = stage.trackAt(y);
    if (!track) return state.update({ focus: null });
    const { row, pane, place, isOpen } = track.shown;
    pane.cursor = place;
    stage.redraw();
    if (action === "pin") return settings.togglePin(row.id);
    if (action === "close") return state.update({ why: null });
    if (action === "toggle" || (row.kind === "group" && !row.closes))
      return settings.setOpen([row.id], !isOpen);
    if (x < 0) return;
    this.#tooltip.hide();
    const found = this.#selection.find(track, scale.pixel(x));
    stage.attend(found.then((detail) => this.#selection.choose(track, detail, { explain: true })));
  }
}
