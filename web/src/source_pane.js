/** @import {Listing, SourceLine, SourceScope} from "./data.js" */
import {
  CodePane,
  hotterFirst,
  likelyCauseTag,
  placeChain,
  positionText,
  writtenPlace,
} from "./code_pane.js";
import { element, span } from "./dom.js";
import { columnHeading } from "./row_list.js";
import { baseName } from "./text.js";

// A function as it was written. A line that inlines sampled code opens to show that beneath it.
export class SourcePane {
  /** @type {(place: number | undefined) => void} */
  onSelect = () => {};

  /** @type {Map<number, HTMLTableRowElement>} For the scopes that have ever been open. */
  #rowOfPlace = new Map();
  /** @type {Map<HTMLTableRowElement, number>} */
  #placeOfRow = new Map();
  /** @type {Map<number, HTMLTableRowElement[]>} The rows directly beneath each open place. */
  #opened = new Map();

  /** @param {Listing} listing */
  constructor(listing) {
    this.listing = listing;
    this.scopesAt = Map.groupBy(listing.scopes, (scope) => scope.parent);
    this.causes = this.#causesOfOtherLines();
    this.hottest = this.#rankWrittenPlaces();
    this.pane = new CodePane("Source", listing, (visit) => {
      const row = this.reveal(this.hottest.at(visit % this.hottest.length));
      if (row) this.pane.rows.choose(row);
    });
    const headings = [columnHeading("Line", "number"), columnHeading("Text", "wide")];
    this.pane.show(headings, this.#rowsAt(undefined, 0));
    this.pane.rows.onSelect = (row) => this.onSelect(this.#placeOfRow.get(row));
    this.pane.rows.onOpen = (row) => this.#toggle(this.#placeOfRow.get(row));
  }

  /**
   * Selects a place, or the nearest to it that the page has, and opens those on the way there.
   * @param {number | undefined} place
   */
  reveal(place) {
    let row;
    for (const link of placeChain(this.listing, place).reverse()) {
      row = this.#rowOfPlace.get(link) ?? row;
      if (link !== place && !this.#opened.has(link)) this.#toggle(link);
    }
    if (row) this.pane.rows.select(row);
    return row;
  }

  /** @param {string} location "cache.cpp:52" */
  goTo(location) {
    const { places } = this.listing;
    const there = places.filter((place) => positionText(this.listing, place) === location);
    const row = this.reveal(
      there.length > 0 ? places.indexOf(there.sort(hotterFirst)[0]) : undefined,
    );
    if (row) this.pane.rows.choose(row);
  }

  // As in `hotline annotate`, library code counts for the user's line that inlined it.
  #rankWrittenPlaces() {
    /** @type {Map<number, {self: number, total: number}>} */
    const costs = new Map();
    for (const { place, self = 0, total } of this.listing.instructions) {
      const written = writtenPlace(this.listing, place);
      if (written === undefined || total === undefined) continue;
      const sum = costs.get(written) ?? { self: 0, total: 0 };
      costs.set(written, { self: sum.self + self, total: sum.total + total });
    }
    return [...costs].sort((left, right) => hotterFirst(left[1], right[1])).map(([place]) => place);
  }

  // The places whose time is likely to have been counted for another line.
  #causesOfOtherLines() {
    const { instructions } = this.listing;
    const places = instructions.map(({ place }) => writtenPlace(this.listing, place));
    return new Set(
      places.filter((place, at) => instructions[at].likelyCause && place !== places[at + 1]),
    );
  }

  /** @param {number | undefined} place */
  #toggle(place) {
    if (place === undefined || !this.scopesAt.has(place)) return;
    const row = this.#rowOfPlace.get(place);
    const beneath = this.#opened.get(place);
    row?.classList.toggle("open", !beneath);
    if (!beneath) {
      const rows = this.#rowsAt(place, placeChain(this.listing, place).length);
      this.#opened.set(place, rows);
      row?.after(...rows);
      return;
    }
    this.#opened.delete(place);
    for (const inner of beneath) {
      const innerPlace = this.#placeOfRow.get(inner);
      if (innerPlace !== undefined && this.#opened.has(innerPlace)) this.#toggle(innerPlace);
      inner.remove();
    }
  }

  /**
   * @param {number | undefined} parent
   * @param {number} depth
   */
  #rowsAt(parent, depth) {
    const rows = (this.scopesAt.get(parent) ?? []).flatMap((scope) => this.#rowsOf(scope));
    for (const row of rows) {
      row.style.setProperty("--depth", String(depth));
      row.classList.toggle("nested", depth > 0);
    }
    return rows;
  }

  /** @param {SourceScope} scope */
  #rowsOf(scope) {
    return scope.lines.flatMap((line, index) => {
      const above = scope.lines[index - 1];
      const row = this.#lineRow(line);
      if (!above || above.file !== line.file) return [this.#fileRow(scope, line), row];
      row.classList.toggle("apart", line.line !== (above.line ?? 0) + 1);
      return [row];
    });
  }

  /**
   * @param {SourceScope} scope
   * @param {SourceLine} line
   */
  #fileRow(scope, { file }) {
    const path = file === undefined ? "code with no line" : this.listing.files[file].path;
    const text =
      scope.parent === undefined ? path : `${scope.name}, inlined from ${baseName(path)}`;
    return this.pane.row(
      {},
      element("td"),
      element("td", { class: "wide file", title: path }, text),
    );
  }

  /** @param {SourceLine} line */
  #lineRow(line) {
    const { place } = line;
    const opens = place !== undefined && this.scopesAt.has(place);
    const missing = !line.source && place !== undefined;
    const row = this.pane.row(
      place === undefined ? {} : this.listing.places[place],
      element("td", { class: "number faint" }, line.line ? String(line.line) : ""),
      element(
        "td",
        { class: "wide", title: opens && "Open or close the code that is inlined here" },
        span(opens ? "opener" : "no-opener"),
        missing ? span("faint", positionText(this.listing, line)) : line.source,
        this.causes.has(place) && place !== undefined && likelyCauseTag(),
      ),
    );
    if (place !== undefined) {
      this.#rowOfPlace.set(place, row);
      this.#placeOfRow.set(row, place);
    }
    return row;
  }
}
