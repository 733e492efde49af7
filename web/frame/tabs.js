// The panels, of which one shows at a time.
import { byId, el } from "../dom.js";
import { state } from "../state.js";

/** @typedef {import("../app.js").Panel} Panel */

/**
 * @param {HTMLElement} element
 * @returns {import("../app.js").Follow}
 */
function followerFor(element) {
  return (keys, show) => {
    let shown = "";
    const refresh = () => {
      const wanted = JSON.stringify(keys.map((key) => state.get()[key] ?? null));
      if (element.hidden || wanted === shown) return;
      shown = wanted;
      show(state.get());
    };
    state.subscribe(refresh);
    refresh();
  };
}

/**
 * @param {Panel} panel
 * @param {import("../app.js").Shared} shared
 */
function createTab(panel, shared) {
  const [id, bodyId] = [`tab-${panel.id}`, `panel-${panel.id}`];
  const onclick = () => state.update({ panel: panel.id });
  const button = el("button", { id, role: "tab", "aria-controls": bodyId, onclick }, panel.title);
  const body = el("div", { id: bodyId, role: "tabpanel", "aria-labelledby": id });
  byId("tabs").append(button);
  byId("panels").append(body);
  let isMounted = false;

  /** @param {boolean} isShown */
  function select(isShown) {
    button.setAttribute("aria-selected", String(isShown));
    button.tabIndex = isShown ? 0 : -1;
    body.hidden = !isShown;
    if (!isShown || isMounted) return;
    isMounted = true;
    panel.mount(body, { ...shared, follow: followerFor(body) });
  }
  return { id: panel.id, button, select };
}

/**
 * @param {Panel[]} panels
 * @param {import("../app.js").Shared} shared
 */
export function mountTabs(panels, shared) {
  const tabs = panels.map((panel) => createTab(panel, shared));
  /** @param {string | null} id */
  const find = (id) => tabs.find((tab) => tab.id === id);
  const first = (!shared.source.has_timeline && find("flame")) || tabs[0];
  const present = () => find(state.get().panel) ?? first;
  const show = () => {
    state.update({ panel: present().id }, { replace: true });
    for (const tab of tabs) tab.select(tab === present());
  };
  state.subscribe((_, changed) => changed.has("panel") && show());
  show();

  byId("tabs").onkeydown = (event) => {
    const step = { ArrowLeft: tabs.length - 1, ArrowRight: 1 }[event.key];
    if (step === undefined || event.altKey) return;
    event.stopPropagation();
    const { button } = tabs[(tabs.indexOf(present()) + step) % tabs.length];
    button.focus();
    button.click();
  };
}
