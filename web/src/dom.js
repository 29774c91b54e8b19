/** @typedef {Node | string | false | undefined} Content */
/** @typedef {Record<string, string | number | false | undefined>} Attributes */

/**
 * The one way in which the page makes elements. Strings become text, so no name can become markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Content[]} content
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, attributes = {}, ...content) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value !== undefined) made.setAttribute(name, String(value));
  }
  fill(made, content);
  return made;
}

/**
 * @param {Element} parent
 * @param {Content[]} content
 */
export function fill(parent, content) {
  parent.replaceChildren();
  for (const part of content) if (part) parent.append(part);
}

/**
 * @param {string} className
 * @param {Content[]} content
 */
export function span(className, ...content) {
  return element("span", { class: className }, ...content);
}

/**
 * @param {string} label
 * @param {() => void} act
 * @param {Attributes} attributes
 */
export function button(label, act, attributes = {}) {
  const made = element("button", { type: "button", ...attributes }, label);
  made.addEventListener("click", act);
  return made;
}

/**
 * A labelled menu, which is hidden when there is nothing to choose between.
 * @param {string} label
 * @param {string[]} options
 * @param {(index: number) => void} choose
 * @param {number} chosen
 */
export function menu(label, options, choose, chosen = 0) {
  const select = element("select", {}, ...options.map((option) => element("option", {}, option)));
  select.selectedIndex = chosen;
  select.addEventListener("change", () => choose(select.selectedIndex));
  return element("label", { class: "menu", hidden: options.length < 2 && "" }, label, select);
}

/**
 * @param {string} label
 * @param {(text: string) => void} search
 */
export function searchBox(label, search) {
  const box = element("input", {
    type: "search",
    placeholder: label,
    "aria-label": label,
    spellcheck: "false",
  });
  box.addEventListener("input", () => search(box.value));
  return box;
}

/**
 * Gives keys their actions within `target`, but for those that are typed into a control.
 * @param {HTMLElement} target
 * @param {Record<string, () => void>} actions By KeyboardEvent.key.
 */
export function bindKeys(target, actions) {
  target.addEventListener("keydown", (event) => {
    const typed = event.target instanceof Element && event.target.matches("input, select");
    const modified = event.ctrlKey || event.metaKey || event.altKey;
    if (typed || modified || event.defaultPrevented || !Object.hasOwn(actions, event.key)) return;
    event.preventDefault();
    actions[event.key]();
  });
}

/**
 * "[Enter] zoom  [/] search"
 * @param {Record<string, string>} meanings By keys, with spaces between them.
 */
export function keyHints(meanings) {
  const hints = Object.entries(meanings).map(([keys, meaning]) =>
    span("", ...keys.split(" ").map((key) => element("kbd", {}, key)), meaning),
  );
  return element("p", { class: "keys" }, ...hints);
}
