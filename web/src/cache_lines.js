/** @import {Access, CacheLine, CacheLines, Field} from "./data.js" */
import { button, element, span } from "./dom.js";
import { swatches } from "./flame_view.js";
import { section } from "./frame.js";
import { plural } from "./text.js";

/** @typedef {(access: Access) => (() => void) | undefined} AccessOpener */

const bytesInARow = 64;
const bytesInAWord = 8;
const linesOpenAtFirst = 2;

/** @type {Record<string, string>} */
const byteUses = { W: "written", r: "read", ".": "unused" };

/**
 * One row of the picture's grid.
 * @param {string} label
 * @param {HTMLElement[]} cells
 */
function pictureRow(label, cells) {
  return [span("label", label), element("div", { class: "bytes" }, ...cells)];
}

/**
 * @param {HTMLElement} cell
 * @param {number} start Within the row.
 * @param {number} end
 */
function spanning(cell, start, end) {
  cell.style.gridArea = `1 / ${Math.max(start, 0) + 1} / 2 / ${Math.min(end, bytesInARow) + 1}`;
  return cell;
}

/**
 * Which field each of 64 bytes is in, and what each thread does to it.
 * @param {CacheLine} line
 * @param {number} first
 */
function cacheLinePicture(line, first) {
  const ruler = Array.from({ length: bytesInARow / bytesInAWord }, (_, word) => {
    const start = word * bytesInAWord;
    return spanning(span("ruler", String(first + start)), start, start + bytesInAWord);
  });
  const fields = line.fields
    .filter(({ offset, size }) => offset + size > first && offset < first + bytesInARow)
    .map(({ offset, size, letter, label }) => {
      const cell = element(
        "span",
        { class: "field", title: label },
        element("b", {}, letter),
        size > 2 && ` ${label}`,
      );
      return spanning(cell, offset - first, offset + size - first);
    });
  const threads = line.threads.flatMap(({ label, bytes }) => {
    const uses = [...bytes.slice(first, first + bytesInARow)];
    return pictureRow(
      label,
      uses.map((use) => span(`byte ${byteUses[use]}`, use !== "." && use)),
    );
  });
  return element(
    "div",
    { class: "picture", role: "img", "aria-label": "The bytes that each thread reads and writes" },
    ...pictureRow("", ruler),
    ...pictureRow("fields", fields),
    ...threads,
  );
}

/**
 * @param {Access} access
 * @param {AccessOpener} codeOpener
 */
function accessItem(access, codeOpener) {
  const { percent, action, location } = access;
  const share =
    percent > 0
      ? percent < 0.05
        ? "<0.1%"
        : `${percent.toFixed(1)}%`
      : access.watched
        ? "watch"
        : "–";
  const open = codeOpener(access);
  const what = span(
    "",
    span(action === "read" ? "reading" : "writing", action),
    ` by ${access.threads} at `,
    span("name", open ? button(location, open, { class: "link" }) : location),
    " in ",
    span("name", access.function),
    access.via && span("faint", `, via ${access.via}`),
  );
  return element("li", {}, span("share", share), what);
}

/**
 * @param {Field} field
 * @param {AccessOpener} codeOpener
 */
function fieldItem(field, codeOpener) {
  const more = [...new Set([field.path, field.type])].filter(
    (text) => text && text !== field.label,
  );
  const title = element(
    "p",
    { class: "name" },
    span("letter", field.letter),
    element("b", {}, field.label),
    span("faint", ...more.map((text) => `  ${text}`)),
  );
  const rest =
    field.moreAccesses > 0 &&
    element("li", { class: "faint" }, span("share"), `and ${field.moreAccesses} more`);
  return element(
    "li",
    {},
    title,
    element("ul", {}, ...field.accesses.map((access) => accessItem(access, codeOpener)), rest),
  );
}

/**
 * @param {CacheLines} findings
 * @param {AccessOpener} codeOpener
 */
export function cacheLineSection(findings, codeOpener) {
  const cards = findings.lines.map((line, index) => {
    const summary = element(
      "summary",
      {},
      span(`verdict ${line.verdict}`, line.title),
      element("b", {}, ` ${line.percent.toFixed(1)}%`),
      ` of ${findings.scale}`,
      line.object && span("", " in ", element("b", { class: "name" }, line.object)),
      span("faint", `, ${line.place}`),
    );
    const pictures = Array.from({ length: findings.lineSize / bytesInARow }, (_, row) =>
      cacheLinePicture(line, row * bytesInARow),
    );
    return element(
      "details",
      { class: "card line", open: index < linesOpenAtFirst && "" },
      summary,
      line.caption && element("p", { class: "faint" }, line.caption),
      ...pictures,
      line.moreThreads > 0 &&
        element("p", { class: "faint" }, `and ${line.moreThreads} more patterns of use`),
      element(
        "ul",
        { class: "fields" },
        ...line.fields.map((field) => fieldItem(field, codeOpener)),
      ),
      element(
        "p",
        { class: "advice" },
        element("b", {}, line.verdict === "unknown" ? "Note: " : "Fix: "),
        line.advice,
      ),
    );
  });
  const legend = swatches([
    ["var(--written)", "Written"],
    ["var(--read)", "Only read"],
  ]);
  const rest = findings.moreLines > 0 && `Left out: ${plural(findings.moreLines, "cheaper line")}.`;
  return section(
    "cache-lines",
    "Cache lines",
    [],
    element("p", { class: "summary faint" }, `${findings.summary}.`),
    findings.doubt && element("p", {}, findings.doubt),
    ...cards,
    cards.length > 0 &&
      element("div", { class: "below" }, element("p", { class: "legend" }, ...legend), rest),
  );
}
