// Waits until the page has nothing left to do: on its work, never on the clock.

import { apply, installers, native, news, wrap } from "./base.js";
import { clock, nextTimer, runTimer } from "./clock.js";
import { finishRendering } from "./layout.js";
import { charge } from "./work.js";

/** @typedef {{giveUpAt: number, url: string}} Work */

const MOST_TIMER_RUNS = 5000;
/** For work that need not ever end, such as a stream or a worker's answer. */
export const SHORT_PATIENCE = 1000;

export const waiting = {
  /** @type {Set<Work>} */ work: new Set(),
  /** @type {(() => void) | null} */ wake: null,
  /** Milliseconds to wait for a response. */ patience: 10000,
  /** @type {Set<string>} the `callOf` or `patternOf` what other pages waited for in vain */ hopeless: new Set(),
  /** The page has sent itself a message since the last turn. */ messaged: false,
  frameWanted: false,
  framePending: false,
  /** @type {(() => void) | null} set while the host makes frames only on request */ callForFrame: null,
  /** Counts the host's calls: a call that a hang cut off must not go on beside the next. */ call: 0,
};

/** A URL less its parameters' values. A long poll often differs from a plain read only by a parameter. @param {string} url */
function callOf(url) {
  return url.replace(/=[^&#]*/g, "");
}

/** The same for the calls of all records. @param {string} url */
function patternOf(url) {
  return callOf(url).replace(/(?<!\/)\/[^/?]*\d[^/?]*/g, "/*");
}

/** One record may be slow by chance, but two show that its kind of call never ends. @param {string[]} urls */
export function giveUpOn(urls) {
  const calls = new Set(urls.map(callOf));
  const patterns = [...calls].map(patternOf).sort();
  waiting.hopeless = new Set([...calls, ...patterns.filter((pattern, index) => pattern === patterns[index + 1])]);
}

export function wakeUp() {
  waiting.wake?.();
}

/**
 * Notes that the page is waiting for something.
 * @param {string} url set for a request, whose loss makes the page incomplete
 * @returns {() => void} to call when it has ended
 */
export function beginWork(url = "", patience = url ? waiting.patience : SHORT_PATIENCE) {
  const { hopeless } = waiting;
  if (hopeless.size && (hopeless.has(callOf(url)) || hopeless.has(patternOf(url)))) patience = SHORT_PATIENCE / 4;
  if (url) charge("request");
  const work = { giveUpAt: native.now() + patience, url };
  const cause = clock.cause;
  waiting.work.add(work);
  return () => {
    if (waiting.work.delete(work)) clock.cause = cause;
    wakeUp();
  };
}

/** @template T @param {Promise<T>} promise @param {() => void} done @returns {Promise<T>} */
export function until(promise, done) {
  apply(native.then, promise, [done, done]);
  return promise;
}

/** Sleeps until some work ends or is given up. */
async function awaitWork() {
  let soonest = Infinity;
  for (const work of waiting.work) {
    soonest = Math.min(soonest, work.giveUpAt);
    if (work.giveUpAt > native.now()) continue;
    waiting.work.delete(work);
    if (!work.url) continue;
    news.limitUrls.push(["slow_request", work.url.replace(/#load$/, "")]);
    news.stalled.push(callOf(work.url));
    waiting.hopeless.add(callOf(work.url));
  }
  if (soonest <= native.now()) return;
  await new Promise((resolve) => {
    const alarm = native.setTimeout(resolve, soonest - native.now());
    waiting.wake = () => {
      waiting.wake = null;
      native.clearTimeout(alarm);
      resolve(null);
    };
  });
}

/** Lets every task that is already queued run first. */
async function takeTurn() {
  const call = waiting.call;
  // A page that never stops messaging itself would starve a background task.
  const priority = waiting.messaged ? "user-visible" : "background";
  waiting.messaged = false;
  await (native.postTask?.(() => {}, { priority }) ?? new Promise((resolve) => native.setTimeout(resolve)));
  if (call !== waiting.call) await new Promise(() => {});
}

/** Lets the browser run its observers and send the events that wait for a frame. */
function awaitFrame() {
  waiting.frameWanted = false;
  charge("frame");
  const done = beginWork("", waiting.callForFrame ? waiting.patience : SHORT_PATIENCE);
  waiting.framePending = true;
  native.requestAnimationFrame(() => {
    waiting.framePending = false;
    done();
  });
  waiting.callForFrame?.();
}

/**
 * Runs the page until it is idle and has no timer due within `horizon` milliseconds.
 * Timers are never run ahead of a request, so the page sees an instant network.
 * @param {number} horizon
 */
export async function settle(horizon) {
  const end = clock.now + horizon;
  let runs = 0;
  let chatter = native.now() + waiting.patience / 2;
  for (;;) {
    const wasBusy = waiting.messaged;
    await takeTurn();
    if ((wasBusy || waiting.messaged) && native.now() < chatter) continue;
    if (waiting.frameWanted) awaitFrame();
    const timer = runs < MOST_TIMER_RUNS && nextTimer(waiting.work.size ? clock.now : end);
    if (timer) {
      runs++;
      runTimer(timer);
    } else if (waiting.work.size) {
      await awaitWork();
      chatter = native.now() + waiting.patience / 2;
    } else if (runs++ > MOST_TIMER_RUNS || !finishRendering()) {
      return;
    }
  }
}

installers.window.push((win) => {
  wrap(win.MessagePort.prototype, "postMessage", (original, self, args) => {
    waiting.messaged = true;
    return apply(original, self, args);
  });
});
