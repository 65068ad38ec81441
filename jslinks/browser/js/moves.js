// Carries out the host's moves, and reports what each one did.

import { digest, fits, native, nearest, settings, textOf, windowOf } from "./base.js";
import { BUTTON_LIKE, fragmentTarget } from "./candidates.js";
import { changes, effect, noEffect, sight } from "./capture.js";
import { followUp, rememberChoice, restoreFields } from "./choices.js";
import { clock, nextTimer, runTimer, standingLoops } from "./clock.js";
import { board, isAvoided, isCurrent, newControls, worked } from "./controls.js";
import { beginGesture } from "./cues.js";
import { GESTURES, giveFocus } from "./gestures.js";
import { isLongPage, layout, showLayout } from "./layout.js";
import { Selectors } from "./naming.js";
import { currentRoute, routing, showRoute } from "./navigation.js";
import { scrollOn } from "./scrolling.js";
import { settle, waiting } from "./settle.js";
import { state } from "./state.js";
import { Visibility, hoversThatShow } from "./styles.js";
import { reach, restyledBy } from "./trails.js";
import { closes, handleOf } from "./traits.js";

/** @import { Control } from "./controls.js" */

/**
 * @typedef {{key: string, look: string, at: string, repeat: number}} Target a control, and the route on which it was found
 * @typedef {object} Order
 * @property {Target} target
 * @property {Target[]} trail what revealed it, to repeat if it is out of reach
 * @property {boolean} replay the page is freshly loaded, so all of the trail is needed
 * @property {boolean} stay only record a route
 * @property {boolean} force work it even though it is hidden
 * @property {boolean} revealed another move brought the control
 * @property {boolean} acts
 * @property {string[]} keeps the keys of the choices that it builds on
 * @property {boolean} familiar other pages have shown that it needs no layout of ours
 */

/** Most of what a gesture starts comes this soon; later timers often take it away again. */
export const SHORT_HORIZON = 1200;
const LONG_HORIZON = 10000;
const BATCH_MILLISECONDS = 500;
const FEW_MUTATIONS = 30;
export const RESIZE_KEY = "resize";

/** Outcomes that the host has not fetched yet. @type {object[]} */
export const outcomes = [];
/** @type {{control: Control | null, started: number, route: string, mutations: number, removals: number}} */
export let current = { control: null, started: 0, route: "", mutations: 0, removals: 0 };

/** @type {WeakMap<Node, number>} */
const nodeNumbers = new WeakMap();
let lastNodeNumber = 0;

/** @param {Node | null | undefined} node */
function numberOf(node) {
  if (node && !nodeNumbers.has(node)) nodeNumbers.set(node, ++lastNodeNumber);
  return (node && nodeNumbers.get(node)) ?? 0;
}

export function takeEffect() {
  const { markup, urls, replies } = effect;
  Object.assign(effect, noEffect());
  return {
    markup: [...markup].map(([base, tags]) => [base, [...tags]]),
    urls: [...urls.values()],
    replies,
  };
}

/** @param {Control | null} control @param {boolean} stay */
export function beginMove(control, stay) {
  beginGesture(control?.element ?? null, control?.action, Boolean(control && !handleOf(control, new Visibility())));
  if (control) worked.add(control.element);
  state.pointerPlace = null;
  layout.asked = false;
  clock.era++;
  clock.cause = null;
  changes.text = "";
  changes.region = null;
  changes.fields = [];
  Object.assign(routing, { stay, taken: "", fragment: "", unseen: false, left: false });
  current = {
    control,
    started: native.now(),
    route: currentRoute(),
    mutations: changes.count,
    removals: changes.removals,
  };
}

/** @param {Control} control @returns {Promise<{position?: string, moved?: boolean}>} */
export async function work(control) {
  const { element, action } = control;
  control.uses++;
  if (action.do === "scroll") return scrollOn(element, action.value ?? "");
  rememberChoice(control);
  state.gestureTarget = element;
  GESTURES[action.do](element, action.value ?? "");
  state.gestureTarget = null;
  await settle(SHORT_HORIZON);
  return {};
}

