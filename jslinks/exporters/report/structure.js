// The site's structure: a tree of the ways to its pages, and its sections by path.

import { byId, counted, element, number, readable, shortened } from "./dom.js";

/** @typedef {import("./crawl.js").Page} Page */

/**
 * @typedef {object} Dot
 * @property {Page | null} page None for a gesture, and for the hub that joins several start URLs.
 * @property {string} tone
 * @property {Dot} [parent]
 * @property {Dot[]} children
 * @property {Map<string, Dot>} [gestures] Those of its children that are gestures.
 * @property {number} leaves
 * @property {number} ring
 * @property {number} angle
 * @property {number} radius From 0 to 1.
 */

const TONES = { plain: "Plain links", script: "Script-only", broken: "Broken" };
const MOST_SECTIONS = 8;
const MOST_GESTURES = 3;
const MOST_RINGS = 12;
const MARGIN = 8;
const TURN = 2 * Math.PI;

/** @param {Page} page */
function toneOf(page) {
  if (page.broken) return "broken";
  return page.needsScript ? "script" : "plain";
}

/**
 * @param {Page[]} pages
 * @param {string} origin
 * @param {(prefix: string) => void} onChoose Gets a page's URL, or the start of a section's URLs.
 */
export function showStructure(pages, origin, onChoose) {
  const legend = Object.entries(TONES).map(([tone, name]) => {
    return element(`li.${tone}`, `${name} ${number(pages.filter((page) => toneOf(page) === tone).length)}`);
  });
  byId("legend").append(...legend);
  showSections(pages, origin, onChoose);

  const canvas = /** @type {HTMLCanvasElement} */ (byId("map"));
  canvas.ariaLabel = `A tree of the site's ${counted(pages.length, "page")}`;
  const dots = layOut(pages);
  new ResizeObserver(() => draw(canvas, dots)).observe(canvas);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => draw(canvas, dots));

  const tip = byId("tip");
  canvas.addEventListener("pointermove", (event) => {
    const page = pageAt(event, canvas, dots);
    tip.hidden = !page;
    canvas.style.cursor = page ? "pointer" : "";
    if (!page) return;
    tip.textContent = shortened(readable(page.url, origin), 120);
    tip.style.top = `${event.offsetY + 20}px`;
  });
  canvas.addEventListener("pointerleave", () => (tip.hidden = true));
  canvas.addEventListener("click", (event) => {
    const page = pageAt(event, canvas, dots);
    if (page) onChoose(page.url);
  });
}

/**
 * @param {Page | null} page
 * @returns {Dot}
 */
function newDot(page) {
  return { page, tone: page ? toneOf(page) : "script", children: [], leaves: 0, ring: 0, angle: 0, radius: 0 };
}

/**
 * The links behind one gesture share a branch, so a menu shows its shape.
 * @param {Dot} parent
 * @param {import("./crawl.js").Step} step
 * @returns {Dot}
 */
function forkFor(parent, step) {
  const key = `${step.do} ${step.on}`;
  parent.gestures ??= new Map();
  let fork = parent.gestures.get(key);
  if (!fork) {
    fork = { ...newDot(null), parent };
    parent.gestures.set(key, fork);
    parent.children.push(fork);
  }
  return fork;
}

/**
 * Gives each branch a wedge as wide as its share of the leaves.
 * @param {Page[]} pages
 * @returns {Dot[]} Parents before their children.
 */
function layOut(pages) {
  const byPage = new Map(pages.map((page) => [page, newDot(page)]));
  const hub = newDot(null);
  for (const [page, dot] of byPage) {
    let above = page.parent;
    while (above && !byPage.has(above)) above = above.parent;
    const steps = page.via?.hidden ? page.via.steps.slice(0, MOST_GESTURES) : [];
    dot.parent = steps.reduce(forkFor, (above && byPage.get(above)) ?? hub);
    dot.parent.children.push(dot);
  }
  const dots = [hub.children.length === 1 ? hub.children[0] : hub];
  for (const dot of dots) for (const child of dot.children) dots.push(child);
  for (const dot of [...dots].reverse()) {
    dot.leaves ||= 1;
    if (dot.parent) dot.parent.leaves += dot.leaves;
  }
  const share = TURN / dots[0].leaves;
  for (const dot of dots) {
    let edge = dot.angle - (dot.leaves * share) / 2;
    for (const child of dot.children) {
      child.ring = dot.ring + 1;
      child.angle = edge + (child.leaves * share) / 2;
      edge += child.leaves * share;
    }
  }
  // Outer rings are closer, so that one long chain of pages does not squeeze the rest into the middle.
  const rings = dots.at(-1)?.ring || 1;
  for (const dot of dots) dot.radius = Math.log1p(dot.ring) / Math.log1p(rings);
  return dots;
}

