// The entry point of all our widgets. The beacon is never displayed, and has `sheets`.

import { reportActivity } from "./activity.js";
import { floatUnseen } from "./floats.js";
import { welcomeBack } from "./homecoming.js";
import { drawInline } from "./inline.js";
import { Link } from "./link.js";
import { ReviewPanel } from "./review.js";

export default {
  /** @param {{model: import("./types.js").Model}} props */
  initialize({ model }) {
    const ended = new AbortController();
    if (model.get("sheets")) {
      const link = new Link(model);
      reportActivity(link, ended.signal);
      floatUnseen(model, link, ended.signal);
      welcomeBack(model, link, ended.signal);
    }
    return () => ended.abort();
  },

  /** @param {{model: import("./types.js").Model, el: HTMLElement}} props */
  render({ model, el }) {
    const review = model.get("review");
    if (!review) return drawInline(model, el);
    const panel = new ReviewPanel(review, new Link(model));
    model.on("change:review", () => panel.update(model.get("review") ?? review));
    el.append(panel.element);
    return () => panel.dispose();
  },
};
