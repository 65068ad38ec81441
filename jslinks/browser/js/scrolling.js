// Scrolls a window or a list a screen at a time, until the page answers with something new.

import { emit, fits, native, parentOf } from "./base.js";
import { changes, effect } from "./capture.js";
import { BUBBLING } from "./gestures.js";
import { layout, showLayout } from "./layout.js";
import { SHORT_HORIZON } from "./moves.js";
import { settle, waiting } from "./settle.js";

/** How many screens a page may scroll past, unchanged, before the rest is crossed in a few jumps. */
const PATIENT_SCREENS = 12;

/** The element that scrolls to bring this one into view. @param {Element} element @returns {Element} */
export function scrollerOf(element) {
  const { documentElement, body } = element.ownerDocument;
  for (let box = parentOf(element); box && box !== body && box !== documentElement; box = parentOf(box)) {
    const { overflowX, overflowY } = native.getComputedStyle(box);
    if (
      /auto|scroll/.test(overflowX + overflowY) &&
      (box.scrollHeight > box.clientHeight + 1 || box.scrollWidth > box.clientWidth + 1)
    )
      return box;
  }
  return documentElement;
}

/**
 * @param {Element} element @param {string} direction `down` stands for rightwards where only that is possible
 * @returns {Promise<string>} where it stopped, as `left,top`; empty if it did not move
 */
export async function scrollOn(element, direction) {
  showLayout();
  const doc = element.ownerDocument;
  const isWindow = fits(element, "html");
  const box = (isWindow && doc.scrollingElement) || element;
  const sideways = !isWindow && box.scrollHeight <= box.clientHeight + 1;
  const sign = direction === "up" ? -1 : 1;
  const shown = changes.text;
  let moved = false;
  for (let screens = 0; screens < 5 * PATIENT_SCREENS; screens++) {
    const [view, whole] = sideways ? [box.clientWidth, box.scrollWidth] : [box.clientHeight, box.scrollHeight];
    const stride = sign * Math.max(view * 0.9, screens < PATIENT_SCREENS ? 20 : whole / (3 * PATIENT_SCREENS));
    const before = box.scrollTop + box.scrollLeft;
    box.scrollBy({ [sideways ? "left" : "top"]: stride, behavior: "instant" });
    const atEnd = box.scrollTop + box.scrollLeft === before;
    if (atEnd && moved) break;
    moved ||= !atEnd;
    emit(isWindow ? doc.body : box, new WheelEvent("wheel", { ...BUBBLING, deltaY: stride }));
    // The real event comes only with the next frame.
    emit(isWindow ? doc : box, new Event("scroll", { bubbles: isWindow }));
    waiting.frameWanted ||= layout.observed.size > 0;
    await settle(SHORT_HORIZON);
    if (atEnd || changes.text !== shown || effect.urls.size) break;
  }
  return moved ? `${Math.round(box.scrollLeft)},${Math.round(box.scrollTop)}` : "";
}
