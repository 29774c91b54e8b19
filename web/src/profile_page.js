/** @import {Access, Page, Profile} from "./data.js" */
import { cacheLineSection } from "./cache_lines.js";
import { bindKeys, element, fill, keyHints, menu } from "./dom.js";
import { figure, section, showPage } from "./frame.js";
import { FunctionTable } from "./function_table.js";
import { FunctionView } from "./function_view.js";
import { ProfileFlame } from "./profile_flame.js";
import { countText, kindOfTime, percentOf, periodText, timeText } from "./text.js";

/** @param {Profile} profile */
function factSection({ facts, start }) {
  const time = start === undefined ? [] : [["Started", new Date(start).toUTCString()]];
  const entries = [...facts, ...time].flatMap(([label, value]) => [
    element("dt", {}, label),
    element("dd", {}, value),
  ]);
  return section("recording", "Recording", [], element("dl", { class: "card" }, ...entries));
}

// The page of one profile: every section shows the chosen event in the chosen threads.
export class ProfilePage {
  #figures = element("p", { class: "figures" });
  #events = element("span");
  #threads = element("span");

  /** @param {Page & Profile} page */
  constructor(page) {
    this.page = page;
    this.event = page.events[0];
    this.scope = this.event.scopes[0];
    const codeOpener = (/** @type {number} */ name) => this.#codeOpener(name);
    this.flame = new ProfileFlame(page.names, codeOpener);
    this.table = new FunctionTable(page.names);
    this.view = new FunctionView(page, codeOpener, (name) => this.flame.view.locate(name));
    this.table.onSelect = (hot) => this.view.show(hot, this.event, this.scope);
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
    if (page.cacheLines)
      sections.unshift(cacheLineSection(page.cacheLines, (access) => this.#accessOpener(access)));
    showPage(page, [this.#figures, this.#events, this.#threads], [...sections, factSection(page)]);
    this.#resetTo(0);
  }

  /** @param {number} index */
  #chooseEvent(index) {
    this.event = this.page.events[index];
    const { scopes } = this.event;
    const names = scopes.map(({ thread, period }) =>
      thread === undefined
        ? "All"
        : `${thread} (${percentOf(period, scopes[0].period).toFixed(1)}%)`,
    );
    fill(this.#threads, [menu("Threads", names, (scope) => this.#chooseScope(scope))]);
    this.#chooseScope(0);
  }

  /** @param {number} index */
  #chooseScope(index) {
    const { page, event } = this;
    const scope = (this.scope = event.scopes[index]);
    fill(this.#figures, [
      figure(
        countText(scope.samples),
        `${scope.samples === 1 ? "sample" : "samples"} of ${event.name}`,
      ),
      figure(periodText(scope.period, event), event.isTime ? kindOfTime(event.name) : "events"),
      page.nanoseconds > 0 && figure(timeText(page.nanoseconds), "elapsed"),
      page.lost > 0 && figure(countText(page.lost), "lost", "warning"),
    ]);
    fill(this.view.root, []);
    this.table.show(event, scope);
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
      if (!this.table.has(name)) this.#resetTo(event);
      this.#codeOpener(name)?.();
      this.view.goToLine(location);
    };
  }

  /** @param {number} event */
  #resetTo(event) {
    const names = this.page.events.map(({ name }) => name);
    fill(this.#events, [menu("Event", names, (index) => this.#chooseEvent(index), event)]);
    this.#chooseEvent(event);
  }
}
