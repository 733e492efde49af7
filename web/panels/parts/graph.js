// A flame graph in use: zoom, search, details and keys.
import { el, fill, svg } from "../../dom.js";
import { state } from "../../state.js";
import { drawBoxes, search } from "./boxes.js";
import { textOf } from "./controls.js";

/** @import { Box } from "./boxes.js" */

export class Graph {
  /** @type {Box[]} */
  #boxes = [];
  #isPartial = false;
  /** @type {Map<Box, SVGElement>} */
  #drawn = new Map();
  /** @type {Box | undefined} The one that the keys are on. */
  #cursor;
  #width = 0;
  #picture = svg("svg", { id: "boxes" });
  #frame = el("div", { class: "scroller", tabindex: 0, role: "application" }, this.#picture);
  #details = el("div", { class: "details", role: "status" });
  #legend = el("div", { class: "legend muted" });
  #notes = el("div", { class: "notes muted" });
  /** Says how much the search matches. */
  share = el("output");
  element = el(
    "div",
    { class: "graph" },
    this.#frame,
    el("footer", {}, this.#details, this.#legend, this.#notes),
  );

  constructor() {
    this.#frame.ariaLabel = "Flame graph";
    this.#frame.onclick = (event) => this.#zoom(this.#boxAt(event));
    this.#frame.onmouseover = (event) => this.#describe(this.#boxAt(event));
    this.#frame.onmouseleave = () => this.#describe();
    this.#frame.onkeydown = (event) => this.#press(event.key) && event.preventDefault();
    new ResizeObserver(() => {
      if (this.#picture.clientWidth !== this.#width) requestAnimationFrame(() => this.draw());
    }).observe(this.#frame);
  }

  /**
   * @param {Box[]} boxes
   * @param {{legend: Record<string, string>, notes: string, is_partial: boolean}} about
   */
  set(boxes, { legend, notes, is_partial }) {
    this.#boxes = boxes;
    this.#isPartial = is_partial;
    this.#cursor = undefined;
    const keys = Object.entries(legend).map(([name, meaning]) => {
      const size = { width: 9, height: 9 };
      return el("span", {}, svg("svg", size, svg("rect", { ...size, class: name })), meaning);
    });
    fill(this.#legend, keys);
    fill(this.#notes, notes, is_partial && "The narrowest or deepest frames are left out.");
  }

  get #top() {
    return this.#boxes.find(({ id }) => id === textOf("flame_zoom")) ?? this.#boxes[0];
  }

  draw() {
    this.#width = this.#picture.clientWidth;
    if (!this.#width) return;
    this.#drawn = drawBoxes(this.#picture, this.#boxes, this.#top, this.#search());
    this.#point(this.#cursor && this.#drawn.has(this.#cursor) ? this.#cursor : this.#top);
  }

  /** @returns {Set<Box>} */
  #search() {
    const query = textOf("flame_search");
    try {
      const { matches, share } = search(this.#boxes, query);
      const figure = (100 * share).toFixed(share > 0 && share < 0.001 ? 4 : 2);
      fill(this.share, query && `Matched ${this.#isPartial ? "at least " : ""}${figure}% of all`);
      return matches;
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
      fill(this.share, "Not a regular expression");
      return new Set();
    }
  }

  /** @param {Event} event */
  #boxAt({ target }) {
    const element = target instanceof Element && target.closest("svg");
    return [...this.#drawn].find(([, drawn]) => drawn === element)?.[0];
  }

  /** @param {Box | undefined} box */
  #zoom(box) {
    if (!box) return;
    this.#point(box);
    state.update({ flame_zoom: box.parent ? box.id : null });
  }

  #describe(box = this.#cursor) {
    if (!box) return;
    const place = el("span", { class: "muted" }, box.place);
    fill(this.#details, el("b", {}, box.name), " ", el("span", {}, box.weights), " ", place);
  }

  /** @param {Box} box */
  #point(box) {
    this.#picture.querySelector(".cursor")?.classList.remove("cursor");
    this.#drawn.get(box)?.classList.add("cursor");
    this.#cursor = box;
    this.#describe();
  }

  /**
   * @param {string} key
   * @returns {boolean} Whether it was for the graph.
   */
  #press(key) {
    const at = this.#cursor;
    if (!at) return false;
    if (key === "Enter" || (key === "Escape" && this.#top.parent)) {
      this.#zoom(key === "Enter" ? at : this.#boxes[0]);
      return true;
    }
    const row = [...this.#drawn.keys()].filter(({ depth }) => depth === at.depth);
    const below = at.children.filter((box) => this.#drawn.has(box));
    /** @type {Record<string, Box | undefined>} */
    const ways = {
      ArrowUp: at.parent,
      ArrowDown: below.sort((a, b) => b.width - a.width)[0],
      ArrowLeft: row[row.indexOf(at) - 1],
      ArrowRight: row[row.indexOf(at) + 1],
    };
    if (!Object.hasOwn(ways, key)) return false;
    const next = ways[key] ?? at;
    this.#point(next);
    this.#drawn.get(next)?.firstElementChild?.scrollIntoView({ block: "nearest" });
    return true;
  }
}
