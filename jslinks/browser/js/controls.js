// Keeps the page's controls by key, and tells the host of each as it becomes reachable.

import { digest, fits, isAttached, isElement, nearest, parentOf, settings } from "./base.js";
import { actionsFor, pageActions } from "./actions.js";
import { Search } from "./candidates.js";
import { changes, roots } from "./capture.js";
import { listening } from "./listeners.js";
import { Selectors, WORDS, buildOf, gestureOf, groupOf, isSameRow, nameOf, onlyCountsOn, stableId } from "./naming.js";
import { state } from "./state.js";
import { Visibility } from "./styles.js";
import { closes, describe, handleOf, linkOf } from "./traits.js";

/** @import { Action } from "./actions.js" */
/** @import { Handlers } from "./listeners.js" */

/**
 * One gesture on one element.
 * @typedef {object} Control
 * @property {string} key its `look`, and which of the look-alikes it is
 * @property {string} look
 * @property {string} row
 * @property {string} meaning when this changes, the same element stands for something else
 * @property {string} group shared by controls that come from the same code
 * @property {Element} element
 * @property {Action} action
 * @property {string} label
 * @property {boolean} doubtful
 * @property {boolean} delegated only an ancestor listens, perhaps not for this element
 * @property {string} revealer the move that brought it
 * @property {number} uses how often it has been worked, as far as the page can remember
 * @property {boolean} echo it was drawn anew in the place of a look-alike
 */

/** A gesture that redraws this few controls may have moved on to a new state that looks the same. */
const MOST_ECHOES = 8;
/** How many are described of a group that other pages have found barren. */
const BARREN_SAMPLE = 10;

/** A toggle changes its looks when it is worked, and is the same control still. @type {WeakSet<Element>} */
export const worked = new WeakSet();

export const board = {
  /** @type {Map<string, Control>} */ byKey: new Map(),
  /** @type {Map<string, Control[]>} */ byLook: new Map(),
  /** @type {WeakMap<Element, Map<string, Control>>} by gesture */ byElement: new WeakMap(),
  /** @type {Set<Control>} hidden or disabled so far */ dormant: new Set(),
  /** @type {Set<string>} looks that several controls have had at once */ rowed: new Set(),
  /** @type {Set<string>} */ barren: new Set(),
  /** Controls of barren groups that were only counted. */ passedOver: 0,
};

/** One look at the page for controls that are new. */
class Survey {
  /** @type {Control[]} */ fresh = [];
  /** Those that stand where a vanished look-alike stood. @type {[Control, Control][]} */ redrawn = [];
  /** @type {Map<string, number>} */ groupSizes = new Map();
  /** @type {Map<string, number>} */ lookCounts = new Map();
  /** For each look, how far its keys and its list have been searched. @type {Map<string, {taken: number, vanished: number}>} */
  cursors = new Map();

  /** @param {Control | null} cause */
  constructor(cause) {
    this.cause = cause;
  }

  /** @param {Element} element @param {Action[]} actions @param {{doubtful: boolean, own?: Handlers}} candidate */
  consider(element, actions, { doubtful, own }) {
    if (!actions.length || (settings.avoid && isAvoided(element))) return;
    const isPage = fits(element, "html,body");
    // The classes of a body name its page, and say nothing of what its keys do.
    const build = isPage || linkOf(element) ? element.localName : buildOf(element) + closes(element);
    const known = board.byElement.get(element) ?? new Map();
    /** @type {{label: string, particulars: string, row: string} | undefined} */
    let name;
    for (const action of actions) {
      const gesture = gestureOf(action);
      const group = groupOf(build, action);
      if (this.passesOver(group)) {
        board.passedOver += Number(!known.has(gesture));
        continue;
      }
      name ??= isPage ? { label: "", particulars: "", row: "" } : nameOf(element);
      const { label, particulars, row } =
        action.do === "scroll" ? { label: "", particulars: stableId(element), row: "" } : name;
      const look = digest(group + gesture + particulars + action.source);
      const meaning = isPage || action.do === "scroll" ? action.source : particulars + row;
      const before = known.get(gesture);
      if (before && this.isStill(before, { label, meaning, row })) continue;
      if (before) board.dormant.delete(before);
      this.lookCounts.set(look, (this.lookCounts.get(look) ?? 0) + 1);
      const revealer = this.cause ? `${this.cause.key}*${state.repeat}` : "";
      const delegated = own?.size === 0;
      const control = {
        key: "",
        look,
        row,
        meaning,
        group,
        element,
        action,
        label,
        doubtful,
        delegated,
        revealer,
        echo: false,
        uses: 0,
      };
      board.byElement.set(element, known.set(gesture, control));
      this.fresh.push(control);
    }
  }

