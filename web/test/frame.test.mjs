// The viewer's frame and its overview.
import assert from "node:assert/strict";
import { scratchFile, tracemill } from "./browser.mjs";
import { example, screenshot, stateOf, testViewer, update } from "./viewer.mjs";

const REQUESTS = [example("kernel-ust.tar.xz")];
const PROFILE = [example("callbacks.tar.xz")];
const ON_OVERVIEW = { fragment: "panel=overview" };

const themeOf = (page) => page.locator("html").getAttribute("data-theme");

testViewer("a finding leads to its place, which outlasts reload and Back", REQUESTS, async (page) => {
  const rows = (...args) => JSON.parse(tracemill([...args, ...REQUESTS, "--format=json"]));
  const origin = BigInt(rows("info").find(({ key }) => key === "first_ns").value);
  const [span] = rows("report", "spans", "--sort=duration_ns", "--limit=1");
  const [start, end] = [span.start_ns, span.end_ns].map((ns) => Number(BigInt(ns) - origin));

  const finding = page.getByRole("link", { name: "the slowest of 120 app:request" });
  await finding.waitFor();
  await screenshot(page, "overview");
  await finding.click();
  await screenshot(page, "finding");
  await page.reload();
  const { focus, view } = await stateOf(page);
  assert.deepEqual([focus.tid, focus.start, focus.end], [span.tid, start, end]);
  assert.ok(view[0] < start && end < view[1] && view[1] - view[0] < 3 * (end - start));
  await page.goBack();
  assert.equal((await stateOf(page)).focus, null);
});

testViewer("the overview follows the selection", REQUESTS, async (page) => {
  const said = tracemill(["report", ...REQUESTS, "--begin=+1s", "--end=+3s"]);
  await update(page, { range: [1e9, 3e9] });
  await page.getByText(said.match(/[\d,]+ events in .*/)[0]).waitFor();
  await page.getByRole("button", { name: "2.00 s from +1.000000000s" }).click();
  await page.getByText("70,658 events").waitFor();
});

testViewer(
  "a spoilt URL gives the usual view",
  REQUESTS,
  async (page) => {
    await page.getByText("70,658 events").waitFor();
    const { range, focus, why, panel, theme } = await stateOf(page);
    assert.deepEqual([range, focus, why, panel, theme], [null, null, null, "overview", null]);
  },
  { fragment: "range=[5,1]&focus={&why=7&panel=absent&theme=pink&split=x&%zz&__proto__=1" },
);

testViewer("any value comes back from the URL", PROFILE, async (page) => {
  const patch = { a: "123", b: '"x" & y+z #%2C é', c: ["a,b", 1.5], d: false, e: "", f: "null" };
  await update(page, patch);
  await page.reload();
  const state = await stateOf(page);
  assert.deepEqual(state, { ...state, ...patch });
});

testViewer(
  "the theme is the system's until it is switched",
  PROFILE,
  async (page) => {
    await page.getByRole("tab").first().waitFor();
    assert.equal(await themeOf(page), "dark");
    await page.keyboard.press("t");
    await page.waitForURL(/theme=light/);
    await page.reload();
    assert.equal(await themeOf(page), "light");
  },
  { colorScheme: "dark" },
);

testViewer("the keyboard reaches the frame", REQUESTS, async (page) => {
  const height = async () => (await page.locator("#timeline").boundingBox()).height;
  await page.getByRole("separator", { name: "Height of the timeline" }).focus();
  const before = await height();
  await page.keyboard.press("ArrowUp");
  assert.ok((await height()) < before);

  await page.keyboard.press("?");
  await page.getByRole("dialog").getByRole("heading", { name: "Timeline" }).waitFor();
  await screenshot(page, "keys");
  await page.keyboard.press("Escape");
  await page.getByRole("dialog").waitFor({ state: "hidden" });

  const tabs = page.getByRole("tab");
  await tabs.first().focus();
  await page.keyboard.press("ArrowLeft");
  assert.equal(await tabs.last().getAttribute("aria-selected"), "true");
  await page.keyboard.press("1");
  assert.equal(await tabs.first().getAttribute("aria-selected"), "true");
});

testViewer(
  "with no timeline, the panels fill the page",
  PROFILE,
  async (page) => {
    await page.getByText("1,899 samples").waitFor();
    assert.ok((await page.locator("#panels").boundingBox()).height > 800);
    await screenshot(page, "profile");
  },
  ON_OVERVIEW,
);

const HOSTILE = '<img/src=x/onerror=alert(1)><b>&lt"';

testViewer(
  "names stay text, and a warning from opening the input shows",
  [scratchFile(`<i>.folded`, `main;${HOSTILE} 3\nmain 1\nmain;cut`), "--salvage"],
  async (page) => {
    await page.locator("#panel-overview").getByText(HOSTILE).waitFor();
    assert.equal(await page.locator("h1").textContent(), "<i>.folded");
    assert.equal(await page.locator("main img, main b, body i").count(), 0);
    const warnings = page.locator("#warnings");
    assert.match(await warnings.textContent(), /<i>\.folded/);
    await screenshot(page, "warning");
    await warnings.getByRole("button", { name: "Dismiss" }).click();
    assert.ok(await warnings.isHidden());
    await page.getByRole("button", { name: /^\d+ warning/ }).click();
    assert.ok(await warnings.isVisible());
  },
  ON_OVERVIEW,
);

testViewer(
  "errors show with their remedies",
  [...PROFILE, "--port=0"], // a server of its own, to stop
  async (page, server) => {
    await page.getByText("1,899 samples").waitFor();
    await page.route("**/api/table?*", (route) => route.continue({ url: `${route.request().url()}&sort=x` }), { times: 1 });
    await update(page, { range: [0, 1e9] });
    await page.getByRole("alert").getByText("no column 'x'").waitFor();
    await screenshot(page, "error");
    await server.stop();
    await update(page, { range: null });
    await page.getByRole("alert").getByText("run 'tracemill view' again").waitFor();
  },
  ON_OVERVIEW,
);

testViewer("long work shows its progress, and leaves room for the timeline", REQUESTS, async (page) => {
  await page.getByText("70,658 events").waitFor();
  const held = [];
  await page.route("**/api/table?name=cpus", (route) => held.push(route));
  const result = [{ task: "indexing", fraction: 0.42 }];
  await page.route("**/api/progress?", (route) => route.fulfill({ json: { result, warnings: [] } }));
  await page.evaluate(async () => {
    const { api } = await import("./api.js");
    window.leave = new AbortController();
    for (let i = 0; i < 9; i++) api.get("table", { name: "cpus" }, window.leave);
    await api.get("rows");
  });
  await page.getByText("indexing, 42%").waitFor();
  await screenshot(page, "progress");
  assert.equal(held.length, 3);
  await page.evaluate(() => window.leave.abort());
  await page.getByRole("progressbar").waitFor({ state: "detached" });
  assert.equal(await page.getByRole("alert").count(), 0);
});
