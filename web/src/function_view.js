/** @import {HotFunction, Listing, Neighbours, Page, Profile, SampledEvent, Scope} from "./data.js" */
/** @import {ShownScope} from "./range_scope.js" */
import { AssemblyPane } from "./assembly_pane.js";
import { callOf, writtenPlace } from "./code_pane.js";
import { button, element, fill, span } from "./dom.js";
import { neighboursIn } from "./range_scope.js";
import { SourcePane } from "./source_pane.js";
import {
  briefName,
  countText,
  foldedMessage,
  inlinedTag,
  percentOf,
  percentText,
  periodText,
  plural,
} from "./text.js";

const neighboursAtFirst = 6;

// One function: its costs, callers and callees, source and assembly.
export class FunctionView {
  root = element("div", { class: "card function" });
  /** @type {SourcePane | undefined} */
  #source;
  /** @type {AssemblyPane | undefined} */
  #assembly;

  /**
   * @param {Page & Profile} page
   * @param {(name: number) => (() => void) | undefined} codeOpener
   * @param {(name: number) => void} locateInFlame
   */
  constructor(page, codeOpener, locateInFlame) {
    this.page = page;
    this.codeOpener = codeOpener;
    this.locateInFlame = locateInFlame;
  }

  /**
   * @param {HotFunction} hot
   * @param {SampledEvent} event
   * @param {ShownScope} scope
   */
  show(hot, event, scope) {
    const name = this.page.names[hot.name];
    /** @param {number} period */
    const cost = (period) =>
      `${percentText(percentOf(period, scope.period))} (${periodText(period, event)})`;
    const figures = [
      name.object,
      !name.inlined && `self ${cost(hot.self)} in ${plural(hot.samples, "sample")}`,
      scope.hasStacks && `total ${cost(hot.total)}`,
    ];
    const title = element("h3", { class: "name" }, name.text, inlinedTag(name));
    const locate = button("Find in flame graph", () => this.locateInFlame(hot.name));
    const { callers, callees } = scope.tree
      ? neighboursIn(scope.tree, hot.name, this.page.names.length)
      : hot;
    const head = element(
      "div",
      { class: "head" },
      element("div", { class: "toolbar" }, title, locate),
      element("p", { class: "faint" }, figures.filter(Boolean).join(" · ")),
      this.#neighbours(name.inlined ? "Inlined in" : "Called by", callers, scope, () =>
        this.#goToCall(name.text),
      ),
      this.#neighbours("Calls", callees, scope),
    );
    fill(this.root, [head]);
    this.#source = this.#assembly = undefined;

    const listing = event.listings[hot.name];
    if (listing && "instructions" in listing) return this.#showListing(listing, scope);
    const reason = name.inlined
      ? "Its code is part of the functions that it is inlined in."
      : "This page has code only for the hottest functions that have names. `hotline annotate` shows others.";
    this.root.append(
      element("div", { class: "absent faint" }, foldedMessage(listing?.error ?? reason)),
    );
  }

  focusCode() {
    const row = this.root.querySelector("tr[aria-selected]");
    if (row instanceof HTMLElement) row.focus();
  }

  /** @param {string} location "cache.cpp:52" */
  goToLine(location) {
    this.#source?.goTo(location);
  }

  /**
   * Selects the line and the instruction that call a function, or the line that inlines it.
   * @param {string} callee
   */
  #goToCall(callee) {
    if (!this.#assembly) return;
    const { listing } = this.#assembly;
    const inlinedAt = listing.scopes.find(
      ({ name, parent }) =>
        parent !== undefined && (name === callee || callee.endsWith(`::${name}`)),
    )?.parent;
    const call = inlinedAt === undefined ? callOf(listing, callee) : undefined;
    if (inlinedAt === undefined && !call) return;
    const place = inlinedAt ?? writtenPlace(listing, call?.place);
    this.#source?.reveal(place);
    this.#assembly.reveal(place);
    if (call) this.#assembly.select(call);
  }

  /**
   * @param {string} label
   * @param {Neighbours | undefined} neighbours
   * @param {Scope} scope
   * @param {() => void} [afterOpening]
   */
  #neighbours(label, neighbours, scope, afterOpening) {
    if (!neighbours?.count) return undefined;
    const entry = (/** @type {[number, number]} */ [number, period]) => {
      const name = this.page.names[number];
      const open = this.codeOpener(number);
      const follow = () => {
        open?.();
        afterOpening?.();
      };
      const link = open
        ? button(briefName(name), follow, { class: "link", title: name.text })
        : briefName(name);
      return span(
        "",
        span("name", link),
        inlinedTag(name),
        span("faint", ` ${percentText(percentOf(period, scope.period))}`),
      );
    };
    const { count, heaviest } = neighbours;
    const links = span("links", ...heaviest.slice(0, neighboursAtFirst).map(entry));
    const showAll = () => {
      const lacking = count - heaviest.length;
      const rest = lacking > 0 && span("faint", `and ${countText(lacking)} lighter ones`);
      fill(links, [...heaviest.map(entry), rest]);
      links.children[neighboursAtFirst].querySelector("button")?.focus();
    };
    if (count > neighboursAtFirst) {
      const more = `and ${countText(count - neighboursAtFirst)} more`;
      links.append(button(more, showAll, { class: "link" }));
    }
    return element("p", { class: "neighbours" }, span("faint", label), links);
  }

  /**
   * @param {Listing} listing
   * @param {ShownScope} scope
   */
  #showListing(listing, scope) {
    const assembly = new AssemblyPane(listing);
    const source = listing.scopes.length > 0 ? new SourcePane(listing) : undefined;
    this.#source = source;
    this.#assembly = assembly;
    const scale = this.page.percentType.startsWith("local")
      ? "Percentages are of this function"
      : "Percentages are of the whole run";
    const remarks = [
      scale + (scope.thread === undefined ? "." : ", in all threads."),
      ...(this.page.hasSource ? [] : ["Source text was left out of this page."]),
    ];
    const hasText = listing.scopes.some(({ lines }) => lines.some((line) => line.source));
    source?.pane.root.classList.toggle("textless", !hasText);
    if (scope.tree) {
      const caution = "Source and assembly show the whole run, and not the selected range.";
      this.root.append(element("p", { class: "rest warning" }, caution));
    }
    if (source) this.root.append(source.pane.root);
    const messages = [remarks.join(" "), ...listing.problems.slice(0, 2)].map(foldedMessage);
    this.root.append(assembly.pane.root, element("div", { class: "rest faint" }, ...messages));
    if (source) {
      source.onSelect = (place) => assembly.reveal(place);
      assembly.onSelect = (place) => source.reveal(place);
    }
    source?.reveal(source.hottest[0]);
    assembly.reveal(source?.hottest[0]);
  }
}
