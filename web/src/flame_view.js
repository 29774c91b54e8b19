/** @import {Name} from "./data.js" */
/** @import {Content} from "./dom.js" */
/** @import {ViewState} from "./view_address.js" */
import { bindKeys, button, element, fill, keyHints, searchBox, span } from "./dom.js";
import { FlameCanvas } from "./flame_canvas.js";
import { FlameLayout } from "./flame_layout.js";
import { noFunction } from "./flame_tree.js";
import { section } from "./frame.js";
import { briefName, inlinedTag, matcher, plural } from "./text.js";
import { indexIn, indexText } from "./view_address.js";

/**
 * What a profile and a difference each make of their boxes.
 * @typedef {object} FlameGraph
 * @property {ArrayLike<number>} parents
 * @property {ArrayLike<number>} names As in a `Flame`.
 * @property {ArrayLike<number>} widths
 * @property {(box: number) => string} colour
 * @property {(box: number) => string} figures
 * @property {(name: number) => string | undefined} functionFigures In all its places.
 * @property {(found: Found) => string} foundFigures
 * @property {(box: number) => (() => void) | undefined} [codeOpener]
 */

/**
 * @typedef {object} Found
 * @property {number[]} functions
 * @property {number[]} boxes Those that are under no other, and so count each sample once.
 */

