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
