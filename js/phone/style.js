// Turns a card's names for colours, sizes and spacing into CSS.

import { h } from "./dom.js";

/** @typedef {import("./api.js").Component} Component */

const HUES = new Set(
  "blue wathet turquoise green lime yellow sunflower orange red carmine violet purple indigo grey neutral".split(" "),
);
/** @type {Record<string, number>} */
const FONT_SIZES = {
  "heading-0": 30,
  "heading-1": 24,
  "heading-2": 20,
  "heading-3": 18,
  "heading-4": 16,
  heading: 16,
  "x-large": 18,
  large: 16,
  notation: 12,
  small: 12,
  "x-small": 10,
};
/** @type {Record<string, string>} */
const SPACINGS = { small: "4px", medium: "8px", large: "12px", extra_large: "16px" };
/** @type {Record<string, string>} */
const ALIGNMENTS = { left: "start", top: "start", center: "center", right: "end", bottom: "end" };

/**
 * Empty for a name that is not in the palette. A shade such as `blue-500` is drawn as its hue.
 * @param {unknown} name
 */
export function colour(name) {
  const [hue] = String(name).split("-");
  return HUES.has(hue) ? `var(--${hue})` : "";
}

/** @param {unknown} name */
export function background(name) {
  return colour(name) && `color-mix(in srgb, ${colour(name)} 9%, transparent)`;
}

/**
 * @param {unknown} hue
 * @param {...(Node | string)} children
 */
export function textTag(hue, ...children) {
  const tag = h("span", { className: "tag" }, ...children);
  tag.style.setProperty("--hue", colour(hue) || colour("blue"));
  return tag;
}

/**
 * @param {HTMLElement} element
 * @param {Component} text
 */
export function styleText(element, text) {
  if (text.text_size in FONT_SIZES) element.style.fontSize = `${FONT_SIZES[text.text_size]}px`;
  element.style.textAlign = text.text_align ?? "";
  if (text.tag === "plain_text") element.style.color = colour(text.text_color);
  if (text.lines) {
    element.classList.add("clamped");
    element.style.webkitLineClamp = text.lines;
  }
  return element;
}

/**
 * @template {HTMLElement} E
 * @param {E} element
 * @param {Component} box
 * @param {boolean} [across] whether its children run left to right
 */
export function styleBox(element, box, across = box.direction === "horizontal") {
  const spacing = across ? box.horizontal_spacing : box.vertical_spacing;
  const [along, athwart] = across
    ? [box.horizontal_align, box.vertical_align]
    : [box.vertical_align, box.horizontal_align];
  element.classList.toggle("horizontal", across);
  Object.assign(element.style, {
    gap: SPACINGS[spacing] ?? spacing ?? "",
    padding: box.padding ?? "",
    justifyContent: ALIGNMENTS[along] ?? "",
    alignItems: athwart === "left" ? "" : (ALIGNMENTS[athwart] ?? ""),
    background: background(box.background_style),
  });
  return element;
}

/** @param {unknown} width */
export function cssWidth(width) {
  return width === "fill" ? "100%" : /px$/.test(String(width)) ? String(width) : "";
}