// A flame graph that zooms and searches, by pointer or by keys.
export class FlameView {
  /** @type {FlameGraph} */
  #graph = {
    parents: [0],
    names: [noFunction],
    widths: [0],
    colour: () => "",
    figures: () => "",
    functionFigures: () => undefined,
    foundFigures: () => "",
  };
  #layout = new FlameLayout([0], [0]);
  #zoom = 0;
  #selected = 0;
  /** @type {((box: number) => boolean) | undefined} */
  #matches;
  /** @type {number[]} */
  #found = [];
  /** @type {number | undefined} A name that is sought in place of the search box's text. */
  #located;

  #canvas = new FlameCanvas();
  #search = searchBox("Search", () => {
    this.#located = undefined;
    this.#find();
    this.#revealFound();
    this.#bringIntoWindow(this.#foundInZoom());
  });
  #result = element("output", { class: "faint" });
  #reset = button("Reset zoom", () => this.#zoomTo(0));
  #details = element("div", { class: "box", "aria-live": "polite" });
  #code = button("Show code", () => this.#graph.codeOpener?.(this.#selected)?.());
  #tooltip = element("div", { class: "box tooltip", hidden: "" });

  /**
   * @param {Name[]} names
   * @param {Content[]} menus
   * @param {HTMLElement} legend
   * @param {Record<string, string>} moreKeys
   */
  constructor(names, menus, legend, moreKeys = {}) {
    this.names = names;
    const keys = {
      "← ↑ ↓ →": "move",
      Enter: "zoom",
      Esc: "zoom out",
      "/": "search",
      n: "next match",
    };
    this.root = section(
      "flame",
      "Flame graph",
      [this.#result, this.#search, ...menus, this.#reset],
      element(
        "div",
        { class: "card" },
        this.#canvas.root,
        element("div", { class: "selection" }, this.#details, this.#code),
      ),
      element("div", { class: "below" }, legend, keyHints({ ...keys, ...moreKeys })),
      this.#tooltip,
    );
    this.#listenToPointer();
    this.#listenToKeys();
  }

  /** @param {FlameGraph} graph */
  show(graph) {
    this.#graph = graph;
    this.#layout = new FlameLayout(graph.parents, graph.widths);
    this.#zoom = this.#selected = this.#canvas.root.scrollTop = 0;
    this.#find();
    this.#revealFound();
  }

  get state() {
    return {
      zoom: indexText(this.#zoom),
      search: this.#search.value,
      exactly: String(this.#located ?? ""),
    };
  }

  /** @param {ViewState} state Of the graph that it shows. */
  restore({ zoom, search = "", exactly }) {
    this.#search.value = search;
    this.#located = exactly ? indexIn(exactly, this.names) : undefined;
    this.#find();
    this.#revealFound();
    const box = indexIn(zoom, this.#graph.widths);
    if (box !== 0 && this.#graph.widths[box] > 0) this.#zoomTo(box);
  }

  /**
   * Finds one function, and no other of a like name, and goes to its widest box. A name that has
   * only an object finds all of that.
   * @param {number} name
   */
  locate(name) {
    const { text, object } = this.names[name];
    this.#search.value = text || object;
    this.#located = name;
    this.#selected = 0;
    this.#find();
    this.#goTo(this.#found[0]);
    this.root.scrollIntoView({ block: "nearest" });
    this.#canvas.root.focus();
  }

  #listenToPointer() {
    const area = this.#canvas.root;
    area.addEventListener("click", (event) => this.#zoomTo(this.#canvas.boxUnder(event)));
    area.addEventListener("pointermove", (event) => this.#pointAt(event));
    for (const type of ["pointerleave", "scroll", "keydown", "click"]) {
      area.addEventListener(type, () => (this.#tooltip.hidden = true));
    }
  }

  #listenToKeys() {
    const depth = () => this.#layout.depths[this.#selected];
    /** @param {number} step */
    const sideways = (step) => {
      const row = this.#layout.rowWithin(depth(), this.#zoom);
      this.#select(row[row.indexOf(this.#selected) + step]);
    };
    const down = () => {
      const under = depth() < this.#layout.depths[this.#zoom] ? this.#zoom : this.#selected;
      this.#select(this.#layout.widestFirst(this.#layout.rowWithin(depth() + 1, under))[0]);
    };
    bindKeys(this.#canvas.root, {
      ArrowLeft: () => sideways(-1),
      ArrowRight: () => sideways(1),
      ArrowUp: () => this.#select(this.#graph.parents[this.#selected]),
      ArrowDown: down,
      Enter: () => this.#zoomTo(this.#selected),
      Escape: () => this.#zoomTo(0, this.#selected),
      n: () => this.#nextMatch(1),
      N: () => this.#nextMatch(-1),
      c: () => this.#code.click(),
    });
    this.#search.addEventListener("keydown", ({ key }) => {
      if (key !== "Enter") return;
      this.#goTo(this.#found[0]);
      this.#canvas.root.focus();
    });
  }

  #find() {
    this.#matches = undefined;
    this.#found = [];
    this.#result.value = "";
    if (this.#search.value) {
      const matchesText = matcher(this.#search.value);
      const located = this.#located === undefined ? undefined : this.names[this.#located];
      const isSought = this.names.map(({ text, object }, name) => {
        if (!located) return matchesText(text);
        return located.text
          ? functionOf(this.names, name) === this.#located
          : object === located.object;
      });
      const functions = [...this.names.keys()].filter(
        (name) => isSought[name] && functionOf(this.names, name) === name,
      );
      const { names } = this.#graph;
      const matches = (/** @type {number} */ box) =>
        names[box] !== noFunction && isSought[names[box]];
      this.#matches = matches;
      this.#found = this.#layout.outermost(matches);
      this.#result.value = this.#graph.foundFigures({ functions, boxes: this.#found });
    }
    this.#draw();
  }

  #foundInZoom() {
    return this.#found.find((box) => this.#layout.overlap(box, this.#zoom));
  }

  // Scrolls to the widest match, and zooms out if it must.
  #revealFound() {
    if (this.#found.length === 0) return;
    if (this.#foundInZoom() === undefined) this.#zoomTo(0);
    this.#canvas.scrollTo(this.#layout.depths[this.#foundInZoom() ?? 0]);
  }

  /** @param {number | undefined} box */
  #bringIntoWindow(box) {
    if (box !== undefined) this.#canvas.bringIntoWindow(this.#layout.depths[box]);
  }

  /** @param {number} step */
  #nextMatch(step) {
    const at = this.#found.indexOf(this.#selected);
    this.#goTo(this.#found.at(at < 0 ? 0 : (at + step) % this.#found.length));
  }

  /** @param {number | undefined} box */
  #goTo(box) {
    if (box !== undefined && !this.#layout.overlap(box, this.#zoom)) this.#zoom = 0;
    this.#select(box);
    this.#bringIntoWindow(box);
  }

  /**
   * @param {number | undefined} box
   * @param {number | undefined} selected
   */
  #zoomTo(box, selected = box) {
    this.#zoom = box ?? this.#zoom;
    this.#select(selected);
    if (box !== undefined && box === selected) this.#canvas.scrollToTop(this.#layout.depths[box]);
  }

  /** @param {number | undefined} box */
  #select(box) {
    if (box === undefined) return;
    this.#selected = box;
    this.#draw();
    this.#canvas.scrollTo(this.#layout.depths[box]);
  }

  /** @param {number} box */
  #nameOf(box) {
    return box === 0 ? rootName : (this.names[this.#graph.names[box]] ?? gapName);
  }

  /**
   * @param {number} box
   * @param {boolean} inFull
   */
  #describe(box, inFull) {
    const name = this.#nameOf(box);
    const number = this.#graph.names[box];
    const everywhere =
      number !== noFunction && this.#graph.functionFigures(functionOf(this.names, number));
    return [
      element(
        "div",
        { class: "name", title: name.text },
        inFull ? name.text : briefName(name),
        inlinedTag(name),
        span("faint", ` ${name.object}`),
      ),
      element("div", {}, this.#graph.figures(box)),
      element("div", { class: "everywhere faint" }, everywhere && `In all places: ${everywhere}`),
    ];
  }

  /** @param {PointerEvent} event */
  #pointAt(event) {
    const box = this.#canvas.boxUnder(event);
    this.#tooltip.hidden = box === undefined || event.pointerType === "touch";
    if (box === undefined) return;
    fill(this.#tooltip, this.#describe(box, true));
    const { clientWidth, clientHeight } = document.documentElement;
    const { offsetWidth, offsetHeight } = this.#tooltip;
    const gap = 16;
    const below = event.clientY + gap;
    const left = Math.max(0, Math.min(event.clientX + gap, clientWidth - offsetWidth - gap));
    const top = below + offsetHeight < clientHeight ? below : event.clientY - gap - offsetHeight;
    this.#tooltip.style.translate = `${left}px ${top}px`;
  }

  #draw() {
    this.#canvas.show({
      layout: this.#layout,
      zoom: this.#zoom,
      selected: this.#selected,
      label: (box) => briefName(this.#nameOf(box)),
      colour: this.#graph.colour,
      matches: this.#matches,
    });
    fill(this.#details, this.#describe(this.#selected, false));
    this.#reset.disabled = this.#zoom === 0;
    this.#code.hidden = !this.#graph.codeOpener?.(this.#selected);
  }
}

/** @type {Name} */
const rootName = { text: "all", object: "" };

/** @type {Name} */
const gapName = { text: "[frames left out]", object: "" };

/**
 * @param {Name[]} names
 * @param {number} name
 */
export function functionOf(names, name) {
  return names[name].sameAs ?? name;
}

/**
 * "3 places", or "40 places of 2 functions".
 * @param {Found} found
 */
export function placesText({ functions, boxes }) {
  const several = functions.length > 1 ? ` of ${plural(functions.length, "function")}` : "";
  return plural(boxes.length, "place") + several;
}

/**
 * @param {[colour: string, meaning: string][]} entries
 * @returns {HTMLElement[]}
 */
export function swatches(entries) {
  return entries.map(([colour, meaning]) => {
    const swatch = span("swatch");
    swatch.style.background = colour;
    return span("", swatch, meaning);
  });
}
