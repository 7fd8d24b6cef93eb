// The shapes that the kernel sends, from _notebook/sheet.py, and that the page sends back.

/**
 * @typedef {object} Option
 * @property {string} mark
 * @property {string} label
 * @property {string | null} consequence
 * @property {string[]} badges
 * @property {boolean} recommended
 * @property {boolean} grave Irreversible, or of high risk.
 * @property {boolean} critical Takes the phrase.
 */

/**
 * @typedef {object} Sheet
 * @property {string} id
 * @property {string} language
 * @property {"choice" | "confirm" | "input"} kind
 * @property {string} tone
 * @property {string} heading
 * @property {string} source
 * @property {string} text
 * @property {string[]} badges
 * @property {Option[]} options
 * @property {boolean} multiple
 * @property {string | null} type Set where typed text is an answer.
 * @property {boolean} blocking
 * @property {boolean} secret
 * @property {string} useDefault The button for a default that is not an option.
 * @property {string[]} notes
 * @property {number} askedAt
 * @property {number | null} deadline
 * @property {string[]} plan What comes before the countdown, and after it.
 * @property {{text: string, failed: boolean}[]} whereabouts
 * @property {string} command
 * @property {string} phrase
 * @property {Record<string, string>} words
 */

/**
 * @typedef {object} Block
 * @property {"text" | "code" | "fields" | "table" | "image"} kind
 * @property {string} title
 * @property {string} text
 * @property {string[][]} rows
 * @property {string} mime
 * @property {number[]} marks
 * @property {boolean} alert
 * @property {boolean} folded
 */

/**
 * @typedef {object} Reply
 * @property {"answer" | "default" | "extend" | "stop"} action
 * @property {number[]} [picks]
 * @property {string} [text]
 * @property {string} [proof]
 */

/**
 * @typedef {object} ReviewItem
 * @property {string} id
 * @property {string} status
 * @property {string} statusLabel
 * @property {string} when
 * @property {string} text
 * @property {string} value
 * @property {string} struck The value that was overturned.
 * @property {boolean} awaits
 * @property {Block[]} context
 * @property {string[]} facts
 * @property {string[]} opinions
 * @property {string} verdict
 * @property {number | null} reviewedAt
 * @property {{heading: string, note: string, cells: {prompt: string, title: string, why: string}[]} | null} rerun
 * @property {Sheet | null} sheet Null where there is nothing to judge.
 */

/** @typedef {{language: string, summary: string, items: ReviewItem[], words: Record<string, string>}} Review */

/**
 * @typedef {{type: "ping", now: number}
 *   | {type: "ended"}
 *   | {type: "output", cell: string | null, fresh: boolean, data: Record<string, unknown>,
 *      metadata: Record<string, {id: string, open: boolean}>}
 *   | {type: "awaiting", text: string, open: string, close: string}
 *   | {type: "outcome", id: string, kind: string, message: string}} Message
 */

/**
 * @typedef {import("@anywidget/types").AnyModel<{
 *   sheet: Sheet, context: Block[], receipt: string, review: Review | undefined,
 *   sheets: Record<string, Sheet> | undefined, contexts: Record<string, Block[]>, count: number,
 * }>} Model
 */

export {};
