// The timeline, used with a mouse and a keyboard, and judged by its pixels and the page's state.
import assert from "node:assert/strict";
import {
  MS,
  ODD_NAME,
  coloursAt,
  crowdedTrace,
  drag,
  follow,
  labels,
  madeTrace,
  press,
  row,
  settle,
  spot,
  themeColour,
  tip,
} from "./timeline.mjs";
import { example, screenshot, testViewer } from "./viewer.mjs";

const MADE = [madeTrace()];
const [STRIP, AXIS] = [14, 40];
const THREADS = ["holder 20", "waiter 10", `${ODD_NAME} 30`, "blip 40"];

/** To within two pixels of the whole view. */
function assertNear(range, milliseconds) {
  const isNear = range.every((time, i) => Math.abs(time / MS - milliseconds[i]) < 2);
  assert.ok(isNear, `${range.map((time) => time / MS)} is not ${milliseconds}`);
}

async function assertShows(page, point, property) {
  assert.deepEqual(await coloursAt(page, point), [await themeColour(page, property)]);
}

const threads = async (page) => (await labels(page)).slice(-THREADS.length);

testViewer(
  "states are drawn at their times, sharply and in either theme",
  MADE,
  async (page) => {
    const waiter = row(page, "waiter 10");
    for (const theme of ["light", "dark"]) {
      await follow(page, { theme });
      await assertShows(page, await spot(page, 250 * MS, waiter), "--state-blocked");
      await assertShows(page, await spot(page, 450 * MS, waiter), "--state-runnable");
      await assertShows(page, await spot(page, 580 * MS, waiter), "--state-user");
    }
    const [x, y] = await spot(page, 450 * MS, waiter);
    assert.deepEqual(await coloursAt(page, [x, y - 7]), [""], "a wait is lower than a run");
    const colours = await coloursAt(page, [x, y - 5], 3);
    assert.equal(colours.length, 2, "an edge is not blurred");
    const ratio = await page.locator(".stage > canvas").evaluate((it) => it.width / it.clientWidth);
    assert.equal(ratio, 2);
  },
  { deviceScaleFactor: 2 },
);

testViewer("a microsecond shows in a second, and so does a loss", MADE, async (page) => {
  const [x, y] = await spot(page, 700 * MS, row(page, "blip 40"));
  assert.ok(
    (await coloursAt(page, [x, y + 7], 1)).includes(await themeColour(page, "--state-user")),
  );
  const isHatched = async (time, label) => {
    const [x, y] = await spot(page, time, row(page, label));
    return (await coloursAt(page, [x, y + 9], 2)).some((colour) =>
      /^#[bc].[234].[012].$/.test(colour),
    );
  };
  assert.equal(await isHatched(850 * MS, "CPU 1"), true);
  assert.equal(await isHatched(850 * MS, "waiter 10"), true);
  assert.equal(await isHatched(850 * MS, "CPU 0"), false);
  assert.equal(await isHatched(650 * MS, "CPU 1"), false);
});

testViewer("hovering tells of the interval, and names stay text", MADE, async (page) => {
  await page.mouse.move(...(await spot(page, 250 * MS, row(page, "waiter 10"))));
  assert.match(
    await tip(page, "blocked"),
    /^blocked 300 ms waiter 10 start \+0.100000000s.* holder 20/,
  );
  await page.mouse.move(...(await spot(page, 775 * MS, row(page, "CPU 1"))));
  assert.match(await tip(page, ODD_NAME), /50.0 ms/);
  const plot = row(page, "frequency, CPU 0");
  await page.mouse.move(...(await spot(page, 500 * MS, plot)));
  assert.match(await tip(page, "value"), /Hz/);
  // 1.8 GHz is a tenth below the top of a scale that goes to 2, and 34 pixels tall.
  const [x, y] = await spot(page, 500 * MS, plot);
  await assertShows(page, [x, y - 12 + 3 + 3], "--series-0");
  assert.deepEqual(await threads(page), THREADS);
  assert.equal(await page.locator("#timeline b").count(), 0);
  await page.mouse.move(5, 5);
  await page.getByRole("tooltip").waitFor({ state: "hidden" });
});

