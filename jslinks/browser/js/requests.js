// Sees the page's requests, as links and as work to wait for. The host's guard decides which are sent.

import { absolute, apply, construct, digest, installers, listen, native, wrap, wrapConstructor } from "./base.js";
import { effect, sight } from "./capture.js";
import { countPoll } from "./clock.js";
import { announce, gesture } from "./cues.js";
import { noteOutcome, noteRejection } from "./failures.js";
import { routing } from "./navigation.js";
import { SHORT_PATIENCE, beginWork, until, waiting } from "./settle.js";
import { state } from "./state.js";
import { noteData } from "./inputs.js";

/** @import { Win, Around } from "./base.js" */

const HOUR = 3_600_000;
const LONGEST_REPLY = 2_000_000;

/** Origins whose databases the page has opened: the host clears them after it. @type {Set<string>} */
export const databaseOrigins = new Set();
/** Requests that are reported without their timestamp, though the guard sees it. @type {string[]} */
export const timestamped = [];
/** @type {Set<string>} */
const repliesRead = new Set();

/** The present time in a query only defeats caches. With it, no two requests would be the same link. @param {string} url */
function withoutTimestamp(url) {
  const [address, query] = url.split("#")[0].split(/\?(.*)/s);
  /** @param {string} parameter */
  const isNow = (parameter) => Math.abs(Number(parameter.replace(/^[^=]*=/, "")) - Date.now()) < HOUR;
  const kept = query
    ?.split("&")
    .filter((parameter) => !isNow(parameter))
    .join("&");
  return kept === query ? url : address + (kept ? "?" + kept : "");
}

/** A body as text, where that is at hand. The guard reads any other at the network. @param {any} body */
function bodyText(body) {
  if (typeof body === "string") return body.slice(0, LONGEST_REPLY);
  if (!/FormData|URLSearchParams/.test(body?.[Symbol.toStringTag])) return "";
  return new URLSearchParams([...body].filter(([, value]) => typeof value === "string")).toString();
}

/** @param {Win} win @param {unknown} reference @param {unknown} verb @param {unknown} [body] @returns {string} its URL */
function noteRequest(win, reference, verb, body) {
  const url = absolute(reference, win.document.baseURI);
  const [link, method] = [withoutTimestamp(url), String(verb ?? "GET").toUpperCase()];
  if (link !== url) timestamped.push(url);
  // The URL is all the evidence for a GET of the page's load.
  const hasEvidence = url.startsWith("http") && (gesture.cues || method !== "GET" || link !== url);
  const answer = hasEvidence ? announce({ via: "script", method, url, link, body: bodyText(body) }) : null;
  sight(link, "api", method, answer?.operation);
  countPoll(url);
  return url;
}

/** The network guard never sees a socket's messages. @param {WebSocket} socket @param {unknown} data */
function maySend(socket, data) {
  const body = typeof data === "string" ? bodyText(data) : "\0";
  const answer = announce({ via: "socket", method: "GET", url: socket.url, body });
  sight(socket.url, "api", "GET", answer?.operation);
  return answer?.send ?? !state.armed;
}

