// The components that take input.

import { h, link } from "./dom.js";
import { text } from "./markdown.js";
import { confirm } from "./overlays.js";
import { cssWidth } from "./style.js";

/**
 * @typedef {import("./api.js").Component} Component
 *
 * @typedef {object} Scope What a component knows of its surroundings.
 * @property {(element: Component, entered: Record<string, unknown>) => Promise<unknown>} tap
 * @property {Map<string, () => unknown>} [form] Reads each field of the enclosing form.
 */

/**
 * @param {Component} node
 * @param {Scope} scope
 */
export function button(node, scope) {
  const className = `button ${node.type ?? ""} ${node.size ?? ""}`;
  const label = node.text?.content ?? "";
  const url = behaviour(node, "open_url")?.default_url ?? node.url;
  const role = scope.form && node.form_action_type;
  const element = h("button", { className, type: role || "button", disabled: !!node.disabled }, label);
  element.style.width = cssWidth(node.width);
  element.addEventListener("click", async () => {
    if (url) link(url).click();
    if (role === "submit" ? !element.form?.checkValidity() : !callsBack(node)) return;
    if (!(await confirmed(node))) return;
    const fields = role === "submit" ? [...(scope.form ?? [])] : [];
    element.disabled = true;
    await scope.tap(node, Object.fromEntries(fields.map(([name, read]) => [name, read()])));
    element.disabled = false;
  });
  return element;
}

/**
 * @param {Component} node
 * @param {Scope} scope
 */
export function input(node, scope) {
  const placeholder = node.placeholder?.content ?? "";
  const shared = {
    placeholder,
    ariaLabel: node.label?.content ?? placeholder,
    defaultValue: node.default_value ?? "",
    maxLength: node.max_length ?? 1000,
    required: !!node.required,
    disabled: !!node.disabled,
  };
  const box =
    node.input_type === "multiline_text"
      ? h("textarea", { ...shared, rows: node.rows ?? 5 })
      : h("input", { ...shared, type: node.input_type === "password" ? "password" : "text" });
  connect(node, scope, box, () => box.value);
  return h("label", { className: "field" }, node.label && text(node.label), box);
}

/**
 * @param {Component} node
 * @param {Scope} scope
 */
export function select(node, scope) {
  const placeholder = node.placeholder?.content ?? "Choose";
  /** @type {Component[]} */
  const options = node.options ?? [];
  const menu = h(
    "select",
    { ariaLabel: placeholder, required: !!node.required, disabled: !!node.disabled },
    h("option", { value: "", hidden: true }, placeholder),
    ...options.map(({ value, text }, index) => {
      const defaultSelected = node.initial_option === value || node.initial_index === index + 1;
      return h("option", { value, defaultSelected }, text.content);
    }),
  );
  connect(node, scope, menu, () => (menu.selectedIndex > 0 ? menu.value : null));
  return h("div", { className: "field" }, menu);
}

/**
 * Feishu opens a sheet for these. A list of boxes shows the same choices in place.
 * @param {Component} node
 * @param {Scope} scope
 */
export function multiSelect(node, scope) {
  /** @type {Component[]} */
  const options = node.options ?? [];
  const boxes = options.map(({ value }) =>
    h("input", { type: "checkbox", value, defaultChecked: !!node.selected_values?.includes(value) }),
  );
  const list = h(
    "fieldset",
    { className: "field", disabled: !!node.disabled },
    node.placeholder && h("legend", {}, node.placeholder.content),
    ...boxes.map((box, index) => h("label", { className: "check" }, box, text(options[index].text))),
  );
  connect(node, scope, list, () => boxes.filter((box) => box.checked).map((box) => box.value));
  return list;
}

/**
 * @param {Component} node
 * @param {Scope} scope
 */
export function checker(node, scope) {
  const box = h("input", { type: "checkbox", defaultChecked: !!node.checked, disabled: !!node.disabled });
  connect(node, scope, box, () => box.checked);
  return h("label", { className: "check" }, box, node.text && text(node.text));
}

/**
 * Gives a redrawn card what was entered in it, or was being entered.
 * @param {HTMLElement} from
 * @param {HTMLElement} to
 */
export function carryOver(from, to) {
  for (const fresh of fields(to)) {
    const old = fields(from).find((each) => each.dataset.field === fresh.dataset.field);
    if (old?.tagName !== fresh.tagName) continue;
    if (old === document.activeElement) fresh.dataset.caret = `${old.selectionStart ?? ""}`;
    if (!("touched" in old.dataset)) continue;
    fresh.dataset.touched = "";
    Object.assign(fresh, { value: old.value, checked: old.checked });
    const ticked = [...old.querySelectorAll("input")].filter((box) => box.checked);
    for (const box of fresh.querySelectorAll("input")) {
      box.checked = ticked.some(({ value }) => value === box.value);
    }
  }
}

/**
 * Puts the cursor back where `carryOver` found it, once the redrawn card is on the page.
 * @param {HTMLElement} within
 */
export function refocus(within) {
  for (const field of fields(within)) {
    const { caret } = field.dataset;
    if (caret === undefined) continue;
    delete field.dataset.caret;
    field.focus({ preventScroll: true });
    if (caret) field.setSelectionRange(Number(caret), Number(caret));
  }
}

/** @param {HTMLElement} within */
function fields(within) {
  return /** @type {HTMLInputElement[]} */ ([...within.querySelectorAll("[data-field]")]);
}

/**
 * In a form a field waits for the submit button. On its own it reports each change.
 * @param {Component} node
 * @param {Scope} scope
 * @param {HTMLElement} element
 * @param {() => unknown} read
 */
function connect(node, scope, element, read) {
  if (scope.form) {
    scope.form.set(node.name ?? "", read);
    element.dataset.field = node.name ?? "";
    element.addEventListener("input", () => (element.dataset.touched = ""));
  } else if (callsBack(node)) {
    element.addEventListener("change", async () => {
      if (await confirmed(node)) await scope.tap(node, { value: read() });
    });
  }
}

/**
 * @param {Component} node
 * @param {string} type
 * @returns {Component | undefined}
 */
function behaviour(node, type) {
  return node.behaviors?.find((/** @type {Component} */ each) => each.type === type);
}

/** @param {Component} node */
function callsBack(node) {
  return Boolean(behaviour(node, "callback") ?? node.value);
}

/** @param {Component} node */
async function confirmed(node) {
  return !node.confirm || confirm(node.confirm.title.content, node.confirm.text.content);
}
