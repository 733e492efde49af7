// The only list of panels, in the order of their tabs.
import * as overview from "./overview.js";

/** @type {import("../app.js").Panel[]} */
export const panels = [overview];
