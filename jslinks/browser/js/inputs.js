// What the page hands to its scripts, as a digest for each place that holds a value. The host takes a
// control's result from another page only where these agree.

import { digest } from "./base.js";

const MOST_PLACES = 400;
const LONGEST_READ = 50_000;
/** A string, number or truth value, and the name before it. */
const LITERAL =
  /([A-Za-z_$][\w$]{0,40})["']?\s*[:=(][\s[]*((?:(?:"[^"\n]*"|'[^'\n]*'|-?\d[\d.]*|true|false|null)[\s,]*)+)/g;

/** @type {Map<string, string>} */
const places = new Map();

/** @param {string} place @param {string} value */
function noteInput(place, value) {
  if (places.size >= MOST_PLACES && !places.has(place)) place = "rest";
  places.set(place, digest((places.get(place) ?? "") + value));
}

/** Replies, which arrive in any order. @type {string[]} */
const dataTexts = [];

/** @param {string} text JSON that the page has fetched */
export function noteData(text) {
  dataTexts.push(text);
}

/** @param {string} code a script, or JSON */
function noteLiterals(code) {
  for (const [, name, value] of code.slice(0, LONGEST_READ).matchAll(LITERAL)) noteInput(name, value);
  if (code.length > LONGEST_READ) noteInput("length", String(code.length));
}

/** Called when the document has been parsed, before its scripts add more. @param {Document} doc */
export function noteScripts(doc) {
  for (const script of doc.scripts) {
    if (script.src) noteInput(`script ${script.src}`, "");
    else dataTexts.push(script.text);
  }
}

export function takeInputs() {
  dataTexts.splice(0).sort().forEach(noteLiterals);
  for (const field of document.querySelectorAll("meta[name],input[type=hidden]")) {
    noteInput(
      `field ${field.getAttribute("name")}`,
      field.getAttribute("content") ?? field.getAttribute("value") ?? "",
    );
  }
  const found = document.evaluate("//@*[starts-with(name(),'data-')]", document, null, 7);
  for (let index = 0; index < found.snapshotLength; index++) {
    const { name, value } = /** @type {Attr} */ (found.snapshotItem(index));
    noteInput(name, value);
  }
  return Object.fromEntries(places);
}
