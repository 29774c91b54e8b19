/** @import {HotFunction, Name, SampledEvent, Scope} from "./data.js" */
/** @import {ViewState} from "./view_address.js" */
import { button, element, searchBox } from "./dom.js";
import { RowList, columnHeading } from "./row_list.js";
import {
  barCell,
  briefName,
  countText,
  inlinedTag,
  matcher,
  percentOf,
  percentText,
  plural,
} from "./text.js";

// The hottest functions, by their own cost or with their callees.
export class FunctionTable {
  /** @type {(row: HotFunction) => void} */
  onSelect = () => {};
  onEnter = () => {};

  search = searchBox("Filter", () => this.#list());
  #rows = new RowList("Hot functions", "functions");
  #rest = element("p", { class: "rest faint" });
  root = element("div", { class: "card" }, this.#rows.root, this.#rest);

  /** @type {"self" | "total"} */
  #order = "self";
  /** @type {Map<HTMLTableRowElement, HotFunction>} */
  #listed = new Map();
  /** @type {{event: SampledEvent, scope: Scope} | undefined} */
  #shown;

  /** @param {Name[]} names */
  constructor(names) {
    this.names = names;
    this.#rows.onSelect = () => this.#tell();
    this.#rows.onOpen = (_, byKey) => byKey && this.onEnter();
    this.search.addEventListener("keydown", (event) => {
      if (event.key === "Enter") this.focus();
    });
  }

  /**
   * @param {SampledEvent} event
   * @param {Scope} scope
   * @param {number} [selected] A name. By default, the first.
   */
  show(event, scope, selected) {
    this.#shown = { event, scope };
    this.#list(selected);
  }

  /** @returns {HotFunction | undefined} */
  get selected() {
    return this.#rows.selected && this.#listed.get(this.#rows.selected);
  }

  get state() {
    const isFirst = !this.#rows.selected?.previousSibling;
    return {
      filter: this.search.value,
      sort: this.#order === "self" ? "" : this.#order,
      function: isFirst ? "" : String(this.selected?.name),
    };
  }

  /**
   * For the next show(), which is given the function.
   * @param {ViewState} state
   */
  restore({ filter = "", sort }) {
    this.search.value = filter;
    this.#order = sort === "total" ? sort : "self";
  }

  /** @param {number} name */
  has(name) {
    return this.#shown?.scope.functions.some((row) => row.name === name) ?? false;
  }

  /** @param {number} name */
  goTo(name) {
    this.search.value = "";
    this.#list(name);
    this.#rows.selected?.focus({ preventScroll: true });
  }

  focus() {
    this.#rows.selected?.focus();
  }

  #tell() {
    if (this.selected) this.onSelect(this.selected);
  }

  /** @param {number} [selected] A name. */
  #list(selected) {
    if (!this.#shown) return;
    const { scope } = this.#shown;
    const matches = matcher(this.search.value);
    const listed = scope.functions
      .filter(({ name }) => matches(this.names[name].text) || matches(this.names[name].object))
      .sort((left, right) => right[this.#order] - left[this.#order]);
    this.#listed = new Map(listed.map((hot) => [this.#row(hot, scope), hot]));
    this.#rows.show(this.#headings(scope), [...this.#listed.keys()]);
    for (const [row, hot] of this.#listed) if (hot.name === selected) this.#rows.select(row);

    const rest = scope.samples - listed.reduce((sum, hot) => sum + hot.samples, 0);
    const count = plural(scope.functionCount, "function");
    this.#rest.textContent =
      listed.length === scope.functionCount
        ? count
        : `${countText(listed.length)} of ${count}. The others have ${plural(rest, "sample")}.`;
    this.#tell();
  }

  /** @param {Scope} scope */
  #headings(scope) {
    /**
     * @param {"self" | "total"} order
     * @param {string} label
     * @param {string} title
     */
    const sorter = (order, label, title) => {
      const sort = () => {
        this.#order = order;
        this.#list(this.selected?.name);
        this.#rows.selected?.focus({ preventScroll: true });
      };
      const sorted = this.#order === order && "descending";
      return element(
        "th",
        { class: "number", scope: "col", "aria-sort": sorted },
        button(label, sort, { title }),
      );
    };
    return [
      sorter("self", "Self", "In the function's own code, and in the library code that it inlines"),
      scope.hasStacks && sorter("total", "Total", "With the functions that it calls"),
      columnHeading("Samples", "number optional"),
      columnHeading("Function", "wide"),
      columnHeading("Object", "object optional"),
    ];
  }

  /**
   * @param {HotFunction} hot
   * @param {Scope} scope
   */
  #row(hot, scope) {
    const name = this.names[hot.name];
    const self = percentOf(hot.self, scope.period);
    const total = percentOf(hot.total, scope.period);
    return element(
      "tr",
      {},
      barCell(hot.samples > 0 ? percentText(self) : "", self),
      scope.hasStacks && barCell(percentText(total), total, "total"),
      element("td", { class: "number faint optional" }, hot.samples > 0 && countText(hot.samples)),
      element("td", { class: "name wide", title: name.text }, briefName(name), inlinedTag(name)),
      element("td", { class: "object faint optional", title: name.object }, name.object),
    );
  }
}
