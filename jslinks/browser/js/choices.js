// What goes with typing, selecting and ticking: the button that confirms a choice, and taking it back.

import { emit, fits, isAttached, settings } from "./base.js";
import { TEXT_FIELD } from "./actions.js";
import { FIELDS } from "./candidates.js";
import { changes, effect } from "./capture.js";
import { isAvoided } from "./controls.js";
import { beginGesture } from "./cues.js";
import { BUBBLING, GESTURES, click, press } from "./gestures.js";
import { SHORT_HORIZON, tidyUp } from "./moves.js";
import { Selectors, labelOf } from "./naming.js";
import { settle } from "./settle.js";

/** @import { Step } from "./bridge.js" */
/** @import { Control } from "./controls.js" */

/** How to take back each field's change, and the move that made it. @type {Map<Element, {move: number, undo: () => void}>} */
const choicesMade = new Map();

/** @param {Control} control @param {number} move */
export function rememberChoice({ element, action }, move) {
  const field = /** @type {HTMLInputElement} */ (element);
  const { value, checked } = field;
  const undo =
    choicesMade.get(element)?.undo ??
    (action.do === "type" || action.do === "select"
      ? () => GESTURES[action.do](field, value)
      : action.do === "click" && field.type === "checkbox"
        ? () => field.checked !== checked && click(field)
        : null);
  if (undo) choicesMade.set(element, { move, undo });
}

/**
 * A choice that is left standing would get into later links, whose steps do not mention it.
 * @param {number[]} kept the moves whose choices are to stand
 * @param {Element | undefined} next the field that is about to be set anyway
 * @param {number[]} undone gets the moves that are taken back
 */
export async function undoChoices(kept, next, undone) {
  for (const [field, { move, undo }] of choicesMade) {
    if (kept.includes(move)) continue;
    undone.push(move);
    if (field === next && !fits(field, "[type=checkbox]")) continue;
    choicesMade.delete(field);
    if (isAttached(field)) await tidyUp(undo);
  }
}

/** Whether a move has ticked a box that is still so, and that a second click would clear. @param {number} number */
export function isChosen(number) {
  return [...choicesMade].some(
    ([field, { move }]) => move === number && isAttached(field) && fits(field, "[type=checkbox]"),
  );
}

/** A choice often takes effect only through a button beside it. @param {Control} control @returns {Element | null} */
function confirmerOf({ element, action }) {
  if (action.do !== "select" && !fits(element, "[type=radio]")) return null;
  const { form } = /** @type {HTMLSelectElement} */ (element);
  const box =
    form ??
    [element.parentElement, element.parentElement?.parentElement].find((parent) =>
      parent?.querySelector("button,[type=button]"),
    );
  if (!box || box.querySelectorAll(FIELDS).length > 8 || (form?.getAttribute("method") ?? "").toLowerCase() === "post")
    return null;
  const button =
    box.querySelector("select ~ button,select ~ [type=button]") ??
    box.querySelector("button,[type=button],[type=submit]");
  return button && !(settings.avoid && isAvoided(button)) ? button : null;
}

/** Second gestures that complete the first. @param {Control} control @returns {Promise<Step[]>} their steps */
export async function followUp(control) {
  const { element, action } = control;
  const selectors = new Selectors(new Set());
  if (effect.urls.size || effect.markup.size || changes.added.size || !element.isConnected) return [];
  const button = confirmerOf(control);
  /** @type {Step} */
  const step = button
    ? ["click", "", selectors.of(button), labelOf(button)]
    : ["press", "Enter", selectors.of(element), control.label];
  if (button) beginGesture(button, { do: "click" });
  if (button) click(button);
  else if (action.do === "type" && fits(element, TEXT_FIELD))
    press(element, "Enter", () => emit(element, new Event("change", BUBBLING)));
  else return [];
  await settle(SHORT_HORIZON);
  return [step];
}

/** A page that is about to leave may disable or rename its fields. It has been kept here, so it needs them again. */
export function restoreFields() {
  for (const [element, name, value] of changes.fields.splice(0).reverse()) {
    if (value === null) element.removeAttribute(name);
    else element.setAttribute(name, value);
  }
}
