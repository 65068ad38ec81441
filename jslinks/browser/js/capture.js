// Watches every document and shadow root, and notes each URL that shows up, if only for a moment.
// Elements go to the host as markup, where the reader of static pages finds their links.

import { apply, fits, installers, isElement, listen, news, textOf, within, wrap } from "./base.js";
import { fragmentTarget } from "./candidates.js";
import { noteFragment, noteIds } from "./fragments.js";
import { layout, showLayout } from "./layout.js";
import { answerImage, awaitResource } from "./resources.js";
import { state } from "./state.js";
import { noteScripts } from "./inputs.js";
import { charge } from "./work.js";

/**
 * What the page did since it was last asked.
 * @typedef {object} Effect
 * @property {Map<string, Set<string>>} markup tags that hold URLs, by the base they resolve against
 * @property {Map<string, [string, string, string, string]>} urls URL, role, method and operation of requests and navigations
 * @property {[string, string][]} replies URL and text of JSON replies
 */

const URL_ATTRIBUTES = ["href", "src", "srcset", "action", "formaction", "data", "poster", "cite", "xlink:href"];
const URL_BEARING =
  "[*|href],[src],[srcset],form,[formaction],object,[poster],[cite],[style*='url('],[data-href],[data-url],[data-src],[data-srcset],meta[http-equiv]";
const RESOURCES = "script[src],link[href],iframe,frame,img[onload],img[onerror]";
const LONGEST_VIEW = 2000;
const MOST_REGIONS = 50;
const CONTENT = "a,img,button,input,select,iframe";
const LABELLED = /^(a|button)$/;

/** @returns {Effect} */
export const noEffect = () => ({ markup: new Map(), urls: new Map(), replies: [] });
export const effect = noEffect();

/** How the DOM changed since controls were last looked for. */
export const changes = {
  /** @type {Set<ParentNode>} */ added: new Set(),
  /** @type {Set<Element>} */ reworded: new Set(),
  /** @type {Set<Element>} */ restyled: new Set(),
  /** The text that was added, to tell a new view from one seen before. */ text: "",
  /** The attributes that changed, for views that differ in nothing else. */ marks: "",
  /** The sizes of the parts that got content: a list that grows by the same words shows a new view. */ growth: "",
  /** @type {Set<Node>} the parts that the latest gesture has put content into */ written: new Set(),
  /** @type {[Element, string, string | null][]} attributes of forms and fields, as they were */ fields: [],
  count: 0,
  removals: 0,
};

/** @type {Set<Document | ShadowRoot>} */
export const roots = new Set();
/** Closed ones too. @type {WeakMap<Element, ShadowRoot>} */
const shadowRoots = new WeakMap();
/** @type {WeakSet<Node>} */
export const ownElements = new WeakSet();
/** URLs that need not be reported again while the page loads. @type {Set<string>} */
export const knownUrls = new Set();
/** Elements whose URLs wait until the host has said which it knows. @type {Element[] | null} */
export let heldBack = [];

/** @param {string} url @param {string} role a link's kind, or `script` or `route` */
export function sight(url, role, method = "GET", operation = "") {
  if (url && !state.blind) effect.urls.set(`${method} ${url} ${operation}`, [url, role, method, operation]);
}

