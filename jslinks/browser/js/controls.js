// Keeps the page's controls by key, and tells the host of each as it becomes reachable.

/**
 * One gesture on one element.
 * @typedef {object} Control
 * @property {string} key its `look`, and which of the look-alikes it is
 * @property {string} look
 * @property {string} meaning when this changes, the same element stands for something else
 * @property {string} group shared by controls that come from the same code
 * @property {Element} element
 * @property {Action} action
 * @property {string} label
 * @property {boolean} doubtful
 * @property {boolean} delegated only an ancestor listens, perhaps not for this element
 * @property {string} revealer the move that brought it
 * @property {number} uses how often it has been worked, as far as the page can remember
 * @property {boolean} echo it was drawn anew in the place of a look-alike
 */

/** A gesture that redraws this few controls may have moved on to a new state that looks the same. */
const MOST_ECHOES = 8;
/** How many are described of a group that other pages have found barren. */
const BARREN_SAMPLE = 10;
const CHOOSERS = `select,textarea,input:not([type=button],[type=submit],[type=image]),[role=combobox],[role=checkbox],[role=radio],[role=switch]`;
const CONSENT_BOX = `dialog,[role*=dialog],${["cookie", "consent", "gdpr", "onetrust", "cmp"].map((word) => `[id*=${word} i],[class*=${word} i]`).join()}`;

/** A toggle changes its looks when it is worked, and is the same control still. @type {WeakSet<Element>} */
const worked = new WeakSet();

const board = {
  /** @type {Map<string, Control>} */ byKey: new Map(),
  /** @type {Map<string, Control[]>} */ byLook: new Map(),
  /** @type {WeakMap<Element, Map<string, Control>>} by gesture */ byElement: new WeakMap(),
  /** @type {Set<Control>} hidden or disabled so far */ dormant: new Set(),
  /** @type {Set<string>} */ barren: new Set(),
  /** Controls of barren groups that were only counted. */ passedOver: 0,
};

/** One look at the page for controls that are new. */
class Survey {
  /** @type {Control[]} */ fresh = [];
  /** Those that stand where a vanished look-alike stood. @type {[Control, Control][]} */ redrawn = [];
  /** @type {Map<string, number>} */ groupSizes = new Map();
  /** For each look, how far its keys and its list have been searched. @type {Map<string, {taken: number, vanished: number}>} */
  cursors = new Map();

  /** @param {Control | null} cause */
  constructor(cause) {
    this.cause = cause;
  }

