// The only file that touches the insides of JupyterLab and Notebook 7. Elsewhere it does nothing.

const VIEW = "application/vnd.jupyter.widget-view+json";
const MARK = "application/vnd.hitl.decision+json";

/** @typedef {Extract<import("./types.js").Message, {type: "output"}>} Output */

/** @param {import("./types.js").Model} model @returns {any} */
const managerOf = (model) => model.widget_manager;

/** @param {import("./types.js").Model} model @param {() => void} action @param {AbortSignal} signal */
export function whenKernelEnds(model, action, signal) {
  const kernel = managerOf(model)?.kernel;
  if (!kernel?.statusChanged?.connect) return;
  const check = () => {
    if (kernel.isDisposed || ["restarting", "autorestarting", "dead"].includes(kernel.status)) action();
  };
  for (const source of [kernel.statusChanged, kernel.disposed]) {
    source.connect(check);
    signal.addEventListener("abort", () => source.disconnect(check));
  }
}

/**
 * Keeps our outputs in the notebook current. Jupyter sends a cell's output only to the page that ran
 * the cell, and saves a widget as a reference that means nothing once its kernel has gone.
 * @param {import("./types.js").Model} model @param {import("./link.js").Link} link @param {AbortSignal} signal
 */
export function keepOutputs(model, link, signal) {
  const notebook = managerOf(model)?.context?.model;
  if (!notebook?.cells?.changed) return;
  /** @returns {any[]} */
  const cells = () => [...(notebook.cells ?? [])].filter((cell) => cell.outputs);
  // In a shared document, each page would add a receipt, and redraw from what another saves.
  const alone = !notebook.collaborative;
  /** @type {Set<string>} Questions that never reached their cell in this page. */
  const missed = new Set();
  /** @type {Map<string, Output>} */
  const widgets = new Map();

  /** @param {Output} message */
  const apply = ({ cell: cellId, fresh, data, metadata }) => {
    const { id, open } = metadata[MARK];
    const output = { output_type: "display_data", data, metadata };
    const home = cells().find((cell) => cell.id === cellId);
    const [cell, index] = find(id, home ? [home, ...cells()] : cells());
    if (!cell) {
      if (fresh && alone) missed.add(id);
      if (!open && missed.delete(id)) home?.outputs.add(output);
      return;
    }
    if (looks(cell.outputs.get(index).data) !== looks(data)) cell.outputs.set(index, output);
    // Before 4.3, JupyterLab would redraw the cell from what is to be saved.
    if (VIEW in data && alone && cell.sharedModel.appendStreamOutput) {
      const { [VIEW]: _, ...words } = data;
      cell.sharedModel.updateOutputs(index, index + 1, [{ ...output, data: words }], "silent-change");
    }
  };

  link.listeners.add((message) => {
    if (message.type !== "output") return;
    const { id } = message.metadata[MARK];
    if (VIEW in message.data) widgets.set(id, { ...message, fresh: false });
    else widgets.delete(id);
    apply(message);
  });
  // A cell that is moved is made anew, from what is to be saved.
  const revive = () => queueMicrotask(() => link.ended || widgets.forEach(apply));
  notebook.cells.changed.connect(revive);
  signal.addEventListener("abort", () => notebook.cells?.changed.disconnect(revive));

  const marks = cells().flatMap((cell) => cell.outputs.toJSON().map((/** @type {any} */ o) => o.metadata?.[MARK]));
  link.send({ type: "outputs", open: marks.filter((mark) => mark?.open).map((mark) => mark.id) });
}

/** @param {string} id @param {any[]} cells @returns {[any, number]} */
function find(id, cells) {
  for (const cell of cells) {
    for (let index = cell.outputs.length - 1; index >= 0; index--) {
      if (cell.outputs.get(index).metadata[MARK]?.id === id) return [cell, index];
    }
  }
  return [null, -1];
}

/** @param {Record<string, unknown>} data */
function looks(data) {
  return VIEW in data ? VIEW : data["text/plain"];
}
