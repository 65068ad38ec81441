// Keeps the page's controls by key, and tells the host of each as it comes within reach.

import { digest, fits, isAttached, isElement, nearest, parentOf, settings } from "./base.js";
import { actionsFor, pageActions } from "./actions.js";
import { Search } from "./candidates.js";
import { changes, roots } from "./capture.js";
import { listening } from "./listeners.js";
import {
  Selectors,
  WORDS,
  buildOf,
  gestureOf,
  groupOf,
  isSameRow,
  linkBuildOf,
  nameOf,
  onlyCountsOn,
  stableId,
} from "./naming.js";
import { state } from "./state.js";
import { Visibility } from "./styles.js";
import { closes, describe, handleOf, linkOf } from "./traits.js";

/** @import { Action } from "./actions.js" */
/** @import { Description } from "./bridge.js" */

/**
 * One gesture on one element.
 * @typedef {object} Control
 * @property {string} key its signature, and its row and place among look-alikes. The way to it plays no part
 * @property {string} signature its group and its own label and data
 * @property {string} row
 * @property {string} meaning when this changes, the same element stands for something else
 * @property {string} group shared by controls that come from the same code
 * @property {Element} element
 * @property {Action} action
 * @property {string} label
 * @property {boolean} doubtful
 * @property {boolean} [overlooked] it was there before, and a handler has only now named its like
 * @property {number} by the move that drew or showed it; 0 for the load
 * @property {number} uses how often it has been worked, as far as the page can remember
 */

/** How many are described of a group of plain links or side doors, and of one of doubtful elements. */
const MINOR_SAMPLE = 3;
const DOUBTFUL_SAMPLE = 40;

/** A toggle changes its looks when it is worked, and is the same control still. @type {WeakSet<Element>} */
export const worked = new WeakSet();

export const board = {
  /** @type {Map<string, Control>} */ byKey: new Map(),
  /** @type {Map<string, Set<Control>>} */ bySignature: new Map(),
  /** @type {WeakMap<Element, Map<string, Control>>} by gesture */ byElement: new WeakMap(),
  /** @type {Map<Control, boolean>} those that have been hidden or disabled, and whether they are now */
  fickle: new Map(),
  /** @type {Set<string>} signatures that several controls have had at once */ rowed: new Set(),
  /** @type {Set<string>} groups of minor controls that are described in full */ proven: new Set(),
  /** The latest move drew many known controls anew. */ flood: false,
  /** @type {Set<string>} keys that the host has a description of */ described: new Set(),
};

/** One pass over the page for controls that are new. */
class Survey {
  /** @type {Control[]} */ fresh = [];
  /** @type {Map<string, number>} */ groupSizes = new Map();
  /** @type {Map<string, number>} */ signatureCounts = new Map();
  /** For each name, how many of its keys are known to be taken. @type {Map<string, number>} */
  taken = new Map();
  /** Where a known control may have become another; null for anywhere. @type {Set<ParentNode> | null} */
  changed = null;

  /** @param {Control | null} cause the control just worked */
  constructor(cause) {
    this.cause = cause;
  }

  /** @param {Element} element @param {Action[]} actions @param {boolean} doubtful */
  consider(element, actions, doubtful) {
    if (!actions.length || (settings.avoid && isAvoided(element))) return;
    const isPage = fits(element, "html,body");
    // The classes of a body name its page, and say nothing of what its keys do.
    const isLink = linkOf(element) !== null;
    const build = isPage ? element.localName : isLink ? linkBuildOf(element) : buildOf(element) + closes(element);
    const known = board.byElement.get(element) ?? new Map();
    /** @type {{label: string, particulars: string, row: string} | undefined} */
    let name;
    for (const action of actions) {
      const gesture = gestureOf(action);
      const group = groupOf(build, action);
      const sample = action.minor || (isLink && action.do !== "hover") ? MINOR_SAMPLE : doubtful ? DOUBTFUL_SAMPLE : 0;
      if (sample && this.passesOver(group, sample)) continue;
      name ??= isPage ? { label: "", particulars: "", row: "" } : nameOf(element);
      const { label, particulars, row } =
        action.do === "scroll" ? { label: "", particulars: stableId(element), row: "" } : name;
      const meaning = isPage || action.do === "scroll" ? action.source : particulars + row;
      const before = known.get(gesture);
      if (before && this.changed && !isPage && !hasAncestorIn(element, this.changed)) continue;
      if (before && this.isStill(before, { label, meaning, row })) continue;
      const signature = digest(group + gesture + particulars + action.source);
      this.signatureCounts.set(signature, (this.signatureCounts.get(signature) ?? 0) + 1);
      const control = { key: "", signature, row, meaning, group, element, action, label, doubtful, by: 0, uses: 0 };
      board.byElement.set(element, known.set(gesture, control));
      this.fresh.push(control);
    }
  }