  /** @param {string} group */
  passesOver(group) {
    const size = (this.groupSizes.get(group) ?? 0) + 1;
    this.groupSizes.set(group, size);
    return size > BARREN_SAMPLE && board.barren.has(group);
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

  /** Look-alikes are told apart by what revealed them, which does not depend on what else was done. @param {Control} control */
  place(control) {
    // Only a control that has equals needs its row to be told apart; the row of any other is just its page.
    const hasEquals =
      board.rowed.has(control.look) ||
      (this.lookCounts.get(control.look) ?? 0) > 1 ||
      board.byLook.get(control.look)?.some(isCurrent);
    if (control.row && hasEquals) {
      board.rowed.add(control.look);
      control.look = digest(control.look + control.row);
    }
    const cursor = this.cursors.get(control.look) ?? { taken: 0, vanished: 0 };
    this.cursors.set(control.look, cursor);
    const family = control.revealer ? `${control.look}@${digest(control.revealer)}` : control.look;
    do control.key = family + (cursor.taken++ ? `#${cursor.taken}` : "");
    while (board.byKey.has(control.key) && isCurrent(/** @type {Control} */ (board.byKey.get(control.key))));

    const alike = board.byLook.get(control.look) ?? [];
    board.byLook.set(control.look, alike);
    while (cursor.vanished < alike.length && isCurrent(alike[cursor.vanished])) cursor.vanished++;
    if (cursor.vanished < alike.length) this.redrawn.push([control, alike[cursor.vanished]]);
    alike[cursor.vanished++] = control;
  }

  /** @param {boolean} echoes whether a redrawn control may count as a new one */
  finish(echoes) {
    for (const control of this.fresh) this.place(control);
    /** @param {Control} control */
    const isMain = ({ action, doubtful }) => !action.minor && !doubtful && action.do !== "scroll";
    const few = this.cause !== null && this.redrawn.filter(([control]) => isMain(control)).length <= MOST_ECHOES;
    for (const [control, old] of this.redrawn) {
      control.echo = echoes && few && isMain(control) && old.revealer !== control.revealer;
      if (!control.echo && board.byKey.get(old.key) === old)
        Object.assign(control, { key: old.key, revealer: old.revealer, uses: echoes ? old.uses : 0 });
    }
    for (const control of this.fresh) board.byKey.set(control.key, control);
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
    if (row.isConnected) parts.add(row.getElementsByTagName("*").length < 200 ? row : element);
  }
  for (const element of listening.fresh) if (element.isConnected) parts.add(element);
  for (const root of roots) {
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

/**
 * Describes the controls that have become reachable, and new ones that are hidden.
 * @param {Control | null} cause the control just worked
 */
export function newControls(cause, { everywhere = false, echoes = true } = {}) {
  everywhere ||= state.searchAgain;
  const survey = new Survey(cause);
  const search = new Search();
  const parts = everywhere ? [...roots].filter((root) => root.isConnected) : changedParts();
  for (const part of parts) search.cover(part);
  for (const [element, candidate] of search.found)
    if (!search.isPartOfControl(element)) survey.consider(element, actionsFor(element, candidate), candidate);
  if (parts.length)
    for (const [element, action] of pageActions())
      survey.consider(element, [action], { doubtful: cause !== null && action.do !== "scroll" });
  survey.finish(echoes);

  const stirred = new Set([...changes.restyled].map((element) => parentOf(element) ?? element));
  if (cause && fits(cause.element, "input,[popovertarget],[commandfor]")) stirred.add(document.documentElement);
  const visibility = new Visibility();
  const selectors = new Selectors(cause ? changes.added : new Set());
  const described = [];
  for (const control of stirred.size || everywhere || changes.removals ? board.dormant : []) {
    if (!isAttached(control.element)) board.dormant.delete(control);
    else if (everywhere || changes.removals || hasAncestorIn(control.element, stirred)) {
      const handle = handleOf(control, visibility);
      if (handle && board.dormant.delete(control)) described.push(describe(control, handle, selectors));
    }
  }
  for (const control of survey.fresh) {
    const handle = handleOf(control, visibility);
    if (!handle) board.dormant.add(control);
    if (handle || !fits(control.element, ":disabled")) described.push(describe(control, handle, selectors));
  }
  for (const set of [changes.added, changes.reworded, changes.restyled, listening.fresh]) set.clear();
  changes.removals = 0;
  state.searchAgain = false;
  return described;
}
