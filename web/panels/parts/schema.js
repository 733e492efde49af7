// The list of the tables that SQL can read. Each opens to show its columns.
import { recordsOf } from "../../api.js";
import { el, errorBox, fill } from "../../dom.js";

/** @import { Context } from "../../app.js" */

const MOST_SHOWN = 300;

/** @param {string} name */
const quoted = (name) => (/^[a-z_]\w*$/i.test(name) ? name : `"${name.replaceAll('"', '""')}"`);

/**
 * @param {Context} context
 * @param {string} table As a query spells it.
 * @param {(text: string) => void} insert
 */
function entryOf({ api }, table, insert) {
  const columns = el("div", { class: "columns" });
  /** @param {string} label @param {string} text */
  const word = (label, text) => el("button", { class: "link", onclick: () => insert(text) }, label);
  async function load() {
    if (!entry.open || columns.querySelector("button")) return;
    try {
      const records = recordsOf(await api.get("sql", { query: `PRAGMA table_info(${table})` }));
      const names = records.map(({ name }) => String(name.value ?? name));
      const all = word("SELECT *", `SELECT * FROM ${table}`);
      fill(
        columns,
        all,
        names.map((name) => word(name, quoted(name))),
      );
    } catch (error) {
      fill(columns, errorBox(error));
    }
  }
  const entry = el("details", { ontoggle: load }, el("summary", { title: table }, table), columns);
  return entry;
}

/**
 * @param {Context} context
 * @param {(text: string) => void} insert Puts what was clicked into the query.
 */
export function createSchema(context, insert) {
  const list = el("div", { class: "scroller" });
  const label = "Find a table";
  const field = el("input", { type: "search", placeholder: label, "aria-label": label });
  context.api.get("sql-tables").then(
    (/** @type {string[]} */ tables) => {
      field.oninput = () => {
        const found = tables.filter((name) =>
          name.toLowerCase().includes(field.value.toLowerCase()),
        );
        const entries = found.slice(0, MOST_SHOWN).map((name) => entryOf(context, name, insert));
        const rest = found.length - entries.length;
        fill(list, entries, rest > 0 && el("div", { class: "muted" }, `and ${rest} more`));
      };
      field.dispatchEvent(new Event("input"));
    },
    (error) => fill(list, errorBox(error)),
  );
  return el("nav", { class: "schema", "aria-label": "Tables for SQL" }, field, list);
}
