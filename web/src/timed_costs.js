/** @import {Timeline} from "./data.js" */

/**
 * From the first bucket to the one after the last.
 * @typedef {[first: number, end: number]} Buckets
 */

/** @param {string} packed */
function unpackNumbers(packed) {
  const digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
  const values = new Uint8Array(128);
  for (let value = 0; value < digits.length; value++) values[digits.charCodeAt(value)] = value;
  let at = 0;
  return {
    hasMore: () => at < packed.length,
    next() {
      for (let number = 0, scale = 1; ; scale *= 32) {
        const value = values[packed.charCodeAt(at++)] ?? 0;
        number += (value % 32) * scale;
        if (value < 32) return number;
      }
    },
  };
}

/**
 * In order, and with those that touch joined.
 * @param {Buckets[]} ranges
 */
export function joinedRanges(ranges) {
  /** @type {Buckets[]} */
  const joined = [];
  for (const [first, end] of ranges.toSorted((left, right) => left[0] - right[0])) {
    const last = joined.at(-1);
    if (last && first <= last[1]) last[1] = Math.max(last[1], end);
    else if (first < end) joined.push([first, end]);
  }
  return joined;
}

// A timeline's samples, unpacked into columns in the order of time.
export class TimedCosts {
  #count = 0;
  /** @type {{end: number, period: number, track: number, box: number, samples: number}[]} */
  #stretches = [];

  /** @param {Timeline} timeline */
  constructor(timeline) {
    this.timeline = timeline;
    const most = timeline.packedBuckets.length;
    this.buckets = new Uint32Array(most);
    this.tracks = new Uint16Array(most);
    this.boxes = new Uint32Array(most);
    this.samples = new Uint32Array(most);
    this.periods = new Float64Array(most);
    this.#unpackBuckets();
    for (const { hasMore, next } = unpackNumbers(timeline.packedStretches); hasMore();) {
      const [end, period, track, box, samples] = [next(), next(), next(), next(), next()];
      this.#stretches.push({ end, period, track, box, samples });
    }
  }

  /**
   * What `hotline report --time` counts in those ranges, by the box that each stack ends in.
   * @param {Buckets[]} ranges As joinedRanges() gives them.
   * @param {(track: number, box: number, samples: number, period: number) => void} visit
   */
  forEachIn(ranges, visit) {
    const { width } = this.timeline;
    for (const [first, end] of ranges) {
      for (let at = this.#firstIn(first); at < this.#count && this.buckets[at] < end; at++) {
        visit(this.tracks[at], this.boxes[at], this.samples[at], this.periods[at]);
      }
    }
    for (const { end, period, track, box, samples } of this.#stretches) {
      let within = 0;
      for (const range of ranges) {
        const from = Math.max(end - period, range[0] * width);
        within += Math.max(Math.min(end, range[1] * width - 1) - from, 0);
      }
      if (within > 0) visit(track, box, samples, within);
    }
  }

  /**
   * Shares each period out among cells of equal length, by how much of its time each cell has.
   * @param {Buckets} window
   * @param {number} cellLength In buckets, and not always a whole number of them.
   * @param {(cell: number, track: number, box: number, period: number) => void} visit
   */
  forEachByCell([first, end], cellLength, visit) {
    /** @type {(from: number, to: number, track: number, box: number, period: number) => void} */
    const spread = (from, to, track, box, period) => {
      const start = (Math.max(from, first) - first) / cellLength;
      const stop = (Math.min(to, end) - first) / cellLength;
      const ofWholeCell = (period * cellLength) / (to - from);
      for (let cell = Math.floor(start); cell < stop - 1e-9; cell++) {
        visit(cell, track, box, ofWholeCell * (Math.min(stop, cell + 1) - Math.max(start, cell)));
      }
    };
    const { buckets, tracks, boxes, periods } = this;
    for (let at = this.#firstIn(first); at < this.#count && buckets[at] < end; at++) {
      spread(buckets[at], buckets[at] + 1, tracks[at], boxes[at], periods[at]);
    }
    const { width } = this.timeline;
    for (const { end: time, period, track, box } of this.#stretches) {
      const [from, to] = [(time - period) / width, time / width];
      if (from < end && to > first) spread(from, to, track, box, period);
    }
  }

  /** @param {number} bucket */
  #firstIn(bucket) {
    let [low, high] = [0, this.#count];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.buckets[middle] < bucket) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  #unpackBuckets() {
    const { hasMore, next } = unpackNumbers(this.timeline.packedBuckets);
    for (let bucket = 0; hasMore();) {
      bucket += next();
      const track = next();
      for (let box = 0, isLast = false; !isLast; this.#count++) {
        const head = next();
        const weight = head & 2 ? next() : 2;
        const samples = Math.floor(weight / 2);
        box += Math.floor(head / 4);
        isLast = head % 2 === 1;
        this.buckets[this.#count] = bucket;
        this.tracks[this.#count] = track;
        this.boxes[this.#count] = box;
        this.samples[this.#count] = samples;
        this.periods[this.#count] = weight % 2 ? next() : samples * this.timeline.usualPeriod;
      }
    }
  }
}
