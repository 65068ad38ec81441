// Learns what each element reacts to: from its real listeners, and from the frameworks that hide them.

import { apply, installers, isElement, native, ownKeys, windowOf, wrap, wrapAccessor } from "./base.js";
import { layout, showLayout } from "./layout.js";
import { keepNavigateListenerLast, routing } from "./navigation.js";
import { answerImage } from "./resources.js";

/** @import { Win } from "./base.js" */

/** @typedef {Map<string, string>} Handlers the source of the handlers, by event type */

export const INPUT_EVENTS = new Set(
  `click dblclick contextmenu auxclick mousedown mouseup pointerdown pointerup touchstart touchend mouseover mouseenter
   mousemove pointerover pointerenter pointermove mouseleave mouseout pointerleave pointerout focus focusin
   keydown keyup keypress change input submit toggle scroll wheel`.split(/\s+/),
);
const IMAGE_EVENTS = ["load", "error"];
export const INLINE_HANDLERS = [...INPUT_EVENTS].map((type) => `[on${type}]`).join();
const LONGEST_SOURCE = 2000;

export const listening = {
  /** @type {Map<EventTarget, Map<string, any[]>>} */ byTarget: new Map(),
  /** @type {Set<Element>} elements that got a listener since controls were last looked for */ fresh: new Set(),
  /** The page could run code as it is left. */ onLeaving: false,
};

/** @type {WeakMap<object, string>} */
const sources = new WeakMap();

/** @param {any} handler @returns {string} */
export function sourceOf(handler) {
  // Vue and others register a stable function that calls the real one.
  const real = handler?.value ?? handler?.handleEvent ?? handler?._wrapper ?? handler;
  const callable = native.isArray(real) ? real[0] : real;
  if (typeof callable !== "function") return "";
  let source = sources.get(callable);
  if (source === undefined) {
    source = String(apply(native.functionSource, callable, [])).slice(0, LONGEST_SOURCE);
    sources.set(callable, source);
  }
  return source;
}

/** @param {Win} win @param {any} target @param {string} type @param {unknown} handler */
function noteListener(win, target, type, handler) {
  if (!handler) return;
  const isImageEvent = target.localName === "img" && IMAGE_EVENTS.includes(type);
  if (INPUT_EVENTS.has(type) || isImageEvent) {
    const types = listening.byTarget.get(target) ?? new Map();
    const handlers = types.get(type) ?? [];
    if (handlers.length < 8 && !handlers.includes(handler)) handlers.push(handler);
    listening.byTarget.set(target, types.set(type, handlers));
    if (isImageEvent) answerImage(target);
    else if (isElement(target)) listening.fresh.add(target);
  } else if (/^(transition|animation)end$/.test(type)) {
    layout.awaitsAnimations = true;
    showLayout();
  } else if (/^(popstate|hashchange|navigate)$/.test(type)) {
    if (win === window) routing.router += sourceOf(handler) + ";";
    if (type === "navigate") keepNavigateListenerLast(win);
  } else if (type === "resize") {
    layout.responsive = true;
  } else if (/^(unload|pagehide|beforeunload)$/.test(type)) {
    listening.onLeaving = true;
  }
}

/** jQuery's handlers by event type, whether or not it is a global. @param {any} target @returns {Record<string, any[]>} */
export function jqueryEvents(target) {
  if (target.window === target) return target.jQuery?._data?.(target, "events") ?? {};
  // An old jQuery keeps only a number there.
  const name = Object.keys(target).find(
    (key) => key.startsWith("jQuery") && (target[key]?.events || typeof target[key] === "number"),
  );
  if (!name) return {};
  return target[name].events ?? /** @type {any} */ (windowOf(target)).jQuery?._data?.(target, "events") ?? {};
}

/** @param {Handlers} handlers @param {string} type @param {string} source */
export function addHandler(handlers, type, source) {
  handlers.set(type, (handlers.get(type) ?? "") + source + ";");
}