/** Runs what the gesture has left to do, and describes all that it did. @param {object} extras */
export async function endMove(extras) {
  const { control } = current;
  let changed = changes.count > current.mutations;
  for (let round = 0; round < (changed ? 3 : 1); round++) {
    const loops = standingLoops();
    if (!loops.length) break;
    clock.now += 300;
    loops.forEach(runTimer);
    clock.cause = null;
    await settle(0);
  }
  const { fragment } = routing;
  if (fragment && routing.router && changed && new URL(fragment).hash && !fragmentTarget(new URL(fragment).hash)) {
    sight(fragment, "fragment");
    // A view that is swapped, and not only added to, shows that the page's other fragments are routes too.
    if (changes.removals > current.removals) Object.assign(routing, { byFragment: true, taken: "entered" });
  }
  if (routing.left) restoreFields();
  const refused = routing.taken === "refused";
  const drewAnyway = refused && changes.removals > current.removals;
  if (drewAnyway) {
    state.blind = true;
    showRoute(location.href);
    await settle(SHORT_HORIZON);
  }
  if (control?.action.do === "click" && !state.held)
    for (const element of changes.restyled) restyledBy.set(element, control);
  let controls = newControls(control, { echoes: routing.taken !== "entered" && !refused, everywhere: !control });
  if (!controls.length && nextTimer(clock.now + LONG_HORIZON)) {
    await settle(LONG_HORIZON);
    changed ||= changes.added.size > 0;
    controls = newControls(control);
  }
  state.blind = false;
  const heir = control && !refused ? board.byKey.get(control.key) : null;
  const remains =
    heir && isCurrent(heir) && !fits(heir.element, "summary,[aria-expanded],input:not([type=button]),select");
  return {
    ...takeEffect(),
    controls: refused ? [] : controls,
    at: currentRoute(),
    route: routing.taken,
    left: routing.left,
    unseen: routing.unseen,
    region: numberOf(changes.region),
    bar: numberOf(control?.element.parentNode),
    changed,
    view: changes.text && digest(changes.text),
    remains: Boolean(remains && !closes(heir.element) && handleOf(heir, new Visibility())),
    cost: native.now() - current.started,
    laborious: changes.count - current.mutations > FEW_MUTATIONS || ((layout.asked || fragment !== "") && isLongPage()),
    ...extras,
  };
}

/** @param {Order} order */
async function perform(order) {
  if (order.target.key === RESIZE_KEY) {
    beginMove(null, order.stay);
    waiting.frameWanted = true;
    await settle(SHORT_HORIZON);
    return endMove({});
  }
  const control = await reach(order);
  if (!control) return { missing: true };
  if (!order.familiar) showLayout();
  const selectors = new Selectors(new Set());
  const before = order.force
    ? (hoversThatShow(control.element)?.map((element) => [
        "hover",
        "",
        selectors.of(element),
        textOf(element.firstChild ?? element),
      ]) ?? null)
    : [];
  beginMove(control, order.stay);
  const scrolled = await work(control);
  return endMove({ ...scrolled, before, after: await followUp(control) });
}

/** Stops at the first move that reveals controls, since those come next. @param {Order[]} orders */
export async function performAll(orders) {
  const end = native.now() + BATCH_MILLISECONDS;
  for (const order of orders) {
    /** @type {any} */
    const outcome = await perform(order);
    outcomes.push(outcome);
    const reveals = outcome.controls?.some(
      (/** @type {any[]} */ control) => !/hidden|minor/.test(control.at(-1).join()),
    );
    if (reveals || outcome.unseen || outcome.route === "entered" || native.now() > end) break;
  }
}

/** Readies a control for the host's real input. @param {Order} order @returns {Promise<number[] | null>} where to point */
export async function aimAt(order) {
  const control = await reach(order);
  beginMove(control, order.stay);
  const handle = control && handleOf(control, new Visibility());
  if (!handle) return null;
  showLayout();
  handle.scrollIntoView({ block: "center", behavior: "instant" });
  waiting.frameWanted = true;
  await settle(0);
  const box = handle.getClientRects()[0];
  if (!box) return null;
  let [x, y] = [box.left + box.width / 2, box.top + box.height / 2];
  // Real input goes to whatever is on top, which may be a control that must not be pressed.
  const hit = /** @type {Document} */ (handle.getRootNode()).elementFromPoint(x, y);
  const isForbidden = hit && hit !== handle && settings.avoid && isAvoided(hit);
  if (
    !hit ||
    isForbidden ||
    !handle.contains(hit) ||
    (hit !== handle && nearest(hit, `a[href],${BUTTON_LIKE}`) !== nearest(handle, `a[href],${BUTTON_LIKE}`))
  )
    return null;
  for (let frame = windowOf(handle).frameElement; frame; frame = windowOf(frame).frameElement) {
    const { left, top } = frame.getBoundingClientRect();
    [x, y] = [x + left + frame.clientLeft, y + top + frame.clientTop];
  }
  if (hit !== handle && textOf(hit)) beginGesture(hit, control.action);
  if (control.action.do === "press") giveFocus(handle);
  return [x, y];
}
