// The fields of a form. The kernel reads what is typed, so that every surface has the same rules.

import { h, uniqueId } from "./dom.js";

/** @typedef {import("./types.js").Sheet} Sheet */
/** @typedef {import("./drafts.js").Draft} Draft */

/** @param {Sheet} sheet @param {Draft} draft */
export function drawFields({ fields }, draft) {
  return h("div", { class: "hitl-fields" }, ...fields.flatMap((field) => drawField(field, draft)));
}

/** The reply's text. @param {Sheet} sheet @param {Draft} draft */
export function changedFields({ fields }, draft) {
  const typed = Object.entries(draft.now.fields);
  const changed = typed.filter(([name, text]) => fields.find((field) => field.name === name)?.text !== text);
  return JSON.stringify(Object.fromEntries(changed));
}

/** @param {import("./types.js").Field} field @param {Draft} draft */
function drawField({ name, text, menu, allowed, editable, optional }, draft) {
  const [id, note] = [uniqueId(), uniqueId()];
  const attributes = { id, name: `field-${name}`, class: "hitl-input", "aria-describedby": note };
  const box = menu.length
    ? h("select", attributes, ...menu.map((each) => new Option(each, each)))
    : h("input", { ...attributes, readonly: !editable, placeholder: optional && "None", autocomplete: "off", spellcheck: "false" });
  box.addEventListener("input", () => draft.set({ fields: { ...draft.now.fields, [name]: box.value } }));
  draft.watch(({ fields }) => {
    const now = Object.hasOwn(fields, name) ? fields[name] : text;
    if (box.value !== now) box.value = now;
    box.toggleAttribute("data-changed", now !== text);
  });
  return [h("label", { for: id }, name), box, h("span", { class: "hitl-note", id: note }, !menu.length && allowed)];
}
