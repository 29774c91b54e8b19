/** @import {CodeKind, Name, SampledEvent, Scope} from "./data.js" */
/** @import {FlameTree} from "./flame_tree.js" */
/** @import {ShownScope} from "./range_scope.js" */
import { element, fill, menu } from "./dom.js";
import { invertedTree, noFunction, sumOver, unpackFlame } from "./flame_tree.js";
import { FlameView, placesText, swatches } from "./flame_view.js";
import { isDark } from "./frame.js";
import { percentOf, percentText, periodText, plural } from "./text.js";

/** @type {Record<CodeKind, {hue: number, meaning: string}>} */
const codeKinds = {
  program: { hue: 62, meaning: "Program" },
  library: { hue: 230, meaning: "Library" },
  jit: { hue: 140, meaning: "JIT" },
  kernel: { hue: 310, meaning: "Kernel" },
  wait: { hue: 185, meaning: "Waiting" },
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

// The flame graph of a profile, in either order.
export class ProfileFlame {
  calleesFirst = false;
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
    this.view = new FlameView(names, [this.#order], this.#legend, { c: "code" });
    addEventListener("themechange", () => this.#fillLegend());
  }

  /**
   * @param {SampledEvent} event
   * @param {ShownScope} scope
   */
  show(event, scope) {
    this.#redraw = () => {
      const inverted = this.calleesFirst && scope.hasStacks;
      this.#showTree(this.#treeOf(scope, inverted), event, scope, inverted);
    };
    /** @param {number} index */
    const choose = (index) => {
      this.calleesFirst = index === 1;
      this.#redraw();
    };
    const orders = scope.hasStacks ? ["Callers first", "Callees first"] : [];
    fill(this.#order, [menu("Order", orders, choose, Number(this.calleesFirst))]);
    this.#redraw();
  }

  /**
   * @param {ShownScope} scope
   * @param {boolean} inverted
   */
  #treeOf({ tree, callersFirst, calleesFirst }, inverted) {
    if (inverted && calleesFirst && !tree) return unpackFlame(calleesFirst);
    const upright = tree ?? unpackFlame(callersFirst);
    return inverted ? invertedTree(upright, this.names) : upright;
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
   * @param {FlameTree} tree
   * @param {SampledEvent} event
   * @param {Scope} scope
   * @param {boolean} inverted
   */
  #showTree(tree, event, scope, inverted) {
    const { parents, names } = tree;
    const [samples, widths] = tree.total;
    const rows = new Map(scope.functions.map((row) => [row.name, row]));
    const share = (/** @type {number} */ period) => percentText(percentOf(period, scope.period));
    const isInlined = (/** @type {number} */ name) =>
      name !== noFunction && this.names[name].inlined;
    this.view.show({
      parents,
      names,
      widths,
      colour: (box) => codeColour(this.names[names[box]] ?? {}),
      figures: (box) => {
        const parts = [
          share(widths[box]),
          periodText(widths[box], event),
          plural(samples[box], "sample"),
        ];
        const hasSelf = !inverted && names[box] !== noFunction && !isInlined(names[box]);
        if (hasSelf) parts.push(`self ${share(tree.self[1][box])}`);
        return parts.join(" · ");
      },
      functionFigures: (name) => {
        const row = rows.get(name);
        return (
          row && `total ${share(row.total)}${isInlined(name) ? "" : ` · self ${share(row.self)}`}`
        );
      },
      foundFigures: (found) => {
        const drawn = sumOver(found.boxes, widths);
        const row = found.functions.length === 1 ? rows.get(found.functions[0]) : undefined;
        if (row && row.total > drawn) {
          return `${share(row.total)}: ${share(drawn)} in ${placesText(found)}, and the rest in frames left out`;
        }
        if (found.boxes.length === 0) return "No match";
        return `${tree.hasGaps && !row ? "≥ " : ""}${share(drawn)} in ${placesText(found)}`;
      },
      // An inlined function's code is in its caller.
      codeOpener: (box) => {
        while (!inverted && isInlined(names[box])) box = parents[box];
        return this.codeOpener(names[box]);
      },
    });
  }
}
