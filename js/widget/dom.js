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
    // The second half of a double click could land on the next question.
    if (event.detail < 2 && !element.closest("[aria-busy]")) action();
  });
  element.addEventListener("keydown", (event) => {
    // So could a held key, and Shift+Enter means "run the next cell", not "yes".
    const modified = event.repeat || event.shiftKey || event.ctrlKey || event.metaKey;
    if (event.key === "Enter" && modified) event.preventDefault();
  });
  return element;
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
