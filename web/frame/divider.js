// The bar between the timeline and the panels.
import { byId } from "../dom.js";
import { state } from "../state.js";

/** In percent of the height. */
const [LEAST, USUAL, MOST, STEP] = [10, 58, 95, 5];

/** @param {number} split */
const clamp = (split) => Math.round(Math.min(Math.max(split, LEAST), MOST) * 10) / 10;
const present = () => (Number.isFinite(state.get().split) ? clamp(state.get().split) : USUAL);
/** @param {number | null} split */
const move = (split) => state.update({ split: split === null ? null : clamp(split) }, { replace: true });

export function mountDivider() {
  const [main, divider] = [byId("main"), byId("divider")];
  const show = () => {
    main.style.setProperty("--split", `${present()}%`);
    divider.setAttribute("aria-valuenow", String(present()));
  };
  state.subscribe((_, changed) => changed.has("split") && show());
  show();
  divider.hidden = false;

  divider.onpointerdown = (event) => {
    event.preventDefault(); // or the drag would select text
    divider.setPointerCapture(event.pointerId);
  };
  divider.onpointermove = (event) => {
    const { top, height } = main.getBoundingClientRect();
    if (divider.hasPointerCapture(event.pointerId)) move((100 * (event.clientY - top)) / height);
  };
  divider.ondblclick = () => move(null);
  divider.onkeydown = (event) => {
    const step = { ArrowUp: -STEP, ArrowDown: STEP }[event.key];
    if (!step) return;
    event.stopPropagation();
    move(present() + step);
  };
}
