// The part of this document that is on screen. VS Code's outputs share one frame, which is as tall
// as the notebook, so what is fixed to the frame's foot is far below the window's.

import { h } from "./dom.js";

const LOOK_MS = 200;
let height = Infinity;

export function screenHeight() {
  return Math.min(height, window.innerHeight);
}

/** Gives the element `--above` and `--below`: how much of the frame is out of sight. @param {HTMLElement} element */
export function keepOnScreen(element) {
  if (window.top === window) return;
  const frame = h("div", { class: "hitl-frame" });
  document.body.append(frame);
  // Nothing else can see past a frame of another origin.
  const observer = new IntersectionObserver((entries) => {
    const { intersectionRect: part, boundingClientRect: whole } = entries[entries.length - 1];
    if (part.height > 0) {
      height = part.height;
      element.style.setProperty("--above", `${part.top - whole.top}px`);
      element.style.setProperty("--below", `${whole.bottom - part.bottom}px`);
    }
    // Scrolling moves the part without changing its size, which an observer does not report.
    observer.disconnect();
    setTimeout(() => observer.observe(frame), LOOK_MS);
  });
  observer.observe(frame);
}
