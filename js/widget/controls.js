// The part of a dialog that takes the answer.

import { drawContext } from "./context.js";
import { badge, button, h, setText, uniqueId } from "./dom.js";
import { changedFields, drawFields } from "./fields.js";

/** @typedef {import("./types.js").Sheet} Sheet */
/** @typedef {import("./types.js").Option} Option */
/** @typedef {import("./types.js").Reply} Reply */
/** @typedef {import("./drafts.js").Draft} Draft */
/** @typedef {import("./types.js").Block} Block */

const LONG_LIST = 8;
const DIGIT_KEYS = 10;

/** @param {Sheet} sheet @param {Draft} draft @param {(reply: Reply) => void} send @param {Block[]} [context] */
export function drawControls(sheet, draft, send, context = []) {
  const [main, phrase] = [drawForm(sheet, draft, send, context), drawPhrase(sheet, draft, send)];
  const root = h("div", { class: "hitl-controls" }, main);
  root.addEventListener("keydown", submitOnEnter);
  /** @type {Element | null} Where the focus was in the first step. */
  let before = null;
  draft.watch(({ unproven }) => {
    const step = unproven ? phrase : main;
    if (step.parentNode) return;
    const focused = root.contains(document.activeElement) ? document.activeElement : null;
    root.replaceChildren(step);
    const next = unproven ? phrase.querySelector("input") : before;
    if (focused && next instanceof HTMLElement) next.focus();
    before = focused;
  });
  return root;
}

/** @param {Record<string, string>} attributes @param {() => void} submit */
function form(attributes, submit) {
  const element = h("form", attributes);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    if (!element.closest("[aria-busy]")) submit();
  });
  return element;
}

/** @param {Sheet} sheet @param {Draft} draft @param {(reply: Reply) => void} send @param {Block[]} context */
function drawForm(sheet, draft, send, context) {
  /** @param {number[] | undefined} picks @param {string} [text] */
  const answer = (picks, text) => {
    /** @type {Reply} */
    const reply = { action: "answer", picks, text };
    if (picks?.some((index) => sheet.options[index].critical)) draft.set({ unproven: reply });
    else send(reply);
  };
  const isForm = sheet.fields.length > 0;
  const main = form({ class: "hitl-form" }, () =>
    answer(sheet.multiple ? ticked(sheet, draft) : undefined, isForm ? changedFields(sheet, draft) : field?.value),
  );
  const rows = sheet.options.map((option, index) =>
    sheet.multiple ? drawCheckbox(sheet, option, index) : drawButton(sheet, option, () => answer([index])),
  );
  rows.forEach((row, index) => {
    const preview = drawContext(context.filter((block) => block.option === index).map((block) => ({ ...block, title: "" })));
    if (preview) row.append(preview);
    // Only a denial can be given here.
    if (sheet.awaited && index !== 1) row.hidden = true;
  });
  if (sheet.awaited) main.append(h("p", { class: "hitl-label" }, sheet.awaited));
  if (isForm) main.append(drawFields(sheet, draft));
  if (rows.length) main.append(...drawList(sheet, draft, rows));
  if (sheet.multiple) main.append(drawTally(sheet, draft, rows));

  const field = sheet.type ? draft.bind("text", drawField(sheet)) : null;
  if (field || isForm || sheet.multiple) {
    const submit = h("button", { type: "submit", class: "hitl-button hitl-primary" }, sheet.words.submit);
    const useDefault =
      sheet.useDefault &&
      button(
        { class: "hitl-button" },
        () => send({ action: "default" }),
        sheet.useDefault,
        badge(sheet.words.recommended, "hitl-recommended"),
      );
    main.append(h("div", { class: "hitl-row" }, field, submit, useDefault));
  }
  return main;
}

/** @param {Sheet} sheet @param {Draft} draft */
function ticked({ options }, draft) {
  return draft.now.ticked ?? options.flatMap((option, index) => (option.recommended ? [index] : []));
}

/**
 * Keeps the boxes and the draft in step, and counts all that Submit will send, filtered out or not.
 * @param {Sheet} sheet @param {Draft} draft @param {HTMLElement[]} rows
 */
function drawTally(sheet, draft, rows) {
  const tally = h("p", { class: "hitl-tally", "aria-live": "polite" });
  const boxes = rows.flatMap((row) => [...row.querySelectorAll("input")]);
  const read = () => draft.set({ ticked: boxes.flatMap((box, index) => (box.checked ? [index] : [])) });
  for (const box of boxes) box.addEventListener("change", read);
  draft.watch(() => {
    const picks = ticked(sheet, draft);
    boxes.forEach((box, index) => (box.checked = picks.includes(index)));
    const hidden = picks.filter((index) => rows[index].hidden).length;
    const sentence = hidden ? sheet.words.ticked_hidden : sheet.words.ticked;
    setText(tally, sentence.replace("{count}", String(picks.length)).replace("{hidden}", String(hidden)));
    tally.classList.toggle("hitl-hiding", hidden > 0);
  });
  return tally;
}