  /** @param {string} group @param {number} sample */
  passesOver(group, sample) {
    if (board.proven.has(group)) return false;
    const size = (this.groupSizes.get(group) ?? 0) + 1;
    this.groupSizes.set(group, size);
    return size > sample;
  }

  /**
   * Whether an element is the control that it was. A list may use the same elements for other rows.
   * @param {Control} before @param {{label: string, meaning: string, row: string}} now
   */
  isStill({ element, ...before }, { label, meaning, row }) {
    if (before.meaning === meaning) return true;
    const isAlike = label.startsWith(before.label || "\n") || !WORDS.test(label);
    const mayHaveFlipped = element === this.cause?.element || (isAlike && isSameRow(before.row, row));
    return (worked.has(element) && mayHaveFlipped) || onlyCountsOn(element, before.meaning, meaning);
  }

  /** Gives a control its key. @param {Control} control @returns {Control | undefined} the last that had the key */
  place(control) {
    const { signature, row } = control;
    const alike = board.bySignature.get(signature) ?? new Set();
    // Only a control that has equals needs its row to be told apart; the row of any other is just its page.
    const hasEquals = () => (this.signatureCounts.get(signature) ?? 0) > 1 || [...alike].some(isCurrent);
    if (row && !board.rowed.has(signature) && hasEquals()) board.rowed.add(signature);
    const name = row && board.rowed.has(signature) ? digest(signature + row) : signature;
    let number = this.taken.get(name) ?? 0;
    let holder;
    do {
      control.key = number++ ? `${name}#${number}` : name;
      holder = board.byKey.get(control.key);
    } while (holder && isCurrent(holder));
    this.taken.set(name, number);
    if (holder) alike.delete(holder);
    board.byKey.set(control.key, control);
    board.bySignature.set(signature, alike.add(control));
    return holder;
  }
}

/** @param {Control} control */
export function isCurrent(control) {
  const { element, action } = control;
  return isAttached(element) && board.byElement.get(element)?.get(gestureOf(action)) === control;
}

/** @param {Element | null} element */
export function isAvoided(element) {
  for (; element; element = parentOf(element)) if (fits(element, settings.avoid)) return true;
  return false;
}

/** The parts of the page where the latest changes may have put controls. */
function changedParts() {
  /** @type {Set<ParentNode>} */
  const parts = new Set(
    [...changes.added]
      .filter((node) => node.isConnected)
      .map((node) => (isElement(node) && nearest(node, "select")) || node),
  );
  for (const element of changes.reworded) {
    let row = element;
    for (let level = 0; level < 3 && row.parentElement && row.parentElement.childElementCount <= 12; level++)
      row = row.parentElement;
    if (row.isConnected) parts.add(row.getElementsByTagName("*")[200] ? element : row);
  }
  for (const element of listening.fresh) if (element.isConnected) parts.add(element);
  for (const root of parts.size ? roots : []) {
    const host = /** @type {ShadowRoot} */ (root).host;
    if (root.nodeType === 11 && host.isConnected && hasAncestorIn(host, parts)) parts.add(root);
  }
  return [...parts].filter(
    (part) => !isElement(part) || !hasAncestorIn(part.parentElement, parts, (element) => element.parentElement),
  );
}

/** @param {Element | null} element @param {Set<unknown>} set */
function hasAncestorIn(element, set, above = parentOf) {
  for (; element; element = above(element)) if (set.has(element)) return true;
  return false;
}

