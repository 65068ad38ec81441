// The list and its filters, kept in the address so that Reload, Back and a copied link all work.

/**
 * @typedef {object} Query
 * @property {string} list
 * @property {string} search
 * @property {string} kind
 * @property {string} foundBy
 * @property {string} side
 * @property {string} section A folder that the URLs must be in.
 * @property {string} page The one URL to show.
 */

export const NO_FILTERS = { search: "", kind: "", foundBy: "", side: "", section: "", page: "" };

/** @returns {Query} */
export function readQuery() {
  const [list, ...rest] = location.hash.slice(1).split("?");
  const given = new URLSearchParams(rest.join("?"));
  const filters = Object.keys(NO_FILTERS).map((name) => [name, given.get(name) ?? ""]);
  return { list, ...Object.fromEntries(filters) };
}

/** @param {Query} query */
export function addressOf({ list, ...filters }) {
  const given = new URLSearchParams(Object.entries(filters).filter(([, value]) => value)).toString();
  return given ? `#${list}?${given}` : `#${list}`;
}