/** @param {string} text */
function escaped(text) {
  return text.replace(/[&"<]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** @param {Element} element @returns {string} */
function markupOf(element) {
  const name = /^[a-z][\w-]*$/.test(element.localName) ? element.localName : "span";
  let tag = `<${name}`;
  for (const attribute of element.getAttributeNames()) {
    // The host reads UTF-8, but a query is written in the page's own encoding.
    const resolved =
      element.ownerDocument.characterSet !== "UTF-8" &&
      /^(href|src)$/.test(attribute) &&
      /** @type {any} */ (element)[attribute];
    const value = typeof resolved === "string" ? resolved : (element.getAttribute(attribute) ?? "");
    const matters = attribute === "style" ? value.includes("url(") : !/^(on|class$|id$|srcdoc$)/.test(attribute);
    if (matters && value.length < 8192 && /^[\w:.-]+$/.test(attribute)) tag += ` ${attribute}="${escaped(value)}"`;
  }
  // The host gets no classes, and its guard asks whether a link looks like a button.
  if (name === "a" && element.matches("[class*=btn],[class*=button],:has(> button)")) tag += ' role="button"';
  tag += `>${LABELLED.test(name) ? escaped(textOf(element, 200)) : ""}</${name}>`;
  if (element.namespaceURI?.endsWith("svg")) return `<svg>${tag}</svg>`;
  const { form } = /** @type {HTMLButtonElement} */ (element);
  if (form && element.hasAttribute("formaction")) return markupOf(form).replace("</form>", () => `${tag}</form>`);
  // The host parses this as a body, which takes no frames and no table parts.
  return tag
    .replace(/^<frame\b(.*)frame>$/s, "<iframe$1iframe>")
    .replace(/^<(t[rdh]|tbody|body|html)\b(.*)\1>$/s, "<div$2div>");
}

/** @param {any} element */
export function captureElement(element) {
  if (heldBack) return void heldBack.push(element);
  if (state.blind || ownElements.has(element) || element.localName === "base") return;
  noteFragment(element);
  const address = element.srcset || element.poster ? null : (element.href ?? element.src);
  if (typeof address === "string" && !element.hasAttribute("data-href")) {
    const hash = address.indexOf("#");
    const url = hash < 0 || /[/!]/.test(address[hash + 1] ?? "") ? address : address.slice(0, hash);
    if ((!state.armed && knownUrls.has(url)) || url.startsWith("javascript:") || pointsAtHeading(url)) return;
    if (!state.armed && element.localName === "a" && element.firstChild && element.attributes.length < 2)
      knownUrls.add(url);
  }
  const base = element.baseURI.split("#")[0];
  const tags = effect.markup.get(base) ?? new Set();
  effect.markup.set(base, tags.add(markupOf(element)));
}

/** Where the fragment holds the route, a link to a heading of the same view uses a query: `#/guide?id=setup`. @param {string} url */
function pointsAtHeading(url) {
  const [, route, parameter, name] = /^([^#]*#\/[^?]*)\?(\w+)=([^&=]+)$/.exec(url) ?? [];
  if (!route || route !== location.href.replace(/\?[^#]*$/, "")) return false;
  const isHeading = /^h[1-6]$/.test(fragmentTarget("#" + name)?.localName ?? "");
  if (isHeading && !/^\d+$/.test(name)) news.anchorParameter = parameter;
  return isHeading;
}

/** @param {ParentNode} root */
export function captureTree(root) {
  for (const element of within(root, URL_BEARING)) captureElement(element);
}

/** @param {Element} element one that a script has added */
function noteAdded(element) {
  captureTree(element);
  if (state.armed) noteIds(element);
  for (const resource of element.isConnected ? within(element, RESOURCES) : []) {
    if (resource.localName === "img") answerImage(/** @type {HTMLImageElement} */ (resource));
    else awaitResource(resource);
    if (resource.localName.endsWith("frame")) noteFrame(/** @type {HTMLIFrameElement} */ (resource));
  }
  charge("node", 1 + element.getElementsByTagName("*").length);
  changes.added.add(element);
  layout.resized = true;
}

/** A frame of another origin cannot ask this one for the layout that gives it a size. @param {HTMLIFrameElement} frame */
function noteFrame(frame) {
  if (frame.src.startsWith("http") && !frame.src.startsWith(location.origin + "/")) showLayout();
}

/** @param {MutationRecord} record */
function noteAttribute({ target, attributeName, oldValue }) {
  const element = /** @type {Element} */ (target);
  const name = attributeName ?? "";
  const value = element.getAttribute(name);
  if (value === oldValue) return;
  changes.count++;
  charge("node");
  if (state.armed && changes.marks.length < LONGEST_VIEW) changes.marks += name + value + textOf(element, 12);
  if (state.armed && name === "id") noteIds(element);
  if (URL_ATTRIBUTES.includes(name) || name.startsWith("data-") || (name === "style" && value?.includes("url("))) {
    if (fits(element, URL_BEARING)) captureElement(element);
    if (name === "src" && fits(element, RESOURCES)) noteAdded(element);
    if (name === "href" && !value?.startsWith("blob:")) {
      changes.text += value;
      noteWritten(element);
    }
  }
  if (/^(name|value|disabled|readonly|action|method)$/.test(name)) changes.fields.push([element, name, oldValue]);
  if (name.startsWith("on")) changes.added.add(element);
  changes.restyled.add(element);
}

/** A ripple or a spinner is none. @param {Node} node */
function isContent(node) {
  return textOf(node, 1) !== "" || (isElement(node) && (fits(node, CONTENT) || node.querySelector(CONTENT) !== null));
}

/** @param {any} parent */
function noteWritten(parent) {
  if (!parent || changes.written.size >= MOST_REGIONS) return;
  changes.growth += parent.childNodes.length;
  // Unrelated controls all hang their pop-ups and styles here.
  if (!/^(body|head)$/.test(parent.localName)) changes.written.add(parent);
}

/** @param {MutationRecord[]} records */
function noteMutations(records) {
  for (const record of records) {
    const target = /** @type {any} */ (record.target);
    if (record.type === "attributes") {
      noteAttribute(record);
      continue;
    }
    const added = record.type === "characterData" ? [target] : record.addedNodes;
    if (ownElements.has(added[0] ?? record.removedNodes[0])) continue;
    changes.count++;
    if (state.armed && [...added].some(isContent))
      noteWritten(record.type === "characterData" ? target.parentNode : target);
    for (const node of record.removedNodes) {
      if (!isElement(node)) continue;
      changes.removals++;
      if (!state.armed && !state.showsShell) captureTree(node);
    }
    for (const node of added) {
      if (isElement(node)) noteAdded(node);
      else if (node.nodeType === 3 && node.parentElement) changes.reworded.add(node.parentElement);
      if (state.armed && changes.text.length < LONGEST_VIEW) changes.text += textOf(node, 200);
    }
  }
  layout.stale ||= records.length > 0;
}

const observer = new MutationObserver(noteMutations);

/** @param {Document | ShadowRoot} root */
export function watchRoot(root) {
  roots.add(root);
  observer.observe(root, { subtree: true, childList: true, characterData: true, attributeOldValue: true });
  for (const child of root.children) noteAdded(child);
  // Shadow roots written in the markup are made without a call that could be seen.
  if (root.nodeType === 9 && state.hasDeclarativeShadows) {
    for (const element of root.querySelectorAll("*")) if (element.shadowRoot) adoptShadow(element.shadowRoot);
  }
}

/** @param {ShadowRoot} root */
function adoptShadow(root) {
  shadowRoots.set(root.host, root);
  if (!roots.has(root)) watchRoot(root);
  return root;
}

/** @param {string[]} urls those that the host found in the markup */
export function releaseCaptures(urls) {
  for (const url of urls) knownUrls.add(url);
  const elements = heldBack ?? [];
  heldBack = null;
  for (const element of elements) captureElement(element);
}

installers.window.push((win) => {
  wrap(win.Element.prototype, "attachShadow", (original, self, args) => adoptShadow(apply(original, self, args)));
});

installers.document.push((doc) => {
  if (doc.readyState !== "loading") return watchRoot(doc);
  // A record for each node that the parser makes would cost more than the parsing. Until it has ended,
  // only links that scripts set are noted, as they may be gone by then.
  roots.add(doc);
  const early = new MutationObserver((records) => {
    for (const { target } of records) captureElement(target);
  });
  early.observe(doc, { subtree: true, attributeFilter: ["href"] });
  listen(doc, "readystatechange", () => {
    if (doc.readyState !== "interactive") return;
    early.disconnect();
    noteScripts(doc);
    watchRoot(doc);
  });
});
