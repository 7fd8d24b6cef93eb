// A widget's connection to the kernel. Its pings give the kernel's time, and show that it is alive.

import { whenKernelEnds } from "./lab.js";

/** How long a reply may go without a response before the person is told. */
export const RESPONSE_MS = 4000;
// Long enough for several pings to be missed.
const SILENCE_MS = 9000;

export class Link {
  #model;
  #skew = 0;
  #heardAt = performance.now();
  /** @type {Set<(message: import("./types.js").Message) => void>} */
  listeners = new Set();
  /** Known for certain, unlike silence, which may be a kernel that is busy in native code. */
  ended = false;

  /** @param {import("./types.js").Model} model @param {AbortSignal} signal */
  constructor(model, signal) {
    this.#model = model;
    const end = () => {
      this.ended = true;
      for (const listener of this.listeners) listener({ type: "ended" });
    };
    whenKernelEnds(model, end, signal);
    model.on("msg:custom", (/** @type {import("./types.js").Message} */ message) => {
      this.expect();
      if (message.type === "ping") this.#skew = message.now - Date.now() / 1000;
      for (const listener of this.listeners) listener(message);
    });
  }

  /** The kernel's time, in seconds. A laptop's clock and a server's can be minutes apart. */
  now() {
    return Date.now() / 1000 + this.#skew;
  }

  /** Count silence from now. */
  expect() {
    this.#heardAt = performance.now();
  }

  get silent() {
    return this.ended || performance.now() - this.#heardAt > SILENCE_MS;
  }

  /** @param {Record<string, unknown>} message */
  send(message) {
    if (this.ended) return;
    try {
      // Not save_changes, which waits for the kernel to be idle.
      this.#model.send(message);
    } catch {
      // The kernel is gone. The missing pings will make `silent` true.
    }
  }
}
