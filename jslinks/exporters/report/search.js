// Which rows of a list a query keeps.

import { readable } from "./dom.js";
import { labelOf } from "./rows.js";

/** @typedef {import("./crawl.js").Crawl} Crawl */
/** @typedef {import("./crawl.js").Page} Page */
/** @typedef {import("./crawl.js").Target} Target */
/** @typedef {import("./query.js").Query} Query */
/** @typedef {import("./views.js").View} View */

/**
 * @typedef {object} Matches
 * @property {Target[]} own Rows that have every word.
 * @property {Target[]} related Links on a page that was searched for; or pages that hold a link that was.
 */

/**
 * @param {Crawl} crawl
 * @param {Query} query
 * @returns {(view: View, members: Target[]) => Matches}
 */
export function searcher(crawl, query) {
  const words = query.search.split(/\s+/).filter(Boolean);
  const named = words.length === 1 ? targetAt(crawl, words[0]) : undefined;
  const holding = new Set(named?.sources);
  const wanted = words.map((word) => word.toLowerCase());
  // A URL pasted from the address bar may have a fragment that the link lacks.
  const bare = wanted.map((word) => (word.includes("/") ? word.replace(/(.)#(?![/!]).*/, "$1") : word));
  return (view, members) => {
    const kept = members.filter((target) => passes(target, query));
    if (!words.length) return { own: kept, related: [] };
    const sought = view.id === "fragments" ? wanted : bare;
    /** @type {Matches} */
    const matches = { own: [], related: [] };
    for (const target of kept) {
      const text = (target.searchText ??= searchText(target));
      const missing = sought.filter((word) => !text.includes(word));
      if (named && target.url === named.url) matches.own.unshift(target);
      else if (!missing.length) matches.own.push(target);
      else if (view.lists === "pages") {
        if (target.page && holding.has(target.page)) matches.related.push(target);
      } else {
        const source = target.sources.find((page) => missing.every((word) => urlText(page).includes(word)));
        if (source) matches.related.push({ ...target, source });
      }
    }
    return matches;
  };
}

/**
 * @param {Target} target
 * @param {Query} query
 */
function passes(target, { kind, foundBy, side, section, page }) {
  return (
    (!kind || target.kind === kind) &&
    (!foundBy || target.foundBy.includes(foundBy)) &&
    (!side || target.internal === (side === "internal")) &&
    (!page || target.url === page) &&
    target.url.startsWith(section)
  );
}

/**
 * @param {Crawl} crawl
 * @param {string} word A URL or a path, as typed or pasted.
 */
function targetAt({ targets, origin }, word) {
  const base = origin || undefined;
  if (!word.includes("/") || !URL.canParse(word, base)) return undefined;
  const { href } = new URL(word, base);
  return targets.find(({ url }) => url === href) ?? targets.find(({ url }) => url === href.split("#")[0]);
}

/** @param {Target} target */
function searchText(target) {
  const { method, url, operation, status, problem, page, link, cut } = target;
  const steps = link?.steps.map((step) => step.text) ?? [];
  const parts = [method, spellings(url), operation, labelOf(target), page?.title, status, problem, cut?.pattern];
  const reasons = [target.held && target.reason, ...(page?.shortfalls ?? [])];
  return [...parts, ...steps, ...reasons].filter(Boolean).join(" ").toLowerCase();
}

/** @param {Page} page */
function urlText(page) {
  return (page.searchText ??= spellings(page.url).toLowerCase());
}

/** @param {string} url */
function spellings(url) {
  return url.includes("%") ? `${url} ${readable(url, "")}` : url;
}
