// Carries out the host's orders, and reports what each move did.

import { digest, fits, nearest, settings, textOf, windowOf } from "./base.js";
import { BUTTON_LIKE, fragmentTarget, leadsToUnknownFragment } from "./candidates.js";
import { changes, effect, noEffect, sight } from "./capture.js";
import { followUp, rememberChoice, restoreFields } from "./choices.js";
import { clock, nextTimer, runTimer, standingLoops } from "./clock.js";
import { board, isAvoided, isCurrent, newControls, worked } from "./controls.js";
import { beginGesture } from "./cues.js";
import { drawnIds } from "./fragments.js";
import { GESTURES, giveFocus, restingPlace } from "./gestures.js";
import { layout, showLayout } from "./layout.js";
import { Selectors, isWrittenId, numberOf } from "./naming.js";
import { routing, showRoute } from "./navigation.js";
import { scrollOn } from "./scrolling.js";
import { settle, waiting } from "./settle.js";
import { state } from "./state.js";
import { Visibility, hoversThatShow } from "./styles.js";
import { closes, handleOf } from "./traits.js";
import { detour, noteObstacles, reach } from "./ways.js";
import { charge, chargeGesture, takeWork } from "./work.js";

/** @import { Order, Step } from "./bridge.js" */
/** @import { Control } from "./controls.js" */

/** Most of what a gesture starts comes this soon; later timers often take it away again. */
export const SHORT_HORIZON = 1200;
const LONG_HORIZON = 10000;
/** The host decides a batch before it knows what that takes, so it hears after this much work. */
const BATCH_WORK = 300;
/** Controls that a second gesture would only set back. */
const SWITCHES = "summary,[aria-expanded],input:not([type=button]),select";

/** Outcomes that the host has not fetched yet. @type {object[]} */
export const outcomes = [];

let reportsMade = 0;
let workReported = 0;

/** The move that is being made, and the page as it found it. */
let current = { control: /** @type {Control | null} */ (null), move: 0, url: "", mutations: 0, anchor: "" };

export function takeEffect() {
  const { markup, urls, replies } = effect;
  Object.assign(effect, noEffect());
  return { markup: [...markup].map(([base, tags]) => [base, [...tags]]), urls: [...urls.values()], replies };
}

/** @param {Control | null} control @param {number} move */
export function beginMove(control, move) {
  const link = /** @type {any} */ (control?.action.do === "click" && nearest(control.element, "a[href*='#']"));
  const anchor = link && leadsToUnknownFragment(link) ? link.href : "";
  if (control) worked.add(control.element);
  state.pointerPlace = null;
  state.reopened = false;
  layout.asked = false;
  drawnIds.clear();
  clock.era++;
  clock.cause = null;
  Object.assign(changes, { text: "", marks: "", growth: "", written: new Set(), fields: [], removals: 0 });
  Object.assign(routing, { taken: "", fragment: "", unseen: false, left: false });
  current = { control, move, url: location.href, mutations: changes.count, anchor };
}

/** @param {Control | null} control none for a resize, which the host has made @returns {Promise<string>} where a scroll stopped */
export async function work(control, forced = false) {
  if (!control) {
    beginGesture(null);
    charge("resize");
    showLayout();
    waiting.frameWanted = true;
    await settle(SHORT_HORIZON);
    return "";
  }
  const { element, action } = control;
  control.uses++;
  beginGesture(element, action, forced);
  if (action.do === "scroll") return scrollOn(element, action.value ?? "");
  rememberChoice(control, current.move);
  state.gestureTarget = element;
  GESTURES[action.do](element, action.value ?? "");
  state.gestureTarget = null;
  await settle(SHORT_HORIZON);
  return "";
}

/** Puts something back as it was. What the page does then belongs to no move. @param {() => unknown} change */
export async function tidyUp(change) {
  beginMove(null, 0);
  state.blind = true;
  await change();
  await settle(SHORT_HORIZON);
  state.blind = false;
  const changed = changes.count > current.mutations;
  if (changed) noteObstacles(null, 0);
  newControls(null, { silent: true });
  chargeGesture(changed, layout.asked);
  takeEffect();
}

/** Gives the loops that were running before the gesture a turn, as they may be watching for what it did. */
async function runStandingLoops() {
  for (let round = 0; round < (changes.count > current.mutations ? 3 : 1); round++) {
    const loops = standingLoops();
    if (!loops.length) return;
    clock.now += 300;
    loops.forEach(runTimer);
    clock.cause = null;
    await settle(0);
  }
}

/**
 * A fragment that names no element, and for which the page's router draws something, is a route.
 * A page that only restyles, as one that marks its current heading does, is checked by loading it there.
 */
function noteFragmentRoute() {
  const { hash } = new URL(routing.fragment || current.url);
  if (!routing.fragment || !routing.router || changes.count === current.mutations || !hash || fragmentTarget(hash))
    return;
  if (!changes.growth && !changes.removals) {
    current.anchor = routing.fragment;
    routing.fragment = "";
    return;
  }
  sight(routing.fragment, "fragment");
  // A view that is swapped, and not only added to, shows that the page's other fragments are routes too.
  if (changes.removals) Object.assign(routing, { byFragment: true, taken: "entered" });
}

/** What shows on another route belongs to that route's record, so the page is sent back to its own. */
async function returnFromRoute() {
  const mustRedraw = routing.taken === "entered" || changes.removals > 0 || changes.growth !== "";
  const known = board.byKey.size;
  state.blind = true;
  if (mustRedraw) {
    showRoute(current.url);
    await settle(SHORT_HORIZON);
  }
  state.blind = false;
  newControls(null, { silent: true });
  const spoiled = mustRedraw && board.byKey.size > known;
  return { ...takeEffect(), markup: [], replies: [], controls: [], left: true, spoiled };
}