  /** @param {Element} element @param {Action[]} actions @param {{doubtful: boolean, own?: Handlers}} candidate */
  consider(element, actions, { doubtful, own }) {
    if (!actions.length || (settings.avoid && isAvoided(element))) return;
    const build = linkOf(element) ? "link" + element.localName : buildOf(element) + closes(element);
    const known = board.byElement.get(element) ?? new Map();
    let label, particulars;
    for (const action of actions) {
      const gesture = action.do + (action.value ?? "");
      const code = action.source.replace(/\d+|(["'`]).*?\1/g, "");
      const isSideDoor = action.minor && action.do !== "hover";
      const group = digest((isSideDoor ? "" : build) + (action.do === "select" ? "select" : gesture) + code);
      const size = (this.groupSizes.get(group) ?? 0) + 1;
      this.groupSizes.set(group, size);
      if (size > BARREN_SAMPLE && board.barren.has(group)) {
        if (!known.has(gesture)) board.passedOver++;
        continue;
      }
      const whole = action.do === "scroll" || fits(element, "html,body");
      label ??= fits(element, "html,body") ? "" : labelOf(element);
      particulars ??= particularsOf(element, label);
      const meaning = whole ? action.source : particulars;
      const before = known.get(gesture);
      const hasFlipped = worked.has(element) && (element === this.cause?.element || label.startsWith(before?.label || "\n") || !/[\p{L}\d]/u.test(label));
      if (before && (before.meaning === meaning || hasFlipped || onlyCountsOn(element, before.meaning, meaning))) continue;
      if (before) board.dormant.delete(before);
      const look = digest(group + gesture + meaning + action.source);
      const control = { key: "", look, meaning, group, element, action, label: whole ? "" : label, doubtful, delegated: own?.size === 0, revealer: this.cause ? `${this.cause.key}*${repeat}` : "", echo: false, uses: 0 };
      board.byElement.set(element, known.set(gesture, control));
      this.place(control);
    }
  }

  /** Look-alikes are told apart by what revealed them, which does not depend on what else was done. @param {Control} control */
  place(control) {
    const cursor = this.cursors.get(control.look) ?? { taken: 0, vanished: 0 };
    this.cursors.set(control.look, cursor);
    const family = control.revealer ? `${control.look}@${digest(control.revealer)}` : control.look;
    do control.key = family + (cursor.taken++ ? `#${cursor.taken}` : "");
    while (board.byKey.has(control.key) && isCurrent(/** @type {Control} */ (board.byKey.get(control.key))));

    const alike = board.byLook.get(control.look) ?? [];
    board.byLook.set(control.look, alike);
    while (cursor.vanished < alike.length && isCurrent(alike[cursor.vanished])) cursor.vanished++;
    if (cursor.vanished < alike.length) this.redrawn.push([control, alike[cursor.vanished]]);
    alike[cursor.vanished++] = control;
    this.fresh.push(control);
  }

  /** @param {boolean} echoes whether a redrawn control may count as a new one */
  finish(echoes) {
    /** @param {Control} control */
    const isMain = ({ action, doubtful }) => !action.minor && !doubtful && action.do !== "scroll";
    const few = this.cause !== null && this.redrawn.filter(([control]) => isMain(control)).length <= MOST_ECHOES;
    for (const [control, old] of this.redrawn) {
      control.echo = echoes && few && isMain(control) && old.revealer !== control.revealer;
      if (!control.echo && board.byKey.get(old.key) === old) Object.assign(control, { key: old.key, revealer: old.revealer, uses: echoes ? old.uses : 0 });
    }
    for (const control of this.fresh) board.byKey.set(control.key, control);
  }
}

/** @param {Control} control */
function isCurrent(control) {
  const { element, action } = control;
  return isAttached(element) && board.byElement.get(element)?.get(action.do + (action.value ?? "")) === control;
}

/** @param {Element | null} element */
function isAvoided(element) {
  for (; element; element = parentOf(element)) if (fits(element, settings.avoid)) return true;
  return false;
}

/** What a person points at to work the control: a hidden check box has its label. @param {Control} control @param {Visibility} visibility */
function handleOf({ element }, visibility) {
  if (fits(element, ":disabled,[aria-disabled=true]")) return null;
  if (fits(element, "html,body") || visibility.reaches(element)) return element;
  const labels = fits(element, "[type=checkbox],[type=radio]") ? /** @type {HTMLInputElement} */ (element).labels : null;
  return [...(labels ?? [])].find((label) => visibility.reaches(label)) ?? null;
}

/** @param {Control} control @param {Element | null} handle @param {Selectors} selectors */
function describe(control, handle, selectors) {
  const { key, look, group, element, action, label } = control;
  // Whoever listens around several controls is, as a rule, listening for them.
  const isFrame = action.do !== "scroll" && action.do !== "submit" && !fits(element, "html,body,tr") && holdsControls(element);
  const isLink = linkOf(element) !== null;
  /** @type {Record<string, unknown>} */
  const traits = {
    hidden: !handle,
    minor: action.minor || control.doubtful || isFrame || closes(element) || (isLink && action.do !== "hover"),
    link: isLink,
    acts: !/^(hover|scroll|focus)$/.test(action.do) && plainlyActs(action.do === "submit" ? (submitterOf(element) ?? element) : element, action.do === "select" ? (action.value ?? "") : label),
    opens: fits(element, "[aria-haspopup],[aria-expanded=false],[role=tab],summary"),
    closes: closes(element),
    chooses: action.do !== "scroll" && action.do !== "submit" && (fits(element, CHOOSERS) || (element.childElementCount < 6 && element.localName !== "tr" && element.querySelector(`:scope > :is(${FIELDS}), :scope > * > :is(${FIELDS})`) !== null)),
    echo: control.echo,
    delegated: control.delegated,
    trusted: action.source.includes("isTrusted"),
    consent: action.do === "click" && label !== "" && nearest(element, CONSENT_BOX) !== null && !fits(/** @type {Element} */ (nearest(element, CONSENT_BOX)), "html,body"),
  };
  const shown = label === "" || /[\p{L}\d]/u.test(label) || !element.parentElement ? label : textOf(element.parentElement, 60);
  const on = selectors.of(handle ?? element);
  return [key, look, group, action.do, action.value ?? "", on, shown, Object.keys(traits).filter((name) => traits[name])];
}

/** Whether it folds away what is already shown. @param {Element} element */
function closes(element) {
  return fits(element, "[aria-expanded=true]:not([aria-haspopup]),details[open] > summary") || /^[▼▾]$/.test(textOf(element, 2));
}

/** The ordinary link that the element is, is in, or only wraps. @param {Element} element */
function linkOf(element) {
  const inner = element.childElementCount < 4 && !fits(element, "html,body") ? element.querySelector("a[href]") : null;
  const link = /** @type {any} */ (nearest(element, "a[href]") ?? (inner && textOf(inner) === textOf(element) ? inner : null));
  return link && /^http/.test(link.href) && !/^#([^/!].*|!)?$|^$/.test(link.getAttribute("href")) ? link : null;
}

/** @param {Element} element */
function holdsControls(element) {
  const first = element.querySelector(`a[href],${BUTTON_LIKE}`);
  return first !== null && (element.getElementsByTagName("*")[30] !== undefined || fits(element, "ul,ol,nav,form,[role=menu],[role=tablist]"));
}

/** The parts of the page where the latest changes may have put controls. */
function changedParts() {
  /** @type {Set<ParentNode>} */
  const parts = new Set([...changes.added].filter((node) => node.isConnected));
  for (const element of changes.reworded) {
    let row = element;
    for (let level = 0; level < 3 && row.parentElement && row.parentElement.childElementCount <= 12; level++) row = row.parentElement;
    if (row.isConnected) parts.add(row.getElementsByTagName("*").length < 200 ? row : element);
  }
  for (const element of listening.fresh) if (element.isConnected) parts.add(element);
  for (const root of roots) {
    const host = /** @type {ShadowRoot} */ (root).host;
    if (root.nodeType === 11 && host.isConnected && hasAncestorIn(host, parts)) parts.add(root);
  }
  return [...parts].filter((part) => !isElement(part) || !hasAncestorIn(part.parentElement, parts, (element) => element.parentElement));
}

/** @param {Element | null} element @param {Set<unknown>} set */
function hasAncestorIn(element, set, above = parentOf) {
  for (; element; element = above(element)) if (set.has(element)) return true;
  return false;
}

/**
 * Describes the controls that have become reachable, and new ones that are hidden.
 * @param {Control | null} cause the control just worked
 */
function newControls(cause, { everywhere = false, echoes = true } = {}) {
  everywhere ||= searchAgain;
  const survey = new Survey(cause);
  const search = new Search();
  const parts = everywhere ? [...roots].filter((root) => root.isConnected) : changedParts();
  for (const part of parts) search.cover(part);
  for (const [element, candidate] of search.found) if (!search.isPartOfControl(element)) survey.consider(element, actionsFor(element, candidate), candidate);
  if (parts.length) for (const [element, action] of pageActions()) survey.consider(element, [action], { doubtful: cause !== null && action.do !== "scroll" });
  survey.finish(echoes);

  const stirred = new Set([...changes.restyled].map((element) => parentOf(element) ?? element));
  if (cause && fits(cause.element, "input,[popovertarget],[commandfor]")) stirred.add(document.documentElement);
  const visibility = new Visibility();
  const selectors = new Selectors(cause ? changes.added : new Set());
  const described = [];
  for (const control of stirred.size || everywhere || changes.removals ? board.dormant : []) {
    if (!isAttached(control.element)) board.dormant.delete(control);
    else if (everywhere || changes.removals || hasAncestorIn(control.element, stirred)) {
      const handle = handleOf(control, visibility);
      if (handle && board.dormant.delete(control)) described.push(describe(control, handle, selectors));
    }
  }
  for (const control of survey.fresh) {
    const handle = handleOf(control, visibility);
    if (!handle) board.dormant.add(control);
    if (handle || !fits(control.element, ":disabled")) described.push(describe(control, handle, selectors));
  }
  for (const set of [changes.added, changes.reworded, changes.restyled, listening.fresh]) set.clear();
  changes.removals = 0;
  searchAgain = false;
  return described;
}
