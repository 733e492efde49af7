// The flame graph of the samples, by any measure: upright or inverted, alone or as a difference.
import { el } from "../dom.js";
import { readBoxes } from "./parts/boxes.js";
import {
  createChoice,
  createMeasureChoice,
  createToggle,
  rangeParams,
  textOf,
} from "./parts/controls.js";
import { Graph } from "./parts/graph.js";
import { claimSlash, note, Sheet } from "./parts/sheet.js";

/** @import { Context, Keys } from "../app.js" */

export const id = "flame";
export const title = "Flame graph";
/** @param {import("../api.js").Source} source */
export const available = (source) => source.has_stacks;
/** @type {Keys} */
export const keys = [
  ["← ↑ ↓ →", "go from frame to frame"],
  ["Enter", "zoom to that frame"],
  ["Esc", "zoom out"],
];

/** What the samples can be compared with. @param {Context} context */
function comparisons({ source, state }) {
  const options = [["", "nothing"]];
  if (source.baseline) options.push(["baseline", source.baseline]);
  if (state.get().range) options.push(["rest", "the rest, scaled to the range"]);
  return options;
}

/**
 * @param {HTMLElement} element
 * @param {Context} context
 */
export function mount(element, context) {
  const { source, state } = context;
  const [sheet, graph] = [new Sheet(element, context), new Graph()];
  const measure = createMeasureChoice();
  const against = createChoice("Compare with", (value) => ({ flame_against: value || "nothing" }));
  const inverted = createToggle(
    "Inverted",
    "flame_inverted",
    "Put each function above its callers",
  );
  const field = el("input", {
    ...{ type: "search", class: "filter", spellcheck: "false", "aria-label": "Search" },
    placeholder: "Search: text or /regex/",
  });
  field.oninput = () => state.update({ flame_search: field.value || null }, { replace: true });
  const reset = el("button", { onclick: () => state.update({ flame_zoom: null }) }, "Reset zoom");
  sheet.setControls(measure.element, against.element, inverted, reset, field, graph.share);
  claimSlash(element, context, field);

  context.follow(["range", "measure", "flame_against", "flame_inverted"], ({ flame_inverted }) => {
    const options = comparisons(context);
    const wanted = textOf("flame_against") || (source.baseline ? "baseline" : "");
    const other = options.find(([value]) => value === wanted)?.[0] ?? "";
    against.show(options, other);
    const params = {
      measure: textOf("measure"),
      against: other,
      inverted: Boolean(flame_inverted),
    };
    sheet.show(async (get) => {
      await measure.load(get);
      const reply = await get("flame", { ...params, ...rangeParams() });
      const boxes = readBoxes(reply.boxes);
      if (!boxes[0].width) return note("No sample with any weight is selected.");
      graph.set(boxes, reply);
      requestAnimationFrame(() => graph.draw());
      return graph.element;
    });
  });
  context.follow(["flame_zoom", "flame_search"], ({ flame_zoom }) => {
    if (field.value !== textOf("flame_search")) field.value = textOf("flame_search");
    reset.disabled = !flame_zoom;
    graph.draw();
  });
}