/** The controls that the move has brought, if need be after its slow timers. @param {boolean} silent */
async function controlsShown(silent) {
  const { control, move } = current;
  const known = board.byKey.size;
  let controls = newControls(control, { move, silent, everywhere: !control });
  if (!controls.length && board.byKey.size === known && nextTimer(clock.now + LONG_HORIZON)) {
    await settle(LONG_HORIZON);
    controls = newControls(control, { move, silent });
  }
  return controls;
}

/** Runs what the gesture has left to do, and describes all that it did. */
export async function endMove({ silent = false } = {}) {
  await runStandingLoops();
  noteFragmentRoute();
  const { control, move, mutations, anchor } = current;
  if (routing.left) restoreFields();
  const isRoute = routing.taken === "refused" || routing.taken === "entered";
  if (changes.count > mutations) noteObstacles(control, move);
  const shown = isRoute ? await returnFromRoute() : { controls: await controlsShown(silent), ...takeEffect() };
  const changed = changes.count > mutations;
  chargeGesture(changed, layout.asked || (layout.shown && changed));
  const heir = control && !isRoute ? board.byKey.get(control.key) : null;
  const remains = heir && isCurrent(heir) && !fits(heir.element, SWITCHES) && !closes(heir.element);
  return {
    left: routing.left,
    spoiled: false,
    ...shown,
    ids: isRoute ? [] : [...drawnIds].filter(isWrittenId),
    flood: board.flood,
    unseen: routing.unseen,
    changed: changed && !isRoute,
    regions: isRoute ? [] : [...changes.written].map(numberOf),
    view: changed && !isRoute ? digest(changes.text + changes.growth + changes.marks) : "",
    drawn: changes.growth && !isRoute ? digest(changes.text + changes.growth) : "",
    folded: changes.removals > 0 && !changes.growth,
    remains: Boolean(remains && handleOf(heir, new Visibility())),
    replaced: Boolean(heir) && heir !== control,
    anchor: routing.fragment || isRoute ? "" : anchor,
  };
}

/** @param {object} outcome */
function report(outcome) {
  const [replayed, undone] = [detour.replayed.splice(0), detour.undone.splice(0)];
  const work = takeWork();
  workReported += work;
  outcomes.push({ ...outcome, replayed, undone, work, number: ++reportsMade });
}

/** What a person does first, for a control that only a style sheet's `:hover` shows. @param {Element} element @returns {Step[] | null} */
function hoverSteps(element) {
  const selectors = new Selectors(new Set());
  const hovers = hoversThatShow(element);
  return hovers && hovers.map((target) => ["hover", "", selectors.of(target), textOf(target.firstChild ?? target)]);
}

/** @param {Order} order @returns {Promise<boolean>} whether the host must hear of it before the next */
async function perform(order) {
  const control = await reach(order);
  if (control === undefined) {
    report({ missing: true });
    return false;
  }
  if (!order.familiar) showLayout();
  const before = control && order.forced ? hoverSteps(control.element) : [];
  /** @type {Step[]} */
  const after = [];
  if (control?.action.do === "leave") {
    const place = restingPlace(control.element);
    after.push(["hover", "", new Selectors(new Set()).of(place), textOf(place)]);
  }
  beginMove(control, order.way[order.way.length - 1].move);
  const position = await work(control, !before);
  if (control) after.push(...(await followUp(control)));
  const outcome = await endMove();
  report({ ...outcome, position, before, after });
  const reveals = outcome.controls.some((/** @type {any} */ shown) => shown[7]?.includes?.("minor") === false);
  return reveals || outcome.unseen || (order.pause && outcome.changed && outcome.remains);
}

/** @param {Order[]} orders */
export async function performAll(orders) {
  const end = workReported + BATCH_WORK;
  for (const order of orders) if ((await perform(order)) || workReported > end) return;
}

/** Readies a control for the host's real input. @param {Order} order @returns {Promise<number[] | null>} where to point */
export async function aimAt(order) {
  const control = (await reach(order)) ?? null;
  beginMove(control, order.way[order.way.length - 1].move);
  const handle = control && handleOf(control, new Visibility());
  if (!handle) return null;
  showLayout();
  handle.scrollIntoView({ block: "center", behavior: "instant" });
  waiting.frameWanted = true;
  await settle(0);
  const box = handle.getClientRects()[0];
  if (!box) return null;
  let [x, y] = [box.left + box.width / 2, box.top + box.height / 2];
  // Real input goes to whatever is on top, which may be another control, and one that must not be pressed.
  const hit = /** @type {Document} */ (handle.getRootNode()).elementFromPoint(x, y);
  if (!hit || !handle.contains(hit) || (settings.avoid && isAvoided(hit))) return null;
  const pressable = `a[href],${BUTTON_LIKE}`;
  if (textOf(hit) !== textOf(handle) && textOf(hit) !== "") return null;
  if (nearest(hit, pressable) !== nearest(handle, pressable) || (hit !== handle && board.byElement.has(hit)))
    return null;
  for (let frame = windowOf(handle).frameElement; frame; frame = windowOf(frame).frameElement) {
    const { left, top } = frame.getBoundingClientRect();
    [x, y] = [x + left + frame.clientLeft, y + top + frame.clientTop];
  }
  if (control.action.do === "press") giveFocus(handle);
  control.uses++;
  beginGesture(control.element, control.action, false);
  return [x, y];
}

/** Ends a move that the host has made with real input, or that it had to break off. */
export async function finishMove() {
  await settle(SHORT_HORIZON);
  report(current.control ? { ...(await endMove()), position: "", before: [], after: [] } : { missing: true });
}
