// Reads what data.py wrote, and works out which links and pages need JavaScript.

/** @typedef {{do: string, on: string, text: string, value?: string, times?: number}} Step */
/** @typedef {{pattern: string, why: string, example: string, links: number, option: string}} Cut */

/**
 * @typedef {object} Link One page's evidence for a URL. Pages with the same evidence share it.
 * @property {Target} target
 * @property {string} text
 * @property {boolean} hidden
 * @property {boolean} guessed
 * @property {string | null} skipped
 * @property {string[]} foundBy
 * @property {Step[]} steps
 * @property {string[]} deadFragments
 */

/**
 * @typedef {object} Target A distinct method, URL and operation: a row of a list.
 * @property {string} key
 * @property {string} url
 * @property {string} method
 * @property {string | null} operation
 * @property {string} kind
 * @property {boolean} internal
 * @property {boolean} plain Some page links to it without JavaScript.
 * @property {boolean} dead It was only ever a guess, and there is no such page.
 * @property {boolean} held The crawl did not follow it, because it may change something.
 * @property {string} reason Why it was not followed.
 * @property {boolean} queued
 * @property {boolean} shortlink Pages give it only as a short form of their own address.
 * @property {boolean} broken
 * @property {number | null} status
 * @property {string} problem
 * @property {string[]} foundBy
 * @property {Page[]} sources
 * @property {Link | null} link The most telling evidence,
 * @property {Page | null} source and the page that has it.
 * @property {Page | null} page Its own record, if it was fetched.
 * @property {Cut} [cut] The family that it is an example of.
 * @property {Page[]} [namesakes] All the pages with its title.
 * @property {string} [searchText]
 */

/**
 * @typedef {object} Page A feed's record, with the verdicts of data.py and the way to it.
 * @property {string} url
 * @property {number | null} status
 * @property {string | null} content_type
 * @property {number} depth
 * @property {string | null} referrer
 * @property {string | null} title
 * @property {boolean} complete
 * @property {string[]} shortfalls Its limits and its error, in words.
 * @property {{found: number, tried: number, learned: number, skipped: number}} controls
 * @property {Link[]} links
 * @property {string | null} location Where it redirects to,
 * @property {string} finalUrl and where those redirects end.
 * @property {boolean} broken
 * @property {string} problem
 * @property {boolean} isPage It is one of the crawled pages: no file, dead guess or other site's page.
 * @property {boolean} isIndexed It has no `noindex`, and names no other page as canonical.
 * @property {number | null} clickDepth
 * @property {boolean} orphan
 * @property {Target} target
 * @property {Page} [parent] The page before it on the way from the start,
 * @property {Link} [via] and the link there.
 * @property {boolean} [needsScript]
 * @property {string} [searchText]
 */

/**
 * @typedef {object} Crawl
 * @property {string} origin
 * @property {Page[]} pages
 * @property {Target[]} targets
 * @property {number} links
 * @property {number} leftOut
 * @property {string | null} stopped Why it stopped early.
 * @property {Cut[]} cuts
 */

/**
 * @param {string} base64
 * @returns {Promise<Crawl>}
 */
export async function readCrawl(base64) {
  /** @type {Map<string, Target>} */
  const targets = new Map();
  /** @type {Link[]} */
  const links = [];
  /** @type {Crawl} */
  const crawl = { origin: "", pages: [], targets: [], links: 0, leftOut: 0, stopped: null, cuts: [] };
  for await (const line of unpackLines(base64)) {
    const page = JSON.parse(line);
    if ("leftOut" in page) {
      Object.assign(crawl, page);
      continue;
    }
    for (const fields of page.new) links.push(addLink(targets, fields, page));
    page.new = null;
    page.links = page.links.map((/** @type {number} */ index) => links[index]);
    for (const link of page.links) link.target.sources.push(page);
    crawl.links += page.links.length;
    crawl.pages.push(page);
  }
  for (const page of crawl.pages) addPage(targets, page);
  crawl.targets = [...targets.values()];
  traceWays(crawl.pages);
  const start = crawl.pages.find(isDestination) ?? crawl.pages[0];
  crawl.origin = /^https?:\/\/[^/]+/.exec(start?.url ?? "")?.[0] ?? "";
  return crawl;
}

