// Counts what the page has had to do. Unlike time, the count is the same on a busy machine.

/** What each kind of work counts for. One unit is a click that changes nothing, about a millisecond. */
const PRICES = { node: 1 / 20, timer: 1 / 10, request: 2, frame: 2, resize: 30 };
/** A change takes longer where more code may look at it, and where more is laid out. */
const SCRIPT_BYTES_A_CHANGE = 400_000;
const ELEMENTS_A_LAYOUT = 1000;
const SCRIPT_BYTES_A_START = 10_000;
const STYLE_BYTES_A_START = 15_000;
/** The size of another origin's file is hidden. */
const USUAL_SCRIPT_BYTES = 40_000;

const meter = { units: 0, scriptBytes: 0, filesSeen: 0, requested: true };

/** @param {keyof PRICES} kind */
export function charge(kind, count = 1) {
  meter.units += PRICES[kind] * count;
  meter.requested ||= kind === "request";
}

function chargeFiles() {
  const files = /** @type {PerformanceResourceTiming[]} */ (performance.getEntriesByType("resource"));
  for (const { initiatorType, name, decodedBodySize } of files.slice(meter.filesSeen)) {
    const isScript = initiatorType === "script" || /\.m?js\b/.test(name);
    const bytes = isScript ? decodedBodySize || USUAL_SCRIPT_BYTES : 0;
    meter.scriptBytes += bytes;
    meter.units += bytes / SCRIPT_BYTES_A_START;
    if (/\.css\b/.test(name)) meter.units += decodedBodySize / STYLE_BYTES_A_START;
  }
  Object.assign(meter, { filesSeen: files.length, requested: false });
}

/** @param {boolean} changed whether the gesture changed the page @param {boolean} laidOut */
export function chargeGesture(changed, laidOut) {
  meter.units += 1;
  if (changed) meter.units += meter.scriptBytes / SCRIPT_BYTES_A_CHANGE;
  if (laidOut) meter.units += document.getElementsByTagName("*").length / ELEMENTS_A_LAYOUT;
}

/** The work since the last call. */
export function takeWork() {
  if (meter.requested) chargeFiles();
  const units = Math.round(meter.units);
  meter.units = 0;
  return units;
}
