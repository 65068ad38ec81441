// A picture of the site: a tree of the ways to its pages.

import { byId, counted, element, number, readable, shortened } from "./dom.js";
import { TONES, toneOf } from "./sections.js";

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

const MOST_GESTURES = 3;
const MOST_RINGS = 12;
const MARGIN = 8;
const TURN = 2 * Math.PI;

/** @type {Record<string, number>} */
const ARROWS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };

/**
 * @param {Page[]} pages
 * @param {string} origin
 * @param {(url: string) => void} onChoose
 */
export function showTree(pages, origin, onChoose) {
  const legend = Object.entries(TONES).map(([tone, name]) => {
    return element(`li.${tone}`, `${name} ${number(pages.filter((page) => toneOf(page) === tone).length)}`);
  });
  byId("legend").append(...legend);

  const canvas = /** @type {HTMLCanvasElement} */ (byId("map"));
  canvas.ariaLabel = `A tree of the site's ${counted(pages.length, "page")}. Arrows move, and Enter lists a page.`;
  const dots = layOut(pages);
  new ResizeObserver(() => draw(canvas, dots)).observe(canvas);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => draw(canvas, dots));

  const stops = dots.filter((dot) => dot.page);
  let focused = 0;
  /** @param {Dot | undefined} dot */
  const point = (dot) => pointAt(dot, canvas, origin);
  /** @param {Dot | undefined} dot */
  const choose = (dot) => dot?.page && onChoose(dot.page.url);
  canvas.addEventListener("pointermove", (event) => point(dotAt(event, canvas, stops)));
  canvas.addEventListener("pointerleave", () => point(undefined));
  canvas.addEventListener("click", (event) => choose(dotAt(event, canvas, stops)));
  canvas.addEventListener("focus", () => canvas.matches(":focus-visible") && point(stops[focused]));
  canvas.addEventListener("blur", () => point(undefined));
  canvas.addEventListener("keydown", (event) => {
    if (event.key === "Enter") choose(stops[focused]);
    if (!(event.key in ARROWS) || event.altKey) return;
    event.preventDefault();
    focused = (focused + ARROWS[event.key] + stops.length) % stops.length;
    point(stops[focused]);
  });
}

/**
 * Rings a dot, and names its page.
 * @param {Dot | undefined} dot
 * @param {HTMLElement} canvas
 * @param {string} origin
 */
function pointAt(dot, canvas, origin) {
  const [tip, ring] = [byId("tip"), byId("ring")];
  tip.hidden = ring.hidden = !dot;
  canvas.style.cursor = dot ? "pointer" : "";
  if (!dot?.page) return;
  const [x, y] = position(dot.angle, dot.radius, canvas.clientWidth);
  tip.textContent = shortened(readable(dot.page.url, origin), 120);
  tip.style.top = `${y + 20}px`;
  Object.assign(ring.style, { left: `${x}px`, top: `${y}px` });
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
 * @returns {Dot | undefined}
 */
function dotAt(event, canvas, dots) {
  const size = canvas.clientWidth;
  let nearest;
  let least = 14;
  for (const dot of dots) {
    const [x, y] = position(dot.angle, dot.radius, size);
    const distance = Math.hypot(x - event.offsetX, y - event.offsetY);
    if (distance < least) [nearest, least] = [dot, distance];
  }
  return nearest;
}
