// Draws one message: who sent it, when, and its bubble or card.

import { tap } from "./api.js";
import { drawCard } from "./card.js";
import { h, image } from "./dom.js";
import { textTag } from "./style.js";

/** @typedef {import("./api.js").Message} Message */

/**
 * @param {Message} message
 * @param {Message | undefined} quoted
 * @param {() => void} onQuote
 */
export function drawMessage(message, quoted, onQuote) {
  if (message.recalled) return h("p", { className: "recalled" }, "This message was recalled");
  const avatar = { className: message.bot ? "avatar bot" : "avatar", ariaHidden: "true" };
  return h(
    "article",
    { className: message.mine ? "message mine" : "message" },
    !message.mine && h("div", avatar, !message.bot && message.sender[0]),
    h("div", { className: "said" }, byline(message, onQuote), content(message, quoted)),
  );
}

/** @param {Message} message */
export function preview(message) {
  return `${message.sender}: ${message.text}`;
}

/**
 * @param {Message} message
 * @param {() => void} onQuote
 */
function byline(message, onQuote) {
  const time = new Date(message.time * 1000).toLocaleTimeString([], { timeStyle: "short" });
  return h(
    "div",
    { className: "byline" },
    !message.mine && h("span", {}, message.sender),
    message.bot && textTag("yellow", "BOT"),
    h("time", {}, time),
    message.buzzed && textTag("red", "BUZZ"),
    !message.mine && h("button", { type: "button", onclick: onQuote }, "Quote"),
  );
}

/**
 * @param {Message} message
 * @param {Message | undefined} quoted
 */
function content(message, quoted) {
  if (message.card) {
    return drawCard(message.card, { tap: (element, entered) => tap(message, element, entered) });
  }
  return h(
    "div",
    { className: "bubble" },
    quoted && h("blockquote", { className: "quote" }, preview(quoted)),
    message.image ? image(message.image, "An image") : message.text,
  );
}
