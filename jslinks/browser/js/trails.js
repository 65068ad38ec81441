// Brings a control back within reach, after other moves have taken it away.

import { parentOf, within } from "./base.js";
import { followUp, undoChoices } from "./choices.js";
import { board, isCurrent, newControls } from "./controls.js";
import { press } from "./gestures.js";
import { RESIZE_KEY, SHORT_HORIZON, beginMove, endMove, takeEffect, work } from "./moves.js";
import { currentRoute, showRoute } from "./navigation.js";
import { settle } from "./settle.js";
import { state } from "./state.js";
import { Visibility } from "./styles.js";
import { handleOf } from "./traits.js";

/** @import { Control } from "./controls.js" */
/** @import { Target, Order } from "./moves.js" */

/** @param {Target} target @param {boolean} justRevealed its only look-alike will do then */
function findControl({ key, look, at }, justRevealed, force = false) {
  if (at !== currentRoute()) return null;
  const visibility = new Visibility();
  const alike = justRevealed ? (board.byLook.get(look) ?? []).filter(isCurrent) : [];
  const twin = alike.length === 1 ? alike[0] : undefined;
  return (
    [board.byKey.get(key), twin].find(
      (control) => control && isCurrent(control) && (force || handleOf(control, visibility)),
    ) ?? null
  );
}

/** Repeats as much of the trail as it takes to bring the target within reach. @param {Order} order */
export async function reach({ target, trail, replay, force, acts, keeps, revealed }) {
  state.held = acts;
  await undoChoices(keeps, board.byKey.get(target.key)?.element);
  const path = [...trail.filter((step) => step.key !== RESIZE_KEY), target];
  const start = () => (replay ? 0 : path.findLastIndex((step) => findControl(step, false, force && step === target)));
  if (!revealed && !force && wentDeeper) await closePopups();
  wentDeeper = revealed;
  let index = start();
  const way = trail.at(-1)?.key ?? "";
  if (index < path.length - 1 && !replay && (deadEnds.get(way) ?? 0) >= 2) return null;
  const toggle = index < 0 && !force ? hiderOf(board.byKey.get(path[0].key)?.element) : null;
  if (toggle) {
    await redo(toggle);
    index = start();
  }
  if (index < 0 && path[0].at !== currentRoute() && (trail.length || target.at === state.homeRoute)) {
    await tidyUp(() => showRoute(path[0].at));
    index = start();
  }
  for (let justRevealed = replay; index >= 0; justRevealed = true) {
    let control = findControl(path[index], justRevealed, force);
    // A view that was drawn anew has forgotten the earlier presses of its pager.
    for (state.repeat = control?.uses ?? 0; control && state.repeat < path[index].repeat; state.repeat++) {
      await redo(control);
      control = findControl(path[index], true, force);
    }
    state.repeat = path[index].repeat;
    if (!control || ++index === path.length) {
      if (way) deadEnds.set(way, control ? 0 : (deadEnds.get(way) ?? 0) + 1);
      return control;
    }
    await redo(control);
  }
  return null;
}

/** How often in a row repeating the way through a control has not led where it once did. @type {Map<string, number>} */
const deadEnds = new Map();
/** The last move was on a control that another had revealed. */
let wentDeeper = false;

export const POPUPS = "[role=menu],[role=listbox],[role=dialog],dialog[open]";

/** A menu or dialog that is left open swallows the next click. */
async function closePopups() {
  const visibility = new Visibility();
  const popup = within(document, POPUPS).findLast(
    (element) => !state.shownAtFirst.has(element) && visibility.reaches(element),
  );
  if (!popup) return;
  await tidyUp(() =>
    press(popup.contains(document.activeElement) ? /** @type {Element} */ (document.activeElement) : popup, "Escape"),
  );
}

/** Makes a move only for the state that it leads to. @param {Control} control */
async function redo(control) {
  beginMove(control, false);
  await work(control);
  await endMove({ after: await followUp(control) });
}

/** For each element, the click that last changed its attributes. @type {WeakMap<Element, Control>} */
export const restyledBy = new WeakMap();

/** The click that folded an element away, which a second click may undo. @param {Element | null | undefined} element */
function hiderOf(element) {
  for (; element?.isConnected; element = parentOf(element)) {
    const control = restyledBy.get(element);
    if (control && restyledBy.delete(element) && isCurrent(control) && handleOf(control, new Visibility()))
      return control;
  }
  return null;
}

/** Puts something back as it was. What the page does then belongs to no move. @param {() => void} change */
export async function tidyUp(change) {
  beginMove(null, true);
  state.blind = true;
  change();
  await settle(SHORT_HORIZON);
  state.blind = false;
  newControls(null, { echoes: false });
  takeEffect();
}
