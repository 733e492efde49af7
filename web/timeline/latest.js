// Requests of which only the last one matters.

/** How long a request may go on once nothing newer has been asked for. */
const GRACE_MS = 60;

/**
 * Runs one task at a time, and skips those that a newer one overtakes. During a gesture the running
 * task may finish, since aborting each would show nothing until the hand stops. Then it is aborted.
 */
export class Latest {
  /** @typedef {(signal: AbortSignal) => Promise<void>} Task */

  #onIdle;
  /** @type {AbortController | undefined} */
  #running;
  /** @type {Task | undefined} */
  #next;
  #timer = 0;
  #key = "";

  /** @param {() => void} onIdle */
  constructor(onIdle) {
    this.#onIdle = onIdle;
  }

  get isBusy() {
    return this.#running !== undefined;
  }

  /**
   * @param {unknown} question The task is dropped if the last one had the same, as JSON.
   * @param {Task} task
   */
  run(question, task) {
    const key = JSON.stringify(question);
    if (key === this.#key) return;
    this.#key = key;
    this.#next = task;
    if (!this.#running) return void this.#drain();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#running?.abort(), GRACE_MS);
  }

  /** Aborts the running task, and forgets the last question. */
  cancel() {
    this.#key = "";
    this.#next = undefined;
    this.#running?.abort();
  }

  async #drain() {
    for (let task; (task = this.#next);) {
      this.#next = undefined;
      const { signal } = (this.#running = new AbortController());
      try {
        await task(signal);
      } catch (error) {
        if (!signal.aborted) reportError(error);
      }
      clearTimeout(this.#timer);
    }
    this.#running = undefined;
    this.#onIdle();
  }
}
