// What the lanes and the heat map have in common.

/** @import {Timeline} from "./data.js" */
/** @import {TimelineColours} from "./timeline_colours.js" */
/** @import {Buckets, TimedCosts} from "./timed_costs.js" */

/**
 * @typedef {object} TimeScene
 * @property {Timeline} timeline
 * @property {TimedCosts} costs
 * @property {TimelineColours} colours
 * @property {boolean} isTime Periods are nanoseconds.
 * @property {boolean[]} isInScope By track.
 * @property {Buckets} window
 * @property {{label: string, boxes: Uint8Array}} lit One function, and the boxes that it is under.
 */

/**
 * Clears a canvas, and gives it as many pixels as it has on the screen.
 * @param {HTMLCanvasElement} canvas
 * @param {number} height
 */
export function freshPen(canvas, height) {
  canvas.style.height = `${height}px`;
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  if (!pen) return undefined;
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "11px system-ui, sans-serif";
  pen.textBaseline = "middle";
  return pen;
}

/** @param {string} property One of styles/theme.css. */
export function themeColour(property) {
  return getComputedStyle(document.documentElement).getPropertyValue(property);
}

/**
 * The least of 1, 2, 5, 10 and so on that is no less.
 * @param {number} least
 */
export function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((factor) => power * factor >= least) ?? 10);
}

/**
 * Makes a drag select all from the cell where it began to the one that it has reached.
 * @param {HTMLElement} area
 * @param {(event: PointerEvent) => Buckets} cellUnder
 * @param {(range: Buckets, isFinal: boolean) => void} select
 */
export function selectByDragging(area, cellUnder, select) {
  /** @type {Buckets | undefined} */
  let anchor;
  /** @type {(event: PointerEvent, isFinal: boolean) => void} */
  const reach = (event, isFinal) => {
    if (!anchor) return;
    const [first, end] = cellUnder(event);
    select([Math.min(anchor[0], first), Math.max(anchor[1], end)], isFinal);
    if (isFinal) anchor = undefined;
  };
  area.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    area.setPointerCapture(event.pointerId);
    anchor = cellUnder(event);
  });
  area.addEventListener("pointermove", (event) => reach(event, false));
  area.addEventListener("pointerup", (event) => reach(event, true));
  area.addEventListener("pointercancel", () => (anchor = undefined));
}
