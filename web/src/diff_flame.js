/** @import {Diff, EventDiff, Page} from "./data.js" */
/** @import {FlameTree} from "./flame_tree.js" */
/** @import {Found} from "./flame_view.js" */
import { Change } from "./change.js";
import { element, fill, menu } from "./dom.js";
import { invertedTree, noFunction, sumOver, unpackFlame } from "./flame_tree.js";
import { FlameView, functionOf, placesText, swatches } from "./flame_view.js";
import { isDark } from "./frame.js";

/** @type {[label: string, width: (change: Change) => number][]} */
export const diffWidths = [
  // Only their sum has room both for what is new and for what is gone.
  ["Old + new", ({ before, after }) => before + after],
  ["New", ({ after }) => after],
  ["Old", ({ before }) => before],
];

/**
 * @param {Change["direction"]} direction
 * @param {number} strength From 0 to 1.
 */
function changeColour(direction, strength) {
  if (direction === "noise") return isDark() ? "oklch(0.62 0 0)" : "oklch(0.9 0 0)";
  const lightness = isDark() ? 0.76 - 0.09 * strength : 0.89 - 0.17 * strength;
  return `oklch(${lightness} ${0.05 + 0.11 * strength} ${direction === "more" ? 25 : 255})`;
}

// The changes in one event's boxes and functions, by one measure.
//
// A function that is called from a thousand places has a thousand boxes, each with too few samples
// to be judged, however much it has grown. So where the boxes that are beyond noise hold less than
// half of a function's change, its other boxes show the function's verdict.
class FlameChanges {
  /** @type {Map<number, {total: Change, self: Change}>} */
  #functions = new Map();
  /** @type {Map<number, Change>} The functions whose change is scattered in that way. */
  #scattered = new Map();
  #largest = 0;

  /**
   * @param {Page & Diff} page
   * @param {EventDiff} event
   * @param {boolean} byShare
   */
  constructor(page, event, byShare) {
    this.names = page.names;
    this.event = event;
    this.byShare = byShare;
    /** @type {FlameTree} */
    this.tree = unpackFlame(event.flame);
    for (const [name, packed] of Object.entries(event.functions)) {
      if (!packed) continue;
      const [total, self] = [packed.total, packed.self].map((it) => new Change(it, event, byShare));
      this.#functions.set(Number(name), { total, self });
    }
    // A filter leaves fewer rows to share the chance of a false alarm, which may change a verdict.
    for (const { name, change } of page.rowsAreFunctions ? event.rows : []) {
      const known = this.#functions.get(name);
      if (known) known[page.children ? "total" : "self"] = new Change(change, event, byShare);
    }
    this.#findScattered();
  }

  /** @param {number} box */
  total(box) {
    const [before, after] = this.tree.total;
    return this.#change(before[box], after[box], this.tree.verdicts[box]);
  }

