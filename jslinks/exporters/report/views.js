// The report's lists: what belongs in each, in what order, and what its rows say.

import { isDestination } from "./crawl.js";
import { cutFamily, evidence, holders, holdUp, redirection, sameTitle, shortfall, wayIn } from "./rows.js";

/** @typedef {import("./crawl.js").Crawl} Crawl */
/** @typedef {import("./crawl.js").Page} Page */
/** @typedef {import("./crawl.js").Target} Target */

/**
 * @typedef {object} View
 * @property {string} id
 * @property {string} name
 * @property {string} [tone] Findings have one, and get a tile.
 * @property {string} heading
 * @property {string} explanation
 * @property {string} empty
 * @property {"links" | "pages" | "faults"} lists A fault is a link that must be mended on each page that has it.
 * @property {(crawl: Crawl) => Target[]} members
 * @property {import("./rows.js").Describe} describe
 */

const KINDS = ["page", "form", "api", "other", "asset"];

/**
 * @param {(target: Target) => unknown} holds
 * @param {(target: Target) => number} [rank] The lowest comes first.
 * @returns {View["members"]}
 */
function where(holds, rank) {
  return ({ targets }) => (rank ? targets.filter(holds).sort((a, b) => rank(a) - rank(b)) : targets.filter(holds));
}

/** @param {Target} target */
function byInterest({ kind, internal, link }) {
  const doubt = (link?.guessed ? 4 : 0) + (internal ? 0 : 2) + (link?.steps.length ? 0 : 1);
  return KINDS.indexOf(kind) * 8 + doubt;
}

/** @param {Target} target */
function byUse({ sources }) {
  return -sources.length;
}

/** @param {Crawl} crawl */
function deadFragments({ pages }) {
  /** @type {Map<string, Target>} */
  const found = new Map();
  for (const source of pages) {
    for (const link of source.links) {
      for (const fragment of link.deadFragments) {
        const url = `${link.target.url}#${fragment}`;
        if (!found.has(url)) found.set(url, { ...link.target, url, link, source, sources: [] });
        found.get(url)?.sources.push(source);
      }
    }
  }
  return [...found.values()].sort((a, b) => byUse(a) - byUse(b));
}

/** @param {Crawl} crawl */
function duplicateTitles({ pages }) {
  /** @type {Map<string, Page[]>} */
  const byTitle = new Map();
  for (const page of pages) {
    if (!page.title || !isDestination(page) || !page.isIndexed || page.broken) continue;
    if (!byTitle.has(page.title)) byTitle.set(page.title, []);
    byTitle.get(page.title)?.push(page);
  }
  const groups = [...byTitle.values()].filter(({ length }) => length > 1).sort((a, b) => b.length - a.length);
  return groups.flatMap((namesakes) => namesakes.map((page) => ({ ...page.target, namesakes })));
}

/** @param {Crawl} crawl */
function cutExamples({ cuts, targets }) {
  const byExample = new Map(cuts.map((cut) => [cut.example, cut]));
  const examples = targets.filter(({ url, method }) => method === "GET" && byExample.has(url));
  return examples.map((target) => ({ ...target, cut: byExample.get(target.url) }));
}

/** @type {View[]} */
export const VIEWS = [
  {
    id: "hidden",
    name: "Hidden links",
    tone: "script",
    heading: "Links missed without JavaScript",
    explanation: "No page has these in its plain HTML. Each row says what reveals the link.",
    empty: "Every link is in some page's plain HTML.",
    lists: "links",
    members: where(({ plain, dead }) => !plain && !dead, byInterest),
    describe: evidence,
  },
  {
    id: "script-only",
    name: "Script-only pages",
    tone: "script",
    heading: "Pages reached only with JavaScript",
    explanation: "No chain of plain links leads here from the start, so most crawlers never see them.",
    empty: "Plain links lead to every page.",
    lists: "pages",
    members: where(({ page }) => page?.needsScript && isDestination(page) && !page.broken),
    describe: wayIn,
  },
  {
    id: "broken",
    name: "Broken links",
    tone: "broken",
    heading: "Broken links",
    explanation: "The most used come first. Crawl with -a check=all to try assets and other sites too.",
    empty: "None of the links that were tried is broken.",
    lists: "faults",
    members: where(({ broken }) => broken, byUse),
    describe: holders,
  },
  {
    id: "fragments",
    name: "Dead fragments",
    tone: "broken",
    heading: "Dead fragments",
    explanation: "The page opens, but nothing in it has the name after the #, even once its scripts have run.",
    empty: "Every #fragment that could be checked names something.",
    lists: "faults",
    members: deadFragments,
    describe: holders,
  },
  {
    id: "redirects",
    name: "Redirects",
    tone: "neutral",
    heading: "Redirects",
    explanation:
      "Where each one ends, and the pages that still link to the old address. " +
      "A page's own short link (rel=shortlink) is meant to redirect, and is left out.",
    empty: "None of the links that were tried redirects.",
    lists: "faults",
    members: where(({ page, dead, shortlink }) => page?.location && !dead && !shortlink, byUse),
    describe: redirection,
  },
  {
    id: "orphans",
    name: "Orphans",
    tone: "warning",
    heading: "Orphan pages",
    explanation: "They work, but a visitor cannot click through to them from the start.",
    empty: "No page is known to be cut off from the start.",
    lists: "pages",
    members: where(({ page }) => page?.orphan),
    describe: wayIn,
  },
  {
    id: "titles",
    name: "Duplicate titles",
    tone: "warning",
    heading: "Pages that share a title",
    explanation: "Pages with noindex, or with another page as their canonical, are left out.",
    empty: "No two pages have the same title.",
    lists: "pages",
    members: duplicateTitles,
    describe: sameTitle,
  },
  {
    id: "incomplete",
    name: "Not fully explored",
    tone: "warning",
    heading: "Pages not fully explored",
    explanation: "These may have links that the crawl did not find.",
    empty: "Every page was explored to its end.",
    lists: "pages",
    members: where(({ page, broken, dead }) => page && !page.complete && !broken && !dead),
    describe: shortfall,
  },
  {
    id: "held",
    name: "Requests held back",
    tone: "neutral",
    heading: "Requests held back",
    explanation: "These may change something on the site, so the crawl did not send them.",
    empty: "No request had to be held back.",
    lists: "links",
    members: where(({ held, page }) => held && !page, byInterest),
    describe: holdUp,
  },
  {
    id: "families",
    name: "Families cut",
    tone: "neutral",
    heading: "Families of pages that were cut",
    explanation: "Pages of one kind that went on without giving anything new, such as a calendar's months.",
    empty: "No family of pages was cut short.",
    lists: "links",
    members: cutExamples,
    describe: cutFamily,
  },
  {
    id: "links",
    name: "All links",
    heading: "All links",
    explanation: "Each distinct method, URL and operation, once.",
    empty: "The crawl found no links.",
    lists: "links",
    members: where(({ link }) => link),
    describe: evidence,
  },
  {
    id: "pages",
    name: "All pages",
    heading: "All pages",
    explanation: "The site's pages, nearest to the start first.",
    empty: "The crawl reached no page.",
    lists: "pages",
    members: where(({ page }) => page && isDestination(page), ({ page }) => page?.depth ?? 0),
    describe: wayIn,
  },
];
