// The site's sections by path, each with a bar of its pages.

import { byId, element, number, readable, showMore } from "./dom.js";

/** @typedef {import("./crawl.js").Page} Page */

export const TONES = { plain: "Plain links", script: "Script-only", broken: "Broken" };
const FIRST_SECTIONS = 8;
const MORE_SECTIONS = 100;

/** @param {Page} page */
export function toneOf(page) {
  if (page.broken) return "broken";
  return page.needsScript ? "script" : "plain";
}

/**
 * @param {Page[]} pages
 * @param {string} origin
 * @param {(folder: string) => void} onChoose
 */
export function showSections(pages, origin, onChoose) {
  const sections = sectionsOf(pages);
  byId("sections-heading").hidden = byId("sections").hidden = sections.length < 2;
  const counts = /** @type {[number, number]} */ ([FIRST_SECTIONS, MORE_SECTIONS]);
  showMore(byId("sections"), byId("more-sections"), sections, counts, ([folder, members]) => {
    const bar = element("span.bar");
    for (const tone of Object.keys(TONES)) {
      const count = members.filter((page) => toneOf(page) === tone).length;
      const width = `${(100 * count) / sections[0][1].length}%`;
      if (count) bar.appendChild(element(`span.${tone}`)).style.width = width;
    }
    const name = element("bdi.url", readable(folder, origin));
    const button = element("button", name, bar, number(members.length));
    button.title = folder;
    button.addEventListener("click", () => onChoose(folder));
    return element("li", button);
  });
}

/**
 * Pages by folder. A folder that holds nearly all of them gives way to the folders in it.
 * @param {Page[]} pages
 * @returns {[string, Page[]][]} The largest first.
 */
function sectionsOf(pages, level = 0) {
  const folders = new Map();
  for (const page of pages) {
    const parts = page.url.split("?")[0].split("/");
    const slashes = level + 3;
    if (parts.length <= slashes) continue;
    const folder = `${parts.slice(0, slashes).join("/")}/`;
    if (!folders.has(folder)) folders.set(folder, []);
    folders.get(folder).push(page);
  }
  const [largest, ...rest] = largestFirst([...folders]);
  if (!largest) return [];
  const inner = largest[1].length > 0.8 * pages.length ? sectionsOf(largest[1], level + 1) : [];
  return largestFirst([...(inner.length ? inner : [largest]), ...rest]);
}

/** @param {[string, Page[]][]} sections */
function largestFirst(sections) {
  return sections.sort(([, a], [, b]) => b.length - a.length);
}
