// One open question, drawn inline or floating.

import { drawContext } from "./context.js";
import { drawControls } from "./controls.js";
import { badge, button, disable, h, panel, setText, uniqueId } from "./dom.js";
import { Draft } from "./drafts.js";
import { RESPONSE_MS } from "./link.js";
import { isInSight } from "./sight.js";
import { dropTrailingKeys, pauseWhatMoves } from "./strays.js";

/** @typedef {import("./types.js").Sheet} Sheet */

const URGENT_S = 30;

export class Dialog {
  #sheet;
  #link;
  #timer;
  #draft;
  #removed = new AbortController();
  /** @type {{reply: import("./types.js").Reply, at: number} | null} It has had no response yet. */
  #sent = null;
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
    this.#draft = new Draft(sheet.id, this.#removed.signal);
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
      context.length > 0 && h("div", { class: "hitl-evidence" }, drawContext(context)),
      drawControls(sheet, this.#draft, (reply) => this.#send(reply)),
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
    this.element = panel(
      {
        class: "hitl-dialog",
        role: "group",
        lang: sheet.language,
        "aria-labelledby": `${heading} ${question}`,
        "aria-describedby": this.#plan.id,
        "aria-keyshortcuts": "Alt+H",
        "data-id": sheet.id,
        "data-tone": sheet.tone,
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
    pauseWhatMoves();
    const [before, after] = sheet.plan.map((words) => h("span", {}, words));
    this.#plan.replaceChildren(...(after ? [before, this.#clock, after] : [before]));
    this.#extend.hidden = sheet.deadline === null;
    this.#whereabouts.replaceChildren(
      ...sheet.whereabouts.map(({ text, failed }) => h("p", { class: failed && "hitl-hint" }, text)),
    );
    this.#tick();
  }

  dispose() {
    clearInterval(this.#timer);
    this.#link.listeners.delete(this.#received);
    this.#removed.abort();
    pauseWhatMoves();
    if (this.element.contains(document.activeElement)) this.#passFocusOn();
    this.element.remove();
  }

  /** To this question's view in its cell, or else to the cell, so that the keyboard goes on working. */
  #passFocusOn() {
    const { id } = this.#sheet;
    const twin = isInSight(id) && document.querySelector(`.hitl-dialog[data-id="${id}"]:not(.hitl-tray *)`);
    const next = twin
      ? (twin.querySelector(`[name="${document.activeElement?.getAttribute("name")}"]`) ?? twin)
      : (this.element.closest(".jp-Cell") ?? document.querySelector(".jp-Cell.jp-mod-active"));
    if (next instanceof HTMLElement) next.focus({ preventScroll: true });
    if (!twin) dropTrailingKeys();
  }

  /** @param {import("./types.js").Reply} reply */
  #send(reply) {
    this.#hint.textContent = "";
    this.#sent = { reply, at: performance.now() };
    this.#link.send({ type: "reply", id: this.#sheet.id, ...reply });
    if (this.#sheet.secret && reply.text) this.#draft.set({ text: "" });
    this.#tick();
  }

  /** @param {import("./types.js").Message} message */
  #received = (message) => {
    if (message.type === "outcome" && message.id === this.#sheet.id) {
      // Only the kernel can tell that typed text names a critical option.
      const unproven = message.kind === "needs_phrase" && this.#sent?.reply;
      if (unproven) this.#draft.set({ unproven });
      this.#hint.textContent = unproven || message.kind === "extended" ? "" : message.message;
      this.#sent = null;
    }
    this.#tick();
  };

  #tick() {
    const { askedAt, deadline, words } = this.#sheet;
    const waited = this.#sent && performance.now() - this.#sent.at;
    const overdue = waited !== null && waited > RESPONSE_MS;
    if (waited === null || overdue) this.element.removeAttribute("aria-busy");
    else this.element.setAttribute("aria-busy", "true");
    const trouble = this.#link.ended ? words.kernel_ended : words.no_response;
    setText(this.#trouble, overdue || this.#link.silent ? trouble : "");
    if (this.#link.ended) disable(this.element);
    // A kernel that has gone keeps no deadline, and sends nothing on.
    this.element.toggleAttribute("data-silent", this.#link.silent);
    if (deadline === null) return;
    const left = Math.max(0, deadline - this.#link.now());
    setText(this.#clock, countdown(left));
    this.#bar.style.width = `${Math.min(100, (100 * left) / (deadline - askedAt))}%`;
    this.element.toggleAttribute("data-urgent", left <= URGENT_S);
  }
}

/** @param {number} seconds */
function countdown(seconds) {
  const whole = Math.ceil(seconds);
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const two = (/** @type {number} */ n) => String(n).padStart(2, "0");
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(whole % 60)}`;
}
