// The report's lists: what belongs in each, in what order, and what its rows say.

import { isPage } from "./crawl.js";
import { evidence, holders, redirection, shortfall, wayIn } from "./rows.js";

/** @typedef {import("./crawl.js").Target} Target */

/**
 * @typedef {object} View
 * @property {string} id
 * @property {string} name
 * @property {string} [tone] Findings have one, and get a tile.
 * @property {string} heading
 * @property {string} explanation
 * @property {string} empty
 * @property {(target: Target) => unknown} holds
 * @property {(target: Target) => number} [rank] The lowest comes first.
 * @property {import("./rows.js").Describe} describe
 */

const KINDS = ["page", "form", "api", "other", "asset"];

/** @param {Target} target */
function byInterest({ kind, internal, link }) {
  const doubt = (link?.guessed ? 4 : 0) + (internal ? 0 : 2) + (link?.steps.length ? 0 : 1);
  return KINDS.indexOf(kind) * 8 + doubt;
}

/** @param {Target} target */
function byUse({ sources }) {
  return -sources.length;
}

/**
 * Where a redirect ends badly, the link to mend is the one to the redirect.
 * @param {Target} target
 */
function isLinkedDirectly({ page, sources }) {
  return !page?.referrer || !sources.length || sources.some((source) => !source.location);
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
    holds: ({ plain, dead }) => !plain && !dead,
    rank: byInterest,
    describe: evidence,
  },
  {
    id: "script-only",
    name: "Script-only pages",
    tone: "script",
    heading: "Pages reached only with JavaScript",
    explanation: "No chain of plain links leads here from the start, so most crawlers never see them.",
    empty: "Plain links lead to every page.",
    holds: ({ page }) => page?.needsScript && isPage(page) && !page.broken,
    describe: wayIn,
  },
  {
    id: "broken",
    name: "Broken links",
    tone: "broken",
    heading: "Broken links",
    explanation: "The most used come first. Crawl with -a check=all to try assets and other sites too.",
    empty: "None of the links that were tried is broken.",
    holds: (target) => target.page?.broken && !target.dead && isLinkedDirectly(target),
    rank: byUse,
    describe: holders,
  },
  {
    id: "redirects",
    name: "Redirects",
    tone: "neutral",
    heading: "Redirects",
    explanation: "Where each one ends, and the pages that still link to the old address.",
    empty: "None of the links that were tried redirects.",
    holds: ({ page, dead }) => page?.location && !dead,
    rank: byUse,
    describe: redirection,
  },
  {
    id: "incomplete",
    name: "Not fully explored",
    tone: "warning",
    heading: "Pages not fully explored",
    explanation: "These may have links that the crawl did not find.",
    empty: "Every page was explored to its end.",
    holds: ({ page }) => page && !page.complete && !page.broken,
    describe: shortfall,
  },
  {
    id: "held",
    name: "Requests held back",
    tone: "neutral",
    heading: "Requests held back",
    explanation:
      "These may change something on the site, so they are reported and not followed. " +
      "Only GraphQL queries, and a page's own POST as it loads, are let through.",
    empty: "No request had to be held back.",
    holds: ({ held, page }) => held && !page,
    rank: byInterest,
    describe: evidence,
  },
  {
    id: "links",
    name: "All links",
    heading: "All links",
    explanation: "Each distinct method and URL, once.",
    empty: "The crawl found no links.",
    holds: ({ link }) => link,
    describe: evidence,
  },
  {
    id: "pages",
    name: "All pages",
    heading: "All pages",
    explanation: "The site's pages, nearest to the start first.",
    empty: "The crawl reached no page.",
    holds: ({ page }) => page && isPage(page),
    rank: ({ page }) => page?.depth ?? 0,
    describe: wayIn,
  },
];
