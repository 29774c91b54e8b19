/** @import {EventDiff, PackedChange} from "./data.js" */
import { percentOf, percentText, periodText } from "./text.js";

/**
 * @param {number} amount
 * @param {(size: number) => string} format
 */
function signedText(amount, format) {
  return `${amount < 0 ? "−" : amount > 0 ? "+" : ""}${format(Math.abs(amount))}`;
}

// What something cost in two recordings: in periods, or as shares of each recording.
export class Change {
  /**
   * @param {PackedChange} packed
   * @param {EventDiff} event
   * @param {boolean} byShare
   */
  constructor([, before, , after, periodIsNoise, shareIsNoise], event, byShare) {
    this.event = event;
    this.byShare = byShare;
    this.before = byShare ? percentOf(before, event.whole[1]) : before;
    this.after = byShare ? percentOf(after, event.whole[3]) : after;
    this.amount = this.after - this.before;
    this.isNoise = Boolean(byShare ? shareIsNoise : periodIsNoise);
  }

  /** @returns {"noise" | "more" | "less"} */
  get direction() {
    if (this.isNoise || this.amount === 0) return "noise";
    return this.amount > 0 ? "more" : "less";
  }

  /** @param {number} value `before` or `after`. */
  valueText(value) {
    return this.byShare ? percentText(value) : periodText(value, this.event);
  }

  // "+1.20 s", "−3.10 pt"
  get text() {
    return signedText(this.amount, (size) =>
      this.byShare ? `${size.toFixed(2)} pt` : this.valueText(size),
    );
  }

  // "+35%", "new", "gone"
  get relativeText() {
    if (this.before === 0) return this.after === 0 ? "" : "new";
    if (this.after === 0) return "gone";
    return signedText(
      percentOf(this.amount, this.before),
      (size) => `${size.toFixed(size < 10 ? 1 : 0)}%`,
    );
  }

  /** @param {boolean} isJudged Without it, nothing is said of noise. */
  sentence(isJudged = true) {
    const verdict = isJudged && this.isNoise ? ", within noise" : "";
    return `${this.valueText(this.before)} → ${this.valueText(this.after)} (${this.text}${verdict})`;
  }
}
