// One open question, drawn inline or floating.

import { drawContext } from "./context.js";
import { drawControls } from "./controls.js";
import { badge, button, h, uniqueId } from "./dom.js";

/** @typedef {import("./types.js").Sheet} Sheet */

const RESPONSE_MS = 4000;
const URGENT_S = 30;

export class Dialog {
  #sheet;
  #link;
  #timer;
  /** @type {number | null} When a reply was sent that has had no response. */
  #sentAt = null;
  #plan = h("p", { class: "hitl-plan" });
  #clock = h("strong", { role: "timer" });
  #bar = h("div");
  #whereabouts = h("div", { class: "hitl-whereabouts", "aria-live": "polite" });
  #hint = h("p", { class: "hitl-hint", role: "alert" });
  #trouble = h("p", { class: "hitl-hint", role: "alert" });
  #extend;

  /**
   * @param {Sheet} sheet
   * @param {import("./types.js").Block[]} context
   * @param {import("./link.js").Link} link
   */
  constructor(sheet, context, link) {
    this.#sheet = sheet;
    this.#link = link;
    const { words } = sheet;
    const [heading, question] = [uniqueId(), uniqueId()];
    this.#plan.id = uniqueId();
    const quiet = { class: "hitl-button hitl-quiet" };
    this.#extend = button(quiet, () => this.#send({ action: "extend" }), words.extend);
    const stop = button(quiet, () => this.#send({ action: "stop" }), words.stop);
    this.header = h(
      "header",
      {},
      h("span", { class: "hitl-heading", id: heading }, sheet.heading),
      ...sheet.badges.map((text) => badge(text, "hitl-toned")),
      h("span", { class: "hitl-source" }, sheet.source),
    );
    const body = h(
      "div",
      { class: "hitl-body" },
      drawContext(context),
      drawControls(sheet, (reply) => this.#send(reply)),
      this.#hint,
      ...sheet.notes.map((note) => note && h("p", { class: "hitl-note" }, note)),
    );
    const footer = h(
      "footer",
      {},
      h("div", { class: "hitl-bar", "aria-hidden": "true" }, this.#bar),
      h("div", { class: "hitl-terms" }, this.#plan, h("div", { class: "hitl-row" }, this.#extend, stop)),
      this.#trouble,
      this.#whereabouts,
      sheet.command && h("p", { class: "hitl-command" }, `${words.from_terminal} `, h("code", {}, sheet.command)),
    );
    this.element = h(
      "section",
      {
        class: "hitl-dialog",
        role: "group",
        lang: sheet.language,
        tabindex: "-1",
        "aria-labelledby": `${heading} ${question}`,
        "aria-describedby": this.#plan.id,
        "aria-keyshortcuts": "Alt+H",
        "data-id": sheet.id,
        "data-tone": sheet.tone,
        // Or JupyterLab would take Enter, and "d d" would delete the cell.
        "data-lm-suppress-shortcuts": "true",
      },
      this.header,
      h("p", { class: "hitl-question", id: question }, sheet.text),
      body,
      footer,
    );
    link.expect();
    link.listeners.add(this.#received);
    this.#timer = setInterval(() => this.#tick(), 250);
    this.update(sheet);
  }

  /** Only what can change is redrawn, so focus and typed text survive. @param {Sheet} sheet */
  update(sheet) {
    this.#sheet = sheet;
    const [before, after] = sheet.plan;
    this.#plan.replaceChildren(...(after === undefined ? [before] : [before, this.#clock, after]));
    this.#extend.hidden = sheet.deadline === null;
    this.#whereabouts.replaceChildren(
      ...sheet.whereabouts.map(({ text, failed }) => h("p", { class: failed && "hitl-hint" }, text)),
    );
    this.#tick();
  }

  dispose() {
    clearInterval(this.#timer);
    this.#link.listeners.delete(this.#received);
    if (this.element.contains(document.activeElement)) {
      // Back to the cell, so that the keyboard goes on working.
      const outer = this.element.closest(".jp-Cell") ?? document.querySelector(".jp-Cell.jp-mod-active");
      if (outer instanceof HTMLElement) outer.focus({ preventScroll: true });
    }
    this.element.remove();
  }

  /** @param {import("./types.js").Reply} reply */
  #send(reply) {
    this.#hint.textContent = "";
    this.#sentAt = performance.now();
    this.#link.send({ type: "reply", id: this.#sheet.id, ...reply });
    this.#tick();
  }

  /** @param {import("./types.js").Message} message */
  #received = (message) => {
    if (message.type === "outcome" && message.id === this.#sheet.id) {
      this.#sentAt = null;
      this.#hint.textContent = message.kind === "extended" ? "" : message.message;
    }
    this.#tick();
  };

  #tick() {
    const { askedAt, deadline, words } = this.#sheet;
    const waited = this.#sentAt === null ? null : performance.now() - this.#sentAt;
    const overdue = waited !== null && waited > RESPONSE_MS;
    if (waited === null || overdue) this.element.removeAttribute("aria-busy");
    else this.element.setAttribute("aria-busy", "true");
    setText(this.#trouble, overdue || this.#link.silent ? words.no_response : "");
    // A kernel that has restarted keeps no deadline, and sends nothing on.
    this.element.toggleAttribute("data-silent", this.#link.silent);
    if (deadline === null) return;
    const left = Math.max(0, deadline - this.#link.now());
    setText(this.#clock, countdown(left));
    this.#bar.style.width = `${Math.min(100, (100 * left) / (deadline - askedAt))}%`;
    this.element.toggleAttribute("data-urgent", left <= URGENT_S);
  }
}

/** A screen reader may speak again for any write. @param {Element} element @param {string} text */
function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** @param {number} seconds */
function countdown(seconds) {
  const whole = Math.ceil(seconds);
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const two = (/** @type {number} */ n) => String(n).padStart(2, "0");
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(whole % 60)}`;
}