/** @param {string} url @param {string} text */
function noteReply(url, text) {
  if (!state.armed) noteData(url, text);
  if (text.length > LONGEST_REPLY || !/\/|\.html?"/.test(text)) return;
  const name = url + digest(text);
  if (!repliesRead.has(name)) effect.replies.push([url, text]);
  repliesRead.add(name);
}

/** @param {string} url @param {Response} response */
async function readReply(url, response) {
  if (response.status) noteOutcome(url, response.status); // an opaque response has none
  const isJson = /[/+]json\b/.test(response.headers.get("content-type") ?? "");
  if (!isJson || !response.ok || Number(response.headers.get("content-length")) > LONGEST_REPLY) return;
  noteReply(response.url || url, await response.clone().text());
}

/** @param {Win} win */
function watchFetch(win) {
  wrap(win, "fetch", (original, self, args) => {
    const [input, options] = args;
    const url = noteRequest(win, input?.url ?? input, options?.method ?? input?.method, options?.body);
    const done = beginWork(url);
    const reply = until(apply(original, self, args), done);
    apply(native.then, reply, [
      (/** @type {Response} */ response) => readReply(url, response).catch((error) => noteRejection(url, error)),
      (/** @type {unknown} */ error) => noteRejection(url, error),
    ]);
    return reply;
  });
  for (const name of ["json", "text", "blob", "arrayBuffer", "formData"]) {
    wrap(win.Response.prototype, name, (original, self, args) => {
      const isUnread = !self.bodyUsed;
      const body = until(apply(original, self, args), beginWork(self.url));
      if (isUnread) apply(native.then, body, [null, (/** @type {unknown} */ error) => noteRejection(self.url, error)]);
      return body;
    });
  }
  wrap(win.Navigator.prototype, "sendBeacon", (original, self, args) => {
    noteRequest(win, args[0], "POST", args[1]);
    return apply(original, self, args);
  });
}

/** @param {Win} win */
function watchXhr(win) {
  /** @type {WeakMap<XMLHttpRequest, any[]>} */
  const opened = new WeakMap();
  wrap(win.XMLHttpRequest.prototype, "open", (original, self, args) => {
    opened.set(self, args);
    return apply(original, self, args);
  });
  wrap(win.XMLHttpRequest.prototype, "send", (original, xhr, args) => {
    const [method, reference] = opened.get(xhr) ?? [];
    const url = method && noteRequest(win, reference, method, args[0]);
    const done = beginWork(url);
    listen(xhr, "error", () => noteOutcome(url, 0));
    listen(xhr, "loadend", () => {
      if (xhr.status) noteOutcome(url, xhr.status);
      if (xhr.status === 200 && /[/+]json\b/.test(xhr.getResponseHeader("content-type") ?? "")) {
        const body = xhr.response;
        noteReply(xhr.responseURL, typeof body === "string" ? body : (native.stringify(body) ?? ""));
      }
      done();
    });
    try {
      return apply(original, xhr, args);
    } catch (error) {
      done();
      throw error;
    }
  });
}

/** @type {WeakMap<EventTarget, () => void>} */
const awaitedAnswers = new WeakMap();

/** Waits a little for a socket or a worker to say something. @param {EventTarget} peer */
function awaitAnswer(peer, patience = SHORT_PATIENCE) {
  if (!awaitedAnswers.has(peer)) listen(peer, "message error close", () => awaitedAnswers.get(peer)?.());
  awaitedAnswers.get(peer)?.();
  awaitedAnswers.set(peer, beginWork("", patience));
}

/** @param {Win} win */
function watchChannels(win) {
  for (const name of ["WebSocket", "EventSource", "Worker"]) {
    wrapConstructor(win, name, (original, args, subclass) => {
      const url = absolute(args[0], win.document.baseURI);
      if (name === "Worker") sight(url, "script");
      else sight(name === "WebSocket" ? url.replace(/^http/, "ws") : url, "api");
      // The guard never sees a socket.
      if (state.held && name === "WebSocket") throw new win.DOMException("The socket was refused", "SecurityError");
      const peer = construct(original, args, subclass);
      awaitAnswer(peer, name === "Worker" ? 2 * SHORT_PATIENCE : SHORT_PATIENCE);
      return peer;
    });
  }
  wrap(win.Worker.prototype, "postMessage", (original, self, args) => {
    awaitAnswer(self);
    routing.unseen = true;
    return apply(original, self, args);
  });
  wrap(win.WebSocket.prototype, "send", (original, self, args) => {
    if (!maySend(self, args[0])) return;
    awaitAnswer(self);
    apply(original, self, args);
  });
  // It would answer for the site on later pages, past the guard.
  wrap(win.ServiceWorkerContainer?.prototype, "register", (_, _self, [script]) => {
    sight(absolute(script, win.document.baseURI), "script");
    return Promise.reject(new win.DOMException("Service workers are off", "SecurityError"));
  });
  // More ways to send that the guard cannot see. Pages expect that a browser may lack them.
  for (const name of [
    "SharedWorker",
    "WebSocketStream",
    "WebTransport",
    "RTCPeerConnection",
    "webkitRTCPeerConnection",
    "fetchLater",
  ]) {
    delete (/** @type {any} */ (win)[name]);
  }
}

/** Work that involves no request. @param {Win} win */
function watchLocalWork(win) {
  /** @type {[any, string][]} */
  const promising = [
    [win.Blob.prototype, "text arrayBuffer"],
    [win.ReadableStreamDefaultReader.prototype, "read"],
    [win.FileSystemDirectoryHandle?.prototype, "getFileHandle getDirectoryHandle"],
    [win.FileSystemFileHandle?.prototype, "getFile"],
    [win.SubtleCrypto?.prototype, "digest decrypt encrypt importKey deriveKey generateKey sign verify"],
    [win.WebAssembly, "compile instantiate compileStreaming instantiateStreaming"],
  ];
  for (const [owner, names] of promising) {
    for (const name of names.split(" ")) {
      wrap(owner, name, (original, self, args) => until(apply(original, self, args), beginWork()));
    }
  }
  /** @param {string} endings @returns {Around} */
  const database = (endings) => (original, self, args) => {
    const job = apply(original, self, args);
    databaseOrigins.add(win.origin);
    listen(job, endings, beginWork("", waiting.patience));
    return job;
  };
  wrap(win.IDBFactory.prototype, "open", database("success error blocked"));
  wrap(win.IDBDatabase.prototype, "transaction", database("complete abort"));
  /** @type {Around} */
  const store = (original, self, args) => {
    databaseOrigins.add(win.origin);
    return until(apply(original, self, args), beginWork());
  };
  wrap(win.CacheStorage?.prototype, "open", store);
  wrap(win.StorageManager?.prototype, "getDirectory", store);
}

installers.window.push(watchFetch, watchXhr, watchChannels, watchLocalWork);
