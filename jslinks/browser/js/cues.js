// Gathers what a control shows of its purpose, and tells the host of each request with the gesture behind it.
// The host judges (policy/controls.py): no word is known here.

import { encode, fits, installers, listen, nearest, news, settings, textOf } from "./base.js";
import { labelOf } from "./naming.js";

/**
 * @typedef {object} Cues
 * @property {string} do the gesture
 * @property {string} label
 * @property {string} hints its title, `aria-label` and placeholder, a line each
 * @property {string} icon the class and file names of its icon
 * @property {string} names its own id, name and classes
 * @property {string} around those of the elements that hold it
 * @property {string} question the text of the dialog or paragraph in which it stands
 * @property {string} role `tab`, `disclosure`, `sort`, or `alert` in an alert dialog
 * @property {string} field the type of a field
 * @property {string} value what the gesture enters; of a select, the option's text
 * @property {boolean} confirms its markup asks for confirmation, or names a method that writes
 * @property {boolean} [forced] no visitor could reach it
 */

const VALUE_FIELD = "select,textarea,input:not([type=button],[type=submit],[type=image],[type=reset])";
const EDITABLE_TEXT = ":is(textarea,input:not([type]),input[type=text i])[name]:read-write";
const SWITCH = "[role=checkbox],[role=radio],[role=switch],[role=slider],[contenteditable=true]";
const DIALOG_BOX = "dialog,[role*=dialog],.modal";
const CONFIRMING = "[data-method]:not([data-method=get i]),[data-turbo-method],[data-confirm],[hx-confirm]";
const ROLES = Object.entries({
  alert: "[role=alertdialog] *",
  tab: "[role=tab],[role=tab] *,[data-toggle=tab],[data-bs-toggle=tab]",
  disclosure: "summary,[aria-expanded],[aria-haspopup],[role=treeitem]",
  sort: "[aria-sort],[aria-sort] *,th,th > *",
});
const MOST_ENTERED = 20;
const SHORTEST_DRAFT = 4;

const askHost = window.prompt.bind(window);
const parseAnswer = JSON.parse;

/** @type {{element: Element | null, cues: Cues | null}} */
export const gesture = { element: null, cues: null };
/** The fields that the crawler has changed, each with the value that it now holds. @type {Map<Element, Cues>} */
const enteredFields = new Map();

/** @param {Element | null | undefined} element @param {string[]} names */
function attributeValues(element, names, separator = " ") {
  return names
    .map((name) => element?.getAttribute(name)?.slice(0, 120))
    .filter(Boolean)
    .join(separator);
}

/** @param {Element} element */
function surroundingNames(element) {
  const names = [];
  let holder = element.parentElement;
  for (let level = 0; holder && level < 4 && !fits(holder, "body,main"); level++, holder = holder.parentElement) {
    names.push(attributeValues(holder, ["id", "class", "role", "aria-label"]));
  }
  return names.join(" ").trim();
}

