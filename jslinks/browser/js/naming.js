// Names controls: for a person (label, selector), and for the search, the same on every load and page.

import { absolute, digest, fits, textOf } from "./base.js";
import { FIELDS } from "./candidates.js";

/** @import { Action } from "./actions.js" */

const STATE_WORDS =
  /active|selected|open|current|focus|hover|expand|collaps|checked|disabled|visible|show|hid|odd|even|first|last|enter|leave|ng-|\d/i;
const GENERATED_ID =
  /[:«_]r|^[^a-z]|[^\w-]|^(ember|mat-|cdk-|mui-|radix-|rc[-_]|headlessui-|el-id|react-|v-\d|ui-id|ext-|yui)/i;

/** @param {any} element */
export function labelOf(element) {
  const written = element.localName === "input" && /^(button|submit)$/.test(element.type) ? element.value : "";
  const isField = fits(element, FIELDS);
  return String(
    written ||
      (isField ? textOf(element.labels?.[0] ?? document.createComment("")) : textOf(element)) ||
      element.getAttribute("aria-label") ||
      element.getAttribute("title") ||
      element.getAttribute("placeholder") ||
      element.querySelector("[alt]")?.getAttribute("alt") ||
      "",
  ).slice(0, 80);
}

/** Whether an author chose it, and not a library that counts its widgets. @param {string} id */
export function isWrittenId(id) {
  return id !== "" && !GENERATED_ID.test(id);
}

/** @param {Element} element */
export function stableId(element) {
  const id = element.getAttribute("id") ?? "";
  return isWrittenId(id) && !/\d{3}/.test(id) ? id : "";
}

/** What controls that come from the same code have in common. @param {Element} element */
export function buildOf(element) {
  const classes = [...element.classList].filter((name) => !STATE_WORDS.test(name));
  return `${element.parentElement?.localName}>${element.localName}.${classes.join(".")}[${element.getAttribute("role") ?? element.getAttribute("type")}]`;
}

/** The same for a plain link, wherever it stands. A script picks out its own by their data. @param {Element} element */
export function linkBuildOf(element) {
  return element.localName + element.getAttributeNames().filter((name) => name.startsWith("data-"));
}

/** What tells a control from the others of its build: its label and its own data. @param {Element} element @param {string} label */
function particularsOf(element, label) {
  let particulars = label + stableId(element);
  if (element.localName === "form")
    return stableId(element) + absolute(element.getAttribute("action") ?? "", element.baseURI);
  for (const name of element.getAttributeNames()) {
    if (
      /^(name|value|href|on.*|data-(?!state|active|focus|hover|highlight|selected|v-|.*-id$).*)$/.test(name) &&
      !fits(element, "input:not([type=radio],[type=checkbox])")
    ) {
      particulars += element.getAttribute(name);
    }
  }
  return particulars;
}

/** The words and link of the row that a control stands in. @param {Element} element @param {string} label */
function rowOf(element, label) {
  let row = label.length > 24 ? null : element.parentElement;
  for (let level = 0; row && level < 3 && row.childElementCount <= 12 && row !== element.ownerDocument.body; level++) {
    const text = textOf(row, 60);
    const link = /** @type {HTMLAnchorElement | null} */ (
      text.length > label.length ? row.querySelector("a[href]:not([href^='javascript:'],[href^='#'])") : null
    );
    if (text.length > label.length) return `${text}\n${link?.href}`;
    row = row.parentElement;
  }
  return "";
}

/** A row stays itself when its arrow turns, or its branch unfolds. @param {string[]} rows as `rowOf` gives them */
export function isSameRow(...rows) {
  const [one, other] = rows.map(
    (row) =>
      `${
        row
          .split("\n")[0]
          .match(/[\p{L}\d]+/gu)
          ?.join(" ") ?? ""
      } `,
  );
  return one.startsWith(other) || other.startsWith(one);
}

/**
 * Whether all that changed about a control is a counter in or beside it. In a list, numbers tell the rows apart.
 * @param {Element} element @param {string} before @param {string} now
 */
