import { isAccidental } from "./accidental_input.js";

/**
 * Makes an element. Strings become text nodes, so a user's words are never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | boolean | undefined>} [attributes]
 * @param {...(Node | string | false | null | undefined)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value) element.setAttribute(name, value === true ? "" : value);
  }
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * @param {Record<string, string | boolean | undefined>} attributes
 * @param {() => void} action
 * @param {...(Node | string | false | null | undefined)} children
 */
export function button(attributes, action, ...children) {
  const element = h("button", { type: "button", ...attributes }, ...children);
  element.addEventListener("click", (event) => {
    if (!isAccidental(event, element) && !element.closest("[aria-busy]")) action();
  });
  element.addEventListener("keydown", (event) => {
    // A held key is no decision, and Shift+Enter means "run the next cell", not "yes".
    const modified = event.repeat || event.shiftKey || event.ctrlKey || event.metaKey;
    if (event.key === "Enter" && modified) event.preventDefault();
  });
  return element;
}

/**
 * The frame of a dialog or a review.
 * @param {Record<string, string>} attributes
 * @param {...Node} children
 */
export function panel(attributes, ...children) {
  const element = h("section", { tabindex: "-1", [SUPPRESS]: "true", ...attributes }, ...children);
  window.addEventListener("keydown", shareShortcuts, true);
  return element;
}

const SUPPRESS = "data-lm-suppress-shortcuts";

/**
 * Keeps keys from JupyterLab, where "d d" would delete the cell. Ctrl+S and its like pass.
 * @param {KeyboardEvent} event
 */
function shareShortcuts({ target, key, ctrlKey, metaKey, altKey }) {
  const edits = "acvxyz".includes(key?.toLowerCase());
  const shared = (ctrlKey || metaKey) && !altKey && /^[a-z]$/i.test(key) && !edits;
  if (target instanceof Element) target.closest("section.hitl-dialog")?.toggleAttribute(SUPPRESS, !shared);
}

/** For a panel whose kernel has ended. @param {HTMLElement} element */
export function disable(element) {
  element.toggleAttribute("data-ended", true);
  for (const control of element.querySelectorAll("button, input, select")) control.toggleAttribute("disabled", true);
}

/** Writes only a change, since a screen reader may repeat text that is written again. @param {Element} element @param {string} text */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** @param {string} text @param {string} [kind] */
export function badge(text, kind = "") {
  return h("span", { class: `hitl-badge ${kind}` }, text);
}

let serial = 0;

/** An id for ARIA references. One question can be drawn several times in a page. */
export function uniqueId() {
  return `hitl-${Math.random().toString(36).slice(2, 8)}-${++serial}`;
}
