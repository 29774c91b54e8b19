/** @import {TimeScene} from "./time_canvas.js" */
/** @import {Buckets} from "./timed_costs.js" */
import { element, fill } from "./dom.js";
import { freshPen, roundStep, selectByDragging, themeColour } from "./time_canvas.js";
import { secondsAt } from "./time_text.js";

const timeAxisHeight = 18;
const narrowestLaneCell = 2;

// Time across, and a lane for each thread or process. The first lane is of one function alone.
export class LaneChart {
  /** @type {(range: Buckets, isFinal: boolean) => void} */
  onSelect = () => {};

  #labels = element("div", { class: "labels" });
  #canvas = element("canvas");
  #axis = element("canvas", { class: "axis" });
  #marks = element("div", { class: "marks" });
  #plot = element("div", { class: "plot" }, this.#canvas, this.#marks);
  root = element(
    "div",
    { class: "lanes", tabindex: 0, role: "application", "aria-label": "Lanes" },
    this.#axis,
    this.#labels,
    this.#plot,
  );
  /** @type {TimeScene | undefined} */
  #scene;
  #cellLength = 1;

  constructor() {
    selectByDragging(
      this.#plot,
      (event) => this.#cellUnder(event),
      (range, isFinal) => this.onSelect(range, isFinal),
    );
  }

  /**
   * @param {TimeScene} scene
   * @returns {boolean[]} Which layers it has drawn.
   */
  show(scene) {
    this.#scene = scene;
    const { timeline, window, colours, isInScope } = scene;
    const lanes = [...timeline.lanes.keys()].filter((lane) =>
      timeline.tracks.some((track, index) => track.lane === lane && isInScope[index]),
    );
    const height = Math.max(16, Math.min(Math.floor(170 / (lanes.length + 1)), 64));
    const labels = [`in ${scene.lit.label}`, ...lanes.map((lane) => timeline.lanes[lane])];
    this.root.style.setProperty("--lane", `${height}px`);
    fill(
      this.#labels,
      labels.map((label) => element("div", { class: "name", title: label }, label)),
    );
    const pen = freshPen(this.#canvas, labels.length * height);
    const drawn = colours.layers.map(() => false);
    const width = this.#canvas.clientWidth;
    if (!pen || width === 0) return drawn;

    // A cell that is narrower than some samples would show a comb, and not how busy it was.
    const length = window[1] - window[0];
    this.#cellLength = Math.ceil(
      Math.max((length * narrowestLaneCell) / width, (2 * timeline.resolution) / timeline.width),
    );
    const rows = this.#sumCells(scene, lanes);
    const peaks = rows.map((row) => peakOfCells(row, colours.layers.length));
    // Samples come unevenly, so one thread may seem to run for a little more than all the time.
    const threadTime = this.#cellLength * timeline.width;
    rows.forEach((row, index) => {
      const full = scene.isTime
        ? threadTime * Math.max(Math.round(peaks[index] / threadTime - 0.25), 1)
        : Math.max(...peaks, 1);
      const area = { top: index * height + 2, height: height - 3, width };
      this.#paintRow(pen, scene, row, full, area);
      row.forEach((period, at) => (drawn[at % drawn.length] ||= period > 0));
    });
    this.#paintAxis(scene);
    return drawn;
  }

  /** @param {Buckets[]} ranges */
  mark(ranges) {
    if (!this.#scene) return;
    const [first, end] = this.#scene.window;
    const marks = ranges
      .filter((range) => range[0] < end && range[1] > first)
      .map((range) => {
        const mark = element("div");
        const [from, to] = [Math.max(range[0], first), Math.min(range[1], end)];
        mark.style.left = `${(100 * (from - first)) / (end - first)}%`;
        mark.style.width = `${(100 * (to - from)) / (end - first)}%`;
        return mark;
      });
    fill(this.#marks, marks);
  }

  /**
   * For each row: the period of each layer, cell by cell.
   * @param {TimeScene} scene
   * @param {number[]} lanes
   */
  #sumCells({ timeline, costs, colours, isInScope, window, lit }, lanes) {
    const layers = colours.layers.length;
    const cells = Math.ceil((window[1] - window[0]) / this.#cellLength);
    const rows = Array.from({ length: lanes.length + 1 }, () => new Float64Array(cells * layers));
    const rowOfTrack = timeline.tracks.map(({ lane }) => rows[lanes.indexOf(lane) + 1]);
    costs.forEachByCell(window, this.#cellLength, (cell, track, box, period) => {
      if (!isInScope[track]) return;
      const at = cell * layers + (colours.ofTrack[track] || colours.ofBox[box]);
      rowOfTrack[track][at] += period;
      if (lit.boxes[box]) rows[0][at] += period;
    });
    return rows;
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {TimeScene} scene
   * @param {Float64Array} row
   * @param {number} full The period that fills a cell.
   * @param {{top: number, height: number, width: number}} area
   */
  #paintRow(pen, { colours: { layers }, window }, row, full, { top, height, width }) {
    const cellWidth = (width * this.#cellLength) / (window[1] - window[0]);
    const filled = new Float64Array(row.length / layers.length);
    pen.fillStyle = themeColour("--page");
    pen.fillRect(0, top, width, height);
    layers.forEach(({ colour }, layer) => {
      pen.fillStyle = colour;
      filled.forEach((under, cell) => {
        const size = Math.min((height * row[cell * layers.length + layer]) / full, height - under);
        if (size <= 0) return;
        const left = Math.round(cell * cellWidth);
        filled[cell] += size;
        pen.fillRect(
          left,
          top + height - filled[cell],
          Math.round((cell + 1) * cellWidth) - left,
          size,
        );
      });
    });
  }

  /** @param {TimeScene} scene */
  #paintAxis({ timeline, window }) {
    const pen = freshPen(this.#axis, timeAxisHeight);
    if (!pen) return;
    const [from, to] = window.map((bucket) => secondsAt(timeline, bucket));
    const scale = this.#axis.clientWidth / (to - from);
    const step = roundStep(80 / scale);
    pen.fillStyle = themeColour("--faint");
    for (let tick = Math.ceil(from / step); tick * step < to; tick++) {
      const left = Math.round((tick * step - from) * scale);
      pen.fillRect(left, 4, 1, timeAxisHeight - 4);
      pen.fillText(`${Number((tick * step).toFixed(6))} s`, left + 4, timeAxisHeight / 2);
    }
  }

  /**
   * @param {PointerEvent} event
   * @returns {Buckets}
   */
  #cellUnder({ clientX }) {
    const [first, end] = this.#scene?.window ?? [0, 1];
    const { left, width } = this.#canvas.getBoundingClientRect();
    const since = Math.max(
      0,
      Math.min(((clientX - left) / width) * (end - first), end - first - 1),
    );
    const start = first + Math.floor(since / this.#cellLength) * this.#cellLength;
    return [start, Math.min(start + this.#cellLength, end)];
  }
}

/**
 * The fullest cell but for a few, which would flatten all the others.
 * @param {Float64Array} row
 * @param {number} layers
 */
function peakOfCells(row, layers) {
  const sums = [];
  for (let at = 0; at < row.length; at += layers) {
    const sum = row.subarray(at, at + layers).reduce((total, period) => total + period);
    if (sum > 0) sums.push(sum);
  }
  return sums.sort((left, right) => right - left)[Math.floor(sums.length / 20)] ?? 0;
}
