// The report of `export --to html`, opened as a file.
import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { scratchPath, testPage, tracemill } from "./browser.mjs";
import { example, screenshot } from "./viewer.mjs";

async function open(page, name) {
  const path = scratchPath("report.html");
  tracemill(["export", example(name), "--to=html", "--no-cache", "-o", path]);
  await page.goto(pathToFileURL(path).href);
  await screenshot(page, `report-${name}`);
}

testPage("each colour of a trace's legends is its own", async (page) => {
  await open(page, "kernel-ust.tar.xz");
  for (const legend of await page.locator(".legend").all()) {
    const colours = await legend
      .locator("li")
      .evaluateAll((items) => items.map((item) => getComputedStyle(item, "::before").color));
    assert.equal(new Set(colours).size, colours.length);
  }
  assert.equal(await page.locator(".legend").count(), 2);
});

testPage("a profile has its flame graph", async (page) => {
  await open(page, "callbacks.tar.xz");
  assert.ok((await page.locator("#boxes rect").first().boundingBox()).width > 800);
});
