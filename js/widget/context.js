import { h } from "./dom.js";

/** @param {import("./types.js").Block[]} blocks */
export function drawContext(blocks) {
  const figures = blocks.map((block) =>
    block.folded
      ? h("details", {}, h("summary", {}, block.title || "…"), drawBlock(block))
      : h("figure", {}, block.title && h("figcaption", {}, block.title), drawBlock(block)),
  );
  return figures.length ? h("div", { class: "hitl-context" }, ...figures) : null;
}

/** @param {import("./types.js").Block} block */
function drawBlock(block) {
  // What can scroll must take focus, or a keyboard could not read it.
  const long = block.text.split("\n").length > 10 || block.text.length > 800;
  switch (block.kind) {
    case "image":
      return h("img", { src: `data:${block.mime};base64,${block.text}`, alt: block.title || "figure" });
    case "code": {
      const lines = block.text.split(/(?<=\n)/);
      const marked = lines.map((line, i) => (block.marks.includes(i + 1) ? h("mark", {}, line) : line));
      return h("pre", { class: "hitl-scroll", tabindex: long && "0" }, ...marked);
    }
    case "fields": {
      const pairs = block.rows.map(([name, value]) =>
        h("div", {}, h("dt", {}, name), h("dd", {}, value)),
      );
      return h("dl", {}, ...pairs);
    }
    case "table":
      return drawTable(block);
    default:
      return h("p", { class: block.alert ? "hitl-banner" : "hitl-scroll", tabindex: long && "0" }, block.text);
  }
}

/** @param {import("./types.js").Block} block */
function drawTable({ rows: [names, ...rows], text }) {
  const head = h("tr", {}, ...names.map((name) => h("th", { scope: "col" }, name)));
  const body = rows.map((row) => h("tr", {}, ...row.map((cell) => h("td", {}, cell))));
  const note = text && h("caption", {}, text);
  const table = h("table", {}, note, h("thead", {}, head), h("tbody", {}, ...body));
  return h("div", { class: "hitl-scroll", tabindex: rows.length > 8 && "0" }, table);
}
