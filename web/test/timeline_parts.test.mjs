// The parts of the timeline that need no browser.
import assert from "node:assert/strict";
import { test } from "node:test";
import { formatLevel } from "../timeline/draw_rows.js";
import { stretcher } from "../timeline/frames.js";
import { ROW_HEIGHT, laneAt, laneBox, rowHeight } from "../timeline/geometry.js";
import { Latest } from "../timeline/latest.js";
import { threadsOn } from "../timeline/path.js";
import { formatInstant, plotBounds, roundUp, ticks } from "../timeline/ticks.js";
import { PAGE_SIZE, Tree } from "../timeline/tree.js";
import { NARROWEST_NS, Scale, bringIntoView, confine, fit, pan, zoom } from "../timeline/view.js";

globalThis.reportError = assert.ifError; // a browser has one

const turn = () => new Promise(setImmediate);

/** Gives whole numbers below a limit, by Lehmer's generator. */
function seeded(seed) {
  return (limit) => (seed = (seed * 48271) % 0x7fffffff) % limit;
}

test("a view stays inside the trace, and keeps its width", () => {
  assert.deepEqual(confine([-300, 700], 5000), [0, 1000]);
  assert.deepEqual(confine([4500, 5500], 5000), [4000, 5000]);
  assert.deepEqual(confine([-1e18, 1e18], 5000), [0, 5000]);
  assert.deepEqual(confine([1000, 1002], 5000), [951, 951 + NARROWEST_NS]);
  assert.deepEqual(confine([0, 1], 7), [0, 7]);
  assert.deepEqual(pan([1000, 2000], 0.25, 5000), [1250, 2250]);
  assert.deepEqual(pan([1000, 2000], -2, 5000), [0, 1000]);
  assert.deepEqual(fit([1200, 1800], 5000), [1100, 1900]);
  assert.deepEqual(bringIntoView([0, 1000], [900, 3000], 5000), [0, 1000]);
  assert.deepEqual(bringIntoView([0, 1000], [2000, 4000], 5000), [1500, 2500]);
  assert.deepEqual(bringIntoView([4000, 5000], [0, 2000], 5000), [1500, 2500]);
});

test("zooming keeps the time under the pointer, and stops at the narrowest view", () => {
  assert.deepEqual(zoom([1000, 3000], 0.5, 0.25, 9000), [1250, 2250]);
  assert.deepEqual(zoom([1250, 2250], 2, 0.25, 9000), [1000, 3000]);
  const narrowest = [500, 500 + NARROWEST_NS];
  assert.deepEqual(zoom(narrowest, 0.5, 0.9, 9000), narrowest);
});

test("pixels tile the view, and the shortest interval has one", () => {
  const scale = new Scale([1000, 11_007], 97);
  for (let x = 1; x < 97; x++) assert.equal(scale.pixel(x)[0], scale.pixel(x - 1)[1]);
  assert.deepEqual(new Scale([0, 100], 1000).pixel(57), [5, 6]);
  assert.deepEqual(new Scale([0, 1e9], 1000).sides(5e8, 5e8), [500, 501]);
  assert.deepEqual(
    stretcher(new Scale([0, 1000], 100), new Scale([250, 750], 100))(30, 40),
    [10, 30],
  );
});

test("ticks are round, and written to the digit in which they differ", () => {
  assert.deepEqual([1, 1.1, 2, 4.9, 5.1, 0.03, 1e9].map(roundUp), [1, 2, 2, 5, 10, 0.05, 1e9]);
  const labels = (view) => ticks(new Scale(view, 400)).map(({ x, label }) => `${x}: ${label}`);
  assert.deepEqual(labels([0, 4e9]), ["0: 0 s", "200: 2 s"]);
  assert.deepEqual(labels([0.9e9, 1.9e9]), ["40: 1.0 s", "240: 1.5 s"]);
  assert.deepEqual(labels([2e6, 2.1e6]), ["0: 2.00 ms", "200: 2.05 ms"]);
  assert.equal(formatInstant(86_400e9 + 12_345, 5), "86400.000\u2009012\u2009345 s");
  assert.equal(formatInstant(999), "999 ns");
});

test("a plot's scale is round, holds zero, and has its unit", () => {
  assert.deepEqual(plotBounds([0, 1, 3, 7, 1, 2, 4, 13]), [0, 20]);
  assert.deepEqual(plotBounds([0, 1, -0.3, 0.6]), [-0.5, 1]);
  assert.deepEqual(plotBounds([0, 1, 0, 0]), [0, 1]);
  assert.equal(formatLevel(2e9, "Hz"), "2 GHz");
  assert.equal(formatLevel(0.5, "W"), "500 mW");
  assert.equal(formatLevel(5000, "/s"), "5 k/s");
  assert.equal(formatLevel(0), "0");
});

