// What a link check needs besides URLs: the ids that a fragment can point to, the fragments that links use,
// and the served links that a script replaces before a visitor can follow them.

import { absolute, apply, installers, within, wrap, wrapAccessor } from "./base.js";
import { currentRoute } from "./navigation.js";
import { state } from "./state.js";

/** @import { Around } from "./base.js" */

const NAMED = "[id],a[name]";
/** Links that are marked as buttons. Their fragment is a script's business, and needs no element. */
const CONTROL_LINKS =
  'a[href^="#"]:is([role=button],[role=tab],[onclick],[aria-controls],[aria-expanded],[aria-haspopup])';

/** Ids and names, and links with a fragment, that the host has not been told yet. */
const unreported = { /** @type {Set<string>} */ ids: new Set(), /** @type {Set<string>} */ hrefs: new Set() };
/** The ids that the latest gesture has drawn. @type {Set<string>} */
export const drawnIds = new Set();
/** The URLs of links that were rewritten or replaced as the page loaded. @type {Set<string>} */
const formerLinks = new Set();

/** Whether what is drawn now belongs to this page, and not to a route that a gesture led to. */
const showsOwnView = () =>
  window === top && !state.blind && (!state.armed || !state.homeRoute || currentRoute() === state.homeRoute);

/** A fragment cannot point into a frame or a shadow root. @param {Document | Element} root */
export function noteIds(root) {
  if (!showsOwnView() || root.getRootNode() !== document) return;
  for (const element of within(root, NAMED)) {
    unreported.ids.add(element.getAttribute("id") ?? "");
    if (state.armed) drawnIds.add(element.getAttribute("id") ?? "");
    if (element.localName === "a") unreported.ids.add(element.getAttribute("name") ?? "");
  }
  for (const link of within(root, CONTROL_LINKS)) unreported.ids.add(link.getAttribute("href")?.slice(1) ?? "");
}

/** @param {any} element one that holds a URL */
export function noteFragment(element) {
  if (element.getAttribute("href")?.includes("#") && typeof element.href === "string" && showsOwnView())
    unreported.hrefs.add(element.href);
}

export function takeFragments() {
  const taken = { ids: [...unreported.ids], fragmentLinks: [...unreported.hrefs] };
  unreported.ids.clear();
  unreported.hrefs.clear();
  return taken;
}

/** @param {any} link @param {string | null} href */
function noteFormerLink(link, href = null) {
  if (state.armed || link?.localName !== "a") return;
  href ??= link.getAttribute("href");
  if (href) formerLinks.add(absolute(href, link.baseURI));
}

/** The former links whose path no link has now. A script that only adds a query leaves a link standing. */
export function replacedLinks() {
  if (!formerLinks.size) return [];
  const pathOf = (/** @type {string} */ url) => url.split(/[?#]/)[0];
  const present = new Set([...document.links].map((link) => pathOf(link.href)));
  return [...formerLinks].filter((url) => !present.has(pathOf(url)));
}

const rewrites = new MutationObserver((records) => {
  if (state.armed) rewrites.disconnect();
  for (const { target, oldValue } of records) noteFormerLink(target, oldValue ?? "");
});

installers.window.push((win) => {
  /** @type {Around} */
  const replacingSelf = (original, self, args) => {
    noteFormerLink(self);
    return apply(original, self, args);
  };
  wrap(win.Element.prototype, "replaceWith", replacingSelf);
  wrapAccessor(win.Element.prototype, "outerHTML", "set", replacingSelf);
  wrap(win.Node.prototype, "replaceChild", (original, self, args) => {
    noteFormerLink(args[1]);
    return apply(original, self, args);
  });
});

installers.document.push((doc) => {
  if (doc === document) rewrites.observe(doc, { subtree: true, attributeFilter: ["href"], attributeOldValue: true });
});
