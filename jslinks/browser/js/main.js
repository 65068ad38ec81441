// The calls that the host makes, and the agent's start in each document.

import {
  apply,
  defineProperty,
  digest,
  encode,
  installers,
  listen,
  native,
  news,
  settings,
  textOf,
  wrap,
} from "./base.js";
import { captureTree, effect, heldBack, knownUrls, noEffect, releaseCaptures, roots, watchRoot } from "./capture.js";
import { clock } from "./clock.js";
import { board, newControls } from "./controls.js";
import { failures } from "./failures.js";
import { noteIds, replacedLinks, takeFragments } from "./fragments.js";
import { gate, giveAnswer, listAnswers } from "./gate.js";
import { sectionOfPage, takeInputs } from "./inputs.js";
import { layout } from "./layout.js";
import { listening } from "./listeners.js";
import { aimAt, finishMove, outcomes, performAll, takeEffect } from "./moves.js";
import { currentRoute, routing, showRoute } from "./navigation.js";
import { databaseOrigins, timestamped } from "./requests.js";
import { giveUpOn, settle, waiting } from "./settle.js";
import { state } from "./state.js";
import { pageText } from "./text.js";
import { noteObstacles } from "./ways.js";
import { takeWork } from "./work.js";

/** @import { Win } from "./base.js" */
/** @import { Order } from "./bridge.js" */

/** A visitor may stay this long without doing anything: POSTs up to then belong to the load. */
const LOAD_HORIZON = 3000;
const IDLE_HORIZON = 60000;

/** @type {WeakSet<object>} */
const instrumented = new WeakSet();

/** Takes in a window of this origin. The agents of such frames leave everything to this one. @param {Win} win */
function adopt(win) {
  // A frame's first document may hand its window on to the next.
  if (!instrumented.has(win.EventTarget)) {
    instrumented.add(win.EventTarget);
    defineProperty(win, settings.key, { value: calls });
    for (const install of installers.window) install(win);
    for (const name of ["log", "debug", "info", "warn", "error", "trace", "table", "dir"])
      wrap(win.console, name, () => {});
  }
  for (const install of installers.document) install(win.document, win);
  listen(win.document, "load", adoptFrame, true);
}

/** Firefox starts no agent in a document that takes over the window of its frame's first. @param {any} event */
function adoptFrame({ target }) {
  const doc = target.contentDocument;
  if (doc && !roots.has(doc)) adopt(doc.defaultView);
}

/** @param {object} more */
function answer(more) {
  const report = {
    limits: [...news.limits],
    limitUrls: news.limitUrls.splice(0),
    stalled: news.stalled.splice(0),
    navigations: news.navigations.splice(0),
    outcomes: outcomes.splice(0),
    ...more,
  };
  const onLeaving =
    listening.onLeaving ||
    hasForeignFrame(window) ||
    waiting.work.size > 0 ||
    Boolean(document.body?.hasAttribute("onunload"));
  const addresses = { anchorParameter: news.anchorParameter, timestamped: timestamped.splice(0) };
  return encode({
    ...report,
    ...addresses,
    ...takeFragments(),
    failures: failures.splice(0),
    gestureSetCookie: gate.gestureSetCookie,
    databases: [...databaseOrigins],
    onLeaving,
  });
}

/** @param {string} kind */
function storageOf(kind) {
  try {
    return Object.entries(/** @type {any} */ (window)[kind]);
  } catch {
    return []; // a sandboxed document has none
  }
}

/** What the page now says of itself, as markup for the host's reader of static pages. */
function selfDescription() {
  const tags = document.querySelectorAll("meta[name],head > link[rel~=canonical i]");
  const heading = [...roots]
    .map((root) => (root.nodeType !== 9 || root === document ? root.querySelector("h1") : null))
    .find(Boolean);
  const h1 = document.createElement("h1");
  h1.textContent = heading?.querySelector("script,style") ? textOf(heading, 1000) : (heading?.textContent ?? "");
  return `<head>${[...tags].map((tag) => tag.outerHTML).join("")}</head>${h1.outerHTML}`;
}

/** @param {number} longest */
function documentSource(longest) {
  const doctype = document.doctype ? new XMLSerializer().serializeToString(document.doctype) : "";
  const source = doctype + (document.documentElement?.outerHTML ?? "");
  return source.length > longest ? null : source;
}

/** @type {unknown} */
let lastCall;