/** Handlers that a framework keeps on the element and calls from one listener at the root. @param {any} element @param {Handlers} handlers */
function addFrameworkHandlers(element, handlers) {
  for (const key of ownKeys(element)) {
    const name = typeof key === "symbol" ? (key.description ?? "") : key;
    if (/^(__reactProps|__reactEventHandlers|events$|\$EV$)/.test(name)) {
      const props = element[key] ?? {};
      for (const prop of Object.keys(props)) {
        if (typeof props[prop] !== "function" && !native.isArray(props[prop])) continue;
        const type = prop
          .toLowerCase()
          .replace(/^on|capture$/g, "")
          .replace("doubleclick", "dblclick");
        if (INPUT_EVENTS.has(type) || IMAGE_EVENTS.includes(type)) addHandler(handlers, type, sourceOf(props[prop]));
      }
    } else if (/^(__|\$\$)/.test(name) && INPUT_EVENTS.has(name.slice(2)) && element[key]) {
      addHandler(handlers, name.slice(2), sourceOf(element[key])); // Svelte and Solid
    }
  }
}

/** React's root listens to everything, on behalf of the elements within. @param {EventTarget} target */
export function isReactRoot(target) {
  return (
    (listening.byTarget.get(target)?.size ?? 0) > 15 &&
    Object.keys(target).some((key) => key.startsWith("_reactListening"))
  );
}

/** What the target itself reacts to. @param {any} target @returns {Handlers} */
export function handlersOf(target) {
  /** @type {Handlers} */
  const handlers = new Map();
  const registered = listening.byTarget.get(target);
  if (registered && !isReactRoot(target)) {
    const jquery = jqueryEvents(target);
    for (const [type, list] of registered) {
      const own = jquery[type]?.filter((entry) => !entry.selector).map((entry) => entry.handler);
      for (const handler of own
        ? [...own, ...list.filter((entry) => !/\.event\.dispatch/.test(sourceOf(entry)))]
        : list) {
        const source = sourceOf(handler);
        if (!/^function ?\w*\$?\d*\(\) ?\{\s*\}$/.test(source)) addHandler(handlers, type, source);
      }
    }
  }
  if (!isElement(target)) return handlers;
  for (const name of target.getAttributeNames()) {
    const type = name.startsWith("on") ? name.replace(/^on[:-]?/, "") : "";
    if (INPUT_EVENTS.has(type) || IMAGE_EVENTS.includes(type))
      addHandler(handlers, type, target.getAttribute(name) ?? "");
  }
  addFrameworkHandlers(target, handlers);
  return handlers;
}

installers.window.push((win) => {
  wrap(win.EventTarget.prototype, "addEventListener", (original, self, args) => {
    const result = apply(original, self, args);
    noteListener(win, self ?? win, args[0], args[1]);
    return result;
  });
  wrap(win.EventTarget.prototype, "removeEventListener", (original, self, args) => {
    const types = listening.byTarget.get(self ?? win);
    const left = types?.get(args[0])?.filter((handler) => handler !== args[1]);
    if (left) left.length ? types?.set(args[0], left) : types?.delete(args[0]);
    return apply(original, self, args);
  });
  const onElements = [...INPUT_EVENTS, ...IMAGE_EVENTS, "transitionend", "animationend"];
  const onPages = ["click", "keydown", "keyup", "keypress", "scroll", "wheel", "mouseover", "mousedown"];
  /** @type {[object, string[]][]} */
  const owners = [
    [win.HTMLElement.prototype, onElements],
    [win.SVGElement.prototype, ["click", "dblclick", "mousedown", "mouseover", "mouseenter", "mouseleave"]],
    [win.Document.prototype, onPages],
    [win, [...onPages, "popstate", "hashchange", "resize", "unload", "pagehide", "beforeunload"]],
  ];
  for (const [owner, types] of owners) {
    for (const type of types) {
      wrapAccessor(owner, "on" + type, "set", (original, self, args) => {
        apply(original, self, args);
        noteListener(win, self ?? win, type, args[0]);
      });
    }
  }
});
