/** @import {FlameLayout} from "./flame_layout.js" */
import { element } from "./dom.js";

const flameRowHeight = 20;
const labelMargin = 4;
const labelColour = "#111316"; // Boxes are light in both themes.

/**
 * @typedef {object} FlameScene
 * @property {FlameLayout} layout
 * @property {number} zoom The box that has the full width.
 * @property {number} selected
 * @property {(box: number) => string} label
 * @property {(box: number) => string} colour
 * @property {((box: number) => boolean) | undefined} matches
 */

/**
 * Where the text after the last "::" starts, not counting those within brackets.
 * @param {string} name
 */
function lastScopeEnd(name) {
  let end = 0;
  let depth = 0;
  for (const { 0: token, index } of name.matchAll(/::|[<>()]/g)) {
    if (token === "::" && depth === 0) end = index + token.length;
    if (token === "<" || token === "(") depth++;
    if (token === ">" || token === ")") depth--;
  }
  return end;
}

/**
 * Without its scopes if need be, since the end of a name says more than its start.
 * @param {string} label
 * @param {number} room In characters.
 */
function fitLabel(label, room) {
  if (label.length <= room) return label;
  const last = label.slice(lastScopeEnd(label));
  return last.length <= room ? last : `${last.slice(0, room - 1)}…`;
}

// Draws a flame graph with its root on top. Only the rows that are scrolled into view are on the
// canvas, so depth costs nothing.
export class FlameCanvas {
  #canvas = element("canvas");
  #extent = element("div", {}, this.#canvas);
  /** @type {FlameScene | undefined} */
  #scene;

  constructor() {
    this.root = element(
      "div",
      { class: "flame", tabindex: 0, role: "application", "aria-label": "Flame graph" },
      this.#extent,
    );
    const paint = () => this.#paint();
    new ResizeObserver(paint).observe(this.root);
    this.root.addEventListener("scroll", paint);
    addEventListener("themechange", paint);
  }

  /** @param {FlameScene} scene */
  show(scene) {
    const { layout, zoom, selected } = scene;
    const deepest = layout.rows.findLastIndex((row) =>
      row.some((box) => layout.overlap(box, zoom)),
    );
    const height = (Math.max(deepest, layout.depths[selected]) + 1) * flameRowHeight;
    this.#extent.style.height = `${height}px`;
    // It keeps its size while zoomed, so that the page does not jump.
    if (zoom === 0) this.root.style.height = `${height}px`;
    this.#scene = scene;
    this.#paint();
  }

  /** @param {number} depth */
  scrollTo(depth) {
    const top = depth * flameRowHeight;
    const least = top + 3 * flameRowHeight - this.root.clientHeight;
    this.root.scrollTop = Math.min(Math.max(this.root.scrollTop, least), top);
  }

  /**
   * Leaves the most room for the rows under it.
   * @param {number} depth
   */
  scrollToTop(depth) {
    this.root.scrollTop = Math.max(depth - 2, 0) * flameRowHeight;
  }

  /**
   * Moves the page, if a row that is scrolled to is beyond the window.
   * @param {number} depth
   */
  bringIntoWindow(depth) {
    const top = this.#extent.getBoundingClientRect().top + depth * flameRowHeight;
    const beyond = top + 3 * flameRowHeight - innerHeight;
    if (top < 0 || beyond > 0) scrollBy(0, top < 0 ? top - 2 * flameRowHeight : beyond);
  }

  /** @param {MouseEvent} event */
  boxUnder(event) {
    if (!this.#scene) return undefined;
    const { layout, zoom } = this.#scene;
    const area = this.#extent.getBoundingClientRect();
    const across = (event.clientX - area.left) / area.width;
    if (across >= 1) return undefined;
    const depth = Math.floor((event.clientY - area.top) / flameRowHeight);
    return layout.boxAt(depth, layout.starts[zoom] + across * layout.widths[zoom]);
  }

  #paint() {
    const pen = this.#canvas.getContext("2d");
    if (!pen || !this.#scene) return;
    const { clientWidth: width, scrollTop } = this.root;
    const height = Math.min(this.root.clientHeight, this.#extent.offsetHeight);
    this.#canvas.width = width * devicePixelRatio;
    this.#canvas.height = height * devicePixelRatio;
    this.#canvas.style.height = `${height}px`;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.translate(0, -scrollTop);
    const style = getComputedStyle(this.root);
    pen.font = `${style.fontSize} ${style.fontFamily}`;
    pen.textBaseline = "middle";
    pen.strokeStyle = style.color;
    pen.lineWidth = 2;
    const first = Math.floor(scrollTop / flameRowHeight);
    for (let depth = first; depth * flameRowHeight < scrollTop + height; depth++) {
      paintFlameRow(pen, this.#scene, depth, width);
    }
  }
}

/**
 * Boxes that are thinner than a pixel take turns at it, so that many of them still look solid.
 * @param {CanvasRenderingContext2D} pen Its stroke has the colour of text.
 * @param {FlameScene} scene
 * @param {number} depth
 * @param {number} width
 */
function paintFlameRow(pen, scene, depth, width) {
  const { layout, zoom } = scene;
  const scale = width / layout.widths[zoom];
  const top = depth * flameRowHeight;
  const letterWidth = pen.measureText("m").width;
  let painted = 0;
  let outline;
  for (const box of layout.rowWithin(depth, zoom)) {
    const start = (layout.starts[box] - layout.starts[zoom]) * scale;
    const left = Math.round(Math.max(start, 0));
    const size = Math.round(Math.min(start + layout.widths[box] * scale, width)) - left;
    const matches = scene.matches?.(box);
    if (box === scene.selected) outline = { left, size };
    if (size === 0 && !(matches && left >= painted)) continue;
    painted = left + Math.max(size, 1);

    const faded = matches === undefined ? depth < layout.depths[zoom] : !matches;
    pen.globalAlpha = faded ? 0.25 : 1;
    pen.fillStyle = scene.colour(box);
    pen.fillRect(left, top, size > 2 ? size - 1 : Math.max(size, 1), flameRowHeight - 1);
    const room = Math.floor((size - 2 * labelMargin) / letterWidth);
    if (room < 3) continue;
    pen.globalAlpha = faded ? 0.65 : 1;
    pen.fillStyle = faded ? pen.strokeStyle : labelColour;
    const label = fitLabel(scene.label(box), room);
    pen.fillText(label, left + labelMargin, top + flameRowHeight / 2, size - 2 * labelMargin);
  }
  pen.globalAlpha = 1;
  if (outline && scene.selected !== 0) {
    pen.strokeRect(outline.left + 1, top + 1, Math.max(outline.size - 3, 1), flameRowHeight - 3);
  }
}
