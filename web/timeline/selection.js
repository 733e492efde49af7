// Choosing an interval, and bringing into sight the place that the state names.
import { RUN_SIZE, POINT_SIZE } from "./frames.js";
import { Latest } from "./latest.js";
import { PATH_ROW } from "./path.js";
import { locate } from "./rows.js";
import { bringIntoView, fit } from "./view.js";

/** @import { State } from "../state.js" */
/** @import { Stage, Track } from "./stage.js" */
/** @import { Detail, Row } from "./types.js" */
/** @import { Range } from "./view.js" */

/** A critical path is zoomed to if it would be narrower than this part of the view. */
const LEAST_PATH_SHARE = 1 / 8;
/** How many runs a step looks into, since a run may prove to hold nothing new. */
const MOST_TRIES = 3;

export class Selection {
  #stage;
  #reveals;
  #isOwnChange = false;
  /** @type {number[] | undefined} A place that the main pane is on its way to. */
  #restoring;
  #scrollTop = 0;

  /** @param {Stage} stage */
  constructor(stage) {
    this.#stage = stage;
    this.#reveals = new Latest(stage.redraw);
    stage.state.subscribe((state, changed) => this.#isOwnChange || this.#follow(state, changed));
    stage.addEventListener("drawn", () => this.#noteScroll());
    const state = stage.state.get();
    this.#follow(state, new Set(Object.keys(state).filter((key) => state[key] !== null)));
  }

  /**
   * The interval that a lane shows in a stretch of time.
   * @param {Track} track
   * @param {Range} range
   * @param {AbortSignal} [signal]
   * @returns {Promise<Detail | null>}
   */
  async find({ shown, lane }, [begin, end], signal) {
    const { api, path, hasPaths } = this.#stage;
    const segment = this.#stage.isOnPath(shown) && path.segmentAt(shown.row, [begin, end]);
    if (segment) return segment;
    if (shown.row.kind === "group") return null;
    const detail = await api.get("detail", { row: shown.row.id, lane, begin, end }, { signal });
    if (!detail) return null;
    const isCall = shown.row.type === "thread" && lane > 0;
    const hasCause = detail.is_wait || detail.is_span || isCall;
    const canExplain = hasPaths && hasCause && detail.tid > 0 && detail.start < detail.end;
    return { ...detail, canExplain };
  }

  /**
   * The interval after `time` in a lane, or before it, as far as the view shows any.
   * @param {Track} track
   * @param {number} time
   * @param {boolean} isForwards
   */
  async findNext(track, time, isForwards) {
    const pieces = this.#piecesOf(track);
    const ahead = isForwards
      ? pieces.filter(([, end]) => end > time).map(([start]) => Math.max(start, time))
      : pieces
          .filter(([start]) => start < time)
          .map(([, end]) => Math.min(end, time))
          .reverse();
    const { scale } = this.#stage;
    const reach = Math.ceil(2 * (scale.time(1) - scale.begin));
    for (const [from, length] of [
      [time, 1],
      ...ahead.slice(0, MOST_TRIES).map((at) => [at, reach]),
    ]) {
      /** @type {Range} */
      const range = isForwards ? [from, from + length] : [Math.max(0, from - length), from];
      const detail = range[0] < range[1] && (await this.find(track, range));
      if (detail && (isForwards ? detail.end > time : detail.start < time)) return detail;
    }
    return null;
  }

  /**
   * Makes an interval the focus, or clears that.
   * @param {Track} track
   * @param {Detail | null} detail
   * @param {{explain?: boolean, replace?: boolean}} options
   */
  choose({ shown, lane }, detail, { explain = false, replace = false }) {
    if (!detail) return this.#update({ focus: null }, replace);
    const { settings } = this.#stage;
    const { start, end, tid = undefined } = detail;
    const row = "depth" in detail ? PATH_ROW : shown.row.id;
    const focus = { row, ...(row !== PATH_ROW && { lane }), ...(tid && { tid }), start, end };
    const view = bringIntoView(settings.view, [start, Math.max(end, start + 1)], settings.duration);
    /** @type {Partial<State>} */
    const patch = { focus, ...(view[0] !== settings.view[0] && { view }) };
    if (explain && tid && detail.canExplain)
      Object.assign(patch, { why: { tid, start, end }, panel: "why" }, this.#legibly(start, end));
    this.#update(patch, replace);
  }

  /**
   * A view in which an interval can be read, unless the present one is.
   * @param {number} start
   * @param {number} end
   */
  #legibly(start, end) {
    const { view, duration } = this.#stage.settings;
    const seen = Math.min(end, view[1]) - Math.max(start, view[0]);
    const isLegible = seen >= (view[1] - view[0]) * LEAST_PATH_SHARE;
    return isLegible ? {} : { view: fit([start, end], duration) };
  }

  /**
   * The times of what a lane draws.
   * @param {Track} track
   * @returns {Range[]}
   */
  #piecesOf({ shown: { row }, lane }) {
    const { frames, path } = this.#stage;
    if (row.id === PATH_ROW) return path.segments.map(({ start, end }) => [start, end]);
    const frame = frames.get(row.id);
    if (!frame) return [];
    const runs = frame.points ?? frame.lanes?.[lane] ?? [];
    const size = frame.points ? POINT_SIZE : RUN_SIZE;
    const time = (/** @type {number} */ i) => Math.floor(frame.scale.time(runs[i]));
    return Array.from({ length: runs.length / size }, (_, i) => [
      time(i * size),
      time(i * size + 1),
    ]);
  }

  /**
   * @param {Partial<State>} patch
   * @param {boolean} replace
   */
  #update(patch, replace) {
    this.#isOwnChange = true;
    try {
      this.#stage.state.update(patch, { replace });
    } finally {
      this.#isOwnChange = false;
    }
  }

