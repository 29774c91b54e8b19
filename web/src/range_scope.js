// The table and the flame graph of some ranges of time, made from the boxes of the whole run.

/** @import {HotFunction, Name, Neighbours, Scope} from "./data.js" */
/** @import {FlameTree} from "./flame_tree.js" */
/** @import {Buckets, TimedCosts} from "./timed_costs.js" */
import { noFunction } from "./flame_tree.js";

/**
 * What the sections show. Only that of a range has a `tree`, which stands in for the flames.
 * @typedef {Scope & {tree?: FlameTree}} ShownScope
 */

const mostRangeRows = 500;

/**
 * Adds up the boxes by key, but for those that are under another with the same key.
 * @param {FlameTree} tree Its boxes are in depth-first order.
 * @param {(box: number) => number} keyOf A name, or `noFunction` to leave the box out.
 * @param {number} nameCount
 */
function outermostPeriods({ parents, total }, keyOf, nameCount) {
  const periods = new Float64Array(nameCount);
  const open = new Uint32Array(nameCount);
  const path = [0];
  const keys = [noFunction];
  for (let box = 1; box < parents.length; box++) {
    if (total[0][box] === 0) continue;
    for (; path[path.length - 1] !== parents[box]; path.pop()) {
      const closed = keys.pop() ?? noFunction;
      if (closed !== noFunction) open[closed]--;
    }
    const key = keyOf(box);
    if (key !== noFunction && open[key]++ === 0) periods[key] += total[1][box];
    path.push(box);
    keys.push(key);
  }
  return periods;
}

/**
 * @param {FlameTree} tree
 * @param {number} name
 * @param {number} nameCount
 * @returns {{callers: Neighbours, callees: Neighbours}}
 */
export function neighboursIn(tree, name, nameCount) {
  const { names, parents } = tree;
  /** @type {(keyOf: (box: number) => number) => Neighbours} */
  const list = (keyOf) => {
    const heaviest = [...outermostPeriods(tree, keyOf, nameCount).entries()]
      .filter(([, period]) => period > 0)
      .sort((left, right) => right[1] - left[1]);
    return { count: heaviest.length, heaviest };
  };
  return {
    callers: list((box) => (names[box] === name ? names[parents[box]] : noFunction)),
    callees: list((box) => (names[parents[box]] === name ? names[box] : noFunction)),
  };
}

/**
 * @param {FlameTree} tree
 * @param {number} nameCount
 * @returns {HotFunction[]} The heaviest first.
 */
function functionsIn(tree, nameCount) {
  const [samples, self] = [new Float64Array(nameCount), new Float64Array(nameCount)];
  for (let box = 1; box < tree.names.length; box++) {
    if (tree.names[box] === noFunction) continue;
    samples[tree.names[box]] += tree.self[0][box];
    self[tree.names[box]] += tree.self[1][box];
  }
  const totals = outermostPeriods(tree, (box) => tree.names[box], nameCount);
  return [...totals.keys()]
    .filter((name) => totals[name] > 0)
    .map((name) => ({ name, samples: samples[name], self: self[name], total: totals[name] }))
    .sort((left, right) => right.self - left.self || right.total - left.total);
}

/**
 * @param {Scope} scope Of the whole run.
 * @param {{tree: FlameTree, names: Name[], costs: TimedCosts}} run The tree is of all threads.
 * @param {Buckets[]} ranges
 * @param {boolean[]} isInScope By track.
 * @returns {ShownScope}
 */
export function scopeOfRanges(scope, { tree: whole, names, costs }, ranges, isInScope) {
  const { parents } = whole;
  const total = [new Float64Array(parents.length), new Float64Array(parents.length)];
  costs.forEachIn(ranges, (track, box, samples, period) => {
    if (!isInScope[track]) return;
    total[0][box] += samples;
    total[1][box] += period;
  });
  const self = total.map((column) => column.slice());
  for (let box = parents.length - 1; box > 0; box--) {
    if (total[0][box] === 0) continue;
    const isInlined = whole.names[box] !== noFunction && names[whole.names[box]].inlined;
    for (let column = 0; column < 2; column++) {
      total[column][parents[box]] += total[column][box];
      if (!isInlined) continue;
      self[column][parents[box]] += self[column][box];
      self[column][box] = 0;
    }
  }
  const tree = { ...whole, total, self };
  const all = functionsIn(tree, names.length).filter(
    (hot) => !names[hot.name].inlined && (scope.hasStacks || hot.samples > 0),
  );
  const callers = new Set(
    all.toSorted((left, right) => right.total - left.total).slice(0, mostRangeRows),
  );
  return {
    ...scope,
    samples: total[0][0],
    period: total[1][0],
    functionCount: all.length,
    functions: all.filter((hot, rank) => rank < mostRangeRows || callers.has(hot)),
    tree,
  };
}
