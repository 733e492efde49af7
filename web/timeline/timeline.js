// The timeline. Input changes the page's state, and the stage draws whatever the state says.
import { footer, mountRowControls } from "./controls.js";
import { Keyboard } from "./keyboard.js";
import { Pointer } from "./pointer.js";
import { Selection } from "./selection.js";
import { Settings } from "./settings.js";
import { Stage } from "./stage.js";
import { Tooltip } from "./tooltip.js";

export { keys } from "./keyboard.js";

/**
 * @param {HTMLElement} element
 * @param {import("../app.js").Shared} shared
 */
export function mountTimeline(element, shared) {
  const stage = new Stage(shared, new Settings(shared));
  element.append(stage.element, footer(stage));
  const selection = new Selection(stage);
  const tooltip = new Tooltip(stage, selection);
  new Pointer(stage, selection, tooltip);
  new Keyboard(stage, selection, tooltip, mountRowControls(stage));
}
