// Notes which of the page's requests failed. The host runs the page again if they may work next time.

import { state } from "./state.js";

/** @typedef {[url: string, status: number, kind: "data" | "script"]} Failure status 0: no whole answer came */

/** Since the host's last call. A status below 400 takes back an earlier failure. @type {Failure[]} */
export const failures = [];
/** @type {Set<string>} */
const failedUrls = new Set();

/** @param {string} url @param {number} status @param {Failure[2]} kind */
export function noteOutcome(url, status, kind = "data") {
  if (!url?.startsWith("http") || state.held) return;
  if (status === 0 || status >= 400) failedUrls.add(url);
  else if (!failedUrls.delete(url)) return;
  failures.push([url, status, kind]);
}

/** A request or the reading of its body was rejected. One that the page aborted has not failed. @param {string} url @param {any} error */
export function noteRejection(url, error) {
  if (error?.name === "TypeError") noteOutcome(url, 0);
}

/** An error event does not say why a script did not load, but its timing entry does. @param {string} url */
export function noteScriptError(url) {
  const entry = /** @type {PerformanceResourceTiming | undefined} */ (performance.getEntriesByName(url).pop());
  const status = entry?.responseStatus ?? 0;
  noteOutcome(url, status >= 400 ? status : 0, "script");
}
