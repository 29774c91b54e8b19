// What is around the sections of every page.

/** @import {Page} from "./data.js" */
/** @import {Content} from "./dom.js" */
import { bindKeys, button, element, fill, span } from "./dom.js";
import { gistOf, isBrief, plural } from "./text.js";

export function isDark() {
  return document.documentElement.dataset.theme === "dark";
}

// The theme is the system's until the button is pressed. A canvas hears of it by "themechange".
function themeButton() {
  const toggle = button("", () => apply(!isDark()));
  /** @param {boolean} dark */
  const apply = (dark) => {
    document.documentElement.dataset.theme = dark ? "dark" : "light";
    toggle.textContent = dark ? "Light" : "Dark";
    dispatchEvent(new Event("themechange"));
  };
  const system = matchMedia("(prefers-color-scheme: dark)");
  system.addEventListener("change", () => apply(system.matches));
  apply(system.matches);
  return toggle;
}

/**
 * @param {string} id
 * @param {string} title
 * @param {Content[]} tools
 * @param {Content[]} content
 */
export function section(id, title, tools, ...content) {
  const heading = element("div", { class: "toolbar" }, element("h2", {}, title), ...tools);
  return element("section", { id, "aria-label": title }, heading, ...content);
}

/**
 * @param {string} value
 * @param {string} meaning
 * @param {string} className
 */
export function figure(value, meaning, className = "") {
  return span(`figure ${className}`, element("strong", {}, value), ` ${meaning}`);
}

/** @param {Page["notices"]} notices */
function noticeList(notices) {
  if (notices.length === 0) return undefined;
  const warnings = notices.filter((notice) => notice.warning).length;
  const summary = warnings > 0 ? plural(warnings, "warning") : plural(notices.length, "note");
  const items = notices.map(({ text, warning }) =>
    element("li", { class: warning && "warning" }, text),
  );
  const isShort = notices.length <= 2 && notices.every(({ text }) => isBrief(text));
  const first = notices.find((notice) => notice.warning);
  const gist = !isShort && first && `: ${gistOf(first.text)}`;
  return element(
    "details",
    { class: "notices", open: warnings > 0 && isShort && "" },
    element("summary", { class: warnings > 0 && "warning" }, summary, gist),
    element("ul", {}, ...items),
  );
}

/**
 * It leaves the address alone, since that holds the view.
 * @param {HTMLElement} target
 */
function sectionLink({ id, ariaLabel }) {
  const link = element("a", { href: `#${id}` }, ariaLabel ?? "");
  link.addEventListener("click", (event) => {
    event.preventDefault();
    const shown = document.getElementById(id);
    shown?.setAttribute("tabindex", "-1");
    shown?.focus({ preventScroll: true });
    shown?.scrollIntoView();
  });
  return link;
}

// To the search box of the section that has the focus, or else to the first.
function focusSearch() {
  const near = document.activeElement?.closest("section")?.querySelector("input");
  (near ?? document.querySelector("input"))?.select();
}

/**
 * @param {Page} page
 * @param {Content[]} summary
 * @param {HTMLElement[]} sections
 */
export function showPage(page, summary, sections) {
  document.title = `${page.title} · hotline`;
  const links = sections.map(sectionLink);
  const top = element(
    "div",
    { class: "toolbar" },
    element("h1", {}, span("brand", "hotline"), " ", page.title),
    element("nav", {}, ...links, themeButton()),
  );
  fill(document.body, [
    element(
      "header",
      {},
      top,
      element("div", { class: "toolbar" }, ...summary),
      noticeList(page.notices),
    ),
    element("main", {}, ...sections),
    element(
      "footer",
      {},
      `Made by hotline ${page.version}. This page loads nothing and sends nothing.`,
    ),
  ]);
  bindKeys(document.body, { "/": focusSearch });
}
