// What every part of the agent uses.

/** @typedef {Window & typeof globalThis} Win */
/** @typedef {(original: any, self: any, args: any[]) => any} Around */

/** @type {{key: string, avoid: string, importPolicy: string}} */
// @ts-expect-error agent.py passes it to the function that holds the modules
export const settings = AGENT_SETTINGS;

export const { apply, construct, defineProperty, getOwnPropertyDescriptor, ownKeys } = Reflect;
export const native = {
  setTimeout: window.setTimeout.bind(window),
  clearTimeout: window.clearTimeout.bind(window),
  requestAnimationFrame: window.requestAnimationFrame.bind(window),
  getComputedStyle: window.getComputedStyle.bind(window),
  fetch: window.fetch.bind(window),
  now: performance.now.bind(performance),
  /** @type {((task: () => void, options: object) => Promise<void>) | undefined} WebKit has none */
  postTask: /** @type {any} */ (window).scheduler?.postTask.bind(/** @type {any} */ (window).scheduler),
  addEventListener: EventTarget.prototype.addEventListener,
  removeEventListener: EventTarget.prototype.removeEventListener,
  dispatchEvent: EventTarget.prototype.dispatchEvent,
  matches: Element.prototype.matches,
  closest: Element.prototype.closest,
  replaceState: History.prototype.replaceState,
  then: Promise.prototype.then,
  functionSource: Function.prototype.toString,
  stringify: JSON.stringify,
  isArray: Array.isArray,
};

/** Patches to make once in each window, and what to start in each document. */
export const installers = {
  /** @type {((win: Win) => void)[]} */ window: [],
  /** @type {((doc: Document, win: Win) => void)[]} */ document: [],
};

/** What the host hears at its next call. */
export const news = {
  /** @type {Set<string>} */ limits: new Set(),
  /** @type {[string, string][]} limits that a script or a request caused, with its URL */ limitUrls: [],
  /** @type {string[]} URLs that never answered */ stalled: [],
  /** @type {string[]} announcements of where gestures would have led */ navigations: [],
  /** The parameter by which hash routes name a heading. */ anchorParameter: "",
};

/**
 * Replaces a method with one that still looks native.
 * @param {any} owner @param {string} name @param {Around} around
 */
export function wrap(owner, name, around) {
  if (typeof owner?.[name] === "function") owner[name] = new Proxy(owner[name], { apply: around });
}

/** @param {any} win @param {string} name @param {(original: any, args: any[], subclass: any) => any} around */
export function wrapConstructor(win, name, around) {
  if (!win[name]) return;
  win[name] = new Proxy(win[name], { construct: around });
  win[name].prototype.constructor = win[name];
}

/** @param {any} owner @param {string} name @param {"get" | "set"} half @param {Around} around */
export function wrapAccessor(owner, name, half, around) {
  const accessor = getOwnPropertyDescriptor(owner, name)?.[half];
  if (accessor) defineProperty(owner, name, { [half]: new Proxy(accessor, { apply: around }) });
}

/**
 * Listens without counting as one of the page's listeners.
 * @param {EventTarget} target @param {string} types @param {(event: any) => void} listener
 */
export function listen(target, types, listener, capture = false) {
  for (const type of types.split(" ")) apply(native.addEventListener, target, [type, listener, capture]);
}

/** @param {EventTarget} target @param {Event} event @returns {boolean} false if it was cancelled */
export function emit(target, event) {
  return apply(native.dispatchEvent, target, [event]);
}

/** @param {Node} node @returns {Win} */
export function windowOf(node) {
  return /** @type {Win} */ ((node.ownerDocument ?? /** @type {Document} */ (node)).defaultView ?? window);
}

/** @param {any} target @returns {target is Element} */
export function isElement(target) {
  return target?.nodeType === 1;
}

/** The element that shows this one, through shadow roots and frames. @param {Element} element */
export function parentOf(element) {
  const parent = /** @type {any} */ (element.parentNode);
  if (!parent || isElement(parent)) return /** @type {Element | null} */ (parent);
  if (parent === document) return null;
  return /** @type {Element | null} */ (parent.nodeType === 9 ? parent.defaultView?.frameElement : parent.host) ?? null;
}

/** @param {Element} element */
export function isAttached(element) {
  return element.isConnected && element.ownerDocument.defaultView !== null;
}

/** @param {Element} element @param {string} selector */
export function fits(element, selector) {
  return /** @type {boolean} */ (apply(native.matches, element, [selector]));
}

/** @param {Element} element @param {string} selector @returns {Element | null} */
export function nearest(element, selector) {
  return apply(native.closest, element, [selector]);
}

/** The root and its descendants that fit. @param {ParentNode} root @param {string} selector */
export function within(root, selector) {
  const found = [...root.querySelectorAll(selector)];
  return isElement(root) && fits(root, selector) ? [root, ...found] : found;
}

/** @param {Node} node a text node */
export function isShownText(node) {
  return /\S/.test(node.nodeValue ?? "") && !/^(script|style|noscript)$/.test(node.parentElement?.localName ?? "");
}

/** The start of a node's text, at a cost that does not grow with the node. @param {Node} root */
export function textOf(root, length = 80) {
  if (!root.firstChild) return root.nodeType === 3 ? (root.nodeValue ?? "").trim().slice(0, length) : "";
  const walker = document.createTreeWalker(root, 4);
  let text = "";
  for (let node = walker.nextNode(); node && text.length < length; node = walker.nextNode()) {
    if (isShownText(node)) text += node.nodeValue?.trim() + " ";
  }
  return text.slice(0, length).replace(/\s+/g, " ").trim();
}

/** A short name for a text, the same on every page. @param {string} text */
export function digest(text) {
  let low = 0x811c9dc5;
  let high = 0x2f0b4a87;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    low = Math.imul(low ^ code, 0x01000193);
    high = Math.imul(high ^ code, 0x5bd1e995) ^ (high >>> 15);
  }
  return (low >>> 0).toString(36) + (high >>> 12).toString(36);
}

/** JSON that a page's own `toJSON` methods cannot spoil. @param {any} value @returns {string} */
export function encode(value) {
  if (value === null || typeof value !== "object") return native.stringify(value ?? null);
  if (native.isArray(value)) return `[${value.map((entry) => encode(entry)).join()}]`;
  return `{${ownKeys(value)
    .map((name) => `${native.stringify(name)}:${encode(value[name])}`)
    .join()}}`;
}

/** @param {unknown} reference @param {string} base @returns {string} empty if it is no URL */
export function absolute(reference, base) {
  try {
    return new URL(String(reference), base).href;
  } catch {
    return "";
  }
}
