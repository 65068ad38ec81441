// The page's timers, on a clock that jumps ahead whenever nothing else is going on.

import { apply, construct, installers, wrap, wrapConstructor } from "./base.js";
import { wakeUp } from "./settle.js";
import { charge } from "./work.js";

/** @import { Win, Around } from "./base.js" */

/**
 * Timers that set one another belong to one line, so that endless loops and polls can be told.
 * @typedef {{era: number, requests: Map<string, {depth: number, count: number}>, polls: boolean}} Line
 * @typedef {{line: Line, depth: number}} Cause
 * @typedef {Cause & {id: number, due: number, delay: number, repeats: boolean, frame: boolean,
 *   doc: Document, run: () => void}} Timer
 */

const FRAME = 16;
const DEEPEST_TIMER = 150;
const DEEPEST_FRAME = 70;
const SAME_POLLS = 4;
const NUMBERED_POLLS = 15;

export const clock = {
  /** Milliseconds jumped so far. */ now: 0,
  /** Milliseconds by which the date has run ahead of the timers. */ lead: 0,
  /** Counts gestures: only the timers of the latest are run ahead. */ era: 0,
  lastId: 0,
  /** @type {Map<number, Timer>} */ timers: new Map(),
  /** @type {Cause | null} */ cause: null,
};

/** @param {Win} win @param {() => void} run @param {number} delay */
export function addTimer(win, run, delay, { repeats = false, frame = false } = {}) {
  const line = clock.cause?.line ?? { era: clock.era, requests: new Map(), polls: false };
  const depth = (clock.cause?.depth ?? 0) + 1;
  delay = Math.max(frame ? FRAME : delay, repeats || depth > 12 ? 4 : 0);
  const id = ++clock.lastId;
  clock.timers.set(id, { id, line, depth, delay, due: clock.now + delay, repeats, frame, run, doc: win.document });
  wakeUp();
  return id;
}

/** The earliest timer that the load or the latest gesture has set, if it is due by `until`. @param {number} until */
export function nextTimer(until) {
  /** @type {Timer | undefined} */
  let first;
  for (const timer of clock.timers.values()) {
    if (timer.due > until || timer.line.era !== clock.era || (first && first.due <= timer.due)) continue;
    if (timer.depth > (timer.frame ? DEEPEST_FRAME : DEEPEST_TIMER)) continue;
    if (timer.line.polls && (timer.repeats || timer.delay >= 100)) continue;
    first = timer;
    if (first.due <= clock.now && first.delay === 0) break;
  }
  return first;
}

/** Quick loops from before the latest gesture, which may be watching for what it did. */
export function standingLoops() {
  return [...clock.timers.values()].filter(
    ({ line, delay, depth }) => line.era !== clock.era && delay <= 500 && depth > 1 && !line.requests.size,
  );
}

/** @param {Timer} timer */
export function runTimer(timer) {
  if (!clock.timers.has(timer.id)) return;
  charge("timer");
  clock.now = Math.max(clock.now, timer.due);
  // Animations go by the date, so long frames end them in a few runs. Loops that count their runs lose nothing.
  if (timer.frame ? timer.depth > 1 : timer.delay > 0 && timer.delay <= 2 * FRAME && (timer.repeats || timer.depth > 2))
    clock.lead += 200;
  clock.cause = { line: timer.line, depth: timer.depth };
  if (timer.repeats && timer.doc.defaultView) {
    timer.due = clock.now + timer.delay;
    timer.depth++;
  } else {
    clock.timers.delete(timer.id);
  }
  try {
    if (timer.doc.defaultView) timer.run();
  } catch {
    // The page's own fault, which ends only that callback.
  }
}

/** Stops the running line of timers once it keeps asking for the same thing. @param {string} url */
export function countPoll(url) {
  if (!clock.cause) return;
  const { line, depth } = clock.cause;
  /** @type {[string, number][]} */
  const shapes = [
    [url.replace(/\d{9,}/g, ""), SAME_POLLS],
    ["#" + url.replace(/\d+/g, ""), NUMBERED_POLLS],
  ];
  for (const [shape, most] of shapes) {
    const seen = line.requests.get(shape) ?? { depth: -1, count: 0 };
    if (seen.depth !== depth) line.requests.set(shape, { depth, count: seen.count + 1 });
    if (seen.count + 1 >= most && seen.depth !== depth) line.polls = true;
  }
}

/** @param {Win} win @param {boolean} repeats @returns {Around} */
function timerSetter(win, repeats) {
  return (_, _self, [callback, delay, ...args]) => {
    const run = typeof callback === "function" ? () => apply(callback, win, args) : () => win.eval(callback);
    return addTimer(win, run, Math.max(0, delay | 0), { repeats });
  };
}

installers.window.push((win) => {
  wrap(win, "setTimeout", timerSetter(win, false));
  wrap(win, "setInterval", timerSetter(win, true));
  wrap(win, "requestAnimationFrame", (_, _self, [callback]) =>
    addTimer(win, () => callback(win.performance.now()), 0, { frame: true }),
  );
  wrap(win, "requestIdleCallback", (_, _self, [callback]) =>
    addTimer(win, () => callback({ didTimeout: false, timeRemaining: () => 50 }), 20),
  );
  for (const name of ["clearTimeout", "clearInterval", "cancelAnimationFrame", "cancelIdleCallback"]) {
    wrap(win, name, (_, _self, [id]) => void clock.timers.delete(Number(id)));
  }

  /** @type {Around} */
  const ahead = (original, self) => apply(original, self, []) + clock.now + clock.lead;
  wrap(win.Performance.prototype, "now", ahead);
  wrap(win.Date, "now", ahead);
  const now = win.Date.now;
  wrapConstructor(win, "Date", (original, args, subclass) =>
    construct(original, args.length ? args : [now()], subclass),
  );

  // The same numbers on every load: two crawls then see the same page, and so does a replay.
  let seed = 0x9e3779b9;
  win.Math.random = () => {
    seed ^= seed << 13;
    seed ^= seed >>> 17;
    seed ^= seed << 5;
    return (seed >>> 0) / 2 ** 32;
  };
});
