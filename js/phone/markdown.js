// Feishu's Markdown, as far as a decision card needs it. Markup that a sender failed to escape
// shows as live markup here, as it would there, but only ever through `h`.

import { h, image, link } from "./dom.js";
import { colour, styleText, textTag } from "./style.js";

/** @type {Record<string, string>} */
const ENTITIES = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", nbsp: "\u00a0", sim: "~" };

/** @type {[RegExp, (match: RegExpExecArray) => Node][]} */
const INLINE = [
  [/`([^`]+)`/, (m) => h("code", {}, m[1])],
  [/\*\*(.+?)\*\*/s, (m) => h("strong", {}, ...inline(m[1]))],
  [/\*([^*\n]+)\*/, (m) => h("em", {}, ...inline(m[1]))],
  [/~~(.+?)~~/s, (m) => h("s", {}, ...inline(m[1]))],
  [/!\[([^\]]*)\]\(([^)]+)\)/, (m) => image(m[2], decode(m[1]))],
  [/\[([^\]]+)\]\(([^)]+)\)/, (m) => link(decode(m[2]), ...inline(m[1]))],
  [/<font color=['"]?([\w-]+)['"]?>(.*?)<\/font>/s, (m) => coloured(m[1], ...inline(m[2]))],
  [/<text_tag color=['"]?(\w+)['"]?>(.*?)<\/text_tag>/s, (m) => textTag(m[1], ...inline(m[2]))],
  [/<at \w+=['"]?([\w,]+)['"]?>.*?<\/at>/, (m) => coloured("blue", `@${m[1]}`)],
  [/<br ?\/?>/, () => h("br")],
];

/** @type {[RegExp, (match: RegExpExecArray) => Node][]} */
const BLOCKS = [
  [/^```.*\n([^]*?)\n?^```$/m, (m) => h("pre", {}, m[1])],
  [/^(?:---+|<hr>)$/m, () => h("hr")],
  [/^#{1,6} (.*)$/m, (m) => h("p", { className: "heading" }, ...inline(m[1]))],
  [/(?:^[-*] .*\n?)+/m, (m) => h("ul", {}, ...items(m[0]))],
  [/(?:^\d+\. .*\n?)+/m, (m) => h("ol", { start: parseInt(m[0]) }, ...items(m[0]))],
  [/(?:^> .*\n?)+/m, (m) => h("blockquote", {}, ...paragraph(m[0].replace(/^> /gm, "")))],
];

/**
 * Draws a `plain_text`, `lark_md` or `markdown` node.
 * @param {import("./api.js").Component} node
 */
export function text(node) {
  const content = String(node.content ?? "");
  const element =
    node.tag === "markdown"
      ? h("div", { className: "markdown" }, ...parse(content, BLOCKS, paragraph))
      : h("div", { className: "text" }, ...(node.tag === "lark_md" ? inline(content) : [content]));
  return styleText(element, node);
}

/**
 * Applies whichever rule matches earliest, again and again, and hands the gaps to `between`.
 * @param {string} source
 * @param {typeof INLINE} rules
 * @param {(gap: string) => (Node | string)[]} between
 */
function parse(source, rules, between) {
  const parts = [];
  for (;;) {
    const [first] = rules
      .flatMap(([pattern, draw]) => {
        const match = pattern.exec(source);
        return match ? [{ match, draw }] : [];
      })
      .sort((a, b) => a.match.index - b.match.index);
    if (!first) return [...parts, ...between(source)];
    parts.push(...between(source.slice(0, first.match.index)), first.draw(first.match));
    source = source.slice(first.match.index + first.match[0].length);
  }
}

/**
 * @param {string} source
 * @returns {(Node | string)[]}
 */
function inline(source) {
  return parse(source, INLINE, (gap) => [decode(gap)]);
}

/** @param {string} source */
function paragraph(source) {
  return source.trim() ? [h("p", {}, ...inline(source.replace(/^\n+|\n+$/g, "")))] : [];
}

/** @param {string} list */
function items(list) {
  const lines = list.trimEnd().split("\n");
  return lines.map((line) => h("li", {}, ...inline(line.replace(/^\S+ /, ""))));
}

/**
 * @param {string} hue
 * @param {...(Node | string)} children
 */
function coloured(hue, ...children) {
  const span = h("span", {}, ...children);
  span.style.color = colour(hue);
  return span;
}

/** @param {string} source */
function decode(source) {
  return source.replace(/&(?:#(\d+|x[\da-f]+)|([a-z]+));/gi, (entity, digits, name) => {
    if (name) return Object.hasOwn(ENTITIES, name) ? ENTITIES[name] : entity;
    const point = Number(`0${digits}`);
    return point <= 0x10ffff ? String.fromCodePoint(point) : entity;
  });
}
