// Tells someone who returns that decisions await review, and opens the review in a floating panel.

import { button, h } from "./dom.js";
import { ReviewPanel } from "./review.js";
import { pauseMovedControls } from "./accidental_input.js";
import { float, tray } from "./tray.js";

/** @param {import("./types.js").Model} model @param {import("./link.js").Link} link @param {AbortSignal} signal */
export function offerReview(model, link, signal) {
  /** @type {HTMLElement | undefined} */
  let notice;
  /** @type {ReviewPanel | undefined} */
  let panel;
  const quiet = { class: "hitl-button hitl-quiet" };
  const closePanel = () => {
    panel?.dispose();
    panel = undefined;
  };
  const closeAll = () => {
    notice?.remove();
    closePanel();
  };

  link.listeners.add((message) => {
    if (message.type === "ended") closeAll();
    if (message.type !== "awaiting") return;
    notice?.remove();
    if (!message.text) return;
    notice = h(
      "div",
      { class: "hitl-dialog hitl-notice", role: "status" },
      h("span", {}, message.text),
      button(quiet, () => link.send({ type: "open_review" }), message.open),
      button(quiet, () => notice?.remove(), message.close),
    );
    pauseMovedControls();
    tray().append(notice);
  });

  model.on("change:review", () => {
    const review = model.get("review");
    if (!review?.items) return closePanel();
    notice?.remove();
    if (panel) return panel.update(review);
    panel = new ReviewPanel(review, link);
    panel.header.append(h("span", { class: "hitl-source" }));
    float(panel, review.words, { asked: true });
    panel.header.append(button(quiet, closePanel, review.words.close));
  });

  signal.addEventListener("abort", closeAll);
}
