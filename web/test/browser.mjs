// What every test of a page needs: the program, and a browser. scripts/test-web says where they are.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { chromium } from "playwright-core";

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM,
  args: ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
});
const folder = mkdtempSync(join(tmpdir(), "tracemill-web-"));
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/** Calls `make` once for each argument, as JSON spells it. */
export function memoized(make) {
  const made = new Map();
  return (argument) => {
    const key = JSON.stringify(argument);
    if (!made.has(key)) made.set(key, make(argument));
    return made.get(key);
  };
}

/** A path in a folder that goes when the tests end. */
export function scratchPath(name) {
  return join(folder, name);
}

/** Writes a file there, and gives its path. */
export function scratchFile(name, content) {
  writeFileSync(scratchPath(name), content);
  return scratchPath(name);
}

/** Runs the program, which must succeed, and returns what it prints. */
export function tracemill(args, input = "") {
  return execFileSync(process.env.TRACEMILL, args, { input, encoding: "utf8", stdio: "pipe" });
}

/** Tests with the same settings share a context, and so its cache. */
const contextFor = memoized((settings) =>
  browser.newContext({ viewport: { width: 1000, height: 600 }, ...settings }),
);

/**
 * Declares a test whose `body` gets a blank page. It also fails if a script throws or logs an error,
 * or if the page asks for anything beside what the test went to and its own server.
 * @param settings For Playwright's `newContext`.
 */
export function testPage(name, body, settings = {}) {
  test(name, async () => {
    const page = await (await contextFor(settings)).newPage();
    const faults = [];
    page.on("pageerror", (error) => error.name === "ApiError" || faults.push(error.message));
    page.on("console", (message) => {
      // The browser logs each refusal of the server, which the page is there to show.
      const place = `${message.text()} at ${message.location().url}`;
      const isRefusal = /^Failed to load.*(\/api\/|CONNECTION_REFUSED)/.test(place);
      if (message.type() === "error" && !isRefusal) faults.push(message.text());
    });
    page.on("request", (request) => {
      const { origin } = new URL(request.url());
      const isOwn = origin !== "null" && origin === new URL(page.url()).origin;
      if (!isOwn && !(request.isNavigationRequest() && page.url() === "about:blank"))
        faults.push(`it asked for ${request.url()}`);
    });
    try {
      await body(page);
      assert.deepEqual(faults, []);
    } finally {
      await page.close();
    }
  });
}
