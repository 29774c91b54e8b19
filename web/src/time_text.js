// Ranges of a timeline's buckets, as people, `--time` and the page's address have them.

/** @import {Timeline} from "./data.js" */
/** @import {Buckets} from "./timed_costs.js" */
import { plural, timeText } from "./text.js";
import { joinedRanges } from "./timed_costs.js";

/**
 * Since the first bucket, with the digits that tell buckets apart.
 * @param {Timeline} timeline
 * @param {number} bucket
 */
export function secondsAt({ width }, bucket) {
  return Number(((bucket * width) / 1e9).toFixed(4));
}

/**
 * @param {Timeline} timeline
 * @param {Buckets[]} ranges
 */
export function rangesLength({ width }, ranges) {
  return ranges.reduce((sum, [first, end]) => sum + (end - first) * width, 0);
}

/**
 * "1.2 s to 1.38 s (180 ms)", or "4 ranges (720 ms)".
 * @param {Timeline} timeline
 * @param {Buckets[]} ranges
 */
export function rangesText(timeline, ranges) {
  const where =
    ranges.length > 1
      ? plural(ranges.length, "range")
      : ranges[0].map((bucket) => `${secondsAt(timeline, bucket)} s`).join(" to ");
  return `${where} (${timeText(rangesLength(timeline, ranges))})`;
}

/**
 * By the recording's clock, where both ends are included.
 * @param {Timeline} timeline
 * @param {Buckets[]} ranges
 */
export function timeOptionText({ origin, width }, ranges) {
  const clockText = (/** @type {number} */ since) => {
    const nanoseconds = origin[1] + since;
    const fraction = String(nanoseconds % 1e9).padStart(9, "0");
    return `${origin[0] + Math.floor(nanoseconds / 1e9)}.${fraction}`;
  };
  const text = ranges
    .map(([first, end]) => `${clockText(first * width)},${clockText(end * width - 1)}`)
    .join(" ");
  return ranges.length > 1 ? `--time '${text}'` : `--time ${text}`;
}

/**
 * "1.2-1.38_3.2-3.38"
 * @param {Timeline} timeline
 * @param {Buckets[]} ranges
 */
export function rangesInAddress(timeline, ranges) {
  return ranges.map((range) => range.map((end) => secondsAt(timeline, end)).join("-")).join("_");
}

/**
 * What is no range within the run is left out.
 * @param {Timeline} timeline
 * @param {string} text
 */
export function rangesFromAddress({ width, buckets }, text) {
  const bucketAt = (/** @type {string} */ seconds) =>
    Math.min(Math.round((Number(seconds) * 1e9) / width), buckets);
  /** @type {Buckets[]} */
  const ranges = text.split("_").map((range) => {
    const [first, end] = range.split("-");
    return [bucketAt(first), bucketAt(end)];
  });
  return joinedRanges(ranges.filter(([first, end]) => first < end));
}
