// Puts the report together, and keeps the list in step with the address.

import { linkOn, readCrawl } from "./crawl.js";
import { byId, counted, element, number, readable, showMore } from "./dom.js";
import { download } from "./download.js";
import { addressOf, NO_FILTERS, readQuery } from "./query.js";
import { row } from "./rows.js";
import { searcher } from "./search.js";
import { showSections } from "./sections.js";
import { showTree } from "./tree.js";
import { VIEWS } from "./views.js";

/** @typedef {import("./crawl.js").Target} Target */
/** @typedef {import("./query.js").Query} Query */
/** @typedef {import("./views.js").View} View */

const FIRST_ROWS = matchMedia("(max-width: 1040px)").matches ? 10 : 25;
const MORE_ROWS = 100;
const FIELDS = /** @type {const} */ (["search", "kind", "foundBy", "side"]);

const crawl = await readCrawl(byId("data").textContent ?? "").catch((error) => {
  byId("site").textContent = "This report is damaged or was cut short";
  throw error;
});
const members = new Map(VIEWS.map((view) => [view.id, view.members(crawl)]));
const tabs = new Map(VIEWS.map((view) => [view, tabFor(view)]));
const filters = /** @type {HTMLFormElement} */ (byId("filters"));

/** @param {View} view */
function tabFor(view) {
  const rows = listed(view.id);
  // The summary and the CSV count a URL once, however many operations fail there.
  const size = view.id === "broken" ? new Set(rows.map(({ url }) => url)).size : rows.length;
  const count = element("b", number(size));
  const tab = view.tone ? element(`a.${view.tone}`, count, view.name) : element("a", view.name, count);
  tab.classList.toggle("none", !size);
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
  byId("notice").textContent = notices().filter(Boolean).join(" ");
  byId("notice").hidden = !byId("notice").textContent;
}

function notices() {
  if (crawl.leftOut) {
    return [
      crawl.stopped,
      `This crawl is too large for one page: the ${counted(crawl.leftOut, "record")} furthest from the start`,
      "are left out. Export it as CSV or JSON Lines to get them all.",
    ];
  }
  const unfetched = crawl.targets.filter(({ page }) => !page);
  const queued = unfetched.filter((target) => target.queued).length;
  const deeper = unfetched.filter(({ link }) => link?.skipped === "depth").length;
  return [
    (crawl.stopped || queued || deeper) && "This is not the whole site.",
    crawl.stopped,
    queued && !crawl.stopped && `The crawl has no record of ${counted(queued, "queued URL")}.`,
    deeper && `The depth limit left ${counted(deeper, "linked URL")} uncrawled.`,
  ];
}

function currentView() {
  const { list } = readQuery();
  return VIEWS.find(({ id }) => id === list) ?? VIEWS.find(({ id }) => listed(id).length) ?? VIEWS[0];
}

function showAddress() {
  const query = readQuery();
  for (const name of FIELDS) filters[name].value = query[name];
  showList(currentView(), query);
}

/**
 * @param {View} view
 * @param {Query} query
 */
function showList(view, query) {
  for (const [other, tab] of tabs) {
    tab.ariaCurrent = other === view ? "true" : null;
    tab.setAttribute("href", addressOf({ ...query, list: other.id, page: "" }));
  }
  byId("heading").textContent = view.heading;
  byId("explanation").textContent = view.explanation;
  const chosen = query.page || query.section;
  const name = element("bdi.url", readable(chosen, crawl.origin));
  byId("chosen").replaceChildren(query.page ? "Only " : "Only URLs in ", name);
  byId("chosen").hidden = !chosen;
  byId("clear").hidden = addressOf({ ...query, list: "" }) === "#";

  const search = searcher(crawl, query);
  const { own, related } = search(view, listed(view.id));
  const matches = own.concat(related);
  const nothing = listed(view.id).length ? "Nothing here matches the filters." : view.empty;
  /** @type {(target: Target, index: number) => HTMLElement} */
  const draw = (target, index) => {
    const isOnSoughtPage = index >= own.length && view.lists !== "pages" && target.source;
    const seen = isOnSoughtPage ? { ...target, link: linkOn(target, isOnSoughtPage) } : target;
    const item = row(seen, view.describe, crawl.origin);
    const heading = view.lists === "pages" ? "Pages that hold this link" : "On pages that match";
    if (index === own.length) item.prepend(element("h3", heading));
    return item;
  };
  showMore(byId("rows"), byId("more"), matches, [FIRST_ROWS, MORE_ROWS], draw, (shown) => {
    byId("shown").textContent = shown ? `${number(shown)} of ${number(matches.length)}` : nothing;
  });
  byId("elsewhere").replaceChildren(...(query.search && !own.length ? otherLists(view, query, search) : []));
  byId("download").hidden = !matches.length;
  byId("download").onclick = () => download(view, matches);
}

/**
 * Links to the other lists in which a search has hits.
 * @param {View} current
 * @param {Query} query
 * @param {ReturnType<typeof searcher>} search
 */
function otherLists(current, query, search) {
  const links = VIEWS.filter((view) => view !== current).flatMap((view) => {
    const { length } = search(view, listed(view.id)).own;
    const link = element("a", `${view.name} (${number(length)})`);
    link.setAttribute("href", addressOf({ ...query, list: view.id }));
    return length ? [", ", link] : [];
  });
  return links.length ? ["Found in ", ...links.slice(1), "."] : [];
}

/** @param {Partial<Query>} query */
function go(query) {
  history.pushState(null, "", addressOf({ list: currentView().id, ...NO_FILTERS, ...query }));
  showAddress();
  byId("heading").focus();
}

showHeader();
showAddress();
byId("report").hidden = false;
const sitePages = listed("pages").flatMap((target) => target.page ?? []);
showTree(sitePages, crawl.origin, (page) => go({ list: "pages", page }));
showSections(sitePages, crawl.origin, (section) => go({ list: "pages", section }));
addEventListener("hashchange", showAddress);
filters.addEventListener("input", () => {
  const view = currentView();
  const query = { ...readQuery(), list: view.id };
  for (const name of FIELDS) query[name] = filters[name].value;
  history.replaceState(null, "", addressOf(query));
  showList(view, query);
});
filters.addEventListener("submit", (event) => event.preventDefault());
byId("clear").addEventListener("click", () => go({}));
