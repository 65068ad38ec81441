// Records where the page tries to go, and keeps it where it is. A route is a page of its own.

import { absolute, apply, defineProperty, emit, fits, installers, isElement, listen, native, wrap } from "./base.js";
import { fragmentTarget } from "./candidates.js";
import { captureElement, sight } from "./capture.js";
import { announceNavigation, gesture } from "./cues.js";
import { postBack } from "./postbacks.js";
import { state } from "./state.js";

/** @import { Win, Around } from "./base.js" */

export const ROUTE_FRAGMENT = /^#[/!]/;

export const routing = {
  /** The source of the page's history listeners; empty if it has none. */ router: "",
  /** It takes fragments that name no element for routes, though they do not look like any. */ byFragment: false,
  /** @type {"" | "entered" | "refused"} what became of the route that the latest gesture went to */ taken: "",
  /** A plain fragment that the latest gesture went to. */ fragment: "",
  /** The agent itself is moving through history. */ returning: false,
  /** @type {Map<string, unknown>} the history state of each URL that was left */ states: new Map(),
  /** @type {WeakSet<Event>} */ intercepted: new WeakSet(),
  /** The other document that the page tried to go to as it loaded. */ movedTo: "",
  /** The latest gesture may have led to a request that only the guard sees. */ unseen: false,
  /** The latest gesture would have left the page. */ left: false,
  refusals: 0,
  dialogs: 0,
};

/** The page's URL, with a fragment only if that is a route. */
export function currentRoute() {
  return hasRouteFragment(location.href) ? withoutAnchor(location.href) : location.href.split("#")[0];
}

