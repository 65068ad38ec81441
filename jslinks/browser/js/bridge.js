// The messages between the agent and its host. jslinks/explore/tab.py explains each field.

/**
 * A control on the way to another, or at its end.
 * @typedef {object} Target
 * @property {number} move the host's number for the move that works it
 * @property {string} key
 * @property {string} signature
 * @property {number | null} by the move that must have drawn it, where controls with this key differ by that
 * @property {number} repeat how often in a row it has been worked before
 */

/**
 * @typedef {object} Order
 * @property {Target[]} way its last control is the one to work
 * @property {boolean} direct none of the others is worked again for it
 * @property {boolean} forced work it even though it is hidden
 * @property {boolean} acts the host lets no request out
 * @property {boolean} narrow
 * @property {boolean} familiar its like has been worked before, and needs no layout of ours
 * @property {boolean} pause end the batch if the control could be worked again
 */

/**
 * @typedef {[key: string, signature: string, group: string, gesture: string, value: string, on: string, text: string,
 *   traits: string[], bar: string, row: string, cues: object]} Description
 */

/** @typedef {[gesture: string, value: string, on: string, text: string]} Step */

export {};