/**
 * A crawled page that is no redirect.
 * @param {Page} page
 */
export function isDestination({ isPage, location }) {
  return isPage && !location;
}

/**
 * @param {Target} target
 * @param {Page} page One of its sources.
 */
export function linkOn({ key }, page) {
  return /** @type {Link} */ (page.links.find((link) => link.target.key === key));
}

/** @param {string} base64 */
async function* unpackLines(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  const reader = new Blob([bytes])
    .stream()
    .pipeThrough(new DecompressionStream("deflate"))
    .pipeThrough(new TextDecoderStream())
    .getReader();
  let unfinished = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = chunk.value.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    yield* lines;
  }
}

/**
 * @param {Map<string, Target>} targets
 * @param {Pick<Target, "url" | "method" | "operation" | "kind" | "internal">} identity
 * @returns {Target}
 */
function findTarget(targets, { url, method, operation, kind, internal }) {
  const key = `${method} ${url} ${operation ?? ""}`;
  let target = targets.get(key);
  if (!target) {
    target = {
      key,
      url,
      method,
      operation,
      kind,
      internal,
      plain: false,
      dead: true,
      held: false,
      reason: "",
      queued: false,
      shortlink: true,
      broken: false,
      status: null,
      problem: "",
      foundBy: [],
      sources: [],
      link: null,
      source: null,
      page: null,
    };
    targets.set(key, target);
  }
  return target;
}

/**
 * @param {Map<string, Target>} targets
 * @param {any[]} fields As data.py spells a link out.
 * @param {Page} page
 * @returns {Link}
 */
function addLink(targets, fields, page) {
  const [url, method, operation, kind, internal, text, hidden, guessed, shortlink, ...rest] = fields;
  const [skipped, reason, foundBy, steps, result, status, problem, deadFragments] = rest;
  const target = findTarget(targets, { url, method, operation, kind, internal });
  const link = { target, text, hidden, guessed, skipped, foundBy, steps, deadFragments };
  if (reason && !target.held) target.reason = reason;
  target.plain ||= !hidden;
  target.dead &&= result === "dead guess";
  target.held ||= skipped === "unsafe";
  target.queued ||= !skipped;
  target.shortlink &&= shortlink;
  if (!target.broken && (status || problem)) {
    Object.assign(target, { broken: result === "broken", status, problem });
  }
  for (const way of foundBy) if (!target.foundBy.includes(way)) target.foundBy.push(way);
  if (!target.link || strength(link) > strength(target.link)) {
    Object.assign(target, { link, kind, source: page });
  }
  return link;
}

/**
 * @param {Map<string, Target>} targets
 * @param {Page} page
 */
function addPage(targets, page) {
  const kind = /html/.test(page.content_type ?? "html") ? "page" : "asset";
  const target = findTarget(targets, { url: page.url, method: "GET", operation: null, kind, internal: true });
  page.target = target;
  target.page = page;
  target.status ??= page.status;
  target.problem ||= page.problem;
  target.broken ||= page.broken;
  if (!page.referrer || !target.link) Object.assign(target, { plain: true, dead: false, shortlink: false });
}

/** @param {Link} link */
function strength({ hidden, guessed, foundBy }) {
  if (!hidden) return 3;
  if (guessed) return 0;
  return foundBy.includes("learned") ? 1 : 2;
}

/**
 * Walks from the start by plain links, then on by links that a person can see, then by guesses.
 * @param {Page[]} pages
 */
function traceWays(pages) {
  const reached = new Set(pages.filter((page) => !page.referrer || !page.target.link));
  /** @type {(follows: (link: Link) => boolean, needsScript: boolean) => void} */
  const walk = (follows, needsScript) => {
    // A set's iterator goes on to what is added meanwhile.
    for (const parent of reached) {
      for (const via of parent.links) {
        const { page } = via.target;
        if (page && !reached.has(page) && follows(via)) {
          reached.add(Object.assign(page, { parent, via, needsScript }));
        }
      }
    }
  };
  walk((link) => !link.hidden, false);
  walk((link) => !link.guessed, true);
  walk(() => true, true);
}
