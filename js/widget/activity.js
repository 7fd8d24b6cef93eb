// Tells the kernel how long ago a person last touched this page.

const INPUTS = ["keydown", "pointerdown", "pointermove", "wheel", "touchstart"];
const THROTTLE_MS = 1000;

/** @param {import("./link.js").Link} link @param {AbortSignal} signal */
export function reportActivity(link, signal) {
  const page = Math.random().toString(36).slice(2);
  /** @type {number | null} On the wall clock, which unlike performance.now runs during sleep. */
  let lastInput = null;
  let reportedAt = 0;
  let queued = false;

  const report = (hello = false) => {
    [reportedAt, queued] = [Date.now(), false];
    const idle = lastInput === null ? null : (Date.now() - lastInput) / 1000;
    if (!signal.aborted) link.send({ type: "page", page, idle, hello });
  };
  /** @param {Event} event */
  const touched = (event) => {
    if (!event.isTrusted) return;
    // A page that shifts under a resting pointer gets a move with no movement.
    if (event instanceof PointerEvent && event.type === "pointermove") {
      if (!event.movementX && !event.movementY) return;
    }
    lastInput = Date.now();
    if (queued) return;
    queued = true;
    setTimeout(report, Math.min(THROTTLE_MS, reportedAt + THROTTLE_MS - lastInput));
  };

  for (const name of INPUTS) {
    document.addEventListener(name, touched, { capture: true, passive: true, signal });
  }
  window.addEventListener("pagehide", () => link.send({ type: "closed", page }), { signal });
  // In reply to pings and not on a timer, which a background tab would throttle.
  link.listeners.add((message) => message.type === "ping" && report());
  report(true);
}
