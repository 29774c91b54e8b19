/** @import {Access, Page, Profile} from "./data.js" */
/** @import {ShownScope} from "./range_scope.js" */
/** @import {ViewState} from "./view_address.js" */
import { cacheLineSection } from "./cache_lines.js";
import { bindKeys, element, fill, keyHints, menu } from "./dom.js";
import { figure, section, showPage } from "./frame.js";
import { FunctionTable } from "./function_table.js";
import { FunctionView } from "./function_view.js";
import { ProfileFlame } from "./profile_flame.js";
import { countText, kindOfTime, percentOf, periodText, timeText } from "./text.js";
import { rangesLength, rangesText } from "./time_text.js";
import { TimelineView } from "./timeline_view.js";
import { indexIn, indexText, keepViewInAddress } from "./view_address.js";

/** @param {Profile} profile */
function factSection({ facts, start }) {
  const time = start === undefined ? [] : [["Started", new Date(start).toUTCString()]];
  const entries = [...facts, ...time].flatMap(([label, value]) => [
    element("dt", {}, label),
    element("dd", {}, value),
  ]);
  return section("recording", "Recording", [], element("dl", { class: "card" }, ...entries));
}

// The page of one profile: every section shows the chosen event in the chosen threads and times.
export class ProfilePage {
  #figures = element("p", { class: "figures" });
  #events = element("span");
  #threads = element("span");
  #scopeIndex = 0;
  /** @type {(TimelineView | undefined)[]} By event. */
  #timelines;

