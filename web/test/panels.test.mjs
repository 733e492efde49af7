// The panels of a trace. The figures of examples/ are those that docs/ has for the commands.
import assert from "node:assert/strict";
import { tracemill } from "./browser.mjs";
import { alertsOf, assertError, columnOf, filter, goTo, panel, rowsOf, settled } from "./panels.mjs";
import { madeTrace, ODD_NAME } from "./timeline.mjs";
import { example, screenshot, stateOf, testViewer } from "./viewer.mjs";

const SERVER = [example("kernel-ust.tar.xz")];
const SMALL = [example("small.tar.xz")];
const ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT max(i) FROM n";

const json = (...args) => JSON.parse(tracemill([...args, "--format", "json", "--no-cache"]));
const link = (page, name) => panel(page).getByRole("link", { name });
const button = (page, name) => panel(page).getByRole("button", { name, exact: true });
const region = (page, name) => panel(page).getByRole("region", { name });

testViewer("the overview leads to the slow request, and to its cause", SERVER, async (page) => {
  const finding = panel(page).locator("dd", { hasText: "app:request" });
  await finding.getByRole("link", { name: "why", exact: true }).first().click();
  await panel(page).getByRole("heading", { name: "app:request id=24 on server-0 (440)" }).waitFor();
  await link(page, /^app:request id=96$/).waitFor();
  const [first] = await rowsOf(page, region(page, "Where the time went"));
  assert.deepEqual(first, { cause: "timer", time: "81.9 ms", share: "71.3%", median: "6.05 ms" });
  const chain = await region(page, "Who waited for whom").getByRole("link").allTextContents();
  assert.deepEqual(chain.slice(0, 3), [
    "server-0 (440) waited for server-2 (442) on futex 0x562b9844b460",
    "server-2 (442) waited for server-1 (441) on futex 0x562b9844b460",
    "server-1 (441) waited for a timer in clock_nanosleep, during app:request id=57",
  ]);
  const timeline = page.getByRole("region", { name: "Timeline" });
  await timeline.getByText("Critical path").waitFor();
  await timeline.getByText("server-1").first().waitFor();
  await screenshot(page, "why");

  await link(page, chain[2]).click();
  const { focus, view } = await stateOf(page);
  assert.deepEqual([focus.tid, Math.round((focus.end - focus.start) / 1e5)], [441, 718]);
  assert.ok(view[0] < focus.start && focus.end < view[1]);
  await page.reload();
  await link(page, chain[2]).waitFor();

  await link(page, "Longest").click();
  const spans = await rowsOf(page, region(page, "The slowest spans"));
  assert.deepEqual([spans[0].key, spans[0].duration_ns], ["id=24", "115 ms"]);
  await screenshot(page, "why-start");
  await page.goBack();
  await link(page, "Every segment").click();
  assert.ok((await columnOf(page, "span")).includes("app:request id=57"));
});

testViewer("each link of the overview leads to what its command shows", SERVER, async (page) => {
  const leads = page.locator(".leads a");
  await leads.first().waitFor();
  const longest = {};
  for (const lead of await leads.all()) {
    const label = await lead.textContent();
    await lead.dispatchEvent("click");
    await settled(page);
    assert.deepEqual(await alertsOf(page), [], label);
    const { panel: id, table, table_sort } = await stateOf(page);
    assert.equal(id === "tables" ? table : id, label);
    if (id === "tables" && table_sort) longest[table] = (await columnOf(page, "duration_ns"))[0];
  }
  assert.deepEqual(longest, { spans: "115 ms", wakeups: "112 ms", "syscall-log": "9.89 s" });
});

testViewer(
  "with nothing chosen, why lists the longest waits of the range",
  SMALL,
  async (page) => {
    const [first] = await rowsOf(page);
    assert.deepEqual([first.name, first.kind, first.max_ns], ["chain-A", "lock", "291 ms"]);
    await link(page, "why").first().press("Enter");
    await link(page, /chain-C \(\d+\) waited for a timer/).waitFor();
    await goTo(page, { why: null, range: [0, 1e8] });
    assert.ok(!(await columnOf(page, "name")).includes("chain-A"));
  },
  { fragment: "panel=why" },
);

testViewer(
  "a table is filtered and sorted, and a histogram leads to the occurrences",
  SMALL,
  async (page) => {
    await panel(page).getByLabel("Table").selectOption("syscalls");
    await button(page, "count").press("Enter");
    const counts = json("report", "syscalls", ...SMALL, "--sort", "count:desc");
    assert.equal((await columnOf(page, "name"))[0], counts[0].name);
    await page.keyboard.press("Enter");
    assert.equal((await columnOf(page, "count"))[0], String(counts.at(-1).count));
    await goTo(page, { table_sort: null });
    await button(page, "Show the histogram of read").click();
    await panel(page).getByRole("heading", { name: "read" }).waitFor();
    await screenshot(page, "tables");

    await filter(page, "nme=1");
    await assertError(page, /did you mean 'name'/);
    await filter(page, "fsync and count > 1");
    assert.equal((await stateOf(page)).table_where, "name~*fsync* count>1");
    const bars = panel(page).getByRole("complementary").getByRole("link");
    assert.deepEqual(await bars.allTextContents(), [
      "16.8 ms – 33.6 ms 6",
      "33.6 ms – 67.1 ms 6",
      "67.1 ms – 134 ms 2",
    ]);
    await bars.last().click();
    const calls = await rowsOf(page);
    assert.deepEqual([calls.length, calls[0].name, calls[0].duration_ns], [2, "fsync", "132 ms"]);
    await link(page, calls[0].start_ns).focus();
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("Enter");
    const { focus } = await stateOf(page);
    assert.equal(`+${(focus.start / 1e9).toFixed(9)}s`, calls[1].start_ns);
    await screenshot(page, "occurrences");
    await goTo(page, { range: [focus.start, focus.start + 1] });
    assert.deepEqual(await columnOf(page, "start_ns"), [calls[1].start_ns]);
  },
  { fragment: "panel=tables" },
);

