// Zoom, search and details for the flame graph that src/export/stacks/svg.c writes.
"use strict";

(() => {
  /**
   * @typedef {object} Box
   * @property {SVGSVGElement} element
   * @property {string} name
   * @property {string} details
   * @property {number} left In percent of the whole, as is the width.
   * @property {number} width
   * @property {number} top
   * @property {Box | undefined} caller
   */

  const SVG = "http://www.w3.org/2000/svg";
  const HTML = "http://www.w3.org/1999/xhtml";
  const HINT = "Click a frame to zoom, and press Escape to go back. Press / to search.";
  const FOOTER_HEIGHT = 24;
  const LEAST_LABELLED_WIDTH = 22;
  const LEAST_EDGED_WIDTH = 3;

  /** @param {string} id */
  function byId(id) {
    const element = document.getElementById(id);
    if (!(element instanceof SVGGraphicsElement)) throw new Error(`the graph has no #${id}`);
    return element;
  }

  /**
   * @param {Element} parent
   * @param {string} namespace
   * @param {string} tag
   * @param {Record<string, string | number>} attributes
   */
  function append(parent, namespace, tag, attributes = {}) {
    const element = document.createElementNS(namespace, tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
    return parent.appendChild(element);
  }

  /**
   * A caller comes before its callees, and is drawn above them.
   * @param {Element} parent
   */
  function readBoxes(parent) {
    /** @type {Box[]} */
    const boxes = [];
    for (const element of parent.querySelectorAll("svg")) {
      const read = (/** @type {string} */ name) => parseFloat(element.getAttribute(name) ?? "");
      const top = read("y");
      let caller = boxes.at(-1);
      while (caller && caller.top >= top) caller = caller.caller;
      const lines = (element.querySelector("title")?.textContent ?? "").split("\n");
      const [name, weights, ...source] = lines;
      const details = [weights, name, ...source].join("\u2003");
      boxes.push({ element, name, details, left: read("x"), width: read("width"), top, caller });
    }
    return boxes;
  }

  /**
   * Text matches in any letter case. Only /slashes/ make a regular expression, since names are
   * full of brackets and dots.
   * @param {string} query
   * @returns {(name: string) => boolean}
   * @throws {SyntaxError}
   */
  function compile(query) {
    const [, source, flags] = /^\/(.+)\/(i?)$/.exec(query) ?? [];
    if (source) {
      const pattern = new RegExp(source, flags);
      return (name) => pattern.test(name);
    }
    const part = query.toLowerCase();
    return (name) => part !== "" && name.toLowerCase().includes(part);
  }

  const root = document.documentElement;
  const header = byId("header");
  const graph = byId("boxes");
  const boxes = readBoxes(graph);
  const boxOf = new Map(boxes.map((box) => [/** @type {Element} */ (box.element), box]));
  let focus = boxes[0];

  // Beside the legend, which a narrow window can spare better than the heading.
  const place = { id: "controls", y: 27, width: "99%", height: 25 };
  const area = append(header, SVG, "foreignObject", place);
  const bar = append(area, HTML, "div");
  const share = append(bar, HTML, "output");
  const input = /** @type {HTMLInputElement} */ (
    append(bar, HTML, "input", { placeholder: "Search: text or /regex/", "aria-label": "Search" })
  );
  const reset = append(bar, HTML, "button");
  const footer = append(root, SVG, "g", { id: "footer" });
  append(footer, SVG, "rect", { width: "100%", height: FOOTER_HEIGHT });
  const status = append(footer, SVG, "text", { id: "status", x: "1%", y: 16 });

  function draw(hasMoved = false) {
    const callers = new Set();
    for (let box = focus.caller; box; box = box.caller) callers.add(box);
    const within = new Set([focus]);
    const scale = 100 / focus.width;
    const pixel = 100 / window.innerWidth;
    for (const box of boxes) {
      if (box.caller && within.has(box.caller)) within.add(box);
      const { element } = box;
      const isCaller = callers.has(box);
      const isShown = isCaller || within.has(box);
      element.classList.toggle("hidden", !isShown);
      if (!isShown) continue;
      const width = isCaller ? 100 : box.width * scale;
      if (hasMoved) {
        element.setAttribute("x", `${isCaller ? 0 : (box.left - focus.left) * scale}%`);
        element.setAttribute("width", `${width}%`);
      }
      element.classList.toggle("caller", isCaller);
      element.classList.toggle("narrow", width < LEAST_LABELLED_WIDTH * pixel);
      element.classList.toggle("thin", width < LEAST_EDGED_WIDTH * pixel);
    }
    reset.toggleAttribute("disabled", focus === boxes[0]);
  }

  /** @param {Box} box */
  function zoom(box) {
    focus = box;
    draw(true);
  }

  /**
   * Marks the matches, and returns their share. A match within a match adds nothing.
   * @param {(name: string) => boolean} matches
   */
  function mark(matches) {
    const covered = new Set();
    let percent = 0;
    for (const box of boxes.slice(1)) {
      const isMatch = matches(box.name);
      const isCovered = covered.has(box.caller);
      box.element.classList.toggle("match", isMatch);
      if (isMatch || isCovered) covered.add(box);
      if (isMatch && !isCovered) percent += box.width;
    }
    return percent;
  }

  function search() {
    try {
      const percent = mark(compile(input.value));
      const figure = percent.toFixed(percent > 0 && percent < 0.1 ? 4 : 2);
      // Frames that were left out may match as well.
      const bound = graph.classList.contains("partial") ? "at least " : "";
      share.textContent = input.value && `Matched ${bound}${figure}% of all`;
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
      mark(() => false);
      share.textContent = "Not a regular expression";
    }
  }

  /** Keeps the header and the footer in sight, since SVG has no fixed positions. */
  function pin() {
    const { top, height } = root.getBoundingClientRect();
    const bottom = Math.min(height, window.innerHeight - top);
    header.setAttribute("transform", `translate(0 ${-top})`);
    footer.setAttribute("transform", `translate(0 ${bottom - FOOTER_HEIGHT})`);
  }

  /** @param {Event} event */
  function boxAt({ target }) {
    const element = target instanceof Element ? target.closest("svg") : null;
    return element ? boxOf.get(element) : undefined;
  }

  /** @param {KeyboardEvent} event */
  function press(event) {
    const isTyping = event.target === input;
    const isFind = event.key === "f" && (event.ctrlKey || event.metaKey);
    if (event.key === "Escape") {
      if (isTyping || focus === boxes[0]) input.value = "";
      else zoom(boxes[0]);
      input.blur();
      search();
    } else if (isFind || (event.key === "/" && !isTyping)) {
      event.preventDefault();
      input.focus({ preventScroll: true });
      input.select();
    }
  }

  graph.addEventListener("click", (event) => zoom(boxAt(event) ?? focus));
  root.addEventListener("mouseover", (event) => {
    status.textContent = boxAt(event)?.details ?? HINT;
  });
  reset.addEventListener("click", () => zoom(boxes[0]));
  input.addEventListener("input", search);
  window.addEventListener("keydown", press);
  window.addEventListener("scroll", pin);
  window.addEventListener("resize", () => {
    draw();
    pin();
  });

  root.classList.add("live");
  reset.textContent = "Reset zoom";
  status.textContent = HINT;
  draw();
  pin();
})();
