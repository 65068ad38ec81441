// A sample of the page's words, by which the host tells pages apart.

import { isShownText } from "./base.js";

const START_LENGTH = 8000;
const PART_LENGTH = 2000;

/**
 * The first or last words within a node. None is cut in two: the host would take the piece for a new word.
 * @param {Node} root @param {number} length
 */
function wordsOf(root, length, { fromEnd = false } = {}) {
  const walker = document.createTreeWalker(root, 4);
  const next = () => (fromEnd ? walker.previousNode() : walker.nextNode());
  /** @type {string[]} */
  const pieces = [];
  for (let node = fromEnd ? walker.lastChild() : next(); node && length > 0; node = next()) {
    const text = node.nodeValue?.trim();
    if (!text || !isShownText(node)) continue;
    const words = (fromEnd ? text.slice(-length) : text.slice(0, length)).split(/\s+/);
    const isCut = text.length > length && (words.length > 1 || pieces.length > 0);
    if (isCut) words.splice(fromEnd ? 0 : -1, 1);
    pieces.push(words.join(" "));
    length -= text.length + 1;
  }
  return { text: (fromEnd ? pieces.reverse() : pieces).join(" ").trim(), isWhole: length > 0 };
}

/** Its start, its main part and its end, behind however long a menu. */
export function pageText() {
  const body = document.body ?? document;
  const start = wordsOf(body, START_LENGTH);
  if (start.isWhole) return start.text;
  const main = document.querySelector("main,[role=main],article");
  const parts = [start, main && wordsOf(main, PART_LENGTH), wordsOf(body, PART_LENGTH, { fromEnd: true })];
  return parts.map((part) => part?.text ?? "").join(" ");
}
