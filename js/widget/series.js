// What a dialog adds for a series: keys that label, and buttons that outlast each item.

import { badge } from "./dom.js";

/** @typedef {import("./types.js").Sheet} Sheet */

/**
 * The reply that a key stands for. A held key is one press.
 * @param {KeyboardEvent} event @param {Sheet} sheet @returns {import("./types.js").Reply | null}
 */
export function replyFor(event, { series, options, extras }) {
  const modified = event.ctrlKey || event.metaKey || event.altKey || event.isComposing;
  if (!series || modified || event.repeat || event.target instanceof HTMLInputElement) return null;
  const index = options.findIndex(({ mark }) => mark === event.key);
  if (index >= 0) return { action: "answer", picks: [index] };
  const wanted = { s: "skip", S: "skip", Backspace: "back" }[event.key];
  const extra = extras.find(({ action }) => action === wanted);
  return extra ? { action: extra.action } : null;
}

/** The buttons are kept, so that they keep the focus and take a click at once. @param {HTMLElement} controls @param {Sheet} sheet */
export function moveRecommendation(controls, { options, words }) {
  controls.querySelectorAll(".hitl-option").forEach((row, index) => {
    const { recommended } = options[index];
    row.toggleAttribute("data-recommended", recommended);
    row.querySelector(".hitl-recommended")?.remove();
    if (recommended) row.append(badge(words.recommended, "hitl-recommended"));
  });
}
