/** @import {Name, Timeline} from "./data.js" */
/** @import {FlameTree} from "./flame_tree.js" */
import { noFunction } from "./flame_tree.js";
import { briefName } from "./text.js";

const functionHues = [28, 255, 145, 85, 320, 200, 55];
const leastColouredShare = 0.005;

// What the colours of lanes stand for. Each is a layer: some functions, all other code, two waits.
export class TimelineColours {
  /** @type {{colour: string, meaning: string}[]} */
  layers;

  /**
   * @param {Timeline} timeline
   * @param {FlameTree} tree
   * @param {Name[]} names
   */
  constructor(timeline, tree, names) {
    const bursts = (timeline.findings ?? []).flatMap(({ kind, name }) =>
      kind === "burst" && name !== undefined ? [name] : [],
    );
    const shown = shownFunctions(tree, names, new Set(bursts));
    const periods = new Float64Array(names.length);
    for (let box = 1; box < shown.length; box++) {
      const isRunning = shown[box] !== noFunction && names[tree.names[box]]?.kind !== "wait";
      if (isRunning) periods[shown[box]] += tree.self[1][box];
    }
    const least = periods.reduce((sum, period) => sum + period, 0) * leastColouredShare;
    const busiest = [...periods.keys()]
      .filter((name) => periods[name] > least)
      .sort((left, right) => periods[right] - periods[left]);
    const coloured = [...new Set([...bursts, ...busiest])].slice(0, functionHues.length);
    this.layers = [
      ...coloured.map((name, rank) => ({
        colour: `oklch(0.7 0.15 ${functionHues[rank]})`,
        meaning: briefName(names[name]),
      })),
      { colour: "oklch(0.66 0.02 260)", meaning: "Other code" },
      { colour: "oklch(0.7 0.17 350 / 0.45)", meaning: "Waiting for a CPU" },
      { colour: "oklch(0.75 0.07 185 / 0.3)", meaning: "Blocked" },
    ];
    const other = coloured.length;
    this.ofBox = Uint8Array.from(shown, (name) =>
      coloured.includes(name) ? coloured.indexOf(name) : other,
    );
    // Zero where the box decides.
    this.ofTrack = timeline.tracks.map(
      ({ state }) => ({ running: 0, runnable: other + 1, blocked: other + 2 })[state],
    );
  }
}

/**
 * By box: the function of a burst that is under way, or else the nearest of the program's own.
 * @param {FlameTree} tree
 * @param {Name[]} names
 * @param {Set<number>} bursts
 */
function shownFunctions(tree, names, bursts) {
  const isOwn = names.map(({ kind }) => kind === "program" || kind === "jit");
  const shown = new Int32Array(tree.parents.length).fill(noFunction);
  for (let box = 1; box < shown.length; box++) {
    const [name, outer] = [tree.names[box], shown[tree.parents[box]]];
    const defers =
      name === noFunction ||
      names[name].inlined ||
      bursts.has(outer) ||
      (outer !== noFunction && isOwn[outer] && !isOwn[name]);
    shown[box] = defers && !bursts.has(name) ? outer : name;
  }
  return shown;
}
