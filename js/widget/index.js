// The entry point of all our widgets. The beacon is never displayed, and has `sheets`.

import { reportActivity } from "./activity.js";
import { floatUnseen } from "./floats.js";
import { welcomeBack } from "./homecoming.js";
import { drawInline } from "./inline.js";
import { keepOutputs } from "./lab.js";
import { Link } from "./link.js";
import { ReviewPanel } from "./review.js";

export default {
  /** @param {{model: import("./types.js").Model}} props */
  initialize({ model }) {
    const ended = new AbortController();
    if (model.get("sheets")) {
      const link = new Link(model, ended.signal);
      reportActivity(link, ended.signal);
      floatUnseen(model, link, ended.signal);
      welcomeBack(model, link, ended.signal);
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
    } else {
      drawInline(model, link, el, removed.signal);
    }
    return () => removed.abort();
  },
};
