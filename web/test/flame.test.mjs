// The flame graph, used with a mouse and a keyboard, and judged by what the browser lays out.
import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { scratchPath, testPage, tracemill } from "./browser.mjs";

const STACKS = `idle 20
main;draw;Fill(int) 30
main;draw;fill;fill 10
main;draw 10
main;parse;lex 1
main;parse 29
`;
const WHOLE = {
  all: [0, 100],
  idle: [0, 20],
  main: [20, 80],
  draw: [20, 50],
  "Fill(int)": [20, 30],
  fill: [50, 10],
  parse: [70, 30],
  lex: [70, 1],
};

async function open(page, stacks = STACKS) {
  const path = scratchPath("flames.svg");
  tracemill(["export", "-", "--to", "svg", "-o", path], stacks);
  await page.goto(pathToFileURL(path).href);
}

/** What is on screen of each box, with its sides in percent of the graph. */
function look(page) {
  return page.locator("#boxes > svg").evaluateAll((elements) => {
    const sides = (element) => element.querySelector("rect").getBoundingClientRect();
    const all = sides(elements[0]);
    const percent = (pixels) => Math.round((100 * pixels) / all.width) + 0;
    return elements
      .filter((element) => sides(element).height)
      .map((element) => {
        const { left, width, top, height } = sides(element);
        const label = element.querySelector("text");
        return {
          name: label.textContent,
          span: [percent(left - all.left), percent(width)],
          centre: [left + width / 2, top + height / 2],
          hasLabel: label.getBoundingClientRect().width > 0,
          colour: getComputedStyle(element.querySelector("rect")).fill,
        };
      });
  });
}

const spans = async (page) => Object.fromEntries((await look(page)).map((b) => [b.name, b.span]));
const find = async (page, name) => (await look(page)).find((box) => box.name === name);
const click = async (page, name) => page.mouse.click(...(await find(page, name)).centre);

/** Types `query`, and returns what the page says and the boxes that changed colour. */
async function search(page, query) {
  await page.locator("input").fill("");
  await page.locator("input").blur();
  const before = await look(page);
  await page.keyboard.press("/");
  await page.keyboard.type(query);
  const marked = (await look(page)).filter((box, i) => box.colour !== before[i].colour);
  return [await page.locator("output").textContent(), ...marked.map((box) => box.name)];
}

testPage("a click zooms, and there are three ways back", async (page) => {
  await open(page);
  const reset = page.locator("button");
  const ways = [() => page.keyboard.press("Escape"), () => reset.click(), () => click(page, "all")];
  for (const goBack of ways) {
    await click(page, "draw");
    const callers = { all: [0, 100], main: [0, 100], draw: [0, 100] };
    assert.deepEqual(await spans(page), { ...callers, "Fill(int)": [0, 60], fill: [60, 20] });
    await click(page, "fill");
    assert.deepEqual(await spans(page), { ...callers, fill: [0, 100] });
    await goBack();
    assert.deepEqual(await spans(page), WHOLE);
    assert.ok(await reset.isDisabled());
  }
});

testPage("a box gets its label when there is room", async (page) => {
  await open(page);
  assert.ok(!(await find(page, "lex")).hasLabel);
  await click(page, "parse");
  assert.ok((await find(page, "lex")).hasLabel);
});

testPage("a search marks frames, and counts each sample once", async (page) => {
  await open(page);
  const cases = [
    ["FILL", "Matched 40.00% of all", "Fill(int)", "fill", "fill"],
    ["(int", "Matched 30.00% of all", "Fill(int)"],
    ["/^(fill|lex)$/", "Matched 11.00% of all", "fill", "fill", "lex"],
    ["/^f.*t/i", "Matched 30.00% of all", "Fill(int)"],
    ["all", "Matched 0.00% of all"],
    ["/(/", "Not a regular expression"],
  ];
  for (const [query, ...expected] of cases) assert.deepEqual(await search(page, query), expected);
});

testPage("a search outlasts a zoom, and Escape ends one and then the other", async (page) => {
  await open(page);
  const plain = await look(page);
  await page.keyboard.press("Control+f");
  await page.keyboard.type("lex");
  const { colour } = await find(page, "lex");
  await click(page, "parse");
  await page.keyboard.press("Escape");
  assert.deepEqual([await spans(page), (await find(page, "lex")).colour], [WHOLE, colour]);
  await page.keyboard.press("Escape");
  assert.deepEqual(await look(page), plain);
  assert.equal(await page.locator("output").textContent(), "");
});

testPage("with frames left out, a search gives a lower bound", async (page) => {
  await open(page, "a;wide 3000000\nb;narrow 1\n");
  assert.deepEqual(await search(page, "narrow"), ["Matched at least 0.00% of all"]);
});

testPage("details and controls stay in sight, however far down", async (page) => {
  await open(page, `${"f;".repeat(99)}leaf 3\nidle 1\n`);
  await page.keyboard.press("End");
  await page.waitForFunction(() => scrollY + innerHeight >= document.documentElement.scrollHeight);
  await page.evaluate(() => new Promise(requestAnimationFrame));
  await page.mouse.move(...(await find(page, "leaf")).centre);
  assert.match(await page.locator("#status").textContent(), /^total 3 \(75%\), self 3\sleaf$/);
  for (const selector of ["#status", "#heading", "input"]) {
    const { y, height } = await page.locator(selector).boundingBox();
    assert.ok(y >= 0 && y + height <= page.viewportSize().height, selector);
  }
});

testPage("names stay text", async (page) => {
  const name = `</text><script>throw "ran"</script><image href="a.png" onerror='throw 1'/>]]>&`;
  await open(page, `main;${name} 1\nidle 1\n`);
  await click(page, name);
  assert.ok((await page.locator("#status").textContent()).endsWith(name));
  assert.deepEqual(await search(page, "<script>"), ["Matched 50.00% of all", name]);
  assert.equal(await page.locator("script, image").count(), 1);
});

testPage(
  "it is a whole picture without its script",
  async (page) => {
    await open(page);
    assert.deepEqual(await spans(page), WHOLE);
    assert.ok((await find(page, "parse")).hasLabel);
    assert.equal(await page.locator("input").count(), 0);
  },
  { javaScriptEnabled: false },
);
