// Finds the elements that may react to a person, with those that only an ancestor listens for.

import { apply, fits, installers, isElement, ownKeys, windowOf, within, wrap } from "./base.js";
import { changes } from "./capture.js";
import {
  INLINE_HANDLERS,
  INPUT_EVENTS,
  addHandler,
  handlersOf,
  isReactRoot,
  jqueryEvents,
  listening,
  sourceOf,
} from "./listeners.js";
import { ROUTE_FRAGMENT, routing } from "./navigation.js";
import { state } from "./state.js";
import { pointerSelector } from "./styles.js";

/** @import { Handlers } from "./listeners.js" */

/**
 * @typedef {object} Candidate
 * @property {Handlers} own
 * @property {Handlers} handlers its own, and those of ancestors that may be meant for it
 * @property {boolean} doubtful nothing marks it out as a control
 */

export const CLICKS = ["click", "mousedown", "mouseup", "pointerdown", "pointerup", "touchstart", "touchend"];
export const HOVERS = ["mouseover", "mouseenter", "pointerover", "pointerenter", "mousemove", "pointermove"];
export const LEAVES = ["mouseleave", "mouseout", "pointerleave", "pointerout"];
export const KEYS = ["keydown", "keyup", "keypress"];

export const FIELDS = "select,input,textarea";
export const BUTTON_LIKE = `button,summary,input[type=button],input[type=image],a:not([href],[name],[id]:empty),a[href=''],a[href='#'],a[href='#!'],
  [role=button],[role=tab],[role^=menuitem],[role=option],[role=treeitem],[role=link]:not(a),[role=switch],[aria-haspopup],
  [aria-expanded],[aria-controls],[tabindex='0']:not(a,pre,input,select,textarea),[jsaction],[style*=pointer],
  :is([data-action],[data-toggle],[data-bs-toggle],[data-target],[data-href],[data-url],[data-link],[data-route],
  [data-page],[data-tab],[data-remote],[data-to]):not(html,body)`;
/** These do something with no listener at all. */
const ACTIVE_BY_NATURE =
  "a[href^='javascript:' i],area[href^='javascript:' i],form,summary,[popovertarget],[commandfor]";
const LIST_ITEMS = ":is(li,tbody > tr,[role=row],[role=treeitem],[role=listitem]):not(:has(a[href],li))";
const MOST_LEAVES = 400;
const MOST_WALKED = 3000;

/** Selectors that the page's handlers have tested an event's target against. @type {Set<string>} */
const testedSelectors = new Set();
/** @type {Map<string, string>} */
const selectorsBySource = new Map();

/** @param {string} selector */
function isSelector(selector) {
  return CSS.supports(`selector(:is(${selector}))`) && !/^\s*(\*|html|body|div|span|a|a\[href\])\s*$/i.test(selector);
}

