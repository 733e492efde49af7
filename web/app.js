// Starts the viewer: asks what the input is, and mounts the parts that suit it.
import { api } from "./api.js";
import { byId } from "./dom.js";
import { mountDivider } from "./frame/divider.js";
import { mountHeader, mountTheme } from "./frame/header.js";
import { mountKeys } from "./frame/keys.js";
import { mountNotices } from "./frame/notices.js";
import { mountProgress } from "./frame/progress.js";
import { mountTabs } from "./frame/tabs.js";
import { panels } from "./panels/index.js";
import { state } from "./state.js";

/**
 * @typedef {{state: typeof state, api: typeof api, source: import("./api.js").Source}} Shared
 *
 * @typedef {(keys: string[], show: (state: import("./state.js").State) => unknown) => void} Follow
 *   Calls `show` now and whenever one of `keys` changes, but while the panel is hidden it waits.
 * @typedef {Shared & {follow: Follow}} Context
 *
 * @typedef {[keys: string, action: string][]} Keys For the help sheet. Spaces part the keys.
 *
 * @typedef {object} Panel
 * @property {string} id
 * @property {string} title
 * @property {(source: import("./api.js").Source) => boolean} available
 * @property {(element: HTMLElement, context: Context) => unknown} mount Called when it first shows.
 * @property {Keys} [keys]
 */

/**
 * @param {Shared} shared
 * @returns {Promise<{title: string, keys?: Keys}>}
 */
async function showTimeline(shared) {
  const timeline = await import("./timeline/timeline.js");
  byId("timeline").hidden = false;
  mountDivider();
  timeline.mountTimeline(byId("timeline"), shared);
  return { title: "Timeline", ...timeline };
}

async function start() {
  mountNotices();
  mountTheme();
  mountProgress();
  const shared = { state, api, source: await api.get("source") };
  const offered = panels.filter((panel) => panel.available(shared.source));
  mountHeader(shared.source);
  mountTabs(offered, shared);
  const timeline = shared.source.has_timeline ? [await showTimeline(shared)] : [];
  mountKeys([...timeline, ...offered]);
}

start();
