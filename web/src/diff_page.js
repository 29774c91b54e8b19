/** @import {Diff, DiffRow, Page} from "./data.js" */
/** @import {ViewState} from "./view_address.js" */
import { Change } from "./change.js";
import { contentionSection } from "./contention.js";
import { DiffFlame, diffWidths } from "./diff_flame.js";
import { element, fill, menu, searchBox, span } from "./dom.js";
import { figure, section, showPage } from "./frame.js";
import { RowList, columnHeading } from "./row_list.js";
import { barCell, briefName, countText, kindOfTime, matcher, plural } from "./text.js";
import { indexIn, indexText, keepViewInAddress } from "./view_address.js";

// The page of `hotline diff`: red has grown, blue has shrunk, and grey may be sampling noise.
export class DiffPage {
  #figures = element("p", { class: "figures" });
  #menus = element("span", { class: "toolbar" });
  #rest = element("p", { class: "rest faint" });
  #filter = searchBox("Filter", () => this.#showRows());
  #rows = new RowList("Changes", "changes");

  /** @param {Page & Diff} page */
  constructor(page) {
    this.page = page;
    this.event = page.events[0];
    this.byShare = page.byShare;
    this.flame = new DiffFlame(page);
  }

  show() {
    const { page } = this;
    const title = page.children ? "Changes, with callees" : "Changes in self cost";
    const table = element("div", { class: "card" }, this.#rows.root, this.#rest);
    const sections = this.event
      ? [this.flame.view.root, section("changes", title, [this.#filter], table)]
      : [];
    if (page.contention) sections.unshift(contentionSection(page.contention));
    showPage(page, [this.#figures, this.#menus], sections);
    if (!this.event) return;
    keepViewInAddress(
      () => this.#state(),
      (state) => this.#restore(state),
    );
  }

  /** @returns {ViewState} */
  #state() {
    const measure = this.byShare ? "share" : "cost";
    return {
      event: indexText(this.page.events.indexOf(this.event)),
      compare: this.byShare === this.page.byShare ? "" : measure,
      order: this.flame.calleesFirst ? "callees" : "",
      width: indexText(this.flame.widths),
      ...this.flame.view.state,
      filter: this.#filter.value,
    };
  }

  /** @param {ViewState} state */
  #restore(state) {
    const { events, byShare } = this.page;
    this.event = events[indexIn(state.event, events)];
    this.byShare = state.compare ? state.compare === "share" : byShare;
    this.flame.calleesFirst = state.order === "callees";
    this.flame.widths = indexIn(state.width, diffWidths);
    this.#filter.value = state.filter ?? "";
    this.#fillMenus();
    this.#showEvent();
    this.flame.view.restore(state);
  }

  #fillMenus() {
    const { events } = this.page;
    const chooseEvent = (/** @type {number} */ index) => {
      this.event = events[index];
      this.#showEvent();
    };
    const chooseMeasure = (/** @type {number} */ index) => {
      this.byShare = index === 1;
      this.#showEvent();
    };
    const names = events.map(({ name }) => name);
    fill(this.#menus, [
      menu("Event", names, chooseEvent, events.indexOf(this.event)),
      menu("Compare", ["Absolute cost", "Share of the run"], chooseMeasure, Number(this.byShare)),
    ]);
  }

  /**
   * Rows that include their callees overlap, so they have no sum.
   * @param {DiffRow[]} rows
   */
  #sumText(rows) {
    if (!this.#filter.value || this.page.children || rows.length === 0) return "";
    const sum = (/** @type {number} */ column) =>
      rows.reduce((total, { change }) => total + change[column], 0);
    const together = new Change([0, sum(1), 0, sum(3), 0, 0], this.event, this.byShare);
    return `Together ${together.sentence(false)}. `;
  }

  #showEvent() {
    const { event } = this;
    const whole = new Change(event.whole, event, false);
    const [oldSamples, , newSamples] = event.whole;
    fill(this.#figures, [
      figure(
        `${whole.valueText(whole.before)} → ${whole.valueText(whole.after)}`,
        event.isTime ? kindOfTime(event.name) : event.name,
      ),
      figure(
        whole.text,
        `${whole.relativeText}${whole.isNoise ? ", within noise" : ""}`,
        whole.direction,
      ),
      figure(`${countText(oldSamples)} → ${countText(newSamples)}`, "samples"),
    ]);
    this.flame.show(event, this.byShare);
    this.#showRows();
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
    this.#rows.onOpen = (row) => this.flame.view.locate(listed[row.sectionRowIndex].row.name);
    const beyond = listed.filter(({ change }) => !change.isNoise).length;
    this.#rest.textContent =
      this.#sumText(listed.map(({ row }) => row)) +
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
