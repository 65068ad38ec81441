// Brings a control within reach, by undoing what stands in the way and repeating what led to it.

import { fits, parentOf, within } from "./base.js";
import { changes } from "./capture.js";
import { followUp, isChosen, undoChoices } from "./choices.js";
import { board, isCurrent } from "./controls.js";
import { mindsLeaving, press, withdrawFrom } from "./gestures.js";
import { beginMove, endMove, tidyUp, work } from "./moves.js";
import { gestureOf } from "./naming.js";
import { state } from "./state.js";
import { Visibility } from "./styles.js";
import { handleOf } from "./traits.js";

/** @import { Order, Target } from "./bridge.js" */
/** @import { Control } from "./controls.js" */

export const RESIZE_KEY = "resize";
const POPUPS = "[role=menu],[role=listbox],[role=dialog],dialog[open]";

/** The moves that were made again, and those taken back, on the way to the latest control. */
export const detour = { replayed: /** @type {[number, number[]][]} */ ([]), undone: /** @type {number[]} */ ([]) };

/** The menus and dialogs that are open, and the move that opened each. @type {Map<Element, number>} */
let popups = new Map();
/** For each element, the click that last changed its attributes. @type {WeakMap<Element, [Control, number]>} */
const restyledBy = new WeakMap();
let wasNarrow = false;
/** The moves that led to where the pointer is. @type {number[]} */
let lastWay = [];

/** Notes what a move has opened or folded away. @param {Control | null} control @param {number} move */
export function noteObstacles(control, move) {
  const visibility = new Visibility();
  const open = within(document, POPUPS).filter((popup) => visibility.reaches(popup));
  popups = new Map(open.map((popup) => [popup, popups.get(popup) ?? move]));
  if (control?.action.do === "click" && !state.held)
    for (const element of changes.restyled) restyledBy.set(element, [control, move]);
}

/** A menu or dialog that is left open swallows the next click. @param {number[]} moves those of the way */
async function closePopups(moves) {
  for (const [popup, opener] of [...popups].reverse()) {
    if (!opener || moves.includes(opener) || !popups.has(popup)) continue;
    await tidyUp(() => {
      const focused = document.activeElement;
      press(focused && popup.contains(focused) ? focused : popup, "Escape");
      if (fits(popup, ":modal")) /** @type {HTMLDialogElement} */ (popup).close();
    });
    if (popups.has(popup)) popups.set(popup, 0); // it does not close that way
  }
}

/** A key or a scroll on the whole page gets a new control whenever its listeners change. @param {Control | undefined} control */
function latestOf(control) {
  if (!control || !(control.action.do === "scroll" || fits(control.element, "html,body"))) return control;
  return board.byElement.get(control.element)?.get(gestureOf(control.action));
}

/** @param {Target} target @param {boolean} justShown the one look-alike that the last move showed will do then */
function findControl({ key, signature, by }, justShown, forced = false) {
  const visibility = new Visibility();
  /** @param {Control} control */
  const isAtHand = (control) => isCurrent(control) && (forced || handleOf(control, visibility));
  const control = latestOf(board.byKey.get(key));
  if (control && isAtHand(control)) return justShown || by === null || by === control.by ? control : null;
  const twins = justShown ? [...(board.bySignature.get(signature) ?? [])].filter(isAtHand) : [];
  return twins.length === 1 && !board.rowed.has(signature) ? twins[0] : null;
}

/** The last step of the way from which the rest can follow; -1 if there is none. @param {Order} order */
function firstStep({ way, forced }) {
  return way.findLastIndex((step, index) => {
    if (step.key === RESIZE_KEY) return !wasNarrow || index === way.length - 1;
    const control = findControl(step, false, forced && index === way.length - 1);
    const isPager = step.repeat > 0 || (way[index + 1]?.repeat ?? 0) > 0;
    return control && (!isPager || control.uses === step.repeat);
  });
}

/** @param {Control | null} control none for a resize @param {number} move @returns {Promise<boolean>} whether it only folded something away */
async function redo(control, move) {
  beginMove(control, move);
  await work(control);
  if (control) await followUp(control);
  const { regions, folded } = await endMove({ silent: true });
  detour.replayed.push([move, regions]);
  return folded;
}

/** A second click on what folded an element away may bring it back. @param {Element | null | undefined} element */
async function unfold(element) {
  for (; element?.isConnected; element = parentOf(element)) {
    const [control, move] = restyledBy.get(element) ?? [];
    if (!control || !restyledBy.delete(element) || !isCurrent(control) || !handleOf(control, new Visibility()))
      continue;
    await redo(control, move ?? 0);
    return;
  }
}

/** @param {Order} order @returns {Promise<Control | null | undefined>} null for a resize, undefined if it is out of reach */
export async function reach(order) {
  const { way, forced, narrow } = order;
  const moves = way.map((step) => step.move);
  const last = way.length - 1;
  state.held = order.acts;
  if (wasNarrow && !narrow) await tidyUp(() => work(null));
  wasNarrow &&= narrow;
  await undoChoices(moves.slice(0, last), board.byKey.get(way[last].key)?.element, detour.undone);
  await closePopups(moves);
  let index = firstStep(order);
  if (order.direct && index < last) return undefined;
  if (index < 0 && !forced) {
    await unfold(board.byKey.get(way[0].key)?.element);
    index = firstStep(order);
  }
  for (const first = index; way[index]; index++) {
    const step = way[index];
    wasNarrow ||= step.key === RESIZE_KEY;
    const control = step.key === RESIZE_KEY ? null : findControl(step, index > first, forced);
    if (!control && step.key !== RESIZE_KEY) break;
    // What the page does as the pointer leaves the last control is no result of the next. Within a menu the
    // pointer goes straight on, or the menu would close.
    const staysWithin = moves.slice(0, index).some((move) => lastWay.includes(move));
    if (control && !staysWithin && mindsLeaving(control.element)) await tidyUp(() => withdrawFrom(control.element));
    lastWay = moves.slice(0, index + 1);
    if (index === last) return control;
    const folded = !isChosen(step.move) && (await redo(control, step.move));
    // A toggle that was still open has now closed.
    const again = folded && !findControl(way[index + 1], true, forced) && findControl(step, true);
    if (again) await redo(again, step.move);
  }
  return undefined;
}
