/** @import {CodeKind, Flame, Name, SampledEvent, Scope} from "./data.js" */
import { element, fill, menu } from "./dom.js";
import { FlameView, swatches } from "./flame_view.js";
import { isDark } from "./frame.js";
import { percentOf, percentText, periodText, plural } from "./text.js";

/** @type {Record<CodeKind, {hue: number, meaning: string}>} */
const codeKinds = {
  program: { hue: 62, meaning: "Program" },
  library: { hue: 230, meaning: "Library" },
  jit: { hue: 140, meaning: "JIT" },
  kernel: { hue: 310, meaning: "Kernel" },
  unknown: { hue: 0, meaning: "Unknown" },
};

/**
 * The hue tells the kind of code. It varies a little with the name, to tell neighbours apart.
 * @param {Partial<Name>} name
 */
function codeColour({ kind = "unknown", text = "", inlined = false }) {
  let hash = 50;
  for (let at = 0; at < text.length; at++) hash = (hash * 31 + text.charCodeAt(at)) % 101;
  const lightness = isDark() ? (inlined ? 0.79 : 0.72) : inlined ? 0.91 : 0.83;
  const chroma = kind === "unknown" ? 0 : inlined ? 0.05 : 0.1;
  return `oklch(${lightness} ${chroma} ${codeKinds[kind].hue + (hash - 50) * 0.3})`;
}

/** @type {Name} */
const leftOutName = { text: "[too small to keep]", object: "" };

/**
 * Adds a box for the children that each box has lost, or their room would look like its own cost.
 * @param {Flame} flame
 */
function withLeftOutBoxes(flame) {
  const parents = [...flame.parent];
  const widths = [...flame.period];
  const lost = flame.period.map((period, box) => period - flame.self[box]);
  for (let box = 1; box < lost.length; box++) lost[parents[box]] -= widths[box];
  lost.forEach((period, box) => {
    if (period <= 0) return;
    parents.push(box);
    widths.push(period);
  });
  return { parents, widths };
}

// The flame graph of a profile, in either order.
export class ProfileFlame {
  #calleesFirst = false;
  #order = element("span");
  #legend = element("p", { class: "legend" });
  #redraw = () => {};

  /**
   * @param {Name[]} names
   * @param {(name: number) => (() => void) | undefined} codeOpener
   */
  constructor(names, codeOpener) {
    this.names = names;
    this.codeOpener = codeOpener;
    this.view = new FlameView([this.#order], this.#legend, { c: "code" });
    addEventListener("themechange", () => this.#fillLegend());
  }

  /**
   * @param {SampledEvent} event
   * @param {Scope} scope
   */
  show(event, scope) {
    this.#redraw = () => {
      const flame = (this.#calleesFirst && scope.calleesFirst) || scope.callersFirst;
      this.#showFlame(flame, event, flame === scope.calleesFirst);
    };
    /** @param {number} index */
    const choose = (index) => {
      this.#calleesFirst = index === 1;
      this.#redraw();
    };
    const orders = scope.calleesFirst ? ["Callers first", "Callees first"] : [];
    fill(this.#order, [menu("Order", orders, choose, Number(this.#calleesFirst))]);
    this.#redraw();
  }

  #fillLegend() {
    const kinds = [...new Set(this.names.map((name) => name.kind ?? "unknown"))];
    /** @type {[string, string][]} */
    const entries = kinds.map((kind) => [codeColour({ kind }), codeKinds[kind].meaning]);
    const inlined = this.names.find((name) => name.inlined);
    if (inlined) entries.push([codeColour({ kind: inlined.kind, inlined: true }), "Inlined"]);
    fill(this.#legend, swatches(entries));
  }

  /**
   * @param {Flame} flame
   * @param {SampledEvent} event
   * @param {boolean} inverted
   */
  #showFlame(flame, event, inverted) {
    const { parents, widths } = withLeftOutBoxes(flame);
    const isKept = (/** @type {number} */ box) => box < flame.name.length;
    const name = (/** @type {number} */ box) =>
      isKept(box) ? this.names[flame.name[box]] : leftOutName;
    const share = (/** @type {number} */ period) => percentText(percentOf(period, widths[0]));
    this.view.show({
      parents,
      widths,
      name,
      isPartial: widths.length > flame.period.length,
      colour: (box) => codeColour(box === 0 ? {} : name(box)),
      figures: (box) => {
        const parts = [share(widths[box]), periodText(widths[box], event)];
        if (isKept(box)) parts.push(plural(flame.samples[box], "sample"));
        if (isKept(box) && box !== 0 && !inverted) parts.push(`self ${share(flame.self[box])}`);
        return parts.join(" · ");
      },
      // An inlined function's code is in its caller.
      codeOpener: (box) => {
        while (box !== 0 && !inverted && name(box).inlined) box = parents[box];
        return box !== 0 && isKept(box) ? this.codeOpener(flame.name[box]) : undefined;
      },
    });
  }
}
