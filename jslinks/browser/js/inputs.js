// What the page hands to its scripts, as a digest for each place that holds a value. The host takes a
// control's result from another page only where these agree.

import { digest } from "./base.js";

const MOST_PLACES = 600;
/** Further values under one name share a place, so that a longer list makes no new ones. */
const PLACES_A_NAME = 6;
const LONGEST_READ = 50_000;
/** A string, number or truth value, and the name before it. */
const LITERAL =
  /([A-Za-z_$][\w$]{0,40})["']?\s*[:=(][\s[]*((?:(?:"[^"\n]*"|'[^'\n]*'|-?\d[\d.]*|true|false|null)[\s,]*)+)/g;

/** @type {Map<string, string>} */
const places = new Map();

/** @type {Map<string, number>} */
const nameCounts = new Map();

/** @param {string} name @param {string} value */
function noteInput(name, value) {
  const count = Math.min((nameCounts.get(name) ?? 0) + 1, PLACES_A_NAME);
  nameCounts.set(name, count);
  const place = places.size < MOST_PLACES || places.has(`${name} ${count}`) ? `${name} ${count}` : "rest";
  places.set(place, digest((places.get(place) ?? "") + value));
}

/** @type {string[]} */
const inlineScripts = [];
/** The URL and text of each. They arrive in any order. @type {[string, string][]} */
const dataReplies = [];

/** @param {string} url @param {string} text JSON that the page has fetched */
export function noteData(url, text) {
  dataReplies.push([url, text]);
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
    else inlineScripts.push(script.text);
  }
}

/** @param {string} text enough of the page's words to tell it from others */
export function takeInputs(text) {
  const [, folder, name, query] = /^([^?]*\/)([^?]*)(.*)/s.exec(location.href) ?? [];
  for (const [place, value] of Object.entries({ folder, name, query, text })) noteInput(`page ${place}`, value);
  inlineScripts.forEach(noteLiterals);
  for (const [, text] of dataReplies.sort(([one], [other]) => (one < other ? -1 : 1))) noteLiterals(text);
  for (const field of document.querySelectorAll("meta[name],input[type=hidden]")) {
    noteInput(
      `field ${field.getAttribute("name")}`,
      field.getAttribute("content") ?? field.getAttribute("value") ?? "",
    );
  }
  for (const root of [document.documentElement, document.body]) {
    for (const { name, value } of root?.attributes ?? []) noteInput(`${root.localName} ${name}`, value);
  }
  const found = document.evaluate("//@*[starts-with(name(),'data-')]", document, null, 7);
  for (let index = 0; index < found.snapshotLength; index++) {
    const { name, value } = /** @type {Attr} */ (found.snapshotItem(index));
    if (value) noteInput(name, value);
  }
  return Object.fromEntries(places);
}

export function sectionOfPage() {
  const first = [...document.scripts].find((script) => script.src.startsWith(location.origin));
  return first?.src.replace(/[^/?]*(\?.*)?$/, "") ?? "";
}
