// The live panel of a running cell. Controls come before the curves, which grow as changes are marked.

import { button, disable, h, panel, setText } from "./dom.js";
import { KnobRow } from "./knob.js";

/**
 * From _notebook/panel_sheet.py.
 * @typedef {object} Panel
 * @property {string} language
 * @property {string} name
 * @property {string} state
 * @property {string} label
 * @property {string} note
 * @property {number | null} done From 0 to 1.
 * @property {string[][]} facts
 * @property {import("./knob.js").Knob[]} knobs
 * @property {string[][]} buttons Each one's order, and its label.
 * @property {string[]} changes
 * @property {Record<string, string>} words
 */

/**
 * @param {import("./types.js").Model} model
 * @param {import("./link.js").Link} link
 * @param {HTMLElement} host
 * @param {AbortSignal} signal
 */
export function drawPanel(model, link, host, signal) {
  const { language, words } = model.get("panel");
  const state = h("span", { class: "hitl-pill" });
  const name = h("span", { class: "hitl-label" });
  const buttons = h("div", { class: "hitl-row hitl-orders" });
  const bar = h("progress", { "aria-label": words.progress });
  const facts = h("div", { class: "hitl-facts" });
  const knobs = h("div", { class: "hitl-knobs" });
  const curves = h("div", { class: "hitl-curves" });
  const changes = h("div", { class: "hitl-changes hitl-note" });
  const note = h("span", { class: "hitl-note", role: "status" });
  const element = panel(
    { class: "hitl-dialog hitl-panel", lang: language },
    h("header", {}, state, name, note, buttons),
    h("div", { class: "hitl-body" }, bar, facts, knobs, curves, changes),
  );
  /** @type {Map<string, KnobRow>} */
  const rows = new Map();
  let response = ""; // to a button, until the buttons change

  /** @param {string} text */
  const tell = (text) => setText(note, (response = text) || model.get("panel").note);

  /** @param {string[]} offered */
  const drawButton = ([order, label]) => {
    const press = () => {
      link.send({ type: order });
      tell(words.sent);
    };
    return button({ class: `hitl-button${order === "resume" ? " hitl-primary" : ""}` }, press, label);
  };

  const update = () => {
    if (signal.aborted) return;
    const now = model.get("panel");
    element.dataset.state = now.state;
    element.setAttribute("aria-label", now.name);
    setText(state, now.label);
    setText(name, now.name);
    bar.hidden = now.done === null;
    bar.value = now.done ?? 0;
    const hadFocus = buttons.contains(document.activeElement);
    const areNew = fill(buttons, now.buttons, drawButton);
    // Or the next key would go to JupyterLab, as a command.
    if (areNew && hadFocus) element.focus({ preventScroll: true });
    tell(areNew ? "" : response);
    fill(facts, now.facts, ([key, value]) => h("div", {}, h("span", { class: "hitl-note" }, key), h("b", {}, value)));
    fill(changes, now.changes, (line) => h("p", {}, line));
    for (const knob of now.knobs) {
      let row = rows.get(knob.name);
      if (!row?.suits(knob)) {
        const fresh = new KnobRow(knob, words, link);
        if (row) row.element.replaceWith(fresh.element);
        else knobs.append(fresh.element);
        rows.set(knob.name, (row = fresh));
      }
      row.update(knob);
    }
  };

  // The images stay, since a new one has no height until it has loaded.
  const drawCurves = () => {
    if (signal.aborted) return;
    for (const [index, [alt, src]] of model.get("curves").entries()) {
      Object.assign(curves.children[index] ?? curves.appendChild(h("img")), { alt, src });
    }
  };

  link.listeners.add((message) => {
    if (message.type === "outcome" && message.id) rows.get(message.id)?.respond(message);
    else if (message.type === "outcome") tell(message.kind === "accepted" ? "" : message.message);
    else if (message.type === "ended") {
      disable(element);
      for (const list of element.querySelectorAll("select")) list.disabled = true;
      state.hidden = buttons.hidden = true;
      tell(words.ended);
    }
  });
  model.on("change:panel", update);
  model.on("change:curves", drawCurves);
  update();
  drawCurves();
  host.append(element);
}

/** @type {WeakMap<Element, string>} */
const filled = new WeakMap();

/**
 * Redraws only after a change, or a click or a selection under way would be lost.
 * @template Item
 * @param {Element} parent @param {Item[]} items @param {(item: Item) => Element} draw
 */
function fill(parent, items, draw) {
  const content = JSON.stringify(items);
  if (filled.get(parent) === content) return false;
  filled.set(parent, content);
  parent.replaceChildren(...items.map(draw));
  return true;
}
