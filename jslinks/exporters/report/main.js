// Puts the report together, and keeps the list in step with the chosen view and filters.

import { readCrawl } from "./crawl.js";
import { byId, counted, element, number, readable } from "./dom.js";
import { labelOf, row } from "./rows.js";
import { showStructure } from "./structure.js";
import { VIEWS } from "./views.js";

/** @typedef {import("./crawl.js").Target} Target */
/** @typedef {import("./views.js").View} View */

const FIRST_ROWS = matchMedia("(max-width: 1040px)").matches ? 10 : 25;
const MORE_ROWS = 100;
const FILTERS = ["search", "kind", "foundBy", "side"];

const crawl = await readCrawl(byId("data").textContent ?? "").catch((error) => {
  byId("site").textContent = "This report is damaged or was cut short";
  throw error;
});
const members = new Map(VIEWS.map((view) => [view.id, membersOf(view)]));
const tabs = new Map(VIEWS.map((view) => [view, tabFor(view)]));
const filters = /** @type {HTMLFormElement} */ (byId("filters"));
let current = VIEWS[0];
/** @type {Target[]} */
let matches = [];

/** @param {View} view */
function membersOf({ holds, rank }) {
  const targets = crawl.targets.filter(holds);
  return rank ? targets.sort((a, b) => rank(a) - rank(b)) : targets;
}

/** @param {View} view */
function tabFor(view) {
  const { length } = listed(view.id);
  const count = element("b", number(length));
  const tab = view.tone ? element(`a.${view.tone}`, count, view.name) : element("a", view.name, count);
  tab.setAttribute("href", `#${view.id}`);
  tab.classList.toggle("none", !length);
  return byId(view.tone ? "findings" : "everything").appendChild(tab);
}

/** @param {string} id */
function listed(id) {
  return members.get(id) ?? [];
}

function showHeader() {
  const site = crawl.origin.replace(/^https?:\/\//, "") || "An empty crawl";
  document.title = `${site} · jslinks report`;
  byId("site").textContent = site;
  const distinct = listed("links").length;
  const hidden = listed("hidden").length;
  const share = Math.round((100 * hidden) / distinct);
  byId("totals").append(
    `${counted(listed("pages").length, "page")} with ${counted(crawl.links, "link")}, `,
    `${number(distinct)} of them distinct.`,
    hidden ? ` A crawler without JavaScript misses ${number(hidden)}${share ? ` (${share}%)` : ""}.` : "",
  );
  byId("notice").textContent = caveat();
  byId("notice").hidden = !byId("notice").textContent;
}

function caveat() {
  if (crawl.leftOut) {
    return (
      `This crawl is too large for one page: the ${counted(crawl.leftOut, "record")} furthest ` +
      "from the start are left out. Export it as CSV or JSON Lines to get them all."
    );
  }
  const { length } = crawl.targets.filter(({ queued, page }) => queued && !page);
  return length ? `This is not the whole crawl: it has no record of ${counted(length, "queued URL")}.` : "";
}

function showView() {
  current =
    VIEWS.find((view) => `#${view.id}` === location.hash) ??
    VIEWS.find((view) => listed(view.id).length) ??
    VIEWS[0];
  for (const [view, tab] of tabs) tab.ariaCurrent = view === current ? "true" : null;
  byId("heading").textContent = current.heading;
  byId("explanation").textContent = current.explanation;
  showMatches();
}

/** @param {Target} target */
function searchText(target) {
  const { method, url, page, link } = target;
  const steps = link?.steps.map((step) => step.text) ?? [];
  const decoded = url.includes("%") && readable(url, "");
  const parts = [method, url, decoded, labelOf(target), page?.title, page?.problem];
  return [...parts, ...steps].filter(Boolean).join(" ").toLowerCase();
}

function showMatches() {
  /** @type {string[]} */
  const [search, kind, foundBy, side] = FILTERS.map((name) => filters[name].value);
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  matches = listed(current.id).filter(
    (target) =>
      (!kind || target.kind === kind) &&
      (!foundBy || target.foundBy.includes(foundBy)) &&
      (!side || target.internal === (side === "internal")) &&
      words.every((word) => (target.searchText ??= searchText(target)).includes(word)),
  );
  const exact = matches.findIndex((target) => target.url === search);
  if (exact > 0) matches.unshift(...matches.splice(exact, 1));
  byId("clear").hidden = !(search || kind || foundBy || side);
  byId("rows").replaceChildren();
  showRows(FIRST_ROWS);
}

/** @param {number} count */
function showRows(count) {
  const rows = byId("rows");
  const next = matches.slice(rows.childElementCount, rows.childElementCount + count);
  rows.append(...next.map((target) => row(target, current.describe, crawl.origin)));
  byId("more").hidden = rows.childElementCount === matches.length;
  const nothing = listed(current.id).length ? "Nothing here matches the filters." : current.empty;
  byId("shown").textContent = matches.length
    ? `${number(rows.childElementCount)} of ${number(matches.length)}`
    : nothing;
}

/** @param {string} prefix */
function showPages(prefix) {
  filters.reset();
  filters.search.value = prefix;
  history.pushState(null, "", "#pages");
  showView();
  byId("heading").scrollIntoView({ block: "nearest" });
}

showHeader();
showView();
byId("report").hidden = false;
showStructure(
  listed("pages").flatMap((target) => target.page ?? []),
  crawl.origin,
  showPages,
);
addEventListener("hashchange", showView);
filters.addEventListener("input", showMatches);
filters.addEventListener("submit", (event) => event.preventDefault());
byId("more").addEventListener("click", () => showRows(MORE_ROWS));
byId("clear").addEventListener("click", () => {
  filters.reset();
  showMatches();
});
