// What the tests of the timeline share.
import { execFileSync } from "node:child_process";
import { textOf } from "./browser.js";

// Each end is a position within the element, from 0 to 1.
export async function drag(page, selector, from, to) {
  await page.locator(selector).scrollIntoViewIfNeeded();
  const { x, y, width, height } = await page.locator(selector).boundingBox();
  await page.mouse.move(x + from[0] * width, y + from[1] * height);
  await page.mouse.down();
  await page.mouse.move(x + to[0] * width, y + to[1] * height);
  await page.mouse.up();
}

// The table of functions that `hotline report` gives for the --time that the page shows.
export async function reportOfRange(page, ...more) {
  const [, time] = (await textOf(page, ".range code")).match(/--time '?([^']+)/);
  const { HOTLINE, RECORDING } = process.env;
  const options = ["-i", RECORDING, "--time", time, "-s", "function", "-g", "none", ...more];
  const json = execFileSync(HOTLINE, ["report", ...options, "--format", "json"], { stdio: "pipe" });
  return JSON.parse(json).tables[0];
}

// By name: its self, total and samples, as numbers.
export async function pageFunctions(page) {
  const rows = await page
    .locator(".functions tbody tr")
    .evaluateAll((all) =>
      all.map(({ cells }) => [
        cells[3].title,
        [...cells].slice(0, 3).map((cell) => cell.textContent),
      ]),
    );
  const number = (text) => Number(text.replace(/[,%]/g, ""));
  return new Map(rows.map(([name, cells]) => [name, cells.map(number)]));
}

// The page has two decimals.
export function isSameShare(shown, percent) {
  return Math.abs(shown - percent) < 0.0051;
}

// Whether a lane is filled there. Lane 0 is the selected function's.
export function isLaneFilled(page, lane, across) {
  return page.locator(".plot canvas").evaluate(
    (canvas, [lane, across]) => {
      const height = canvas.height / document.querySelectorAll(".labels div").length;
      const [x, y] = [across * canvas.width, (lane + 0.9) * height];
      const [red, green, blue] = canvas.getContext("2d").getImageData(x, y, 1, 1).data;
      return Math.min(red, green, blue) < 230;
    },
    [lane, across],
  );
}
