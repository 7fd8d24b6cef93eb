// Toasts and confirmation pop-ups. They stay inside the handset, which a modal <dialog> would not.

import { byId, h } from "./dom.js";

const TOAST_MS = 4000;

/**
 * @param {string} type info, success, warning or error
 * @param {string} words
 */
export function toast(type, words) {
  const shown = h("p", { className: type }, words);
  byId("toast").replaceChildren(shown);
  setTimeout(() => shown.remove(), TOAST_MS);
}

/**
 * @param {string} title
 * @param {string} words
 * @returns {Promise<boolean>}
 */
export function confirm(title, words) {
  const opener = document.activeElement;
  const behind = document.querySelectorAll("nav, main, footer");
  return new Promise((resolve) => {
    /** @param {boolean} confirmed */
    const close = (confirmed) => {
      veil.remove();
      for (const part of behind) part.removeAttribute("inert");
      if (opener instanceof HTMLElement) opener.focus();
      resolve(confirmed);
    };
    const cancel = h("button", { onclick: () => close(false) }, "Cancel");
    const popup = h(
      "div",
      { className: "popup", role: "alertdialog", ariaModal: "true", ariaLabel: title },
      h("h2", {}, title),
      h("p", {}, words),
      cancel,
      h("button", { onclick: () => close(true) }, "Confirm"),
    );
    const veil = h("div", { className: "veil" }, popup);
    veil.addEventListener("keydown", (event) => event.key === "Escape" && close(false));
    for (const part of behind) part.setAttribute("inert", "");
    byId("toast").before(veil);
    cancel.focus();
  });
}
