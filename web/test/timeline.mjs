// A trace whose every time is known, and ways to use and to read the timeline.
import { scratchFile } from "./browser.mjs";
import { appears, stateOf, update } from "./viewer.mjs";

export const MS = 1e6;
export const ODD_NAME = "<b>x</b>&amp;";
const NAMES = { 0: "swapper", 10: "waiter", 20: "holder", 30: ODD_NAME, 40: "blip" };

const nameOf = (tid) => NAMES[tid] ?? `worker-${tid}`;

function line(ms, cpu, tid, text) {
  return `${nameOf(tid)}-${tid} [00${cpu}] d..2. ${(100 + ms / 1000).toFixed(6)}: ${text}`;
}

function switches(ms, cpu, from, to) {
  const prev = `prev_comm=${nameOf(from)} prev_pid=${from} prev_prio=120 prev_state=${from ? "S" : "R"}`;
  return line(
    ms,
    cpu,
    from,
    `sched_switch: ${prev} ==> next_comm=${nameOf(to)} next_pid=${to} next_prio=120`,
  );
}

function wakes(ms, cpu, from, to, target) {
  return line(
    ms,
    cpu,
    from,
    `sched_waking: comm=${nameOf(to)} pid=${to} prio=120 target_cpu=00${target}`,
  );
}

function save(name, lines) {
  return scratchFile(name, `# tracer: nop\n${lines.join("\n")}\n`);
}

/**
 * One second of ftrace's text. On CPU 0, waiter runs until 100 ms and sleeps. holder, which has CPU 1
 * from 50 to 450, wakes it at 400, and it runs from 500 to 600. blip runs for a microsecond at 700.
 * CPU 1 loses events between 800 and 900.
 */
export function madeTrace() {
  return save("made.txt", [
    switches(0, 0, 0, 10),
    switches(50, 1, 0, 20),
    switches(100, 0, 10, 0),
    line(200, 0, 0, "cpu_frequency: state=1800000 cpu_id=0"),
    wakes(400, 1, 20, 10, 0),
    switches(450, 1, 20, 0),
    switches(500, 0, 0, 10),
    switches(600, 0, 10, 0),
    switches(700, 0, 0, 40),
    switches(700.001, 0, 40, 0),
    switches(750, 1, 0, 30),
    switches(800, 1, 30, 0),
    "CPU:1 [LOST 5 EVENTS]",
    switches(900, 1, 0, 20),
    switches(1000, 1, 20, 0),
  ]);
}

/** Threads from TID 1000 on run in turn, for a millisecond each. */
export function crowdedTrace(count) {
  const turn = (_, i) => switches(i, 0, i && 999 + i, i < count ? 1000 + i : 0);
  return save("crowded.txt", Array.from({ length: count + 1 }, turn));
}

/** Waits until all that the state asks for is drawn, and gives that state. */
export async function settle(page) {
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(done)));
  await appears(page, ".stage[aria-busy=false]");
  return stateOf(page);
}

/** Changes the state as a link would. */
export async function follow(page, patch) {
  await update(page, patch);
  return settle(page);
}

export async function press(page, ...keys) {
  for (const key of keys) {
    await page.keyboard.press(key);
    await settle(page);
  }
  return stateOf(page);
}

export function row(page, label, pane = "#rows") {
  return page
    .locator(`${pane} [role=treeitem]`)
    .filter({ has: page.getByText(label, { exact: true }) });
}

export function labels(page, pane = "#rows") {
  return page.locator(`${pane} .label`).allTextContents();
}

/** Where a time is on the page, in the first lane of a row or on a line of the canvas. */
export async function spot(page, time, where, wholeView = [0, 1000 * MS]) {
  const [begin, end] = (await settle(page)).view ?? wholeView;
  const canvas = await page.locator(".stage > canvas").boundingBox();
  const y = typeof where === "number" ? canvas.y + where : (await where.boundingBox()).y + 12;
  return [canvas.x + (canvas.width * (time - begin)) / (end - begin), y];
}

export async function drag(page, from, to) {
  await page.mouse.move(...from);
  await page.mouse.down();
  await page.mouse.move(...to, { steps: 3 });
  await page.mouse.up();
  return settle(page);
}

/** The colours, as "#rrggbb", on the canvas within `reach` of a point. Any that is faint is "". */
export function coloursAt(page, point, reach = 0) {
  const read = (canvas, [[x, y], margin]) => {
    const { left, top } = canvas.getBoundingClientRect();
    const corner = [x - left, y - top].map((at) => Math.floor(at * devicePixelRatio) - margin);
    const { data } = canvas
      .getContext("2d")
      .getImageData(...corner, 2 * margin + 1, 2 * margin + 1);
    const hex = (i) => [0, 1, 2].map((j) => data[i + j].toString(16).padStart(2, "0")).join("");
    const colour = (_, i) => (data[4 * i + 3] < 64 ? "" : `#${hex(4 * i)}`);
    return [...new Set(Array.from({ length: data.length / 4 }, colour))];
  };
  return page.locator(".stage > canvas").evaluate(read, [point, reach]);
}

export function themeColour(page, name) {
  return page.evaluate(async (of) => (await import("./dom.js")).themeValue(of), name);
}

/** The tooltip's text on one line, once it has `text`. */
export async function tip(page, text) {
  const shown = page.getByRole("tooltip").filter({ hasText: text });
  await shown.waitFor();
  return (await shown.innerText()).replace(/\s+/g, " ");
}
