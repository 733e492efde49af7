// The picture: one canvas under two panes of rows. It is drawn at most once for each frame.
import { el } from "../dom.js";
import { Arrows, drawArrows } from "./arrows.js";
import { AXIS_BOTTOM, Strip, drawAxis, drawRange } from "./axis.js";
import { drawLosses, drawRow } from "./draw_rows.js";
import { Frames } from "./frames.js";
import { laneAt, laneBox, laneCount } from "./geometry.js";
import { Palette } from "./palette.js";
import { Pane } from "./pane.js";
import { CriticalPath, PATH_ROW, drawPath, underlinePath } from "./path.js";
import { Pen } from "./pen.js";
import { mainTree, upperTree } from "./rows.js";
import { Scale } from "./view.js";

/** @import { Shown } from "./pane.js" */
/** @import { Settings } from "./settings.js" */
/** @import { Row } from "./types.js" */

/** @typedef {{shown: Shown, lane: number}} Track One lane of a row on the screen. */

/** It fires "drawn" after each drawing. */
export class Stage extends EventTarget {
  #request = 0;
  #listing = "";
  #ratio = devicePixelRatio;
  /** @type {Set<Promise<unknown>>} */
  #chores = new Set();
  canvas = el("canvas", { "aria-hidden": "true" });
  pen = new Pen(this.canvas, new Palette());
  upper = new Pane("upper-rows", "Critical path and pinned rows");
  main = new Pane("rows", "Rows");
  panes = [this.upper, this.main];
  element = el("div", { class: "stage" }, this.canvas, this.upper.element, this.main.element);
  scale = new Scale([0, 1], 1);
  /** @type {number | undefined} Where the pointer is, from 0 to 1 across the view. */
  pivot;

  /**
   * @param {import("../app.js").Shared} shared
   * @param {Settings} settings
   */
  constructor(shared, settings) {
    super();
    this.api = shared.api;
    this.state = shared.state;
    this.hasPaths = shared.source.tables.some(({ name }) => name === "critical-path");
    this.settings = settings;
    this.frames = new Frames(this.api, this.redraw);
    this.arrows = new Arrows(shared, this.redraw);
    this.path = new CriticalPath(shared, () => this.#replaceUpper(), this.redraw);
    this.#replaceMain();
    this.strip = new Strip(this.api, settings.duration, this.redraw);
    this.#replaceUpper();

    this.state.subscribe((_, changed) => this.#follow(changed));
    new ResizeObserver(this.redraw).observe(this.element);
    for (const pane of this.panes) pane.element.addEventListener("scroll", this.redraw);
    addEventListener("resize", this.redraw);
    addEventListener("themechange", () => {
      this.pen.palette = new Palette();
      this.redraw();
    });
  }

  redraw = () => {
    this.element.setAttribute("aria-busy", "true");
    this.#request ||= requestAnimationFrame(() => this.drawNow());
  };

  /**
   * Counts as busy until `chore` ends.
   * @param {Promise<unknown>} chore
   */
  attend(chore) {
    this.#chores.add(chore);
    this.redraw();
    chore.finally(() => {
      this.#chores.delete(chore);
      this.redraw();
    });
  }

  async whenRowsShow() {
    this.redraw();
    do {
      await new Promise((resolve) => this.addEventListener("drawn", resolve, { once: true }));
    } while (this.path.isBusy || this.panes.some((pane) => !pane.isComplete));
  }

  /** The rows whose middles are in sight. */
  get inSight() {
    return this.panes
      .flatMap((pane) => pane.shown)
      .filter(({ y, height, pane }) => y + height / 2 > pane.top && y + height / 2 < pane.bottom);
  }

  /**
   * @param {number} y On the canvas.
   * @returns {Track | undefined}
   */
  trackAt(y) {
    const pane = this.panes.find(({ top, bottom }) => y >= top && y < bottom);
    const shown = pane?.shown.find((row) => y >= row.y && y < row.y + row.height);
    return shown && { shown, lane: laneAt(shown.row, y - shown.y) };
  }

  /** Whether it is one of the rows of the critical path. @param {Shown} shown */
  isOnPath({ pane, place }) {
    return (
      pane === this.upper && pane.tree.isLoaded && place[0] === 0 && Boolean(this.path.heading)
    );
  }

  /** Whether the row has the interval that was clicked, or that a link led to. @param {Row} row */
  hasFocus(row) {
    const { focus } = this.state.get();
    if (focus?.row !== undefined) return row.id === focus.row;
    if (focus?.tid !== undefined) return row.type === "thread" && row.tid === focus.tid;
    return row.type === "cpu" && row.cpu === focus?.cpu;
  }

  drawNow() {
    cancelAnimationFrame(this.#request);
    this.#request = 0;
    this.path.want(this.settings.view);
    this.#layOut();
    if (this.scale.width < 1) return;
    const rows = this.panes.flatMap((pane) => pane.shown.map(({ row }) => row));
    const filled = rows.filter((row) => row.kind !== "group").map((row) => row.id);
    this.frames.want(filled, this.scale);
    this.arrows.want();
    this.#draw();
    const isLoading = [this.frames, this.arrows, this.path, this.strip].some((part) => part.isBusy);
    const isBusy =
      isLoading || this.#chores.size > 0 || this.panes.some((pane) => !pane.isComplete);
    this.element.setAttribute("aria-busy", `${isBusy || this.#request !== 0}`);
    this.dispatchEvent(new Event("drawn"));
  }

  /** @param {Set<string>} changed */
  #follow(changed) {
    if (this.#listing !== this.settings.listing) this.#replaceMain();
    if (changed.has("pins")) this.#replaceUpper();
    if (changed.has("open") || changed.has("closed"))
      for (const pane of this.panes) pane.tree.reopen();
    this.redraw();
  }

  #replaceMain() {
    this.#listing = this.settings.listing;
    this.main.tree = mainTree(this.api, this.settings, this.redraw);
  }

  #replaceUpper() {
    this.upper.tree = upperTree(this.api, this.settings, this.path, this.redraw);
    this.redraw();
  }

  #layOut() {
    const { upper, main } = this;
    const [oldTop, pins] = [main.element.offsetTop, this.settings.pins];
    if (upper.tree.isLoaded) {
      if (!upper.tree.height && upper.element === document.activeElement) main.element.focus();
      upper.element.hidden = !upper.tree.height;
      upper.resize();
    }
    main.resize();
    if (main.element.offsetTop !== oldTop && main.current) main.scrollTo(main.cursor, "nearest");
    for (const pane of this.panes)
      pane.render({
        isPinned: ({ id }) => pins.includes(id),
        hasFocus: (row) => this.hasFocus(row),
      });
    this.scale = new Scale(this.settings.view, main.element.clientWidth - this.canvas.offsetLeft);
  }

