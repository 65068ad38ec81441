// Layout and paint are most of a page's cost. The page stays undisplayed until a script asks where
// something is, and is never painted.

import { apply, construct, installers, wrap, wrapAccessor, wrapConstructor } from "./base.js";
import { waiting, wakeUp } from "./settle.js";

/** @import { Win, Around } from "./base.js" */

const GEOMETRY = {
  Element: {
    getters: "clientWidth clientHeight scrollWidth scrollHeight",
    methods:
      "getBoundingClientRect getClientRects scrollIntoView scrollTo scrollBy scroll checkVisibility animate getAnimations",
  },
  HTMLElement: { getters: "offsetWidth offsetHeight offsetTop offsetLeft offsetParent innerText", methods: "focus" },
  SVGGraphicsElement: { getters: "", methods: "getBBox getScreenCTM" },
  Range: { getters: "", methods: "getBoundingClientRect getClientRects" },
  Document: { getters: "", methods: "elementFromPoint elementsFromPoint" },
};
const LAID_OUT_PROPERTY = /width|height|size|^(top|left|right|bottom|inset|margin|padding|transform|grid)/i;

const LONG_PAGE_ELEMENTS = 600;
/** The text of a long page is laid out only where a script looks into it, or scrolls to it. */
const LAZY_PROSE = `:where(pre, dl, blockquote, :is(p, section, ul, ol):nth-child(n + 4), div:nth-child(n + 12):not(body > *)) {
  content-visibility: auto; contain-intrinsic-size: auto 80px }`;

export const layout = {
  shown: window !== top,
  veil: new CSSStyleSheet(),
  /** Elements whose coming into view the page observes, with the observer's callback. @type {Map<Element, Function>} */
  observed: new Map(),
  /** The page changed since observers and animations last had a frame. */ stale: false,
  /** Elements have come or gone since then. */ resized: false,
  observesSizes: false,
  /** The page listens for the end of transitions or animations. */ awaitsAnimations: false,
  /** Scripts of the page adapt it to the window's width. */ responsive: false,
  /** Something has asked for geometry since the latest gesture began. */ asked: false,
};

export function isLongPage() {
  return document.getElementsByTagName("*")[LONG_PAGE_ELEMENTS] !== undefined;
}

export function showLayout() {
  layout.asked = true;
  if (layout.shown) return;
  layout.shown = true;
  layout.veil.replaceSync(`:root { opacity: 0 !important } ${isLongPage() ? LAZY_PROSE : ""}`);
}

/** Ends running animations at once and asks for a frame if the page may react to one. @returns {boolean} */
export function finishRendering() {
  if (!layout.stale) return false;
  layout.stale = false;
  for (const animation of layout.awaitsAnimations ? document.getAnimations() : []) {
    if (animation.playState !== "running" || animation.effect?.getComputedTiming().endTime === Infinity) continue;
    animation.finish();
    waiting.frameWanted = true;
  }
  for (const element of layout.observed.keys()) if (!element.isConnected) layout.observed.delete(element);
  waiting.frameWanted ||= layout.resized && (layout.observed.size > 0 || layout.observesSizes);
  layout.resized = false;
  return waiting.frameWanted;
}

/** @type {Around} */
function withLayout(original, self, args) {
  showLayout();
  return apply(original, self, args);
}

/** A computed style that brings layout only when a length is read. @param {CSSStyleDeclaration} style */
function lazyStyle(style) {
  /** @param {unknown} name */
  const prepare = (name) => LAID_OUT_PROPERTY.test(String(name)) && showLayout();
  return new Proxy(style, {
    get(_, name) {
      prepare(name);
      const value = /** @type {any} */ (style)[name];
      if (typeof value !== "function") return value;
      return (/** @type {any[]} */ ...args) => {
        prepare(args[0]);
        return apply(value, style, args);
      };
    },
  });
}

/** @param {Win} win */
function watchObservers(win) {
  /** @type {WeakMap<object, Function>} */
  const callbacks = new WeakMap();
  wrapConstructor(win, "IntersectionObserver", (original, args, subclass) => {
    const observer = construct(original, args, subclass);
    callbacks.set(observer, args[0]);
    return observer;
  });
  for (const { prototype } of [win.IntersectionObserver, win.ResizeObserver]) {
    wrap(prototype, "observe", (original, self, args) => {
      const callback = callbacks.get(self);
      if (callback) layout.observed.set(args[0], callback);
      else layout.observesSizes = true;
      waiting.frameWanted = true;
      wakeUp();
      return withLayout(original, self, args);
    });
  }
  wrap(win.IntersectionObserver.prototype, "unobserve", (original, self, args) => {
    layout.observed.delete(args[0]);
    return apply(original, self, args);
  });
}

installers.window.push(watchObservers, (win) => {
  wrap(win, "matchMedia", (original, self, args) => {
    layout.responsive ||= /width/.test(args[0]);
    return apply(original, self, args);
  });
  wrap(win.Element.prototype, "animate", (original, self, args) => {
    layout.awaitsAnimations = layout.stale = true;
    return apply(original, self, args);
  });
  if (layout.shown) return;
  for (const [name, { getters, methods }] of Object.entries(GEOMETRY)) {
    const { prototype } = /** @type {any} */ (win)[name];
    for (const getter of getters.split(" ")) wrapAccessor(prototype, getter, "get", withLayout);
    for (const method of methods.split(" ")) wrap(prototype, method, withLayout);
  }
  wrapAccessor(win.Element.prototype, "scrollTop", "set", withLayout);
  for (const method of ["scrollTo", "scrollBy", "scroll"]) wrap(win, method, withLayout);
  wrap(win, "getComputedStyle", (original, self, args) => {
    if (args[0] === document.documentElement) showLayout();
    const style = apply(original, self, args);
    return layout.shown ? style : lazyStyle(style);
  });
});

installers.document.push((doc) => {
  if (doc !== document || layout.shown) return;
  layout.veil.replaceSync(":root { display: none !important }");
  doc.adoptedStyleSheets = [layout.veil];
});
