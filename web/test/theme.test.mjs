// The colours of theme.css: enough contrast, and apart for colour-blind eyes.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

const css = readFileSync(new URL("../theme.css", import.meta.url), "utf8");

/** Linear red, green and blue by name, from the first `count` rules. */
function colours(count) {
  const rules = css.split("}").slice(0, count).join();
  const linear = (hex) => {
    const value = parseInt(hex, 16) / 255;
    return value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4;
  };
  const found = [...rules.matchAll(/--([\w-]+): #(..)(..)(..);/g)];
  return Object.fromEntries(found.map(([, name, ...parts]) => [name, parts.map(linear)]));
}

const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);
const TO_XYZ = [[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]];
/** Machado, Oliveira and Fernandes (2009), at full severity. */
const EYES = {
  usual: [[1, 0, 0], [0, 1, 0], [0, 0, 1]],
  protanopia: [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
  deuteranopia: [[0.367, 0.861, -0.228], [0.28, 0.673, 0.047], [-0.012, 0.043, 0.969]],
  tritanopia: [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
};

/** As WCAG 2 defines it. */
function contrast(...pair) {
  const levels = pair.map((colour) => dot(TO_XYZ[1], colour) + 0.05);
  return Math.max(...levels) / Math.min(...levels);
}

/** In CIELAB, where about 2.3 can just be noticed. */
function distance(eye, ...pair) {
  const [a, b] = pair.map((colour) => {
    const seen = eye.map((row) => Math.min(Math.max(dot(row, colour), 0), 1));
    const [x, y, z] = TO_XYZ.map((row) => Math.cbrt(dot(row, seen) / dot(row, [1, 1, 1])));
    return [116 * y, 500 * (x - y), 200 * (y - z)];
  });
  return Math.hypot(...a.map((value, i) => value - b[i]));
}

for (const [name, theme] of Object.entries({ light: colours(1), dark: colours(2) })) {
  const family = (prefix) => Object.keys(theme).filter((key) => key.startsWith(prefix));

  test(`text in the ${name} theme has a contrast of 4.5`, () => {
    const quiet = ["state-blocked", "state-unknown"];
    const papers = ["background", "surface", "hover"];
    const papersByInk = {
      text: [...papers, ...quiet],
      muted: papers,
      accent: papers,
      error: [...papers, "error-surface"],
      warning: [...papers, "warning-surface"],
      "on-fill": [...family("state-"), ...family("series-")].filter((it) => !quiet.includes(it)),
    };
    for (const [ink, list] of Object.entries(papersByInk))
      for (const paper of list) assert.ok(contrast(theme[ink], theme[paper]) >= 4.5, `${ink} on ${paper}`);
  });

  test(`states and series in the ${name} theme stay apart`, () => {
    const alike = [];
    for (const keys of [family("state-"), family("series-")])
      for (const [eyeName, eye] of Object.entries(EYES))
        for (const [i, a] of keys.entries())
          for (const b of keys.slice(0, i)) {
            const apart = distance(eye, theme[a], theme[b]);
            if (apart < 12) alike.push(`${a} and ${b} with ${eyeName}: ${apart.toFixed(1)}`);
          }
    assert.deepEqual(alike, []);
  });
}
