// What a person can see and reach, told from styles alone, so that it needs no layout.

import { fits, native, nearest, parentOf } from "./base.js";
import { roots } from "./capture.js";

/** @type {{pointer: string, shownByHover: string, hovers: string[], unreadable: boolean} | null} */
let styleClues = null;

/** Reads from the page's style sheets what looks clickable and what a hover shows. */
function readStyleClues() {
  if (styleClues) return styleClues;
  /** @type {string[]} */
  const pointers = [];
  const clues = { pointer: "", shownByHover: "", hovers: /** @type {string[]} */ ([]), unreadable: false };
  /** @param {any} parent a style sheet, or a rule that holds others */
  const read = (parent) => {
    for (const rule of parent.cssRules) {
      const { style, selectorText } = rule;
      if (rule.styleSheet) read(rule.styleSheet);
      else if (!selectorText && rule.cssRules) read(rule);
      if (!selectorText || !style) continue;
      if (style.cursor === "pointer") pointers.push(selectorText);
      const shows =
        /:hover|:focus-within/.test(selectorText) &&
        (style.display || style.visibility || style.maxHeight || style.height);
      if (shows) clues.hovers.push(...selectorText.split(/,(?![^(]*\))/));
    }
  };
  for (const root of roots) {
    for (const sheet of [...root.styleSheets, ...root.adoptedStyleSheets]) {
      try {
        read(sheet);
      } catch {
        clues.unreadable = true; // it is from another origin
      }
    }
  }
  clues.pointer = pointers.length
    ? `:is(${pointers.join().replaceAll(":hover", "")}):not(a[href],label,input,select)`
    : "";
  clues.shownByHover = clues.hovers.length ? `:is(${clues.hovers.join().replaceAll(":hover", "")})` : "";
  return (styleClues = clues);
}

export function pointerSelector() {
  return readStyleClues().pointer;
}

/** Whether the element hides everything within it. @param {Element} element */
function hidesContent(element) {
  if (element === document.documentElement) return false;
  const parent = element.parentElement;
  if (parent?.localName === "details" && !parent.hasAttribute("open") && element.localName !== "summary") return true;
  const style = native.getComputedStyle(element);
  if (style.display === "none" || element.hasAttribute("inert")) return true;
  return (
    style.overflowY !== "visible" &&
    (style.maxHeight === "0px" || /** @type {HTMLElement} */ (element).style?.height === "0px")
  );
}

/** Answers for one state of the page, and asks about each ancestor once. */
export class Visibility {
  /** @type {Map<Element, boolean>} */
  open = new Map();
  modal = [...document.getElementsByTagName("dialog")].findLast((dialog) => fits(dialog, ":modal"));

  /** @param {Element | null} element @returns {boolean} */
  isOpen(element) {
    if (!element) return true;
    let open = this.open.get(element);
    if (open === undefined) {
      open = this.isOpen(element.assignedSlot ?? parentOf(element)) && !hidesContent(element);
      this.open.set(element, open);
    }
    return open;
  }

  /** @param {Element} element */
  reaches(element) {
    if (element.localName === "area") return true;
    if (this.modal && element.getRootNode() === document && !this.modal.contains(element)) return false;
    return this.isOpen(element) && native.getComputedStyle(element).visibility === "visible";
  }
}

/** @param {Element} element a hidden one */
export function showsOnHover(element) {
  const { shownByHover } = readStyleClues();
  return shownByHover !== "" && nearest(element, shownByHover) !== null && hoversThatShow(element) !== null;
}

/**
 * What to hover, outermost first, for style sheets to show a hidden element.
 * @param {Element} element @returns {Element[] | null} null if no hover shows it
 */
export function hoversThatShow(element) {
  const { hovers, unreadable } = readStyleClues();
  /** @type {Element[]} */
  const targets = [];
  for (let box = element, parent = parentOf(box); parent; box = parent, parent = parentOf(box)) {
    const turnsInvisible =
      native.getComputedStyle(box).visibility !== "visible" && native.getComputedStyle(parent).visibility === "visible";
    if (!hidesContent(box) && !turnsInvisible) continue;
    const rule = hovers.find(
      (selector) => selector.includes(":hover") && fits(box, `:is(${selector.replaceAll(":hover", "")})`),
    );
    if (!rule && !(unreadable && parent.localName === "li")) return null;
    const subject = rule ? `:is(${rule.slice(0, rule.lastIndexOf(":hover")).replaceAll(":hover", "") || "*"})` : "li";
    const sibling = /:hover\s*[+~]/.test(rule ?? "")
      ? [...parent.children].find((child) => fits(child, subject))
      : null;
    targets.unshift(sibling ?? nearest(parent, subject) ?? parent);
  }
  return targets;
}
