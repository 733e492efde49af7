// Showing a long result a page at a time.
import { el } from "../../dom.js";
import { formatCount } from "../../format.js";
import { state } from "../../state.js";
import { fingerprint } from "./controls.js";

const PAGE_ROWS = 200;

/**
 * The page that a key of the state asks for. The key also tells of what result it is a page, so that
 * any other starts at its top.
 * @param {string} key
 * @param {import("../../api.js").Params} params
 */
export function pageOf(key, params) {
  const mark = fingerprint(JSON.stringify(params));
  const kept = state.get()[key];
  const offset = kept?.[1] === mark && Number.isInteger(kept[0]) ? Math.max(kept[0], 0) : 0;

  /**
   * @param {string} label
   * @param {string} sign
   * @param {number | null} to
   */
  function button(label, sign, to) {
    const onclick = () => to !== null && state.update({ [key]: to ? [to, mark] : null });
    const names = { "aria-label": label, title: label, "data-key": label };
    return el("button", { ...names, "aria-disabled": String(to === null), onclick }, sign);
  }

  /** @param {import("../../api.js").Table} table */
  function controls({ rows: { length }, more }) {
    if (!offset && !more) return [`${formatCount(length)} row${length === 1 ? "" : "s"}`];
    const last = formatCount(offset + length);
    return [
      length > 0 && `${formatCount(offset + 1)}–${last}${more ? "" : ` of ${last}`}`,
      button("Previous page", "‹", offset ? Math.max(offset - PAGE_ROWS, 0) : null),
      button("Next page", "›", more ? offset + length : null),
    ];
  }
  return { params: { ...params, offset, limit: PAGE_ROWS }, controls };
}
