// A list's row: a headline, a line that depends on the view, and details made when it is opened.

import { counted, element, number, readable, shortened } from "./dom.js";

/** @typedef {import("./crawl.js").Target} Target */
/** @typedef {(target: Target, origin: string) => import("./dom.js").Child[]} Describe */

const STEPS_IN_LINE = 4;
const FIRST_SOURCES = 10;
const MORE_SOURCES = 500;

const FOUND = {
  markup: "In the HTML of",
  header: "In a response header of",
  sitemap: "Listed in",
  gesture: "Shown by a gesture on",
  script: "Made by a script on",
  learned: "Behind a control known from other pages, on",
  source: "Read in the code of",
};

// Any other limit is shown as the record has it.
const LIMITS = new Map([
  ["timeout", "ran out of time (JSLINKS_PAGE_TIMEOUT)"],
  ["controls", "has more controls than are tried"],
  ["endless", "a control gave new links without end"],
  ["reloads", "needs more reloads than are allowed"],
  ["script_failed", "one of its scripts did not load"],
  ["script_hung", "one of its scripts hung"],
  ["slow_request", "one of its requests did not finish"],
  ["request_failed", "one of its requests failed"],
  ["link count", "has more links than are kept"],
  ["size", "too large to read"],
  ["nesting", "nested too deeply to read"],
]);

/**
 * @param {Target} target
 * @param {Describe} describe
 * @param {string} origin
 */
export function row(target, describe, origin) {
  const label = labelOf(target);
  const headline = element(
    "span.headline",
    target.method !== "GET" && element("span.badge.warning", target.method),
    address(target.url, origin),
    label && element("bdi.label", shortened(label, 70)),
    element("span.badges", ...badges(target)),
  );
  const how = element("span.how", ...describe(target, origin).map(asItem));
  const details = element("details", element("summary", headline, how));
  details.addEventListener("toggle", () => details.append(facts(target, origin)), { once: true });
  return element("li", details);
}

/** @param {Target} target */
export function labelOf({ link, page }) {
  return link?.text || page?.title || "";
}

/** @type {Describe} */
export function evidence({ link, source }, origin) {
  return sighting(link, source, origin);
}

/** @type {Describe} */
export function holders({ sources, source }, origin) {
  if (!source) return ["A start URL"];
  const others = sources.length - 1;
  return ["Linked from", place(source, origin), others > 0 && `and ${counted(others, "other page")}`];
}

/** @type {Describe} */
export function redirection(target, origin) {
  const { finalUrl, location } = target.page;
  return ["Leads to", address(finalUrl || location, origin), "·", ...holders(target, origin)];
}

/** @type {Describe} */
export function shortfall({ page: { limits, error, controls } }) {
  const reasons = [...limits.map((limit) => LIMITS.get(limit) ?? limit), error].filter(Boolean);
  const chips = reasons.map((reason) => element("span.step", shortened(reason, 160)));
  return [...chips, controls.found > 0 && controlsTried(controls)];
}

/** @type {Describe} */
export function wayIn({ page }, origin) {
  return page.parent ? sighting(page.via, page.parent, origin) : ["A start URL"];
}

function sighting({ steps, foundBy, hidden }, page, origin) {
  if (!hidden || !steps.length) {
    const way = Object.keys(FOUND).find((name) => foundBy.includes(name));
    return [FOUND[way] ?? "On", place(page, origin)];
  }
  const chips = steps.slice(-STEPS_IN_LINE).map((step) => {
    return element("span.step", ...stepWords(step, shortened(step.text || step.on, 36)));
  });
  if (steps.length > chips.length) chips[0] = counted(steps.length - chips.length + 1, "step");
  return ["On", place(page, origin), ...chips.flatMap((chip) => ["›", chip])];
}

function stepWords(step, name) {
  return [element("b", step.do), " ", element("bdi", name), step.value && ` “${shortened(step.value, 36)}”`];
}

function asItem(child) {
  return typeof child === "string" ? element("span", child) : child;
}

function address(url, origin) {
  return element("bdi.url", shortened(readable(url, origin), 200));
}

/** A lone slash is easily missed in a sentence. */
function place({ url }, origin) {
  return url === `${origin}/` ? "the home page" : address(url, origin);
}

function controlsTried({ found, tried }) {
  return `${number(tried)} of ${counted(found, "control")} tried`;
}

/** @param {Target} target */
function badges({ kind, link, page, dead }) {
  const badge = (tone, text) => element(`span.badge.${tone}`, shortened(text, 48));
  return [
    kind !== "page" && badge("neutral", kind),
    link?.guessed && badge("warning", dead ? "dead guess" : "guess"),
    page?.location && badge("neutral", String(page.status)),
    page?.broken && !dead && badge("broken", page.problem),
  ];
}

/** @param {Target} target */
function facts(target, origin) {
  const { link, page, sources } = target;
  const entries = [
    ["URL", opener(target, target.url)],
    ["Answer", answer(target)],
    ["Leads to", page?.location && element("bdi.url", page.finalUrl || page.location)],
    ["Title", page?.title],
    ["Limits", page?.limits.join("; ")],
    ["Controls", page?.controls.found > 0 && controlsTried(page.controls)],
    ["Found by", target.foundBy.join(", ")],
    ["Steps", link?.steps.length > 0 && stepList(link.steps, target.source, origin)],
    [`On ${counted(sources.length, "page")}`, sources.length > 0 && sourceList(target, origin)],
  ];
  const pairs = entries.filter(([, value]) => value).map(([name, value]) => [element("dt", name), element("dd", value)]);
  return element("dl", ...pairs.flat());
}

/** @param {Target} target */
function answer({ page, link, held }) {
  if (page) return [page.status, page.content_type, page.error].filter(Boolean).join(" · ");
  if (held) return "Not followed, because it may change something";
  return link.skipped ? `Not fetched (${link.skipped})` : "Not fetched";
}

/** A link to click, but only to a web page that is safe to open. */
function opener({ url, method, held }, text) {
  if (method !== "GET" || held || !/^https?:\/\//.test(url)) return element("bdi.url", text);
  return Object.assign(element("a.url", text), { href: url, target: "_blank", rel: "noreferrer" });
}

function stepList(steps, page, origin) {
  const start = element("li", "Open ", opener(page.target, readable(page.url, origin)));
  const items = steps.map((step) => element("li", ...stepWords(step, step.text), " ", element("code", step.on)));
  return element("ol", start, ...items);
}

/** @param {Target} target */
function sourceList(target, origin) {
  const list = element("ul");
  const more = element("button", "Show more pages");
  const show = (count) => {
    const from = list.childElementCount;
    for (const page of target.sources.slice(from, from + count)) {
      const { text, foundBy } = page.links.find((link) => link.target === target);
      const note = `${text && `“${shortened(text, 70)}” · `}${foundBy.join(", ")}`;
      list.append(element("li", opener(page.target, readable(page.url, origin)), " ", element("bdi.label", note)));
    }
    more.hidden = list.childElementCount === target.sources.length;
  };
  more.addEventListener("click", () => show(MORE_SOURCES));
  show(FIRST_SOURCES);
  return element("div", list, more);
}