testViewer("the wheel, a drag, the strip and the buttons move the view", MADE, async (page) => {
  const cpu = row(page, "CPU 0");
  const wheel = async (across, down) => {
    await page.evaluate(() => {
      window.turn = new Promise((done) => addEventListener("wheel", () => done(), true));
    });
    await page.mouse.wheel(across, down);
    await page.evaluate(() => window.turn);
    return (await settle(page)).view;
  };
  await page.mouse.move(...(await spot(page, 400 * MS, cpu)));
  assertNear(await wheel(0, -240), [200, 700]);
  const { width } = await page.locator(".stage > canvas").boundingBox();
  assertNear(await wheel(width / 10, 0), [250, 750]);
  const dragged = async (from, to) => (await drag(page, from, to)).view;
  assertNear(
    await dragged(await spot(page, 400 * MS, cpu), await spot(page, 500 * MS, cpu)),
    [150, 650],
  );

  await page.getByRole("button", { name: "Show all" }).click();
  const strip = await Promise.all([100, 200, 300, 500].map((ms) => spot(page, ms * MS, STRIP)));
  assertNear(await dragged(strip[0], strip[2]), [100, 300]);
  assertNear(await dragged(strip[1], strip[3]), [400, 600]);
  await page.mouse.click(...strip[1]);
  assertNear((await settle(page)).view, [100, 300]);
  await page.getByRole("button", { name: "Zoom in" }).click();
  assertNear((await settle(page)).view, [150, 250]);
});

testViewer("W, A, S and D move the view, and go on while they are held", MADE, async (page) => {
  await settle(page);
  await follow(page, { view: [0, 3 * MS] });
  await page.keyboard.down("w");
  await page.getByText(/^[\d.]+ [µn]s wide$/).waitFor();
  await page.keyboard.up("w");
  const { view } = await follow(page, { view: [400 * MS, 410 * MS] });
  const later = (await press(page, "d")).view;
  assert.ok(later[0] > view[0] && later[1] - later[0] === 10 * MS);
  assert.ok((await press(page, "a")).view[0] < later[0]);
  const wider = (await press(page, "s")).view;
  assert.ok(wider[1] - wider[0] > 10 * MS);
  assert.equal((await press(page, "0")).view, null);
  assert.equal((await press(page, "/", "w")).view, null, "typing is no shortcut");
});

testViewer(
  "the old picture is stretched at once, and a stale request is aborted",
  MADE,
  async (page) => {
    const waiter = row(page, "waiter 10");
    const point = await spot(page, 250 * MS, waiter);
    await page.route("**/api/timeline?*begin=400000000*", () => {});
    const asked = page.waitForRequest(/begin=400000000/);
    await page.evaluate(() => (location.hash = "view=[400000000,500000000]"));
    await asked;
    await assertShows(page, point, "--state-runnable");
    const aborted = page.waitForEvent("requestfailed", (request) =>
      /begin=400000000/.test(request.url()),
    );
    await follow(page, { view: [500 * MS, 600 * MS] });
    await aborted;
    await assertShows(page, point, "--state-user");
  },
);

testViewer("the server's errors show in its own words", MADE, async (page) => {
  await settle(page);
  const causes = {
    timeline: { view: [0, MS] },
    table: { why: { tid: 10, start: 0, end: MS }, panel: "sql" },
    rows: { search: "wait" },
  };
  for (const [name, patch] of Object.entries(causes)) {
    const error = `${name} failed; try <this>`;
    await page.route(`**/api/${name}?*`, (route) => route.fulfill({ status: 422, json: { error } }));
    await follow(page, patch);
    await page.locator("#errors").getByText(error).waitFor();
    await page.unrouteAll();
  }
  await page.getByText("The rows could not be read.").waitFor();
});

testViewer("a range is selected, adjusted, zoomed to and cleared", MADE, async (page) => {
  const at = (ms, where = AXIS) => spot(page, ms * MS, where);
  assertNear((await drag(page, await at(500), await at(200))).range, [200, 500]);
  assertNear((await drag(page, await at(500), await at(800))).range, [200, 800]);
  await page.goBack();
  assertNear((await settle(page)).range, [200, 500]);
  await page.keyboard.down("Shift");
  const cpu = row(page, "CPU 0");
  assertNear((await drag(page, await at(300, cpu), await at(600, cpu))).range, [300, 600]);
  await page.keyboard.up("Shift");
  assertNear((await press(page, "f")).view, [250, 650]);
  assert.equal((await press(page, "Escape")).range, null);
  assertNear((await press(page, "r")).range, [250, 650]);
});

