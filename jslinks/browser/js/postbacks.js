// Sends a form's POST that the host has found to read, such as a grid's pager, without leaving the page.

import { native } from "./base.js";
import { sight } from "./capture.js";
import { announce } from "./cues.js";
import { beginWork, until } from "./settle.js";

/**
 * Records the POST, and sends it if the host agrees.
 * @param {HTMLFormElement} form @param {HTMLElement | null} submitter @param {string} url
 * @returns {boolean} whether it was sent
 */
export function postBack(form, submitter, url) {
  const texts = [...new FormData(form, submitter)].filter(([, value]) => typeof value === "string");
  const body = new URLSearchParams(/** @type {string[][]} */ (texts));
  const answer = announce({ via: "form", method: "POST", url, body: body.toString() });
  sight(url, "form", "POST", answer?.operation);
  if (answer?.send) until(showAnswer(form, url, body), beginWork(url)).catch(() => {});
  return Boolean(answer?.send);
}

/** The form stays the same element, as scripts keep hold of it. @param {HTMLFormElement} form @param {string} url @param {URLSearchParams} body */
async function showAnswer(form, url, body) {
  const response = await native.fetch(url, { method: "POST", body });
  const type = response.headers.get("content-type") ?? "";
  if (!response.ok || !type.includes("html")) return;
  if (response.redirected) return sight(response.url, "page");
  const text = new TextDecoder(/charset=([\w-]+)/i.exec(type)?.[1] ?? "utf-8").decode(await response.arrayBuffer());
  const [shown, answer] = [form.ownerDocument, new DOMParser().parseFromString(text, "text/html")];
  const twin = answer.forms[[...shown.forms].indexOf(form)];
  // A form may hold the list, or only choose what the rest of the page lists.
  const holdsAll = twin && answer.links.length - twin.querySelectorAll("a[href]").length === linksOutside(form);
  if (holdsAll && twin.querySelector("a[href]")) form.replaceChildren(...twin.childNodes);
  else shown.body.replaceChildren(...answer.body.childNodes);
}

/** @param {HTMLFormElement} form */
function linksOutside(form) {
  return form.ownerDocument.links.length - form.querySelectorAll("a[href]").length;
}
