/** @import {Diff, DiffRow, Page} from "./data.js" */
import { Change } from "./change.js";
import { contentionSection } from "./contention.js";
import { element, fill, menu, searchBox, span } from "./dom.js";
import { FlameView, swatches } from "./flame_view.js";
import { figure, isDark, section, showPage } from "./frame.js";
import { RowList, columnHeading } from "./row_list.js";
import { barCell, briefName, countText, matcher, plural } from "./text.js";

/** @type {[label: string, width: (change: Change) => number][]} */
const diffWidths = [
  // Only their sum has room both for what is new and for what is gone.
  ["Old + new", ({ before, after }) => before + after],
  ["New", ({ after }) => after],
  ["Old", ({ before }) => before],
];

/**
 * @param {Change["direction"]} direction
 * @param {number} strength From 0 to 1.
 */
function changeColour(direction, strength) {
  if (direction === "noise") return isDark() ? "oklch(0.62 0 0)" : "oklch(0.9 0 0)";
  const lightness = isDark() ? 0.76 - 0.09 * strength : 0.89 - 0.17 * strength;
  return `oklch(${lightness} ${0.05 + 0.11 * strength} ${direction === "more" ? 25 : 255})`;
}

// The page of `hotline diff`: red has grown, blue has shrunk, and grey may be sampling noise.
export class DiffPage {
  #widths = 0;
  #figures = element("p", { class: "figures" });
  #legend = element("p", { class: "legend" });
  #rest = element("p", { class: "rest faint" });
  #filter = searchBox("Filter", () => this.#showRows());
  #rows = new RowList("Changes", "changes");

  /** @param {Page & Diff} page */
  constructor(page) {
    this.page = page;
    this.event = page.events[0];
    this.byShare = page.byShare;
    const widths = menu(
      "Width",
      diffWidths.map(([label]) => label),
      (index) => {
        this.#widths = index;
        this.#showFlame();
      },
    );
    this.flame = new FlameView([widths], this.#legend);
    addEventListener("themechange", () => this.#fillLegend());
  }

  show() {
    const { page } = this;
    const events = menu(
      "Event",
      page.events.map(({ name }) => name),
      (index) => {
        this.event = page.events[index];
        this.#showEvent();
      },
    );
    const choose = (/** @type {number} */ index) => {
      this.byShare = index === 1;
      this.#showEvent();
    };
    const measure = menu(
      "Compare",
      ["Absolute cost", "Share of the run"],
      choose,
      Number(this.byShare),
    );
    const title = page.children ? "Changes, with callees" : "Changes";
    const table = element("div", { class: "card" }, this.#rows.root, this.#rest);
    const sections = this.event
      ? [this.flame.root, section("changes", title, [this.#filter], table)]
      : [];
    if (page.contention) sections.unshift(contentionSection(page.contention));
    showPage(page, [this.#figures, events, measure], sections);
    if (this.event) this.#showEvent();
  }

  #fillLegend() {
    const entries = swatches([
      [changeColour("more", 1), "More"],
      [changeColour("less", 1), "Less"],
      [changeColour("noise", 0), "Within sampling noise"],
    ]);
    fill(this.#legend, entries);
  }

  #showEvent() {
    const { event } = this;
    const whole = new Change(event.whole, event, false);
    const [oldSamples, , newSamples] = event.whole;
    fill(this.#figures, [
      figure(
        `${whole.valueText(whole.before)} → ${whole.valueText(whole.after)}`,
        event.isTime ? "of CPU time" : event.name,
      ),
      figure(
        whole.text,
        `${whole.relativeText}${whole.isNoise ? ", within noise" : ""}`,
        whole.direction,
      ),
      figure(`${countText(oldSamples)} → ${countText(newSamples)}`, "samples"),
    ]);
    this.#showFlame();
    this.#showRows();
  }

  #showFlame() {
    const { event, byShare } = this;
    const { flame } = event;
    this.flame.root.hidden = flame.name.length === 0;
    if (this.flame.root.hidden) return;
    const changes = flame.total.map((packed) => new Change(packed, event, byShare));
    const largest = changes.reduce(
      (most, { amount, isNoise }) => Math.max(most, isNoise ? 0 : Math.abs(amount)),
      0,
    );
    this.flame.show({
      parents: flame.parent,
      widths: changes.map(diffWidths[this.#widths][1]),
      name: (box) => this.page.names[flame.name[box]],
      colour: (box) =>
        changeColour(changes[box].direction, Math.sqrt(Math.abs(changes[box].amount) / largest)),
      figures: (box) => {
        const self = new Change(flame.self[box], event, byShare);
        return (
          changes[box].sentence + (self.before + self.after > 0 ? ` · self ${self.sentence}` : "")
        );
      },
    });
  }

  #showRows() {
    const { event, page } = this;
    const matches = matcher(this.#filter.value);
    const listed = event.rows
      .filter(({ name, line }) =>
        [page.names[name].text, page.names[name].object, line].some(matches),
      )
      .map((row) => ({ row, change: new Change(row.change, event, this.byShare) }))
      .sort(
        ({ change: left }, { change: right }) =>
          Number(left.isNoise) - Number(right.isNoise) ||
          Math.abs(right.amount) - Math.abs(left.amount),
      );
    const largest = Math.max(...listed.map(({ change }) => Math.abs(change.amount)));
    const headings = [
      columnHeading("Change", "number change"),
      columnHeading("Relative", "number optional"),
      columnHeading("Old", "number"),
      columnHeading("New", "number"),
      columnHeading(this.byShare ? "Absolute" : "Share", "number optional"),
      columnHeading("Code", "wide"),
      columnHeading("Object", "object optional"),
    ];
    this.#rows.show(
      headings,
      listed.map(({ row, change }) => this.#row(row, change, largest)),
    );
    this.#rows.onOpen = (row) =>
      this.flame.locate(page.names[listed[row.sectionRowIndex].row.name]);
    const beyond = listed.filter(({ change }) => !change.isNoise).length;
    this.#rest.textContent =
      `${countText(listed.length)} of ${plural(event.rowCount, "row")}, ${countText(beyond)} beyond sampling noise. ` +
      "Changes marked ~ are within it. Enter or a click finds a row in the flame graph.";
  }

  /**
   * @param {DiffRow} row
   * @param {Change} change
   * @param {number} largest
   */
  #row(row, change, largest) {
    const name = this.page.names[row.name];
    const other = new Change(row.change, this.event, !this.byShare);
    const marked = (/** @type {Change} */ { text, isNoise }) => (isNoise ? `~ ${text}` : text);
    const line = row.oldLine ? `${row.line} (was ${row.oldLine})` : row.line;
    const code = [line, briefName(name)].filter(Boolean).join("  ") || name.object;
    return element(
      "tr",
      {},
      barCell(marked(change), (100 * Math.abs(change.amount)) / largest || 0, change.direction),
      element("td", { class: `number optional ${change.direction}` }, change.relativeText),
      element("td", { class: "number" }, change.valueText(change.before)),
      element("td", { class: "number" }, change.valueText(change.after)),
      element("td", { class: `number optional ${other.direction}` }, marked(other)),
      element(
        "td",
        { class: "name wide", title: name.text },
        code,
        span("faint", row.source && `  ${row.source.trim()}`),
      ),
      element("td", { class: "object faint optional" }, name.object),
    );
  }
}