testViewer(
  "rows are searched, filtered, sorted, pinned and closed, and stay so",
  MADE,
  async (page) => {
    const search = async (text) => {
      await page.getByLabel("Search rows").fill(text);
      await settle(page);
      return labels(page);
    };
    assert.deepEqual(await search("WAIT"), ["waiter 10"]);
    assert.deepEqual(await search("20"), ["holder 20"]);
    assert.deepEqual(await search("nobody"), []);
    await page.getByText("No row matches “nobody”.").waitFor();
    await search("");

    await follow(page, { range: [610 * MS, 740 * MS] });
    await page.getByRole("button", { name: "Active" }).click();
    await settle(page);
    assert.deepEqual(
      (await labels(page)).filter((label) => THREADS.includes(label)),
      ["blip 40"],
    );
    await page.getByRole("button", { name: "Active" }).click();

    await page.getByLabel("Order of rows").selectOption("id");
    await settle(page);
    await row(page, "CPU 1").hover();
    await row(page, "CPU 1").locator("[data-action=pin]").click();
    await settle(page);
    await row(page, "CPUs").click();
    await page.waitForURL(/closed=/);
    await page.reload();
    await settle(page);
    assert.deepEqual(await threads(page), ["waiter 10", "holder 20", `${ODD_NAME} 30`, "blip 40"]);
    assert.deepEqual(await labels(page, "#upper-rows"), ["CPU 1"]);
    assert.equal(await row(page, "CPUs").getAttribute("aria-expanded"), "false");
    await page.locator("#upper-rows [data-action=pin]").click();
    await page.locator("#upper-rows").waitFor({ state: "hidden" });
  },
);

testViewer("a click on a wait draws its wake-up and its critical path", MADE, async (page) => {
  await page.mouse.click(...(await spot(page, 250 * MS, row(page, "waiter 10"))));
  assert.deepEqual((await settle(page)).why, { tid: 10, start: 100 * MS, end: 400 * MS });
  assert.deepEqual(await labels(page, "#upper-rows"), ["Critical path", "waiter 10", "holder 20"]);
  const holder = row(page, "holder 20", "#upper-rows");
  assert.equal(await holder.getAttribute("aria-label"), "holder 20, 300 ms");
  const [x, y] = await spot(page, 300 * MS, holder);
  assert.ok((await coloursAt(page, [x, y - 10], 1)).includes(await themeColour(page, "--path")));

  // The arrow goes from holder at 400 ms to waiter, the next row, at 500.
  const hasArrow = async () => {
    const [x, y] = await spot(page, 450 * MS, row(page, "holder 20"));
    return (await coloursAt(page, [x, y + 13], 2)).some((colour) => colour && colour < "#a");
  };
  assert.equal(await hasArrow(), true);
  await page.getByTitle("Close (Esc)").click();
  assert.equal((await settle(page)).why, null);
  assert.deepEqual(await labels(page, "#upper-rows"), []);
  assert.equal((await press(page, "Escape")).focus, null);
  assert.equal(await hasArrow(), false);
});

testViewer("the keyboard alone reaches a row, its intervals and a path", MADE, async (page) => {
  const current = async () => {
    const id = await page.locator(":focus").getAttribute("aria-activedescendant");
    return page.locator(`#${id}`).getAttribute("aria-label");
  };
  await settle(page);
  await press(page, "/", "Enter", "End");
  assert.equal(await current(), "blip 40");
  await press(page, "ArrowLeft", "ArrowLeft");
  assert.equal((await labels(page)).at(-1), "Threads");
  await press(page, "ArrowRight", "ArrowRight", "ArrowDown");
  assert.equal(await current(), "waiter 10");
  const { focus } = await press(page, ".", ".", ".", ",");
  assert.deepEqual([focus.start, focus.end], [100 * MS, 400 * MS]);
  assert.match(await page.locator(".speech[role=status]").textContent(), /blocked\s+300 ms/);
  assert.deepEqual((await press(page, "Enter")).why, { tid: 10, start: 100 * MS, end: 400 * MS });
  await press(page, "p");
  assert.equal(await current(), "waiter 10, pinned");
  await press(page, "Shift+Tab", "ArrowDown", "ArrowDown");
  assert.equal(await current(), "holder 20, 300 ms");
});