/** Inside a cell, JupyterLab cancels a form's own Enter. @param {KeyboardEvent} event */
function submitOnEnter(event) {
  const { target } = event;
  // While composing, Enter belongs to the Chinese input method.
  if (event.key !== "Enter" || event.isComposing || !(target instanceof HTMLInputElement)) return;
  event.preventDefault();
  if (target.type === "search" || event.repeat || event.shiftKey) return;
  const submit = target.form?.querySelector("[type=submit]");
  if (submit instanceof HTMLElement) submit.click();
}

/** @param {Sheet} sheet @param {Draft} draft @param {HTMLElement[]} rows */
function drawList(sheet, draft, rows) {
  const brief = sheet.options.every((o) => !o.consequence && !o.badges.length && o.label.length < 24);
  const long = rows.length > (sheet.series ? DIGIT_KEYS : LONG_LIST);
  const previews = rows.some((row) => row.querySelector(".hitl-context"));
  const classes = ["hitl-options", previews ? "hitl-previews" : brief && "hitl-brief", long && "hitl-scroll"];
  const list = h("div", { class: classes.filter(Boolean).join(" ") }, ...rows);
  list.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const shown = rows.filter((row) => !row.hidden);
    const at = shown.findIndex((row) => row.contains(document.activeElement));
    const next = shown[(at + step + shown.length) % shown.length];
    (next.querySelector("input") ?? next).focus();
  });
  if (!long) return [list];
  const { filter: label } = sheet.words;
  const filter = h("input", { type: "search", class: "hitl-input", placeholder: label, "aria-label": label });
  draft.watch((entries) => {
    const wanted = entries.filter.trim().toLowerCase();
    for (const row of rows) row.hidden = !row.querySelector(".hitl-option-body")?.textContent?.toLowerCase().includes(wanted);
  });
  return [draft.bind("filter", filter), list];
}

/** @param {Sheet} sheet @param {Option} option */
function describe(sheet, option) {
  const [tags, consequence] = [uniqueId(), uniqueId()];
  const badges = option.badges.map((text) => badge(text, option.grave ? "hitl-grave" : ""));
  if (option.recommended) badges.unshift(badge(sheet.words.recommended, "hitl-recommended"));
  const body = h(
    "span",
    { class: "hitl-option-body" },
    h("span", { class: "hitl-label" }, option.label),
    badges.length > 0 && h("span", { class: "hitl-badges", id: tags }, ...badges),
    option.consequence && h("span", { class: "hitl-consequence", id: consequence }, option.consequence),
  );
  return { body, aria: { "aria-label": option.label, "aria-describedby": `${tags} ${consequence}` } };
}

/** @param {Sheet} sheet @param {Option} option @param {() => void} choose */
function drawButton(sheet, option, choose) {
  const { body, aria } = describe(sheet, option);
  const mark = sheet.kind === "choice" && ![option.label, ""].includes(option.mark) && h("span", { class: "hitl-mark" }, option.mark);
  const attributes = { class: "hitl-option", "data-recommended": option.recommended, ...aria };
  return button(attributes, choose, mark, body);
}

/** @param {Sheet} sheet @param {Option} option @param {number} index */
function drawCheckbox(sheet, option, index) {
  const { body, aria } = describe(sheet, option);
  const box = h("input", { type: "checkbox", name: `option-${index}`, ...aria });
  return h("label", { class: "hitl-option" }, box, h("span", { class: "hitl-mark" }, option.mark), body);
}

/** @param {Sheet} sheet */
function drawField({ kind, type, secret, words }) {
  const name = kind === "input" ? words.your_answer : words.other;
  const placeholder = type === "str" ? name : `${name} (${type})`;
  const masking = { type: secret ? "password" : "text", autocomplete: "off" };
  return h("input", { class: "hitl-input", placeholder, "aria-label": name, ...masking });
}

/** The second step of a critical answer. @param {Sheet} sheet @param {Draft} draft @param {(reply: Reply) => void} send */
function drawPhrase({ options, phrase, words }, draft, send) {
  const id = uniqueId();
  const chosen = h("strong");
  const field = h("input", { id, class: "hitl-input", autocomplete: "off", spellcheck: "false" });
  const submit = h("button", { type: "submit", class: "hitl-button hitl-danger" }, words.confirm);
  const back = button({ class: "hitl-button" }, () => draft.set({ unproven: null, proof: "" }), words.back);
  const step = form({ class: "hitl-form hitl-phrase" }, () => {
    const { unproven, proof } = draft.now;
    if (unproven) send({ ...unproven, proof });
  });
  step.append(
    chosen,
    h("label", { for: id }, words.phrase, h("code", {}, phrase)),
    h("div", { class: "hitl-row" }, draft.bind("proof", field), submit, back),
  );
  draft.watch(({ unproven, proof }) => {
    const labels = (unproven?.picks ?? []).map((index) => options[index].label);
    setText(chosen, [...labels, unproven?.text].filter(Boolean).join(", "));
    // The kernel checks the phrase too. This only spares a round trip.
    submit.disabled = proof.normalize("NFKC").trim().toLowerCase() !== phrase;
  });
  return step;
}