/** @type {Record<string, (options: any) => unknown>} */
const calls = {
  adopt,
  /** Whether this frame's agent is the one that runs its origin's frames. @param {Win} win */
  leads: (win) => win === window,

  /** Runs the page as far as any visitor would. */
  async load({ known, patience, hopeless, shadows, route, wait, html, images }) {
    waiting.call++;
    for (const work of waiting.work) work.giveUpAt = Math.min(work.giveUpAt, native.now() + patience);
    waiting.patience = patience;
    giveUpOn(hopeless);
    state.hasDeclarativeShadows = shadows;
    state.imagesAreReal = images;
    releaseCaptures(known.split("\n"));
    await settle(Math.max(LOAD_HORIZON, wait));
    for (const root of roots)
      if (root.nodeType === 9 && (shadows || /** @type {Document} */ (root).readyState === "loading")) watchRoot(root);
    const before = route && pageText();
    if (route) {
      Object.assign(effect, noEffect());
      knownUrls.clear();
      state.showsShell = true;
      showRoute(route);
      await settle(LOAD_HORIZON);
    }
    const text = pageText();
    noteIds(document);
    return answer({
      effect: takeEffect(),
      title: document.title,
      head: [document.baseURI, selfDescription()],
      movedTo: routing.movedTo,
      replaced: replacedLinks(),
      parsed: document.readyState !== "loading",
      text,
      routed: text !== before,
      router: routing.router && digest(routing.router),
      password: [...roots].some((root) => root.querySelector("input[type=password]")),
      answers: listAnswers(),
      reloads: routing.left && !routing.movedTo,
      storage: storageOf("localStorage"),
      html: html ? documentSource(html) : null,
    });
  },

  /** A digest of the words that a visitor sees. */
  shownText: async () => answer({ text: digest(document.body?.innerText ?? "") }),

  /** @param {string} label */
  async answerGate(label) {
    waiting.call++;
    return answer({ request: await giveAnswer(label) });
  },

  /** From here on nothing counts as loading. Runs the slow timers, then lists the controls. */
  async arm({ explore, proven, words, isFragmentRoute, wantsInputs }) {
    waiting.call++;
    state.armed = true;
    routing.byFragment ||= isFragmentRoute;
    state.searchWords = words;
    board.proven = new Set(proven);
    await settle(IDLE_HORIZON);
    state.blind = false;
    state.homeRoute = currentRoute();
    if (explore) noteObstacles(null, 0);
    const controls = explore ? newControls(null, { everywhere: true }) : [];
    const inputs = wantsInputs && controls.length ? takeInputs(pageText()) : {};
    const page = {
      responsive: layout.responsive,
      section: sectionOfPage(),
      foreign: hasForeignFrame(window),
      work: takeWork(),
    };
    return answer({ effect: takeEffect(), controls, inputs, at: state.homeRoute, ...page });
  },

  /** @param {Order[]} orders */
  async run(orders) {
    waiting.call++;
    await performAll(orders);
    return answer({});
  },

  /** @param {Order} order */
  async aim(order) {
    waiting.call++;
    return answer({ point: await aimAt(order) });
  },

  /** Ends a move that the host has made with real input, or that it had to break off. */
  async finish() {
    waiting.call++;
    await finishMove();
    return answer({});
  },

  /** Describes the rest of a group that was only sampled. @param {string} group */
  async describeAll(group) {
    board.proven.add(group);
    return answer({ controls: newControls(null, { everywhere: true }) });
  },

  /** Makes a call, or goes on with the last one. It ends early, with no answer, when it needs a frame. */
  withFrames({ name, argument }) {
    if (name) lastCall = calls[name](argument);
    return new Promise((resolve, reject) => {
      waiting.callForFrame = () => resolve("");
      apply(native.then, lastCall, [resolve, reject]);
      if (waiting.framePending && waiting.work.size) resolve("");
    });
  },

  /** What has been seen so far, while another call is still at work. */
  peek() {
    if (!state.armed && !heldBack) for (const root of roots) captureTree(root);
    return answer({ effect: state.armed && clock.era ? null : takeEffect() });
  },
};

/** @param {Window} win @returns {boolean} */
function hasForeignFrame(win) {
  for (let index = 0; index < win.length; index++) {
    if (!agentOf(win[index]) || hasForeignFrame(win[index])) return true;
  }
  return false;
}

/** @param {any} win @returns {typeof calls | undefined} */
function agentOf(win) {
  try {
    return win[settings.key];
  } catch {
    return undefined; // it is of another origin
  }
}

const leader = agentOf(window) ?? (window === parent ? undefined : agentOf(parent));
(leader ?? calls).adopt(window);
// The host comes to a frame of another origin late, but the page around it may be waiting for it.
if (!leader && window !== top) void settle(LOAD_HORIZON);
