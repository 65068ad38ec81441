// Describes a control to the host: how a person finds it, and what kind of control it seems to be.

import { digest, fits, nearest, textOf } from "./base.js";
import { BUTTON_LIKE, FIELDS, fragmentTarget } from "./candidates.js";
import { cuesOf } from "./cues.js";
import { WORDS } from "./naming.js";
import { showsOnHover } from "./styles.js";

/** @import { Description } from "./bridge.js" */
/** @import { Control } from "./controls.js" */
/** @import { Visibility } from "./styles.js" */
/** @import { Selectors } from "./naming.js" */

const CHOOSERS = `select,textarea,input:not([type=button],[type=submit],[type=image]),[role=combobox],[role=checkbox],[role=radio],[role=switch]`;
const CONSENT_BOX = `dialog,[role*=dialog],${["cookie", "consent", "gdpr", "onetrust", "cmp"].map((word) => `[id*=${word} i],[class*=${word} i]`).join()}`;

/** What a person points at to work the control: a hidden check box has its label. @param {Control} control @param {Visibility} visibility */
export function handleOf({ element }, visibility) {
  if (fits(element, ":disabled,[aria-disabled=true]")) return null;
  if (fits(element, "html,body") || visibility.reaches(element)) return element;
  const labels = fits(element, "[type=checkbox],[type=radio]")
    ? /** @type {HTMLInputElement} */ (element).labels
    : null;
  return [...(labels ?? [])].find((label) => visibility.reaches(label)) ?? null;
}

/** The element that holds a control and its alternatives, as the bar of some tabs does. @param {Element} element */
function barOf(element) {
  if (fits(element, "select,[type=checkbox]")) return element;
  let bar = element.parentElement ?? element;
  while (bar.parentElement && (bar.childElementCount < 2 || fits(bar, "label,li"))) bar = bar.parentElement;
  return bar;
}

/** @param {Control} control @param {Element | null} handle @param {Selectors} selectors @returns {Description} */
export function describe(control, handle, selectors) {
  const { key, signature, group, element, action, label, row } = control;
  // Whoever listens around several controls is, as a rule, listening for them.
  const isFrame =
    action.do !== "scroll" && action.do !== "submit" && !fits(element, "html,body,tr") && holdsControls(element);
  const isPart = !fits(element, BUTTON_LIKE) && nearest(element, "button") !== null;
  const isPlainLink = linkOf(element) !== null || isPermalink(element);
  /** @type {Record<string, unknown>} */
  const traits = {
    hidden: !handle,
    hoverable: !handle && !action.minor && showsOnHover(element),
    minor:
      action.minor ||
      control.doubtful ||
      isFrame ||
      isPart ||
      closes(element) ||
      (isPlainLink && action.do !== "hover"),
    doubtful: control.doubtful && !isFrame && !isPlainLink && !action.minor && !fits(element, "html,body"),
    opens: fits(element, "[aria-haspopup],[aria-expanded=false],[role=tab],summary"),
    closes: closes(element),
    chooses:
      action.do !== "scroll" &&
      action.do !== "submit" &&
      !fits(element, "body") &&
      (fits(element, CHOOSERS) ||
        (element.childElementCount < 6 &&
          element.localName !== "tr" &&
          element.querySelector(`:scope > :is(${FIELDS}), :scope > * > :is(${FIELDS})`) !== null)),
    overlooked: control.overlooked,
    jumps: /^[\d ]+$/.test(label),
    named: action.named,
    searches: action.searches,
    trusted: action.source.includes("isTrusted"),
    consent:
      action.do === "click" &&
      label !== "" &&
      nearest(element, CONSENT_BOX) !== null &&
      !fits(/** @type {Element} */ (nearest(element, CONSENT_BOX)), "html,body"),
  };
  const shown =
    label === "" || WORDS.test(label) || !element.parentElement
      ? label
      : (element.getAttribute("aria-label") ?? textOf(element.parentElement, 60));
  const on = selectors.of(handle ?? element);
  const held = Object.keys(traits).filter((name) => traits[name]);
  const bar = digest(selectors.of(barOf(element)) + element.localName);
  return [key, signature, group, action.do, action.value ?? "", on, shown, held, bar, digest(row), cuesOf(element, action)];
}

/** Whether it folds away what is already shown. @param {Element} element */
export function closes(element) {
  return (
    fits(element, "[aria-expanded=true]:not([aria-haspopup]),details[open] > summary") ||
    /^[▼▾]$/.test(textOf(element, 2))
  );
}

/** The ordinary link that the element is, is in, or only wraps. @param {Element} element */
export function linkOf(element) {
  const inner = element.childElementCount < 4 && !fits(element, "html,body") ? element.querySelector("a[href]") : null;
  const link = /** @type {any} */ (
    nearest(element, "a[href]") ?? (inner && textOf(inner) === textOf(element) ? inner : null)
  );
  return link && /^http/.test(link.href) && !/^#([^/!].*|!)?$|^$/.test(link.getAttribute("href")) ? link : null;
}

/** A link to the heading or section that it stands in. @param {Element} element */
function isPermalink(element) {
  const href = element.getAttribute("href") ?? "";
  return /^#./.test(href) && Boolean(fragmentTarget(href)?.contains(element));
}

/** @param {Element} element @returns {boolean} */
function holdsControls(element) {
  if (element.childElementCount === 1 && holdsControls(element.children[0])) return true;
  const first = element.querySelector(`a[href],${BUTTON_LIKE}`);
  return (
    first !== null &&
    (element.getElementsByTagName("*")[30] !== undefined || fits(element, "ul,ol,nav,form,[role=menu],[role=tablist]"))
  );
}
