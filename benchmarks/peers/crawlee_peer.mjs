// Crawlee's PlaywrightCrawler over a list of URLs. With --click it also uses Crawlee's own link-finding clicks.
import { appendFileSync, readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { Configuration, PlaywrightCrawler } from "crawlee";

// Plain anchors are left out: their links are read without a click, and clicking them all would be far slower.
// Rows and menus go first, as a button often redraws the page and so removes what was still to be clicked.
const CONTROLS = [
  "tr[class*=click], [role=menuitem]:not(a), [role=treeitem], [onclick]",
  'button, summary, [role=button], [role=tab], [aria-expanded], a[href="#"], a[href^="javascript:"]',
];

const text = { type: "string" };
const { values: options } = parseArgs({
  options: { urls: text, feed: text, tabs: text, cookie: text, chromium: text, click: { type: "boolean" } },
});
const urls = readFileSync(options.urls, "utf8").trim().split("\n");
const cookies = (options.cookie.match(/[^; ]+/g) ?? []).map((pair) => {
  const [name, ...value] = pair.split("=");
  return { name, value: value.join("="), url: new URL(urls[0]).origin };
});

/** @param {import("playwright").Page} page */
const anchors = (page) => page.$$eval("a[href]", (all) => all.map((anchor) => String(anchor.href)));

/** @param {import("crawlee").PlaywrightCrawlingContext} context */
async function requestHandler({ page, request, response, enqueueLinksByClickingElements, log }) {
  if (options.click) await page.waitForLoadState("networkidle");
  const links = await anchors(page);
  for (const selector of options.click ? CONTROLS : []) {
    try {
      await enqueueLinksByClickingElements({
        selector,
        clickOptions: { force: true, timeout: 2000 }, // else each hidden control is waited for
        transformRequestFunction: ({ url }) => {
          links.push(url);
          return false;
        },
      });
      links.push(...(await anchors(page)));
    } catch (error) {
      log.warning(`Keeping the links found so far on ${request.url}: ${error}`);
    }
  }
  const record = { url: request.url, status: response?.status(), links: [...new Set(links)].map((url) => ({ url })) };
  appendFileSync(options.feed, `${JSON.stringify(record)}\n`);
}

const crawler = new PlaywrightCrawler(
  {
    requestHandler,
    minConcurrency: Number(options.tabs),
    maxConcurrency: Number(options.tabs),
    maxRequestRetries: 0,
    requestHandlerTimeoutSecs: 300,
    launchContext: { launchOptions: { executablePath: options.chromium } },
    browserPoolOptions: { useFingerprints: false }, // they cost time, and nothing here blocks crawlers
    preNavigationHooks: cookies.length ? [({ page }) => page.context().addCookies(cookies)] : [],
  },
  new Configuration({ persistStorage: false }),
);
await crawler.run(urls.map((url) => ({ url, uniqueKey: url })));
