// Running `tracemill view`, and opening its page.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { fileURLToPath } from "node:url";
import { memoized, scratchPath, testPage } from "./browser.mjs";

/** The path of a file in examples/. */
export function example(name) {
  return fileURLToPath(new URL(`../../examples/${name}`, import.meta.url));
}

/** Starts the server with `args`, and gives its `url` and a function that `stop`s it. */
async function serve(args) {
  const flags = ["--no-open", "--cache-dir", scratchPath("cache")];
  const server = spawn(process.env.TRACEMILL, ["view", ...args, ...flags], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exit = once(server, "exit");
  const stop = async () => {
    server.kill("SIGTERM");
    const [status, signal] = await exit;
    if (status !== 0) throw new Error(`the server ended with ${status ?? signal}`);
  };
  for await (const url of createInterface({ input: server.stdout })) return { url, stop };
  throw new Error("the server printed no URL");
}

/** A server keeps nothing for a page, so the tests of a file share one for each input. */
const servers = [];
const serverFor = memoized((args) => {
  servers.push(serve(args));
  return servers.at(-1);
});
after(() => Promise.all(servers.map(async (server) => (await server).stop())));

/**
 * Declares a test whose `body` gets the page of `tracemill view ...args`, and the server.
 * @param settings As for testPage, and `fragment`, which goes after the URL's "#".
 */
export function testViewer(name, args, body, { fragment = "", ...settings } = {}) {
  const run = async (page) => {
    const server = await serverFor(args);
    await page.goto(`${server.url}#${fragment}`);
    await body(page, server);
  };
  testPage(name, run, { viewport: { width: 1400, height: 860 }, ...settings });
}

export function stateOf(page) {
  return page.evaluate(async () => (await import("./state.js")).state.get());
}

/** Changes the state as a link would. */
export function update(page, patch) {
  return page.evaluate(async (to) => (await import("./state.js")).state.update(to), patch);
}

/** Looks at each frame, where Playwright's own waits pause for up to half a second. */
export async function appears(page, selector) {
  await page.waitForFunction((it) => Boolean(document.querySelector(it)), selector);
}

/** If $SCREENSHOTS names a folder, saves NAME-light.png and NAME-dark.png there. */
export async function screenshot(page, name) {
  if (!process.env.SCREENSHOTS) return;
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    await page.waitForTimeout(300);
    await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}-${colorScheme}.png`) });
  }
}
