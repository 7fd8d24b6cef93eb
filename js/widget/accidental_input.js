// Ignores clicks and keys that were meant for whatever was there a moment ago.
//
// Controls that have just appeared (style.css) or moved (here) take no click for half a second,
// which is less than it takes to read them. After that, a click is sent at once.

const PAUSE_MS = 500;
const NOTICEABLE_PX = 6;
const CONTROLS = ".hitl-dialog :is(.hitl-form, .hitl-terms)";

let measuring = false;

/** Call it before a change that may push other controls under the pointer. */
export function pauseMovedControls() {
  if (measuring) return;
  measuring = true;
  const top = (/** @type {Element} */ element) => element.getBoundingClientRect().top;
  const before = new Map([...document.querySelectorAll(CONTROLS)].map((each) => [each, top(each)]));
  requestAnimationFrame(() => {
    measuring = false;
    const moved = [...before].filter(([each, was]) => Math.abs(top(each) - was) > NOTICEABLE_PX);
    for (const [each] of moved) each.animate({ pointerEvents: ["none", "none"] }, PAUSE_MS);
  });
}

/** @param {MouseEvent} click @param {HTMLElement} button */
export function isAccidental(click, button) {
  // The keyboard is exempt, since we never move the focus to a button: the person did.
  if (click.detail === 0 && button.matches(":focus")) return false;
  return click.detail > 1 || getComputedStyle(button).pointerEvents === "none";
}

/** The focus is going back to a cell, where a second Enter, or the rest of a word, would edit it. */
export function dropTrailingKeys() {
  const ended = new AbortController();
  const options = { capture: true, signal: ended.signal };
  let last = performance.now();
  /** @param {KeyboardEvent} event */
  const drop = (event) => {
    if (event.key === "Shift") return;
    const typed = event.key.length === 1 || (event.key === "Enter" && !event.shiftKey);
    const trailing = event.repeat || performance.now() - last < PAUSE_MS;
    if (!typed || !trailing || event.ctrlKey || event.metaKey || event.altKey) return ended.abort();
    last = performance.now();
    event.preventDefault();
    event.stopPropagation();
  };
  window.addEventListener("keydown", drop, options);
  for (const name of ["pointerdown", "focusin"]) window.addEventListener(name, () => ended.abort(), options);
}