testViewer(
  "a URL with nonsense in it still opens",
  MADE,
  async (page) => {
    await settle(page);
    assert.deepEqual(await threads(page), THREADS);
  },
  {
    fragment:
      'view=[-5e30,5e30]&pins=[7,"zz","99999"]&open=3&sort=constructor&scroll=[-1]&focus={"row":"zz","lane":"x","start":5,"end":1}',
  },
);

testViewer(
  "among 20,000 threads, the page holds a screenful, and a link finds one",
  [crowdedTrace(20_000)],
  async (page) => {
    await settle(page);
    await press(page, "/", "Enter", "End");
    assert.equal((await labels(page)).at(-1), "worker-20999 20999");
    assert.ok((await page.getByRole("treeitem").count()) < 30);

    const focus = { tid: 11_000, start: 10_000 * MS, end: 10_001 * MS };
    const { view } = await follow(page, { focus, search: "no such row" });
    assert.ok(view[0] < focus.start && view[1] > focus.end && view[1] - view[0] < 2 * MS);
    await assertShows(
      page,
      await spot(page, 10_000.5 * MS, row(page, "worker-11000 11000")),
      "--state-user",
    );

    await row(page, "worker-11000 11000").getByText("worker").hover();
    await page.mouse.wheel(0, 2600);
    await row(page, "worker-11100 11100").waitFor();
    const { scroll } = await settle(page);
    const [first] = await labels(page);
    await page.waitForURL((url) => url.hash.includes(`scroll=[${scroll}]`));
    await page.reload();
    await settle(page);
    assert.equal((await labels(page))[0], first);
  },
);

testViewer(
  "a click on the slow request leads to the sleep behind it",
  [example("kernel-ust.tar.xz")],
  async (page) => {
    // From docs/why.md: request 24 starts at 1798201387.081391909, and the trace at 1798201378.367977319.
    const [start, end] = [8_713_414_590, 8_828_308_723];
    await page.mouse.click(
      ...(await spot(page, (start + end) / 2, row(page, "server-0 440"), [0, 10.53e9])),
    );
    const { why, view, focus } = await settle(page);
    assert.deepEqual(why, { tid: 440, start, end });
    assert.ok(view[1] - view[0] < 2 * (end - start), "the path is wide enough to read");
    assert.deepEqual(await labels(page, "#upper-rows"), [
      "Critical path",
      "server-0 440",
      "server-1 441",
      "server-2 442",
    ]);
    await page.mouse.move(
      ...(await spot(page, start + 30 * MS, row(page, "server-1 441", "#upper-rows"))),
    );
    assert.match(await tip(page, "timer"), /71.8 ms.*clock_nanosleep.*app:request id=57/);
    await screenshot(page, "timeline-path");
    await page.goBack();
    await page.locator("#upper-rows").waitFor({ state: "hidden" });
    assert.equal((await settle(page)).view, null);

    await follow(page, { view, focus });
    await press(page, "l", "l", "l");
    assert.match(await tip(page, "app:query"), /id=24/);
    await page.getByLabel("Search rows").fill("341");
    await settle(page);
    assert.ok((await labels(page)).includes("server-2 442"), "a PID finds its threads");
  },
);

testViewer("a narrow window shows the whole legend, and what a closed row hides", MADE, async (page) => {
  await page.setViewportSize({ width: 700, height: 600 });
  await settle(page);
  assert.equal(await row(page, "Losses").locator(".count").textContent(), "on 1 CPU");
  const hidden = await page.locator("#timeline footer :is(li, button)").evaluateAll((items) =>
    items.flatMap((item) => {
      const { right, top, height } = item.getBoundingClientRect();
      const isSeen = item.contains(document.elementFromPoint(right - 1, top + height / 2));
      return isSeen ? [] : [item.textContent];
    }),
  );
  assert.deepEqual(hidden, []);
  await screenshot(page, "timeline-narrow");
});
