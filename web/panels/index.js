// The only list of panels, in the order of their tabs.
import * as attribution from "./attribution.js";
import * as events from "./events.js";
import * as flame from "./flame.js";
import * as overview from "./overview.js";
import * as sql from "./sql.js";
import * as tables from "./tables.js";
import * as why from "./why.js";

/** @type {import("../app.js").Panel[]} */
export const panels = [overview, why, flame, attribution, tables, events, sql];
