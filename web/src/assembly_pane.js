/** @import {Instruction, Listing} from "./data.js" */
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
import { plural } from "./text.js";

// A function's instructions, with those of the selected source line marked.
export class AssemblyPane {
  /** @type {(place: number | undefined) => void} */
  onSelect = () => {};

  /** @type {Map<Instruction, HTMLTableRowElement>} */
  #rowOf;

  /** @param {Listing} listing */
  constructor(listing) {
    this.listing = listing;
    const { instructions } = listing;
    this.byHeat = instructions.filter((row) => !row.leftOut).sort(hotterFirst);
    const sampled = this.byHeat.filter((row) => row.total !== undefined);
    this.pane = new CodePane("Assembly", listing, (visit) =>
      this.#goTo(sampled.at(visit % sampled.length)),
    );
    this.isCharged = instructions.some((row) => row.landed !== undefined);
    this.#rowOf = new Map(instructions.map((instruction) => [instruction, this.#row(instruction)]));
    const headings = [
      this.isCharged &&
        columnHeading("Landed", "number optional", "Where samples landed, just after their causes"),
      columnHeading("Offset", "number"),
      columnHeading("Instruction", "wide"),
      listing.places.length > 0 && columnHeading("From", "from optional"),
    ];
    this.pane.show(headings, [...this.#rowOf.values()]);
    this.pane.rows.onSelect = (row) => {
      const place = writtenPlace(listing, instructions[row.sectionRowIndex].place);
      this.#mark(place);
      this.onSelect(place);
    };
    this.pane.rows.onOpen = (row) => {
      const { target } = instructions[row.sectionRowIndex];
      this.#goTo(instructions.find(({ at }) => at === target));
    };
  }

  /**
   * Marks the instructions of a place, and selects the hottest of them.
   * @param {number | undefined} place
   */
  reveal(place) {
    const marked = this.#mark(place);
    const hottest =
      this.listing.places.length > 0 ? this.byHeat.find((row) => marked.has(row)) : this.byHeat[0];
    const row = hottest && this.#rowOf.get(hottest);
    if (row) this.pane.rows.select(row);
  }

  /** @param {Instruction} instruction */
  select(instruction) {
    const row = this.#rowOf.get(instruction);
    if (row) this.pane.rows.select(row);
  }

  /** @param {number | undefined} place */
  #mark(place) {
    /** @type {Set<Instruction>} */
    const marked = new Set();
    for (const [instruction, row] of this.#rowOf) {
      const belongs =
        place !== undefined && placeChain(this.listing, instruction.place).includes(place);
      if (belongs) marked.add(instruction);
      row.classList.toggle("related", belongs);
    }
    return marked;
  }

  /** @param {Instruction | undefined} instruction */
  #goTo(instruction) {
    const row = instruction && this.#rowOf.get(instruction);
    if (row) this.pane.rows.choose(row);
  }

  /** @param {Instruction} instruction */
  #row(instruction) {
    const { leftOut, text, target, likelyCause, landed } = instruction;
    const place = writtenPlace(this.listing, instruction.place);
    const from = place === undefined ? "" : positionText(this.listing, this.listing.places[place]);
    const row = this.pane.row(
      instruction,
      this.isCharged && element("td", { class: "number faint optional" }, landed?.toFixed(2) ?? ""),
      element("td", { class: "number faint" }, instruction.at),
      element(
        "td",
        { class: target === undefined ? "wide" : "wide jump" },
        leftOut ? span("faint", `  ⋯ ${plural(leftOut, "colder instruction")} left out`) : text,
        likelyCause && likelyCauseTag(),
      ),
      this.listing.places.length > 0 && element("td", { class: "from faint optional" }, from),
    );
    row.classList.toggle("apart", instruction.startsBlock === true);
    return row;
  }
}
