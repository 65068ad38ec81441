// Lists the answers that a cookie gate offers, such as a consent page, and gives one of them.

import { apply, fits, installers, listen, nearest, parentOf, settings, textOf, within, wrapAccessor } from "./base.js";
import { effect, roots } from "./capture.js";
import { click } from "./gestures.js";
import { settle } from "./settle.js";
import { state } from "./state.js";

const ANSWERS = "a,button,input:is([type=submit],[type=button]),[role=button],[onclick]:not(html,body)";
const FIELDS_TO_FILL = "textarea,input:not([type=hidden],[type=submit],[type=button],[type=checkbox],[type=radio])";
/** A page with more is no gate. */
const MOST_ANSWERS = 30;
const ANSWER_HORIZON = 3000;

export const gate = { /** A script wrote a cookie after a gesture. */ gestureSetCookie: false };

/** @returns {any[]} */
function answerElements() {
  if (document.links.length > MOST_ANSWERS) return [];
  const found = [...roots].flatMap((root) => within(root, ANSWERS));
  if (found.length > MOST_ANSWERS) return [];
  return found.filter((element) => element.getClientRects().length > 0 && !isOffLimits(element));
}

/** @param {Element | null} element */
function isOffLimits(element) {
  for (; element && settings.avoid; element = parentOf(element)) if (fits(element, settings.avoid)) return true;
  return false;
}

/** @param {any} element @returns {string} */
function answerLabel(element) {
  return textOf(element) || element.getAttribute("aria-label") || element.value || "";
}

/** @returns {[label: string, href: string][]} */
export function listAnswers() {
  return answerElements().map((element) => [
    answerLabel(element),
    typeof element.href === "string" ? element.href : "",
  ]);
}

/**
 * Clicks the answer with this label. The page may not leave, so the request that it would leave with is returned.
 * @param {string} label
 * @returns {Promise<[method: string, url: string, body: string] | null>}
 */
export async function giveAnswer(label) {
  const element = answerElements().find((candidate) => answerLabel(candidate) === label);
  if (!element) return null;
  const form = /** @type {HTMLFormElement | null} */ (element.form ?? nearest(element, "form"));
  let isSubmitter = false;
  if (form) listen(form, "submit", (event) => (isSubmitter = event.submitter === element), true);
  for (const box of form ? within(form, "input[type=checkbox][required]:not(:checked)") : []) click(box);
  state.armed = true;
  click(element);
  await settle(ANSWER_HORIZON);
  const moves = [...effect.urls.values()].filter(([, role]) => role === "page" || role === "form");
  const [url, , method] = moves.pop() ?? [element.href];
  if (method !== "POST") return url ? ["GET", url, ""] : null;
  if (!form || form.querySelector(FIELDS_TO_FILL)) return null;
  const fields = /** @type {any} */ (new FormData(form, isSubmitter ? element : null));
  return [method, url, new URLSearchParams(fields).toString()];
}

installers.window.push((win) => {
  wrapAccessor(win.Document.prototype, "cookie", "set", (original, self, args) => {
    gate.gestureSetCookie ||= state.armed;
    apply(original, self, args);
  });
});
