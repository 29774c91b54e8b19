/** @import {Finding, Name, SampledEvent, Timeline} from "./data.js" */
/** @import {FlameTree} from "./flame_tree.js" */
/** @import {ShownScope} from "./range_scope.js" */
/** @import {Buckets} from "./timed_costs.js" */
import { bindKeys, button, element, fill, keyHints, span } from "./dom.js";
import { unpackFlame } from "./flame_tree.js";
import { swatches } from "./flame_view.js";
import { section } from "./frame.js";
import { HeatMap } from "./heat_map.js";
import { LaneChart } from "./lane_chart.js";
import { scopeOfRanges } from "./range_scope.js";
import { briefName } from "./text.js";
import { rangesFromAddress, rangesInAddress, rangesText, timeOptionText } from "./time_text.js";
import { TimedCosts, joinedRanges } from "./timed_costs.js";
import { TimelineColours } from "./timeline_colours.js";

const shortestWindow = 10e6;
const keyStepsInWindow = 50;

// When one event's samples were taken, and the ranges of time that the rest of the page shows.
export class TimelineView {
  onSelect = () => {};
  /** @type {Buckets[]} None stands for the whole run. */
  ranges = [];

  /** @type {Buckets} */
  #window;
  /** @type {boolean[]} By track. */
  #isInScope = [];
  /** @type {number | undefined} */
  #lit;
  #isDrawDue = false;

  #lanes = new LaneChart();
  #heat = new HeatMap();
  #legend = element("p", { class: "legend" });
  #selection = element("div", { class: "box range", "aria-live": "polite" });
  #zoomIn = button("Zoom to range", () => this.#zoomToRanges());
  #zoomOut = button("Zoom out", () => this.#zoomTo([0, this.timeline.buckets]));
  #clear = button("Clear range", () => this.#select([]));
  /** @type {Map<HTMLElement, Buckets[]>} */
  #findings = new Map();

