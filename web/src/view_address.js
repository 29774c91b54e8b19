/** @typedef {Partial<Record<string, string>>} ViewState What is empty is as the page opens. */

/** @param {ViewState} state */
function addressOf(state) {
  const given = Object.entries(state).flatMap(([key, value]) => (value ? [[key, value]] : []));
  return `#${new URLSearchParams(given)}`;
}

/**
 * Keeps the view in the address, so that Reload keeps it, Back undoes a step, and a link shows it.
 * It starts by restoring the view that the address has.
 * @param {() => ViewState} read
 * @param {(state: ViewState) => void} restore It must bear any text, since anyone may edit a link.
 */
export function keepViewInAddress(read, restore) {
  /** @type {ViewState} */
  let last = {};
  let lastKeyedChange = "";

  const follow = () => {
    // Other fragments are the ids of sections.
    const given = location.hash.includes("=") ? location.hash.slice(1) : "";
    restore(Object.fromEntries(new URLSearchParams(given)));
    last = read();
    lastKeyedChange = "";
  };

  // Typing a word is one step, and so is going down a list.
  const record = (/** @type {Event} */ { type, target }) => {
    const state = read();
    const changed = Object.keys(state).filter((key) => state[key] !== last[key]);
    if (changed.length === 0) return;
    const isKeyed = type === "keyup" || (type === "input" && target instanceof HTMLInputElement);
    const change = isKeyed && changed[0] !== "zoom" ? changed[0] : "";
    try {
      history[change && change === lastKeyedChange ? "replaceState" : "pushState"](
        null,
        "",
        addressOf(state),
      );
    } catch {
      // A browser refuses steps that come too fast. The next event records this one.
      return;
    }
    last = state;
    lastKeyedChange = change;
  };

  follow();
  addEventListener("popstate", follow);
  for (const type of ["click", "pointerup", "keyup", "input", "change"]) {
    addEventListener(type, record);
  }
}

/**
 * An index from the address. Zero if it is none of the list's.
 * @param {string | undefined} text
 * @param {{length: number}} list
 */
export function indexIn(text, list) {
  const index = Number(text);
  return Number.isInteger(index) && index > 0 && index < list.length ? index : 0;
}

/** @param {number} index */
export function indexText(index) {
  return index === 0 ? "" : String(index);
}
