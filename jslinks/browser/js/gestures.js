// Sends the events that a person's mouse and keyboard would.

import {
  apply,
  defineProperty,
  emit,
  fits,
  getOwnPropertyDescriptor,
  listen,
  parentOf,
  textOf,
  windowOf,
} from "./base.js";
import { layout } from "./layout.js";
import { handlersOf, listening } from "./listeners.js";
import { sightForm } from "./navigation.js";
import { state } from "./state.js";
import { LEAVES } from "./candidates.js";
import { Visibility } from "./styles.js";

const KEY_CODES = new Map(
  Object.entries({
    Enter: 13,
    Escape: 27,
    PageUp: 33,
    PageDown: 34,
    End: 35,
    Home: 36,
    ArrowLeft: 37,
    ArrowUp: 38,
    ArrowRight: 39,
    ArrowDown: 40,
    "/": 191,
    "?": 191,
  }),
);
export const BUBBLING = { bubbles: true, cancelable: true, composed: true };

/** The element under the pointer, and its ancestors. @type {Element[]} */
let hovered = [];

/** @param {Element} element @param {string} type @param {PointerEventInit} details */
function sendMouse(element, type, details = {}) {
  const view = windowOf(element);
  const bubbles = !/enter|leave/.test(type);
  const Kind = /^pointer|^click/.test(type) ? view.PointerEvent : view.MouseEvent;
  const pointer = { pointerId: 1, pointerType: "mouse", isPrimary: true };
  const event = new Kind(type, { ...BUBBLING, ...pointer, bubbles, view, ...details });
  // Finding the element's place takes a layout, so that waits until a handler asks.
  for (const name of COORDINATES) defineProperty(event, name, { get: () => coordinate(element, name) });
  return emit(element, event);
}

const COORDINATES = ["clientX", "clientY", "pageX", "pageY", "screenX", "screenY"];

/** @param {Element} element @param {string} name */
function coordinate(element, name) {
  if (state.pointerPlace?.on !== element) {
    const box = layout.shown ? element.getBoundingClientRect() : new DOMRect(0, 0, 10, 10);
    state.pointerPlace = {
      on: element,
      x: Math.round(box.left + box.width / 2),
      y: Math.round(box.top + box.height / 2),
    };
  }
  const { scrollX, scrollY } = name.startsWith("page") && layout.shown ? windowOf(element) : { scrollX: 0, scrollY: 0 };
  return name.endsWith("X") ? state.pointerPlace.x + scrollX : state.pointerPlace.y + scrollY;
}

/** @param {Element} element @param {string} suffix @param {PointerEventInit} details */
function sendBoth(element, suffix, details = {}) {
  sendMouse(element, "pointer" + suffix, details);
  return sendMouse(element, "mouse" + suffix, details);
}

/** The element and its ancestors. @param {Element} element */
function chainOf(element) {
  const chain = [];
  for (let link = /** @type {Element | null} */ (element); link; link = parentOf(link)) chain.push(link);
  return chain;
}

/** Whether anything listens for the pointer to leave on its way to this element. @param {Element} element */
export function mindsLeaving(element) {
  const chain = chainOf(element);
  return hovered.some((left) => !chain.includes(left) && LEAVES.some((type) => handlersOf(left).has(type)));
}

/** The first half of a move of the pointer. @param {Element} element where it is going */
function leaveFor(element) {
  const chain = chainOf(element);
  const previous = hovered[0]?.isConnected && hovered[0].ownerDocument === element.ownerDocument ? hovered[0] : null;
  if (previous) sendBoth(previous, "out", { relatedTarget: element });
  for (const left of hovered)
    if (!chain.includes(left) && isHeard(left)) sendBoth(left, "leave", { relatedTarget: element });
  hovered = hovered.filter((stays) => chain.includes(stays));
  return previous;
}

/** Takes the pointer out of all that does not hold this element. @param {Element} element */
export function withdrawFrom(element) {
  const holder = chainOf(element).find((link) => hovered.includes(link));
  leaveFor(holder ?? element.ownerDocument.documentElement);
}

/** Somewhere to put the pointer that is outside the element, and reacts to nothing. @param {Element} element */
export function restingPlace(element) {
  const visibility = new Visibility();
  const doc = element.ownerDocument;
  /** @param {Element} place */
  const isQuiet = (place) => chainOf(place).every((link) => fits(link, "html,body") || !handlersOf(link).size);
  const places = [...doc.querySelectorAll("h1,h2,h3,p,a,footer,span")].filter((place) => !place.contains(element));
  const place = places.find((place) => textOf(place) && isQuiet(place) && visibility.reaches(place));
  return place ?? doc.documentElement;
}

