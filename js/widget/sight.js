// Knows which questions can be seen in their cells.

/** @type {Map<Element, string>} */
const seen = new Map();
const ENOUGH_PX = 110;
const HEADING_PX = 40;

/** @param {string} id */
export function isInSight(id) {
  return [...seen].some(([element, shown]) => shown === id && element.isConnected);
}

/** @param {HTMLElement} element @param {string} id @returns {() => void} Stops watching. */
export function watch(element, id) {
  const observer = new IntersectionObserver(
    (entries) => {
      const { intersectionRect: part, boundingClientRect: whole } = entries[entries.length - 1];
      // Buttons without their question are not enough, unless someone is reading down a long dialog.
      const enough = part.top - whole.top > HEADING_PX ? window.innerHeight * 0.6 : ENOUGH_PX;
      if (part.height > 0 && part.height >= Math.min(enough, whole.height * 0.9)) seen.set(element, id);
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
