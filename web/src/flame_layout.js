// A tree laid out along one axis. Boxes are numbers: the root is 0, and parents precede children.
export class FlameLayout {
  /** @type {number[][]} The boxes of each depth that have any width, from left to right. */
  rows = [[0]];

  /**
   * @param {ArrayLike<number>} parents
   * @param {ArrayLike<number>} widths
   */
  constructor(parents, widths) {
    this.parents = parents;
    this.widths = widths;
    this.starts = new Float64Array(parents.length);
    this.depths = new Uint32Array(parents.length);
    const filled = new Float64Array(parents.length);
    for (let box = 1; box < parents.length; box++) {
      const parent = parents[box];
      this.starts[box] = this.starts[parent] + filled[parent];
      this.depths[box] = this.depths[parent] + 1;
      filled[parent] += widths[box];
      if (widths[box] > 0) (this.rows[this.depths[box]] ??= []).push(box);
    }
  }

  /**
   * @param {number} box
   * @param {number} other
   */
  overlap(box, other) {
    const start = Math.max(this.starts[box], this.starts[other]);
    const end = Math.min(
      this.starts[box] + this.widths[box],
      this.starts[other] + this.widths[other],
    );
    // They are nested or apart, whatever the rounding.
    return end - start > Math.min(this.widths[box], this.widths[other]) / 2;
  }

  /**
   * The boxes at a depth that are above or below `box`.
   * @param {number} depth
   * @param {number} box
   */
  rowWithin(depth, box) {
    return (this.rows[depth] ?? []).filter((other) => this.overlap(box, other));
  }

  /**
   * @param {number} depth
   * @param {number} position
   */
  boxAt(depth, position) {
    return this.rows[depth]?.find(
      (box) => position >= this.starts[box] && position < this.starts[box] + this.widths[box],
    );
  }

  /**
   * @param {number[]} boxes
   * @returns {number[]}
   */
  widestFirst(boxes) {
    return boxes.toSorted((left, right) => this.widths[right] - this.widths[left]);
  }

  /**
   * The matches that are under no other, so that their widths count each sample once.
   * @param {(box: number) => boolean} matches
   */
  outermost(matches) {
    const covered = new Uint8Array(this.parents.length);
    const found = [];
    for (let box = 1; box < covered.length; box++) {
      covered[box] = covered[this.parents[box]];
      if (covered[box] || this.widths[box] === 0 || !matches(box)) continue;
      covered[box] = 1;
      found.push(box);
    }
    return this.widestFirst(found);
  }
}