/** @param {Element} element */
function hover(element) {
  if (hovered[0] === element) return;
  const chain = chainOf(element);
  const previous = leaveFor(element);
  sendBoth(element, "over", { relatedTarget: previous });
  for (const entered of chain.toReversed()) {
    if (!hovered.includes(entered) && isHeard(entered)) sendBoth(entered, "enter", { relatedTarget: previous });
  }
  sendBoth(element, "move");
  hovered = chain;
}

/** Events that do not bubble are sent only where something may hear them. @param {Element} element */
function isHeard(element) {
  return (
    listening.byTarget.has(element) || fits(element, "[onmouseenter],[onpointerenter],[onmouseleave],[onpointerleave]")
  );
}

let focusEvents = 0;
const countFocus = () => focusEvents++;

/** In a window that is not in front, Firefox may move the focus and send no event. @param {any} element */
export function giveFocus(element) {
  if (element.getRootNode().activeElement === element) return;
  const before = focusEvents;
  listen(element, "focus", countFocus);
  if (layout.shown) element.focus?.({ preventScroll: true });
  if (focusEvents > before) return;
  emit(element, new FocusEvent("focus", { composed: true }));
  emit(element, new FocusEvent("focusin", BUBBLING));
}

/** @param {Element} element */
export function click(element, detail = 1, button = 0) {
  hover(element);
  const mayFocus = sendBoth(element, "down", { button, buttons: button ? 2 : 1, detail, pressure: 0.5 });
  if (mayFocus && /focus/.test([...handlersOf(element).keys()].join())) giveFocus(element);
  sendBoth(element, "up", { button, detail });
  const handlers = handlersOf(element);
  if (!handlers.has("click") && !handlers.has("mousedown")) {
    for (const type of ["touchstart", "touchend"])
      if (handlers.has(type)) emit(element, new TouchEvent(type, BUBBLING));
  }
  sendMouse(element, button ? "contextmenu" : "click", { button, detail });
}

/** @param {Element} element @param {string} chord @param {() => void} [between] what the key itself does */
export function press(element, chord, between) {
  const key = chord.replace("Control+", "");
  const keyCode = KEY_CODES.get(key) ?? key.toUpperCase().charCodeAt(0);
  const code = /^[a-z]$/.test(key) ? "Key" + key.toUpperCase() : key;
  /** @param {string} type */
  const send = (type) =>
    emit(element, new KeyboardEvent(type, { ...BUBBLING, key, code, keyCode, which: keyCode, ctrlKey: key !== chord }));
  if (send("keydown") && (key.length > 1 && key !== "Enter" ? true : send("keypress"))) between?.();
  send("keyup");
}

/** Sets a value past the copy that React keeps, so that the change is noticed. @param {any} field @param {string} value */
function enter(field, value) {
  const setter = getOwnPropertyDescriptor(Object.getPrototypeOf(field), "value")?.set;
  if (setter) apply(setter, field, [value]);
  emit(field, new InputEvent("input", { ...BUBBLING, data: value, inputType: "insertText" }));
}

/** @param {Element} form @returns {any} */
export function submitterOf(form) {
  return form.querySelector("button:not([type=button],[type=reset]),input[type=submit],input[type=image]");
}

/** @type {Record<string, (element: any, value: string) => void>} */
export const GESTURES = {
  hover,
  leave(element) {
    hover(element);
    hover(restingPlace(element));
  },
  click: (element) => click(element),
  contextmenu: (element) => click(element, 1, 2),
  focus: giveFocus,
  dblclick(element) {
    click(element);
    click(element, 2);
    sendMouse(element, "dblclick", { detail: 2 });
  },
  press(element, chord) {
    if (element.localName !== "body") giveFocus(element);
    press(element, chord);
  },
  select(field, value) {
    enter(field, value);
    emit(field, new Event("change", BUBBLING));
  },
  type(field, value) {
    giveFocus(field);
    if (value && field.value === value) enter(field, "");
    press(field, value.slice(-1), () => enter(field, value));
    if (field.type === "range") emit(field, new Event("change", BUBBLING));
  },
  submit(form) {
    const submitter = submitterOf(form);
    if (emit(form, new SubmitEvent("submit", { ...BUBBLING, submitter })) && !form.isConnected) sightForm(form);
  },
};