  /**
   * Follows a link, Back or a reload. What came with its own view or scroll keeps them.
   * @param {State} state
   * @param {Set<string>} changed
   */
  #follow({ focus, why }, changed) {
    const stage = this.#stage;
    const place = (changed.has("why") && why) || (changed.has("focus") && focus);
    const wasClicked = changed.has("focus") && focus?.row !== undefined;
    if (place && !changed.has("view") && !wasClicked)
      this.#update(this.#legibly(place.start, place.end), true);
    if (["scroll", "search", "sort", "active"].some((key) => changed.has(key))) {
      stage.attend(this.#restoreScroll());
      if (changed.has("scroll")) return;
    }
    if (!changed.has("focus") || !focus || focus.row === PATH_ROW) return;
    this.#reveals.cancel();
    this.#reveals.run(focus, (signal) => {
      const reveal = this.#reveal(focus, signal);
      stage.attend(reveal.catch(() => {})); // #reveals reports it
      return reveal;
    });
  }

  async #restoreScroll() {
    const { main, settings } = this.#stage;
    const place = (this.#restoring = settings.scroll);
    await main.tree.reach(place);
    if (this.#restoring !== place) return;
    main.scrollTo(place, "top");
    this.#scrollTop = main.element.scrollTop;
    this.#restoring = undefined;
  }

  #noteScroll() {
    const { main } = this.#stage;
    if (this.#restoring || !main.isComplete || main.element.scrollTop === this.#scrollTop) return;
    this.#scrollTop = main.element.scrollTop;
    this.#update({ scroll: this.#scrollTop ? main.shown[0].place : null }, true);
  }

  /**
   * @param {NonNullable<State["focus"]>} focus
   * @param {AbortSignal} signal
   */
  async #reveal(focus, signal) {
    const stage = this.#stage;
    const { main, settings } = stage;
    await stage.whenRowsShow();
    if (stage.inSight.some((shown) => stage.hasFocus(shown.row))) return;
    const row = await this.#locate(focus, signal);
    if (!row?.path || !row.place) return;
    if (settings.isFiltered) this.#update({ search: null, active: null }, true);
    settings.setOpen(row.path, true);
    await main.tree.reach(row.place);
    signal.throwIfAborted();
    main.cursor = row.place;
    main.scrollTo(row.place, "middle");
  }

  /**
   * @param {NonNullable<State["focus"]>} focus
   * @param {AbortSignal} signal
   */
  async #locate({ row, tid, cpu, start }, signal) {
    const { api, settings } = this.#stage;
    const { sort } = settings;
    if (typeof row === "string") return locate(api, { ids: row, sort }, signal);
    if (tid) return locate(api, { tid, at: start, sort }, signal);
    if (cpu === undefined) return undefined;
    /** @type {{rows: Row[]}} */
    const { rows } = await api.get("rows", { search: `CPU ${cpu}`, sort: "id" }, { signal });
    const found = rows.find((other) => other.type === "cpu" && other.cpu === cpu);
    return found && locate(api, { ids: found.id, sort }, signal);
  }
}
