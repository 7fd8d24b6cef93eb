// The review: what happened to the runs, and a timeline of decisions, each with Confirm and Overturn.

import { drawContext } from "./context.js";
import { drawControls } from "./controls.js";
import { button, disable, h, panel, uniqueId } from "./dom.js";
import { Draft } from "./drafts.js";
import { RESPONSE_MS } from "./link.js";
import { drawRun } from "./run.js";
import { pauseMovedControls } from "./accidental_input.js";

/** @typedef {import("./types.js").Review} Review */
/** @typedef {import("./types.js").ReviewItem} Item */

export class ReviewPanel {
  #link;
  #words;
  #removed = new AbortController();
  #trouble = h("p", { class: "hitl-hint", role: "alert" });
  #summary = h("p", { class: "hitl-question", role: "status" });
  #all = h("div", { class: "hitl-form hitl-extras" });
  #list = h("ol", { class: "hitl-body hitl-timeline" });
  /** @type {Map<string, {version: string, element: HTMLElement}>} */
  #drawn = new Map();

  /** @param {Review} review @param {import("./link.js").Link} link */
  constructor(review, link) {
    this.#link = link;
    this.#words = review.words;
    this.header = h("header", {}, h("span", { class: "hitl-heading" }, review.words.review_title));
    this.element = panel(
      { class: "hitl-dialog hitl-review", lang: review.language, "aria-label": review.words.review_title },
      this.header,
      this.#summary,
      this.#trouble,
      this.#all,
      this.#list,
    );
    link.listeners.add(this.#received);
    this.update(review);
    const runs = (/** @type {boolean} */ failed) =>
      review.runs.filter((run) => run.failed === failed).map((run) => drawRun(run, review.words));
    this.#list.prepend(...runs(true));
    this.#list.append(...runs(false));
  }

  /** Only items that changed are redrawn, so a note half typed elsewhere survives. @param {Review} review */
  update({ summary, items }) {
    pauseMovedControls();
    this.#summary.textContent = summary;
    const ids = items.filter((item) => item.awaits && item.sheet).map((item) => item.id);
    const label = this.#words.confirm_all.replace("{count}", String(ids.length));
    this.#all.replaceChildren(button({ class: "hitl-button" }, () => this.#link.send({ type: "confirm_all", ids }), label));
    this.#all.hidden = ids.length < 2;
    for (const item of items) {
      const [version, before] = [`${item.status} ${item.reviewedAt}`, this.#drawn.get(item.id)];
      if (before?.version === version) continue;
      const element = this.#drawItem(item);
      const hadFocus = before?.element.contains(document.activeElement);
      if (before) before.element.replaceWith(element);
      else this.#list.append(element);
      if (hadFocus) element.focus({ preventScroll: true });
      this.#drawn.set(item.id, { version, element });
    }
  }

  dispose() {
    this.#link.listeners.delete(this.#received);
    this.#removed.abort();
    pauseMovedControls();
    this.element.remove();
  }

  /** @param {import("./types.js").Message} message */
  #received = (message) => {
    if (message.type === "outcome") this.#respond(this.#drawn.get(message.id)?.element, message.message);
    if (message.type === "ended") {
      this.#trouble.textContent = this.#words.kernel_ended;
      disable(this.element);
    }
  };

  /** @param {HTMLElement | undefined} item @param {string} hint */
  #respond(item, hint) {
    item?.removeAttribute("aria-busy");
    item?.querySelector(".hitl-hint")?.replaceChildren(hint);
  }

  /** @param {string} id @param {import("./types.js").Reply & {note: string}} verdict */
  #send(id, verdict) {
    const item = this.#drawn.get(id)?.element;
    this.#respond(item, "");
    item?.setAttribute("aria-busy", "true");
    this.#link.send({ type: "verdict", id, ...verdict });
    setTimeout(() => item?.hasAttribute("aria-busy") && this.#respond(item, this.#words.no_response), RESPONSE_MS);
  }

  /** @param {Item} item */
  #drawItem(item) {
    const words = this.#words;
    const value = h("span", { class: "hitl-value" }, " → ", item.struck && h("del", {}, item.struck), " ", item.value);
    const title = uniqueId();
    const context = drawContext(item.context);
    const opinions = item.opinions.map((text) => h("p", { class: "hitl-note" }, text));
    return h(
      "li",
      { "data-status": item.status, "data-awaits": item.awaits, tabindex: "-1", "aria-labelledby": title },
      h(
        "p",
        { class: "hitl-row" },
        h("span", { class: "hitl-pill" }, item.statusLabel),
        h("span", { class: "hitl-source" }, `${item.when} · ${item.id}`),
      ),
      h("p", { class: "hitl-label", id: title }, item.text, item.value && value),
      context && (item.awaits ? context : h("details", {}, h("summary", {}, words.context), context)),
      h("div", {}, ...item.facts.map((text) => h("p", { class: "hitl-note" }, text))),
      opinions.length > 0 && h("details", {}, h("summary", {}, words.opinions), ...opinions),
      item.verdict && h("p", { class: "hitl-verdict" }, item.verdict),
      item.rerun && drawRerun(item.rerun),
      item.stands && h("div", { class: "hitl-form hitl-extras" }, button({ class: "hitl-button" }, () => this.#send(item.id, { action: "again", note: "" }), words.again)),
      item.sheet && this.#drawActions(item, item.sheet),
      h("p", { class: "hitl-hint", role: "alert" }),
    );
  }

  /** @param {Item} item @param {import("./types.js").Sheet} sheet */
  #drawActions(item, sheet) {
    const words = this.#words;
    const draft = new Draft(`review ${item.id} ${item.reviewedAt}`, this.#removed.signal);
    const note = draft.bind("note", h("input", { class: "hitl-input", placeholder: words.note, "aria-label": words.note }));
    /** @param {import("./types.js").Reply} reply */
    const send = (reply) => this.#send(item.id, { note: note.value, ...reply });
    const form = h("div", { class: "hitl-form" }, h("p", {}, words.should_be), drawControls(sheet, draft, send));
    const overturn = button({ class: "hitl-button" }, () => draft.set({ overturning: !draft.now.overturning }), words.overturn);
    draft.watch(({ overturning }) => {
      form.hidden = !overturning;
      overturn.setAttribute("aria-expanded", String(overturning));
    });
    overturn.hidden = Boolean(sheet.series);
    // Under a blocked approval, a bare "Confirm" would read as Approve.
    const agree = item.status === "blocked" ? words.confirm_block : words.confirm;
    const confirm = button({ class: "hitl-button hitl-primary" }, () => send({ action: "default" }), agree);
    const actions = h("div", { class: "hitl-form" }, h("div", { class: "hitl-row" }, note, confirm, overturn), form);
    return item.awaits ? actions : h("details", {}, h("summary", {}, words.review_title), actions);
  }
}

/** @param {NonNullable<Item["rerun"]>} rerun */
function drawRerun({ heading, cells, note }) {
  const rows = cells.map(({ prompt, title, why }) =>
    h("li", {}, h("code", {}, `${prompt} ${title}`), h("span", { class: "hitl-note" }, ` ${why}`)),
  );
  return h("div", { class: "hitl-rerun" }, h("p", {}, heading), h("ul", {}, ...rows), h("p", { class: "hitl-note" }, note));
}