  /**
   * @param {SampledEvent} event
   * @param {Timeline} timeline The event's.
   * @param {Name[]} names
   */
  constructor(event, timeline, names) {
    this.event = event;
    this.timeline = timeline;
    this.names = names;
    /** @type {FlameTree} */
    this.tree = unpackFlame(event.scopes[0].callersFirst);
    this.costs = new TimedCosts(timeline);
    this.colours = new TimelineColours(timeline, this.tree, names);
    this.#window = [0, timeline.buckets];
    const keys = { "← →": "move range", "[ ]": "resize", "+ -": "zoom", Esc: "whole run" };
    this.root = section(
      "timeline",
      "Timeline",
      [this.#zoomIn, this.#zoomOut, this.#clear],
      element(
        "div",
        { class: "card" },
        this.#findingList(),
        element("div", { class: "charts" }, this.#lanes.root, this.#heat.root),
        element("div", { class: "selection" }, this.#selection),
      ),
      element("div", { class: "below" }, this.#legend, keyHints(keys)),
    );
    this.#lanes.onSelect = this.#heat.onSelect = (range, isFinal) =>
      isFinal ? this.#select([range]) : this.#mark([range]);
    this.#listenToKeys();
    new ResizeObserver(() => this.#drawSoon()).observe(this.root);
    addEventListener("themechange", () => this.#drawSoon());
  }

  get state() {
    const isZoomed = this.#window[1] - this.#window[0] < this.timeline.buckets;
    return {
      range: rangesInAddress(this.timeline, this.ranges),
      window: isZoomed ? rangesInAddress(this.timeline, [this.#window]) : "",
    };
  }

  /** @param {Partial<Record<string, string>>} state */
  restore({ range = "", window = "" }) {
    this.ranges = rangesFromAddress(this.timeline, range);
    this.#zoomTo(rangesFromAddress(this.timeline, window)[0] ?? [0, this.timeline.buckets]);
  }

  /**
   * Shows the threads of one of the event's scopes, and gives their figures in the ranges.
   * @param {number} index
   * @returns {ShownScope}
   */
  narrow(index) {
    const scope = this.event.scopes[index];
    const isInScope = this.timeline.tracks.map((track) => index === 0 || track.scope === index);
    if (String(isInScope) !== String(this.#isInScope)) this.#drawSoon();
    this.#isInScope = isInScope;
    return this.ranges.length > 0 ? scopeOfRanges(scope, this, this.ranges, isInScope) : scope;
  }

  /** @param {number} name The function whose times are shown. */
  light(name) {
    if (name !== this.#lit) this.#drawSoon();
    this.#lit = name;
  }

  #findingList() {
    const { findings } = this.timeline;
    if (!findings) return undefined;
    const items = findings.map((finding) => {
      const ranges = this.#rangesOf(finding);
      const opener = button(finding.text, () => this.#open(ranges), { class: "link" });
      this.#findings.set(opener, ranges);
      return element("li", {}, span("tag", finding.kind), opener);
    });
    const none = element("li", { class: "faint" }, "No bursts, stalls or serial phases.");
    return element("ul", { class: "episodes" }, ...(items.length > 0 ? items : [none]));
  }

  /** @param {Finding} finding */
  #rangesOf({ ranges }) {
    const { start, width, buckets } = this.timeline;
    const bucketAt = (/** @type {number} */ time) =>
      Math.min(Math.floor((start + time) / width), buckets - 1);
    return joinedRanges(ranges.map(([first, last]) => [bucketAt(first), bucketAt(last) + 1]));
  }

  /** @param {Buckets[]} ranges */
  #open(ranges) {
    const [first, end] = this.#window;
    if (!ranges.some((range) => range[0] < end && range[1] > first)) this.#zoomOut.click();
    this.#select(ranges);
  }

  #listenToKeys() {
    const step = () => Math.ceil((this.#window[1] - this.#window[0]) / keyStepsInWindow);
    /** @type {(shift: (length: number) => number, growth: number) => void} */
    const adjust = (shift, growth) => {
      const [first, end] = this.ranges[0] ?? [this.#window[0], this.#window[0] + step()];
      const isNew = this.ranges.length === 0;
      const length = isNew ? end - first : Math.max(end - first + growth * step(), 1);
      const range = this.#withinRun(isNew ? first : first + shift(length), length);
      const [from, to] = this.#window;
      if (range[0] < from) this.#zoomTo(this.#withinRun(range[0], to - from));
      else if (range[1] > to) this.#zoomTo(this.#withinRun(range[1] - (to - from), to - from));
      this.#select([range]);
    };
    const scale = (/** @type {number} */ factor) => {
      const [first, end] = this.ranges[0] ?? this.#window;
      this.#zoomAround((first + end) / 2, (this.#window[1] - this.#window[0]) * factor);
    };
    bindKeys(this.#lanes.root, {
      ArrowLeft: () => adjust((length) => -length, 0),
      ArrowRight: () => adjust((length) => length, 0),
      "[": () => adjust(() => 0, -1),
      "]": () => adjust(() => 0, 1),
      "+": () => scale(0.5),
      "=": () => scale(0.5),
      "-": () => scale(2),
      Enter: () => this.#zoomIn.click(),
      Escape: () => {
        this.#zoomOut.click();
        this.#clear.click();
      },
    });
  }

  /**
   * @param {number} first
   * @param {number} length
   * @returns {Buckets}
   */
  #withinRun(first, length) {
    const { buckets } = this.timeline;
    const start = Math.max(0, Math.min(Math.round(first), buckets - length));
    return [start, Math.min(start + length, buckets)];
  }

  #zoomToRanges() {
    const [first, end] = [this.ranges[0][0], this.ranges[this.ranges.length - 1][1]];
    this.#zoomAround((first + end) / 2, (end - first) * 1.25);
  }

  /**
   * @param {number} middle
   * @param {number} length
   */
  #zoomAround(middle, length) {
    const shown = Math.ceil(Math.max(length, shortestWindow / this.timeline.width));
    this.#zoomTo(this.#withinRun(middle - shown / 2, shown));
  }

  /** @param {Buckets} window */
  #zoomTo(window) {
    this.#window = window;
    this.#zoomOut.disabled = !this.state.window;
    this.#drawSoon();
  }

  /** @param {Buckets[]} ranges */
  #select(ranges) {
    this.ranges = ranges;
    this.#mark(ranges);
    this.onSelect();
  }

  // One step may change the scope, the window and the function, and drawing reads every sample.
  #drawSoon() {
    if (this.#isDrawDue) return;
    this.#isDrawDue = true;
    queueMicrotask(() => {
      this.#isDrawDue = false;
      if (this.root.isConnected) this.#draw();
    });
  }

  #draw() {
    const { timeline, costs, colours, tree } = this;
    const boxes = new Uint8Array(tree.parents.length);
    for (let box = 1; box < boxes.length; box++) {
      boxes[box] = tree.names[box] === this.#lit ? 1 : boxes[tree.parents[box]];
    }
    const label = this.#lit === undefined ? "no function" : briefName(this.names[this.#lit]);
    const scene = {
      timeline,
      costs,
      colours,
      isTime: this.event.isTime,
      isInScope: this.#isInScope,
      window: this.#window,
      lit: { label, boxes },
    };
    const drawn = this.#lanes.show(scene);
    this.#heat.show(scene);
    const layers = colours.layers.filter((_, layer) => drawn[layer]);
    fill(this.#legend, swatches(layers.map(({ colour, meaning }) => [colour, meaning])));
    this.#mark(this.ranges);
  }

  /** @param {Buckets[]} ranges */
  #mark(ranges) {
    this.#lanes.mark(ranges);
    this.#heat.mark(ranges);
    this.#zoomIn.disabled = this.#clear.disabled = this.ranges.length === 0;
    for (const [opener, own] of this.#findings) {
      opener.ariaPressed = String(String(own) === String(ranges));
    }
    if (ranges.length === 0) {
      const advice = "Drag across the lanes or the heat map to see a range in the graph and table.";
      return fill(this.#selection, ["The whole run. ", span("faint", advice)]);
    }
    const doubts = [
      this.timeline.isEstimate && "Figures of a range are estimates, from some of the samples.",
      this.tree.hasGaps && "In a range, totals lack the frames left out.",
    ];
    fill(this.#selection, [
      element("strong", {}, rangesText(this.timeline, ranges)),
      span("faint", doubts.filter(Boolean).join(" ")),
      element("code", { class: "name" }, `hotline report ${timeOptionText(this.timeline, ranges)}`),
    ]);
  }
}