testViewer(
  "every table shows, and a bar counts as many as it leads to",
  SERVER,
  async (page) => {
    await settled(page);
    const range = [8.3e9, 8.9e9];
    for (const table of await panel(page).getByLabel("Table").locator("option").allTextContents()) {
      await goTo(page, { table, range, table_where: null, table_sort: null });
      assert.deepEqual(await alertsOf(page), [], table);
      const bar = panel(page).locator("aside a").last();
      if (table === "futexes" || !(await bar.count())) continue;
      const count = Number((await bar.textContent()).split(" ").at(-1));
      await bar.dispatchEvent("click");
      await settled(page);
      assert.equal(await panel(page).locator("tbody tr").count(), count, table);
    }
    await goTo(page, { table: "span-latency", range: null, table_where: null, table_sort: null });
    await panel(page).getByLabel("By", { exact: true }).selectOption("thread");
    assert.deepEqual(await columnOf(page, "count"), Array(6).fill("40"));
  },
  { fragment: "panel=tables" },
);

testViewer(
  "events are filtered by their fields, and paged",
  SMALL,
  async (page) => {
    await settled(page);
    await screenshot(page, "events");
    await filter(page, "sched_switch prev_tid=0");
    const expected = json("events", ...SMALL, "--name", "sched_switch", "--where", "prev_tid=0");
    const nextTids = async () =>
      (await columnOf(page, "fields")).map((fields) => Number(/next_tid=(\d+)/.exec(fields)[1]));
    const slice = (from) => expected.slice(from, from + 200).map(({ fields }) => fields.next_tid);
    assert.deepEqual(await nextTids(), slice(0));
    await button(page, "Next page").click();
    await page.waitForURL(/events_page/);
    await page.reload();
    assert.deepEqual(await nextTids(), slice(200));

    await panel(page).getByRole("link").first().click();
    const { focus } = await stateOf(page);
    await goTo(page, { range: [focus.start, focus.start + 1] });
    assert.deepEqual(await nextTids(), slice(200).slice(0, 1));
  },
  { fragment: "panel=events" },
);

testViewer(
  "SQL runs, points at its errors, and can be cancelled",
  SMALL,
  async (page) => {
    const editor = panel(page).getByLabel("Query");
    const run = async (query) => {
      await editor.fill(query);
      await editor.press("Control+Enter");
    };
    await button(page, "Run").click();
    assert.equal((await rowsOf(page)).length, 20);
    await panel(page).getByText("block_io", { exact: true }).click();
    await button(page, "queue_ns").waitFor();
    await screenshot(page, "sql");

    await run("SELECT 1,\n  '😀', nme FROM threads");
    await assertError(page, /line 2, column 8: no such column: nme; did you mean 'name'/);
    const selected = await editor.evaluate((it) =>
      it.value.slice(it.selectionStart, it.selectionEnd),
    );
    assert.deepEqual([selected, await page.locator("mark").textContent()], ["nme", "nme"]);
    await screenshot(page, "sql-error");

    await run(ENDLESS);
    await button(page, "Cancel").click();
    await button(page, "Start again").waitFor();
    await run("CREATE VIEW v AS SELECT '<b>x</b>' AS start_ns, 1 << 62 AS n; SELECT * FROM v");
    const [row] = await rowsOf(page);
    assert.deepEqual([row.start_ns, row.n.replaceAll(",", "")], ["<b>x</b>", String(1n << 62n)]);

    await run("SELECT count(*) AS n FROM events");
    assert.equal((await columnOf(page, "n"))[0].replace(",", ""), "72492");
    await goTo(page, { range: [0, 1] });
    assert.deepEqual(await columnOf(page, "n"), ["1"]);
    await run("SELECT time_ns, tid FROM events");
    await goTo(page, { range: null });
    await link(page, "+0.000000000s").waitFor();
  },
  { fragment: "panel=sql" },
);

testViewer("each panel tells of losses, and keeps names as text", [madeTrace()], async (page) => {
  const queries = { table: "threads", sql: "SELECT name FROM threads" };
  const why = { tid: 30, start: 7.5e8, end: 8e8 };
  await page.getByRole("tab", { name: "Why" }).waitFor();
  for (const id of ["why", "tables", "events", "sql"]) {
    await goTo(page, { panel: id, why, ...queries });
    assert.ok((await panel(page).textContent()).includes(ODD_NAME), id);
    assert.match(await panel(page).locator(".warning").textContent(), /5 events/, id);
  }
});
