// One run in the review: how it ended, its curves, its changes and its notices.

import { drawContext } from "./context.js";
import { h, uniqueId } from "./dom.js";

/** @param {import("./types.js").ReviewRun} run @param {Record<string, string>} words */
export function drawRun(run, words) {
  const title = uniqueId();
  const pictures = run.pictures.map(([name, source]) => h("img", { src: source, alt: name }));
  return h(
    "li",
    { class: "hitl-run", "data-failed": run.failed, "aria-labelledby": title },
    h("p", { class: "hitl-row" }, h("span", { class: "hitl-label", id: title }, run.title), h("span", { class: "hitl-source" }, run.source)),
    ...run.incidents.map((incident) => drawIncident(incident, words)),
    pictures.length > 0 && h("div", { class: "hitl-curves" }, ...pictures),
    ...run.listings.map(drawListing),
    h("p", { class: "hitl-note" }, run.more),
  );
}

/** @param {import("./types.js").Incident} incident @param {Record<string, string>} words */
function drawIncident({ status, label, text, facts, code, details }, words) {
  const context = drawContext(details);
  return h(
    "div",
    { class: "hitl-incident", "data-status": status },
    h("p", { class: "hitl-verdict" }, h("span", { class: "hitl-pill" }, label), " ", text),
    h("p", { class: "hitl-note" }, facts),
    code && h("p", {}, h("code", {}, code)),
    context && h("details", {}, h("summary", {}, words.story_details), context),
  );
}

/** @param {import("./types.js").ReviewRun["listings"][number]} listing */
function drawListing({ title, rows }) {
  const cells = rows.flatMap(([when, what]) => [h("span", { class: "hitl-note" }, when), h("span", {}, what)]);
  return h("div", { class: "hitl-listing" }, h("p", { class: "hitl-verdict" }, title), ...cells);
}
