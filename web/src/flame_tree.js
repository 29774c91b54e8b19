/** @import {Flame, Name} from "./data.js" */

// The name of the root, and of a gap.
export const noFunction = -1;

/**
 * A `Flame`, with every column by box. Parents precede children, and siblings are in order.
 * @typedef {object} FlameTree
 * @property {ArrayLike<number>} parents
 * @property {ArrayLike<number>} names
 * @property {ArrayLike<number>[]} total
 * @property {ArrayLike<number>[]} self
 * @property {ArrayLike<number>} verdicts
 * @property {boolean} hasGaps
 */

/**
 * @param {Flame} flame
 * @returns {FlameTree}
 */
export function unpackFlame(flame) {
  const count = flame.name.length;
  const parents = new Uint32Array(count);
  const verdicts = new Uint8Array(count);
  const total = [new Float64Array(count), new Float64Array(count)];
  const self = [new Float64Array(count), new Float64Array(count)];
  const path = [0];
  let box = 0;
  flame.length.forEach((length, run) => {
    const end = box + length;
    const [total0, total1, self0, self1, verdict] = flame.distinctFigures[flame.figures[run]];
    total[0].fill(total0, box, end);
    total[1].fill(total1, box, end);
    self[0][end - 1] = self0;
    self[1][end - 1] = self1;
    verdicts.fill(verdict, box, end);
    for (let depth = flame.depth[run]; box < end; depth++, box++) {
      if (depth > 0) parents[box] = path[depth - 1];
      path[depth] = box;
    }
  });
  return { parents, names: flame.name, total, self, verdicts, hasGaps: flame.hasGaps };
}

/**
 * @param {number[]} boxes
 * @param {ArrayLike<number>} column
 */
export function sumOver(boxes, column) {
  return boxes.reduce((sum, box) => sum + column[box], 0);
}

/**
 * The part of each box's total that no box on it has.
 * @param {ArrayLike<number>} parents
 * @param {ArrayLike<number>} totals
 */
function endingAt(parents, totals) {
  const ending = Float64Array.from(totals);
  for (let box = 1; box < parents.length; box++) ending[parents[box]] -= totals[box];
  return ending;
}

// With more boxes than this, an inverted tree lacks those under this part of the whole.
const mostInvertedBoxes = 3_000_000;
const narrowestInvertedBox = 1 / 50_000;

/**
 * @param {ArrayLike<number>} parents
 * @param {number[]} stacks
 */
function framesInStacks(parents, stacks) {
  const depths = new Uint32Array(parents.length);
  for (let box = 1; box < depths.length; box++) depths[box] = depths[parents[box]] + 1;
  return sumOver(stacks, depths);
}

/**
 * The stacks, callees first. A stack is known by the box that it ends in, and is followed
 * from there to the root, together with the others that have had the same names so far.
 * @param {FlameTree} tree
 * @param {Name[]} pageNames
 * @returns {FlameTree}
 */
export function invertedTree(tree, pageNames) {
  const [samples, periods] = tree.total.map((totals) => endingAt(tree.parents, totals));
  const reached = Uint32Array.from(samples.keys());
  const parents = [0];
  const names = [noFunction];
  const total = tree.total.map((totals) => [totals[0]]);
  /** @type {{parent: number, stacks: number[]}[]} */
  const waiting = [];
  const sampled = [...samples.keys()].filter((box) => samples[box] > 0 || periods[box] > 0);
  const isTooLarge = framesInStacks(tree.parents, sampled) > mostInvertedBoxes;
  const narrowest = isTooLarge ? (total[0][0] + total[1][0]) * narrowestInvertedBox : 0;

  // A stack that has reached the root has ended, and must not join those that are at a gap.
  const nameReached = (/** @type {number} */ stack) =>
    reached[stack] === 0 ? noFunction - 1 : tree.names[reached[stack]];

  /**
   * @param {number} parent
   * @param {number[]} stacks
   */
  const branch = (parent, stacks) => {
    if (stacks.length === 1) {
      waiting.push({ parent, stacks });
      return;
    }
    const byName = [...Map.groupBy(stacks, nameReached)];
    const textOf = (/** @type {number} */ name) => pageNames[name]?.text ?? "";
    byName.sort(([left], [right]) => (textOf(left) < textOf(right) ? 1 : -1));
    for (const [, alike] of byName) waiting.push({ parent, stacks: alike });
  };

  branch(0, sampled);
  for (let next; (next = waiting.pop());) {
    const { parent, stacks } = next;
    const sums = [sumOver(stacks, samples), sumOver(stacks, periods)];
    if (reached[stacks[0]] === 0 || sums[0] + sums[1] < narrowest) continue;
    parents.push(parent);
    names.push(tree.names[reached[stacks[0]]]);
    total[0].push(sums[0]);
    total[1].push(sums[1]);
    for (const stack of stacks) reached[stack] = tree.parents[reached[stack]];
    branch(parents.length - 1, stacks);
  }
  return { parents, names, total, self: [], verdicts: [], hasGaps: tree.hasGaps || isTooLarge };
}
