// Brings a question into view when its cell is out of sight, cleared, or lost to a reload.

import { Dialog } from "./dialog.js";
import { h } from "./dom.js";
import { isVisible } from "./visibility.js";
import { announce, countOpen, float } from "./tray.js";

// Time for the inline dialog to be drawn first, and for a scroll to come to rest.
const PATIENCE_MS = 1200;

/** @param {import("./types.js").Model} model @param {import("./link.js").Link} link @param {AbortSignal} signal */
export function floatUnseen(model, link, signal) {
  /** @type {Map<string, {seenAt: number, dialog?: Dialog}>} */
  const questions = new Map();
  /** @type {number | undefined} */
  let timer;
  const sheets = () => (signal.aborted ? {} : (model.get("sheets") ?? {}));

  const arrange = () => {
    for (const [id, question] of questions) {
      const sheet = sheets()[id];
      if (!sheet || link.silent || isVisible(id)) {
        question.dialog?.dispose();
        Object.assign(question, { seenAt: performance.now(), dialog: undefined });
        if (!sheet) questions.delete(id);
      } else if (!question.dialog && performance.now() - question.seenAt > PATIENCE_MS) {
        question.dialog = new Dialog(sheet, model.get("contexts")[id] ?? [], link);
        // What holds up the run goes first.
        float(question.dialog, sheet.words, { first: sheet.blocking });
      }
    }
    countOpen(link, link.silent || signal.aborted ? 0 : model.get("count"));
    clearTimeout(timer);
    if (questions.size) timer = setTimeout(arrange, 200);
  };

  const changed = () => {
    link.expect();
    for (const [id, sheet] of Object.entries(sheets())) {
      questions.get(id)?.dialog?.update(sheet, model.get("contexts")[id] ?? []);
      if (questions.has(id)) continue;
      questions.set(id, { seenAt: performance.now() });
      const announcement = `${sheet.heading}: ${sheet.text} ${sheet.words.shortcut}`;
      announce(h("span", { lang: sheet.language }, announcement));
    }
    if (!Object.keys(sheets()).length) announce();
    arrange();
  };

  model.on("change:sheets", changed);
  signal.addEventListener("abort", arrange);
  changed();
}
