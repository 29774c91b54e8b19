// On a million samples, 32 in each millisecond.
import assert from "node:assert/strict";
import { pageTest, textOf } from "./browser.js";

pageTest("a range has all of its samples", async (page) => {
  await page.goto(`${page.url()}#range=10-12.5_20-21`);
  await page.reload();
  assert.match(await textOf(page, ".figures"), /^112,000 samples of cpu-clock28.00 s of CPU time/);
});
