// Keeps the screen in step with the simulator, and runs the composer.

import { say, watch } from "./api.js";
import { carryOver, refocus } from "./controls.js";
import { byId, h } from "./dom.js";
import { drawMessage, preview } from "./message.js";

/**
 * @typedef {import("./api.js").Chat} Chat
 * @typedef {import("./api.js").Message} Message
 */

const log = byId("log");
const draft = /** @type {HTMLInputElement} */ (byId("draft"));

/** @type {Chat[]} */
let chats = [];
let openId = "";
let quotedId = "";
/** Whether the view follows the end of the chat, as it does until the reader scrolls up. */
let following = true;
/** @type {Map<string, {state: string, element: HTMLElement}>} */
const drawn = new Map();

/** @param {Chat[] | null} latest */
function update(latest) {
  byId("offline").hidden = latest !== null;
  if (!latest) return;
  const known = new Set(chats.flatMap((chat) => chat.messages.map((message) => message.id)));
  const [newest] = latest
    .flatMap((chat) => chat.messages.map((message) => ({ chat, message })))
    .filter(({ message }) => !known.has(message.id))
    .sort((a, b) => b.message.time - a.message.time);
  const tabsChanged = latest.length !== chats.length;
  chats = latest;
  if (tabsChanged) drawTabs();
  // Go to a new message, as its notification would, but never move a half-typed reply.
  const busy = draft.value !== "" && newest?.chat.id !== openId;
  if (newest && !busy) open(newest.chat.id);
  else if (chats.some((chat) => chat.id === openId)) drawChat();
  else open((chats.find((chat) => !chat.group) ?? chats[0]).id);
}

/** @param {string} id */
function open(id) {
  if (id !== openId) quote(null);
  openId = id;
  following = true;
  drawChat();
}

function drawTabs() {
  const tabs = [...chats]
    .sort((a, b) => Number(a.group) - Number(b.group))
    .map((chat) => h("button", { value: chat.id, onclick: () => open(chat.id) }, chat.name));
  byId("chats").replaceChildren(...tabs);
}

function drawChat() {
  const chat = chats.find((each) => each.id === openId);
  if (!chat) return;
  for (const tab of byId("chats").querySelectorAll("button")) {
    tab.ariaCurrent = String(tab.value === openId);
  }
  byId("composer").hidden = !chat.canType;
  byId("no-input").hidden = chat.canType;
  draft.placeholder = `Message ${chat.name}`;

  // Untouched messages keep their elements, and with them focus and half-filled forms.
  const focused = document.activeElement;
  const elements = chat.messages.map((message) => elementOf(message, chat));
  for (const child of [...log.children]) {
    if (!elements.some((element) => element === child)) child.remove();
  }
  elements.forEach((element, index) => {
    if (log.children[index] !== element) log.insertBefore(element, log.children[index] ?? null);
  });
  if (focused && !focused.isConnected) refocus(log);
  follow();
}

/**
 * @param {Message} message
 * @param {Chat} chat
 */
function elementOf(message, chat) {
  const state = JSON.stringify(message);
  const before = drawn.get(message.id);
  if (before?.state === state) return before.element;
  const quoted = chat.messages.find((each) => each.id === message.quotes);
  const element = drawMessage(message, quoted, () => quote(message));
  if (before) carryOver(before.element, element);
  drawn.set(message.id, { state, element });
  return element;
}

function follow() {
  if (following) log.scrollTop = log.scrollHeight;
}

/** @param {Message | null} message */
function quote(message) {
  quotedId = message?.id ?? "";
  byId("quoting").hidden = !message;
  byId("quoted").textContent = message && preview(message);
  if (message) draft.focus();
}

let lastTop = 0;
log.addEventListener("scroll", () => {
  const atEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 8;
  following = atEnd || (following && log.scrollTop >= lastTop);
  lastTop = log.scrollTop;
});
// An image makes its card taller after the card is drawn.
log.addEventListener("load", follow, true);
new ResizeObserver(follow).observe(log);
byId("unquote").addEventListener("click", () => quote(null));
byId("composer").addEventListener("submit", async (event) => {
  event.preventDefault();
  const [text, quotes] = [draft.value, quotedId];
  draft.value = "";
  quote(null);
  if (!(await say(openId, text, quotes))) draft.value ||= text;
});

watch(update);
