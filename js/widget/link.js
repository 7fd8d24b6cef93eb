// A widget's line to the kernel, and what the pings on it tell: its time, and that it lives.

// Several pings' worth.
const SILENCE_MS = 9000;

export class Link {
  #model;
  #skew = 0;
  #heardAt = performance.now();
  /** @type {Set<(message: import("./types.js").Message) => void>} */
  listeners = new Set();

  /** @param {import("./types.js").Model} model */
  constructor(model) {
    this.#model = model;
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
    return performance.now() - this.#heardAt > SILENCE_MS;
  }

  /** @param {Record<string, unknown>} message */
  send(message) {
    try {
      // Not save_changes, which waits for the kernel to be idle.
      this.#model.send(message);
    } catch {
      // The kernel is gone, which its silence will show.
    }
  }
}