export function onlyCountsOn(element, before, now) {
  if (before.replace(/\d+/g, "") !== now.replace(/\d+/g, "")) return false;
  const label = labelOf(element).replace(/\d+/g, "");
  const alike = element.ownerDocument.getElementsByTagName(element.localName);
  const build = buildOf(element);
  return (
    alike.length < 500 &&
    ![...alike].some(
      (other) => other !== element && buildOf(other) === build && labelOf(other).replace(/\d+/g, "") === label,
    )
  );
}

/** Writes CSS selectors for one state of the page, counting the children of each parent once. */
export class Selectors {
  /** @type {Map<Element, string>} */
  written = new Map();
  /** @type {Map<Element, number>} */
  positions = new Map();

  /** @param {Set<ParentNode>} added what the latest gesture put into the page */
  constructor(added) {
    this.added = added;
  }

  /** `>>` enters a shadow root and `>>>` a frame. @param {Element} element @returns {string} */
  of(element) {
    let selector = this.written.get(element);
    if (selector !== undefined) return selector;
    const root = /** @type {any} */ (element.getRootNode());
    const id = stableId(element);
    const isTop = (id && root.getElementById?.(id) === element) || fits(element, "html,body");
    if (element.parentElement && !isTop) {
      selector = `${this.of(element.parentElement)} > ${this.position(element)}`;
    } else {
      const host = root.nodeType === 11 ? root.host : root === document ? null : root.defaultView?.frameElement;
      const entry = host ? this.of(host) + (root.nodeType === 11 ? " >> " : " >>> ") : "";
      selector = entry + (isTop ? (fits(element, "html,body") ? element.localName : "#" + id) : this.position(element));
    }
    this.written.set(element, selector);
    return selector;
  }

  /** @param {Element} element */
  position(element) {
    const name = CSS.escape(element.localName);
    const parent = /** @type {ParentNode} */ (element.parentNode);
    if (!element.previousElementSibling && !element.nextElementSibling) return name + ":first-child";
    if (!this.positions.has(element)) {
      let count = 0;
      for (let child = parent.firstElementChild; child; child = child.nextElementSibling)
        this.positions.set(child, ++count);
    }
    const position = this.positions.get(element) ?? 0;
    // Earlier gestures may have left things before a new element, which a fresh load will not have.
    if (!this.added.has(element)) return `${name}:nth-child(${position})`;
    return `${name}:nth-last-child(${(this.positions.get(/** @type {Element} */ (parent.lastElementChild)) ?? 0) - position + 1})`;
  }
}

export const WORDS = /[\p{L}\d]/u;

/** @param {Element} element */
export function nameOf(element) {
  const label = labelOf(element);
  return {
    label,
    particulars: particularsOf(element, label),
    row: element.localName === "form" ? "" : rowOf(element, label),
  };
}

/** @param {Action} action */
export function gestureOf(action) {
  return action.do + (action.value ?? "");
}

/** @type {Map<string, string>} */
const codeDigests = new Map();

/** The same for controls that come from the same code. @param {string} build @param {Action} action */
export function groupOf(build, action) {
  const { source, minor } = action;
  if (!codeDigests.has(source)) codeDigests.set(source, digest(source.replace(/\d+|(["'`]).*?\1/g, "")));
  const isSideDoor = minor && action.do !== "hover";
  return digest(
    (isSideDoor ? "" : build) +
      (/^(select|type)$/.test(action.do) ? action.do : gestureOf(action)) +
      codeDigests.get(source),
  );
}

/** @type {WeakMap<Node, number>} */
const nodeNumbers = new WeakMap();
let lastNodeNumber = 0;

/** Names a node for as long as the page stays loaded. @param {Node} node */
export function numberOf(node) {
  if (!nodeNumbers.has(node)) nodeNumbers.set(node, ++lastNodeNumber);
  return nodeNumbers.get(node) ?? 0;
}
