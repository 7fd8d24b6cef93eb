// The view in the cell's output: the dialog, and then its receipt.

import { Dialog } from "./dialog.js";
import { watch } from "./visibility.js";
import { pauseMovedControls } from "./accidental_input.js";

/**
 * @param {import("./types.js").Model} model
 * @param {import("./link.js").Link} link
 * @param {HTMLElement} host
 * @param {AbortSignal} signal
 */
export function drawInline(model, link, host, signal) {
  let dispose = () => {};
  const showReceipt = () => {
    dispose();
    // The kernel built this HTML, and escaped what it quotes.
    host.innerHTML = model.get("receipt");
  };
  model.on("change:receipt", showReceipt);
  if (model.get("receipt")) return showReceipt();
  const dialog = new Dialog(model.get("sheet"), model.get("context"), link);
  const unwatch = watch(dialog.element, model.get("sheet").place);
  dispose = () => {
    unwatch();
    dialog.dispose();
  };
  signal.addEventListener("abort", dispose);
  model.on("change:sheet", () => model.get("receipt") || dialog.update(model.get("sheet"), model.get("context")));
  pauseMovedControls();
  host.append(dialog.element);
  link.send({ type: "drawn", hello: true });
}