  /** @param {Page & Profile} page */
  constructor(page) {
    this.page = page;
    this.event = page.events[0];
    /** @type {ShownScope} */
    this.scope = this.event.scopes[0];
    this.#timelines = page.events.map((event) => {
      const timeline = event.timeline && new TimelineView(event, event.timeline, page.names);
      if (timeline) timeline.onSelect = () => this.#showScope();
      return timeline;
    });
    const codeOpener = (/** @type {number} */ name) => this.#codeOpener(name);
    this.flame = new ProfileFlame(page.names, codeOpener);
    this.table = new FunctionTable(page.names);
    this.view = new FunctionView(page, codeOpener, (name) => this.flame.view.locate(name));
    this.table.onSelect = (hot) => {
      this.view.show(hot, this.event, this.scope);
      this.#timeline?.light(hot.name);
    };
    this.table.onEnter = () => this.view.focusCode();
    bindKeys(this.view.root, { Escape: () => this.table.focus() });
    this.functions = section(
      "functions",
      "Hot functions",
      [this.table.search],
      element("div", { class: "split" }, this.table.root, this.view.root),
      element(
        "div",
        { class: "below" },
        keyHints({
          Tab: "next list",
          "↑ ↓": "move",
          n: "next hottest",
          Enter: "open code, or follow a jump",
          Esc: "back",
        }),
      ),
    );
  }

  show() {
    const { page } = this;
    const sections = [this.flame.view.root, this.functions];
    if (!this.scope.hasStacks || page.cacheLines) sections.reverse();
    const timeline = this.#timelines.find(Boolean);
    if (timeline) sections.splice(page.cacheLines ? sections.length : 0, 0, timeline.root);
    if (page.cacheLines)
      sections.unshift(cacheLineSection(page.cacheLines, (access) => this.#accessOpener(access)));
    showPage(page, [this.#figures, this.#events, this.#threads], [...sections, factSection(page)]);
    keepViewInAddress(
      () => this.#state(),
      (state) => this.#restore(state),
    );
  }

  get #timeline() {
    return this.#timelines[this.page.events.indexOf(this.event)];
  }

  /** @returns {ViewState} */
  #state() {
    return {
      event: indexText(this.page.events.indexOf(this.event)),
      threads: indexText(this.#scopeIndex),
      ...this.#timeline?.state,
      order: this.flame.calleesFirst ? "callees" : "",
      ...this.flame.view.state,
      ...this.table.state,
    };
  }

  /** @param {ViewState} state */
  #restore(state) {
    const { events } = this.page;
    this.event = events[indexIn(state.event, events)];
    this.#scopeIndex = indexIn(state.threads, this.event.scopes);
    this.#timeline?.restore(state);
    this.flame.calleesFirst = state.order === "callees";
    this.table.restore(state);
    this.#fillMenus();
    this.#showScope(state.function ? Number(state.function) : undefined);
    this.flame.view.restore(state);
  }

  #fillMenus() {
    const { events } = this.page;
    const { scopes } = this.event;
    const chooseEvent = (/** @type {number} */ index) => {
      this.#restore({
        ...this.#state(),
        event: String(index),
        threads: "",
        zoom: "",
        function: "",
      });
      this.#events.querySelector("select")?.focus();
    };
    const chooseScope = (/** @type {number} */ index) => {
      this.#scopeIndex = index;
      this.#showScope();
    };
    const eventNames = events.map(({ name }) => name);
    const scopeNames = scopes.map(({ thread, period }) =>
      thread === undefined
        ? "All"
        : `${thread} (${percentOf(period, scopes[0].period).toFixed(1)}%)`,
    );
    fill(this.#events, [menu("Event", eventNames, chooseEvent, events.indexOf(this.event))]);
    fill(this.#threads, [menu("Threads", scopeNames, chooseScope, this.#scopeIndex)]);
  }

  /** @param {number} [selected] A function's name. */
  #showScope(selected) {
    const { page, event } = this;
    const whole = event.scopes[this.#scopeIndex];
    const timeline = whole.isParked ? undefined : this.#timeline;
    const shown = document.getElementById("timeline");
    if (timeline && shown !== timeline.root) shown?.replaceWith(timeline.root);
    document.getElementById("timeline")?.toggleAttribute("hidden", !timeline);

    this.scope = timeline?.narrow(this.#scopeIndex) ?? whole;
    const { scope } = this;
    const selection = timeline && scope.tree && rangesLength(timeline.timeline, timeline.ranges);
    fill(this.#figures, [
      figure(
        countText(scope.samples),
        `${scope.samples === 1 ? "sample" : "samples"} of ${event.name}`,
      ),
      figure(periodText(scope.period, event), event.isTime ? kindOfTime(event.name) : "events"),
      selection
        ? figure(timeText(selection), `selected, of ${timeText(page.nanoseconds)}`)
        : page.nanoseconds > 0 && figure(timeText(page.nanoseconds), "elapsed"),
      page.lost > 0 &&
        figure(countText(page.lost), selection ? "lost in the whole run" : "lost", "warning"),
    ]);
    const range = selection ? rangesText(timeline.timeline, timeline.ranges) : "";
    for (const heading of document.querySelectorAll("h2")) {
      const follows = heading.closest("#flame, #functions");
      const isWhole = range && heading.closest("#cache-lines");
      heading.dataset.range = follows ? range : isWhole ? "the whole run" : "";
    }
    fill(this.view.root, []);
    this.table.show(event, scope, selected);
    this.flame.show(event, scope);
  }

  /**
   * What shows a function, if the table has it.
   * @param {number} name
   */
  #codeOpener(name) {
    if (!this.table.has(name)) return undefined;
    return () => {
      this.table.goTo(name);
      this.view.root.scrollIntoView({ block: "nearest" });
    };
  }

  /**
   * What shows the line of an access. Its function may be in another event or other threads.
   * @param {Access} access
   */
  #accessOpener({ name, location }) {
    const event = this.page.events.findIndex(({ scopes }) =>
      scopes[0].functions.some((hot) => hot.name === name),
    );
    if (event < 0) return undefined;
    return () => {
      if (!this.table.has(name)) this.#restore({ event: String(event) });
      this.#codeOpener(name)?.();
      this.view.goToLine(location);
    };
  }
}
