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
 * @typedef {object} Field
 * @property {string} name
 * @property {string} text Its value as given.
 * @property {string[]} menu Its few values, if it does not take typed text.
 * @property {string} allowed
 * @property {boolean} editable
 * @property {boolean} optional
 */

/**
 * @typedef {object} Sheet
 * @property {string} id
 * @property {string} place The same for all questions of a series.
 * @property {{done: number, total: number} | null} series
 * @property {Field[]} fields
 * @property {{action: Reply["action"], label: string}[]} extras
 * @property {string} awaited Who must approve, if that cannot be done here.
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
 * @property {number | null} option The one that it is a preview of.
 */

/**
 * @typedef {object} Reply
 * @property {"answer" | "default" | "extend" | "stop" | "skip" | "back" | "same" | "again"} action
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
 * @property {boolean} stands Its answer holds for the rest of its run.
 * @property {Block[]} context
 * @property {string[]} facts
 * @property {string[]} opinions
 * @property {string} verdict
 * @property {number | null} reviewedAt
 * @property {{heading: string, note: string, cells: {prompt: string, title: string, why: string}[]} | null} rerun
 * @property {Sheet | null} sheet Null where there is nothing to judge.
 */

/** @typedef {{status: string, label: string, text: string, facts: string, code: string, details: Block[]}} Incident */

/**
 * @typedef {object} ReviewRun
 * @property {string} title
 * @property {string} source
 * @property {boolean} failed
 * @property {Incident[]} incidents Its endings and stalls.
 * @property {string[][]} pictures Each metric's name, and a data URI.
 * @property {{title: string, rows: string[][]}[]} listings
 * @property {string} more
 */

/** @typedef {{language: string, summary: string, items: ReviewItem[], runs: ReviewRun[], words: Record<string, string>}} Review */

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
 *   panel: import("./panel.js").Panel, curves: string[][],
 * }>} Model
 */

export {};
