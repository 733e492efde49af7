// Controls for a panel's bar. Each writes to the state, and is told what to show.
import { recordsOf } from "../../api.js";
import { el, fill } from "../../dom.js";
import { state } from "../../state.js";

/** @import { Get } from "./sheet.js" */
/** @import { State } from "../../state.js" */

/** A key of the state that should hold text, since users can edit a URL. @param {string} key */
export function textOf(key) {
  const value = state.get()[key];
  return typeof value === "string" ? value : "";
}

/** The selected range, as arguments. */
export function rangeParams() {
  const { range } = state.get();
  return { begin: range?.[0], end: range?.[1] };
}

/**
 * A short name for `text` in a URL: two FNV-1a hashes, of which one runs backwards.
 * @param {string} text
 */
export function fingerprint(text) {
  let [high, low] = [0x811c9dc5, 0x811c9dc5];
  for (let i = 0; i < text.length; i++) {
    high = Math.imul(high ^ text.charCodeAt(i), 0x01000193);
    low = Math.imul(low ^ text.charCodeAt(text.length - 1 - i), 0x01000193);
  }
  return `h${((high >>> 12) * 2 ** 32 + (low >>> 0)).toString(36)}`;
}

/**
 * A list to choose from, which hides while it offers no choice.
 * @param {string} label
 * @param {(value: string) => Partial<State>} patchFor
 */
export function createChoice(label, patchFor) {
  const select = el("select");
  select.onchange = () => state.update(patchFor(select.value));
  const element = el("label", { hidden: true }, el("span", { class: "muted" }, label), select);
  select.ariaLabel = label;
  let shown = "";
  /**
   * @param {string[][]} options Each is a value, and its label if that differs.
   * @param {string} value
   */
  function show(options, value) {
    if (shown !== JSON.stringify(options))
      fill(
        select,
        options.map(([value, text = value]) => el("option", { value }, text)),
      );
    shown = JSON.stringify(options);
    select.value = value;
    element.hidden = options.length < 2;
  }
  return { element, show };
}

/**
 * A button that sets a key of the state to true, or clears it.
 * @param {string} label
 * @param {string} key
 * @param {string} title
 */
export function createToggle(label, key, title) {
  const onclick = () => state.update({ [key]: state.get()[key] ? null : true });
  const button = el("button", { onclick, title }, label);
  const show = () => (button.ariaPressed = String(Boolean(state.get()[key])));
  state.subscribe(show);
  show();
  return button;
}

/** The choice of what samples are weighed by, which all panels share. */
export function createMeasureChoice() {
  const { element, show } = createChoice("Measure", (measure) => ({ measure }));
  /** @type {Record<string, any>[] | undefined} */
  let measures;
  /** @param {Get} get */
  async function load(get) {
    measures ??= recordsOf(await get("table", { name: "measures", limit: 4096 }));
    const usual = measures.find((record) => record.default === "yes")?.measure;
    const chosen = textOf("measure") || usual;
    const names = new Set([...measures.map(({ measure }) => measure), chosen]);
    show(
      [...names].map((name) => [name]),
      chosen,
    );
  }
  return { element, load };
}
