// One open question, drawn inline or floating.

import { drawContext } from "./context.js";
import { drawControls } from "./controls.js";
import { badge, button, disable, h, panel, setText, uniqueId } from "./dom.js";
import { Draft } from "./drafts.js";
import { RESPONSE_MS } from "./link.js";
import { moveRecommendation, replyFor } from "./series.js";
import { isVisible } from "./visibility.js";
import { dropTrailingKeys, pauseMovedControls } from "./accidental_input.js";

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
  #badges = h("span", { class: "hitl-badges", "aria-live": "polite" });
  #evidence = h("div", { class: "hitl-evidence" });
  #extras = h("div", { class: "hitl-form hitl-extras" });
  #command = h("code");
  #extend;

  /**
   * @param {Sheet} sheet
   * @param {import("./types.js").Block[]} context
   * @param {import("./link.js").Link} link
   */
  constructor(sheet, context, link) {
    this.#sheet = sheet;
    this.#link = link;
    this.#draft = new Draft(sheet.place, this.#removed.signal);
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
      this.#badges,
      h("span", { class: "hitl-source" }, sheet.source),
    );
    const body = h(
      "div",
      { class: "hitl-body" },
      this.#evidence,
      drawControls(sheet, this.#draft, (reply) => this.#send(reply), context),
      this.#extras,
      this.#hint,
      ...sheet.notes.map((note) => note && h("p", { class: "hitl-note" }, note)),
      sheet.series && h("p", { class: "hitl-note hitl-keys" }, words.series_keys),
    );
    const footer = h(
      "footer",
      {},
      h("div", { class: "hitl-bar", "aria-hidden": "true" }, this.#bar),
      h("div", { class: "hitl-terms" }, this.#plan, h("div", { class: "hitl-row" }, this.#extend, stop)),
      this.#trouble,
      this.#whereabouts,
      sheet.command && h("p", { class: "hitl-command" }, `${words.from_terminal} `, this.#command),
    );
    this.element = panel(
      {
        class: "hitl-dialog",
        role: "group",
        lang: sheet.language,
        "aria-labelledby": `${heading} ${question}`,
        "aria-describedby": this.#plan.id,
        "aria-keyshortcuts": "Alt+H",
        "data-id": sheet.place,
        "data-tone": sheet.tone,
      },
      this.header,
      h("p", { class: "hitl-question", id: question }, sheet.text),
      body,
      footer,
    );
    this.element.toggleAttribute("data-series", Boolean(sheet.series));
    this.element.addEventListener("keydown", (event) => {
      const reply = replyFor(event, this.#sheet);
      if (reply) event.preventDefault();
      // While one is on its way, a key would label an item that has not been seen.
      if (reply && !this.element.hasAttribute("aria-busy")) this.#send(reply);
    });
    this.#show(sheet, context);
    link.expect();
    link.listeners.add(this.#received);
    this.#timer = setInterval(() => this.#tick(), 250);
    this.update(sheet, context);
  }

  /** What differs between the questions of a series. @param {Sheet} sheet @param {import("./types.js").Block[]} context */
  #show(sheet, context) {
    const hadFocus = this.element.contains(document.activeElement);
    const evidence = drawContext(context.filter((block) => block.option === null));
    this.#evidence.replaceChildren(evidence ?? "");
    this.#evidence.hidden = !evidence;
    this.#evidence.scrollTop = 0;
    this.#badges.replaceChildren(...sheet.badges.map((text) => badge(text, "hitl-toned")));
    this.#command.textContent = sheet.command;
    // Back comes and goes, so it is last, and Skip stays where it is.
    const offered = [...sheet.extras].reverse();
    for (const each of [...this.#extras.children].slice(offered.length)) each.remove();
    for (const { action, label } of offered.slice(this.#extras.children.length)) {
      this.#extras.append(button({ class: "hitl-button" }, () => this.#send({ action }), label));
    }
    this.#extras.hidden = !offered.length;
    if (sheet.series) moveRecommendation(this.element, sheet);
    if (hadFocus && !this.element.contains(document.activeElement)) this.element.focus({ preventScroll: true });
    this.#hint.textContent = "";
    this.#sent = null;
  }

  /**
   * Only what can change is redrawn, so focus and typed text survive.
   * @param {Sheet} sheet @param {import("./types.js").Block[]} context
   */
  update(sheet, context) {
    pauseMovedControls();
    if (sheet.id !== this.#sheet.id) {
      this.#draft.set({ filter: "" });
      this.#show(sheet, context);
    }
    this.#sheet = sheet;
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
    pauseMovedControls();
    if (this.element.contains(document.activeElement)) this.#passFocusOn();
    this.element.remove();
  }

  /** Moves the focus to this question's view in its cell, or else to the cell, so keys still work. */
  #passFocusOn() {
    const { place: id } = this.#sheet;
    const twin = isVisible(id) && document.querySelector(`.hitl-dialog[data-id="${id}"]:not(.hitl-tray *)`);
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
    // A dead kernel neither enforces the deadline nor sends to the phone, so promise neither.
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
