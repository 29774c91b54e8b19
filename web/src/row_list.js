/** @import {Content} from "./dom.js" */
import { bindKeys, element, fill } from "./dom.js";

const rowsInAPage = 15;

// A scrolling table with one selected row. It is one stop for Tab, and arrows move within it.
export class RowList {
  /** @type {HTMLTableRowElement | undefined} */
  selected;
  /** @type {(row: HTMLTableRowElement) => void} The user has moved to it. */
  onSelect = () => {};
  /** @type {(row: HTMLTableRowElement, byKey: boolean) => void} Enter, or a click. */
  onOpen = () => {};

  #headings = element("tr");
  #body = element("tbody");

  /**
   * @param {string} label
   * @param {string} className
   */
  constructor(label, className) {
    const head = element("thead", {}, this.#headings);
    const table = element("table", { role: "grid", "aria-label": label }, head, this.#body);
    this.root = element("div", { class: `rows ${className}` }, table);
    this.#body.addEventListener("click", ({ target }) => {
      const row = target instanceof Element && target.closest("tr");
      if (!row || !getSelection()?.isCollapsed) return;
      this.choose(row);
      this.onOpen(row, false);
    });
    bindKeys(this.#body, {
      ArrowUp: () => this.#move(-1),
      ArrowDown: () => this.#move(1),
      PageUp: () => this.#move(-rowsInAPage),
      PageDown: () => this.#move(rowsInAPage),
      Home: () => this.#move(-Infinity),
      End: () => this.#move(Infinity),
      Enter: () => this.selected && this.onOpen(this.selected, true),
    });
  }

  /**
   * @param {Content[]} headings
   * @param {HTMLTableRowElement[]} rows
   */
  show(headings, rows) {
    fill(this.#headings, headings);
    fill(this.#body, rows);
    this.root.scrollTop = 0;
    this.selected = undefined;
    this.#mark(rows.find((row) => !row.hidden));
  }

  /**
   * Brings a row into the list's view, without moving the page or the focus.
   * @param {HTMLTableRowElement} row
   */
  select(row) {
    this.#mark(row);
    const top = row.offsetTop - this.root.scrollTop;
    const room = this.root.clientHeight - row.offsetHeight;
    if (top < this.#headings.offsetHeight || top > room) this.root.scrollTop += top - room / 2;
  }

  /**
   * As if the user had moved to it.
   * @param {HTMLTableRowElement} row
   */
  choose(row) {
    this.select(row);
    row.focus({ preventScroll: true });
    this.onSelect(row);
  }

  /** @param {HTMLTableRowElement | undefined} row */
  #mark(row) {
    this.selected?.removeAttribute("tabindex");
    this.selected?.removeAttribute("aria-selected");
    row?.setAttribute("tabindex", "0");
    row?.setAttribute("aria-selected", "true");
    this.selected = row;
  }

  /** @param {number} steps */
  #move(steps) {
    if (!this.selected) return;
    const rows = [...this.#body.rows].filter((row) => !row.hidden);
    const row = rows[Math.max(0, Math.min(rows.length - 1, rows.indexOf(this.selected) + steps))];
    row.scrollIntoView({ block: "nearest" });
    this.choose(row);
  }
}

/**
 * @param {string} text
 * @param {string} className
 * @param {string} [explanation]
 */
export function columnHeading(text, className, explanation) {
  return element("th", { class: className, scope: "col", title: explanation }, text);
}