  #draw() {
    const { pen, scale } = this;
    const { range, focus } = this.state.get();
    const bottom = this.element.clientHeight;
    if (this.#ratio !== devicePixelRatio) pen.palette = new Palette();
    this.#ratio = devicePixelRatio;
    pen.begin(scale.width, bottom);
    this.strip.draw(pen, scale, range);
    drawAxis(pen, scale, range, bottom);
    for (const pane of this.panes) pen.within(pane.top, pane.bottom, () => this.#drawPane(pane));
    if (range) drawRange(pen, scale, range, bottom);
    if (focus) {
      const [left, right] = scale.sides(focus.start, focus.end);
      pen.box(pen.palette.text, left, AXIS_BOTTOM - 4, Math.max(2, right - left), 3);
    }
    const rows = this.inSight.filter((shown) => !this.isOnPath(shown));
    pen.within(AXIS_BOTTOM, bottom, () =>
      drawArrows(pen, scale, this.arrows.found, rows, focus?.row),
    );
  }

  /** @param {Pane} pane */
  #drawPane(pane) {
    const { pen, scale, path } = this;
    for (const shown of pane.shown) {
      const { row, y, height } = shown;
      const frame = this.frames.get(row.id);
      const cpu = row.type === "cpu" || row.type === "losses" ? row.cpu : undefined;
      drawRow(pen, scale, shown, frame);
      drawLosses(pen, scale, { y, height, cpu }, frame);
      if (!this.isOnPath(shown) && row.id !== PATH_ROW) underlinePath(pen, scale, path, shown);
    }
    if (pane === this.upper && pane.tree.isLoaded && path.heading) drawPath(pen, scale, path, pane);
    for (const shown of pane.shown) if (this.hasFocus(shown.row)) this.#drawFocus(shown);
  }

  /** @param {Shown} shown */
  #drawFocus(shown) {
    const { focus } = this.state.get();
    if (!focus || (this.isOnPath(shown) && shown.row.id !== PATH_ROW)) return;
    const { lane } = focus;
    const hasLane = lane !== undefined && lane >= 0 && lane < laneCount(shown.row);
    const [top, height] = hasLane ? laneBox(shown.row, lane) : [2, shown.height - 5];
    const [left, right] = this.scale.sides(focus.start, focus.end);
    this.pen.outline(this.pen.palette.text, left, shown.y + top, right - left, height, 1.5);
  }
}
