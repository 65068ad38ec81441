// A list's row: a headline, a line that depends on the view, and details made when it is opened.

import { counted, element, number, readable, shortened } from "./dom.js";

/** @typedef {import("./crawl.js").Target} Target */
/** @typedef {import("./crawl.js").Page} Page */
/** @typedef {import("./crawl.js").Step} Step */
/** @typedef {import("./dom.js").Child} Child */
/** @typedef {(target: Target, origin: string) => Child[]} Describe */

const STEPS_IN_LINE = 4;
const FIRST_SOURCES = 10;
const MORE_SOURCES = 500;

/** @type {Record<string, string>} */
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
  return link && source ? sighting(link, source, origin) : [];
}

/** @type {Describe} */
export function holders({ sources, source }, origin) {
  if (!source) return ["A start URL"];
  const others = sources.length - 1;
  return ["Linked from", place(source, origin), others > 0 && `and ${counted(others, "other page")}`];
}

/** @type {Describe} */
export function redirection(target, origin) {
  return ["Leads to", address(destination(target), origin), "·", ...holders(target, origin)];
}

/** @type {Describe} */
export function shortfall({ page }) {
  if (!page) return [];
  const { limits, error, controls } = page;
  const reasons = [...limits.map((limit) => LIMITS.get(limit) ?? limit), error];
  const chips = reasons.map((reason) => reason && element("span.step", shortened(reason, 160)));
  return [...chips, controls.found > 0 && controlsTried(controls)];
}

/** @type {Describe} */
export function wayIn({ page }, origin) {
  return page?.parent && page.via ? sighting(page.via, page.parent, origin) : ["A start URL"];
}

/** @param {Target} target */
function destination({ page }) {
  return page?.finalUrl || page?.location || "";
}

/**
 * @param {import("./crawl.js").Link} link
 * @param {Page} page
 * @param {string} origin
 * @returns {Child[]}
 */
function sighting({ steps, foundBy, hidden }, page, origin) {
  if (!hidden || !steps.length) {
    const way = Object.keys(FOUND).find((name) => foundBy.includes(name));
    return [way ? FOUND[way] : "On", place(page, origin)];
  }
  /** @type {Child[]} */
  const chips = steps.slice(-STEPS_IN_LINE).map((step) => {
    return element("span.step", ...stepWords(step, shortened(step.text || step.on, 36)));
  });
  if (steps.length > chips.length) chips[0] = counted(steps.length - chips.length + 1, "step");
  return ["On", place(page, origin), ...chips.flatMap((chip) => ["›", chip])];
}

/**
 * @param {Step} step
 * @param {string} name
 */
function stepWords(step, name) {
  return [element("b", step.do), " ", element("bdi", name), step.value && ` “${shortened(step.value, 36)}”`];
}

/** @param {Child} child */
function asItem(child) {
  return child && typeof child === "string" ? element("span", child) : child;
}

/**
 * @param {string} url
 * @param {string} origin
 */
function address(url, origin) {
  return element("bdi.url", shortened(readable(url, origin), 200));
}

/**
 * A lone slash is easily missed in a sentence.
 * @param {Page} page
 * @param {string} origin
 */
function place({ url }, origin) {
  return url === `${origin}/` ? "the home page" : address(url, origin);
}

/** @param {Page["controls"]} controls */
function controlsTried({ found, tried }) {
  return `${number(tried)} of ${counted(found, "control")} tried`;
}

/** @param {Target} target */
function badges({ kind, link, page, dead }) {
  /** @type {(tone: string, text: string) => HTMLElement} */
  const badge = (tone, text) => element(`span.badge.${tone}`, shortened(text, 48));
  return [
    kind !== "page" && badge("neutral", kind),
    link?.guessed && badge("warning", dead ? "dead guess" : "guess"),
    page?.location && badge("neutral", String(page.status)),
    page?.broken && !dead && badge("broken", page.problem),
  ];
}

/**
 * @param {Target} target
 * @param {string} origin
 */
function facts(target, origin) {
  const { link, source, page, sources } = target;
  /** @type {[string, Child][]} */
  const entries = [
    ["URL", anchor(target, target.url)],
    ["Answer", answer(target)],
    ["Leads to", page?.location && element("bdi.url", destination(target))],
    ["Title", page?.title],
    ["Limits", page?.limits.join("; ")],
    ["Controls", page?.controls.found && controlsTried(page.controls)],
    ["Found by", target.foundBy.join(", ")],
    ["Steps", source && link?.steps.length && stepList(link.steps, source, origin)],
    [`On ${counted(sources.length, "page")}`, sources.length > 0 && sourceList(target, origin)],
  ];
  const known = entries.filter(([, value]) => value);
  return element("dl", ...known.flatMap(([name, value]) => [element("dt", name), element("dd", value)]));
}

/** @param {Target} target */
function answer({ page, link, held }) {
  if (page) return [page.status, page.content_type, page.error].filter(Boolean).join(" · ");
  if (held) return "Not followed, because it may change something";
  return link?.skipped ? `Not fetched (${link.skipped})` : "Not fetched";
}

/**
 * A link to click, but only to a web page that is safe to open.
 * @param {Target} target
 * @param {string} text
 */
function anchor({ url, method, held }, text) {
  if (method !== "GET" || held || !/^https?:\/\//.test(url)) return element("bdi.url", text);
  return Object.assign(element("a.url", text), { href: url, target: "_blank", rel: "noreferrer" });
}

/**
 * @param {Step[]} steps
 * @param {Page} page
 * @param {string} origin
 */
function stepList(steps, page, origin) {
  const start = element("li", "Open ", anchor(page.target, readable(page.url, origin)));
  const items = steps.map((step) => {
    return element("li", ...stepWords(step, step.text), " ", element("code", step.on));
  });
  return element("ol", start, ...items);
}

/**
 * @param {Target} target
 * @param {string} origin
 */
function sourceList(target, origin) {
  const list = element("ul");
  const more = element("button", "Show more pages");
  /** @param {number} count */
  const show = (count) => {
    const from = list.childElementCount;
    for (const page of target.sources.slice(from, from + count)) {
      const [{ text, foundBy }] = page.links.filter((link) => link.target === target);
      const note = `${text && `“${shortened(text, 70)}” · `}${foundBy.join(", ")}`;
      const name = anchor(page.target, readable(page.url, origin));
      list.append(element("li", name, " ", element("bdi.label", note)));
    }
    more.hidden = list.childElementCount === target.sources.length;
  };
  more.addEventListener("click", () => show(MORE_SOURCES));
  show(FIRST_SOURCES);
  return element("div", list, more);
}