/** A route in the fragment may have an anchor of its own: `#/guide#setup`. @param {string} url */
function withoutAnchor(url) {
  return url.replace(/(#[/!][^#]*)#.*/s, "$1");
}

/** A hash route may have a query too. @param {string} url */
function withoutQueries(url) {
  return url.replace(/\?[^#]*/g, "");
}

/** @param {string} url one of this page */
function hasRouteFragment(url) {
  const hash = /#.*/s.exec(url)?.[0] ?? "";
  return ROUTE_FRAGMENT.test(hash) || (routing.byFragment && hash.length > 1 && !fragmentTarget(hash));
}

/** @param {any} event a NavigateEvent */
function onNavigate(event) {
  if (routing.returning) return;
  const { url, sameDocument } = event.destination;
  const from = event.target === /** @type {any} */ (window).navigation ? location.href : "";
  if (!sameDocument && !routing.intercepted.has(event)) {
    if (event.formData) sight(url, "form", "POST");
    else if (event.navigationType !== "reload") sightPage(url);
    if (from && !state.armed && !event.formData && event.navigationType !== "reload") routing.movedTo = url;
    routing.left ||= from !== "";
    if (url.startsWith("http") && (from || state.armed)) event.preventDefault();
    return;
  }
  state.reopened ||= url === from && event.navigationType === "push";
  const samePath = url.split("#")[0] === from.split("#")[0];
  // Any other fragment takes the place of a hash route, even the empty one of `href="#"`.
  const leavesRoute = state.armed && routing.router !== "" && hasRouteFragment(from);
  if (samePath && !hasRouteFragment(url) && !leavesRoute) {
    if (url !== from) routing.fragment = url;
    return;
  }
  if (withoutAnchor(url) === withoutAnchor(from)) return;
  sight(url, samePath && hasRouteFragment(url) ? "fragment" : "route");
  if (!from || !state.armed) return;
  // Without a router the URL just follows the view. So it does while a person types, and that URL is no link.
  const isPush = event.navigationType === "push";
  const followsTyping = !isPush && gesture.cues?.do === "type" && withoutQueries(url) === withoutQueries(from);
  if (!routing.router || followsTyping) return;
  if (!routing.taken) routing.states.set(from, history.state);
  state.blind = true;
  // A page that replaces its URL has, as a rule, changed its view already.
  routing.taken = isPush && routing.taken !== "entered" ? "refused" : "entered";
  if (!isPush) return;
  event.preventDefault();
  routing.refusals++;
}

/** Shows another route, as the back button would. @param {string} url */
export function showRoute(url) {
  const oldURL = location.href;
  const saved = routing.states.get(url) ?? (url === currentRoute() ? history.state : null);
  routing.returning = true;
  apply(native.replaceState, history, [saved, "", url]);
  routing.returning = false;
  emit(window, new PopStateEvent("popstate", { state: saved }));
  if (url.includes("#") || oldURL.includes("#"))
    emit(window, new HashChangeEvent("hashchange", { oldURL, newURL: url }));
}

/** A script's way to another page is judged with the gesture behind it. @param {string} url */
function sightPage(url) {
  const isOwnLink = /** @type {any} */ (gesture.element)?.href === url;
  if (gesture.cues && !isOwnLink && url.startsWith("http")) announceNavigation(url);
  sight(url, "page");
}

/** Records where a form would go. @param {HTMLFormElement} form @param {any} submitter */
export function sightForm(form, submitter = null) {
  /** @param {string} name */
  const setting = (name) => submitter?.getAttribute("form" + name) ?? form.getAttribute(name) ?? "";
  const method = setting("method").toUpperCase();
  const action = absolute(setting("action") || form.ownerDocument.URL, form.baseURI);
  if (method === "DIALOG" || !action.startsWith("http")) return false;
  if (method === "POST" && postBack(form, submitter, action)) return true;
  routing.left = true;
  if (method !== "POST" && !form.querySelector("[type=password]")) {
    const url = new URL(action);
    url.search = new URLSearchParams(/** @type {any} */ (new FormData(form, submitter))).toString();
    sightPage(url.href);
  }
  return true;
}

/** What `window.open` returns: it takes down where it is sent. @param {Win} opener */
function fakeWindow(opener) {
  /** @param {unknown} target */
  const go = (target) => sight(absolute(target, opener.document.baseURI), "page");
  const place = {
    assign: go,
    replace: go,
    reload() {},
    get href() {
      return "about:blank";
    },
    set href(target) {
      go(target);
    },
  };
  const blank = opener.document.implementation.createHTMLDocument();
  const written = {
    set location(/** @type {unknown} */ target) {
      go(target);
    },
    get location() {
      return place;
    },
  };
  const noop = () => {};
  /** @type {any} */
  const popup = {
    closed: false,
    opener,
    focus: noop,
    blur: noop,
    close: noop,
    postMessage: noop,
    addEventListener: noop,
    print: noop,
  };
  popup.document = new Proxy(blank, {
    get: (_, name) => {
      const value = name === "location" ? place : /** @type {any} */ (blank)[name];
      return typeof value === "function" ? value.bind(blank) : value;
    },
    set: (_, name, value) => (name === "location" && go(value), true),
  });
  return Object.defineProperties(popup, Object.getOwnPropertyDescriptors(written));
}

/** A click that opens another window fires no navigate event here. @param {MouseEvent} event */
function onLinkClick(event) {
  const link = /** @type {any} */ (
    event.composedPath().find((node) => isElement(node) && fits(node, "a[href],area[href]"))
  );
  if (!link || event.defaultPrevented || !/^(?!javascript:)/.test(link.href)) return;
  captureElement(link);
  if (link.hasAttribute("download") || !/^http/.test(link.href) || /^_(blank|new)$/i.test(link.target))
    event.preventDefault();
}

/** @param {Win} win */
export function keepNavigateListenerLast(win) {
  const { navigation } = /** @type {any} */ (win);
  if (!navigation) return;
  apply(native.removeEventListener, navigation, ["navigate", onNavigate]);
  listen(navigation, "navigate", onNavigate);
}

installers.window.push((win) => {
  wrap(win, "open", (_, _self, [target]) => {
    if (target) sightPage(absolute(target, win.document.baseURI));
    return fakeWindow(win);
  });
  wrap(win.HTMLFormElement.prototype, "submit", (_, form) => void sightForm(form));
  wrap(/** @type {any} */ (win).NavigateEvent?.prototype, "intercept", (original, self, args) => {
    routing.intercepted.add(self);
    return apply(original, self, args);
  });
  // A link that is in no document is clicked only to go where it leads.
  /** @type {Around} */
  const detachedLink = (original, self, args) => {
    if (self?.localName !== "a" || self.isConnected || (args[0] && args[0].type !== "click"))
      return apply(original, self, args);
    captureElement(self);
    return true;
  };
  wrap(win.HTMLElement.prototype, "click", detachedLink);
  defineProperty(win.HTMLAnchorElement.prototype, "dispatchEvent", {
    value: new Proxy(native.dispatchEvent, { apply: detachedLink }),
    writable: true,
    configurable: true,
  });
  // Routers give up a navigation on this error, and so do not draw a view that is not wanted.
  wrap(win.History.prototype, "pushState", (original, self, args) => {
    const refusals = routing.refusals;
    apply(original, self, args);
    if (routing.refusals > refusals) throw new win.DOMException("The route was refused", "DataCloneError");
  });
  for (const name of ["back", "forward", "go"]) wrap(win.History.prototype, name, () => {});
  for (const name of ["close", "print", "stop"]) wrap(win, name, () => {});
  for (const [name, answer] of Object.entries({ alert: undefined, confirm: false, prompt: null })) {
    wrap(win, name, () => {
      if (++routing.dialogs > 1000) throw new Error("Too many dialogs");
      return answer;
    });
  }
});

installers.document.push((_, win) => {
  keepNavigateListenerLast(win);
  listen(win, "click", onLinkClick);
  listen(win, "submit", (event) => {
    if (!event.defaultPrevented && sightForm(event.target, event.submitter)) event.preventDefault();
  });
  // What a page does as it leaves would pass for part of the next page's load.
  listen(
    win,
    "beforeunload pagehide visibilitychange",
    (event) => {
      routing.unseen ||= event.type === "beforeunload"; // a frame's first, empty document has no navigate event
      event.stopImmediatePropagation();
    },
    true,
  );
});
