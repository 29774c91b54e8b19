// On 4,000 different stacks, 28 deep: more boxes than a page keeps.
import assert from "node:assert/strict";
import { pageTest, press, tabTo, textOf } from "./browser.js";

pageTest("a stack ends in a box that says so, and a search gives a lower bound", async (page) => {
  await tabTo(page, ".flame");
  await press(page, ...Array(14).fill("ArrowDown"));
  assert.match(await textOf(page, ".selection .box"), /^\[too small to keep\]/);
  await page.getByLabel("Search").fill("f12_");
  assert.match(await textOf(page, "output"), /^≥ \d/);
});
