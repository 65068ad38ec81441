// Which gestures are worth trying on a candidate, and on the page as a whole.

import { fits, native, nearest, news } from "./base.js";
import { CLICKS, FIELDS, HOVERS, KEYS, LEAVES } from "./candidates.js";
import { roots } from "./capture.js";
import { layout } from "./layout.js";
import { handlersOf, sourceOf } from "./listeners.js";
import { buildOf } from "./naming.js";
import { scrollerOf } from "./scrolling.js";
import { state } from "./state.js";

/** @import { Candidate } from "./candidates.js" */
/** @import { Handlers } from "./listeners.js" */

/**
 * @typedef {object} Action
 * @property {string} do
 * @property {string} source the code that will answer it
 * @property {string} [value]
 * @property {boolean} [searches]
 * @property {boolean} [named] its handler names the key
 * @property {boolean} [minor] a side door of a control, which seldom leads anywhere new
 */

const MOST_OPTIONS = 500;
export const TEXT_FIELD = "textarea,input:is(:not([type]),[type=text],[type=search])";
const SEARCH_WORDS = /search|query|find|filter|lookup|suggest|complete|combobox|\bq\b|such|busca|recherch|搜索|検索/i;
const FILLER = "test";

/** @param {Handlers} handlers @param {string[]} types */
function sourceFor(handlers, types) {
  return types.map((type) => (handlers.has(type) ? type + handlers.get(type) : "")).join("");
}

