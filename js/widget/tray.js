// The corner of the page where things float. All kernels in a page share it.

import { h } from "./dom.js";
import { isInSight } from "./sight.js";

export function tray() {
  const existing = document.querySelector(".hitl-tray");
  if (existing) return existing;
  const made = h("div", { class: "hitl-tray" }, h("div", { class: "hitl-voice", role: "alert" }));
  document.body.append(made);
  document.addEventListener("keydown", jumpToQuestion, true);
  return made;
}

/** For screen readers alone. @param {...Node} words */
export function announce(...words) {
  tray().firstElementChild?.replaceChildren(...words);
}

/** Focus is never taken, or typing could answer a question. Alt+H gives it. @param {KeyboardEvent} event */
function jumpToQuestion(event) {
  if (!(event.altKey && event.code === "KeyH") || event.ctrlKey || event.metaKey) return;
  const dialogs = [...document.querySelectorAll(".hitl-dialog")].filter(
    (each) => each.closest(".hitl-tray") || isInSight(each.getAttribute("data-id") ?? ""),
  );
  const at = dialogs.findIndex((each) => each.contains(document.activeElement));
  const next = dialogs[(at + 1) % dialogs.length];
  if (!(next instanceof HTMLElement)) return;
  event.preventDefault();
  event.stopPropagation();
  next.focus();
}