  /** @param {number} box */
  colour(box) {
    const own = this.total(box);
    const shown = (own.isNoise && this.#scattered.get(this.#functionAt(box))) || own;
    return changeColour(shown.direction, Math.sqrt(Math.abs(shown.amount) / this.#largest));
  }

  /** @param {number} box */
  figures(box) {
    const { names, parents, self, verdicts } = this.tree;
    const isGap = (/** @type {number} */ at) => at !== 0 && names[at] === noFunction;
    const isJudged =
      !isGap(box) && !isGap(parents[box]) && !this.#scattered.has(this.#functionAt(box));
    const own = this.#change(self[0][box], self[1][box], verdicts[box] >> 2);
    const ownText = own.before + own.after > 0 ? ` · self ${own.sentence(isJudged)}` : "";
    return this.total(box).sentence(isJudged) + ownText;
  }

  /** @param {number} name */
  functionFigures(name) {
    const changes = this.#functions.get(name);
    if (!changes) return undefined;
    const { total, self } = changes;
    return `total ${total.sentence()}${self.before + self.after > 0 ? ` · self ${self.sentence()}` : ""}`;
  }

  /**
   * Callees first. Only functions have verdicts, so a box takes that of the function that its
   * stacks end in, if it has changed in the same direction.
   */
  inverted() {
    const tree = invertedTree(this.tree, this.names);
    const { parents, names } = tree;
    /** @type {(Change | undefined)[]} */
    const ends = [this.total(0)];
    for (let box = 1; box < parents.length; box++) {
      const name = names[box];
      const isEnd = parents[box] === 0;
      const known =
        isEnd && name !== noFunction && this.#functions.get(functionOf(this.names, name));
      if (known) ends[box] = this.names[name].inlined ? known.total : known.self;
      else ends[box] = isEnd ? undefined : ends[parents[box]];
    }
    const total = (/** @type {number} */ box) =>
      this.#change(tree.total[0][box], tree.total[1][box], 0);
    const colour = (/** @type {number} */ box) => {
      const { amount } = total(box);
      const end = ends[box];
      if (!end || amount * end.amount <= 0) return changeColour("noise", 0);
      return changeColour(end.direction, Math.min(Math.sqrt(Math.abs(amount) / this.#largest), 1));
    };
    return {
      tree,
      total,
      colour,
      figures: (/** @type {number} */ box) => total(box).sentence(false),
    };
  }

  /**
   * @param {Found} found
   * @param {FlameTree} tree That it was found in.
   */
  foundFigures(found, tree) {
    const [before, after] = tree.total.map((column) => sumOver(found.boxes, column));
    const drawn = this.#change(before, after, 0);
    const whole = found.functions.length === 1 && this.#functions.get(found.functions[0])?.total;
    if (whole) {
      const hasMore = tree.hasGaps && whole.before + whole.after > drawn.before + drawn.after;
      return `${whole.sentence()} in ${placesText(found)}${hasMore ? ", and in frames left out" : ""}`;
    }
    if (found.boxes.length === 0) return "No match";
    return `${tree.hasGaps ? "≥ " : ""}${drawn.sentence(false)} in ${placesText(found)}`;
  }

  /**
   * @param {number} before
   * @param {number} after
   * @param {number} verdicts
   */
  #change(before, after, verdicts) {
    const isNoise = (/** @type {number} */ bit) => (verdicts & bit ? 0 : 1);
    return new Change([0, before, 0, after, isNoise(1), isNoise(2)], this.event, this.byShare);
  }

  /** @param {number} box */
  #functionAt(box) {
    const name = this.tree.names[box];
    return name === noFunction ? name : functionOf(this.names, name);
  }

  #findScattered() {
    const { parents, verdicts } = this.tree;
    const isBeyondNoise = (/** @type {number} */ box) => verdicts[box] & (this.byShare ? 2 : 1);
    /** @type {Map<number, number>} */
    const explained = new Map();
    for (let box = 0; box < parents.length; box++) {
      if (!isBeyondNoise(box)) continue;
      const name = this.#functionAt(box);
      const { amount } = this.total(box);
      this.#largest = Math.max(this.#largest, Math.abs(amount));
      let outer = parents[box];
      while (outer !== 0 && !(isBeyondNoise(outer) && this.#functionAt(outer) === name)) {
        outer = parents[outer];
      }
      if (outer === 0) explained.set(name, (explained.get(name) ?? 0) + amount);
    }
    for (const [name, { total }] of this.#functions) {
      if (total.direction === "noise" || (explained.get(name) ?? 0) / total.amount >= 0.5) continue;
      this.#scattered.set(name, total);
      this.#largest = Math.max(this.#largest, Math.abs(total.amount));
    }
  }
}

// The flame graph of a difference: red has grown, blue has shrunk, and grey may be sampling noise.
export class DiffFlame {
  widths = 0;
  calleesFirst = false;
  #menus = element("span", { class: "toolbar" });
  #legend = element("p", { class: "legend" });
  #redraw = () => {};

  /** @param {Page & Diff} page */
  constructor(page) {
    this.page = page;
    this.view = new FlameView(page.names, [this.#menus], this.#legend);
    addEventListener("themechange", () => this.#fillLegend());
  }

  /**
   * @param {EventDiff} event
   * @param {boolean} byShare
   */
  show(event, byShare) {
    const changes = new FlameChanges(this.page, event, byShare);
    this.#redraw = () => {
      const shown = this.calleesFirst ? changes.inverted() : changes;
      const { parents, names } = shown.tree;
      const [, widthOf] = diffWidths[this.widths];
      this.view.show({
        parents,
        names,
        widths: new Float64Array(parents.length).map((_, box) => widthOf(shown.total(box))),
        colour: (box) => shown.colour(box),
        figures: (box) => shown.figures(box),
        functionFigures: (name) => changes.functionFigures(name),
        foundFigures: (found) => changes.foundFigures(found, shown.tree),
      });
    };
    this.#fillMenus();
    this.#redraw();
  }

  #fillMenus() {
    const chooseOrder = (/** @type {number} */ index) => {
      this.calleesFirst = index === 1;
      this.#redraw();
    };
    const chooseWidths = (/** @type {number} */ index) => {
      this.widths = index;
      this.#redraw();
    };
    const labels = diffWidths.map(([label]) => label);
    fill(this.#menus, [
      menu("Order", ["Callers first", "Callees first"], chooseOrder, Number(this.calleesFirst)),
      menu("Width", labels, chooseWidths, this.widths),
    ]);
  }

  #fillLegend() {
    const entries = swatches([
      [changeColour("more", 1), "More"],
      [changeColour("less", 1), "Less"],
      [changeColour("noise", 0), "Within sampling noise"],
    ]);
    fill(this.#legend, entries);
  }
}
