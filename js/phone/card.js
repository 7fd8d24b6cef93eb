// Draws a card: its header, its containers and the components that only show something.

import * as controls from "./controls.js";
import { h, image } from "./dom.js";
import { text } from "./markdown.js";
import { background, colour, cssWidth, styleBox, textTag } from "./style.js";

/**
 * @typedef {import("./api.js").Component} Component
 * @typedef {import("./controls.js").Scope} Scope
 */

/** @type {Record<string, (node: Component, scope: Scope) => HTMLElement>} */
const COMPONENTS = {
  plain_text: text,
  lark_md: text,
  markdown: text,
  div,
  hr: () => h("hr"),
  img: (node) =>
    h("figure", {}, node.title && text(node.title), image(node.img_key, node.alt?.content)),
  column_set: columns,
  collapsible_panel: panel,
  form,
  button: controls.button,
  input: controls.input,
  select_static: controls.select,
  multi_select_static: controls.multiSelect,
  checker: controls.checker,
  // Card 1.0 only.
  action: (node, scope) => stack({ elements: node.actions, direction: "horizontal" }, scope),
  note: (node, scope) => h("div", { className: "note" }, stack(node, scope)),
};

/**
 * @param {Component} card
 * @param {Scope} scope
 */
export function drawCard(card, scope) {
  const body = card.body ?? card;
  return h(
    "section",
    { className: "card" },
    card.header && header(card.header),
    body.elements?.length > 0 && stack(body, scope),
  );
}

/** @param {Component} node */
function header(node) {
  /** @type {Component[]} */
  const tags = node.text_tag_list ?? [];
  const hue = colour(node.template);
  const element = h(
    "header",
    { className: hue ? "" : "plain" },
    node.title && h("h2", {}, ...text(node.title).childNodes),
    ...tags.map((tag) => textTag(tag.color, tag.text.content)),
    node.subtitle && h("div", { className: "subtitle" }, ...text(node.subtitle).childNodes),
  );
  element.style.setProperty("--hue", hue || "var(--ink)");
  return element;
}

/**
 * @param {Component} box
 * @param {Scope} scope
 */
function stack(box, scope) {
  /** @type {Component[]} */
  const nodes = box.elements ?? [];
  const children = nodes
    .filter((node) => Object.hasOwn(COMPONENTS, node?.tag))
    .map((node) => {
      const element = COMPONENTS[node.tag](node, scope);
      if (node.margin) element.style.margin = node.margin;
      return element;
    });
  return styleBox(h("div", { className: "stack" }, ...children), box);
}

/** @param {Component} node */
function div(node) {
  /** @type {Component[]} */
  const fields = node.fields ?? [];
  const cells = fields.map((field) =>
    h("div", { className: field.is_short ? "" : "long" }, text(field.text)),
  );
  return h(
    "div",
    { className: "stack" },
    node.text && text(node.text),
    cells.length > 0 && h("div", { className: "fields" }, ...cells),
  );
}

/**
 * @param {Component} node
 * @param {Scope} scope
 */
function columns(node, scope) {
  const mode = node.flex_mode ?? "none";
  const children = (node.columns ?? []).map((/** @type {Component} */ column) => {
    const element = stack(column, scope);
    if (mode === "none" && column.width === "weighted") element.style.flex = column.weight ?? 1;
    if (mode === "none") element.style.width = cssWidth(column.width);
    return element;
  });
  return styleBox(h("div", { className: `columns ${mode}` }, ...children), node, true);
}

/**
 * @param {Component} node
 * @param {Scope} scope
 */
function panel(node, scope) {
  const fill = background(node.background_color);
  const element = h(
    "details",
    { open: !!node.expanded, className: node.border || fill ? "boxed" : "" },
    h("summary", {}, node.header?.title && text(node.header.title)),
    stack(node, scope),
  );
  element.style.background = fill;
  return element;
}

/**
 * @param {Component} node
 * @param {Scope} scope
 */
function form(node, scope) {
  const element = h("form", {}, stack(node, { ...scope, form: new Map() }));
  element.addEventListener("submit", (event) => event.preventDefault());
  // A browser would press the form's first button, which may be for something else.
  element.addEventListener("keydown", (event) => {
    const field = event.target;
    if (event.key !== "Enter" || event.isComposing || !(field instanceof HTMLInputElement)) return;
    event.preventDefault();
    const rest = [...element.elements].slice([...element.elements].indexOf(field));
    /** @type {HTMLElement | undefined} */ (rest.find((each) => each.matches("[type=submit]")))?.click();
  });
  return element;
}
