// Saves the list that is shown as a spreadsheet.

import { linkOn } from "./crawl.js";
import { element } from "./dom.js";
import { destination, labelOf, stepsText } from "./rows.js";

/** @typedef {import("./crawl.js").Target} Target */

/** @type {Record<string, (target: Target) => unknown>} */
const COLUMNS = {
  url: ({ url }) => url,
  method: ({ method }) => method,
  operation: ({ operation }) => operation,
  kind: ({ kind }) => kind,
  text: labelOf,
  title: ({ page }) => page?.title,
  status: ({ status }) => status,
  problem: ({ problem, page }) => problem || page?.shortfalls.join(". "),
  final_url: destination,
  source: ({ source }) => source?.url,
  steps: ({ link }) => stepsText(link?.steps ?? []),
  reason: ({ reason }) => reason,
};
const LONGEST_CELL = 32_767;
// Where the list separator is a semicolon, a spreadsheet starts a new cell after each one.
const FORMULA = /(^|;)(?=[\s"]*[=+\-@\uff1d\uff0b\uff0d\uff20])/g;

/**
 * @param {import("./views.js").View} view
 * @param {Target[]} targets
 */
export function download(view, targets) {
  const rows = view.lists === "faults" ? targets.flatMap(onEachPage) : targets;
  const columns = Object.values(COLUMNS);
  const lines = rows.map((target) => `${columns.map((read) => cell(read(target))).join(",")}\r\n`);
  // Without the byte-order mark, Excel does not read UTF-8.
  const file = new Blob([`\ufeff${Object.keys(COLUMNS).join(",")}\r\n`, ...lines], { type: "text/csv" });
  Object.assign(element("a"), { href: URL.createObjectURL(file), download: `${view.id}.csv` }).click();
}

/** @param {Target} target */
function onEachPage(target) {
  const rows = target.sources.map((source) => ({ ...target, source, link: linkOn(target, source) }));
  return rows.length ? rows : [target];
}

/**
 * Text that a spreadsheet shows on one line, and does not run.
 * @param {unknown} value
 */
function cell(value) {
  const text = String(value ?? "").replace(/[\p{Cc}\u2028\u2029]+/gu, " ");
  return `"${text.replace(FORMULA, "$1'").slice(0, LONGEST_CELL).replaceAll('"', '""')}"`;
}
