// The entry point of all our widgets. The one with `sheets` is never displayed: it serves the page.

import { reportActivity } from "./activity.js";
import { floatUnseen } from "./floating.js";
import { offerReview } from "./review_notice.js";
import { drawInline } from "./inline.js";
import { keepOutputs } from "./lab.js";
import { Link } from "./link.js";
import { drawPanel } from "./panel.js";
import { ReviewPanel } from "./review.js";

export default {
  /** @param {{model: import("./types.js").Model}} props */
  initialize({ model }) {
    const ended = new AbortController();
    if (model.get("sheets")) {
      const link = new Link(model, ended.signal);
      reportActivity(link, ended.signal);
      floatUnseen(model, link, ended.signal);
      offerReview(model, link, ended.signal);
      keepOutputs(model, link, ended.signal);
    }
    return () => ended.abort();
  },

  /** @param {{model: import("./types.js").Model, el: HTMLElement}} props */
  render({ model, el }) {
    const removed = new AbortController();
    const [link, review] = [new Link(model, removed.signal), model.get("review")];
    if (review) {
      const panel = new ReviewPanel(review, link);
      model.on("change:review", () => panel.update(model.get("review") ?? review));
      removed.signal.addEventListener("abort", () => panel.dispose());
      el.append(panel.element);
    } else if (model.get("panel")) {
      drawPanel(model, link, el, removed.signal);
    } else {
      drawInline(model, link, el, removed.signal);
    }
    return () => removed.abort();
  },
};
