// What a person has typed or ticked and not yet sent. Every view of a question shows the same.

/**
 * @typedef {object} Entries
 * @property {string} text
 * @property {string} filter
 * @property {string} proof
 * @property {string} note
 * @property {Record<string, string>} fields A form's, by name, once they are touched.
 * @property {number[] | null} ticked Null until a box is touched.
 * @property {import("./types.js").Reply | null} unproven A critical reply that awaits the phrase.
 * @property {boolean} overturning
 */

/** @type {Map<string, Entries>} */
const kept = new Map();
const changes = new EventTarget();

export class Draft {
  #key;
  #signal;

  /** @param {string} key @param {AbortSignal} signal Ends this view's watching. */
  constructor(key, signal) {
    this.#key = key;
    this.#signal = signal;
  }

  /** @returns {Entries} */
  get now() {
    const blank = { text: "", filter: "", proof: "", note: "", fields: {}, ticked: null, unproven: null, overturning: false };
    return kept.get(this.#key) ?? blank;
  }

  /** @param {Partial<Entries>} entries */
  set(entries) {
    kept.set(this.#key, { ...this.now, ...entries });
    changes.dispatchEvent(new Event(this.#key));
  }

  /** @param {(entries: Entries) => void} show Called now, and at each change. */
  watch(show) {
    changes.addEventListener(this.#key, () => show(this.now), { signal: this.#signal });
    show(this.now);
  }

  /** @param {"text" | "filter" | "proof" | "note"} name @param {HTMLInputElement} field */
  bind(name, field) {
    field.name = name;
    field.addEventListener("input", () => this.set({ [name]: field.value }));
    this.watch((entries) => {
      // Any write would end what an input method is composing.
      if (field.value !== entries[name]) field.value = entries[name];
    });
    return field;
  }
}
