// Numbers as the page writes them.
import assert from "node:assert/strict";
import { example, testViewer } from "./viewer.mjs";

const ORIGIN = "1798201378367977319";
const CASES = [
  ["duration", 999, "999 ns"],
  ["duration", 1250, "1.25 µs"],
  ["duration", 9996, "10.0 µs"],
  ["duration", 999500, "1.00 ms"],
  ["duration", 4321e9, "4321 s"],
  ["count", "18446744073709551615", "18,446,744,073,709,551,615"],
  ["id", 123456, "123456"],
  ["time", "1798201379367977320", "+1.000000001s"],
  ["time", "1798201378367977318", "-0.000000001s"],
  ["percent", 12.34, "12.3%"],
  ["percent", 0.01, "<0.1%"],
  ["energy", 0.000512, "512 µJ"],
  ["real", 274.3214, "274.321"],
  ["mixed", { kind: "count", value: 1000 }, "1,000"],
  ["text", null, ""],
];

testViewer("each kind of cell", [example("callbacks.tar.xz")], async (page) => {
  const texts = await page.evaluate(
    async ([cases, origin]) => {
      const { formatCell } = await import("./format.js");
      return cases.map(([kind, cell]) => formatCell(cell, kind, origin));
    },
    [CASES, ORIGIN],
  );
  assert.deepEqual(texts, CASES.map((row) => row[2]));
});