/** The targets that a delegating handler's own code names. @param {string} source */
function selectorsIn(source) {
  let joined = selectorsBySource.get(source);
  if (joined !== undefined) return joined;
  /** @type {[RegExp, (name: string) => string][]} */
  const clues = [
    [/\.(?:closest|matches|is)(?:\?\.)?\(\s*(["'`])(.+?)\1/g, (selector) => selector],
    [/(?:classList\.contains\(|hasClass\(|className\s*[!=]==?)\s*(["'`])([\w-]+)\1/g, (name) => "." + name],
    [/\.id\s*[!=]==?\s*(["'`])([\w-]+)\1/g, (name) => "#" + name],
    [/(?:tagName|nodeName|localName)[^"'`;]{0,24}(["'`])(\w+)\1/g, (name) => name.toLowerCase()],
    [/(["'`])(data-[\w-]+)\1/g, (name) => `[${name}]`],
    [/(dataset)\??\.(\w+)/g, (name) => `[data-${name.replace(/[A-Z]/g, (capital) => "-" + capital.toLowerCase())}]`],
  ];
  const found = clues.flatMap(([pattern, toSelector]) =>
    [...source.matchAll(pattern)].map((match) => toSelector(match[2])),
  );
  joined = found.filter(isSelector).join();
  selectorsBySource.set(source, joined);
  return joined;
}

/** Finds the candidates of one part of the page. */
export class Search {
  /** @type {Map<Element, Candidate>} */
  found = new Map();

  /** Several listeners often ask for the same elements. @type {Map<ParentNode, Map<string, Element[]>>} */
  selected = new Map();

  /** @param {ParentNode} scope @param {string} selector */
  select(scope, selector) {
    const known = this.selected.get(scope) ?? new Map();
    this.selected.set(scope, known);
    if (!known.has(selector)) known.set(selector, within(scope, selector));
    return /** @type {Element[]} */ (known.get(selector));
  }

  /** @param {Element} element */
  candidate(element, doubtful = false) {
    let candidate = this.found.get(element);
    if (!candidate) {
      const own = handlersOf(element);
      this.found.set(element, (candidate = { own, handlers: new Map(own), doubtful }));
    }
    candidate.doubtful &&= doubtful;
    return candidate;
  }

  /** Whether it is only the icon or the words of a control around it. @param {Element} element */
  isPartOfControl(element) {
    const parent = element.parentElement;
    if (
      !parent ||
      parent.childElementCount > 2 ||
      this.found.get(element)?.own.size ||
      fits(element, `${FIELDS},form,a,button`)
    )
      return false;
    return (
      fits(parent, "a,button") ||
      (parent.childElementCount === 1 && handlersOf(parent).has("click") && !fits(parent, "html,body"))
    );
  }

  /** @param {ParentNode} root a document, a shadow root, or an element that has changed */
  cover(root) {
    const size = /** @type {Element} */ (root).getElementsByTagName?.("*").length ?? 0;
    /** @type {EventTarget[]} */
    let hosts;
    if (size < MOST_WALKED || [...listening.byTarget.keys()].some(isReactRoot)) {
      hosts = within(root, "*").filter((element) => listening.byTarget.has(element) || ownKeys(element).length);
    } else {
      hosts = [...listening.byTarget.keys()].filter((target) => isElement(target) && root.contains(target));
    }
    hosts.push(...within(root, INLINE_HANDLERS));
    for (const element of within(root, ACTIVE_BY_NATURE)) this.candidate(element);
    const above = listenersAbove(root);
    for (const element of within(root, routing.router ? "a[href*='#']" : "a[href^='#']")) {
      const source = leadsToUnknownFragment(element) && (routing.router || clickSourceAround(element));
      if (source) addHandler(this.candidate(element).handlers, "click", source);
    }
    for (const host of new Set(hosts)) {
      const element = /** @type {Element} */ (host);
      const { own } = this.candidate(element);
      if (element.firstElementChild) this.delegate(element, own, element);
    }
    for (const host of above) this.delegate(host, handlersOf(host), root);
  }

  /** Adds what in `scope` the listeners of `host` may be meant for. @param {any} host @param {Handlers} handlers @param {ParentNode} scope */
  delegate(host, handlers, scope) {
    /** @param {Iterable<Element>} elements @param {string} type @param {string} source */
    const add = (elements, type, source, doubtful = false) => {
      for (const element of elements) {
        if (element === host) continue;
        const candidate = this.candidate(element, doubtful);
        const answersItself = candidate.own.has(type) || (CLICKS.includes(type) && candidate.own.has("click"));
        if (!answersItself && !candidate.handlers.get(type)?.includes(source))
          addHandler(candidate.handlers, type, source);
      }
    };
    for (const [type, entries] of Object.entries(listening.byTarget.has(host) ? jqueryEvents(host) : {})) {
      for (const { selector, handler } of INPUT_EVENTS.has(type) ? entries : []) {
        const plain = selector?.replace(/^\s*>|:(visible|first|last)\b(?!-)/g, "");
        if (plain && CSS.supports(`selector(:is(${plain}))`))
          add(this.select(scope, `:is(${plain})`), type, sourceOf(handler));
      }
    }
    if (isElement(host) && fits(host, "a[href],button,select")) return;
    for (const [type, source] of handlers) {
      const readsTarget = /target|srcElement|composedPath/.test(source);
      const named = readsTarget ? selectorsIn(source) : "";
      if (named) add(this.select(scope, `:is(${named})`), type, source);
      if (type === "change" || type === "input") add(this.select(scope, FIELDS), type, source);
      else if (type === "submit") add(this.select(scope, "form"), type, source);
      else if (CLICKS.includes(type)) add(this.select(scope, [BUTTON_LIKE, ...testedSelectors].join()), type, source);
      const isList = isElement(host) && host !== document.body && /click|mousedown|contextmenu/.test(type);
      if (isList) add(this.select(scope, LIST_ITEMS), type, source, true);
      if (
        named ||
        (type !== "click" && type !== "mouseover") ||
        (isElement(host) && host !== document.body && !readsTarget)
      )
        continue;
      const pointed = type === "click" ? pointerSelector() : "";
      if (pointed) add(this.select(scope, pointed), type, source, true);
      if (readsTarget) add(leavesOf(host, scope), type, source, true);
    }
  }
}

/** @param {any} host @param {ParentNode} scope */
function leavesOf(host, scope) {
  const size = (host.document ?? host).getElementsByTagName?.("*").length ?? 0;
  if (size > MOST_LEAVES) return [];
  return within(
    scope,
    "*:not(:has(*), head *, script, style, br, hr, option, a[href], a[href] *, button *, svg *, input, :is(p, div, td, li, ul):empty)",
  );
}

/** The targets around a part of the page whose listeners hear its events. @param {ParentNode} root */
function listenersAbove(root) {
  /** @type {EventTarget[]} */
  const above = [];
  /** @type {any} */
  let node = isElement(root) ? root.parentNode : root;
  for (; node; node = node.nodeType === 11 ? node.host : node.parentNode) above.push(node);
  return [...above, windowOf(root)].filter(
    (target) =>
      listening.byTarget.has(target) ||
      (isElement(target) && (ownKeys(target).length || fits(target, INLINE_HANDLERS))),
  );
}

/** The code that hears a click on the element from further up. @param {Element} element */
function clickSourceAround(element) {
  return listenersAbove(element)
    .map((target) => handlersOf(target).get("click") ?? "")
    .join("");
}

/** A link to a fragment of this page that names no element is there for a script to act on. @param {any} link */
export function leadsToUnknownFragment(link) {
  if (typeof link.hash !== "string" || link.hash.length < 2 || ROUTE_FRAGMENT.test(link.hash.slice(0, 2))) return false;
  return link.href.startsWith(location.href.split("#")[0] + "#") && !fragmentTarget(link.hash);
}

/** Named anchors, as of a count of changes. @type {{at: number, byName: Map<string | null, Element>}} */
let anchors = { at: -1, byName: new Map() };

/** The element that a fragment names. @param {string} hash @returns {Element | null} */
export function fragmentTarget(hash) {
  const decoded = new URLSearchParams("=" + hash.slice(1).replaceAll("+", "%2B")).get("") ?? "";
  if (anchors.at !== changes.count) {
    const all = [...document.querySelectorAll("a[name]")];
    anchors = {
      at: document.readyState === "loading" ? -1 : changes.count,
      byName: new Map(all.map((anchor) => [anchor.getAttribute("name"), anchor])),
    };
  }
  /** @param {string} name */
  const named = (name) => document.getElementById(name) ?? anchors.byName.get(name);
  return named(hash.slice(1)) ?? named(decoded) ?? (decoded === "top" ? document.body : null);
}

installers.window.push((win) => {
  for (const name of ["closest", "matches"]) {
    wrap(win.Element.prototype, name, (original, self, args) => {
      const result = apply(original, self, args);
      const selector = String(args[0]);
      if (
        self === state.gestureTarget &&
        /[.#[]|^t[rd]$|^li$/.test(selector) &&
        !testedSelectors.has(selector) &&
        isSelector(selector)
      ) {
        testedSelectors.add(selector);
        state.searchAgain = true;
      }
      return result;
    });
  }
});
