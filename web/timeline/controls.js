// What surrounds the picture: the search and the order of rows, the legend, and buttons to zoom.
import { el, fill } from "../dom.js";
import { formatCount, formatDuration } from "../format.js";
import { Pen } from "./pen.js";
import { SORTS } from "./settings.js";

/** @import { Stage } from "./stage.js" */

const SWATCH = { width: 18, height: 11 };
/** Each style, and what it means. */
const LEGEND = {
  user: "A thread runs its own code",
  syscall: "A thread runs in a system call",
  runnable: "A thread waits for a CPU",
  blocked: "A thread sleeps",
  interrupted: "An interrupt has a thread's CPU",
  irq: "A hard interrupt runs",
  softirq: "A softirq runs",
  unknown: "The trace does not tell",
  lost: "The tracer lost events",
};

/** @param {Stage} stage */
function whyEmpty({ main: { tree }, settings }) {
  if (tree.hasFailed) return "The rows could not be read.";
  if (!tree.isLoaded) return "Loading…";
  if (settings.active) return "No such row is active in the selected range.";
  return settings.isFiltered ? `No row matches “${settings.search}”.` : "This trace has no rows.";
}

/** @param {Stage} stage */
export function mountRowControls(stage) {
  const { state, settings, main } = stage;
  /** @param {Record<string, unknown>} patch */
  const relist = (patch) => state.update({ ...patch, scroll: null }, { replace: true });
  /** @type {HTMLInputElement} */
  const search = el("input", {
    type: "search",
    placeholder: "Find a name, TID or PID",
    "aria-label": "Search rows",
    maxlength: 200,
    spellcheck: "false",
    oninput: () => relist({ search: search.value || null }),
    onkeydown: (/** @type {KeyboardEvent} */ event) => {
      const isDone = event.key === "Escape" && !search.value;
      if (!isDone && event.key !== "Enter" && event.key !== "ArrowDown") return;
      event.preventDefault();
      main.element.focus();
    },
  });
  const options = Object.entries(SORTS).map(([value, text]) => el("option", { value }, text));
  const onchange = () => relist({ sort: sort.value || null });
  /** @type {HTMLSelectElement} */
  const sort = el("select", { "aria-label": "Order of rows", onchange }, options);
  const active = el(
    "button",
    { title: "List only the rows that are active in the selected range" },
    "Active",
  );
  active.onclick = () =>
    relist(
      settings.active
        ? { active: null }
        : { active: true, range: state.get().range ?? settings.view },
    );
  const summary = el("span", { class: "muted" });
  const empty = el("p", { class: "empty muted", role: "status" });
  stage.element.prepend(
    el("div", { class: "corner" }, el("div", {}, search, active), el("div", {}, sort, summary)),
  );
  stage.element.append(empty);

  const showSettings = () => {
    if (search.value !== settings.search) search.value = settings.search;
    sort.value = settings.sort;
    active.setAttribute("aria-pressed", `${settings.active !== null}`);
  };
  showSettings();
  state.subscribe(showSettings);
  stage.addEventListener("drawn", () => {
    const { isLoaded, total } = main.tree;
    const width = formatDuration(stage.scale.end - stage.scale.begin);
    fill(
      summary,
      isLoaded && settings.isFiltered && `${formatCount(total)} found · `,
      `${width} wide`,
    );
    const text = main.shown.length || total ? "" : whyEmpty(stage);
    if (empty.textContent !== text) fill(empty, text);
  });
  return search;
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {import("./palette.js").Palette} palette
 * @param {string} style
 */
function drawSwatch(canvas, palette, style) {
  const pen = new Pen(canvas, palette);
  const paint = style === "lost" ? { fill: palette.hatch, height: 1 } : palette.paint(style);
  const height = Math.round(SWATCH.height * paint.height);
  pen.begin(SWATCH.width, SWATCH.height);
  pen.box(paint.fill, 0, (SWATCH.height - height) / 2, SWATCH.width, height);
}

/** @param {Stage} stage */
function legend(stage) {
  const swatches = new Map(Object.keys(LEGEND).map((style) => [style, el("canvas")]));
  /** @type {unknown} */
  let drawnWith;
  stage.addEventListener("drawn", () => {
    const { palette } = stage.pen;
    if (palette !== drawnWith)
      swatches.forEach((canvas, style) => drawSwatch(canvas, palette, style));
    drawnWith = palette;
  });
  const items = Object.entries(LEGEND).map(([style, title]) =>
    el("li", { title }, swatches.get(style), style),
  );
  return el("ul", { class: "legend", "aria-label": "Legend" }, items);
}

/** @param {Stage} stage */
export function footer(stage) {
  const { settings } = stage;
  /** @type {(text: string, name: string, key: string, onclick: () => void) => HTMLElement} */
  const button = (text, name, key, onclick) =>
    el("button", { class: "quiet", "aria-label": name, title: `${name} (${key})`, onclick }, text);
  const toSelection = button("Selection", "Zoom to the selection", "F", () =>
    settings.showSelection(),
  );
  stage.addEventListener("drawn", () =>
    toSelection.toggleAttribute("disabled", !settings.selection),
  );
  return el(
    "footer",
    {},
    legend(stage),
    el("span", { class: "hints" }, "Wheel zooms · drag moves · Shift+drag selects"),
    button("−", "Zoom out", "S", () => settings.zoom(2)),
    button("+", "Zoom in", "W", () => settings.zoom(1 / 2)),
    toSelection,
    button("All", "Show all of the trace", "0", () => settings.showAll()),
  );
}
