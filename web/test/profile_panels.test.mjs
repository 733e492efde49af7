// The panels of a profile.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { scratchFile, scratchPath } from "./browser.mjs";
import { assertError, columnOf, goTo, panel, rowsOf, settled } from "./panels.mjs";
import { example, screenshot, testViewer } from "./viewer.mjs";

const ODD = "<img src=x>&amp";

const NEW = scratchFile(
  "new.folded",
  `main;draw;fill 40\nmain;parse;fill 10\nmain;parse 30\n${ODD} 20\n`,
);
const OLD = scratchFile(
  "old.folded",
  `main;draw;fill 10\nmain;parse;fill 10\nmain;parse 30\n${ODD} 20\n`,
);
execFileSync("tar", ["xf", example("callbacks.tar.xz"), "-C", scratchPath("")]);
const PROJECT = scratchPath("callbacks");
const CALLBACKS = [
  ...[`${PROJECT}/profile.cpuprofile`, "--project", PROJECT],
  ...["--path-map", `/srv/app/callbacks=${PROJECT}`, "--energy", `${PROJECT}/metrics.mcollection`],
];

/** Waits for the boxes to be `expected`: each is its name and its width in percent. */
async function assertBoxes(page, expected) {
  const areDrawn = (wanted) => {
    const boxes = [...document.querySelectorAll("#boxes > svg")];
    const width = (box) => box.firstChild.getBoundingClientRect().width;
    const spelt = (box) => `${box.textContent} ${Math.round((100 * width(box)) / width(boxes[0]))}`;
    return boxes.map(spelt).join() === wanted;
  };
  await page.waitForFunction(areDrawn, expected.join());
}

const box = (page, name) => page.locator("#boxes > svg", { hasText: name }).locator("rect").first();
const details = (page) => panel(page).locator("footer").getByRole("status");
const WHOLE = ["all 100", `${ODD} 20`, "main 80", "draw 40", "fill 40", "parse 40", "fill 10"];

async function pointAt(page, name) {
  await box(page, name).hover({ position: { x: 8, y: 8 } });
  return details(page).textContent();
}

testViewer("a profile opens on its flame graph, to zoom, search and invert", [NEW], async (page) => {
  await assertBoxes(page, WHOLE);
  assert.match(await pointAt(page, "parse"), /^parse total 40 .*\(40%\), self 30/);
  await box(page, "parse").click();
  await page.reload();
  await assertBoxes(page, ["all 100", "main 100", "parse 100", "fill 25"]);
  await page.goBack();
  await assertBoxes(page, WHOLE);

  await panel(page).getByLabel("Flame graph").focus();
  for (const key of ["ArrowUp", "ArrowUp", "ArrowDown", "ArrowDown", "Enter"])
    await page.keyboard.press(key);
  await assertBoxes(page, ["all 100", "main 100", "draw 100", "fill 100"]);
  await page.keyboard.press("Escape");
  await assertBoxes(page, WHOLE);

  await page.keyboard.press("/");
  await page.keyboard.type("/fill|draw/");
  await page.getByText("Matched 50.00% of all").waitFor();
  assert.equal(await page.locator("#boxes .match").count(), 3);

  await panel(page).getByRole("button", { name: "Inverted" }).click();
  await assertBoxes(page, [
    ...["all 100", `${ODD} 20`, "fill 50", "draw 40", "main 40", "parse 10", "main 10"],
    ...["parse 30", "main 30"],
  ]);
  await goTo(page, { measure: "watts" });
  await assertError(page, /watts/);
});

testViewer("a baseline makes it a difference", [NEW, "--baseline", OLD], async (page) => {
  await assertBoxes(page, WHOLE);
  assert.match(await pointAt(page, "draw"), /total 10 .*→ 40 .*\(\+300.0%\)/);
  assert.equal(await page.locator("#boxes > .more3").count(), 3);
  await screenshot(page, "difference");
  await panel(page).getByRole("button", { name: "Inverted" }).click();
  await page
    .locator("#boxes > .more3", { hasText: "fill" })
    .and(page.locator('[y="18"]'))
    .waitFor();
  assert.match(await pointAt(page, "fill"), /total 20 .*→ 50 .*\(\+150.0%\)/);
  await panel(page).getByLabel("Compare with").selectOption("nothing");
  await page.getByText("native or other code").waitFor();
});

testViewer("attribution goes from a package to its functions", CALLBACKS, async (page) => {
  await details(page).getByText("total 1.40 s").waitFor();
  await screenshot(page, "flame");
  await page.getByRole("tab", { name: "Attribution" }).click();
  await settled(page);
  await panel(page).getByRole("link", { name: "tiny-seq" }).click();
  await settled(page);
  await panel(page).getByRole("link", { name: "index.js" }).click();
  const [first] = await rowsOf(page);
  assert.deepEqual([first.function, first.self], ["{root}.{function:check}", "205 ms"]);

  await panel(page).getByLabel("By", { exact: true }).selectOption("function");
  await panel(page).getByLabel("Measure").selectOption("cpu_energy");
  assert.match((await columnOf(page, "self"))[0], /J$/);
  await screenshot(page, "attribution");
  await page.getByRole("tab", { name: "Flame graph" }).click();
  await details(page)
    .getByText(/J \(100%\)/)
    .waitFor();
  await goTo(page, { range: [0, 5e8], flame_against: "rest", measure: null });
  await page.getByText("+50% to new").waitFor();
  await screenshot(page, "rest");
});

testViewer("a link of the overview brings the measure of its finding", CALLBACKS, async (page) => {
  const follow = async (topic) => {
    await page.getByRole("tab", { name: "Overview" }).click();
    const group = page.locator(".findings > div", { has: page.getByText(topic, { exact: true }) });
    await group.getByRole("link", { name: "top" }).first().click();
    return (await columnOf(page, "self"))[0];
  };
  assert.match(await follow("Energy"), /J$/);
  assert.equal(await follow("Functions"), "767 ms");
});

/** A pprof file whose one sample has these two measures, and no stack. */
function countsOf(first, second) {
  const field = (number, bytes) => [(number << 3) | 2, bytes.length, ...bytes];
  const strings = ["", first, second, "count"].flatMap((text) => field(6, Buffer.from(text)));
  const types = [1, 2].flatMap((name) => field(1, [8, name, 16, 3]));
  const bytes = [...types, ...field(2, field(2, [10, 20])), ...strings];
  return scratchFile(`${second}.pprof`, Buffer.from(bytes));
}

for (const [measure, isListed] of [
  ["instructions", true],
  ["faults", false],
]) {
  const name = `the table ratios is ${isListed ? "" : "not "}listed for cycles and ${measure}`;
  testViewer(name, [countsOf("cycles", measure)], async (page) => {
    const asked = page.waitForResponse(/name=ratios/);
    await goTo(page, { panel: "tables" });
    await (await asked).finished();
    const option = panel(page).locator("option[value=ratios]");
    await option.waitFor({ state: isListed ? "attached" : "detached" });
  });
}
