// What the source and the assembly of a function have in common.

/** @import {Cost, Instruction, Listing, Position} from "./data.js" */
/** @import {Content} from "./dom.js" */
import { bindKeys, button, element } from "./dom.js";
import { RowList, columnHeading } from "./row_list.js";
import { barCell, baseName, plural } from "./text.js";

const hotPercent = 5;

/**
 * By their own cost, and then by their callees'.
 * @param {Cost} left
 * @param {Cost} right
 */
export function hotterFirst(left, right) {
  return (right.self ?? 0) - (left.self ?? 0) || (right.total ?? 0) - (left.total ?? 0);
}

/**
 * A place and those that inlined it, innermost first.
 * @param {Listing} listing
 * @param {number | undefined} place
 */
export function placeChain(listing, place) {
  const chain = [];
  for (; place !== undefined; place = listing.places[place].parent) chain.push(place);
  return chain;
}

/**
 * The innermost place of that chain that the user wrote; failing that, the outermost.
 * @param {Listing} listing
 * @param {number | undefined} place
 */
export function writtenPlace(listing, place) {
  const chain = placeChain(listing, place);
  const isWritten = (/** @type {number} */ link) => {
    const { file } = listing.places[link];
    return file !== undefined && !listing.files[file].library;
  };
  return chain.find(isWritten) ?? chain.at(-1);
}

/**
 * @param {Listing} listing
 * @param {Position} position
 */
export function positionText(listing, { file, line }) {
  return file === undefined ? "no line" : `${baseName(listing.files[file].path)}:${line}`;
}

/**
 * The costliest instruction that calls a function. A call through a pointer names none.
 * @param {Listing} listing
 * @param {string} callee
 */
export function callOf({ instructions }, callee) {
  const calls = instructions
    .filter(({ text, total }) => total && /^\W*(\w+ +)?(call|j|b)/.test(text))
    .sort((left, right) => (right.total ?? 0) - (left.total ?? 0));
  const namesCallee = (/** @type {Instruction} */ { text }) => {
    const at = text.lastIndexOf(callee);
    return at > 0 && !/[\w:]/.test(text[at - 1] + text.charAt(at + callee.length));
  };
  return calls.find(namesCallee) ?? calls.find(({ text }) => /\b(call|blr|jalr)/.test(text));
}

export function likelyCauseTag() {
  const title = "Samples land just after the instruction that took the time";
  return element("span", { class: "tag", title }, "likely cause");
}

export class CodePane {
  #visits = 0;

  /**
   * @param {string} title
   * @param {Listing} listing
   * @param {(visit: number) => void} visitHottest Counts from 0, and goes round.
   */
  constructor(title, listing, visitHottest) {
    this.hasCallees = listing.instructions.some((row) => row.total !== undefined && !row.samples);
    this.rows = new RowList(title, "code");
    const next = button("Next hottest", () => visitHottest(++this.#visits));
    const heading = element("div", { class: "toolbar" }, element("h4", {}, title), next);
    this.root = element("div", { class: `pane ${title.toLowerCase()}` }, heading, this.rows.root);
    bindKeys(this.root, {
      n: () => visitHottest(++this.#visits),
      N: () => visitHottest(--this.#visits),
    });
  }

  /**
   * @param {Content[]} headings
   * @param {HTMLTableRowElement[]} rows
   */
  show(headings, rows) {
    const self = columnHeading("% of self", "number");
    const total = this.hasCallees && columnHeading("% of total", "number", "With callees");
    this.rows.show([self, total, ...headings], rows);
  }

  /**
   * @param {Cost} cost
   * @param {Content[]} cells
   */
  row({ samples, self, total }, ...cells) {
    const own = barCell(self?.toFixed(2) ?? "", self ?? 0, (self ?? 0) >= hotPercent ? "hot" : "");
    if (samples) own.title = plural(samples, "sample");
    const withCallees = this.hasCallees && barCell(total?.toFixed(2) ?? "", total ?? 0, "total");
    return element("tr", {}, own, withCallees, ...cells);
  }
}
