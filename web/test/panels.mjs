// Reading the panels as a user would.
import assert from "node:assert/strict";
import { appears, update } from "./viewer.mjs";

/** A search by role would take longer than the drawing of a table. */
const SHOWN = "[role=tabpanel]:not([hidden])";

export const panel = (page) => page.locator(SHOWN);
export const alertsOf = (page) => page.locator("[role=alert]").allTextContents();

/** Waits for the panel's work. A change of the state starts that before it returns. */
export async function settled(page) {
  await appears(page, `${SHOWN} .body:not([aria-busy])`);
}

/** Changes the URL's fragment, as a link would. */
export async function goTo(page, patch) {
  await update(page, patch);
  await settled(page);
}

/** The text of each row of a table, by the headings of its columns. */
export async function rowsOf(page, within = panel(page)) {
  await settled(page);
  return within.locator("table").evaluate((table) => {
    const [names, ...rows] = [...table.rows].map((row) =>
      [...row.cells].map((cell) => cell.textContent),
    );
    return rows.map((row) => Object.fromEntries(names.map((name, i) => [name, row[i]])));
  });
}

export async function columnOf(page, name) {
  return (await rowsOf(page)).map((row) => row[name]);
}

export async function filter(page, text) {
  await panel(page).getByLabel("Filter").fill(text);
  await page.keyboard.press("Enter");
  await settled(page);
}

export async function assertError(page, pattern) {
  await settled(page);
  assert.match(await panel(page).getByRole("alert").textContent(), pattern);
}
