/** @import {ContendedData, Contention} from "./data.js" */
import { element, span } from "./dom.js";
import { section } from "./frame.js";

const fateClasses = { appeared: "more", stayed: "", gone: "less" };

/** @param {[number, number]} percents */
function percentsText([before, after]) {
  return `${before.toFixed(1)}% → ${after.toFixed(1)}%`;
}

/** @param {ContendedData} data */
function contendedItem(data) {
  const verdicts = [...new Set(data.verdicts.filter(Boolean))].join(" → ");
  return element(
    "li",
    {},
    element("b", { class: `fate ${fateClasses[data.fate]}` }, data.fate),
    span(
      "",
      element("b", { class: "name" }, data.fields || "unnamed data"),
      ` ${percentsText(data.percents)}${data.isNoise ? ", within noise" : ""}`,
      span("faint", ` · ${verdicts} sharing in `, span("name", data.function)),
      data.location && span("faint", " at ", span("name", data.location)),
    ),
  );
}

/**
 * Which contended data went away, stayed or appeared.
 * @param {Contention} contention
 */
export function contentionSection({ scale, falsePercents, changes }) {
  const summary = `False sharing takes ${percentsText(falsePercents)} of ${scale}.`;
  return section(
    "cache-lines",
    "Cache lines",
    [],
    element(
      "p",
      { class: "summary faint" },
      changes.length > 0 ? summary : "Neither recording has a contended cache line.",
    ),
    changes.length > 0 &&
      element("ul", { class: "card line fates" }, ...changes.map(contendedItem)),
  );
}
