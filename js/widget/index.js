// The entry point of both widgets. The beacon is never displayed, and has `sheets`.

import { reportActivity } from "./activity.js";
import { floatUnseen } from "./floats.js";
import { drawInline } from "./inline.js";
import { Link } from "./link.js";

export default {
  /** @param {{model: import("./types.js").Model}} props */
  initialize({ model }) {
    const ended = new AbortController();
    if (model.get("sheets")) {
      const link = new Link(model);
      reportActivity(link, ended.signal);
      floatUnseen(model, link, ended.signal);
    }
    return () => ended.abort();
  },

  /** @param {{model: import("./types.js").Model, el: HTMLElement}} props */
  render({ model, el }) {
    return drawInline(model, el);
  },
};
