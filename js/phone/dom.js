/**
 * Builds an element. Strings become text nodes, so a message can never become markup.
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {NoInfer<Partial<HTMLElementTagNameMap[K]>>} [properties]
 * @param {...(Node | string | false | null | undefined)} children
 * @returns {HTMLElementTagNameMap[K]}
 */
export function h(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  for (const child of children) if (child) element.append(child);
  return element;
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * A link that opens in a new tab. Anything but a web address stays inert.
 * @param {string} url
 * @param {...(Node | string)} children
 */
export function link(url, ...children) {
  const target = /^https?:\/\//i.test(url) ? { href: url, target: "_blank", rel: "noreferrer" } : {};
  return h("a", target, ...children);
}

/**
 * @param {string} key
 * @param {string} [alt]
 */
export function image(key, alt = "") {
  return h("img", { src: `images/${encodeURIComponent(key)}`, alt });
}
