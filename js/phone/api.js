// The page's half of the simulator's /phone/ routes.

import { toast } from "./overlays.js";

/**
 * @typedef {Record<string, any>} Component A node of card JSON.
 *
 * @typedef {object} Message
 * @property {string} id
 * @property {number} version
 * @property {string} sender
 * @property {boolean} bot
 * @property {boolean} mine
 * @property {number} time In seconds.
 * @property {string} text For a card, its preview.
 * @property {Component | null} card
 * @property {string | null} image
 * @property {string} quotes The quoted message's id, or empty.
 * @property {boolean} recalled
 * @property {boolean} buzzed
 *
 * @typedef {{id: string, name: string, group: boolean, canType: boolean, messages: Message[]}} Chat
 */

/**
 * Reports the chats now and after every change, or null while the simulator is down.
 * @param {(chats: Chat[] | null) => void} report
 */
export async function watch(report) {
  let revision = "";
  for (;;) {
    const state = await fetch(`state?after=${revision}`)
      .then((response) => response.json())
      .catch(() => null);
    report(state?.chats ?? null);
    revision = state?.revision ?? "";
    if (!state) await new Promise((resolve) => setTimeout(resolve, 1000));
  }
}

/**
 * @param {Message} message
 * @param {Component} element
 * @param {Record<string, unknown>} entered
 */
export function tap(message, element, entered) {
  const path = pathTo(element, message.card);
  return post("tap", { message: message.id, version: message.version, path, entered });
}

/**
 * @param {string} chat
 * @param {string} text
 * @param {string} quotes
 */
export function say(chat, text, quotes) {
  return post("say", { chat, text, quotes });
}

/**
 * @param {string} action
 * @param {object} body
 * @returns {Promise<boolean>} whether the simulator was reached
 */
async function post(action, body) {
  try {
    const response = await fetch(action, { method: "POST", body: JSON.stringify(body) });
    const answer = await response.json();
    if (answer.toast) toast(answer.type, answer.toast);
    return true;
  } catch {
    toast("error", "The simulator did not answer.");
    return false;
  }
}

/**
 * @param {Component} wanted
 * @param {unknown} tree
 * @returns {(string | number)[] | undefined}
 */
function pathTo(wanted, tree) {
  if (tree === wanted) return [];
  if (typeof tree !== "object" || tree === null) return undefined;
  for (const [key, child] of Object.entries(tree)) {
    const rest = pathTo(wanted, child);
    if (rest) return [Array.isArray(tree) ? Number(key) : key, ...rest];
  }
  return undefined;
}
