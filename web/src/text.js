/** @import {Name} from "./data.js" */
import { element, span } from "./dom.js";

const thousands = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const compact = new Intl.NumberFormat("en-US", {
  notation: "compact",
  maximumSignificantDigits: 3,
});

/** @param {number} count */
export function countText(count) {
  return thousands.format(count);
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function plural(count, noun) {
  return `${countText(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} nanoseconds */
export function timeText(nanoseconds) {
  if (nanoseconds === 0) return "0";
  if (nanoseconds >= 999.5e6) return `${(nanoseconds / 1e9).toFixed(2)} s`;
  if (nanoseconds >= 999.5e3) return `${(nanoseconds / 1e6).toPrecision(3)} ms`;
  return `${(nanoseconds / 1e3).toPrecision(3)} µs`;
}

/**
 * @param {number} period
 * @param {{isTime: boolean}} event
 */
export function periodText(period, event) {
  return event.isTime ? timeText(period) : compact.format(period);
}

/**
 * @param {number} part
 * @param {number} whole
 */
export function percentOf(part, whole) {
  return whole > 0 ? (100 * part) / whole : 0;
}

/** @param {number} percent */
export function percentText(percent) {
  return `${percent.toFixed(2)}%`;
}

const longestBriefMessage = 160;

/** @param {string} message */
export function isBrief(message) {
  return message.length <= longestBriefMessage;
}

/** @param {string} message */
export function gistOf(message) {
  return isBrief(message) ? message : `${message.slice(0, longestBriefMessage / 2)}…`;
}

/**
 * A message may list every place where a file was looked for. A long one opens on request.
 * @param {string} message
 */
export function foldedMessage(message) {
  if (isBrief(message)) return element("p", {}, message);
  return element("details", {}, element("summary", {}, gistOf(message)), message);
}

/** @param {string} path */
export function baseName(path) {
  return path.slice(path.lastIndexOf("/") + 1);
}

/**
 * As in the terminal: in any letter case, if the text that is sought is all lower case.
 * @param {string} sought
 * @returns {(text: string) => boolean}
 */
export function matcher(sought) {
  if (sought !== sought.toLowerCase()) return (text) => text.includes(sought);
  return (text) => text.toLowerCase().includes(sought);
}

/** @param {Name} name */
export function briefName(name) {
  return name.brief ?? name.text;
}

/** @param {Name} name */
export function inlinedTag(name) {
  return name.inlined && span("tag", "inlined");
}

/**
 * A table's cell with a figure in front of a bar of that many percent.
 * @param {string} text
 * @param {number} percent
 * @param {string} className
 */
export function barCell(text, percent, className = "") {
  const cell = element("td", { class: `number bar ${className}` }, text);
  cell.style.setProperty("--share", `${percent}%`);
  return cell;
}

/** @param {string} clock The name of an event whose periods are nanoseconds. */
export function kindOfTime(clock) {
  if (clock === "wall-clock") return "of threads' time";
  return clock === "waited-for" ? "of others' waiting" : "of CPU time";
}
