/** @import {HotFunction, Listing, Page, Profile, SampledEvent, Scope} from "./data.js" */
import { AssemblyPane } from "./assembly_pane.js";
import { button, element, fill, span } from "./dom.js";
import { SourcePane } from "./source_pane.js";
import { briefName, inlinedTag, percentOf, percentText, periodText, plural } from "./text.js";

// One function: its costs, callers and callees, source and assembly.
export class FunctionView {
  root = element("div", { class: "card function" });
  /** @type {SourcePane | undefined} */
  #source;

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
   * @param {Scope} scope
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
    const head = element(
      "div",
      { class: "head" },
      element("div", { class: "toolbar" }, title, locate),
      element("p", { class: "faint" }, figures.filter(Boolean).join(" · ")),
      this.#neighbours(name.inlined ? "Inlined in" : "Called by", hot.callers, scope),
      this.#neighbours("Calls", hot.callees, scope),
    );
    fill(this.root, [head]);
    this.#source = undefined;

    const listing = event.listings[hot.name];
    if (listing && "instructions" in listing) return this.#showListing(listing, scope);
    const reason = name.inlined
      ? "Its code is part of the functions that it is inlined in."
      : "This page has code only for the hottest functions that have names. `hotline annotate` shows others.";
    this.root.append(element("p", { class: "absent faint" }, listing?.error ?? reason));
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
   * @param {string} label
   * @param {HotFunction["callers"]} neighbours
   * @param {Scope} scope
   */
  #neighbours(label, neighbours, scope) {
    if (!neighbours?.length) return undefined;
    const links = neighbours.map(([number, period]) => {
      const name = this.page.names[number];
      const open = this.codeOpener(number);
      const link = open
        ? button(briefName(name), open, { class: "link", title: name.text })
        : briefName(name);
      return span(
        "",
        span("name", link),
        span("faint", ` ${percentText(percentOf(period, scope.period))}`),
      );
    });
    return element("p", { class: "neighbours" }, span("faint", label), span("links", ...links));
  }

  /**
   * @param {Listing} listing
   * @param {Scope} scope
   */
  #showListing(listing, scope) {
    const assembly = new AssemblyPane(listing);
    const source = listing.scopes.length > 0 ? new SourcePane(listing) : undefined;
    this.#source = source;
    const scale = this.page.percentType.startsWith("local")
      ? "Percentages are of this function"
      : "Percentages are of the whole run";
    const remarks = [
      scale + (scope.thread === undefined ? "." : ", in all threads."),
      ...(this.page.hasSource ? [] : ["Source text was left out of this page."]),
      ...listing.problems.slice(0, 2),
    ];
    if (source) this.root.append(source.pane.root);
    this.root.append(assembly.pane.root, element("p", { class: "rest faint" }, remarks.join(" ")));
    if (source) {
      source.onSelect = (place) => assembly.reveal(place);
      assembly.onSelect = (place) => source.reveal(place);
    }
    source?.reveal(source.hottest[0]);
    assembly.reveal(source?.hottest[0]);
  }
}
