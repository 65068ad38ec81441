// Where the page stands, as several parts of the agent need to know.

export const state = {
  /** The latest gesture went to the route that the page was on already. */ reopened: false,
  /** False while the page loads; true from just before the first gesture. */
  armed: false,
  /** Set while the page draws a route that it was not allowed to enter: its URLs would resolve wrongly. */
  blind: false,
  /** The host lets no request out, as the moves plainly act. They must not be repeated otherwise. */
  held: false,
  /** The route on which exploring began. */
  homeRoute: "",
  /** The modal dialog that was open when controls were last looked for. @type {Element | undefined} */
  modal: undefined,
  /** What is typed into search boxes. @type {string[]} */
  searchWords: [],
  /** The document was loaded only to be sent to a route, so what it takes away is not that route's. */
  showsShell: false,
  imagesAreReal: false,
  hasDeclarativeShadows: false,
  /** @type {EventTarget | null} */
  gestureTarget: null,
  /** Set when a handler has named targets that the last search did not know of. */
  searchAgain: false,
  /** Where the pointer is. It stays there while a gesture moves things under it. @type {{on: Element, x: number, y: number} | null} */
  pointerPlace: null,
};
