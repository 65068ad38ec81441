// Waits for the scripts, style sheets and frames that a page adds, and stands in for its images.

import { apply, emit, installers, listen, native, news, settings, windowOf, wrap, wrapAccessor } from "./base.js";
import { ownElements, sight } from "./capture.js";
import { addTimer } from "./clock.js";
import { noteScriptError } from "./failures.js";
import { handlersOf } from "./listeners.js";
import { beginWork, until, waiting } from "./settle.js";
import { state } from "./state.js";

const JAVASCRIPT_TYPE = /^(|module|(text|application)\/(x-)?(java|ecma)script)$/i;

/** URLs of scripts and style sheets that have loaded or are being waited for. @type {Set<string>} */
const resourcesSeen = new Set();
/** @type {WeakSet<Element>} */
const resourcesDone = new WeakSet();
/** The source for which each image has had its event. @type {WeakMap<Element, string>} */
const imagesAnswered = new WeakMap();

const decodeImage = HTMLImageElement.prototype.decode;

/** @param {any} element a script, link or frame that a script has added */
export function awaitResource(element) {
  const { localName } = element;
  // Requests are held only until the move ends, so a script that is asked for again is then waited for too.
  const isAwaited = state.held || !resourcesSeen.has(element.src);
  const loads =
    localName === "script"
      ? element.src && JAVASCRIPT_TYPE.test(element.type) && !element.noModule && isAwaited
      : localName === "link"
        ? element.href && element.rel === "stylesheet" && !element.sheet && !element.disabled
        : element.srcdoc || (!state.armed && /^http/.test(element.src) && element.loading !== "lazy");
  if (!loads || resourcesDone.has(element)) return;
  resourcesDone.add(element);
  const url = element.src || element.href || "";
  // A script put in by innerHTML never runs; one made by createElement is async unless told otherwise.
  const inert = localName === "script" && !scriptsMade.has(element) && !element.async;
  if (inert) return;
  resourcesSeen.add(url);
  listen(element, "load error", localName === "script" ? beginWork(url) : beginWork("", waiting.patience / 2));
}

/** Scripts whose `src` a script has set. @type {WeakSet<Element>} */
const scriptsMade = new WeakSet();

/**
 * No script can hook `import()`. The host adds a report-only policy that every script breaks, so the
 * browser announces each fetch; preloading the same module then tells when it has arrived.
 * @param {Document} doc @param {string} url
 */
function awaitModule(doc, url) {
  if (resourcesSeen.has(url) || !url.startsWith("http")) return;
  resourcesSeen.add(url);
  /** @type {any[]} */
  const named = [
    ...doc.scripts,
    ...[...doc.getElementsByTagName("link")].filter((link) => link.rel !== "modulepreload"),
  ];
  if (named.some((element) => (element.src ?? element.href) === url)) return;
  sight(url, "script");
  const link = Object.assign(doc.createElement("link"), { rel: "modulepreload", href: url });
  link.nonce = /** @type {HTMLElement | null} */ (doc.querySelector("script[nonce]"))?.nonce ?? "";
  const done = beginWork(url);
  listen(link, "load error", (event) => {
    if (event.type === "error") noteFailedScript(url);
    link.remove();
    waiting.messaged = true; // the module runs in a task of its own
    done();
  });
  ownElements.add(link);
  doc.head?.append(link);
}

/** @param {string} url */
function noteFailedScript(url) {
  noteScriptError(url);
  if (!state.held && url.startsWith(location.origin + "/")) news.limitUrls.push(["script_failed", url]);
}

/**
 * Images are never fetched, so a script that waits for one is told that it loaded.
 * Only for one that waits for a failure alone is the server asked.
 * @param {HTMLImageElement} image
 */
export function answerImage(image) {
  addTimer(
    windowOf(image),
    async () => {
      const types = handlersOf(image);
      const source = image.src;
      if (!source || imagesAnswered.get(image) === source || !(types.has("load") || types.has("error"))) return;
      imagesAnswered.set(image, source);
      if (state.imagesAreReal) return void until(apply(decodeImage, image, []), beginWork(source));
      let loads = true;
      if (!types.has("load") && source.startsWith(location.origin + "/")) {
        const answer = until(native.fetch(source, { method: "HEAD" }), beginWork(source));
        loads = await answer.then(
          (response) => response.status < 400 || response.status === 405,
          () => false,
        );
      }
      emit(image, new Event(loads ? "load" : "error"));
    },
    0,
  );
}

installers.window.push((win) => {
  const image = win.HTMLImageElement.prototype;
  wrapAccessor(image, "src", "set", (original, self, args) => {
    apply(original, self, args);
    if (!self.isConnected) sight(self.src, "asset");
    answerImage(self);
  });
  wrapAccessor(image, "complete", "get", (original, self) => !state.imagesAreReal || apply(original, self, []));
  for (const side of ["naturalWidth", "naturalHeight"]) {
    wrapAccessor(image, side, "get", (original, self) => apply(original, self, []) || (self.src ? 100 : 0));
  }
  wrap(image, "decode", () => Promise.resolve());
  wrapAccessor(win.HTMLScriptElement.prototype, "async", "set", (original, self, args) => {
    scriptsMade.add(self);
    apply(original, self, args);
  });
});

installers.document.push((doc, win) => {
  if (doc.readyState === "loading")
    listen(win, "load", beginWork(doc.URL.startsWith("http") ? doc.URL + "#load" : "", waiting.patience));
  listen(
    doc,
    "load error",
    ({ target, type }) => {
      resourcesDone.add(target);
      if (type === "error" && target.localName === "script") noteFailedScript(target.src);
    },
    true,
  );
  listen(
    win,
    "securitypolicyviolation",
    (event) => {
      if (event.originalPolicy !== settings.importPolicy) return;
      event.stopImmediatePropagation();
      if (doc.readyState === "loading") listen(doc, "DOMContentLoaded", () => awaitModule(doc, event.blockedURI));
      else awaitModule(doc, event.blockedURI);
    },
    true,
  );
});
