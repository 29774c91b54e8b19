/** @import {TimeScene} from "./time_canvas.js" */
/** @import {Buckets} from "./timed_costs.js" */
import { element, fill, span } from "./dom.js";
import { freshPen, roundStep, selectByDragging, themeColour } from "./time_canvas.js";

const heatRows = 50;
const heatRowHeight = 3;
const heatMargin = { left: 52, top: 18 };
const narrowestHeatColumn = 2;
const widestHeatColumn = 48;

// Seconds across and the fraction of a second down, so that periodic work lines up. All that ran is
// grey, and one function is in colour. Where seconds are too many, a column adds up several.
export class HeatMap {
  /** @type {(range: Buckets, isFinal: boolean) => void} */
  onSelect = () => {};

  #canvas = element("canvas", { role: "img", "aria-label": "Heat map" });
  #caption = element("p", { class: "faint" });
  root = element("div", { class: "heat" }, this.#canvas, this.#caption);

  #grid = { firstSecond: 0, secondsInColumn: 1, columns: 1, columnWidth: 1, bucketsInSecond: 1 };
  #buckets = 1;
  /** @type {{all: Float64Array, lit: Float64Array}} Column by column. */
  #heat = { all: new Float64Array(), lit: new Float64Array() };

  constructor() {
    selectByDragging(
      this.#canvas,
      (event) => this.#cellUnder(event),
      (range, isFinal) => this.onSelect(range, isFinal),
    );
  }

  /**
   * It is drawn once it is given the selection.
   * @param {TimeScene} scene
   */
  show({ timeline, costs, colours, isInScope, window, lit }) {
    const bucketsInSecond = 1e9 / timeline.width;
    this.root.hidden = bucketsInSecond < 2;
    if (this.root.hidden) return;
    const firstSecond = Math.floor(window[0] / bucketsInSecond);
    const seconds = Math.ceil(window[1] / bucketsInSecond) - firstSecond;
    const room = Math.max(this.#canvas.clientWidth - heatMargin.left, narrowestHeatColumn);
    const secondsInColumn = Math.ceil((seconds * narrowestHeatColumn) / room);
    const columns = Math.ceil(seconds / secondsInColumn);
    const columnWidth = Math.min(room / columns, widestHeatColumn);
    this.#grid = { firstSecond, secondsInColumn, columns, columnWidth, bucketsInSecond };
    this.#buckets = timeline.buckets;

    const cells = columns * heatRows;
    const heat = (this.#heat = { all: new Float64Array(cells), lit: new Float64Array(cells) });
    /** @type {Buckets} */
    const shown = [firstSecond * bucketsInSecond, (firstSecond + seconds) * bucketsInSecond];
    costs.forEachByCell(shown, bucketsInSecond / heatRows, (cell, track, box, period) => {
      if (!isInScope[track]) return;
      const at = Math.floor(cell / heatRows / secondsInColumn) * heatRows + (cell % heatRows);
      if (colours.ofTrack[track] === 0) heat.all[at] += period;
      if (lit.boxes[box]) heat.lit[at] += period;
    });
    fill(this.#caption, ["Each second runs downwards. Orange: ", span("name", lit.label)]);
  }

  /** @param {Buckets[]} ranges */
  mark(ranges) {
    const pen = freshPen(this.#canvas, heatMargin.top + heatRows * heatRowHeight);
    if (!pen || this.root.hidden) return;
    pen.translate(heatMargin.left, heatMargin.top);
    this.#paintAxes(pen);
    this.#paintHeat(pen, this.#heat.all, "#8a94a680");
    this.#paintHeat(pen, this.#heat.lit, "#ee6c1f");
    const { firstSecond, secondsInColumn, columns, columnWidth, bucketsInSecond } = this.#grid;
    const height = heatRows * heatRowHeight;
    pen.strokeStyle = themeColour("--accent");
    pen.lineWidth = Math.min(columnWidth / 4, 2);
    for (const range of ranges) {
      const [from, to] = range.map((bucket) => bucket / bucketsInSecond - firstSecond);
      const end = Math.min(to, columns * secondsInColumn);
      for (let second = Math.max(Math.floor(from), 0); second < end; second++) {
        const [top, bottom] = [Math.max(from - second, 0), Math.min(to - second, 1)];
        const left = Math.floor(second / secondsInColumn) * columnWidth;
        pen.strokeRect(left, top * height, columnWidth - 1, (bottom - top) * height);
      }
    }
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {Float64Array} heat
   * @param {string} colour
   */
  #paintHeat(pen, heat, colour) {
    const { columnWidth } = this.#grid;
    const hottest = heat.reduce((most, period) => Math.max(most, period), 1);
    pen.fillStyle = colour;
    heat.forEach((period, at) => {
      if (period === 0) return;
      const column = Math.floor(at / heatRows);
      const left = Math.round(column * columnWidth);
      const width = Math.round((column + 1) * columnWidth) - left - (columnWidth > 6 ? 1 : 0);
      pen.globalAlpha = period / hottest;
      pen.fillRect(left, (at % heatRows) * heatRowHeight, width, heatRowHeight);
    });
    pen.globalAlpha = 1;
  }

  /** @param {CanvasRenderingContext2D} pen */
  #paintAxes(pen) {
    const { firstSecond, secondsInColumn, columns, columnWidth } = this.#grid;
    const height = heatRows * heatRowHeight;
    pen.fillStyle = themeColour("--page");
    pen.fillRect(0, 0, columns * columnWidth, height);
    pen.fillStyle = themeColour("--faint");
    const step = Math.max(roundStep(44 / columnWidth), 1);
    for (let column = 0; column < columns; column += step) {
      const second = firstSecond + column * secondsInColumn;
      pen.fillText(`${second} s`, column * columnWidth, -heatMargin.top / 2);
    }
    pen.textAlign = "right";
    for (const part of [0, 0.25, 0.5, 0.75]) pen.fillText(`+${part} s`, -4, part * height + 5);
  }

  /**
   * @param {PointerEvent} event
   * @returns {Buckets}
   */
  #cellUnder({ clientX, clientY }) {
    const { firstSecond, secondsInColumn, columns, columnWidth, bucketsInSecond } = this.#grid;
    const { left, top } = this.#canvas.getBoundingClientRect();
    /** @type {(position: number, count: number) => number} */
    const within = (position, count) => Math.max(0, Math.min(Math.floor(position), count - 1));
    const column = within((clientX - left - heatMargin.left) / columnWidth, columns);
    const row = within((clientY - top - heatMargin.top) / heatRowHeight, heatRows);
    const cell = (firstSecond + column * secondsInColumn) * heatRows + row;
    const first = within((cell * bucketsInSecond) / heatRows, this.#buckets);
    return [first, Math.min(Math.ceil(((cell + 1) * bucketsInSecond) / heatRows), this.#buckets)];
  }
}
