// How far the server is with long work, such as building an index.
import { api } from "../api.js";
import { byId, el, fill } from "../dom.js";

/** Work that takes less shows nothing. */
const PERIOD_MS = 250;

/** @param {{task: string, fraction: number}[]} tasks */
function show(tasks) {
  const [slowest] = tasks.sort((a, b) => a.fraction - b.fraction);
  const text = slowest ? `${slowest.task}, ${Math.floor(100 * slowest.fraction)}%` : "working";
  fill(byId("progress"), text, el("progress", { value: slowest?.fraction, "aria-label": text }));
}

export function mountProgress() {
  /** @type {AbortController | null} Ends the polling. */
  let polling = null;

  /** @param {AbortSignal} signal */
  async function poll(signal) {
    while (!signal.aborted) {
      await new Promise((resolve) => setTimeout(resolve, PERIOD_MS));
      // Whoever waits for the work reports a server that has gone.
      if (!signal.aborted) await api.get("progress", {}, { signal }).then(show, () => {});
    }
  }

  api.events.addEventListener("pending", (event) => {
    const isBusy = /** @type {CustomEvent<number>} */ (event).detail > 0;
    if (isBusy && !polling) {
      polling = new AbortController();
      poll(polling.signal);
    } else if (!isBusy && polling) {
      polling.abort();
      polling = null;
      fill(byId("progress"));
    }
  });
}