/**
 * @param {number} angle
 * @param {number} radius
 * @param {number} size
 * @returns {[number, number]}
 */
function position(angle, radius, size) {
  const reach = radius * (size / 2 - MARGIN);
  return [size / 2 + reach * Math.sin(angle), size / 2 - reach * Math.cos(angle)];
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Dot[]} dots
 */
function draw(canvas, dots) {
  const size = canvas.clientWidth;
  canvas.width = canvas.height = size * devicePixelRatio;
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.scale(devicePixelRatio, devicePixelRatio);
  const style = getComputedStyle(canvas);
  const colour = (/** @type {string} */ name) => style.getPropertyValue(`--${name}`);
  const visible = distinctOnScreen(dots, size);
  const dotSize = Math.max(1.3, Math.min(5, 48 / Math.sqrt(visible.length)));

  pen.strokeStyle = colour("line");
  for (const radius of [...new Set(dots.map((dot) => dot.radius))].slice(1, MOST_RINGS + 1)) {
    pen.beginPath();
    pen.arc(size / 2, size / 2, radius * (size / 2 - MARGIN), 0, TURN);
    pen.stroke();
  }

  pen.globalAlpha = Math.max(0.2, Math.min(0.5, dotSize / 9));
  for (const { tone, parent, angle, radius } of visible) {
    if (!parent || !radius) continue;
    const between = (radius + parent.radius) / 2;
    pen.strokeStyle = colour(tone);
    pen.beginPath();
    pen.moveTo(...position(parent.angle, parent.radius, size));
    pen.bezierCurveTo(
      ...position(parent.ring ? parent.angle : angle, between, size),
      ...position(angle, between, size),
      ...position(angle, radius, size),
    );
    pen.stroke();
  }

  pen.globalAlpha = 1;
  pen.lineWidth = Math.min(1.5, dotSize / 2);
  for (const tone of Object.keys(TONES)) {
    pen.strokeStyle = colour(tone);
    pen.fillStyle = colour(tone === "plain" ? "card" : tone);
    for (const dot of visible.filter((dot) => dot.page && dot.tone === tone)) {
      const [x, y] = position(dot.angle, dot.radius, size);
      const radius = dot.ring ? dotSize : 6;
      pen.beginPath();
      if (tone === "broken") pen.rect(x - radius, y - radius, 2 * radius, 2 * radius);
      else pen.arc(x, y, radius, 0, TURN);
      pen.fill();
      if (tone === "plain") pen.stroke();
    }
  }
}

/**
 * One dot of each tone for each few pixels, so that drawing costs no more for a huge site.
 * @param {Dot[]} dots
 * @param {number} size
 * @returns {Dot[]}
 */
function distinctOnScreen(dots, size) {
  const cells = new Map();
  for (const dot of dots) {
    const [x, y] = position(dot.angle, dot.radius, size);
    cells.set(`${x >> 1} ${y >> 1} ${dot.page && dot.tone}`, dot);
  }
  return [...cells.values()];
}

/**
 * @param {MouseEvent} event
 * @param {HTMLElement} canvas
 * @param {Dot[]} dots
 * @returns {Page | null}
 */
function pageAt(event, canvas, dots) {
  const size = canvas.clientWidth;
  let nearest = null;
  let least = 14;
  for (const { page, angle, radius } of dots) {
    const [x, y] = position(angle, radius, size);
    const distance = Math.hypot(x - event.offsetX, y - event.offsetY);
    if (page && distance < least) [nearest, least] = [page, distance];
  }
  return nearest;
}

/**
 * @param {Page[]} pages
 * @param {string} origin
 * @param {(prefix: string) => void} onChoose
 */
function showSections(pages, origin, onChoose) {
  const largest = sectionsOf(pages).slice(0, MOST_SECTIONS);
  byId("sections-heading").hidden = byId("sections").hidden = largest.length < 2;
  for (const [prefix, members] of largest) {
    const bar = element("span.bar");
    for (const tone of Object.keys(TONES)) {
      const count = members.filter((page) => toneOf(page) === tone).length;
      const width = `${(100 * count) / largest[0][1].length}%`;
      if (count) bar.appendChild(element(`span.${tone}`)).style.width = width;
    }
    const name = element("bdi.url", readable(prefix, origin));
    const button = element("button", name, bar, number(members.length));
    button.title = prefix;
    button.addEventListener("click", () => onChoose(prefix));
    byId("sections").append(element("li", button));
  }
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
