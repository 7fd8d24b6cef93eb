// One knob in the panel: a field, a switch or a list, with its range and what came of a change.

import { button, h, setText, uniqueId } from "./dom.js";

/**
 * @typedef {object} Knob
 * @property {string} name
 * @property {"field" | "switch" | "list"} control
 * @property {string} text
 * @property {boolean} on
 * @property {string[]} choices
 * @property {number} pick
 * @property {string} range
 */

export class KnobRow {
  #knob;
  #words;
  #link;
  /** @type {HTMLInputElement | HTMLSelectElement} */
  #control;
  #note;
  /** The control holds what the person put there, which no update may replace. */
  #edited = false;
  /** @type {string[]} What was sent, and has had no response. */
  #sent = [];
  /** The run's value when the last change was sent. */
  #before = "";
  /** The value that the note speaks of is yet to arrive. */
  #awaitsOwnValue = false;

  /** @param {Knob} knob @param {Record<string, string>} words @param {import("./link.js").Link} link */
  constructor(knob, words, link) {
    this.#knob = knob;
    this.#words = words;
    this.#link = link;
    const [id, noteId, isField] = [uniqueId(), uniqueId(), knob.control === "field"];
    const shared = { id, class: "hitl-input", "aria-describedby": noteId };
    const control = (this.#control =
      knob.control === "list"
        ? h("select", shared, ...knob.choices.map((choice) => h("option", {}, choice)))
        : isField
          ? h("input", { ...shared, autocomplete: "off", spellcheck: "false" })
          : h("input", { ...shared, type: "checkbox", role: "switch" }));
    this.#note = h("span", { id: noteId, class: "hitl-note", role: "status" });
    const set = isField && button({ class: "hitl-button" }, () => this.#send(), words.set);
    const label = h("label", { for: id }, knob.name);
    this.element = h("div", { class: "hitl-knob" }, label, h("div", { class: "hitl-row" }, control, set), this.#note);
    control.addEventListener("input", () => (this.#edited = true));
    if (!isField) control.addEventListener("change", () => this.#send());
    this.element.addEventListener("keydown", (event) => {
      if (!isField || event.target !== control || event.isComposing) return;
      if (event.key === "Enter" && !event.repeat) this.#send();
      if (event.key === "Escape") this.#reset();
    });
    this.#reset();
  }

  /** The code may declare a knob again, with other limits. @param {Knob} knob */
  suits(knob) {
    return knob.range === this.#knob.range && knob.control === this.#knob.control;
  }

  /** @param {Knob} knob */
  update(knob) {
    const isNew = knob.text !== this.#knob.text;
    this.#knob = knob;
    if (!isNew) return;
    if (!this.#edited) {
      this.#showValue();
      if (!this.#awaitsOwnValue) this.#tell("");
    }
    this.#awaitsOwnValue = false;
  }

  /** @param {{kind: string, message: string}} outcome */
  respond({ kind, message }) {
    const sent = this.#sent.shift();
    if (sent === undefined) return; // it was sent from another page
    const [isAccepted, isLatest] = [kind === "accepted", sent === this.#held() && !this.#sent.length];
    this.#awaitsOwnValue = isAccepted && this.#before === this.#knob.text;
    if (isLatest && (isAccepted || this.#knob.control !== "field")) {
      this.#edited = false;
      if (!this.#awaitsOwnValue) this.#showValue();
    }
    this.#tell(message, !isAccepted);
  }

  #send() {
    if (!this.#edited) return;
    const control = this.#control;
    const value = control instanceof HTMLSelectElement ? { pick: control.selectedIndex } : { text: this.#held() };
    this.#link.send({ type: "set", name: this.#knob.name, ...value });
    this.#sent.push(this.#held());
    this.#before = this.#knob.text;
    this.#tell(this.#words.sent);
  }

  #held() {
    const control = this.#control;
    return control instanceof HTMLInputElement && control.type === "checkbox" ? String(control.checked) : control.value;
  }

  #reset() {
    this.#edited = false;
    this.#showValue();
    this.#tell("");
  }

  #showValue() {
    const [control, knob] = [this.#control, this.#knob];
    if (control instanceof HTMLSelectElement) control.selectedIndex = knob.pick;
    else if (knob.control === "switch") control.checked = knob.on;
    else {
      // Someone who has selected the old value is about to type over it.
      const wasSelected = control.matches(":focus") && control.selectionStart !== control.selectionEnd;
      control.value = knob.text;
      if (wasSelected) control.select();
    }
  }

  /** A field's range stays in sight. A list or a switch shows its own. @param {string} text */
  #tell(text, isRefusal = false) {
    const range = this.#knob.control === "field" ? this.#knob.range : "";
    setText(this.#note, isRefusal ? text : [range, text].filter(Boolean).join(" · "));
    this.#note.classList.toggle("hitl-hint", isRefusal);
    this.#control.setAttribute("aria-invalid", String(isRefusal));
  }
}
