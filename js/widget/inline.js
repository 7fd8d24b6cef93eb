// The view in the cell's output: the dialog, and then its receipt.

import { Dialog } from "./dialog.js";
import { Link } from "./link.js";
import { watch } from "./sight.js";

/** @param {import("./types.js").Model} model @param {HTMLElement} host @returns {() => void} */
export function drawInline(model, host) {
  let dispose = () => {};
  const showReceipt = () => {
    dispose();
    // The kernel built this HTML, and escaped what it quotes.
    host.innerHTML = model.get("receipt");
  };
  model.on("change:receipt", showReceipt);
  if (model.get("receipt")) {
    showReceipt();
    return dispose;
  }
  const link = new Link(model);
  const dialog = new Dialog(model.get("sheet"), model.get("context"), link);
  const unwatch = watch(dialog.element, model.get("sheet").id);
  dispose = () => {
    unwatch();
    dialog.dispose();
  };
  model.on("change:sheet", () => model.get("receipt") || dialog.update(model.get("sheet")));
  host.append(dialog.element);
  link.send({ type: "drawn", hello: true });
  return dispose;
}