/** @param {Element} element */
function iconNames(element) {
  const icon = element.querySelector("i,svg,img,span:empty");
  const file = (icon?.getAttribute("src") ?? icon?.firstElementChild?.getAttribute("href") ?? "").split(/[/#]/).pop();
  const names = [attributeValues(element, ["class"]), attributeValues(icon, ["class", "data-testid", "data-icon"])];
  return [...names, file?.slice(0, 60)].join(" ").trim();
}

/** @param {Element} target @param {{do: string, value?: string}} action @returns {Cues} */
export function cuesOf(target, action) {
  const submitter = action.do === "submit" && target.querySelector("button:not([type=button]),[type=submit]");
  const element = submitter || target;
  const field = /** @type {HTMLSelectElement} */ (element);
  // The words of a row or a panel are those of the controls in it.
  const isSmall = element.childElementCount <= 4 && !fits(element, "html,body,form");
  const isField = fits(element, VALUE_FIELD);
  const label = isSmall || isField ? labelOf(element) : "";
  const option = action.do === "select" ? [...field.options].find(({ value }) => value === action.value) : null;
  const box = label && label.length < 20 && (nearest(element, DIALOG_BOX) ?? element.parentElement);
  const named = submitter ? [target, target.querySelector(`:is(${VALUE_FIELD}):not([type=hidden])`)] : [element];
  return {
    do: action.do,
    label,
    hints: attributeValues(element, ["title", "aria-label", "placeholder"], "\n"),
    icon: isSmall && !isField && label.length < 3 ? iconNames(element) : "",
    names: named.map((each) => attributeValues(each, ["id", "name", "class", "role", "type"])).join(" "),
    around: surroundingNames(element),
    question: box ? textOf(box, 160) : "",
    role: ROLES.find(([, selector]) => fits(element, selector))?.[0] ?? "",
    field: isField ? field.type.replace(/^select.*/, "select") : fits(element, SWITCH) ? "switch" : "",
    value: option?.text ?? (isField ? (action.value ?? "") : ""),
    confirms: fits(element, CONFIRMING),
  };
}

/**
 * Requests from now on are put down to this gesture.
 * @param {Element | null} element @param {{do: string, value?: string}} action @param {boolean} forced
 */
export function beginGesture(element, action = { do: "resize" }, forced = false) {
  gesture.element = element;
  gesture.cues = { ...cuesOf(element ?? document.documentElement, action), forced };
}

/** However a field came to change, what follows may save it. @param {Event} event */
function noteEntry(event) {
  const field = /** @type {HTMLInputElement} */ (event.composedPath()[0]);
  if (!gesture.cues || field.nodeType !== 1 || !fits(field, VALUE_FIELD)) return;
  const action = { do: field.localName === "select" ? "select" : "type", value: field.value };
  const cues = cuesOf(field, action);
  enteredFields.delete(field);
  if (!/^(checkbox|radio)$/.test(field.type)) enteredFields.set(field, { ...cues, value: field.value });
  // A tab or a pager may set a field of its own, and is still the cause.
  if (gesture.cues.field || gesture.cues.do === "resize") Object.assign(gesture, { element: field, cues });
}

/** @param {string} body */
function carriesDraft(body) {
  return [...document.querySelectorAll("textarea,[contenteditable]")].some((/** @type {any} */ editor) => {
    const text = String(editor.value ?? editor.textContent)
      .trim()
      .slice(0, 40);
    const spellings = [text, encode(text).slice(1, -1), new URLSearchParams({ "": text }).toString().slice(1)];
    return text.length >= SHORTEST_DRAFT && spellings.some((spelling) => body.includes(spelling));
  });
}

/** A search box is empty or repeats the page's URL. A field that the site has filled otherwise edits a record. */
function filledFields() {
  const own = (new URLSearchParams(`=${location.href.replaceAll("&", " ")}`).get("") ?? "").toLowerCase();
  const fields = /** @type {NodeListOf<HTMLInputElement>} */ (document.querySelectorAll(EDITABLE_TEXT));
  return [...fields].filter(
    (field) => /\p{L}/u.test(field.value) && !(enteredFields.has(field) || own.includes(field.value.toLowerCase())),
  );
}

/** @param {string} url */
function carriesStoredText(url) {
  const { searchParams } = new URL(url);
  return filledFields().some(({ name, value }) => searchParams.getAll(name).includes(value));
}

/**
 * Tells the host of a request before it leaves. A native prompt is the one way to wait for the host's answer
 * in the middle of a page's script. There is no answer where prompts are refused, as in a sandbox.
 * @param {{via: string, method: string, url: string, link?: string, body?: string}} request
 * `link` is the URL as it is reported
 * @returns {{send: boolean, operation: string} | null}
 */
export function announce(request) {
  return parseAnswer(askHost(settings.key, announcementOf(request)) || "null");
}

/** The page is kept from leaving, so the host can hear of that later. @param {string} url */
export function announceNavigation(url) {
  news.navigations.push(announcementOf({ via: "link", method: "GET", url }));
}

/** @param {{via: string, method: string, url: string, body?: string}} request */
function announcementOf(request) {
  const entered = [...enteredFields.values()].slice(-MOST_ENTERED);
  const draft = request.body ? carriesDraft(request.body) : request.via === "link" && carriesStoredText(request.url);
  const editors = request.body ? [...document.querySelectorAll("textarea")].map(({ name }) => name) : [];
  const filled = request.body ? filledFields().filter(({ form }) => form && fits(form, "[method=post i]")) : [];
  return encode({ ...request, control: gesture.cues, entered, draft, editors, filled: filled.map(({ name }) => name) });
}

installers.document.push((_, win) => listen(win, "input change", noteEntry, true));