test("lanes lie inside their row, apart, and are found again", () => {
  for (const [type, lanes] of [
    ["thread", 1],
    ["thread", 2],
    ["cpu", 3],
    ["spans", 32],
  ]) {
    const row = { kind: "slices", type, lanes };
    let bottom = 0;
    for (let lane = 0; lane < lanes; lane++) {
      const [top, height] = laneBox(row, lane);
      assert.ok(top > bottom && height >= 3);
      assert.deepEqual([laneAt(row, top), laneAt(row, top + height)], [lane, lane]);
      bottom = top + height;
    }
    assert.ok(bottom < rowHeight(row));
  }
});

test("a path's threads come by depth, after the one that was asked about", () => {
  const segments = [
    { tid: 3, depth: 2, start: 0, end: 50 },
    { tid: 2, depth: 1, start: 50, end: 60 },
    { tid: 3, depth: 2, start: 60, end: 65 },
  ];
  const threads = threadsOn(segments, { tid: 1, start: 0 });
  assert.deepEqual(
    threads.map(({ tid, ns }) => [tid, ns]),
    [
      [1, 0],
      [2, 10],
      [3, 55],
    ],
  );
});

test("of tasks that overtake one another, the last runs, and a stuck one is aborted", async () => {
  const started = [];
  await new Promise((resolve) => {
    const latest = new Latest(resolve);
    latest.run("stuck", (signal) => {
      started.push("stuck");
      return new Promise((_, fail) => (signal.onabort = () => fail(signal.reason)));
    });
    for (const name of ["skipped", "last", "last"])
      latest.run(name, async () => started.push(name));
  });
  assert.deepEqual(started, ["stuck", "last"]);
});

function treeOf(childrenOf, isOpen) {
  const loads = [];
  const load = async (parent, offset, limit) => {
    loads.push(offset);
    const rows = childrenOf(parent);
    return { total: rows.length, rows: rows.slice(offset, offset + limit) };
  };
  return { loads, tree: new Tree({ load, isOpen, onChange() {} }) };
}

async function sliceOf(tree, top, bottom) {
  for (;;) {
    const entries = tree.slice(top, bottom);
    if (tree.isLoaded && entries.every(({ row }) => row)) return entries;
    await turn();
  }
}

test("a tree lays rows out as a plain walk does", async () => {
  for (let seed = 1; seed <= 20; seed++) {
    const random = seeded(seed * 7919);
    const open = new Set();
    const grow = (id, count, depth) =>
      Array.from({ length: count }, (_, i) => {
        const hasChildren = depth < 3 && random(count) < 2;
        const below = grow(`${id}.${i}`, hasChildren ? random(3 * PAGE_SIZE) : 0, depth + 1);
        const kind = random(9) ? "slices" : "plot";
        if (random(3)) open.add(`${id}.${i}`);
        return { id: `${id}.${i}`, kind, children: below.length, below };
      });
    const roots = grow("", 4, 0);
    const { tree } = treeOf(
      (row) => row?.below ?? roots,
      (row) => open.has(row.id),
    );
    for (const toggled of ["none", ".0", ".1", ".0"]) {
      if (!open.delete(toggled)) open.add(toggled);
      tree.reopen();
      let height = 0;
      const walk = (rows) =>
        rows.flatMap((row) => {
          const top = height;
          height += rowHeight(row);
          return [[row.id, top, height], ...(open.has(row.id) ? walk(row.below) : [])];
        });
      const wanted = walk(roots);
      for (let top = 0; top < height; top += 700) {
        const entries = await sliceOf(tree, top, top + 700);
        assert.deepEqual(
          entries.map((entry) => [entry.row.id, tree.topOf(entry.place), entry.top + entry.height]),
          wanted.filter(([, from, to]) => to > top && from < top + 700),
        );
      }
      assert.equal(tree.height, height);
    }
  }
});

test("of 100,000 rows, a tree loads those in sight, and forgets those far away", async () => {
  const rows = Array.from({ length: 100_000 }, (_, i) => ({ id: `${i}`, children: 0 }));
  const { tree, loads } = treeOf(() => rows, assert.fail);
  const visit = (index) => sliceOf(tree, index * ROW_HEIGHT, (index + 20) * ROW_HEIGHT);
  assert.equal((await visit(99_980)).at(-1).row.id, "99999");
  assert.deepEqual(loads, [0, 100_000 - PAGE_SIZE]);
  for (let index = 1000; index < 9000; index += 1000) await visit(index);
  assert.equal(tree.slice(0, 1)[0].row, undefined);
});
