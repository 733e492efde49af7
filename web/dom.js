// Building elements. Text is only ever added as text, so a name from a trace cannot become markup.

/** @typedef {Node | string | number | null | undefined | false} Child */

/**
 * Makes an element, as in `el("button", { class: "chip", onclick: close }, name)`. An attribute or a
 * child that is null, undefined or false is left out. Set styles through `element.style`, since the
 * page's policy forbids the attribute.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} attributes
 *   A function listens to the event that is named after "on".
 * @param {(Child | Child[])[]} children
 */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    else if (isGiven(value)) element.setAttribute(name, value === true ? "" : String(value));
  }
  fill(element, ...children);
  return element;
}

/**
 * Likewise in SVG.
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  fill(element, children);
  return element;
}

/**
 * Replaces the children of `element`.
 * @param {Element} element
 * @param {(Child | Child[])[]} children
 */
export function fill(element, ...children) {
  const given = children.flat().filter(isGiven);
  element.replaceChildren(...given.map((child) => (child instanceof Node ? child : String(child))));
}

/** @param {unknown} value */
function isGiven(value) {
  return value !== null && value !== undefined && value !== false;
}

/** @param {string} id Of an element of index.html. */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * The present value of a custom property of theme.css. It changes with a "themechange" event on
 * `window`.
 * @param {string} name Such as "--state-user".
 */
export function themeValue(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(name).trim();
}

/**
 * Whether a key is meant for a field, a dialog or the browser, and so is no shortcut of ours.
 * @param {KeyboardEvent} event
 */
export function isTyping(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return true;
  return event.target instanceof Element && !!event.target.closest("input, textarea, select, dialog");
}

/**
 * What to show in place of a result that failed.
 * @param {unknown} error
 */
export function errorBox(error) {
  const message = error instanceof Error ? error.message : String(error);
  return el("p", { class: "message error", role: "alert" }, message);
}
