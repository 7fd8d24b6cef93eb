// Knows which questions can be seen in their cells.

import { screenHeight } from "./screen.js";

/** @type {Map<Element, string>} */
const seen = new Map();
const ENOUGH_PX = 110;
const HEADING_PX = 40;
const ARRIVAL_MS = 1000;

/** @param {string} id */
export function isVisible(id) {
  return [...seen].some(([element, shown]) => shown === id && element.isConnected);
}

/** @param {HTMLElement} element @param {string} id @returns {() => void} Stops watching. */
export function watch(element, id) {
  const drawnAt = performance.now();
  const observer = new IntersectionObserver(
    (entries) => {
      const { intersectionRect: part, boundingClientRect: whole } = entries[entries.length - 1];
      // Buttons without their question are not enough, unless someone is reading down a long dialog.
      const reading = performance.now() - drawnAt > ARRIVAL_MS && part.height >= screenHeight() * 0.6;
      const cutOff = part.top - whole.top > HEADING_PX;
      const enough = cutOff ? reading : part.height >= Math.min(ENOUGH_PX, whole.height * 0.9);
      if (part.height > 0 && enough) seen.set(element, id);
      else seen.delete(element);
    },
    { threshold: Array.from({ length: 21 }, (_, step) => step / 20) },
  );
  observer.observe(element);
  return () => {
    observer.disconnect();
    seen.delete(element);
  };
}
