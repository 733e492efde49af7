// Queries in SQL, over the selected range.
import { ApiError } from "../api.js";
import { el, errorBox } from "../dom.js";
import { rangeParams, textOf } from "./parts/controls.js";
import { createGrid } from "./parts/grid.js";
import { hasTable } from "./parts/leads.js";
import { pageOf } from "./parts/pages.js";
import { createSchema } from "./parts/schema.js";
import { note, Sheet } from "./parts/sheet.js";

/** @import { Context, Keys } from "../app.js" */

export const id = "sql";
export const title = "SQL";
export const available = () => true;
/** @type {Keys} */
export const keys = [["Ctrl+Enter", "run the query"]];

/** By a table that each needs. The editor starts with the first that suits the input. */
const EXAMPLES = {
  spans:
    "SELECT start_ns, duration_ns, tid, name, key\nFROM spans ORDER BY duration_ns DESC LIMIT 20",
  threads: "SELECT tid, name, cpu_ns\nFROM threads ORDER BY cpu_ns DESC LIMIT 20",
  top: "SELECT self, total, function, file\nFROM top ORDER BY self DESC LIMIT 20",
  info: "SELECT * FROM info",
};
/** To show on each side of the place of an error. */
const CONTEXT_CHARACTERS = 60;

/**
 * If `error` names a place in `query`, shows that, and selects it in the editor.
 * @param {ApiError} error
 * @param {string} query
 * @param {HTMLTextAreaElement} editor
 */
function pointAt(error, query, editor) {
  const [, line, column] = (/^query: line (\d+), column (\d+):/.exec(error.message) ?? []).map(
    Number,
  );
  if (!line) throw error;
  const lines = query.split("\n");
  const characters = [...lines[line - 1]];
  const [before, rest] = [characters.slice(0, column - 1), characters.slice(column - 1)].map(
    (part) => part.join(""),
  );
  const word = /^(\w+|.?)/u.exec(rest)?.[0] ?? "";
  const start = [...lines.slice(0, line - 1), before].join("\n").length;
  if (editor.value === query) editor.setSelectionRange(start, start + word.length);
  const after = rest.slice(word.length, word.length + CONTEXT_CHARACTERS);
  const excerpt = [before.slice(-CONTEXT_CHARACTERS), el("mark", {}, word || " "), after];
  return el(
    "div",
    { class: "scroller" },
    errorBox(error),
    el("pre", { class: "message" }, excerpt),
  );
}

/**
 * @param {HTMLElement} element
 * @param {Context} context
 */
export function mount(element, context) {
  const { source, state } = context;
  const example = Object.entries(EXAMPLES).find(([table]) => hasTable(source, table))?.[1] ?? "";
  const editor = el("textarea", { rows: 3, spellcheck: "false", "aria-label": "Query" });
  const main = el("div", { class: "editing" }, editor);
  const sheet = new Sheet(main, context);

  function show() {
    const query = textOf("sql");
    const page = pageOf("sql_page", { query, ...rangeParams() });
    sheet.show(async (get) => {
      try {
        const table = query && (await get("sql", page.params));
        sheet.setStatus(table ? page.controls(table) : null);
        if (!table)
          return note(query ? "It has no result; end it with a SELECT." : "Nothing has run yet.");
        return el("div", { class: "scroller" }, createGrid(source, table, { explains: true }));
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        sheet.setStatus();
        return pointAt(error, query, editor);
      }
    });
  }
  const run = () =>
    editor.value === textOf("sql") ? show() : state.update({ sql: editor.value || null });
  editor.onkeydown = (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    run();
  };
  /** @param {string} text */
  function insert(text) {
    if (editor.value === example && text.startsWith("SELECT ")) editor.select();
    editor.setRangeText(text, editor.selectionStart, editor.selectionEnd, "end");
    editor.focus();
  }

  sheet.setControls(
    el("button", { onclick: run }, "Run"),
    el("span", { class: "muted" }, "Ctrl+Enter"),
  );
  element.append(el("div", { class: "sql" }, main, createSchema(context, insert)));
  context.follow(["sql"], () => (editor.value = textOf("sql") || example));
  context.follow(["sql", "sql_page", "range"], show);
}
