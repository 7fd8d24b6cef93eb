// The part of a dialog that takes the answer.

import { badge, button, h, uniqueId } from "./dom.js";

/** @typedef {import("./types.js").Sheet} Sheet */
/** @typedef {import("./types.js").Option} Option */
/** @typedef {import("./types.js").Reply} Reply */

const LONG_LIST = 8;

/** @param {Sheet} sheet @param {(reply: Reply) => void} send */
export function drawControls(sheet, send) {
  const root = h("div", { class: "hitl-controls" });
  const main = h("form", { class: "hitl-form" });
  root.append(main);
  root.addEventListener("keydown", submitOnEnter);

  /** @param {Reply} reply @param {Option[]} chosen */
  const answer = (reply, chosen) => {
    if (!chosen.some((option) => option.critical)) return send(reply);
    const before = document.activeElement;
    const back = () => {
      root.replaceChildren(main);
      if (before instanceof HTMLElement) before.focus();
    };
    root.replaceChildren(drawPhrase(sheet, chosen, (proof) => send({ ...reply, proof }), back));
    root.querySelector("input")?.focus();
  };

  const rows = sheet.options.map((option, index) =>
    sheet.multiple
      ? drawCheckbox(sheet, option)
      : drawButton(sheet, option, () => answer({ action: "answer", picks: [index] }, [option])),
  );
  if (rows.length) main.append(...drawList(sheet, rows));

  const field = sheet.type ? drawField(sheet) : null;
  if (field || sheet.multiple) {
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
  main.addEventListener("submit", (event) => {
    event.preventDefault();
    const ticked = rows.flatMap((row, index) => (row.querySelector(":checked") ? [index] : []));
    const picks = sheet.multiple ? ticked : undefined;
    answer({ action: "answer", picks, text: field?.value }, ticked.map((i) => sheet.options[i]));
  });
  return root;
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

/** @param {Sheet} sheet @param {HTMLElement[]} rows */
function drawList(sheet, rows) {
  const brief = sheet.options.every((o) => !o.consequence && !o.badges.length && o.label.length < 24);
  const long = rows.length > LONG_LIST;
  const classes = ["hitl-options", brief && "hitl-brief", long && "hitl-scroll"];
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
  filter.addEventListener("input", () => {
    const wanted = filter.value.trim().toLowerCase();
    for (const row of rows) row.hidden = !row.textContent?.toLowerCase().includes(wanted);
  });
  return [filter, list];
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
  const mark = sheet.kind === "choice" && h("span", { class: "hitl-mark" }, option.mark);
  const attributes = { class: "hitl-option", "data-recommended": option.recommended, ...aria };
  return button(attributes, choose, mark, body);
}

/** @param {Sheet} sheet @param {Option} option */
function drawCheckbox(sheet, option) {
  const { body, aria } = describe(sheet, option);
  const box = h("input", { type: "checkbox", checked: option.recommended, ...aria });
  return h("label", { class: "hitl-option" }, box, body);
}

/** @param {Sheet} sheet */
function drawField({ kind, type, secret, words }) {
  const name = kind === "input" ? words.your_answer : words.other;
  const placeholder = type === "str" ? name : `${name} (${type})`;
  const masking = { type: secret ? "password" : "text", autocomplete: "off" };
  return h("input", { class: "hitl-input", placeholder, "aria-label": name, ...masking });
}

/** @param {Sheet} sheet @param {Option[]} chosen @param {(proof: string) => void} confirm @param {() => void} back */
function drawPhrase({ phrase, words }, chosen, confirm, back) {
  const id = uniqueId();
  const field = h("input", { id, class: "hitl-input", autocomplete: "off", spellcheck: "false" });
  const submit = h("button", { type: "submit", class: "hitl-button hitl-danger", disabled: true }, words.confirm);
  const form = h(
    "form",
    { class: "hitl-form hitl-phrase" },
    h("strong", {}, chosen.map((option) => option.label).join(", ")),
    h("label", { for: id }, words.phrase, h("code", {}, phrase)),
    h("div", { class: "hitl-row" }, field, submit, button({ class: "hitl-button" }, back, words.back)),
  );
  // The kernel checks the phrase too. This only spares a round trip.
  field.addEventListener("input", () => {
    submit.disabled = field.value.normalize("NFKC").trim().toLowerCase() !== phrase;
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    confirm(field.value);
  });
  return form;
}
