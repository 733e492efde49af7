// What every test of a page needs: the program, and a browser. scripts/test-web says where they are.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { chromium } from "playwright-core";

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM,
  args: ["--disable-gpu", "--disable-quic"],
});
const folder = mkdtempSync(join(tmpdir(), "tracemill-web-"));
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/** A path in a folder that goes when the tests end. */
export function scratchPath(name) {
  return join(folder, name);
}

/** Runs the program, which must succeed, and returns what it prints. */
export function tracemill(args, input = "") {
  return execFileSync(process.env.TRACEMILL, args, { input, encoding: "utf8", stdio: "pipe" });
}

/**
 * Declares a test whose `body` gets a blank page. It also fails if a script throws or logs an error,
 * or if the page asks for anything beside what the test went to and its own server.
 * @param settings For Playwright's `newPage`.
 */
export function testPage(name, body, settings = {}) {
  test(name, async () => {
    const page = await browser.newPage({ viewport: { width: 1000, height: 600 }, ...settings });
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => {
      // The browser logs each refusal of the server, which the page is there to show.
      const place = `${message.text()} at ${message.location().url}`;
      const isRefusal = /^Failed to load.*(\/api\/|CONNECTION_REFUSED)/.test(place);
      if (message.type() === "error" && !isRefusal) faults.push(message.text());
    });
    await page.route("**", (route) => {
      const request = route.request();
      const { origin } = new URL(request.url());
      const isOwn = origin !== "null" && origin === new URL(page.url()).origin;
      if (isOwn || (request.isNavigationRequest() && page.url() === "about:blank"))
        return route.continue();
      faults.push(`it asked for ${request.url()}`);
      return route.abort();
    });
    try {
      await body(page);
      assert.deepEqual(faults, []);
    } finally {
      await page.close();
    }
  });
}
