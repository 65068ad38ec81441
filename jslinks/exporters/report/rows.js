// A list's row: a headline, a line that depends on the view, and details made when it is opened.

import { linkOn } from "./crawl.js";
import { counted, element, number, readable, shortened, showMore } from "./dom.js";

/** @typedef {import("./crawl.js").Target} Target */
/** @typedef {import("./crawl.js").Page} Page */
/** @typedef {import("./crawl.js").Step} Step */
/** @typedef {import("./dom.js").Child} Child */
/** @typedef {(target: Target, origin: string) => Child[]} Describe */

const STEPS_IN_LINE = 4;
const NAMESAKES_IN_LINE = 3;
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
    address(target.cut?.pattern ?? target.url, origin),
    target.operation && element("code", shortened(target.operation, 70)),
    label && element("bdi.label", shortened(label, 70)),
    element("span.badges", ...badges(target)),
  );
  const how = element("span.how", ...describe(target, origin).map(asItem));
  const details = element("details", element("summary", headline, how));
  details.addEventListener("toggle", () => details.append(facts(target, origin)), { once: true });
  return element("li", details);
}

/** @param {Target} target */
export function labelOf({ link, page, cut, namesakes }) {
  if (cut) return `${counted(cut.links, "link")} not followed`;
  if (namesakes) return page?.title ?? "";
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
export function shortfall({ page }, origin) {
  if (!page) return [];
  const sentences = page.shortfalls.map((text) => (origin ? text.replaceAll(` ${origin}/`, " /") : text));
  const chips = sentences.map((sentence) => element("span.step", shortened(sentence, 240)));
  return [...chips, page.controls.skipped > 0 && controlsPressed(page.controls)];
}

/** @type {Describe} */
export function holdUp(target, origin) {
  return [element("span.reason", `Held: ${target.reason}.`), ...evidence(target, origin)];
}

/** @type {Describe} */
export function sameTitle({ page, namesakes = [] }, origin) {
  const named = namesakes.slice(0, NAMESAKES_IN_LINE + 1).filter((other) => other !== page);
  const places = named.slice(0, NAMESAKES_IN_LINE).map((other) => place(other, origin));
  const rest = namesakes.length - 1 - places.length;
  return ["Also the title of", ...places, rest > 0 && `and ${counted(rest, "other page")}`];
}

/** @type {Describe} */
export function cutFamily({ cut, url }, origin) {
  if (!cut) return [];
  const why = element("span.reason", `Cut: ${cut.why}.`);
  return [why, "For example", address(url, origin), "·", "To crawl it all:", element("code", cut.option)];
}

/** @type {Describe} */
export function wayIn({ page }, origin) {
  return page?.parent && page.via ? sighting(page.via, page.parent, origin) : ["A start URL"];
}

/** @param {Target} target */
export function destination({ page }) {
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
  const chips = steps.slice(-STEPS_IN_LINE).map((step) => element("span.step", ...stepWords(step, 36)));
  if (steps.length > chips.length) chips[0] = counted(steps.length - chips.length + 1, "step");
  return ["On", place(page, origin), ...chips.flatMap((chip) => ["›", chip])];
}

/**
 * A selector stands only for a control that has no label.
 * @param {Step} step
 * @param {number} longest
 */
function stepWords({ do: gesture, on, text, value, times = 1 }, longest) {
  const name = Object.assign(element(text ? "bdi" : "code", shortened(text || on, longest)), { title: on });
  const entered = value && ` “${shortened(value, longest)}”`;
  return [element("b", gesture), " ", name, entered, times > 1 && ` ${number(times)} times`];
}

/** @param {Step[]} steps */
export function stepsText(steps) {
  return steps.map((step) => element("span", ...stepWords(step, Infinity)).textContent).join(", then ");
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
function controlsPressed({ found, tried, learned }) {
  const known = learned ? `, ${number(learned)} known from other pages` : "";
  return `${number(tried)} of ${counted(found, "control")} pressed${known}`;
}

/** @param {Target} target */
function badges({ kind, link, page, dead, broken, problem }) {
  /** @type {(tone: string, text: string) => HTMLElement} */
  const badge = (tone, text) => element(`span.badge.${tone}`, shortened(text, 48));
  return [
    kind !== "page" && badge("neutral", kind),
    link?.guessed && badge("warning", dead ? "dead guess" : "guess"),
    page?.location && badge("neutral", page.status === 200 ? "sent on by the page" : String(page.status)),
    broken && badge("broken", problem),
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
    ["Click depth", page?.isPage && page.clickDepth !== null && String(page.clickDepth)],
    ["Limits", page?.shortfalls.join(". ")],
    ["Controls", page?.controls.found && controlsPressed(page.controls)],
    ["Found by", target.foundBy.join(", ")],
    ["Steps", source && link?.steps.length && stepList(link.steps, source, origin)],
    [`On ${counted(sources.length, "page")}`, sources.length > 0 && sourceList(target, origin)],
  ];
  const known = entries.filter(([, value]) => value);
  return element("dl", ...known.flatMap(([name, value]) => [element("dt", name), element("dd", value)]));
}

/** @param {Target} target */
function answer(target) {
  const { status, page, problem } = target;
  const parts = [status, page?.content_type, problem !== `HTTP ${status}` && problem].filter(Boolean);
  return parts.length ? parts.join(" · ") : ["Not fetched", target.reason].filter(Boolean).join(": ");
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
  return element("ol", start, ...steps.map((step) => element("li", ...stepWords(step, Infinity))));
}

/**
 * @param {Target} target
 * @param {string} origin
 */
function sourceList(target, origin) {
  const list = element("ul");
  const more = element("button", "Show more pages");
  showMore(list, more, target.sources, [FIRST_SOURCES, MORE_SOURCES], (page) => {
    const { text, foundBy } = linkOn(target, page);
    const note = `${text && `“${shortened(text, 70)}” · `}${foundBy.join(", ")}`;
    return element("li", anchor(page.target, readable(page.url, origin)), " ", element("bdi.label", note));
  });
  return element("div", list, more);
}
