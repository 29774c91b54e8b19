// tests/export/page_test.cpp runs each file that uses this, on the page that $PAGE names.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import axe from "axe-core";
import { launchChromium } from "./chromium.js";

const browser = await launchChromium();
const context = await browser.newContext({ offline: true });
after(() => browser.close());

// A test on a freshly opened page. It also fails on any error, dialog or request for another file.
export function pageTest(name, check) {
  test(name, async () => {
    const page = await context.newPage();
    const address = pathToFileURL(process.env.PAGE).href;
    const problems = [];
    page.on("pageerror", (error) => problems.push(error.stack));
    page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
    page.on("dialog", (dialog) => problems.push(dialog.message()) && dialog.dismiss());
    page.on(
      "request",
      (request) => request.url().split("#")[0] !== address && problems.push(request.url()),
    );
    await page.goto(address);
    assert.deepEqual(problems, []);
    await check(page);
    assert.deepEqual(problems, []);
    await page.close();
  });
}

export function textOf(page, selector) {
  return page.locator(selector).first().textContent();
}

// The page is asked, since `page.url()` learns of a new fragment a moment late.
export function fragmentOf(page) {
  return page.evaluate(() => location.hash);
}

// The cells of each row, joined with "|".
export function rowsOf(page, selector) {
  return page
    .locator(selector)
    .evaluateAll((rows) =>
      rows.map((row) => [...row.cells].map((cell) => cell.textContent).join("|")),
    );
}

export async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

// Fails unless Tab gets there.
export async function tabTo(page, selector) {
  for (let stops = 0; stops < 60; stops++) {
    await press(page, "Tab");
    if (await page.evaluate((wanted) => document.activeElement.matches(wanted), selector)) return;
  }
  assert.fail(`Tab does not reach ${selector}`);
}

// Presses "Find in flame graph" for a row of the table. Returns the row, and what the graph says.
export async function findFunction(page, name) {
  await page.getByLabel("Filter").fill(name);
  const row = page.locator(".functions tbody tr", { has: page.getByTitle(name, { exact: true }) });
  await row.click();
  await page.getByRole("button", { name: "Find in flame graph" }).click();
  return [(await rowsOf(page, ".functions tr[aria-selected]"))[0], await textOf(page, "output")];
}

// Where a box is drawn: `across` is from 0 to 1. It is near the box's top, clear of its label.
export async function flamePoint(page, depth, across) {
  const { width } = await page.locator(".flame canvas").boundingBox();
  return { x: across * width, y: depth * 20 + 3 };
}

export async function flameColour(page, depth, across) {
  const [red, green, blue, alpha] = await page
    .locator(".flame canvas")
    .evaluate(
      (canvas, { x, y }) => [...canvas.getContext("2d").getImageData(x, y, 1, 1).data],
      await flamePoint(page, depth, across),
    );
  return { red, green, blue, alpha };
}

export async function flameHue(page, depth, across) {
  const { red, blue } = await flameColour(page, depth, across);
  return red === blue ? "grey" : red > blue ? "red" : "blue";
}

export function testReadability() {
  pageTest("is accessible in light and dark, and fits a telephone", async (page) => {
    await page.evaluate(axe.source);
    for (const [colorScheme, width] of [
      ["dark", 1400],
      ["light", 380],
    ]) {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize({ width, height: 800 });
      await page.waitForSelector(`[data-theme=${colorScheme}]`);
      const { violations } = await page.evaluate(() => window.axe.run());
      assert.deepEqual(
        violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`),
        [],
      );
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
    }
  });
}