/** Enter, the arrows, and the keys that the handler names. @param {string} source @param {string[]} usual */
function keysFor(source, usual) {
  const named = [
    ...source.matchAll(/(?:\.key|\.code|case)[^"'`;]{0,22}["'`](?:Key)?([\w/?]|Arrow\w+|Page\w+|Home|End)["'`]/g),
  ];
  const chord = /ctrlKey|metaKey/.test(source) && /["'`](Key)?k["'`]/i.test(source) ? ["Control+k"] : [];
  const keys = named.map(([, key]) => (key.length > 1 ? key : key.toLowerCase()));
  return [...new Set([...usual, ...keys, ...chord])].slice(0, 10);
}

/** @param {string} source @param {string} key */
function namesKey(source, key) {
  return keysFor(source, []).includes(key);
}

/** @param {any} field @param {Handlers} handlers @returns {Action[]} */
function fieldActions(field, handlers) {
  const source = sourceFor(handlers, ["change", "input", "click", ...KEYS]);
  if (field.localName === "select") {
    const options = [...field.options].filter((option) => !option.selected && !option.disabled);
    if (options.length > MOST_OPTIONS) news.limits.add("controls");
    return options.slice(0, MOST_OPTIONS).map((option) => ({ do: "select", value: option.value, source }));
  }
  if (/^(checkbox|radio)$/.test(field.type))
    return source && !(field.type === "radio" && field.checked) ? [{ do: "click", source }] : [];
  const listens = sourceFor(handlers, ["change", "input", ...KEYS]);
  if (field.type === "range" && listens) return [{ do: "type", value: field.max || "100", source: listens }];
  if (!fits(field, TEXT_FIELD) || field.readOnly || !listens) return [];
  const searches = SEARCH_WORDS.test(
    field
      .getAttributeNames()
      .map((/** @type {string} */ name) => (name === "autocomplete" ? "" : field.getAttribute(name)))
      .join(" "),
  );
  if (searches) return state.searchWords.map((value) => ({ do: "type", value, source: listens, searches }));
  return [{ do: "type", value: FILLER, source: listens, minor: nearest(field, "form") !== null }];
}

/** @param {Element} element @param {Candidate} candidate @returns {Action[]} */
export function actionsFor(element, { handlers }) {
  if (fits(element, "html,body,script,option,[type=file],[type=hidden]")) return [];
  const isField = fits(element, FIELDS) && !fits(element, "[type=button],[type=submit],[type=image]");
  const actions = isField ? fieldActions(element, handlers) : [];
  const script = /^javascript:(?!\s*(void\W*0?\W*|;)?$)/i.test(element.getAttribute("href") ?? "")
    ? element.getAttribute("href")
    : "";
  const click =
    sourceFor(handlers, CLICKS) + script + (fits(element, "summary,[popovertarget],[commandfor]") ? "opens" : "");
  if (click && !actions.some((action) => action.do !== "type")) actions.push({ do: "click", source: click });
  if (element.localName === "form") actions.push({ do: "submit", source: sourceFor(handlers, ["submit"]) });
  const minor = actions.length > 0;
  /** @type {[string, string[]][]} */
  const others = [
    ["hover", HOVERS],
    ["dblclick", ["dblclick"]],
    ["contextmenu", ["contextmenu"]],
    ["focus", ["focus", "focusin"]],
  ];
  for (const [gesture, types] of others) {
    const source = sourceFor(handlers, types);
    if (source)
      actions.push({
        do: gesture,
        source,
        minor: gesture === "focus" ? actions.length > 0 : minor && gesture !== "dblclick",
      });
  }
  const leaving = sourceFor(handlers, LEAVES);
  // Beside a handler for entering, one for leaving mostly takes back what that did.
  if (leaving) actions.push({ do: "leave", source: leaving, minor: actions.length > 0 });
  const keys = sourceFor(handlers, KEYS);
  if (keys && !isField) {
    for (const value of keysFor(keys, ["Enter", "ArrowDown", "ArrowRight"])) {
      const named = namesKey(keys, value);
      actions.push({ do: "press", value, source: keys, named, minor: minor || !(named || value === "Enter") });
    }
  }
  const scroll = sourceFor(handlers, ["scroll", "wheel"]);
  const scrolls = scroll && (handlers.has("wheel") || /auto|scroll/.test(native.getComputedStyle(element).overflow));
  if (scrolls) actions.push(...scrollActions(element, scroll));
  return actions;
}

/** @param {Element} scroller @param {string} source @returns {Action[]} */
function scrollActions(scroller, source) {
  const back = layout.shown && scroller.scrollTop > 0;
  return ["down", ...(back ? ["up"] : [])].map((value) => ({ do: "scroll", value, source }));
}

/** Gestures on a whole document, and the scrolling that brings observed elements into view. @returns {[Element, Action][]} */
export function pageActions() {
  /** @type {[Element, Action][]} */
  const found = [];
  /** @type {Map<Element, Set<string>>} */
  const scrollers = new Map();
  for (const [element, callback] of layout.observed) {
    const scroller = scrollerOf(element);
    scrollers.set(scroller, (scrollers.get(scroller) ?? new Set()).add(sourceOf(callback) + buildOf(element)));
  }
  for (const root of roots) {
    const doc = /** @type {Document} */ (root);
    if (root.nodeType !== 9 || !doc.defaultView || !doc.body) continue;
    const listeners = [doc.defaultView, doc, doc.documentElement, doc.body].map(handlersOf);
    /** @param {string[]} types */
    const source = (types) => listeners.map((handlers) => sourceFor(handlers, types)).join("");
    const [keys, scroll, click] = [
      source(KEYS),
      source(["scroll", "wheel"]),
      source(["click", "dblclick", "contextmenu"]),
    ];
    for (const value of keys ? keysFor(keys, ["ArrowRight", "ArrowLeft", "ArrowDown", "Enter"]) : []) {
      found.push([doc.body, { do: "press", value, source: keys, named: namesKey(keys, value) }]);
    }
    if (click) found.push([doc.body, { do: "click", source: click }]);
    if (scroll) scrollers.set(doc.documentElement, (scrollers.get(doc.documentElement) ?? new Set()).add(scroll));
  }
  for (const [scroller, watchers] of scrollers) {
    for (const action of scrollActions(scroller, [...watchers].sort().join())) found.push([scroller, action]);
  }
  return found;
}
