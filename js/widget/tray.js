// The corner of the page where things float. All kernels in a page share it.
// One panel is unfolded at a time, so that its buttons fit on a laptop's screen.

import { button, h, setText } from "./dom.js";
import { keepOnScreen } from "./screen.js";
import { isVisible } from "./visibility.js";
import { pauseMovedControls } from "./accidental_input.js";

/** @type {Map<HTMLElement, {fold: HTMLElement, words: Record<string, string>, minimised: boolean}>} */
const panels = new Map();
/** @type {HTMLElement | null} The panel that the person is working in. */
let chosen = null;
/** @type {Map<object, number>} */
const openByKernel = new Map();
const count = h("p", { class: "hitl-count", role: "status" });
const removals = new MutationObserver(arrange);

export function tray() {
  const existing = document.querySelector(".hitl-tray");
  if (existing) return existing;
  const made = h("div", { class: "hitl-tray" }, h("div", { class: "hitl-voice", role: "alert" }));
  document.body.append(made);
  keepOnScreen(made);
  document.addEventListener("keydown", jumpToQuestion, true);
  return made;
}

/**
 * @param {{element: HTMLElement, header: HTMLElement}} panel
 * @param {Record<string, string>} words
 * @param {{first?: boolean, asked?: boolean}} how `asked`: the person has just asked for it.
 */
export function float({ element, header }, words, { first, asked }) {
  const fold = button({ class: "hitl-button hitl-quiet" }, () => {
    chosen = element.hasAttribute("data-folded") ? element : null;
    for (const panel of panels.values()) panel.minimised = !chosen;
    arrange();
  });
  element.addEventListener("focusin", () => {
    if (!element.hasAttribute("data-folded")) chosen = element;
  });
  element.toggleAttribute("data-first", Boolean(first));
  header.append(fold);
  panels.set(element, { fold, words, minimised: false });
  if (asked) chosen = element;
  pauseMovedControls();
  tray().append(count, element);
  removals.observe(tray(), { childList: true });
  arrange();
}

/** Shows how many questions are open, since only a few of them float. @param {object} kernel @param {number} open */
export function countOpen(kernel, open) {
  if (openByKernel.get(kernel) === open) return;
  openByKernel.set(kernel, open);
  arrange();
}

function arrange() {
  if (!panels.size) return;
  pauseMovedControls();
  for (const element of panels.keys()) if (!element.isConnected) panels.delete(element);
  const willing = [...panels.keys()].filter((element) => !panels.get(element)?.minimised);
  const unfolded =
    willing.find((element) => element === chosen) ??
    willing.find((element) => element.hasAttribute("data-first")) ??
    willing[0];
  for (const [element, { fold, words }] of panels) {
    element.toggleAttribute("data-folded", element !== unfolded);
    setText(fold, element === unfolded ? words.minimise : words.expand);
    fold.setAttribute("aria-expanded", String(element === unfolded));
  }
  const total = [...openByKernel.values()].reduce((sum, open) => sum + open, 0);
  const sentence = [...panels.values()].find(({ words }) => words.open_count)?.words.open_count;
  setText(count, sentence && total > 1 ? sentence.replace("{count}", String(total)) : "");
}

/** For screen readers alone. @param {...Node} words */
export function announce(...words) {
  tray().firstElementChild?.replaceChildren(...words);
}

/** Focus is never taken, or typing could answer a question. Alt+H gives it. @param {KeyboardEvent} event */
function jumpToQuestion(event) {
  if (!(event.altKey && event.code === "KeyH") || event.ctrlKey || event.metaKey) return;
  const dialogs = [...document.querySelectorAll(".hitl-dialog")].filter(
    (each) => each.closest(".hitl-tray") || isVisible(each.getAttribute("data-id") ?? ""),
  );
  const at = dialogs.findIndex((each) => each.contains(document.activeElement));
  const next = dialogs[(at + 1) % dialogs.length];
  if (!(next instanceof HTMLElement)) return;
  event.preventDefault();
  event.stopPropagation();
  next.focus();
}
