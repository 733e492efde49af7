// What the panels have in common: a bar of controls, a body, and work that can be cancelled.
import { isAbort, latestOnly } from "../../api.js";
import { el, errorBox, fill, isTyping } from "../../dom.js";

/** @import { Child } from "../../dom.js" */
/** @import { Context } from "../../app.js" */
/** @typedef {(route: string, params: import("../../api.js").Params) => Promise<any>} Get */

export class Sheet {
  #api;
  #renew = latestOnly();
  #cancel = el("button", { class: "cancel", hidden: true }, "Cancel");
  #warnings = el("details", { class: "message warning", hidden: true });
  #controls = el("div", { class: "controls" });
  #status = el("div", { class: "status" });
  body = el("div", { class: "body" });

  /**
   * @param {HTMLElement} element
   * @param {Context} context
   */
  constructor(element, { api }) {
    this.#api = api;
    const bar = el("div", { class: "bar" }, this.#controls, this.#cancel, this.#status);
    element.append(el("div", { class: "sheet" }, bar, this.body, this.#warnings));
  }

  /** @param {(Child | Child[])[]} controls */
  setControls(...controls) {
    fill(this.#controls, ...controls);
  }

  /** At the end of the bar, until the next result. @param {(Child | Child[])[]} parts */
  setStatus(...parts) {
    keepingFocus(this.#status, () => fill(this.#status, ...parts));
  }

  /**
   * Shows what `make` gives, or why it failed. That cancels any earlier work.
   * @param {(get: Get) => Promise<Child | Child[]>} make
   */
  async show(make) {
    const signal = this.#renew();
    /** @type {Set<string>} */
    const warnings = new Set();
    /** @type {Get} */
    const get = async (route, params) => {
      const result = await this.#api.get(route, params, { signal });
      for (const warning of result?.warnings ?? []) warnings.add(warning);
      return result;
    };
    this.#begin(() => this.show(make));
    try {
      const content = await make(get);
      if (!signal.aborted) this.#end(content, [...warnings]);
    } catch (error) {
      if (!isAbort(error)) this.#abandon(errorBox(error));
    }
  }

  /** @param {() => unknown} onclick Starts the work again. */
  #begin(onclick) {
    if (!this.body.firstChild) fill(this.body, note("Reading the input…"));
    this.body.ariaBusy = "true";
    this.#cancel.hidden = false;
    this.#cancel.onclick = () => {
      const again = el("button", { class: "link", onclick }, "Start again");
      this.#abandon(note("Cancelled. ", again));
      again.focus();
    };
  }

  /** @param {Child} message */
  #abandon(message) {
    this.#renew();
    this.setStatus();
    this.#end(message, []);
  }

  /**
   * @param {Child | Child[]} content
   * @param {string[]} warnings
   */
  #end(content, [first, ...others]) {
    keepingFocus(this.body, () => fill(this.body, content));
    this.body.ariaBusy = null;
    this.#cancel.hidden = true;
    this.#warnings.hidden = !first;
    fill(
      this.#warnings,
      el("summary", {}, first),
      others.map((text) => el("div", {}, text)),
    );
  }
}

/**
 * If `replace` takes away the control that has the focus, the one with its `data-key` gets it.
 * @param {HTMLElement} element
 * @param {() => void} replace
 */
function keepingFocus(element, replace) {
  const active = document.activeElement;
  const key = element.contains(active) && active?.getAttribute("data-key");
  replace();
  const heir = key && element.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (heir instanceof HTMLElement) heir.focus();
}

/** @param {Child[]} parts */
export function note(...parts) {
  return el("p", { class: "message muted" }, parts);
}

/**
 * Makes "/" go to `field`, unless the timeline has a better claim to that key.
 * @param {HTMLElement} element Of the panel.
 * @param {Context} context
 * @param {HTMLElement} field
 */
export function claimSlash(element, { source }, field) {
  document.addEventListener("keydown", (event) => {
    const isOurs = !source.has_timeline || document.activeElement?.closest("#panels");
    if (event.key !== "/" || element.hidden || !isOurs || isTyping(event)) return;
    event.preventDefault();
    field.focus();
  });
}