/** @param {Control | null} cause @param {boolean} everywhere */
function surveyPage(cause, everywhere) {
  const survey = new Survey(cause);
  const search = new Search();
  // A search for a handler's targets covers parts that this move has not changed, though an earlier one may have.
  if (state.searchAgain && !everywhere) survey.changed = new Set(changedParts());
  const parts = everywhere || state.searchAgain ? [...roots].filter((root) => root.isConnected) : changedParts();
  for (const part of parts) search.cover(part);
  for (const [element, candidate] of search.found) {
    if (!search.isPartOfControl(element)) survey.consider(element, actionsFor(element, candidate), candidate.doubtful);
  }
  for (const [element, action] of parts.length ? pageActions() : [])
    survey.consider(element, [action], cause !== null && action.do !== "scroll");
  return survey;
}

/** The controls that were out of reach and no longer are. @param {Control | null} cause @param {boolean} everywhere @param {Visibility} visibility */
function uncovered(cause, everywhere, visibility) {
  const stirred = new Set([...changes.restyled].map((element) => parentOf(element) ?? element));
  everywhere ||= state.modal !== visibility.modal || Boolean(cause && fits(cause.element, SHOWS_BY_ITSELF));
  state.modal = visibility.modal;
  const shown = [];
  for (const [control, wasHidden] of stirred.size || everywhere ? board.fickle : []) {
    if (!isCurrent(control)) board.fickle.delete(control);
    else if (everywhere || hasAncestorIn(control.element, stirred)) {
      const isHidden = !handleOf(control, visibility);
      board.fickle.set(control, isHidden);
      if (wasHidden && !isHidden) shown.push(control);
    }
  }
  return shown;
}

/** These show things through style sheets or the browser, with no change to the DOM. */
const SHOWS_BY_ITSELF = "input,[popovertarget],[commandfor]";
/** The host works a control again that was drawn anew, unless this many more were. */
const MOST_REDRAWN = 8;

/**
 * Takes in the controls that have come to light, and the new ones that are hidden.
 * @param {Control | null} cause the control just worked
 * @param {{move?: number, everywhere?: boolean, silent?: boolean}} options without a `move`, a control that is
 *   drawn anew is what it was; `silent` describes none
 * @returns {(Description | string)[]} only the key, for one of many that the host knows
 */
export function newControls(cause, { move, everywhere = false, silent = false } = {}) {
  const survey = surveyPage(cause, everywhere);
  const visibility = new Visibility();
  const shown = uncovered(cause, everywhere || state.searchAgain, visibility);
  for (const control of shown) if (control.key !== cause?.key) control.by = move ?? control.by;
  for (const control of survey.fresh) {
    const former = survey.place(control);
    const isSame = former && (move === undefined || former.key === cause?.key);
    control.overlooked = state.searchAgain && !former && !hasAncestorIn(control.element, changes.added);
    control.by = isSame ? former.by : control.overlooked ? (cause?.by ?? 0) : (move ?? 0);
    // A route that is opened again starts afresh, with its pagers on their first page.
    if (former && move !== undefined && (isSame || !state.reopened)) control.uses = former.uses;
    if (!handleOf(control, visibility)) board.fickle.set(control, true);
    if (!board.fickle.has(control) || !fits(control.element, ":disabled")) shown.push(control);
  }
  const selectors = new Selectors(cause ? changes.added : new Set());
  /** @param {Control} control */
  const isKnown = ({ key }) => board.described.has(key);
  const redrawn = shown.filter((control) => isKnown(control) && !control.action.minor && !control.doubtful);
  board.flood = redrawn.length > MOST_REDRAWN;
  const descriptions = (silent ? [] : shown).map((control) => {
    const handle = handleOf(control, visibility);
    if (isKnown(control) && (board.flood || !handle)) return control.key;
    if (handle) board.described.add(control.key);
    return describe(control, handle, selectors);
  });
  for (const set of [changes.added, changes.reworded, changes.restyled, listening.fresh]) set.clear();
  state.searchAgain = false;
  return descriptions;
}
