// Building the page. Text goes in as text nodes, and nowhere as markup.

/** @typedef {Node | string | false | 0 | null | undefined} Child */

/**
 * @param {string} name A tag, with any classes: `span.badge.broken`.
 * @param {...Child} children
 * @returns {HTMLElement}
 */
export function element(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  for (const child of children) if (child) node.append(child);
  return node;
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Fills a list a part at a time. When the button goes, its focus passes to the first new item.
 * @template T
 * @param {HTMLElement} list
 * @param {HTMLElement} button
 * @param {T[]} items
 * @param {[number, number]} counts How many to show at first, and for each press.
 * @param {(item: T, index: number) => HTMLElement} draw
 * @param {(shown: number) => void} [onShow]
 */
export function showMore(list, button, items, [first, more], draw, onShow) {
  /** @param {number} count */
  const show = (count) => {
    const from = list.childElementCount;
    const drawn = items.slice(from, from + count).map((item, index) => draw(item, from + index));
    list.append(...drawn);
    button.hidden = list.childElementCount === items.length;
    onShow?.(list.childElementCount);
    return drawn[0];
  };
  button.onclick = () => {
    const item = show(more);
    if (!button.hidden) return;
    item.tabIndex = -1;
    /** @type {HTMLElement} */ (item.querySelector("summary, a, button") ?? item).focus();
  };
  list.replaceChildren();
  show(first);
}

/** @param {number} value */
export function number(value) {
  return value.toLocaleString("en");
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * @param {string} text
 * @param {number} longest
 */
export function shortened(text, longest) {
  return text.length > longest ? `${text.slice(0, longest - 1)}…` : text;
}

/**
 * A URL for reading: without the site's own origin, and with letters in place of their escapes.
 * @param {string} url
 * @param {string} origin
 */
export function readable(url, origin) {
  const rest = origin && url.startsWith(`${origin}/`) ? url.slice(origin.length) : url;
  return rest.replace(/(%[89a-f][0-9a-f])+/gi, (escapes) => {
    const text = new URLSearchParams(`q=${escapes}`).get("q") ?? "";
    return /^[\p{L}\p{M}\p{N}]+$/u.test(text) ? text : escapes;
  });
}
